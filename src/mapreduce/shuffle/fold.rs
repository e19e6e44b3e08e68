//! Folds values into a worker's own hash tables as they are emitted, so that only distinct keys are sorted.
//!
//! An emit only queues the key and prefetches its slot. The queue is probed later, when the slots have arrived.
//! Keys of up to 15 bytes lie in their slot. Longer ones lie in a batch, which goes to the sorter as it is.

use std::hash::{BuildHasher, Hasher};

use crate::base::error::Result;
use crate::base::sys;
use crate::base::units::MIB;
use crate::hadoop::record::{Batch, Layout, RecordType, Sink, put_record};

const QUEUE: usize = 256;
const MAX_SHORT_KEY: usize = 15;
const FIRST_SLOTS: usize = 2048;
const MAX_SHORT_BYTES: usize = 128 * MIB;
const MAX_LONG_BYTES: usize = 256 * MIB;

/// An associative, commutative operation on values whose payload has a fixed length.
pub trait Fold {
    type Value: Copy + Default;

    fn fold(&self, a: Self::Value, b: Self::Value) -> Self::Value;
    fn decode(payload: &[u8]) -> Self::Value;
    fn encode<T>(value: Self::Value, take: impl FnOnce(&[u8]) -> T) -> T;
}

/// A key's bytes, then its length plus one in the last byte, so that no key is all zeros.
type ShortKey = [u64; 2];

#[derive(Clone, Copy, Default)]
struct Slot<V> {
    key: ShortKey,
    value: V,
}

fn empty_slots<T: Clone + Default>(count: usize) -> Vec<T> {
    let mut slots = sys::huge_vec(count);
    slots.resize(count, T::default());
    slots
}

/// The greatest power of two of slots that fits.
fn slots_within<T>(bytes: usize) -> usize {
    (1 << (bytes / size_of::<T>()).max(1).ilog2()).max(FIRST_SLOTS)
}

pub struct Tables<V> {
    short: ShortTable<V>,
    long: LongTable<V>,
    /// The records that the tables have passed on.
    pub flushed: u64,
}

impl<V: Copy + Default> Tables<V> {
    /// Takes at most about half of a worker's `room`; the sink's batch has the rest.
    pub fn new(record_type: RecordType, room: usize) -> Self {
        let hasher = foldhash::fast::RandomState::default();
        let long_bytes = (room / 4).min(MAX_LONG_BYTES);
        Self {
            short: ShortTable {
                slots: empty_slots(FIRST_SLOTS),
                shift: 64 - FIRST_SLOTS.ilog2(),
                used: 0,
                most_slots: slots_within::<Slot<V>>((room / 3).min(MAX_SHORT_BYTES)),
                seeds: [hasher.hash_one(1), hasher.hash_one(2)],
                queue: Box::new([Default::default(); QUEUE]),
                queued: 0,
            },
            long: LongTable {
                slots: empty_slots(FIRST_SLOTS),
                shift: 64 - FIRST_SLOTS.ilog2(),
                records: Batch::new(record_type, long_bytes),
                hasher,
                queue: Vec::new(),
                queued_keys: Vec::new(),
            },
            flushed: 0,
        }
    }

    /// Queues a record. True if [`Self::drain`] must be called before the next.
    #[inline(always)]
    pub fn queue(&mut self, key: &[u8], value: V) -> bool {
        if key.len() <= MAX_SHORT_KEY {
            self.short.queue(key, value)
        } else {
            self.long.queue(key, value)
        }
    }

    /// Folds the queued records. A table that is full, or any table at the `end`, is emptied into `sink`.
    pub fn drain<F: Fold<Value = V>>(
        &mut self,
        fold: &F,
        end: bool,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        self.short.drain(fold);
        self.long.drain(fold);
        let short_is_full = self.short.used + QUEUE > self.short.slots.len() / 2;
        if end || short_is_full && !self.short.grow() {
            self.flushed += self.short.used as u64;
            self.short
                .flush::<F>(sink.batch(self.long.records.record_type), sink)?;
        }
        if end || self.long.records.is_full() {
            self.flushed += self.long.records.len() as u64;
            sink.accept(&mut self.long.records)?;
            self.long.slots.fill(0);
        } else if self.long.records.len() + QUEUE > self.long.slots.len() / 2 {
            self.long.grow();
        }
        Ok(())
    }
}

struct ShortTable<V> {
    slots: Vec<Slot<V>>,
    /// The top bits of a hash pick the slot, so growing moves through both tables in order.
    shift: u32,
    used: usize,
    most_slots: usize,
    seeds: [u64; 2],
    queue: Box<[(Slot<V>, usize); QUEUE]>,
    queued: usize,
}

