//! The parts that a job has written, which must all be there when it commits.

use std::path::Path;

use crate::base::error::{Cause, Error, Result};
use crate::base::text::{show, show_path};

/// A part that has been written to its end.
#[derive(Clone)]
pub struct FinishedPart {
    pub name: String,
    /// The size of its file in bytes.
    pub length: u64,
}

/// Fails unless each part lies in `folder` as it was written. `output` is the folder's name in
/// messages.
pub(super) fn check_parts(folder: &Path, parts: &[FinishedPart], output: &Path) -> Result<()> {
    for part in parts {
        let change = match folder.join(&part.name).metadata() {
            Err(_) => "was removed",
            Ok(metadata) if metadata.len() != part.length => "was changed",
            Ok(_) => continue,
        };
        let what = format!("the part {} {change}", show(&part.name));
        return Err(disturbed(&what, output));
    }
    Ok(())
}

/// The error for a pending output that something else has changed. `what` says how.
pub(super) fn disturbed(what: &str, output: &Path) -> Error {
    let message = format!("{what} while the job built {}", show_path(output));
    Error::new(Cause::Io, message).advise(
        "run the job again, and keep tasks and cleaners away from the hidden .mr-building folder",
    )
}
