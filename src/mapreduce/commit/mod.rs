//! Makes a job's output appear whole or not at all.
//!
//! The parts are built in a hidden folder beside their place, locked while the job lives. One rename that never
//! replaces anything brings them in. A hidden folder of this host that nobody locks belongs to a dead job, and
//! is swept.

mod manifest;
mod names;
mod overwrite;
mod side_files;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

pub use manifest::FinishedPart;
use names::{SUCCESS, TEMPORARY};
pub use overwrite::Overwrite;
pub use side_files::SideFolder;

use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::hadoop::storage;

/// Starts the names of this host's hidden folders. On NFS a folder's lock holds only on the host that took it.
fn hidden_prefix() -> String {
    format!(
        ".mr-building-{:08x}-",
        crc32fast::hash(storage::host_name().as_bytes())
    )
}

/// What a job commits, and how.
pub struct Commit<'a> {
    pub parts: &'a [FinishedPart],
    pub mark_success: bool,
    /// Whether everything must reach the disk before the output appears.
    pub sync: bool,
    pub overwrite: Option<&'a Overwrite>,
}

fn in_the_way(output: &Path) -> Error {
    Error::new(
        Cause::OutputExists,
        format!("the output {} already exists", show_path(output)),
    )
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
pub struct PendingOutput {
    pub folder: PathBuf,
    output: PathBuf,
    /// The folder that we made, open and if possible locked.
    handle: File,
}

impl PendingOutput {
    pub fn begin(output: &Path) -> Result<Self> {
        // Missing parents are made only at the end, so that a failure leaves nothing.
        let parent = output
            .ancestors()
            .skip(1)
            .find(|folder| folder.exists())
            .unwrap_or(Path::new("/"));
        sweep(parent);
        loop {
            let made = tempfile::Builder::new()
                .prefix(&hidden_prefix())
                .disable_cleanup(true)
                .make_in(parent, |path| fs::create_dir(path));
            let folder = made
                .map_err(|error| Error::io("create the output in", parent, error.kind().into()))?
                .path()
                .to_owned();
            // Another job's sweep may take the folder before we lock it. Where locks do not work, nobody sweeps.
            match storage::try_lock(&folder) {
                Ok(None) => {}
                lock if folder.exists() => {
                    let handle = match lock {
                        Ok(Some(locked)) => locked,
                        _ => File::open(&folder).at("open", &folder)?,
                    };
                    return Ok(Self {
                        folder,
                        output: output.to_owned(),
                        handle,
                    });
                }
                _ => {}
            }
        }
    }

    /// Fails if the hidden folder is not the one that we made. Side files would have gone with the old one.
    pub fn check_intact(&self) -> Result<()> {
        let made = storage::identity(&self.handle.metadata().at("read", &self.output)?);
        if self
            .folder
            .metadata()
            .is_ok_and(|now| storage::identity(&now) == made)
        {
            return Ok(());
        }
        Err(manifest::disturbed(
            "the output's hidden folder was removed",
            &self.output,
        ))
    }

    /// Brings the output in.
    pub fn commit(self, commit: &Commit) -> Result<()> {
        let folder = &self.folder;
        let output = &self.output;
        self.check_intact()?;
        manifest::check_parts(folder, commit.parts, output)?;
        match storage::remove_tree(&folder.join(TEMPORARY)) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(Error::io("tidy", output, error));
            }
            _ => {}
        }
        if commit.mark_success {
            File::create(folder.join(SUCCESS)).at("create", output.join(SUCCESS))?;
        }
        if commit.sync {
            manifest::sync_tree(folder, output)?;
        }
        self.move_into_place(commit.overwrite)?;
        if commit.sync {
            // The output's name, and those of any parents made for it, are entries of the folders above.
            let existing_parent = folder.parent().unwrap_or(folder);
            for parent in output
                .ancestors()
                .skip(1)
                .take_while(|parent| parent.starts_with(existing_parent))
            {
                // The output is whole and in place, so a folder that we may not read must not fail the job.
                let _ = manifest::sync(parent);
            }
        }
        Ok(())
    }

    fn move_into_place(&self, overwrite: Option<&Overwrite>) -> Result<()> {
        let output = &self.output;
        if overwrite.is_some() && output.symlink_metadata().is_ok() {
            check(output, overwrite)?;
            return exchange(&self.folder, output).at("replace", output);
        }
        let parent = output.parent().unwrap_or(output);
        fs::create_dir_all(parent).at("create", parent)?;
        rename_new(&self.folder, output).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => in_the_way(output).detail("it appeared while the job ran"),
            _ => Error::io("create", output, error),
        })
    }
}

impl Drop for PendingOutput {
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
    let prefix = hidden_prefix();
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let suffix = name.as_bytes().strip_prefix(prefix.as_bytes());
        let is_ours = suffix.is_some_and(|random| random.len() == 6)
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_ours && let Ok(Some(_lock)) = storage::try_lock(&entry.path()) {
            let _ = storage::remove_tree(&entry.path());
        }
    }
}
