//! Sends each key to the table for its length, and empties a table that is full.

use super::long::LongTable;
use super::operation::Fold;
use super::short::{MAX_SHORT_KEY, ShortTable};
use crate::base::error::Result;
use crate::base::units::MIB;
use crate::hadoop::record::{RecordType, Sink};

const MAX_SHORT_TABLE_BYTES: usize = 128 * MIB;
const MAX_LONG_TABLE_BYTES: usize = 256 * MIB;

/// One worker's keys, each with the fold of its values so far.
pub struct Tables<V> {
    record_type: RecordType,
    short: ShortTable<V>,
    long: LongTable<V>,
    /// How many records the tables have passed on.
    pub flushed: u64,
}

impl<V: Copy + Default> Tables<V> {
    /// Takes at most about half of a worker's `room`. The sink's batch has the rest.
    pub fn new(record_type: RecordType, room: usize) -> Self {
        Self {
            record_type,
            short: ShortTable::new((room / 3).min(MAX_SHORT_TABLE_BYTES)),
            long: LongTable::new(record_type, (room / 4).min(MAX_LONG_TABLE_BYTES)),
            flushed: 0,
        }
    }

    /// Queues a record. Returns true if [`Self::drain`] must be called before the next.
    #[inline(always)]
    pub fn queue(&mut self, key: &[u8], value: V) -> bool {
        if key.len() <= MAX_SHORT_KEY {
            self.short.queue(key, value)
        } else {
            self.long.queue(key, value)
        }
    }

    /// Folds the queued records. A table that is full, or any table at the `end`, is emptied into
    /// `sink`. A key may therefore reach the sink more than once.
    pub fn drain<F: Fold<Value = V>>(
        &mut self,
        fold: &F,
        end: bool,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        if let Some(weigher) = sink.weigher() {
            self.short.weigh_queue::<F>(weigher);
            self.long.weigh_queue::<F>(weigher);
        }
        self.short.drain(fold);
        self.long.drain(fold);

        if end || self.short.is_full() {
            self.flushed += self.short.len() as u64;
            self.short.flush::<F>(sink.batch(self.record_type), sink)?;
        } else if self.short.is_crowded() {
            self.short.grow();
        }

        if end || self.long.is_full() {
            self.flushed += self.long.len() as u64;
            self.long.flush(sink)?;
        } else if self.long.is_crowded() {
            self.long.grow();
        }
        Ok(())
    }
}
