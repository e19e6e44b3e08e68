//! Sorts the records of one batch, stably, without moving them.
//!
//! Each record gets an *entry*, a 16-byte integer that holds the start of its key. Sorting integers
//! is fast, because it never follows a pointer to a key. An entry has one of two forms:
//!
//! ```text
//! │ 11 key bytes                     │ length, 1 byte │ the record's start, 4 bytes │
//! │ partition, 4 bytes │ 7 key bytes │ length, 1 byte │ the record's start, 4 bytes │
//! ```
//!
//! A short key is padded with zeros, so the length tells `a` from `a\0`. The record's start comes
//! last, so equal keys keep their order.
//!
//! The length is capped at one more than the key bytes held, which then means "the key goes on".
//! For example, `international` and `internationally` both start as `internation`, 12. Entries that
//! tie in this way are filled with the next bytes of their keys, `al` and `ally`, and sorted again.

use std::ops::Range;

use super::prefix::common_prefix;
use super::radix;
use crate::base::error::Result;
use crate::base::sys;
use crate::hadoop::record::{Batch, Layout};

/// How many key bytes an entry holds.
const WIDTH: usize = 11;
const WIDTH_BESIDE_PARTITION: usize = 7;

const LENGTH_SHIFT: u32 = 32;
const KEY_SHIFT: u32 = 40;
const PARTITION_SHIFT: u32 = 96;

const CACHE_LINE: usize = 64;
/// How far ahead a walk through the batch prefetches.
const PREFETCH_BYTES: usize = 1024;
/// How far ahead a walk through tied entries prefetches their records.
const PREFETCH_ENTRIES: usize = 16;
const PREFETCH_TIES: usize = 6;

/// The entry with the first `width` bytes of `key`, for the record at `start`.
#[inline(always)]
fn entry(key: &[u8], width: usize, start: usize) -> u128 {
    debug_assert!(u32::try_from(start).is_ok());
    let key_bytes = sys::padded_prefix(key).swap_bytes() >> (u128::BITS as usize - 8 * width);
    let length = key.len().min(width + 1) as u128;
    key_bytes << KEY_SHIFT | length << LENGTH_SHIFT | start as u128
}

/// Where the entry's record starts in its batch.
#[inline(always)]
pub fn start_of(entry: u128) -> usize {
    entry as u32 as usize
}

#[inline(always)]
fn length_of(entry: u128) -> usize {
    usize::from((entry >> LENGTH_SHIFT) as u8)
}

#[inline(always)]
fn partition_in(entry: u128) -> u128 {
    entry >> PARTITION_SHIFT
}

/// Whether two entries differ in nothing but their record's start.
#[inline(always)]
fn look_alike(a: &u128, b: &u128) -> bool {
    a >> LENGTH_SHIFT == b >> LENGTH_SHIFT
}

#[inline(always)]
fn key_of(data: &[u8], entry: u128) -> &[u8] {
    Layout::at(data, start_of(entry)).map_or(&[], |record| &data[record.key()])
}

/// The part of a key that breaks a tie often lies in the next cache line.
#[inline(always)]
fn prefetch_key(data: &[u8], entry: u128) {
    let record = data.as_ptr().wrapping_add(start_of(entry));
    sys::prefetch(record);
    sys::prefetch(record.wrapping_add(CACHE_LINE / 2));
}

/// A partition that has records, and which of the sorted entries are its own.
pub struct PartitionEntries {
    pub partition: usize,
    pub entries: Range<usize>,
}

/// Two or more neighbouring entries whose order is still open.
struct Tie {
    entries: Range<usize>,
    /// All their keys agree in this many bytes, and are longer than that.
    depth: usize,
}

/// Sorts one batch after another, and keeps its buffers in between.
#[derive(Default)]
pub struct Sorter {
    /// One for each record of the latest batch.
    entries: Vec<u128>,
    /// Working room, for at least as many entries.
    spare: Vec<u128>,
    /// They never overlap, and none is left when a sort returns.
    ties: Vec<Tie>,
}

impl Sorter {
    /// The entries of the latest batch, in order. Only [`start_of`] them still means anything.
    pub fn entries(&self) -> &[u128] {
        &self.entries
    }

    /// Sorts by partition and then by key. Without `partition_of`, all is in partition 0.
    pub fn sort(
        &mut self,
        batch: &Batch,
        partition_of: Option<impl Fn(Layout) -> Result<usize>>,
    ) -> Result<Vec<PartitionEntries>> {
        debug_assert!(self.ties.is_empty());
        self.make_entries(batch, &partition_of)?;
        debug_assert_eq!(self.entries.len(), batch.len());
        radix::sort(&mut self.entries, &mut self.spare);

        let all = 0..self.entries.len();
        let partitions;
        if partition_of.is_some() {
            partitions = self.find_partitions();
            self.note_ties(all, 0, WIDTH_BESIDE_PARTITION);
        } else {
            partitions = vec![PartitionEntries {
                partition: 0,
                entries: all.clone(),
            }];
            self.note_ties(all, 0, WIDTH);
        }
        self.break_ties(batch.data());
        Ok(partitions)
    }

