//! The parts that a job has written, which must all be there when it commits.

use std::fs::File;
use std::path::Path;

use walkdir::WalkDir;

use crate::base::error::{At, Cause, Error, Result};
use crate::base::parallel;
use crate::base::text::{show, show_path};

/// A disk finishes many waiting syncs in one go, so more threads than cores pay off.
const SYNC_THREADS: usize = 16;

/// A part that has been written to its end.
#[derive(Clone)]
pub struct FinishedPart {
    pub name: String,
    pub length: u64,
}

/// Fails unless each part lies in `folder` as it was written. `output` is the folder's name in messages.
pub fn check_parts(folder: &Path, parts: &[FinishedPart], output: &Path) -> Result<()> {
    for part in parts {
        let change = match folder.join(&part.name).metadata() {
            Err(_) => "was removed",
            Ok(metadata) if metadata.len() != part.length => "was changed",
            Ok(_) => continue,
        };
        return Err(disturbed(
            &format!("the part {} {change}", show(&part.name)),
            output,
        ));
    }
    Ok(())
}

pub fn disturbed(what: &str, output: &Path) -> Error {
    Error::new(
        Cause::Io,
        format!("{what} while the job built {}", show_path(output)),
    )
    .advise(
        "run the job again, and keep tasks and cleaners away from the hidden .mr-building folder",
    )
}

/// Waits until every file and folder under `folder` has reached the disk.
pub fn sync_tree(folder: &Path, output: &Path) -> Result<()> {
    let mut entries = Vec::new();
    for entry in WalkDir::new(folder) {
        let entry = entry.at("write", output)?;
        if entry.file_type().is_file() || entry.file_type().is_dir() {
            entries.push(entry.into_path());
        }
    }
    let threads = (entries.len() / 4).clamp(1, SYNC_THREADS);
    parallel::map(threads, entries, |path| sync(&path).at("write", output))?;
    Ok(())
}

pub fn sync(path: &Path) -> std::io::Result<()> {
    match File::open(path)?.sync_all() {
        // Some file systems cannot sync a folder, and need not.
        Err(error) if error.kind() == std::io::ErrorKind::InvalidInput => Ok(()),
        other => other,
    }
}
