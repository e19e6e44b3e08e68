//! Tells whether a file has changed, or is like another.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use walkdir::WalkDir;

/// What the file system says about a file. Writing to the file, or replacing it, changes its stamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    device: u64,
    inode: u64,
    pub size: u64,
    /// When it was last written, in nanoseconds since 1970. Programs such as `cp -p` set this time
    /// as they like.
    pub modified: i128,
    /// When its content or its attributes last changed. No program can set this time.
    changed: i128,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let nanoseconds =
            |seconds: i64, rest: i64| i128::from(seconds) * 1_000_000_000 + i128::from(rest);
        Self {
            device: metadata.dev(),
            inode: metadata.ino(),
            size: metadata.len(),
            modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        self.device == other.device && self.inode == other.inode
    }

    /// Whether nothing was written between the two stamps. A change of mode does not count.
    pub fn has_content_of(&self, other: &Self) -> bool {
        self.is_same_file(other) && self.size == other.size && self.modified == other.modified
    }
}

/// Whether two files, or two folders, hold the same names and bytes.
pub fn have_same_content(first: &Path, second: &Path) -> bool {
    compare_trees(first, second).unwrap_or(false)
}

fn compare_trees(first: &Path, second: &Path) -> io::Result<bool> {
    let walk = |root| {
        WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
    };
    let mut others = walk(second);
    for entry in walk(first) {
        let entry = entry?;
        let Some(other) = others.next().transpose()? else {
            return Ok(false);
        };
        let has_same_name = entry.depth() == other.depth()
            && (entry.depth() == 0 || entry.file_name() == other.file_name());
        if !has_same_name || entry.file_type() != other.file_type() {
            return Ok(false);
        }
        if entry.file_type().is_file() && !compare_files(entry.path(), other.path())? {
            return Ok(false);
        }
    }
    Ok(others.next().is_none())
}

fn compare_files(first: &Path, second: &Path) -> io::Result<bool> {
    let mut first = BufReader::new(File::open(first)?);
    let mut second = BufReader::new(File::open(second)?);
    loop {
        let ours = first.fill_buf()?;
        let theirs = second.fill_buf()?;
        let length = ours.len().min(theirs.len());
        if length == 0 || ours[..length] != theirs[..length] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        first.consume(length);
        second.consume(length);
    }
}
