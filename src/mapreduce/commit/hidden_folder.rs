//! The hidden folders in which outputs are built.
//!
//! A job keeps its folder locked while it lives. So a hidden folder of this host that nobody has
//! locked belongs to a dead job, and the next job sweeps it away.

use std::fs::{self, DirEntry, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::base::error::{At, Error, Result};
use crate::hadoop::storage;

/// How many random characters end the name of a hidden folder.
const RANDOM_CHARACTERS: usize = 6;

/// A hidden folder that this job has just made.
pub(super) struct HiddenFolder {
    pub path: PathBuf,
    /// The folder, open and if possible locked.
    pub handle: File,
}

impl HiddenFolder {
    /// Makes and locks a new hidden folder in `parent`.
    pub fn create(parent: &Path) -> Result<Self> {
        // Another job's sweep may take the folder before it is locked, and then we make another.
        loop {
            let path = make_folder(parent)?;
            let lock = storage::try_lock(&path);
            if !path.exists() {
                continue;
            }
            let handle = match lock {
                Ok(Some(locked)) => locked,
                Ok(None) => continue,
                // This file system has no locks, so nobody sweeps here either.
                Err(_) => File::open(&path).at("open", &path)?,
            };
            return Ok(Self { path, handle });
        }
    }
}

/// The start of the names of this host's hidden folders. Each host has its own, because on NFS a
/// folder's lock holds only on the host that took it.
fn name_prefix() -> String {
    let host = crc32fast::hash(storage::host_name().as_bytes());
    format!(".mr-building-{host:08x}-")
}

fn make_folder(parent: &Path) -> Result<PathBuf> {
    let made = tempfile::Builder::new()
        .prefix(&name_prefix())
        .rand_bytes(RANDOM_CHARACTERS)
        .disable_cleanup(true)
        .make_in(parent, |path| fs::create_dir(path));
    match made {
        Ok(folder) => Ok(folder.path().to_owned()),
        // Only the error's kind is kept, because its text holds the random name.
        Err(error) => Err(Error::io(
            "create the output in",
            parent,
            error.kind().into(),
        )),
    }
}

/// Removes the hidden folders that dead jobs have left in `parent`, as far as it can.
pub(super) fn sweep(parent: &Path) {
    let Ok(entries) = fs::read_dir(parent) else {
        return;
    };
    let prefix = name_prefix();
    for entry in entries.flatten() {
        if is_hidden_folder(&entry, &prefix)
            && let Ok(Some(_lock)) = storage::try_lock(&entry.path())
        {
            let _ = storage::remove_tree(&entry.path());
        }
    }
}

fn is_hidden_folder(entry: &DirEntry, prefix: &str) -> bool {
    let name = entry.file_name();
    let Some(random) = name.as_bytes().strip_prefix(prefix.as_bytes()) else {
        return false;
    };
    random.len() == RANDOM_CHARACTERS && entry.file_type().is_ok_and(|kind| kind.is_dir())
}
