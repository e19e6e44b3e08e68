//! Before a write, a layer takes over the folders on the way, and the file if it is to change.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileTypeExt, symlink};
use std::path::{Path, PathBuf};

use super::lookup::{LastLink, Step};
use super::mirror::Mirror;
use super::stack::ScratchLayer;
use crate::base::error::{At, Result};
use crate::hadoop::storage::block_size;
use crate::hadoop::storage::tree::private_folder;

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

impl ScratchLayer {
    /// Where to write an absolute path. Missing folders above it can be made there too.
    pub fn for_writing(&self, path: &Path, intent: WriteIntent) -> Result<PathBuf> {
        self.prepare(&self.real_name(path), intent)
            .at("write", path)
    }

    /// Makes the layer own what a write needs, and returns the place to write.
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
        let mut folder = self.own_folder(&self.tree(), &self.top_folder()?)?;
        let route = self.look_up(&folder, path, last_link)?;
        if route.steps.is_empty() && route.found_all && intent == WriteIntent::Entry {
            return Err(io::ErrorKind::ResourceBusy.into());
        }
        let mut name = PathBuf::from("/");
        for (index, step) in route.steps.iter().enumerate() {
            name.push(&step.name);
            let is_last = route.found_all && index + 1 == route.steps.len();
            if let Some(mirror) = self.mirror_at(&folder) {
                // A mirror that was made just now has seen nothing yet.
                mirror.catch_up(&step.name)?;
            }
            let entry = folder.join(&step.name);
            if is_last && intent == WriteIntent::Entry {
                break;
            }
            if step.metadata.is_dir() {
                folder = self.own_folder(&entry, &step.content)?;
                if step.content != name && !self.is_scratch(&step.content) {
                    // Readers of a renamed folder hold paths that lead through this entry.
                    self.catch_up_below(&folder)?;
                }
            } else if is_last && !self.owns(&step.content) {
                if intent == WriteIntent::Attributes && !is_cheap_to_copy(step) {
                    return self.decoy();
                }
                self.own_file(&entry, step, intent)?;
            }
        }
        Ok(self.in_tree(&route.name))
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
        let draft = self.root().join("draft");
        let _ = fs::remove_file(&draft);
        symlink(mirror.entries(), &draft)?;
        fs::rename(&draft, entry)?;
        Ok(mirror.entries())
    }

    /// Puts a file of this layer in the place of the stand-in `entry`.
    fn own_file(&self, entry: &Path, old: &Step, intent: WriteIntent) -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(self.root())?;
        if intent != WriteIntent::Replace && old.metadata.is_file() {
            io::copy(&mut File::open(&old.content)?, draft.as_file_mut())?;
            draft.as_file().set_modified(old.metadata.modified()?)?;
            block_size::replace(draft.path(), block_size::of(&old.content))?;
        }
        let permissions = old.metadata.permissions();
        draft.as_file().set_permissions(permissions)?;
        draft.persist(entry)?;
        Ok(())
    }

    /// A file that nobody reads, to take a change that is dropped.
    fn decoy(&self) -> io::Result<PathBuf> {
        let file = tempfile::NamedTempFile::new_in(self.root())?;
        Ok(file.into_temp_path().keep()?)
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
