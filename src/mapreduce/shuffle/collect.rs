//! Collects a map's output, and turns each full batch of it into a sorted run.
//!
//! Batches come in through [`Sink::accept`], at the end of this file, and `make_run` sorts them.
//! Records are *wrapped* if their keys do not sort as plain bytes: each then travels behind a sort
//! key that does. A word count's records are not wrapped.

use super::plan::Shuffle;
use super::run::{Run, RunWriter, Spiller};
use super::sort::{Sorter, start_of};
use super::sorted::SortedRuns;
use super::weigh::{KeyLedger, Scales, SortedBatch, Weighing};
use super::wrapped::Wrapped;
use crate::base::error::Result;
use crate::base::parallel::guarded;
use crate::base::sys;
use crate::hadoop::record::{Batch, Layout, Prepared, RecordType, Sink, Weigher};

/// How many records ahead of the one being copied are prefetched.
const PREFETCH_DISTANCE: usize = 24;

/// The sink for a mapper's records. It belongs to one worker, and serves one task after another.
pub struct Collector<'a> {
    shuffle: &'a Shuffle,
    /// The runs of the current task so far, in the order of their records.
    runs: Vec<Run>,
    /// The records that came after the last run. It is kept when empty, for its buffer.
    gathered: Option<Batch>,
    sorter: Sorter,
    /// For runs that last until the reducers have read them.
    spiller: Spiller,
    /// For runs that only a combiner will read. Their file is its own, so that it goes with them.
    short_lived_spiller: Option<Spiller>,
    sort_key: Vec<u8>,
    /// Set if the heaviest keys are wanted.
    scales: Option<Scales<'a>>,
    /// Whether records come as the mapper emitted them, and not from a fold, a JVM or a combiner.
    weighs_batches: bool,
}

impl<'a> Collector<'a> {
    pub fn new(shuffle: &'a Shuffle) -> Self {
        Self {
            shuffle,
            runs: Vec::new(),
            gathered: None,
            sorter: Sorter::default(),
            spiller: Spiller::default(),
            short_lived_spiller: None,
            sort_key: Vec::new(),
            scales: None,
            weighs_batches: false,
        }
    }

    /// A collector that also weighs the keys of each task.
    pub fn weighing(shuffle: &'a Shuffle, weighing: Weighing<'a>) -> Self {
        Self {
            scales: Some(Scales::new(shuffle, weighing)),
            ..Self::new(shuffle)
        }
    }

    /// The weights of the keys that the latest task's mapper has emitted.
    pub fn take_ledger(&mut self) -> KeyLedger {
        let scales = self.scales.as_mut();
        scales.map(Scales::take_ledger).unwrap_or_default()
    }