    /// Settles each tie to the end while its records are in the cache, and asks for a later one's.
    fn break_ties(&mut self, data: &[u8]) {
        let first_ties = std::mem::take(&mut self.ties);
        for (index, tie) in first_ties.iter().enumerate() {
            if let Some(ahead) = first_ties.get(index + PREFETCH_TIES) {
                let tied = &self.entries[ahead.entries.clone()];
                for entry in tied.iter().take(PREFETCH_ENTRIES) {
                    prefetch_key(data, *entry);
                }
            }
            self.break_tie(data, tie);
            while let Some(smaller) = self.ties.pop() {
                self.break_tie(data, &smaller);
            }
        }
    }

    #[inline(always)]
    fn make_entries(
        &mut self,
        batch: &Batch,
        partition_of: &Option<impl Fn(Layout) -> Result<usize>>,
    ) -> Result<()> {
        self.entries.clear();
        if self.entries.capacity() < batch.len() {
            // The extra quarter serves later batches that have a few more records.
            self.entries = sys::huge_vec(batch.len() + batch.len() / 4);
            self.spare = sys::huge_vec(self.entries.capacity());
        }
        self.spare.resize(self.spare.len().max(batch.len()), 0);
        let data = batch.data();
        let mut start = 0;
        while let Some(record) = Layout::at(data, start) {
            // Each header says where the next one is, so a cache miss would stall the whole loop.
            let ahead = data.as_ptr().wrapping_add(start + PREFETCH_BYTES);
            sys::prefetch(ahead);
            sys::prefetch(ahead.wrapping_add(CACHE_LINE));
            let key = &data[record.key()];
            self.entries.push(match partition_of {
                Some(partition_of) => {
                    let partition = partition_of(record)? as u128;
                    partition << PARTITION_SHIFT | entry(key, WIDTH_BESIDE_PARTITION, start)
                }
                None => entry(key, WIDTH, start),
            });
            start = record.end;
        }
        Ok(())
    }

    /// This must come before ties are broken, which overwrites the partitions in the entries.
    fn find_partitions(&self) -> Vec<PartitionEntries> {
        let same_partition = |a: &u128, b: &u128| partition_in(*a) == partition_in(*b);
        let mut partitions = Vec::new();
        let mut start = 0;
        for same in self.entries.chunk_by(same_partition) {
            partitions.push(PartitionEntries {
                partition: partition_in(same[0]) as usize,
                entries: start..start + same.len(),
            });
            start += same.len();
        }
        partitions
    }

    /// Finds the ties among sorted entries that hold `width` bytes of their keys, from `depth` on.
    fn note_ties(&mut self, entries: Range<usize>, depth: usize, width: usize) {
        let mut start = entries.start;
        for same in self.entries[entries].chunk_by(look_alike) {
            if same.len() > 1 && length_of(same[0]) > width {
                self.ties.push(Tie {
                    entries: start..start + same.len(),
                    depth: depth + width,
                });
            }
            start += same.len();
        }
    }

    /// Sorts tied entries by the next bytes of their keys, which may leave smaller ties.
    fn break_tie(&mut self, data: &[u8], tie: &Tie) {
        let tied = &mut self.entries[tie.entries.clone()];
        debug_assert!(tied.len() >= 2 && key_of(data, tied[0]).len() > tie.depth);
        if let [first, second] = *tied {
            if key_of(data, first)[tie.depth..] > key_of(data, second)[tie.depth..] {
                tied.swap(0, 1);
            }
            return;
        }
        let depth = skip_shared_bytes(data, tied, tie.depth);
        for index in 0..tied.len() {
            if let Some(ahead) = tied.get(index + PREFETCH_ENTRIES) {
                prefetch_key(data, *ahead);
            }
            let rest = &key_of(data, tied[index])[depth..];
            tied[index] = entry(rest, WIDTH, start_of(tied[index]));
        }
        radix::sort(tied, &mut self.spare);
        self.note_ties(tie.entries.clone(), depth, WIDTH);
    }
}

/// A depth, at least `depth`, up to which all the tied keys agree. Keys with a long common prefix,
/// such as URLs, would otherwise be sorted again for every eleven bytes of it.
#[inline(always)]
fn skip_shared_bytes(data: &[u8], tied: &[u128], depth: usize) -> usize {
    let first = key_of(data, tied[0]);
    let last = key_of(data, tied[tied.len() - 1]);
    let mut shared = common_prefix(first, last, depth);
    // Reading all the keys only pays if these two suggest that it saves a round.
    if shared < depth + WIDTH {
        return depth;
    }
    for entry in &tied[1..] {
        shared = common_prefix(&first[..shared], key_of(data, *entry), depth);
    }
    shared
}
