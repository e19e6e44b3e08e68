//! All the runs of a job or a task, ready to merge, and the key ranges that let several workers share a partition.

use std::collections::BTreeMap;
use std::ops::Range;

use parking_lot::Mutex;

use super::groups::Groups;
use super::merge::{Cursor, MAX_CURSORS, Merge};
use super::plan::Shuffle;
use super::run::{Run, RunWriter, Spiller};
use super::wrapped::Wrapped;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::units::{KIB, MIB};

const MIN_BUFFER: usize = 8 * KIB;
const MAX_BUFFER: usize = 64 * KIB;
const SAMPLES_PER_STRETCH: u64 = 24;

/// Any prefix of a key is as good a border as the key, so long ones are cut.
const MAX_BORDER_BYTES: usize = 512;

/// The keys of one partition from `from` up to, but without, `until`. Borders never cut a group.
#[derive(Clone, Default)]
pub struct KeyRange {
    pub partition: usize,
    from: Option<Vec<u8>>,
    until: Option<Vec<u8>>,
}

impl KeyRange {
    pub fn whole(partition: usize) -> Self {
        Self {
            partition,
            ..Self::default()
        }
    }
}

pub struct SortedRuns<'a> {
    pub shuffle: &'a Shuffle,
    runs: Vec<Run>,
}

/// Cuts the runs into as few groups as memory allows, each of which one merge can take.
fn merge_groups(shuffle: &Shuffle, runs: Vec<Run>) -> Vec<Vec<Run>> {
    let mut groups: Vec<Vec<Run>> = Vec::new();
    let mut buffer_bytes = 0;
    for run in runs {
        let buffer = if run.in_memory().is_some() {
            0
        } else {
            MIN_BUFFER.max(run.largest_record)
        };
        buffer_bytes += buffer;
        let fits = |group: &[Run]| group.len() < MAX_CURSORS && buffer_bytes <= shuffle.room / 2;
        match groups.last_mut() {
            // A group of one would never shrink the number of runs.
            Some(group) if group.len() < 2 || fits(group) => group.push(run),
            _ => {
                groups.push(vec![run]);
                buffer_bytes = buffer;
            }
        }
    }
    groups
}

impl<'a> SortedRuns<'a> {
    /// Merges neighbouring runs, on so many workers, until one merge can take them all.
    pub fn new(shuffle: &'a Shuffle, mut runs: Vec<Run>, workers: usize) -> Result<Self> {
        loop {
            let mut groups = merge_groups(shuffle, runs);
            if groups.len() <= 1 {
                return Ok(Self {
                    shuffle,
                    runs: groups.pop().unwrap_or_default(),
                });
            }
            let spillers = Mutex::new(Vec::<Spiller>::new());
            runs = parallel::map(workers, groups, |runs| {
                let mut spiller = spillers.lock().pop().unwrap_or_default();
                let merged = Self { shuffle, runs }.into_run(&mut spiller);
                spillers.lock().push(spiller);
                merged
            })?;
        }
    }

    /// Calls `each` with the partition, the key and the value of every record, in order.
    pub fn for_each(&self, mut each: impl FnMut(usize, &[u8], &[u8]) -> Result<()>) -> Result<()> {
        for partition in self.partition_bytes().into_keys() {
            let mut groups = self.groups(&KeyRange::whole(partition))?;
            groups.for_each(|key, value| each(partition, key, value))?;
            groups.finish()?;
        }
        Ok(())
    }

    /// The bytes of each partition that has records.
    pub fn partition_bytes(&self) -> BTreeMap<usize, u64> {
        let mut sizes = BTreeMap::new();
        for (partition, span) in self.runs.iter().flat_map(Run::partitions) {
            *sizes.entry(partition).or_default() += span.end - span.start;
        }
        sizes
    }

    pub fn bytes(&self, partition: usize) -> u64 {
        self.runs
            .iter()
            .map(|run| run.span(partition))
            .map(|span| span.end - span.start)
            .sum()
    }

    pub fn into_runs(self) -> Vec<Run> {
        self.runs
    }

    /// Frees the runs on several threads, since giving back a gigabyte takes a while.
    pub fn release(self, workers: usize) {
        let large = self.runs.iter().map(|run| run.length).sum::<u64>() > 64 * MIB as u64;
        let _ = parallel::map(if large { workers } else { 1 }, self.runs, |run| {
            drop(run);
            Ok(())
        });
    }

