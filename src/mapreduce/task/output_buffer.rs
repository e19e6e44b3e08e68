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

    /// Counts a record without keeping it.
    #[inline(always)]
    pub fn count(&mut self, record_type: RecordType, key: &[u8], value: &[u8]) {
        let key_bytes = record_type.key.serialised_size(key);
        let value_bytes = record_type.value.serialised_size(value);
        self.tally.records_out += 1;
        self.tally.bytes_out += (key_bytes + value_bytes) as u64;
    }

    #[inline(always)]
    pub fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.push_as(self.batch.record_type, key, value)
    }

    /// Like [`Self::push`]. If `record_type` is a constant, the compiler works out the sizes.
    #[inline(always)]
    pub fn push_as(&mut self, record_type: RecordType, key: &[u8], value: &[u8]) -> Result<()> {
        self.count(record_type, key, value);
        self.batch.push(key, value);
        if !self.batch.is_full() {
            return Ok(());
        }
        if key.len().max(value.len()) > MAX_RECORD_BYTES {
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
