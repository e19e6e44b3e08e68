//! Decides whether `--overwrite` may replace a folder. It may only if the folder holds nothing but
//! an earlier job's files, so that a mistyped path cannot destroy somebody's work.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::names::{TEMPORARY, is_standard_file};
use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::{outside_layer, show_path};
use crate::hadoop::storage;

/// What `--overwrite` must know to tell an earlier output from anything else.
#[derive(Default)]
pub struct Overwrite {
    /// The job's input files and shipped files, which must not be replaced.
    pub inputs: Vec<PathBuf>,
    /// The side files that history knows a job to have written, relative to the output.
    pub side_files: HashSet<PathBuf>,
}

impl Overwrite {
    /// Fails unless the existing `output` may be replaced.
    pub(super) fn check(&self, output: &Path) -> Result<()> {
        // In a scratch layer, links stand in for the folder and its files.
        let follows_links = outside_layer(output).is_some();
        let metadata = if follows_links {
            output.metadata()
        } else {
            output.symlink_metadata()
        };
        let metadata = metadata.at("read", output)?;
        if !metadata.is_dir() {
            return Err(refusal(output, "it is a file or a link, not a folder"));
        }
        if let Ok(current) = Path::new(".").metadata()
            && storage::identity(&current) == storage::identity(&metadata)
        {
            return Err(refusal(output, "it is the current folder"));
        }

        // Files are compared by identity, because an input may reach them through a link.
        let mut held = HashSet::new();
        for entry in WalkDir::new(output)
            .follow_links(follows_links)
            .min_depth(1)
        {
            let entry = entry.at("list", output)?;
            let name = entry.path().strip_prefix(output).unwrap_or(entry.path());
            let is_standard =
                entry.file_type().is_file() && name.to_str().is_some_and(is_standard_file);
            if !is_standard && !self.side_files.contains(name) {
                let name = show_path(name);
                let reason = format!("it holds {name}, which no job is known to have written");
                return Err(refusal(output, &reason));
            }
            if let Ok(metadata) = entry.path().metadata() {
                held.insert(storage::identity(&metadata));
            }
        }
        for input in &self.inputs {
            if let Ok(metadata) = input.metadata()
                && held.contains(&storage::identity(&metadata))
            {
                let reason = format!("it holds the input {}", show_path(input));
                return Err(refusal(output, &reason));
            }
        }
        Ok(())
    }

    /// The entries of a finished output that [`Self::check`] would not know by their names.
    pub fn side_files_in(folder: &Path) -> Vec<PathBuf> {
        let mut side_files = Vec::new();
        for entry in WalkDir::new(folder).min_depth(1).into_iter().flatten() {
            let Ok(name) = entry.path().strip_prefix(folder) else {
                continue;
            };
            // History is JSON, which cannot hold a name that is not UTF-8.
            let Some(text) = name.to_str() else {
                continue;
            };
            if !name.starts_with(TEMPORARY) && !is_standard_file(text) {
                side_files.push(name.to_owned());
            }
        }
        side_files
    }
}

fn refusal(output: &Path, reason: &str) -> Error {
    let message = format!(
        "--overwrite will not replace {}: {reason}",
        show_path(output)
    );
    Error::new(Cause::OutputExists, message)
        .advise("name a new folder, or remove this one yourself")
}
