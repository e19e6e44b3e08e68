//! `-mv`: a rename, or between two disks a copy that is synced before the source goes.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::attributes::Preserved;
use super::entry::PathEntry;
use super::shell::Shell;
use super::{checksum, transfer};
use crate::base::error::{At, Result};
use crate::hadoop::storage::WriteIntent;

pub fn mv(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    let (sources, destination) = transfer::split_arguments(arguments);
    let destination = transfer::matched_destination(shell, destination)?;
    let sources = shell.expand(sources)?;
    transfer::each_pair(shell, &sources, &destination, |_, source, target| {
        move_entry(source, target)
    })
}

fn move_entry(source: &PathEntry, target: &PathEntry) -> Result<()> {
    if source.is_local() != target.is_local() {
        return Err(source.fault("Does not match target filesystem"));
    }
    if target.exists() || target.is_link() {
        return Err(target.fault("File exists"));
    }
    let from = source.for_writing(WriteIntent::Entry)?;
    let to = target.for_writing(WriteIntent::Entry)?;
    rename(&from, &to).at("move", &source.shown)?;
    checksum::discard(target)?;
    if let Some(sums) = checksum::find(source) {
        let from = source.locate_for_writing(&sums, WriteIntent::Entry)?;
        let to = target.locate_for_writing(&checksum::path_for(target), WriteIntent::Entry)?;
        rename(&from, &to).at("move", &sums)?;
    }
    Ok(())
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => move_to_other_disk(from, to),
        other => other,
    }
}

fn move_to_other_disk(from: &Path, to: &Path) -> io::Result<()> {
    let folder = to.with_file_name("");
    let drafts = tempfile::Builder::new()
        .prefix("._COPYING_")
        .tempdir_in(&folder)?;
    let draft = drafts.path().join("copy");
    let mut copied = Vec::new();
    copy_exactly(from, &draft, &mut copied)?;
    fs::rename(&draft, to)?;
    File::open(&folder)?.sync_all()?;

    // Only what was copied goes, so a file that arrived meanwhile stays.
    for path in copied {
        if fs::symlink_metadata(&path)?.is_dir() {
            fs::remove_dir(&path)?;
        } else {
            fs::remove_file(&path)?;
        }
    }
    Ok(())
}

/// Copies and syncs a tree with its links, modes and times. `copied` gets each folder after its
/// content.
fn copy_exactly(from: &Path, to: &Path, copied: &mut Vec<PathBuf>) -> io::Result<()> {
    let metadata = fs::symlink_metadata(from)?;
    if metadata.is_symlink() {
        std::os::unix::fs::symlink(fs::read_link(from)?, to)?;
        copied.push(from.to_owned());
        return Ok(());
    }
    if metadata.is_dir() {
        fs::create_dir(to)?;
        for child in fs::read_dir(from)? {
            let child = child?;
            copy_exactly(&child.path(), &to.join(child.file_name()), copied)?;
        }
    } else if metadata.is_file() {
        fs::copy(from, to)?;
    } else {
        return Err(io::Error::other(
            "a pipe or a device cannot move to another disk",
        ));
    }
    Preserved::ALL.apply(&metadata, to)?;
    File::open(to)?.sync_all()?;
    copied.push(from.to_owned());
    Ok(())
}
