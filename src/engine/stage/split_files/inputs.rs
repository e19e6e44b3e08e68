//! `job.inputs`, our own file. It lets a staged job notice that an input file has changed.
//!
//! Each split has a vint with its place in listing order. Each of its ranges then has a byte that
//! says whether it follows another range, the file's size (i64) and its time of change (i128).

use std::io;
use std::sync::Arc;

use super::splits::{StoredRange, StoredSplit};
use crate::hadoop::record::wire::{self, DataInput};
use crate::hadoop::storage::{InputFile, Namespace};
use crate::mapreduce::split::{FileRange, Split};

/// Appends the entry of one split.
pub(super) fn put_entry(out: &mut Vec<u8>, split: &Split) {
    wire::put_vint(out, split.listed as i64);
    for range in &split.ranges {
        out.push(u8::from(range.follows));
        out.extend(range.file.size.to_be_bytes());
        out.extend(range.file.modified.to_be_bytes());
    }
}

/// Makes whole splits from those of `job.split` and from the bytes of `job.inputs`.
pub(super) fn restore(
    stored_splits: &[StoredSplit],
    mut input: &[u8],
    namespace: &Namespace,
) -> io::Result<Vec<Split>> {
    let mut splits = Vec::new();
    for stored_split in stored_splits {
        let listed = input.vint()? as usize;
        let mut ranges = Vec::new();
        for stored_range in &stored_split.ranges {
            ranges.push(restore_range(stored_range, &mut input, namespace)?);
        }
        splits.push(Split {
            ranges,
            hosts: Vec::new(),
            listed,
            own_form: None,
        });
    }
    Ok(splits)
}

fn restore_range(
    stored: &StoredRange,
    input: &mut &[u8],
    namespace: &Namespace,
) -> io::Result<FileRange> {
    let follows = input.array()? != [0];
    let size = input.long()? as u64;
    let mut file = InputFile::sized(namespace.path_of_uri(&stored.uri), size);
    file.modified = i128::from_be_bytes(input.array()?);
    Ok(FileRange {
        file: Arc::new(file),
        start: stored.start,
        length: stored.length,
        follows,
    })
}
