//! Finds where a name can be read, and what a layer holds.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::lookup::{LastLink, Route};
use super::stack::ScratchLayer;
use crate::base::error::{At, Result};

impl ScratchLayer {
    /// Where to read an absolute path now. A folder shows the layer's entries and the real ones.
    pub fn for_reading(&self, path: &Path) -> Result<PathBuf> {
        self.find(path, true).at("read", path)
    }

    /// Like [`Self::for_reading`] but quicker, for a caller that will not list the folder.
    pub fn for_examining(&self, path: &Path) -> Result<PathBuf> {
        self.find(path, false).at("read", path)
    }

    /// Whether a path is a symbolic link of the user's.
    pub fn is_link(&self, path: &Path) -> bool {
        let route = self.route(path, LastLink::Keep);
        route.is_ok_and(|route| route.found().is_some_and(|last| last.metadata.is_symlink()))
    }

    /// The name of a path without the user's links. It need not exist.
    pub fn without_links(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.route(path, LastLink::Follow)?.name)
    }

    fn route(&self, path: &Path, last: LastLink) -> io::Result<Route> {
        let _locks = self.lock()?;
        self.look_up(&self.top_folder()?, path, last)
    }

    /// The real names of the regular files that were made or modified in this layer, sorted.
    pub fn written_files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        self.collect_written(&self.tree(), &mut files);
        files.sort();
        files
    }

    fn collect_written(&self, folder: &Path, files: &mut Vec<PathBuf>) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            match fs::read_link(&path) {
                Ok(target) if self.owns(&target) => self.collect_written(&path, files),
                Ok(_) => {}
                Err(_) if path.is_dir() => self.collect_written(&path, files),
                Err(_) => files.push(self.real_name(&path)),
            }
        }
    }

    fn find(&self, path: &Path, will_list: bool) -> io::Result<PathBuf> {
        let path = self.real_name(path);
        let Some(top) = self.top_written() else {
            return Ok(path);
        };
        let _locks = self.lock()?;
        let route = self.look_up(&fs::read_link(top.tree())?, &path, LastLink::Follow)?;
        if route.is_as_on_disk(&path) {
            return Ok(path);
        }
        if let Some(last) = route.found() {
            if last.content == route.name {
                return Ok(route.name);
            }
            if will_list {
                self.catch_up_below(&last.content)?;
            }
        }
        Ok(top.in_tree(&route.name))
    }

    /// Brings every mirror in and under `folder` up to date. Real folders need no visit.
    pub(super) fn catch_up_below(&self, folder: &Path) -> io::Result<()> {
        if !self.is_scratch(folder) || !folder.is_dir() {
            return Ok(());
        }
        if let Some(mirror) = self.mirror_at(folder) {
            mirror.catch_up_all()?;
        }
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            self.catch_up_below(&fs::read_link(&path).unwrap_or(path))?;
        }
        Ok(())
    }
}
