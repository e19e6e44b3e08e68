//! Waits for an output to reach the disk, so that it survives a power cut.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use walkdir::WalkDir;

use crate::base::error::{At, Result};
use crate::base::parallel;

/// A disk finishes many waiting syncs in one go, so it pays to have more threads than cores.
const MAX_SYNC_THREADS: usize = 16;

/// A thread is worth starting only for this many files.
const MIN_FILES_PER_THREAD: usize = 4;

/// Syncs every file and folder under `folder`. `output` is the folder's name in messages.
pub(super) fn sync_tree(folder: &Path, output: &Path) -> Result<()> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder) {
        let entry = entry.at("write", output)?;
        if entry.file_type().is_file() || entry.file_type().is_dir() {
            paths.push(entry.into_path());
        }
    }
    let threads = (paths.len() / MIN_FILES_PER_THREAD).clamp(1, MAX_SYNC_THREADS);
    parallel::map(threads, paths, |path| sync(&path).at("write", output))?;
    Ok(())
}

/// Syncs the folders above `output`, up to and including `top`. They hold the output's name, and
/// the names of any parents that were made for it.
pub(super) fn sync_parents(output: &Path, top: &Path) {
    for parent in output.ancestors().skip(1) {
        if !parent.starts_with(top) {
            break;
        }
        // The output is whole and in place, so an unreadable parent must not fail the job.
        let _ = sync(parent);
    }
}

fn sync(path: &Path) -> io::Result<()> {
    match File::open(path)?.sync_all() {
        // Some file systems cannot sync a folder, and do not need to.
        Err(error) if error.kind() == ErrorKind::InvalidInput => Ok(()),
        other => other,
    }
}
