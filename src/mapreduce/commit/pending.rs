//! An output while it is being built, and the commit that gives it its name.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::hidden_folder::{self, HiddenFolder};
use super::manifest::{FinishedPart, check_parts, disturbed};
use super::names::{SUCCESS, TEMPORARY};
use super::overwrite::Overwrite;
use super::rename::{exchange, rename_new};
use super::sync::{sync_parents, sync_tree};
use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::base::way_in;
use crate::hadoop::storage::{self, ScratchLayer, WriteIntent};

/// Fails if the output's place is taken and may not be cleared.
pub fn check(output: &Path, overwrite: Option<&Overwrite>) -> Result<()> {
    match fs::symlink_metadata(output) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(Error::io("create", output, error)),
        Ok(_) => match overwrite {
            Some(overwrite) => overwrite.check(output),
            None => Err(already_exists(output)),
        },
    }
}

fn already_exists(output: &Path) -> Error {
    let message = format!("the output {} already exists", show_path(output));
    Error::new(Cause::OutputExists, message).advise(way_in::free_the_output(Some(output)))
}

/// What a job commits, and how.
pub struct Commit<'a> {
    pub parts: &'a [FinishedPart],
    /// Whether the output gets an empty `_SUCCESS` file.
    pub mark_success: bool,
    /// Whether everything must reach the disk before the output appears.
    pub sync: bool,
    /// What may be replaced, if the user gave `--overwrite`.
    pub overwrite: Option<&'a Overwrite>,
}

/// An output that is being built. Dropping it removes whatever is left under the hidden name.
pub struct PendingOutput {
    /// The hidden folder, into which the tasks write.
    pub folder: PathBuf,
    /// The path that the folder gets at the commit.
    output: PathBuf,
    /// The hidden folder, open and if possible locked.
    handle: File,
    /// The layer that gets the output, if the real files must stay as they are.
    layer: Option<ScratchLayer>,
}

impl PendingOutput {
    /// Makes a hidden folder as near to `output` as possible.
    pub fn begin(output: &Path) -> Result<Self> {
        // Missing parents are made only at the commit, so that a failed job leaves nothing.
        let mut parents = output.ancestors().skip(1);
        let parent = parents.find(|folder| folder.exists());
        let parent = parent.unwrap_or(Path::new("/"));
        hidden_folder::sweep(parent);
        let hidden = HiddenFolder::create(parent)?;
        Ok(Self {
            folder: hidden.path,
            output: output.to_owned(),
            handle: hidden.handle,
            layer: None,
        })
    }

    /// Begins an output that will appear only in a scratch layer.
    pub fn begin_in_layer(output: &Path, layer: &ScratchLayer) -> Result<Self> {
        let hidden = HiddenFolder::create(&layer.workshop()?)?;
        Ok(Self {
            folder: hidden.path,
            output: output.to_owned(),
            handle: hidden.handle,
            layer: Some(layer.clone()),
        })
    }

    /// Fails if the hidden folder has been removed. A new folder of the same name does not count,
    /// because side files would have gone with the old one.
    pub fn check_intact(&self) -> Result<()> {
        let original = self.handle.metadata().at("read", &self.output)?;
        if let Ok(present) = self.folder.metadata()
            && storage::identity(&present) == storage::identity(&original)
        {
            return Ok(());
        }
        Err(disturbed(
            "the output's hidden folder was removed",
            &self.output,
        ))
    }

    /// Makes the output appear under its real name.
    pub fn commit(self, commit: &Commit) -> Result<()> {
        let folder = &self.folder;
        let output = &self.output;
        self.check_intact()?;
        check_parts(folder, commit.parts, output)?;
        if let Err(error) = storage::remove_tree(&folder.join(TEMPORARY))
            && error.kind() != ErrorKind::NotFound
        {
            return Err(Error::io("tidy", output, error));
        }
        if commit.mark_success {
            File::create(folder.join(SUCCESS)).at("create", output.join(SUCCESS))?;
        }
        if commit.sync {
            sync_tree(folder, output)?;
        }
        self.move_into_place(commit.overwrite)?;
        if commit.sync {
            sync_parents(output, folder.parent().unwrap_or(folder));
        }
        Ok(())
    }

    fn move_into_place(&self, overwrite: Option<&Overwrite>) -> Result<()> {
        let mut old = self.output.clone();
        let mut output = self.output.clone();
        if let Some(layer) = &self.layer {
            old = layer.for_reading(&self.output)?;
            output = layer.for_writing(&self.output, WriteIntent::Entry)?;
        }
        let output = &output;
        if overwrite.is_some() && output.symlink_metadata().is_ok() {
            // The old output is checked again, because it may have changed while the job ran.
            check(&old, overwrite)?;
            return exchange(&self.folder, output).at("replace", output);
        }
        let parent = output.parent().unwrap_or(output);
        fs::create_dir_all(parent).at("create", parent)?;
        rename_new(&self.folder, output).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => {
                already_exists(output).detail("it appeared while the job ran")
            }
            _ => Error::io("create", output, error),
        })
    }
}

impl Drop for PendingOutput {
    fn drop(&mut self) {
        let _ = storage::remove_tree(&self.folder);
    }
}
