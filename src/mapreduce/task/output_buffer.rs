//! Gathers the records that a mapper or reducer emits into batches, and counts them.

use super::context::Context;
use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::hadoop::record::{Batch, MAX_RECORD_BYTES, RecordType, Sink, too_large};

/// Takes one record at a time, and gives its sink a batch at a time.
pub struct OutputBuffer<'a> {
    pub sink: &'a mut dyn Sink,
    pub context: &'a Context,
    batch: Batch,
    /// What has been emitted since the tally was last taken.
    tally: Tally,
}

impl<'a> OutputBuffer<'a> {
    pub fn new(sink: &'a mut dyn Sink, record_type: RecordType, context: &'a Context) -> Self {
        let batch = sink.batch(record_type);
        Self {
            sink,
            context,
            batch,
            tally: Tally::default(),
        }
    }

    /// Changes the classes of the records that follow, as input from several files may need.
    pub fn set_record_type(&mut self, record_type: RecordType) -> Result<()> {
        if record_type != self.batch.record_type {
            self.flush()?;
            self.batch.record_type = record_type;
        }
        Ok(())
    }

    /// Counts a record of so many bytes without keeping it.
    #[inline(always)]
    pub fn count(&mut self, bytes: usize) {
        self.tally.records_out += 1;
        self.tally.bytes_out += bytes as u64;
    }

    #[inline(always)]
    pub fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.push_as(self.batch.record_type, key, value)
    }

    /// Like [`Self::push`]. If `record_type` is a constant, the compiler works out the sizes.
    #[inline(always)]
    pub fn push_as(&mut self, record_type: RecordType, key: &[u8], value: &[u8]) -> Result<()> {
        self.count(record_type.key.serialised_size(key) + record_type.value.serialised_size(value));
        self.batch.push(key, value);
        self.flush_if_full(key.len().max(value.len()))
    }

    /// Takes a record that is written in place, and that has so many `bytes` in Hadoop's form.
    #[inline(always)]
    pub fn push_with(
        &mut self,
        bytes: usize,
        put_key: impl FnOnce(&mut Vec<u8>),
        put_value: impl FnOnce(&mut Vec<u8>),
    ) -> Result<()> {
        self.count(bytes);
        let record = self.batch.push_with(put_key, put_value);
        self.flush_if_full(record.key().len().max(record.value().len()))
    }

    /// A key or value that is too large always fills the batch, so only then is it looked for.
    #[inline(always)]
    fn flush_if_full(&mut self, latest_length: usize) -> Result<()> {
        if !self.batch.is_full() {
            return Ok(());
        }
        if latest_length > MAX_RECORD_BYTES {
            return Err(too_large("an emitted key or value"));
        }
        self.flush()
    }

    #[inline(never)]
    fn flush(&mut self) -> Result<()> {
        self.context.cancel.check()?;
        self.sink.accept(&mut self.batch)
    }

    pub fn take_tally(&mut self) -> Tally {
        std::mem::take(&mut self.tally)
    }

    /// Passes the last batch on, and returns what is left in the tally.
    pub fn finish(self) -> Result<Tally> {
        self.sink.accept_last(self.batch)?;
        Ok(self.tally)
    }
}
