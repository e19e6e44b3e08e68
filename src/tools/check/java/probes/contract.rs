//! The laws of an order. Each function gives the numbers of some keys that break one.

use std::cmp::Ordering;

use crate::runtime::jvm::study::probes::SignTable;

pub fn find_pair(size: usize, is_wanted: impl Fn(usize, usize) -> bool) -> Option<[usize; 2]> {
    let mut pairs = (0..size).flat_map(|a| (0..size).map(move |b| [a, b]));
    pairs.find(|&[a, b]| is_wanted(a, b))
}

pub fn find_triple(
    size: usize,
    is_wanted: impl Fn(usize, usize, usize) -> bool,
) -> Option<[usize; 3]> {
    (0..size).find_map(|a| {
        let [b, c] = find_pair(size, |b, c| is_wanted(a, b, c))?;
        Some([a, b, c])
    })
}

/// A key that does not equal its own copy.
pub fn unequal_to_copy(table: &SignTable) -> Option<usize> {
    (0..table.size).find(|&key| !table.is_equal(key, key))
}

/// The table as it would be if the comparator gave 0 for a tie. One that never does gives two tied
/// keys, in both directions, the sign that it gives a key and its copy.
pub fn with_ties_as_equal(table: &SignTable) -> SignTable {
    let mut mended = table.clone();
    for a in 0..table.size {
        for b in 0..table.size {
            let tie = table.sign(a, a);
            if table.sign(a, b) == tie && table.sign(b, a) == tie {
                mended.signs[a * table.size + b] = Some(Ordering::Equal);
            }
        }
    }
    mended
}

/// Two keys whose order does not turn round when they change places.
pub fn asymmetric(table: &SignTable) -> Option<[usize; 2]> {
    find_pair(table.size, |a, b| {
        table.sign(a, b) != table.sign(b, a).map(Ordering::reverse)
    })
}

/// Three keys in rising order, of which the first still comes after the last.
pub fn intransitive(table: &SignTable) -> Option<[usize; 3]> {
    find_triple(table.size, |a, b, c| {
        is_in_order(table, a, b) && is_in_order(table, b, c) && !is_in_order(table, a, c)
    })
}

/// Three keys of which the middle one equals both others, while those differ.
pub fn intransitive_equality(table: &SignTable) -> Option<[usize; 3]> {
    find_triple(table.size, |a, b, c| {
        table.is_equal(a, b) && table.is_equal(b, c) && !table.is_equal(a, c)
    })
}

pub fn is_in_order(table: &SignTable, first: usize, second: usize) -> bool {
    table.sign(first, second) != Some(Ordering::Greater)
}