    pub fn shuffle(&self) -> &'a Shuffle {
        self.shuffle
    }

    /// Forgets whatever a failed attempt has left behind.
    pub fn start_task(&mut self, has_combiner: bool) {
        self.runs.clear();
        self.take_ledger();
        self.weighs_batches = true;
        if let Some(gathered) = &mut self.gathered {
            gathered.clear();
        }
        self.short_lived_spiller = if has_combiner {
            Some(Spiller::default())
        } else {
            None
        };
    }

    /// Says that the records from here on are a combiner's, which the reducers will read.
    pub fn start_combiner_output(&mut self) {
        self.short_lived_spiller = None;
        self.weighs_batches = false;
    }

    /// Takes one record of the shuffle's own classes.
    pub fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        let mut gathered = self.take_gathered();
        self.gather(&mut gathered, key, value)?;
        self.gathered = Some(gathered);
        Ok(())
    }

    /// The runs of all records since the last call, in order.
    pub fn take_runs(&mut self) -> Result<Vec<Run>> {
        self.run_of_gathered()?;
        Ok(std::mem::take(&mut self.runs))
    }

    /// All the records, ready to be read in order.
    pub fn into_sorted(mut self) -> Result<SortedRuns<'a>> {
        let runs = self.take_runs()?;
        let shuffle = self.shuffle;
        // Our buffers make room for those of the merge.
        drop(self);
        SortedRuns::new(shuffle, runs, 1)
    }

    fn take_gathered(&mut self) -> Batch {
        let fresh = || Batch::new(self.shuffle.record_type, self.shuffle.batch_bytes());
        self.gathered.take().unwrap_or_else(fresh)
    }

    #[inline(always)]
    fn gather(&mut self, gathered: &mut Batch, key: &[u8], value: &[u8]) -> Result<()> {
        let shuffle = self.shuffle;
        if shuffle.is_wrapped() {
            let group_length =
                shuffle
                    .order
                    .sort_key(shuffle.record_type.key, key, &mut self.sort_key);
            gathered.push_joined(
                &self.sort_key,
                [&Wrapped::lengths(group_length, key), key, value],
            );
        } else {
            gathered.push(key, value);
        }
        if gathered.is_full() {
            self.make_run(gathered)?;
        }
        Ok(())
    }

    fn gather_all(&mut self, batch: &Batch) -> Result<()> {
        let mut gathered = self.take_gathered();
        for (key, value) in batch.iter() {
            self.gather(&mut gathered, key, value)?;
        }
        self.gathered = Some(gathered);
        Ok(())
    }

    fn run_of_gathered(&mut self) -> Result<()> {
        if let Some(mut gathered) = self.gathered.take() {
            self.make_run(&mut gathered)?;
            self.gathered = Some(gathered);
        }
        Ok(())
    }

    /// Partitions and sorts a batch, copies its records into a run in that order, and empties it.
    fn make_run(&mut self, batch: &mut Batch) -> Result<()> {
        if batch.is_empty() {
            return Ok(());
        }
        let shuffle = self.shuffle;
        let data = batch.data();
        let is_wrapped = shuffle.is_wrapped();
        let key_of = |record: Layout| {
            if is_wrapped {
                Wrapped::parse(&data[record.value()]).key
            } else {
                &data[record.key()]
            }
        };
        let is_partitioned = shuffle.order.prepared == Prepared::Partitioned;
        let partition_of = |record: Layout| {
            if is_partitioned {
                return Ok(Prepared::partition_in(&data[record.value()]));
            }
            shuffle.unguarded_partition_of(key_of(record))
        };
        let partition_of = if shuffle.partitions > 1 {
            Some(partition_of)
        } else {
            None
        };
        let partitions = match guarded(|| self.sorter.sort(batch, partition_of)) {
            Ok(partitions) => partitions,
            Err(error) => {
                // Asking again, key by key, tells which key the partitioner fails on.
                for record in batch.layouts() {
                    shuffle.partition_of(key_of(record))?;
                }
                return Err(error);
            }
        };

        let entries = self.sorter.entries();
        let usual_length = (data.len() / entries.len()).min(192);
        let spiller = self
            .short_lived_spiller
            .as_mut()
            .unwrap_or(&mut self.spiller);
        let mut writer = RunWriter::new(shuffle, data.len() as u64, spiller)?;
        for sorted in &partitions {
            writer.start_partition(sorted.partition);
            for index in sorted.entries.clone() {
                if let Some(ahead) = entries.get(index + PREFETCH_DISTANCE) {
                    let record = data.as_ptr().wrapping_add(start_of(*ahead));
                    sys::prefetch(record);
                    sys::prefetch(record.wrapping_add(usual_length / 2));
                    sys::prefetch(record.wrapping_add(usual_length));
                }
                let start = start_of(entries[index]);
                let end = Layout::at(data, start).map_or(start, |record| record.end);
                writer.push(data, start..end)?;
            }
        }
        if let Some(scales) = &mut self.scales
            && self.weighs_batches
        {
            let sorted = SortedBatch {
                data,
                entries,
                partitions: &partitions,
                is_wrapped,
            };
            sorted.weigh(&writer, scales);
        }
        self.runs.push(writer.finish()?);
        batch.clear();
        Ok(())
    }

    /// Copies a batch that is in order already into a run, and empties it.
    fn keep_as_run(&mut self, batch: &mut Batch) -> Result<()> {
        if batch.is_empty() {
            return Ok(());
        }
        let data = batch.data();
        let spiller = self
            .short_lived_spiller
            .as_mut()
            .unwrap_or(&mut self.spiller);
        let mut writer = RunWriter::new(self.shuffle, data.len() as u64, spiller)?;
        let mut current_partition = None;
        let mut start = 0;
        for record in batch.layouts() {
            let partition = Prepared::partition_in(&data[record.value()]);
            if current_partition != Some(partition) {
                writer.start_partition(partition);
                current_partition = Some(partition);
            }
            writer.push(data, start..record.end)?;
            start = record.end;
        }
        self.runs.push(writer.finish()?);
        batch.clear();
        Ok(())
    }

    /// Whether a batch can be sorted where it lies, without being gathered into ours first.
    fn sorts_in_place(&self, batch: &Batch) -> bool {
        !self.shuffle.is_wrapped() && batch.limit() != Batch::SMALL
    }
}

impl Sink for Collector<'_> {
    fn batch(&mut self, record_type: RecordType) -> Batch {
        let has_records = self
            .gathered
            .as_ref()
            .is_some_and(|gathered| !gathered.is_empty());
        if self.shuffle.is_wrapped() || has_records {
            return Batch::new(record_type, Batch::SMALL);
        }
        let mut batch = self.take_gathered();
        batch.record_type = record_type;
        batch
    }

    fn accept(&mut self, batch: &mut Batch) -> Result<()> {
        self.shuffle.check_classes(batch)?;
        if self.shuffle.order.prepared == Prepared::Sorted {
            return self.keep_as_run(batch);
        }
        if self.sorts_in_place(batch) {
            self.run_of_gathered()?;
            return self.make_run(batch);
        }
        if let Err(error) = guarded(|| self.gather_all(batch)) {
            // Asking again, key by key, tells which key has no sort key.
            for (key, _) in batch.iter() {
                self.shuffle.sort_key_of(key, &mut self.sort_key)?;
            }
            return Err(error);
        }
        batch.clear();
        Ok(())
    }

    fn accept_last(&mut self, mut batch: Batch) -> Result<()> {
        self.accept(&mut batch)?;
        if self.sorts_in_place(&batch) {
            // It is the buffer that we handed out.
            self.gathered = Some(batch);
        }
        Ok(())
    }

    fn weigher(&mut self) -> Option<&mut dyn Weigher> {
        self.weighs_batches = false;
        Some(self.scales.as_mut()?)
    }
}
