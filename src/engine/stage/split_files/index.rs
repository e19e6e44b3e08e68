//! `job.splitmetainfo`, which tells Hadoop's scheduler where each split's bytes lie.
//!
//! After the header comes the number of splits. Each split then has its number of hosts, their
//! names, its offset in `job.split` and its length. Every number is a vint.

use std::io;

use crate::hadoop::record::wire::{self, DataInput, checked_length, damaged};
use crate::mapreduce::split::{Method, Split};

pub const INDEX_HEADER: &[u8] = b"META-SPL\x01";

/// Hadoop lists no more hosts than this for one split.
const MAX_HOSTS: usize = 15;

/// What the index says of one split.
pub struct IndexEntry {
    pub hosts: Vec<String>,
    /// Where the split's entry starts in `job.split`.
    pub offset: i64,
    /// How many bytes of input the split covers.
    pub length: i64,
}

/// The first bytes of an index of so many splits.
pub(super) fn start(split_count: usize) -> Vec<u8> {
    let mut bytes = INDEX_HEADER.to_vec();
    wire::put_vint(&mut bytes, split_count as i64);
    bytes
}

/// Appends the entry of a split that starts at `offset` in `job.split`.
pub(super) fn put_entry(out: &mut Vec<u8>, split: &Split, method: Method, offset: usize) {
    let host_count = split.hosts.len().min(MAX_HOSTS);
    wire::put_vint(out, host_count as i64);
    for host in &split.hosts[..host_count] {
        wire::put_text(out, host.as_bytes());
    }
    wire::put_vint(out, offset as i64);
    let length = match method {
        // A split of row numbers covers no bytes.
        Method::Rows(_) => 0,
        _ => split.length(),
    };
    wire::put_vint(out, length as i64);
}

/// Reads a whole `job.splitmetainfo`.
pub fn parse_index(bytes: &[u8]) -> io::Result<Vec<IndexEntry>> {
    let Some(mut input) = bytes.strip_prefix(INDEX_HEADER) else {
        return Err(damaged("it does not start as a job.splitmetainfo"));
    };
    let mut entries = Vec::new();
    for _ in 0..checked_length(input.vint()?)? {
        entries.push(take_entry(&mut input)?);
    }
    Ok(entries)
}

fn take_entry(input: &mut &[u8]) -> io::Result<IndexEntry> {
    let mut hosts = Vec::new();
    for _ in 0..checked_length(input.vint()?)? {
        hosts.push(String::from_utf8_lossy(&input.text()?).into_owned());
    }
    let offset = input.vint()?;
    let length = input.vint()?;
    Ok(IndexEntry {
        hosts,
        offset,
        length,
    })
}
