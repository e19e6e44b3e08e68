//! Compares the starts of keys.

use crate::base::sys::padded_prefix;

/// The length of the common prefix of two keys that are known to agree up to `from`.
#[inline(always)]
pub fn common_prefix(a: &[u8], b: &[u8], mut from: usize) -> usize {
    let shorter = a.len().min(b.len());
    while from < shorter {
        // Sixteen bytes are compared at once. The lowest set bit lies in the first that differs.
        let difference = padded_prefix(&a[from..]) ^ padded_prefix(&b[from..]);
        if difference != 0 {
            return shorter.min(from + difference.trailing_zeros() as usize / 8);
        }
        from += size_of::<u128>();
    }
    shorter
}

/// A key's first eight bytes as a number. If two such numbers differ, they order as their keys do.
#[inline(always)]
pub fn leading_bytes(key: &[u8]) -> u64 {
    (padded_prefix(key) as u64).swap_bytes()
}
