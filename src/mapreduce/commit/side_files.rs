//! Side files: files that a task writes by itself, and that join the output beside the parts.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::names::TEMPORARY;
use crate::base::error::{At, Result};
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::show_path;
use crate::hadoop::storage::remove_tree;
use crate::mapreduce::write::side_file_is_part;

/// The folder of one attempt's side files. Dropping it discards what was not committed.
pub struct SideFolder {
    pub path: PathBuf,
}

impl SideFolder {
    /// Makes a folder for the attempt of this name, inside the folder of the pending output.
    pub fn create(pending: &Path, attempt: &str) -> Result<Self> {
        let temporary = pending.join(TEMPORARY);
        fs::create_dir_all(&temporary).at("create", &temporary)?;
        let folder = tempfile::TempDir::with_prefix_in(format!("{attempt}-"), &temporary);
        Ok(Self {
            path: folder.at("create", &temporary)?.keep(),
        })
    }

    /// Moves the side files into the pending output.
    pub fn commit(&self, pending: &Path, reporter: &Reporter) -> Result<()> {
        move_into(&self.path, pending, reporter).at("commit the side files in", &self.path)
    }
}

fn move_into(from: &Path, to: &Path, reporter: &Reporter) -> io::Result<()> {
    let entries = match fs::read_dir(from) {
        // The task may have removed its own folder.
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let name = PathBuf::from(entry.file_name());
        let target = to.join(&name);
        if entry.file_type()?.is_dir() {
            fs::create_dir_all(&target)?;
            move_into(&entry.path(), &target, reporter)?;
            continue;
        }
        if target.exists() {
            if name.to_string_lossy().starts_with("part-") {
                return Err(side_file_is_part(&name).into());
            }
            reporter.warn(Rule::SideFileReplaced, || {
                let name = show_path(&name);
                format!(
                    "several tasks write the side file {name}; as in Hadoop, only one copy stays"
                )
            });
        }
        fs::rename(entry.path(), target)?;
    }
    Ok(())
}

impl Drop for SideFolder {
    fn drop(&mut self) {
        // Most are empty, and this is the quickest way to remove one.
        if fs::remove_dir(&self.path).is_err() {
            let _ = remove_tree(&self.path);
        }
    }
}
