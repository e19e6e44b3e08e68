//! Makes a job's output appear whole or not at all.
//!
//! The parts are built in a hidden folder beside their place, locked while the job lives. One rename that never
//! replaces anything brings them in. A hidden folder that nobody locks belongs to a dead job, and is swept.

mod overwrite;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;
use walkdir::WalkDir;

pub use overwrite::Overwrite;

use crate::error::{At, Cause, Error, Result, show_path};
use crate::storage;

const HIDDEN_PREFIX: &str = ".mr-building-";

/// Where tasks keep side files until they succeed.
pub const TEMPORARY: &str = "_temporary";
pub const SUCCESS: &str = "_SUCCESS";

fn in_the_way(output: &Path) -> Error {
    Error::new(Cause::OutputExists, format!("the output {} already exists", show_path(output)))
        .advise("add --overwrite to replace it, or name a new folder")
}

/// Fails if the output's place is taken and may not be cleared.
pub fn check(output: &Path, overwrite: Option<&Overwrite>) -> Result<()> {
    match (fs::symlink_metadata(output), overwrite) {
        (Err(error), _) if error.kind() == ErrorKind::NotFound => Ok(()),
        (Err(error), _) => Err(Error::io("create", output, error)),
        (Ok(_), None) => Err(in_the_way(output)),
        (Ok(_), Some(overwrite)) => overwrite.check(output),
    }
}

/// An output being built. Dropping it removes whatever is left under the hidden name.
pub struct Building {
    pub folder: PathBuf,
    output: PathBuf,
    _lock: Option<File>,
}

impl Building {
    pub fn begin(output: &Path) -> Result<Self> {
        // Missing parents are made only at the end, so that a failure leaves nothing.
        let parent = output.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(Path::new("/"));
        sweep(parent);
        loop {
            let made = tempfile::Builder::new()
                .prefix(HIDDEN_PREFIX)
                .disable_cleanup(true)
                .make_in(parent, |path| fs::create_dir(path));
            let folder =
                made.map_err(|error| Error::io("create the output in", parent, error.kind().into()))?.path().to_owned();
            // Another job's sweep may take the folder before we lock it. Where locks do not work, nobody sweeps.
            match storage::try_lock(&folder) {
                Ok(None) => {}
                lock if folder.exists() => {
                    return Ok(Self { folder, output: output.to_owned(), _lock: lock.ok().flatten() });
                }
                _ => {}
            }
        }
    }

    /// Brings the output in. With `durable`, or when replacing, its files reach the disk first.
    pub fn commit(self, mark_success: bool, durable: bool, overwrite: Option<&Overwrite>) -> Result<()> {
        let (folder, output) = (&self.folder, &self.output);
        match storage::remove_tree(&folder.join(TEMPORARY)) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(Error::io("tidy", output, error)),
            _ => {}
        }
        if mark_success {
            File::create(folder.join(SUCCESS)).at("create", output.join(SUCCESS))?;
        }
        let replacing = overwrite.is_some() && output.symlink_metadata().is_ok();
        if durable || replacing {
            for entry in WalkDir::new(folder).contents_first(true) {
                let entry = entry.at("write", output)?;
                if entry.file_type().is_file() || entry.file_type().is_dir() {
                    File::open(entry.path()).and_then(|file| file.sync_all()).at("write", output)?;
                }
            }
        }
        if replacing {
            check(output, overwrite)?;
            return exchange(folder, output).at("replace", output);
        }
        let parent = output.parent().unwrap_or(output);
        fs::create_dir_all(parent).at("create", parent)?;
        rename_new(folder, output).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => in_the_way(output).detail("it appeared while the job ran"),
            _ => Error::io("create", output, error),
        })
    }
}

impl Drop for Building {
    fn drop(&mut self) {
        let _ = storage::remove_tree(&self.folder);
    }
}

fn lacks_flags(error: Errno) -> bool {
    matches!(error, Errno::INVAL | Errno::NOSYS | Errno::NOTSUP)
}

/// Renames without ever replacing.
fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        // Making the folder claims the name, and a plain rename replaces only an empty one.
        Err(error) if lacks_flags(error) => {
            fs::create_dir(to)?;
            fs::rename(from, to).inspect_err(|_| drop(fs::remove_dir(to)))
        }
        other => Ok(other?),
    }
}

/// Puts `new` in the place of `old`, and `old` in the place of `new`.
fn exchange(new: &Path, old: &Path) -> io::Result<()> {
    match renameat_with(CWD, new, CWD, old, RenameFlags::EXCHANGE) {
        // No sweep knows this name, so a kill between the steps loses nothing.
        Err(error) if lacks_flags(error) => {
            let aside = new.with_added_extension("old");
            fs::rename(old, &aside)?;
            fs::rename(new, old).inspect_err(|_| drop(fs::rename(&aside, old)))?;
            fs::rename(&aside, new)
        }
        other => Ok(other?),
    }
}

fn sweep(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let suffix = name.as_bytes().strip_prefix(HIDDEN_PREFIX.as_bytes());
        let is_ours =
            suffix.is_some_and(|random| random.len() == 6) && entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_ours && let Ok(Some(_lock)) = storage::try_lock(&entry.path()) {
            let _ = storage::remove_tree(&entry.path());
        }
    }
}
