//! `job.ownsplits`, our own file for a job whose own input format made its splits.
//!
//! Only a split's Java class can read its entry in `job.split`, so this file repeats what the JVM
//! said of it. Each split has its place in listing order, the size of that entry, its length, its
//! label and its number of ranges. Each range has a path, a start, a length, and the file's size
//! and time of change (i128). The other numbers are vints.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::Arc;

use super::splits::SPLITS_HEADER;
use crate::hadoop::record::wire::{self, DataInput, checked_length, damaged};
use crate::hadoop::storage::InputFile;
use crate::mapreduce::split::{FileRange, OwnSplit, Split};

/// Appends the entry of one split.
pub(super) fn put_entry(out: &mut Vec<u8>, split: &Split, own: &OwnSplit) {
    wire::put_vint(out, split.listed as i64);
    wire::put_vint(out, own.stored.len() as i64);
    wire::put_vint(out, own.length as i64);
    wire::put_text(out, own.label.as_bytes());
    wire::put_vint(out, split.ranges.len() as i64);
    for range in &split.ranges {
        wire::put_text(out, range.file.path.as_os_str().as_bytes());
        wire::put_vint(out, range.start as i64);
        wire::put_vint(out, range.length as i64);
        wire::put_vint(out, range.file.size as i64);
        out.extend(range.file.modified.to_be_bytes());
    }
}

/// Makes whole splits from the bytes of `job.split` and of `job.ownsplits`.
pub(super) fn restore(splits_bytes: &[u8], mut input: &[u8]) -> io::Result<Vec<Split>> {
    let mismatch = || damaged("it does not match job.split");
    let mut entries = splits_bytes
        .strip_prefix(SPLITS_HEADER)
        .ok_or_else(mismatch)?;
    let mut splits = Vec::new();
    while !input.is_empty() {
        splits.push(take_split(&mut input, &mut entries)?);
    }
    if !entries.is_empty() {
        return Err(mismatch());
    }
    Ok(splits)
}

/// `entries` is the rest of `job.split`.
fn take_split(input: &mut &[u8], entries: &mut &[u8]) -> io::Result<Split> {
    let listed = input.vint()? as usize;
    let entry_size = checked_length(input.vint()?)?;
    let own = OwnSplit {
        stored: wire::take(entries, entry_size)?.to_vec(),
        length: input.vint()? as u64,
        label: String::from_utf8_lossy(&input.text()?).into_owned(),
    };
    let mut ranges = Vec::new();
    for _ in 0..checked_length(input.vint()?)? {
        ranges.push(take_range(input)?);
    }
    Ok(Split {
        ranges,
        hosts: Vec::new(),
        listed,
        own_form: Some(Arc::new(own)),
    })
}

fn take_range(input: &mut &[u8]) -> io::Result<FileRange> {
    let path = OsString::from_vec(input.text()?);
    let start = input.vint()? as u64;
    let length = input.vint()? as u64;
    let mut file = InputFile::sized(path, input.vint()? as u64);
    file.modified = i128::from_be_bytes(input.array()?);
    Ok(FileRange::new(&Arc::new(file), start, length))
}

#[cfg(test)]
mod tests {
    use super::super::{OWN_SPLITS, read, write};
    use super::*;
    use crate::hadoop::storage::Namespace;
    use crate::mapreduce::split::{Api, Method};

    fn own_split(stored: &[u8], label: &str, ranges: Vec<FileRange>) -> Split {
        let mut split = Split::new(ranges, Vec::new());
        split.own_form = Some(Arc::new(OwnSplit {
            stored: stored.to_vec(),
            length: 7,
            label: label.to_owned(),
        }));
        split
    }

    #[test]
    fn splits_of_any_class_come_back_whole_and_a_cut_file_is_refused() {
        let mut file = InputFile::sized("/data/a b", 20);
        file.modified = 1234;
        let range = FileRange::new(&Arc::new(file), 13, 7);
        let splits = [
            own_split(b"\x06Tagged\0\x01", "", vec![range]),
            own_split(b"\x04Days", "the first week", Vec::new()),
        ];
        let folder = tempfile::tempdir().unwrap();
        let namespace = Namespace::default();
        write(folder.path(), &splits, Api::New, Method::TEXT, &namespace).unwrap();
        let restored = read(folder.path(), &namespace).unwrap();
        assert_eq!(format!("{restored:?}"), format!("{splits:?}"));

        std::fs::write(folder.path().join(OWN_SPLITS), b"").unwrap();
        assert!(read(folder.path(), &namespace).is_err());
    }
}
