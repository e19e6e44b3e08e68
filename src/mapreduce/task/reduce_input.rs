//! A reducer's input: the groups of one partition, or of a key range within it.

use parking_lot::Mutex;

use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::base::parallel::{self, OrderedWriter, Segment};
use crate::base::units::MIB;
use crate::hadoop::record::{Prepared, RecordType};
use crate::mapreduce::shuffle::{Groups, KeyRange, RunReader, SortedRuns};

const MIN_HELPED_BYTES: u64 = 4 * MIB as u64;

/// Merges the maps' runs into groups while a reducer reads them, and counts what it has read.
pub struct ReduceInput<'a> {
    sorted: &'a SortedRuns<'a>,
    range: KeyRange,
    /// How many workers may merge for this one reducer.
    workers: usize,
    tally: Mutex<Tally>,
    progress: &'a (dyn Fn(u64) + Sync),
}

impl<'a> ReduceInput<'a> {
    pub fn new(sorted: &'a SortedRuns<'a>, range: KeyRange, workers: usize) -> Self {
        Self {
            sorted,
            range,
            workers,
            tally: Mutex::default(),
            progress: &|_| {},
        }
    }

    /// Tells `progress` the bytes of each key range that has been read.
    pub fn reporting(self, progress: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { progress, ..self }
    }

    pub fn record_type(&self) -> RecordType {
        self.sorted.shuffle.record_type
    }

    pub fn partition(&self) -> usize {
        self.range.partition
    }

    /// Whether no map sent a record to this partition.
    pub fn is_empty(&self) -> bool {
        self.sorted.bytes(self.range.partition) == 0
    }

    /// Whether the partition is large, and cores are free to help with it.
    pub fn deserves_help(&self) -> bool {
        self.workers > 1 && self.sorted.bytes(self.range.partition) >= MIN_HELPED_BYTES
    }

    /// Gives `reduce` the groups, in the order of their keys.
    pub fn read(&self, reduce: impl FnOnce(&mut Groups) -> Result<()>) -> Result<()> {
        self.read_range(&self.range, reduce)
    }

    fn read_range(
        &self,
        range: &KeyRange,
        reduce: impl FnOnce(&mut Groups) -> Result<()>,
    ) -> Result<()> {
        let mut groups = self.sorted.groups(range)?;
        reduce(&mut groups)?;
        (self.progress)(groups.bytes);
        let tally = groups.finish()?;
        *self.tally.lock() += tally;
        Ok(())
    }

    /// Turns the whole partition into one stream of bytes, for a reducer in another process.
    ///
    /// Several workers `render` a key range each, and `write` gets their bytes in order.
    pub fn render(
        &self,
        render: impl Fn(&mut Groups, &mut Segment) -> Result<()> + Sync,
        mut write: impl FnMut(&[u8]) -> Result<()> + Send,
    ) -> Result<()> {
        let ranges = self.sorted.key_ranges(self.range.partition, self.workers)?;
        let workers = self.workers.min(ranges.len());
        let buffer_bytes = self.sorted.shuffle.segment_bytes();
        let stream = OrderedWriter::new(ranges.len(), workers, buffer_bytes, |bytes| match bytes {
            Some(bytes) => write(bytes),
            None => Ok(()),
        });
        parallel::run_workers(workers, ranges.len(), |claims| {
            for index in claims {
                let mut segment = stream.segment(index);
                self.read_range(&ranges[index], |groups| render(groups, &mut segment))?;
                segment.finish()?;
            }
            Ok(())
        })
    }

    /// Whether only the reducer knows the order of the keys, and so must merge the [`Self::runs`].
    pub fn is_merged_by_reducer(&self) -> bool {
        self.sorted.shuffle.order.prepared == Prepared::Sorted
    }

    /// The partition's runs, unmerged, for a reducer that alone knows their order.
    pub fn runs(&self) -> Vec<RunReader<'a>> {
        self.sorted.readers(self.range.partition)
    }

    /// Replaces the tally, for a reducer that forms its groups by itself.
    pub fn set_tally(&self, tally: Tally) {
        *self.tally.lock() = tally;
    }

    /// The groups and records that have been read.
    pub fn tally(&self) -> Tally {
        *self.tally.lock()
    }
}
