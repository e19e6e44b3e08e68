//! Sorts the records of one batch, stably, as 16-byte integers.
//!
//! ```text
//! │ 11 key bytes (or partition and 7) │ length, 1 byte │ the record's position, 4 bytes │
//! ```
//!
//! The length is capped at one more than the bytes held, which then means "the key goes on". Entries that tie in
//! that way are filled with the next bytes of their keys and sorted again.

use std::ops::Range;

use super::prefix::common_prefix;
use crate::base::error::Result;
use crate::base::sys;
use crate::hadoop::record::{Batch, Layout};

const WIDTH: usize = 11;
const WIDTH_BESIDE_PARTITION: usize = 7;

#[inline(always)]
fn entry(key: &[u8], width: usize, start: usize) -> u128 {
    let digits = sys::padded_prefix(key).swap_bytes() >> (128 - 8 * width);
    digits << 40 | (key.len().min(width + 1) as u128) << 32 | start as u128
}

#[inline(always)]
pub fn start_of(entry: u128) -> usize {
    entry as u32 as usize
}

#[inline(always)]
fn key_of(data: &[u8], entry: u128) -> &[u8] {
    Layout::at(data, start_of(entry)).map_or(&[], |record| &data[record.key()])
}

#[derive(Default)]
pub struct Sorter {
    entries: Vec<u128>,
    /// Entries still to be told apart, and how many key bytes they are known to share.
    ties: Vec<(Range<usize>, usize)>,
}

impl Sorter {
    pub fn entries(&self) -> &[u128] {
        &self.entries
    }

    /// Returns each partition that has records, with its range of [`Self::entries`].
    pub fn sort(
        &mut self,
        batch: &Batch,
        partition_of: Option<impl Fn(Layout) -> Result<usize>>,
    ) -> Result<Vec<(usize, Range<usize>)>> {
        let data = batch.data();
        self.entries.clear();
        if self.entries.capacity() < batch.len() {
            self.entries = sys::huge_vec(batch.len() + batch.len() / 4);
        }
        let mut start = 0;
        while let Some(record) = Layout::at(data, start) {
            // Each header says where the next one is, so a miss here would stall the whole loop.
            [1024, 1088]
                .into_iter()
                .for_each(|ahead| sys::prefetch(data.as_ptr().wrapping_add(start + ahead)));
            let key = &data[record.key()];
            self.entries.push(match &partition_of {
                Some(partition_of) => {
                    (partition_of(record)? as u128) << 96
                        | entry(key, WIDTH_BESIDE_PARTITION, start)
                }
                None => entry(key, WIDTH, start),
            });
            start = record.end;
        }
        self.entries.sort_unstable();

        let (all, mut partitions) = (0..self.entries.len(), Vec::new());
        if partition_of.is_some() {
            let mut end = 0;
            for same in self.entries.chunk_by(|a, b| a >> 96 == b >> 96) {
                partitions.push(((same[0] >> 96) as usize, end..end + same.len()));
                end += same.len();
            }
            self.note_ties(all, 0, WIDTH_BESIDE_PARTITION);
        } else {
            partitions.push((0, all.clone()));
            self.note_ties(all, 0, WIDTH);
        }
        while let Some((range, depth)) = self.ties.pop() {
            self.break_tie(data, range, depth);
        }
        Ok(partitions)
    }

    fn note_ties(&mut self, range: Range<usize>, depth: usize, width: usize) {
        let mut start = range.start;
        for same in self.entries[range].chunk_by(|a, b| a >> 32 == b >> 32) {
            if same.len() > 1 && usize::from((same[0] >> 32) as u8) > width {
                self.ties.push((start..start + same.len(), depth + width));
            }
            start += same.len();
        }
    }

    fn break_tie(&mut self, data: &[u8], range: Range<usize>, mut depth: usize) {
        let tied = &mut self.entries[range.clone()];
        let first = key_of(data, tied[0]);
        if let [_, second] = *tied {
            if first[depth..] > key_of(data, second)[depth..] {
                tied.swap(0, 1);
            }
            return;
        }
        // The last key hints at how much they all share; only if that is much is it worth making sure.
        let shared_with = |entry: &u128, limit: usize| {
            common_prefix(&first[..limit], key_of(data, *entry), depth)
        };
        let hint = shared_with(&tied[tied.len() - 1], first.len());
        if hint >= depth + WIDTH {
            depth = tied[1..]
                .iter()
                .fold(hint, |shared, entry| shared_with(entry, shared));
        }
        for index in 0..tied.len() {
            if let Some(ahead) = tied.get(index + 16) {
                sys::prefetch(data.as_ptr().wrapping_add(start_of(*ahead)));
            }
            tied[index] = entry(
                &key_of(data, tied[index])[depth..],
                WIDTH,
                start_of(tied[index]),
            );
        }
        tied.sort_unstable();
        self.note_ties(range, depth, WIDTH);
    }
}
