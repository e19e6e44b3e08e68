//! Keeps files that tasks wrote, which would otherwise be removed with the job's copies.

use std::fs;
use std::path::{Path, PathBuf};

use super::copies::Copies;
use crate::base::error::{At, Result};
use crate::hadoop::storage;

/// Saves the tasks' files that have no place of their own, in a new folder inside the launch
/// folder.
pub struct Keeper<'a> {
    pub launch: &'a Path,
    /// The new folder, once a file has needed it.
    folder: Option<PathBuf>,
    pub kept: Vec<PathBuf>,
    /// Whether a file could not be moved, and so is kept where it is.
    pub has_failed: bool,
}

impl<'a> Keeper<'a> {
    pub fn new(launch: &'a Path) -> Self {
        Self {
            launch,
            folder: None,
            kept: Vec::new(),
            has_failed: false,
        }
    }

    pub fn keep_written(&mut self, copies: &Copies) {
        for name in copies.written() {
            self.keep(&copies.folder.join(&name), &name);
        }
    }

    pub fn keep(&mut self, path: &Path, name: &Path) {
        match self.copy_aside(path, name) {
            Ok(target) => {
                let _ = fs::remove_file(path).or_else(|_| storage::remove_tree(path));
                self.kept.push(target);
            }
            Err(_) => {
                self.has_failed = true;
                self.kept.push(path.to_owned());
            }
        }
    }

    fn copy_aside(&mut self, path: &Path, name: &Path) -> Result<PathBuf> {
        let folder = match self.folder.take() {
            Some(folder) => folder,
            None => tempfile::TempDir::with_prefix_in("mr-kept-", self.launch)
                .at("create a folder in", self.launch)?
                .keep(),
        };
        let target = self.folder.insert(folder).join(name);
        if let Some(parent) = target.parent() {
            fs::create_dir_all(parent).at("create", parent)?;
        }
        storage::copy_tree(path, &target, |_| true)?;
        Ok(target)
    }
}
