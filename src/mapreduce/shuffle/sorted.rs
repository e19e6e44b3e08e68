//! All the runs of a job or a task, ready to merge.
//!
//! A merge needs a buffer for each run on disk. If those buffers do not fit in a worker's room,
//! neighbouring runs are first merged into longer ones, in as many passes as it takes.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::cursor::Cursor;
use super::groups::Groups;
use super::key_range::{KeyRange, cut_partition};
use super::merge::{MAX_CURSORS, Merge};
use super::plan::Shuffle;
use super::run::{Run, RunReader, RunWriter, Spiller};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::units::{KIB, MIB};
use crate::hadoop::record::Prepared;

const MIN_BUFFER_BYTES: usize = 8 * KIB;
const MAX_BUFFER_BYTES: usize = 64 * KIB;
/// Runs up to this size are freed sooner than threads are started.
const MAX_BYTES_FREED_ALONE: u64 = 64 * MIB as u64;

/// Runs that one merge can take all at once.
pub struct SortedRuns<'a> {
    pub shuffle: &'a Shuffle,
    /// At most [`MAX_CURSORS`], unless the job's code merges them. Among equal keys, those of an earlier run came first.
    runs: Vec<Run>,
}

impl<'a> SortedRuns<'a> {
    /// Merges neighbouring runs, on so many workers, until one merge can take them all.
    pub fn new(shuffle: &'a Shuffle, runs: Vec<Run>, workers: usize) -> Result<Self> {
        if shuffle.order.prepared == Prepared::Sorted {
            return Ok(Self { shuffle, runs });
        }
        let mut merges = plan_merges(shuffle, runs);
        while merges.len() > 1 {
            let longer_runs = merge_pass(shuffle, merges, workers)?;
            merges = plan_merges(shuffle, longer_runs);
        }
        let runs = merges.pop().unwrap_or_default();
        debug_assert!(runs.len() <= MAX_CURSORS);
        Ok(Self { shuffle, runs })
    }

    /// Cuts a partition into key ranges for so many workers.
    pub fn key_ranges(&self, partition: usize, workers: usize) -> Result<Vec<KeyRange>> {
        cut_partition(self.shuffle, &self.runs, partition, workers)
    }

