//! Sorts the sorter's entries, by counting and not by comparing.
//!
//! One pass deals the entries into 256 piles by one of their bytes, and keeps their order within a
//! pile. After passes over a few bytes, from the least significant to the most, the entries are in
//! order by those bytes. Only entries that agree in all of them are then left to sort.
//!
//! Several passes are quick only within the processor's cache. So a large batch is first dealt by
//! its most significant byte, and each pile is then sorted by itself.

/// Counting does not pay for fewer entries.
const MIN_COUNTED_ENTRIES: usize = 128;
const MAX_CACHED_ENTRIES: usize = 60_000;
/// It is even, so that the entries end in the buffer in which they began.
const PASSES: usize = 4;
const PILES: usize = 256;

/// Sorts entries whose last four bytes rise already. `spare` has room for as many.
pub fn sort(entries: &mut [u128], spare: &mut [u128]) {
    // The standard sort needs only one pass for entries that are in order, or in reverse.
    let is_in_an_order = || entries.is_sorted() || entries.iter().rev().is_sorted();
    if entries.len() < MIN_COUNTED_ENTRIES || is_in_an_order() {
        return entries.sort_unstable();
    }
    let places = telling_places(entries);
    let spare = &mut spare[..entries.len()];
    if entries.len() > MAX_CACHED_ENTRIES {
        sort_pile_by_pile(entries, spare, places[0]);
    } else {
        sort_in_passes(entries, spare, places);
    }
}

fn sort_pile_by_pile(entries: &mut [u128], spare: &mut [u128], place: usize) {
    let [sizes] = pile_sizes(entries, [place]);
    deal(entries, spare, place, &sizes);
    let mut start = 0;
    for size in sizes {
        let pile = start..start + size as usize;
        start = pile.end;
        entries[pile.clone()].copy_from_slice(&spare[pile.clone()]);
        sort(&mut entries[pile.clone()], &mut spare[pile]);
    }
}

fn sort_in_passes(entries: &mut [u128], spare: &mut [u128], places: [usize; PASSES]) {
    let sizes = pile_sizes(entries, places);
    deal(entries, spare, places[3], &sizes[3]);
    deal(spare, entries, places[2], &sizes[2]);
    deal(entries, spare, places[1], &sizes[1]);
    deal(spare, entries, places[0], &sizes[0]);

    let sorted_bits = u128::MAX << (8 * places[PASSES - 1]);
    for alike in entries.chunk_by_mut(|a, b| (a ^ b) & sorted_bits == 0) {
        if alike.len() > 1 {
            sort(alike, spare);
        }
    }
}

/// For each of the places, how many entries have each byte there.
fn pile_sizes<const N: usize>(entries: &[u128], places: [usize; N]) -> [[u32; PILES]; N] {
    let mut sizes = [[0; PILES]; N];
    for entry in entries {
        for index in 0..N {
            sizes[index][byte_at(entry, places[index])] += 1;
        }
    }
    sizes
}

/// The most significant places at which the entries' bytes differ, counted from the least. If
/// there are too few, the last is repeated.
fn telling_places(entries: &[u128]) -> [usize; PASSES] {
    let mut differences = 0;
    for entry in entries {
        differences |= entry ^ entries[0];
    }
    let mut places = [0; PASSES];
    let mut place = 0;
    for slot in &mut places {
        if differences >> u32::BITS != 0 {
            place = differences.ilog2() as usize / 8;
            differences &= !(0xff << (8 * place));
        }
        *slot = place;
    }
    places
}

#[inline(always)]
fn byte_at(entry: &u128, place: usize) -> usize {
    usize::from(entry.to_le_bytes()[place % size_of::<u128>()])
}

/// Moves each entry to the pile for its byte at `place`. The piles lie end to end in `to`.
fn deal(from: &[u128], to: &mut [u128], place: usize, sizes: &[u32; PILES]) {
    let mut ends = [0; PILES];
    for pile in 1..PILES {
        ends[pile] = ends[pile - 1] + sizes[pile - 1];
    }
    for entry in from {
        let end = &mut ends[byte_at(entry, place)];
        to[*end as usize] = *entry;
        *end += 1;
    }
}
