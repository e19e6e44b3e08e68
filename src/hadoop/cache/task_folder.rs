//! The folder in which a job's tasks run, and the folder of each child process.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::links::Links;
use crate::base::error::{At, Result};

/// The folder for the children's own folders, inside a job's work folder.
pub const CHILDREN: &str = "tasks";

/// A work folder as the tasks know it.
#[derive(Clone)]
pub struct TaskFolder {
    /// Where the shipped files are found.
    pub path: PathBuf,
    /// The job folder whose copies it holds, if not the files as they are now.
    pub staged: Option<PathBuf>,
    /// The entries to link, if each child gets a folder of its own.
    pub(super) linked_names: Option<Arc<[OsString]>>,
}

/// The folder of one child process.
pub struct ChildFolder {
    pub path: PathBuf,
    links: Option<Links>,
}

/// A separate folder that has some entries of another too, until this is dropped.
pub struct WidenedFolder {
    pub folder: TaskFolder,
    _links: Links,
}

impl TaskFolder {
    /// Links these entries of `source` beside the shipped files, where a script looks for modules.
    pub fn widened(&self, source: &Path, names: &[OsString]) -> Result<WidenedFolder> {
        let mut added = names.to_vec();
        // A task may have left something here, such as Python's cache.
        added.retain(|name| self.path.join(name).symlink_metadata().is_err());
        let links = Links::make(&self.path, source, &added).at("fill", &self.path)?;
        let mut folder = self.clone();
        if let Some(shipped) = &self.linked_names {
            folder.linked_names = Some([shipped, added.as_slice()].concat().into());
        }
        Ok(WidenedFolder {
            folder,
            _links: links,
        })
    }

    /// Whether it is a folder apart from the user's, as under `--isolate`.
    pub fn is_separate(&self) -> bool {
        self.linked_names.is_some()
    }

    pub fn for_child(&self, name: &str) -> Result<ChildFolder> {
        let Some(names) = &self.linked_names else {
            return Ok(ChildFolder {
                path: self.path.clone(),
                links: None,
            });
        };
        let parent = self.path.with_file_name(CHILDREN);
        fs::create_dir_all(&parent).at("create", &parent)?;
        let path = tempfile::TempDir::with_prefix_in(format!("{name}-"), &parent)
            .at("create a folder in", &parent)?
            .keep();
        let links = Links::make(&path, &self.path, names).at("fill", &path)?;
        Ok(ChildFolder {
            path,
            links: Some(links),
        })
    }
}

/// A folder of the child's own stays only if the child left files in it, so that they can be named.
impl Drop for ChildFolder {
    fn drop(&mut self) {
        if let Some(links) = &mut self.links {
            links.remove();
            let _ = fs::remove_dir(&self.path);
        }
    }
}
