//! Binary search over numbers.

use std::ops::Range;

/// The first number for which `holds` is true, given that it is true for all later ones too.
/// If there is none, the result is the end of the range.
pub fn first_where(mut range: Range<u64>, mut holds: impl FnMut(u64) -> bool) -> u64 {
    while range.start < range.end {
        let middle = range.start + (range.end - range.start) / 2;
        if holds(middle) {
            range.end = middle;
        } else {
            range.start = middle + 1;
        }
    }
    range.start
}