    fn into_run(mut self, spiller: &mut Spiller) -> Result<Run> {
        if self.runs.len() == 1 {
            return Ok(self.runs.remove(0));
        }
        let mut writer = RunWriter::new(
            self.shuffle,
            self.runs.iter().map(|run| run.length).sum(),
            spiller,
        )?;
        for partition in self.partition_bytes().into_keys() {
            writer.start_partition(partition);
            let mut merge = self.merge(&KeyRange::whole(partition))?;
            while !merge.is_exhausted() {
                writer.push(merge.current().whole())?;
                merge.advance();
            }
            merge.failure.map_or(Ok(()), Err)?;
        }
        writer.finish()
    }

    fn merge(&self, key_range: &KeyRange) -> Result<Merge<'_>> {
        let buffer_bytes =
            (self.shuffle.room / 2 / self.runs.len().max(1)).clamp(MIN_BUFFER, MAX_BUFFER);
        let mut cursors = Vec::new();
        for run in &self.runs {
            let mut span = run.span(key_range.partition);
            if let Some(from) = &key_range.from {
                span.start = first_at_least(run, &span, from)?;
            }
            if let Some(until) = &key_range.until {
                span.end = first_at_least(run, &span, until)?;
            }
            if !span.is_empty() {
                cursors.push(Cursor::new(run, span, buffer_bytes));
            }
        }
        Merge::new(cursors)
    }

    pub fn groups(&self, key_range: &KeyRange) -> Result<Groups<'_>> {
        Ok(Groups::new(self.shuffle, self.merge(key_range)?))
    }

    /// Cuts a partition into stretches for `workers` workers, at keys sampled from the runs' marks.
    pub fn key_ranges(&self, partition: usize, workers: usize) -> Result<Vec<KeyRange>> {
        let bytes = self.bytes(partition);
        // Finding a border costs half a stride in each run, which a stretch has to be worth.
        let least = 2 * self.runs.iter().map(|run| run.stride).sum::<u64>();
        let wanted = (bytes / (4 * workers as u64))
            .max(256 * KIB as u64)
            .min(self.shuffle.segment_bytes() as u64 / 2)
            .max(least);
        if workers == 1 || bytes < 2 * wanted {
            return Ok(vec![KeyRange::whole(partition)]);
        }
        let (count, mut samples) = (bytes / wanted, Vec::new());
        let gap = wanted / SAMPLES_PER_STRETCH;
        let (mut passed, mut next_sample) = (0, 0);
        for run in &self.runs {
            let span = run.span(partition);
            let marks = run.marks_in(&span);
            while next_sample * gap < passed + span.end - span.start {
                // Evenly spaced samples would fall on the same keys in every run.
                let jitter = next_sample.wrapping_mul(0x9e37_79b9_7f4a_7c15).swap_bytes() % gap;
                let offset = span.start + next_sample * gap - passed + jitter;
                let mark = marks[..marks.partition_point(|mark| *mark <= offset)]
                    .last()
                    .unwrap_or(&span.start);
                samples.push(self.border_at(run, *mark..span.end)?);
                next_sample += 1;
            }
            passed += span.end - span.start;
        }
        samples.sort_unstable();
        let mut borders: Vec<_> = (1..count as usize)
            .map(|n| Some(samples[n * samples.len() / count as usize].clone()))
            .collect();
        borders.dedup();
        let borders = [&[None], &borders[..], &[None]].concat();
        Ok(borders
            .windows(2)
            .map(|pair| KeyRange {
                partition,
                from: pair[0].clone(),
                until: pair[1].clone(),
            })
            .collect())
    }

    fn border_at(&self, run: &Run, span: Range<u64>) -> Result<Vec<u8>> {
        let cursor = peek(run, span)?;
        let group = if self.shuffle.is_wrapped() {
            Wrapped::parse(cursor.value()).group
        } else {
            cursor.key().len()
        };
        Ok(cursor.key()[..group.min(MAX_BORDER_BYTES)].to_vec())
    }
}

/// A cursor on the first record of a span.
fn peek(run: &Run, span: Range<u64>) -> Result<Cursor<'_>> {
    let mut cursor = Cursor::new(run, span, 256);
    cursor.step()?;
    Ok(cursor)
}

/// The offset of the first record in `span` whose key is at least `border`.
fn first_at_least(run: &Run, span: &Range<u64>, border: &[u8]) -> Result<u64> {
    let (mut marks, mut offset) = (run.marks_in(span), span.start);
    while !marks.is_empty() {
        let middle = marks.len() / 2;
        if peek(run, marks[middle]..span.end)?.key() < border {
            (offset, marks) = (marks[middle], &marks[middle + 1..]);
        } else {
            marks = &marks[..middle];
        }
    }
    let mut cursor = Cursor::new(run, offset..span.end, run.stride as usize + 256);
    while cursor.step()?.is_some() && cursor.key() < border {
        offset += cursor.whole().len() as u64;
    }
    Ok(offset)
}
