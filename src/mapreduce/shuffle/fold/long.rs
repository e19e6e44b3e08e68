//! The fold table for keys that do not fit in a slot.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;

use super::operation::Fold;
use super::slots::{HASH_MIXER, MAX_QUEUED, MIN_SLOTS, empty_slots, is_crowded, shift_for};
use crate::base::error::Result;
use crate::base::sys;
use crate::hadoop::record::{Batch, Layout, RecordType, Sink, Weigher, put_record};

/// The low half of a slot is where its record starts, plus one, so that it is never zero.
const POSITION_MASK: u64 = u32::MAX as u64;
/// The high half is from the key's hash. It rules out most other keys without reading them.
const HASH_MASK: u64 = !POSITION_MASK;
const EMPTY_SLOT: u64 = 0;
const MAX_PREFETCHED_BYTES: usize = 128;

/// A value that waits for its slot to arrive in the cache.
struct QueuedLong<V> {
    /// Only the bits of [`HASH_MASK`] are set.
    hash: u64,
    value: V,
}

/// A hash table whose slots point into a batch.
pub struct LongTable<V> {
    /// A power of two of them. One for each record is used, and that is at most half.
    slots: Vec<u64>,
    /// Always `shift_for(slots.len())`.
    shift: u32,
    /// One record for each key. Its value is folded in place.
    records: Batch,
    hasher: RandomState,
    queue: Vec<QueuedLong<V>>,
    /// The key of each item in `queue`, as a record without a value.
    queued_keys: Vec<u8>,
}

impl<V: Copy> LongTable<V> {
    pub fn new(record_type: RecordType, max_bytes: usize) -> Self {
        Self {
            slots: empty_slots(MIN_SLOTS),
            shift: shift_for(MIN_SLOTS),
            records: Batch::new(record_type, max_bytes),
            hasher: RandomState::default(),
            queue: Vec::new(),
            queued_keys: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn is_crowded(&self) -> bool {
        is_crowded(self.records.len(), self.slots.len())
    }

    pub fn is_full(&self) -> bool {
        self.records.is_full()
    }

    /// Returns true if the queue is now full. It is not inlined, to keep a mapper's loop small.
    #[inline(never)]
    pub fn queue(&mut self, key: &[u8], value: V) -> bool {
        debug_assert!(self.queue.len() < MAX_QUEUED, "the queue was not drained");
        let mut hasher = self.hasher.build_hasher();
        hasher.write(key);
        let hash = hasher.finish().wrapping_mul(HASH_MIXER) & HASH_MASK;
        self.queue.push(QueuedLong { hash, value });
        put_record(&mut self.queued_keys, key, &[]);
        self.queue.len() == MAX_QUEUED || self.queued_keys.len() >= Batch::SMALL
    }

    /// Shows `weigher` the queued records that it picks.
    pub fn weigh_queue<F: Fold<Value = V>>(&self, weigher: &mut dyn Weigher) {
        if self.queue.is_empty() {
            return;
        }
        let mut queued = Layout::default();
        let mut passed = 0;
        for index in weigher.pick(self.queue.len()) {
            while passed <= index {
                queued = Layout::at(&self.queued_keys, queued.end).unwrap_or_default();
                passed += 1;
            }
            let key = &self.queued_keys[queued.key()];
            F::encode(self.queue[index].value, |value| {
                weigher.add_picked(key, value)
            });
        }
    }

    /// Asks for all the slots, and then for the records that they point to.
    #[inline(always)]
    fn prefetch_records(&self) {
        for queued in &self.queue {
            let home = (queued.hash >> self.shift) as usize;
            sys::prefetch(self.slots.as_ptr().wrapping_add(home));
        }
        // A record may lie across several cache lines. The mean key says about where it ends.
        let mean_key = self.queued_keys.len() / self.queue.len().max(1);
        let length = (mean_key + size_of::<V>()).min(MAX_PREFETCHED_BYTES);
        let data = self.records.data().as_ptr();
        for queued in &self.queue {
            let home = (queued.hash >> self.shift) as usize;
            let next = self.slots[(home + 1) & (self.slots.len() - 1)];
            let likely_slot = if next & HASH_MASK == queued.hash {
                next
            } else {
                self.slots[home]
            };
            let record = data.wrapping_add((likely_slot & POSITION_MASK) as usize);
            sys::prefetch(record);
            sys::prefetch(record.wrapping_add(length / 2));
            sys::prefetch(record.wrapping_add(length));
        }
    }

    /// Folds each queued value into its key's record, or adds a record for it.
    pub fn drain<F: Fold<Value = V>>(&mut self, fold: &F) {
        debug_assert_eq!(self.shift, shift_for(self.slots.len()));
        self.prefetch_records();
        let mask = self.slots.len() - 1;
        let mut queued = Layout::default();
        for QueuedLong { hash, value } in self.queue.drain(..) {
            queued = Layout::at(&self.queued_keys, queued.end).unwrap_or_default();
            let key = &self.queued_keys[queued.key()];
            let home = (hash >> self.shift) as usize;
            for index in home.. {
                let slot = &mut self.slots[index & mask];
                let data = self.records.data_mut();
                if *slot == EMPTY_SLOT {
                    debug_assert!((data.len() as u64) < POSITION_MASK);
                    *slot = hash | (data.len() as u64 + 1);
                    F::encode(value, |value| self.records.push(key, value));
                    break;
                } else if *slot & HASH_MASK == hash {
                    let start = (*slot & POSITION_MASK) as usize - 1;
                    let record = Layout::at(data, start).unwrap_or_default();
                    if data[record.key()] == *key {
                        let stored = &mut data[record.value()];
                        let folded = fold.fold(F::decode(stored), value);
                        F::encode(folded, |folded| stored.copy_from_slice(folded));
                        break;
                    }
                }
            }
        }
        self.queued_keys.clear();
        debug_assert!(self.records.len() <= self.slots.len() / 2);
    }

    /// Doubles the slots. Each holds enough of its hash to find its new home without the key.
    pub fn grow(&mut self) {
        let count = 2 * self.slots.len();
        let old_slots = std::mem::replace(&mut self.slots, empty_slots(count));
        self.shift = shift_for(count);
        for slot in old_slots {
            if slot == EMPTY_SLOT {
                continue;
            }
            let mut index = (slot >> self.shift) as usize;
            while self.slots[index] != EMPTY_SLOT {
                index = (index + 1) & (count - 1);
            }
            self.slots[index] = slot;
        }
    }

    /// Moves every record to `sink`.
    pub fn flush(&mut self, sink: &mut dyn Sink) -> Result<()> {
        sink.accept(&mut self.records)?;
        self.slots.fill(EMPTY_SLOT);
        Ok(())
    }
}
