//! `-rm` and `-rmdir`. There is no trash.

use std::{fs, io};

use rustix::io::Errno;

use super::checksum;
use super::entry::PathEntry;
use super::shell::Shell;
use crate::base::error::{At, Cause, Result};
use crate::hadoop::storage::{self, WriteIntent};

pub fn refuse_root(entry: &PathEntry) -> Result<()> {
    if entry.is_root() {
        Err(entry.fault("Cannot delete the root directory"))
    } else {
        Ok(())
    }
}

/// Removes a file, a link or an empty folder.
pub fn remove_one(entry: &PathEntry) -> Result<()> {
    if entry.is_folder() && !entry.is_link() {
        return remove_empty_folder(entry).at("remove", &entry.shown);
    }
    fs::remove_file(entry.for_writing(WriteIntent::Entry)?).at("remove", &entry.shown)?;
    checksum::discard(entry)
}

fn remove_empty_folder(entry: &PathEntry) -> io::Result<()> {
    let Some(layer) = &entry.layer else {
        return fs::remove_dir(&entry.path);
    };
    // A link may stand in for the folder, and a link can be removed whatever it leads to.
    if fs::read_dir(layer.for_reading(&entry.path)?)?
        .next()
        .is_some()
    {
        return Err(Errno::NOTEMPTY.into());
    }
    fs::remove_dir_all(entry.for_writing(WriteIntent::Entry)?)
}

/// Removes a file or a tree, and follows no link. A read-only folder protects its files only
/// outside HDFS.
fn remove_all(entry: &PathEntry) -> Result<()> {
    if !entry.is_folder() || entry.is_link() {
        return remove_one(entry);
    }
    let folder = entry.for_writing(WriteIntent::Entry)?;
    if entry.is_local() {
        fs::remove_dir_all(&folder).at("remove", &entry.shown)
    } else {
        storage::remove_tree(&folder).at("remove", &entry.shown)
    }
}

pub fn rm(shell: &mut Shell, patterns: &[String]) -> Result<()> {
    let mut entries = Vec::new();
    for pattern in patterns {
        match PathEntry::matching(pattern, &shell.namespace) {
            Ok(found) => entries.extend(found),
            Err(error) if error.cause() == Cause::MissingInput && shell.has("f") => {}
            Err(error) => shell.report(Err(error))?,
        }
    }
    if shell.has("f") {
        entries.retain(PathEntry::exists);
    }
    shell.visit(&entries, |shell, entry| {
        entry.existing()?;
        if !shell.has("r") && !shell.has("R") {
            entry.refuse_folder()?;
        }
        refuse_root(entry)?;
        remove_all(entry)?;
        shell.line(&format!("Deleted {}", entry.shown))
    })
}

pub fn rmdir(shell: &mut Shell, patterns: &[String]) -> Result<()> {
    shell.each(patterns, |shell, entry| {
        if !entry.is_folder() {
            Err(entry.fault("Is not a directory"))
        } else if entry.children(&shell.namespace)?.is_empty() {
            refuse_root(entry)?;
            remove_one(entry)
        } else if shell.has("-ignore-fail-on-non-empty") {
            Ok(())
        } else {
            Err(entry.fault("Directory is not empty"))
        }
    })
}

/// Without a trash, there is nothing to empty.
pub fn expunge(_: &mut Shell, _: &[String]) -> Result<()> {
    Ok(())
}
