//! A scratch layer takes the writes that are meant for the user's files, and is then thrown away.
//!
//! The layer's `tree` mirrors `/`. A real folder that is written in gets a [`Mirror`], which holds
//! the new files and, for each real entry that somebody has asked for, a *stand-in*: a symbolic
//! link to it. So renaming or removing a real folder of any size only moves or removes one link.
//!
//! Callers ask where a name lies and then use ordinary system calls. An answer holds for that one
//! name: a name inside it may be a stand-in, so a writer asks again for each.

mod lookup;
mod mirror;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileTypeExt, symlink};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::lookup::{LastLink, Step};
use self::mirror::Mirror;
use super::tree::private_folder;
use crate::base::error::{At, Result};

/// The environment variable that names the root folder of the layer that a process works under.
pub const LAYER_VARIABLE: &str = "MR_SCRATCH_LAYER";

/// A larger file is not copied just to change its mode or its times.
const MAX_BYTES_COPIED_FOR_ATTRIBUTES: u64 = 1 << 20;

/// What a caller is about to do with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteIntent {
    /// Create a file, or replace its content. The old content is gone once the layer has answered.
    Replace,
    /// Append to a file or truncate it. A real file is copied first.
    Modify,
    /// Change the mode, the owner or the times. For a large real file, the change is dropped.
    Attributes,
    /// Make a folder, or remove or rename an entry. The answer may be a stand-in, even for a
    /// folder, and must not be opened.
    Entry,
}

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

    /// Where to read an absolute path now. A folder shows the layer's entries and the real ones.
    pub fn for_reading(&self, path: &Path) -> Result<PathBuf> {
        self.find(path, true).at("read", path)
    }

    /// Like [`Self::for_reading`] but quicker, for a caller that will not list the folder.
    pub fn for_examining(&self, path: &Path) -> Result<PathBuf> {
        self.find(path, false).at("read", path)
    }

    /// Where to write an absolute path. Missing folders above it can be made there too.
    pub fn for_writing(&self, path: &Path, intent: WriteIntent) -> Result<PathBuf> {
        self.prepare(&self.real_name(path), intent)
            .at("write", path)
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
        let Some(top) = self.stack().find(|layer| layer.tree().is_symlink()) else {
            return Ok(path);
        };
        let _locks = self.lock()?;
        let route = self.look_up(&fs::read_link(top.tree())?, &path, LastLink::Follow)?;
        if route.is_as_on_disk(&path) {
            return Ok(path);
        }
        if will_list && let Some(last) = route.found() {
            self.catch_up_below(&last.content)?;
        }
        Ok(top.in_tree(&route.name))
    }

    /// Brings every mirror in and under `folder` up to date. Real folders need no visit.
    fn catch_up_below(&self, folder: &Path) -> io::Result<()> {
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

    fn prepare(&self, path: &Path, intent: WriteIntent) -> io::Result<PathBuf> {
        if matches!(intent, WriteIntent::Replace | WriteIntent::Modify) && is_stream(path) {
            return Ok(path.to_owned());
        }
        private_folder(&self.store())?;
        let _locks = self.lock()?;
        let last_link = match intent {
            WriteIntent::Entry => LastLink::Keep,
            _ => LastLink::Follow,
        };
        let mut folder = self.own_top_folder()?;
        let route = self.look_up(&folder, path, last_link)?;
        if route.steps.is_empty() && route.found_all && intent == WriteIntent::Entry {
            return Err(io::ErrorKind::ResourceBusy.into());
        }
        for (index, step) in route.steps.iter().enumerate() {
            let is_last = route.found_all && index + 1 == route.steps.len();
            let entry = folder.join(&step.name);
            if is_last && intent == WriteIntent::Entry {
                break;
            }
            if step.metadata.is_dir() {
                folder = self.own_folder(&entry, &step.content)?;
            } else if is_last && !self.owns(&step.content) {
                if intent == WriteIntent::Attributes && !is_cheap_to_copy(step) {
                    return self.decoy();
                }
                self.own_file(&entry, step, intent)?;
            }
        }
        Ok(self.in_tree(&route.name))
    }

    /// The mirror of `/`, which the first write makes.
    fn own_top_folder(&self) -> io::Result<PathBuf> {
        let top = self.stack().find(|layer| layer.tree().is_symlink());
        let content = match top {
            Some(layer) => fs::read_link(layer.tree())?,
            None => PathBuf::from("/"),
        };
        self.own_folder(&self.tree(), &content)
    }

    /// Makes `entry` lead to a folder of this layer that shows what `content` does.
    fn own_folder(&self, entry: &Path, content: &Path) -> io::Result<PathBuf> {
        if self.owns(content) {
            return Ok(content.to_owned());
        }
        let mirror = Mirror::create(&self.store(), content)?;
        if self.is_scratch(content) {
            mirror.copy_from(content, self.mirror_at(content))?;
        } else {
            mirror.set_origin(content)?;
        }
        // The rename leaves no moment in which another process would miss the folder.
        let draft = self.root.join("draft");
        let _ = fs::remove_file(&draft);
        symlink(mirror.entries(), &draft)?;
        fs::rename(&draft, entry)?;
        Ok(mirror.entries())
    }

    /// Puts a file of this layer in the place of the stand-in `entry`.
    fn own_file(&self, entry: &Path, old: &Step, intent: WriteIntent) -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(&self.root)?;
        if intent != WriteIntent::Replace && old.metadata.is_file() {
            io::copy(&mut File::open(&old.content)?, draft.as_file_mut())?;
            draft.as_file().set_modified(old.metadata.modified()?)?;
        }
        let permissions = old.metadata.permissions();
        draft.as_file().set_permissions(permissions)?;
        draft.persist(entry)?;
        Ok(())
    }

    /// A file that nobody reads, to take a change that is dropped.
    fn decoy(&self) -> io::Result<PathBuf> {
        let file = tempfile::NamedTempFile::new_in(&self.root)?;
        Ok(file.into_temp_path().keep()?)
    }

    /// Keeps other threads and processes out of these layers until the result is dropped.
    fn lock(&self) -> io::Result<Vec<File>> {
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
    fn stack(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |layer| layer.below.as_deref())
    }

    fn tree(&self) -> PathBuf {
        self.root.join("tree")
    }

    fn in_tree(&self, name: &Path) -> PathBuf {
        self.tree().join(name.strip_prefix("/").unwrap_or(name))
    }

    /// The folder that holds the mirrors, and so everything that was written.
    fn store(&self) -> PathBuf {
        self.root.join("mirrors")
    }

    fn owns(&self, content: &Path) -> bool {
        content.starts_with(self.store())
    }

    /// Whether `content` belongs to any layer, and so is none of the user's files.
    fn is_scratch(&self, content: &Path) -> bool {
        self.stack().any(|layer| layer.owns(content))
    }

    fn mirror_at(&self, folder: &Path) -> Option<Mirror> {
        self.stack()
            .find_map(|layer| Mirror::with_entries(folder, &layer.store()))
    }
}

fn is_cheap_to_copy(file: &Step) -> bool {
    file.metadata.is_file() && file.metadata.len() <= MAX_BYTES_COPIED_FOR_ATTRIBUTES
}

/// Whether a path is the process's own output, a pipe or a device such as `/dev/null`.
fn is_stream(path: &Path) -> bool {
    if path == Path::new("/dev/stdout") || path == Path::new("/dev/stderr") {
        return true;
    }
    fs::metadata(path).is_ok_and(|metadata| {
        let kind = metadata.file_type();
        kind.is_fifo() || kind.is_char_device()
    })
}
