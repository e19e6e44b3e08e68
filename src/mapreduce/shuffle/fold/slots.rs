//! What the two fold tables have in common.

use crate::base::sys;

/// How many records may wait for their slots.
pub const MAX_QUEUED: usize = 256;
pub const MIN_SLOTS: usize = 2048;
/// 2⁶⁴ divided by the golden ratio. Multiplying by it mixes every bit of a hash into the top ones.
pub const HASH_MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

pub fn empty_slots<T: Clone + Default>(count: usize) -> Vec<T> {
    let mut slots = sys::huge_vec(count);
    slots.resize(count, T::default());
    slots
}

/// How far a hash is shifted to give its *home*, the first slot to try. The top bits pick it, so
/// that growing moves through both the old table and the new one in order.
pub fn shift_for(slots: usize) -> u32 {
    debug_assert!(slots.is_power_of_two());
    u64::BITS - slots.ilog2()
}

/// Whether one more queue of new keys could fill more than half of the slots. A table is never
/// fuller than that, so a search soon meets an empty slot.
#[inline]
pub fn is_crowded(used: usize, slots: usize) -> bool {
    used + MAX_QUEUED > slots / 2
}
