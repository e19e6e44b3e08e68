//! Recognises `script COMMAND…` in the place of a job.

use crate::base::error::{Error, Result};
use crate::engine::Program;

/// The word that stands in the place of a job's name.
pub const SCRIPT: &str = "script";

/// The command after the word `script`, if a job's words start with it. A binary's own job of that
/// name comes first.
pub fn script_command<'w>(
    words: &'w [String],
    programs: &[Program],
) -> Result<Option<&'w [String]>> {
    let Some((first, command)) = words.split_first() else {
        return Ok(None);
    };
    if first != SCRIPT || programs.iter().any(|program| program.name == SCRIPT) {
        return Ok(None);
    }
    match command.first() {
        None => {
            Err(Error::usage("script needs a command")
                .advise("write it as in: script ./pipeline.sh"))
        }
        Some(_) => Ok(Some(command)),
    }
}
