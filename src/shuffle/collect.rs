//! The sink that turns each full batch into a sorted run.

use super::run::{Run, RunWriter, Spiller};
use super::sort::{Sorter, start_of};
use super::{Shuffle, Wrapped};
use crate::error::{Cause, Error, Result};
use crate::record::{Batch, Kinds, Layout, Sink};
use crate::sys;
use crate::units::MIB;

/// Larger batches fall out of the cache while they are sorted; smaller ones make more runs to merge.
const MOST_BATCH_BYTES: usize = 16 * MIB;

/// Belongs to one lane, and serves one task or piece after another.
pub struct Collector<'a> {
    shuffle: &'a Shuffle,
    runs: Vec<Run>,
    sorter: Sorter,
    spiller: Spiller,
    /// The batch of the last user or, under sort keys, the records gathered so far.
    held: Option<Batch>,
    sort_key: Vec<u8>,
}

impl Shuffle {
    pub fn batch_bytes(&self) -> usize {
        (self.room / 2).min(MOST_BATCH_BYTES)
    }

    pub fn collector(&self) -> Collector<'_> {
        let (sorter, spiller) = Default::default();
        Collector { shuffle: self, runs: Vec::new(), sorter, spiller, held: None, sort_key: Vec::new() }
    }
}

impl Collector<'_> {
    /// The runs of everything accepted since the last call, in order.
    pub fn take_runs(&mut self) -> Result<Vec<Run>> {
        if let Some(mut held) = self.held.take() {
            self.make_run(&mut held)?;
            self.held = Some(held);
        }
        Ok(std::mem::take(&mut self.runs))
    }

    /// Starts a new spill file for later runs, so that the old one goes when its runs do.
    pub fn release_spill_file(&mut self) {
        self.spiller = Spiller::default();
    }

    fn large_batch(&mut self) -> Batch {
        self.held.take().unwrap_or_else(|| Batch::new(self.shuffle.kinds, self.shuffle.batch_bytes()))
    }

    fn make_run(&mut self, batch: &mut Batch) -> Result<()> {
        if batch.is_empty() {
            return Ok(());
        }
        let (shuffle, data, wrapped) = (self.shuffle, batch.data(), self.shuffle.is_wrapped());
        let partition_of = |record: Layout| {
            shuffle.partition_of(if wrapped { Wrapped::parse(&data[record.value()]).key } else { &data[record.key()] })
        };
        let partitions = self.sorter.sort(batch, (shuffle.partitions > 1).then_some(partition_of))?;
        let entries = self.sorter.entries();
        let usual_end = (data.len() / entries.len()).min(192);
        let mut writer = RunWriter::new(shuffle, data.len() as u64, &mut self.spiller)?;
        for (partition, range) in partitions {
            writer.start_partition(partition);
            for index in range {
                if let Some(ahead) = entries.get(index + 24) {
                    let record = data.as_ptr().wrapping_add(start_of(*ahead));
                    [0, usual_end / 2, usual_end].into_iter().for_each(|line| sys::prefetch(record.wrapping_add(line)));
                }
                let start = start_of(entries[index]);
                writer.push(&data[start..Layout::at(data, start).map_or(start, |record| record.end)])?;
            }
        }
        self.runs.push(writer.finish()?);
        batch.clear();
        Ok(())
    }

    fn check_kinds(&self, (key, value): Kinds) -> Result<()> {
        let expected = self.shuffle.kinds;
        if (key, value) == expected {
            return Ok(());
        }
        let [key, value, expected_key, expected_value] = [key, value, expected.0, expected.1].map(|kind| kind.name());
        let message =
            format!("the map output is ({key}, {value}), but the job declares ({expected_key}, {expected_value})");
        Err(Error::new(Cause::BadSetting, message).advise(
            "name the classes: mapreduce.map.output.key.class and .value.class, or sort's -outKey and -outValue",
        ))
    }
}

impl Sink for Collector<'_> {
    fn batch(&mut self, kinds: Kinds) -> Batch {
        let mut batch = if self.shuffle.is_wrapped() { Batch::new(kinds, Batch::SMALL) } else { self.large_batch() };
        batch.kinds = kinds;
        batch
    }

    fn accept(&mut self, batch: &mut Batch) -> Result<()> {
        if batch.is_empty() {
            return Ok(());
        }
        self.check_kinds(batch.kinds)?;
        if !self.shuffle.is_wrapped() {
            return self.make_run(batch);
        }
        let mut gathered = self.large_batch();
        for (key, value) in batch.iter() {
            let group = self.shuffle.order.sort_key(batch.kinds.0, key, &mut self.sort_key);
            gathered.push_joined(&self.sort_key, [&Wrapped::lengths(group, key), key, value]);
            if gathered.is_full() {
                self.make_run(&mut gathered)?;
            }
        }
        self.held = Some(gathered);
        batch.clear();
        Ok(())
    }

    fn accept_last(&mut self, mut batch: Batch) -> Result<()> {
        self.accept(&mut batch)?;
        if !self.shuffle.is_wrapped() {
            self.held = Some(batch);
        }
        Ok(())
    }
}
