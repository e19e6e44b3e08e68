//! `-rm` and `-rmdir`. There is no trash.

use std::fs;

use super::{Entry, Shell};
use crate::error::{At, Cause, Result};

pub fn remove(entry: &Entry) -> Result<()> {
    let is_tree = entry.is_folder() && !entry.path.is_symlink();
    if is_tree { crate::storage::remove_tree(&entry.path) } else { fs::remove_file(&entry.path) }
        .at("remove", &entry.shown)
}

pub fn rm(shell: &mut Shell, paths: &[String]) -> Result<()> {
    let is_absent = |path: &&String| {
        Entry::matching(path, &shell.namespace).is_err_and(|error| error.cause() == Cause::MissingInput)
    };
    let paths: Vec<_> = paths.iter().filter(|path| !shell.has("f") || !is_absent(path)).cloned().collect();
    shell.each(&paths, |shell, entry| {
        if !(shell.has("r") || shell.has("R") || shell.name == "rmr") {
            entry.file()?;
        } else if entry.path.parent().is_none() || shell.namespace.hdfs_root.as_ref() == Some(&entry.path) {
            return Err(entry.fault("Cannot delete the root directory"));
        }
        remove(entry)?;
        shell.line(&format!("Deleted {}", entry.shown))
    })
}

pub fn rmdir(shell: &mut Shell, paths: &[String]) -> Result<()> {
    shell.each(paths, |shell, entry| match entry.is_folder().then(|| entry.children(&shell.namespace)).transpose()? {
        None => Err(entry.fault("Is not a directory")),
        Some(children) if children.is_empty() => fs::remove_dir(&entry.path).at("remove", &entry.shown),
        Some(_) if shell.has("-ignore-fail-on-non-empty") => Ok(()),
        Some(_) => Err(entry.fault("Directory is not empty")),
    })
}
