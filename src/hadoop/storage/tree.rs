//! Small operations on files and folders that several modules need.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use walkdir::WalkDir;

use crate::base::error::{At, Result};

/// Makes a folder and its parents with mode 0700.
pub fn private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Locks a file or folder until the result is dropped or the process dies. `None` if someone else
/// holds it.
pub fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = File::open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Up to `max` bytes from the start of a file.
pub fn first_bytes(path: &Path, max: usize) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(max as u64).read_to_end(&mut start)?;
    Ok(start)
}

/// A device and an inode, which are the same under every name of a file.
pub type FileIdentity = (u64, u64);

pub fn identity(metadata: &fs::Metadata) -> FileIdentity {
    (metadata.dev(), metadata.ino())
}

/// Reads a text file, by its byte-order mark if it has one.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let file = File::open(path).at("open", path)?;
    let mut decoder = DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
    decoder.read_to_end(&mut bytes).at("read", path)?;
    String::from_utf8(bytes)
        .map_err(|_| io::Error::other("it is not UTF-8 text; save it as UTF-8"))
        .at("read", path)
}

/// Copies a file or a folder, following links. `wanted` can leave entries out.
pub fn copy_tree(from: &Path, to: &Path, wanted: impl Fn(&Path) -> bool) -> Result<()> {
    let entries = WalkDir::new(from).follow_links(true).into_iter();
    for entry in entries.filter_entry(|entry| wanted(entry.path())) {
        let entry = entry.at("read", from)?;
        let inside = entry.path().strip_prefix(from).unwrap_or(Path::new(""));
        // `join` would put a slash after `to` when `inside` is empty.
        let target: PathBuf = to.iter().chain(inside).collect();
        if entry.file_type().is_dir() {
            fs::create_dir_all(&target).at("create", &target)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), &target).at("copy", entry.path())?;
        }
    }
    Ok(())
}

/// Removes a folder, read-only folders in it too, without following links.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    if fs::remove_dir_all(path).is_ok() {
        return Ok(());
    }
    let entries = WalkDir::new(path).follow_root_links(false);
    for entry in entries.into_iter().flatten() {
        if entry.file_type().is_dir() {
            let _ = fs::set_permissions(entry.path(), Permissions::from_mode(0o700));
        }
    }
    fs::remove_dir_all(path)
}

/// The bytes in a file, or in all files under a folder.
pub fn tree_size(path: &Path) -> u64 {
    let files = WalkDir::new(path)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|entry| entry.metadata().ok())
        .map(|metadata| metadata.len())
        .sum()
}
