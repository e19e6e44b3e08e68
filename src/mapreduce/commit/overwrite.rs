//! Decides whether `--overwrite` may replace a folder: only one that holds nothing but an earlier job's files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;

#[derive(Default)]
pub struct Overwrite {
    /// The job's input and shipped files.
    pub inputs: Vec<PathBuf>,
    /// Other files that history knows a job to have put there, relative to the output.
    pub side_files: HashSet<PathBuf>,
}

/// What a file manager leaves in any folder that it has shown.
const FILE_MANAGER_NOTES: [&str; 4] = [".DS_Store", "Thumbs.db", "desktop.ini", ".directory"];

/// A part, `_SUCCESS`, `_partition.lst`, the checksum or macOS attribute file of one, or a file manager's note.
fn is_job_file(name: &str) -> bool {
    if FILE_MANAGER_NOTES.contains(&name) {
        return true;
    }
    if let Some(described) = name.strip_prefix("._")
        && !name.ends_with(".crc")
    {
        return is_job_file(described);
    }
    let name = name
        .strip_prefix('.')
        .and_then(|name| name.strip_suffix(".crc"))
        .unwrap_or(name);
    let extension = crate::hadoop::codec::Codec::of_path(Path::new(name))
        .map_or(0, |codec| codec.extension().len());
    let number = ["part-r-", "part-m-", "part-"]
        .iter()
        .find_map(|start| name[..name.len() - extension].strip_prefix(start));
    number
        .is_some_and(|number| number.len() >= 5 && number.bytes().all(|byte| byte.is_ascii_digit()))
        || matches!(name, super::names::SUCCESS | "_partition.lst")
}

impl Overwrite {
    pub(super) fn check(&self, output: &Path) -> Result<()> {
        let refuse = |reason: String| {
            let message = format!(
                "--overwrite will not replace {}: {reason}",
                show_path(output)
            );
            Err(Error::new(Cause::OutputExists, message)
                .advise("name a new folder, or remove this one yourself"))
        };
        if !output.symlink_metadata().at("read", output)?.is_dir() {
            return refuse("it is a file or a link, not a folder".to_owned());
        }
        let identity = |path: &Path| {
            path.metadata()
                .ok()
                .as_ref()
                .map(crate::hadoop::storage::identity)
        };
        if identity(output) == identity(Path::new(".")) {
            return refuse("it is the current folder".to_owned());
        }
        let mut held = HashSet::new();
        for entry in WalkDir::new(output).min_depth(1) {
            let entry = entry.at("list", output)?;
            let inside = entry.path().strip_prefix(output).unwrap_or(entry.path());
            let is_standard =
                entry.file_type().is_file() && inside.to_str().is_some_and(is_job_file);
            if !is_standard && !self.side_files.contains(inside) {
                return refuse(format!(
                    "it holds {}, which no job is known to have written",
                    show_path(inside)
                ));
            }
            held.extend(identity(entry.path()));
        }
        match self
            .inputs
            .iter()
            .find(|input| identity(input).is_some_and(|input| held.contains(&input)))
        {
            Some(input) => refuse(format!("it holds the input {}", show_path(input))),
            None => Ok(()),
        }
    }

    /// The entries of a finished output that [`Self::check`] would not know by their names.
    pub fn side_files_in(folder: &Path) -> Vec<PathBuf> {
        let entries = WalkDir::new(folder).min_depth(1).into_iter().flatten();
        let names =
            entries.filter_map(|entry| entry.path().strip_prefix(folder).ok().map(Path::to_owned));
        names
            .filter(|name| {
                !name.starts_with(super::names::TEMPORARY)
                    && name.to_str().is_some_and(|name| !is_job_file(name))
            })
            .collect()
    }
}
