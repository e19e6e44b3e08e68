//! Gathers a task's records into batches for its sink, and counts them.

use crate::error::Result;
use crate::event::{Events, Tally};
use crate::record::{Batch, Kinds, MOST_RECORD_BYTES, Sink, too_large};

pub struct Outlet<'a> {
    pub sink: &'a mut dyn Sink,
    batch: Batch,
    pub tally: Tally,
    pub events: &'a Events,
}

impl<'a> Outlet<'a> {
    pub fn new(sink: &'a mut dyn Sink, kinds: Kinds, events: &'a Events) -> Self {
        Self { batch: sink.batch(kinds), sink, tally: Tally::default(), events }
    }

    /// For input whose classes differ from file to file.
    pub fn set_kinds(&mut self, kinds: Kinds) -> Result<()> {
        if kinds != self.batch.kinds {
            self.flush()?;
            self.batch.kinds = kinds;
        }
        Ok(())
    }

    /// Counts a record. Constant `kinds` make its size free to compute.
    #[inline(always)]
    pub fn count(&mut self, kinds: Kinds, key: &[u8], value: &[u8]) {
        self.tally.records_out += 1;
        self.tally.bytes_out += (kinds.0.serialised_size(key) + kinds.1.serialised_size(value)) as u64;
    }

    #[inline(always)]
    pub fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.push_as(self.batch.kinds, key, value)
    }

    #[inline(always)]
    pub fn push_as(&mut self, kinds: Kinds, key: &[u8], value: &[u8]) -> Result<()> {
        self.count(kinds, key, value);
        self.batch.push(key, value);
        if !self.batch.is_full() {
            Ok(())
        } else if key.len().max(value.len()) > MOST_RECORD_BYTES {
            Err(too_large("an emitted key or value"))
        } else {
            self.flush()
        }
    }

    #[inline(never)]
    fn flush(&mut self) -> Result<()> {
        self.events.proceed()?;
        self.sink.accept(&mut self.batch)
    }

    pub fn take_tally(&mut self) -> Tally {
        std::mem::take(&mut self.tally)
    }

    /// Returns what has not been taken from the tally.
    pub fn finish(self) -> Result<Tally> {
        self.sink.accept_last(self.batch)?;
        Ok(self.tally)
    }
}
