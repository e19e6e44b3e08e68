//! The hidden `.NAME.crc` file that Hadoop keeps beside a local file.
//!
//! Hadoop refuses to read a file that does not fit its checksums, so they must follow the file or
//! go with it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;

use super::entry::PathEntry;
use crate::base::error::{At, Result};
use crate::hadoop::storage;
use crate::hadoop::storage::{IfExists, WriteIntent};

const MAGIC: &[u8] = b"crc\0";
const BYTES_PER_SUM: u32 = 512;

pub fn path_for(entry: &PathEntry) -> PathBuf {
    let mut name = OsString::from(".");
    name.push(entry.name());
    name.push(".crc");
    entry.path.with_file_name(name)
}

/// The entry's checksum file, if it has one. A file that merely has such a name is the user's own.
pub fn find(entry: &PathEntry) -> Option<PathBuf> {
    let path = path_for(entry);
    let content = entry.locate(&path).ok()?;
    if !entry.is_local() || entry.is_folder() || !content.is_file() {
        return None;
    }
    let start = storage::first_bytes(&content, MAGIC.len()).ok()?;
    if start == MAGIC { Some(path) } else { None }
}

/// Removes the checksums of a file that has changed or gone.
pub fn discard(entry: &PathEntry) -> Result<()> {
    let Some(path) = find(entry) else {
        return Ok(());
    };
    match fs::remove_file(entry.locate_for_writing(&path, WriteIntent::Entry)?) {
        // Another append was quicker.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other.at("remove", &path),
    }
}

pub fn write(entry: &PathEntry) -> Result<()> {
    let data = File::open(entry.for_reading()?).at("open", &entry.shown)?;
    let path = entry.locate_for_writing(&path_for(entry), WriteIntent::Replace)?;
    storage::write_file(&path, IfExists::Overwrite, |file| write_sums(data, file))
        .at("write", &path)
}

fn write_sums(data: File, file: &mut File) -> io::Result<()> {
    let mut data = BufReader::new(data);
    let mut sums = BufWriter::new(file);
    sums.write_all(MAGIC)?;
    sums.write_all(&BYTES_PER_SUM.to_be_bytes())?;
    let mut chunk = Vec::new();
    while data
        .by_ref()
        .take(BYTES_PER_SUM.into())
        .read_to_end(&mut chunk)?
        > 0
    {
        sums.write_all(&crc32fast::hash(&chunk).to_be_bytes())?;
        chunk.clear();
    }
    sums.flush()
}
