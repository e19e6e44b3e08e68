//! Weighs a batch that has just been sorted, by looking at a few of its records.
//!
//! Equal keys now lie side by side. So probes at even distances measure each long stretch of one
//! key to within about one distance, which no sample of unsorted records could.

use super::scales::Scales;
use crate::hadoop::record::{Layout, Weigher};
use crate::mapreduce::shuffle::run::RunWriter;
use crate::mapreduce::shuffle::sort::{PartitionEntries, start_of};
use crate::mapreduce::shuffle::wrapped::Wrapped;

/// A record is large if it has so many times the mean size of its batch.
const MIN_LARGE_FACTOR: u64 = 8;

/// A batch's records, and their order.
pub struct SortedBatch<'a> {
    pub data: &'a [u8],
    pub entries: &'a [u128],
    pub partitions: &'a [PartitionEntries],
    pub is_wrapped: bool,
}

impl SortedBatch<'_> {
    /// `writer` has just taken all the records.
    ///
    /// Probes by number would miss a key with a few large records. So those are left to probes by
    /// bytes, which cost nothing if the batch has none.
    pub fn weigh(&self, writer: &RunWriter, scales: &mut Scales) {
        let picked = scales.pick(self.entries.len());
        let interval = scales.interval();
        let run = writer.run();
        let mut min_large = u64::MAX;
        if interval > 1 {
            min_large = MIN_LARGE_FACTOR * run.length / run.records;
        }
        for index in picked {
            if self.size_of(index) < min_large {
                self.add(index, interval, scales);
            }
        }
        if (run.largest_record as u64) < min_large {
            return;
        }
        let distance = scales.byte_interval().max(run.stride);
        for index in writer.records_every(distance) {
            let size = self.size_of(index);
            if size >= min_large {
                let records = (distance + size / 2) / size;
                self.add(index, records.max(1), scales);
            }
        }
    }

    fn layout_of(&self, index: usize) -> Layout {
        Layout::at(self.data, start_of(self.entries[index])).unwrap_or_default()
    }

    fn size_of(&self, index: usize) -> u64 {
        (self.layout_of(index).end - start_of(self.entries[index])) as u64
    }

    fn add(&self, index: usize, records: u64, scales: &mut Scales) {
        let partitions = self.partitions;
        let place = partitions.partition_point(|each| each.entries.end <= index);
        let partition = partitions[place].partition;
        let record = self.layout_of(index);
        let value = &self.data[record.value()];
        if self.is_wrapped {
            let wrapped = Wrapped::parse(value);
            scales.add(partition, wrapped.key, wrapped.value, records);
        } else {
            scales.add(partition, &self.data[record.key()], value, records);
        }
    }
}
