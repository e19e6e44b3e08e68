//! A folder of a layer that also shows the entries of a real folder, its origin.
//!
//! A mirror notes which version of each real entry it has seen. An entry that was seen and is not
//! in the mirror has been removed, and stays so. A version that was not seen is newer than anything
//! in the mirror, and takes its place.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::hadoop::storage::tree::remove_tree;

const ENTRIES: &str = "entries";

/// A mirror's place in the store. Its notes are symbolic links, which are written in one step.
pub(super) struct Mirror {
    home: PathBuf,
}

impl Mirror {
    /// Makes an empty mirror with the mode of the folder `like`.
    pub fn create(store: &Path, like: &Path) -> io::Result<Self> {
        let mirror = Self {
            home: tempfile::tempdir_in(store)?.keep(),
        };
        fs::create_dir(mirror.seen())?;
        fs::create_dir(mirror.entries())?;
        let mode = fs::metadata(like)?.mode() | 0o700;
        fs::set_permissions(mirror.entries(), Permissions::from_mode(mode))?;
        Ok(mirror)
    }

    /// The mirror in `store` whose entries are in `folder`, if there is one.
    pub fn with_entries(folder: &Path, store: &Path) -> Option<Self> {
        let home = folder.parent()?;
        if home.parent()? != store || !folder.ends_with(ENTRIES) {
            return None;
        }
        Some(Self {
            home: home.to_owned(),
        })
    }

    pub fn entries(&self) -> PathBuf {
        self.home.join(ENTRIES)
    }

    fn seen(&self) -> PathBuf {
        self.home.join("seen")
    }

    fn origin(&self) -> Option<PathBuf> {
        fs::read_link(self.home.join("origin")).ok()
    }

    pub fn set_origin(&self, real_folder: &Path) -> io::Result<()> {
        symlink(real_folder, self.home.join("origin"))
    }

    /// Makes this mirror show what a folder of a lower layer does, which may be a mirror too.
    pub fn copy_from(&self, folder: &Path, mirror: Option<Self>) -> io::Result<()> {
        link_entries(folder, &self.entries())?;
        if let Some(lower) = mirror
            && let Some(origin) = lower.origin()
        {
            self.set_origin(&origin)?;
            link_entries(&lower.seen(), &self.seen())?;
        }
        Ok(())
    }

    /// Takes in what has happened to every real entry.
    pub fn catch_up_all(&self) -> io::Result<()> {
        let mut names = BTreeSet::new();
        for folder in [self.origin(), Some(self.seen())].into_iter().flatten() {
            // The origin may be gone, or closed to us.
            for entry in fs::read_dir(folder).into_iter().flatten() {
                names.insert(entry?.file_name());
            }
        }
        for name in names {
            self.catch_up(&name)?;
        }
        Ok(())
    }

    /// Takes in what has happened to the real entry of this name since it was last seen.
    pub fn catch_up(&self, name: &OsStr) -> io::Result<()> {
        let Some(origin) = self.origin() else {
            return Ok(());
        };
        let real = origin.join(name);
        let note = self.seen().join(name);
        let metadata = examine(&real)?;
        let version = metadata.as_ref().map(version_of);
        if version == fs::read_link(&note).ok() {
            return Ok(());
        }
        let entry = self.entries().join(name);
        match metadata {
            Some(metadata) => self.take_in(&real, &metadata, &entry)?,
            None if fs::read_link(&entry).is_ok_and(|target| target == real) => {
                fs::remove_file(&entry)?;
            }
            None => {}
        }
        remove_entry(&note)?;
        match version {
            Some(version) => symlink(version, &note),
            None => Ok(()),
        }
    }

    /// Makes `entry` show a new real file or folder. Two folders of one name are merged.
    fn take_in(&self, real: &Path, metadata: &Metadata, entry: &Path) -> io::Result<()> {
        if metadata.is_symlink() && examine(entry)?.is_some() {
            // While a job runs, its shipped files have links in the current folder. One of those
            // may have the name of the very file that it leads to.
            return Ok(());
        }
        if !metadata.is_dir() || !entry.is_dir() {
            remove_entry(entry)?;
            return symlink(real, entry);
        }
        if entry.is_symlink() {
            return Ok(());
        }
        let store = self.home.parent().unwrap_or(&self.home);
        let merged = Self::create(store, real)?;
        merged.set_origin(real)?;
        fs::rename(entry, merged.entries())?;
        symlink(merged.entries(), entry)
    }
}

/// Gives `to` a link for each entry of `from`. A link is copied, so that no chain forms.
fn link_entries(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let target = fs::read_link(entry.path()).unwrap_or_else(|_| entry.path());
        symlink(target, to.join(entry.file_name()))?;
    }
    Ok(())
}

/// A text that changes when a file is written or a folder is made anew.
fn version_of(metadata: &Metadata) -> PathBuf {
    let mut version = format!("{} {:?}", metadata.ino(), metadata.created().ok());
    if !metadata.is_dir() {
        version += &format!(" {} {:?}", metadata.len(), metadata.modified().ok());
    }
    PathBuf::from(version)
}

/// What is at `path`, without following a link there.
pub(super) fn examine(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::symlink_metadata(path) {
        Ok(metadata) => Ok(Some(metadata)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

fn remove_entry(path: &Path) -> io::Result<()> {
    match examine(path)? {
        None => Ok(()),
        Some(metadata) if metadata.is_dir() => remove_tree(path),
        Some(_) => fs::remove_file(path),
    }
}