    pub fn groups(&self, key_range: &KeyRange) -> Result<Groups<'_>> {
        Ok(Groups::new(self.shuffle, self.merge(key_range)?))
    }

    /// A reader of each run that has records of a partition, for code that merges by itself.
    pub fn readers(&self, partition: usize) -> Vec<RunReader<'_>> {
        let mut readers = Vec::new();
        for run in &self.runs {
            if run.bytes(partition) > 0 {
                readers.push(RunReader::new(run, partition));
            }
        }
        readers
    }

    /// Calls `each` with the partition, the key and the value of every record, in order.
    pub fn for_each(&self, mut each: impl FnMut(usize, &[u8], &[u8]) -> Result<()>) -> Result<()> {
        for partition in self.partition_bytes().into_keys() {
            self.for_each_in(partition, |key, value| each(partition, key, value))?;
        }
        Ok(())
    }

    /// The same for one partition. If only the job's code knows the order, the runs come in turn.
    pub fn for_each_in(
        &self,
        partition: usize,
        mut each: impl FnMut(&[u8], &[u8]) -> Result<()>,
    ) -> Result<()> {
        if self.shuffle.order.prepared != Prepared::Sorted {
            let mut groups = self.groups(&KeyRange::whole(partition))?;
            groups.for_each(&mut each)?;
            groups.finish()?;
            return Ok(());
        }
        for run in &self.runs {
            let mut cursor = Cursor::new(run, run.span(partition), MAX_BUFFER_BYTES);
            while cursor.step()?.is_some() {
                each(cursor.key(), cursor.value())?;
            }
        }
        Ok(())
    }

    /// The bytes of each partition that has records.
    pub fn partition_bytes(&self) -> BTreeMap<usize, u64> {
        let mut sizes = BTreeMap::new();
        for run in &self.runs {
            for partition in run.partitions() {
                *sizes.entry(partition).or_default() += run.bytes(partition);
            }
        }
        sizes
    }

    pub fn bytes(&self, partition: usize) -> u64 {
        self.runs.iter().map(|run| run.bytes(partition)).sum()
    }

    pub fn into_runs(self) -> Vec<Run> {
        self.runs
    }

    /// Frees the runs on several threads, since giving back a gigabyte takes a while.
    pub fn release(self, workers: usize) {
        if self.total_bytes() <= MAX_BYTES_FREED_ALONE {
            return;
        }
        // If the threads cannot start, the runs are freed here instead.
        let _ = parallel::map(workers, self.runs, |run| {
            drop(run);
            Ok(())
        });
    }

    fn total_bytes(&self) -> u64 {
        self.runs.iter().map(|run| run.length).sum()
    }

    fn merge(&self, key_range: &KeyRange) -> Result<Merge<'_>> {
        let share = buffer_room(self.shuffle) / self.runs.len().max(1);
        let buffer_bytes = share.clamp(MIN_BUFFER_BYTES, MAX_BUFFER_BYTES);
        let mut cursors = Vec::new();
        for run in &self.runs {
            let span = key_range.span_in(run)?;
            if !span.is_empty() {
                cursors.push(Cursor::new(run, span, buffer_bytes));
            }
        }
        Merge::new(cursors)
    }

    /// Merges all the runs into one.
    fn into_run(mut self, spiller: &mut Spiller) -> Result<Run> {
        if self.runs.len() == 1 {
            return Ok(self.runs.remove(0));
        }
        let mut writer = RunWriter::new(self.shuffle, self.total_bytes(), spiller)?;
        for partition in self.partition_bytes().into_keys() {
            writer.start_partition(partition);
            let mut merge = self.merge(&KeyRange::whole(partition))?;
            while !merge.is_exhausted() {
                let record = merge.current().whole();
                writer.push(record, 0..record.len())?;
                merge.advance();
            }
            merge.finish()?;
        }
        writer.finish()
    }
}

/// The bytes that the buffers of one merge may take together.
fn buffer_room(shuffle: &Shuffle) -> usize {
    shuffle.room / 2
}

/// Divides the runs among as few merges as memory allows. Each merge takes neighbours, so that
/// equal keys keep their order.
fn plan_merges(shuffle: &Shuffle, runs: Vec<Run>) -> Vec<Vec<Run>> {
    let mut merges = Vec::new();
    let mut current = Vec::new();
    let mut buffer_bytes = 0;
    for run in runs {
        let needed = match run.in_memory() {
            Some(_) => 0,
            None => MIN_BUFFER_BYTES.max(run.largest_record),
        };
        let fits = current.len() < MAX_CURSORS && buffer_bytes + needed <= buffer_room(shuffle);
        // A merge takes two runs even if they do not fit, or their number would never shrink.
        if !fits && current.len() >= 2 {
            merges.push(std::mem::take(&mut current));
            buffer_bytes = 0;
        }
        current.push(run);
        buffer_bytes += needed;
    }
    if !current.is_empty() {
        merges.push(current);
    }
    merges
}

/// Makes one run of each list of runs.
fn merge_pass(shuffle: &Shuffle, merges: Vec<Vec<Run>>, workers: usize) -> Result<Vec<Run>> {
    // Spillers are used again, so that a pass opens at most one file for each worker.
    let idle_spillers = Mutex::new(Vec::<Spiller>::new());
    parallel::map(workers, merges, |runs| {
        let mut spiller = idle_spillers.lock().pop().unwrap_or_default();
        let merged = SortedRuns { shuffle, runs }.into_run(&mut spiller);
        idle_spillers.lock().push(spiller);
        merged
    })
}
