//! The fold table for keys that fit in a slot, as nearly all words and all numbers do.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::operation::Fold;
use super::slots::{HASH_MIXER, MAX_QUEUED, MIN_SLOTS, empty_slots, is_crowded, shift_for};
use crate::base::error::Result;
use crate::base::sys;
use crate::hadoop::record::{Batch, Sink, Weigher};

pub const MAX_SHORT_KEY: usize = 15;
const GROWTH_FACTOR: usize = 4;
/// The length is the top byte of [`ShortKey::high`].
const LENGTH_SHIFT: u32 = 56;

/// A key padded with zeros to 15 bytes, and then its length plus one. So even the empty key is not
/// all zeros, which marks an empty slot. Two `u64`s need less padding in a slot than one `u128`.
#[derive(Clone, Copy, Default)]
struct ShortKey {
    low: u64,
    high: u64,
}

impl ShortKey {
    #[inline(always)]
    fn new(key: &[u8]) -> Self {
        debug_assert!(key.len() <= MAX_SHORT_KEY);
        let bytes = sys::padded_prefix(key);
        Self {
            low: bytes as u64,
            high: (bytes >> u64::BITS) as u64 | (key.len() as u64 + 1) << LENGTH_SHIFT,
        }
    }

    /// Compares both halves with one branch.
    #[inline(always)]
    fn equals(self, other: Self) -> bool {
        (self.low ^ other.low) | (self.high ^ other.high) == 0
    }

    #[inline(always)]
    fn padded_bytes(self) -> [u8; 16] {
        (u128::from(self.high) << u64::BITS | u128::from(self.low)).to_le_bytes()
    }

    #[inline(always)]
    fn length(self) -> usize {
        (self.high >> LENGTH_SHIFT) as usize - 1
    }
}

/// A key and its value. The default is an empty slot.
#[derive(Clone, Copy, Default)]
struct ShortSlot<V> {
    key: ShortKey,
    value: V,
}

impl<V> ShortSlot<V> {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.key.high == 0
    }
}

/// A record that waits for its slot to arrive in the cache.
#[derive(Clone, Copy, Default)]
struct QueuedShort<V> {
    record: ShortSlot<V>,
    home: usize,
}

/// A hash table whose slots hold the keys themselves.
pub struct ShortTable<V> {
    /// A power of two of them, at most half of which are used.
    slots: Vec<ShortSlot<V>>,
    /// Always `shift_for(slots.len())`.
    shift: u32,
    used: usize,
    max_slots: usize,
    /// They are random, so that no input collides in every job.
    seeds: [u64; 2],
    /// The first `queued` are waiting. None may be while the table grows, which moves their homes.
    queue: Box<[QueuedShort<V>; MAX_QUEUED]>,
    queued: usize,
}

impl<V: Copy + Default> ShortTable<V> {
    pub fn new(max_bytes: usize) -> Self {
        let fitting_slots = (max_bytes / size_of::<ShortSlot<V>>()).max(MIN_SLOTS);
        let random = RandomState::default();
        Self {
            slots: empty_slots(MIN_SLOTS),
            shift: shift_for(MIN_SLOTS),
            used: 0,
            max_slots: 1 << fitting_slots.ilog2(),
            seeds: [random.hash_one(1), random.hash_one(2)],
            queue: Box::new([QueuedShort::default(); MAX_QUEUED]),
            queued: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.used
    }

    pub fn is_crowded(&self) -> bool {
        is_crowded(self.used, self.slots.len())
    }

    /// Whether the table is crowded and may not grow.
    pub fn is_full(&self) -> bool {
        self.is_crowded() && self.slots.len() == self.max_slots
    }

    #[inline(always)]
    fn home(&self, key: ShortKey) -> usize {
        let product = u128::from(key.low ^ self.seeds[0]) * u128::from(key.high ^ self.seeds[1]);
        let hash = (product >> u64::BITS) as u64 ^ product as u64;
        (hash.wrapping_mul(HASH_MIXER) >> self.shift) as usize
    }

    /// Returns true if the queue is now full.
    #[inline(always)]
    pub fn queue(&mut self, key: &[u8], value: V) -> bool {
        debug_assert!(self.queued < MAX_QUEUED, "a full queue was not drained");
        let key = ShortKey::new(key);
        let home = self.home(key);
        // A slot may lie across two cache lines, and a collision goes on into the next slot.
        let slot = self.slots.as_ptr().wrapping_add(home);
        sys::prefetch(slot);
        sys::prefetch(slot.wrapping_add(2).wrapping_byte_sub(1));
        let record = ShortSlot { key, value };
        // The remainder changes nothing, but spares a check of the bounds.
        self.queue[self.queued % MAX_QUEUED] = QueuedShort { record, home };
        self.queued += 1;
        self.queued == MAX_QUEUED
    }

    /// Shows `weigher` the queued records that it picks.
    pub fn weigh_queue<F: Fold<Value = V>>(&self, weigher: &mut dyn Weigher) {
        for index in weigher.pick(self.queued) {
            let record = self.queue[index].record;
            let key = &record.key.padded_bytes()[..record.key.length()];
            F::encode(record.value, |value| weigher.add_picked(key, value));
        }
    }

    /// Folds each queued record into its key's slot, or puts it in an empty one.
    pub fn drain(&mut self, fold: &impl Fold<Value = V>) {
        debug_assert_eq!(self.shift, shift_for(self.slots.len()));
        let slots = &mut self.slots[..];
        let mask = slots.len() - 1;
        let queued = std::mem::take(&mut self.queued);
        let mut added = 0;
        for &QueuedShort { record, home } in &self.queue[..queued] {
            let mut index = home;
            loop {
                let slot = &mut slots[index & mask];
                if slot.key.equals(record.key) {
                    slot.value = fold.fold(slot.value, record.value);
                    break;
                } else if slot.is_empty() {
                    *slot = record;
                    added += 1;
                    break;
                }
                index += 1;
            }
        }
        self.used += added;
        debug_assert!(self.used <= self.slots.len() / 2);
    }

    pub fn grow(&mut self) {
        debug_assert!(self.queued == 0 && self.slots.len() < self.max_slots);
        let count = (GROWTH_FACTOR * self.slots.len()).min(self.max_slots);
        let old_slots = std::mem::replace(&mut self.slots, empty_slots(count));
        self.shift = shift_for(count);
        for slot in old_slots {
            if slot.is_empty() {
                continue;
            }
            let mut index = self.home(slot.key);
            while !self.slots[index].is_empty() {
                index = (index + 1) & (count - 1);
            }
            self.slots[index] = slot;
        }
    }

    /// Moves every record to `sink`, by way of `batch`.
    pub fn flush<F: Fold<Value = V>>(
        &mut self,
        mut batch: Batch,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        for slots in self.slots.chunks_mut(MAX_QUEUED) {
            // The used slots are packed first, without a branch that could not be predicted.
            let mut used = 0;
            for index in 0..slots.len() {
                slots[used] = slots[index];
                used += usize::from(!slots[index].is_empty());
            }
            for slot in &slots[..used] {
                let padded = slot.key.padded_bytes();
                let key = &padded[..slot.key.length()];
                F::encode(slot.value, |value| batch.push(key, value));
            }
            slots.fill(ShortSlot::default());
            if batch.is_full() {
                sink.accept(&mut batch)?;
            }
        }
        self.used = 0;
        sink.accept_last(batch)
    }
}
