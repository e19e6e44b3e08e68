//! A layer, those below it, and the folders in which each keeps its files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::mirror::Mirror;
use crate::base::error::{At, Result};
use crate::base::text::LAYER_TREE;
use crate::hadoop::storage::tree::private_folder;

/// The environment variable that names the root folder of the layer that a process works under.
pub const LAYER_VARIABLE: &str = "MR_SCRATCH_LAYER";

/// A view of the machine's files in which writes change nothing real. Processes can share one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScratchLayer {
    #[serde(with = "crate::base::os_text::path")]
    root: PathBuf,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    below: Option<Box<ScratchLayer>>,
}

impl ScratchLayer {
    /// A layer that keeps its files in the absolute path `root`, which the first write makes. The
    /// layer `below` is expected to stay as it is while this one is in use.
    pub fn new(root: PathBuf, below: Option<&ScratchLayer>) -> Self {
        Self {
            root,
            below: below.cloned().map(Box::new),
        }
    }

    /// The layer that [`LAYER_VARIABLE`] names, if it is set.
    pub fn from_environment() -> Result<Option<Self>> {
        let root = std::env::var_os(LAYER_VARIABLE).unwrap_or_default();
        if root.is_empty() {
            return Ok(None);
        }
        let root = std::path::absolute(&root).at("find", &root)?;
        Ok(Some(Self::new(root, None)))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A folder outside the tree, in which to build what is later renamed into it.
    pub fn workshop(&self) -> Result<PathBuf> {
        let folder = self.store().join("workshop");
        private_folder(&folder).at("create", &folder)?;
        Ok(folder)
    }

    /// The folder that has the entries of `/`.
    pub(super) fn top_folder(&self) -> io::Result<PathBuf> {
        match self.top_written() {
            Some(layer) => fs::read_link(layer.tree()),
            None => Ok(PathBuf::from("/")),
        }
    }

    /// The name that users know for a path which this layer has given out.
    pub fn real_name(&self, physical: &Path) -> PathBuf {
        for layer in self.stack() {
            if let Ok(inside) = physical.strip_prefix(layer.tree()) {
                return Path::new("/").join(inside);
            }
        }
        physical.to_owned()
    }

    /// Keeps other threads and processes out of these layers until the result is dropped.
    pub(super) fn lock(&self) -> io::Result<Vec<File>> {
        let mut locks = Vec::new();
        for layer in self.stack() {
            match File::open(layer.store()) {
                Ok(store) => {
                    store.lock()?;
                    locks.push(store);
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        Ok(locks)
    }

    /// This layer and those below it, from the top.
    pub(super) fn stack(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |layer| layer.below.as_deref())
    }

    /// The highest layer that has been written to. Its tree shows the lower ones too.
    pub(super) fn top_written(&self) -> Option<&Self> {
        self.stack().find(|layer| layer.tree().is_symlink())
    }

    pub(super) fn tree(&self) -> PathBuf {
        self.root.join(LAYER_TREE)
    }

    pub(super) fn in_tree(&self, name: &Path) -> PathBuf {
        self.tree().join(name.strip_prefix("/").unwrap_or(name))
    }

    /// The folder that holds the mirrors, and so everything that was written.
    pub(super) fn store(&self) -> PathBuf {
        self.root.join("mirrors")
    }

    pub(super) fn owns(&self, content: &Path) -> bool {
        content.starts_with(self.store())
    }

    /// Whether `content` belongs to any layer, and so is none of the user's files.
    pub(super) fn is_scratch(&self, content: &Path) -> bool {
        self.stack().any(|layer| layer.owns(content))
    }

    pub(super) fn mirror_at(&self, folder: &Path) -> Option<Mirror> {
        self.stack()
            .find_map(|layer| Mirror::with_entries(folder, &layer.store()))
    }
}
