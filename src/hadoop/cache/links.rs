//! Folders of links, through which tasks reach the copies of their shipped files.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

/// Links in `folder` to the entries of the same names in `targets`. Dropping this removes those
/// that are still ours.
pub struct Links {
    pub folder: PathBuf,
    targets: PathBuf,
    names: Vec<OsString>,
}

impl Links {
    /// Fails, and leaves nothing, if a name is taken.
    pub fn make(folder: &Path, targets: &Path, names: &[OsString]) -> io::Result<Self> {
        let mut links = Self {
            folder: folder.to_owned(),
            targets: targets.to_owned(),
            names: Vec::new(),
        };
        for name in names {
            symlink(targets.join(name), folder.join(name))?;
            links.names.push(name.clone());
        }
        Ok(links)
    }

    /// The name that we gave this link, if it is one of ours. A task may have renamed it.
    pub fn original_name(&self, link: &Path) -> Option<PathBuf> {
        let target = fs::read_link(link).ok()?;
        let name = target.strip_prefix(&self.targets).ok()?;
        Some(name.to_owned())
    }

    pub fn remove(&mut self) {
        for name in std::mem::take(&mut self.names) {
            let link = self.folder.join(&name);
            // A task may have put a file of its own in the link's place.
            if self
                .original_name(&link)
                .is_some_and(|original| original == name)
            {
                let _ = fs::remove_file(link);
            }
        }
    }
}

impl Drop for Links {
    fn drop(&mut self) {
        self.remove();
    }
}