impl<V: Copy + Default> ShortTable<V> {
    #[inline(always)]
    fn home(&self, key: ShortKey) -> usize {
        let product = u128::from(key[0] ^ self.seeds[0]) * u128::from(key[1] ^ self.seeds[1]);
        (((product >> 64) as u64 ^ product as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            >> self.shift) as usize
    }

    #[inline(always)]
    fn queue(&mut self, key: &[u8], value: V) -> bool {
        let bytes = sys::padded_prefix(key);
        let key = [
            bytes as u64,
            (bytes >> 64) as u64 | (key.len() as u64 + 1) << 56,
        ];
        let home = self.home(key);
        // A slot may lie across two cache lines, and a collision goes on into the next slot.
        let slot = self.slots.as_ptr().wrapping_add(home);
        sys::prefetch(slot);
        sys::prefetch(slot.wrapping_add(2).wrapping_byte_sub(1));
        self.queue[self.queued % QUEUE] = (Slot { key, value }, home);
        self.queued += 1;
        self.queued == QUEUE
    }

    fn drain(&mut self, fold: &impl Fold<Value = V>) {
        let (slots, mut added) = (&mut self.slots[..], 0);
        let mask = slots.len() - 1;
        for &(record, mut index) in &self.queue[..std::mem::take(&mut self.queued)] {
            loop {
                let slot = &mut slots[index & mask];
                if (slot.key[0] ^ record.key[0]) | (slot.key[1] ^ record.key[1]) == 0 {
                    slot.value = fold.fold(slot.value, record.value);
                    break;
                } else if slot.key[1] == 0 {
                    *slot = record;
                    added += 1;
                    break;
                }
                index += 1;
            }
        }
        self.used += added;
    }

    /// False if the table is as large as it may be.
    fn grow(&mut self) -> bool {
        let count = (4 * self.slots.len()).min(self.most_slots);
        if count == self.slots.len() {
            return false;
        }
        self.shift = 64 - count.ilog2();
        for slot in std::mem::replace(&mut self.slots, empty_slots(count))
            .into_iter()
            .filter(|slot| slot.key[1] != 0)
        {
            let mut index = self.home(slot.key);
            while self.slots[index].key[1] != 0 {
                index = (index + 1) & (count - 1);
            }
            self.slots[index] = slot;
        }
        true
    }

    fn flush<F: Fold<Value = V>>(&mut self, mut batch: Batch, sink: &mut dyn Sink) -> Result<()> {
        for slots in self.slots.chunks_mut(QUEUE) {
            // Packing the used slots first spares a branch that would be a toss of a coin.
            let mut used = 0;
            for index in 0..slots.len() {
                slots[used] = slots[index];
                used += usize::from(slots[index].key[1] != 0);
            }
            for Slot { key, value } in &slots[..used] {
                let bytes = (u128::from(key[1]) << 64 | u128::from(key[0])).to_le_bytes();
                F::encode(*value, |value| {
                    batch.push(&bytes[..usize::from(bytes[15]) - 1], value)
                });
            }
            slots.fill(Slot::default());
            if batch.is_full() {
                sink.accept(&mut batch)?;
            }
        }
        self.used = 0;
        sink.accept_last(batch)
    }
}

struct LongTable<V> {
    /// The top half of a key's hash, and its record's position plus one.
    slots: Vec<u64>,
    shift: u32,
    records: Batch,
    hasher: foldhash::fast::RandomState,
    queue: Vec<(u64, V)>,
    /// The queued keys, as records without values.
    queued_keys: Vec<u8>,
}

impl<V: Copy> LongTable<V> {
    const POSITION: u64 = u32::MAX as u64;

    #[inline(never)]
    fn queue(&mut self, key: &[u8], value: V) -> bool {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(key);
        let hash = hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15) & !Self::POSITION;
        sys::prefetch(
            self.slots
                .as_ptr()
                .wrapping_add((hash >> self.shift) as usize),
        );
        self.queue.push((hash, value));
        put_record(&mut self.queued_keys, key, &[]);
        self.queue.len() == QUEUE || self.queued_keys.len() >= Batch::SMALL
    }

    fn drain<F: Fold<Value = V>>(&mut self, fold: &F) {
        // A record may lie across several cache lines. The mean key says about where it ends.
        let span = (self.queued_keys.len() / self.queue.len().max(1) + size_of::<V>()).min(128);
        for (hash, _) in &self.queue {
            let home = (hash >> self.shift) as usize;
            let next = self.slots[(home + 1) & (self.slots.len() - 1)];
            let slot = if next & !Self::POSITION == *hash {
                next
            } else {
                self.slots[home]
            };
            let record = self
                .records
                .data()
                .as_ptr()
                .wrapping_add((slot & Self::POSITION) as usize);
            [0, span / 2, span]
                .into_iter()
                .for_each(|offset| sys::prefetch(record.wrapping_add(offset)));
        }
        let (mask, mut queued) = (self.slots.len() - 1, Layout::default());
        for (hash, value) in self.queue.drain(..) {
            queued = Layout::at(&self.queued_keys, queued.end).unwrap_or_default();
            let key = &self.queued_keys[queued.key()];
            for index in (hash >> self.shift) as usize.. {
                let (slot, data) = (&mut self.slots[index & mask], self.records.data_mut());
                if *slot == 0 {
                    *slot = hash | (data.len() as u64 + 1);
                    F::encode(value, |value| self.records.push(key, value));
                    break;
                } else if *slot & !Self::POSITION == hash {
                    let record =
                        Layout::at(data, (*slot & Self::POSITION) as usize - 1).unwrap_or_default();
                    if data[record.key()] == *key {
                        let stored = &mut data[record.value()];
                        F::encode(fold.fold(F::decode(stored), value), |folded| {
                            stored.copy_from_slice(folded)
                        });
                        break;
                    }
                }
            }
        }
        self.queued_keys.clear();
    }

    fn grow(&mut self) {
        let count = 2 * self.slots.len();
        self.shift -= 1;
        for slot in std::mem::replace(&mut self.slots, empty_slots(count))
            .into_iter()
            .filter(|slot| *slot != 0)
        {
            let mut index = (slot >> self.shift) as usize;
            while self.slots[index] != 0 {
                index = (index + 1) & (count - 1);
            }
            self.slots[index] = slot;
        }
    }
}
