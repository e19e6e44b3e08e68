//! The block size that a file of the private HDFS was stored with.
//!
//! It is an extended attribute of the file. So it follows every rename and goes with the file, and
//! no listing or job can take it for data. `BlockSizes.java` is the bridge's side of this.

use std::fs::File;
use std::io;
use std::path::Path;

use rustix::fs::XattrFlags;
use rustix::io::Errno;
use walkdir::WalkDir;

pub(super) const ATTRIBUTE: &str = "user.mr.blocksize";

/// What HDFS reports for a file that has no block size of its own.
pub const DEFAULT: u64 = 128 << 20;

/// The file's own block size, if it has one.
pub fn of(path: &Path) -> Option<u64> {
    let mut digits = [0u8; 20];
    let length = rustix::fs::getxattr(path, ATTRIBUTE, &mut digits[..]).ok()?;
    let size = str::from_utf8(&digits[..length]).ok()?.parse().ok()?;
    if size == 0 { None } else { Some(size) }
}

/// Gives an open file its block size.
pub fn give(file: &File, size: u64) -> io::Result<()> {
    let digits = size.to_string();
    match rustix::fs::fsetxattr(file, ATTRIBUTE, digits.as_bytes(), XattrFlags::empty()) {
        Err(Errno::NOTSUP) if size == DEFAULT => Ok(()),
        Err(Errno::NOTSUP) => Err(io::Error::other(
            "this disk has no extended attributes to keep a block size in; set MR_HOME to a \
             folder on another disk, or leave dfs.blocksize out",
        )),
        other => Ok(other?),
    }
}

/// Gives a file this block size, or takes its own away.
pub fn replace(path: &Path, size: Option<u64>) -> io::Result<()> {
    if of(path) == size {
        return Ok(());
    }
    match size {
        Some(size) => give(&File::open(path)?, size),
        None => Ok(rustix::fs::removexattr(path, ATTRIBUTE)?),
    }
}

/// Gives a block size to each file under `folder` that has none.
pub fn give_to_tree(folder: &Path, size: u64) -> io::Result<()> {
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if entry.file_type().is_file() && of(entry.path()).is_none() {
            replace(entry.path(), Some(size))?;
        }
    }
    Ok(())
}
