//! Chooses the few keys of which every pair is compared.

use std::collections::HashSet;

use crate::hadoop::record::Order;
use crate::runtime::jvm::study::stored_key;
use crate::tools::check::lab::Lab;
use crate::tools::check::records::Record;

/// Each order gives runs of neighbours from so many places, which include both of its ends.
const PLACES: usize = 12;
const NEIGHBOURS: usize = 3;

/// Records with different keys. Comparators go wrong on keys that are very close or very far apart,
/// and the job's own order may be the broken one, so other orders are used too.
pub fn choose<'r>(lab: &Lab, records: &[Record<'r>], order: Option<&Order>) -> Vec<Record<'r>> {
    let mut distinct = without_repeats(records.to_vec());
    let mut chosen = spread(&distinct);
    distinct.sort_by_key(|record| stored_key(record.key));
    chosen.extend(spread(&distinct));
    // This puts numbers in the order of their size, whatever their sign.
    distinct.sort_by_cached_key(|record| {
        let text = lab.key_text(record.key);
        (text.len(), text)
    });
    chosen.extend(spread(&distinct));
    if let Some(order) = order {
        distinct.sort_by_cached_key(|record| lab.sort_key(order, record.key));
        chosen.extend(spread(&distinct));
    }
    without_repeats(chosen)
}

fn without_repeats(mut records: Vec<Record>) -> Vec<Record> {
    let mut seen = HashSet::new();
    records.retain(|record| seen.insert(stored_key(record.key)));
    records
}

fn spread<'r>(records: &[Record<'r>]) -> Vec<Record<'r>> {
    if records.len() <= PLACES * NEIGHBOURS {
        return records.to_vec();
    }
    let mut chosen = Vec::new();
    for place in 0..PLACES {
        let start = place * (records.len() - NEIGHBOURS) / (PLACES - 1);
        chosen.extend(&records[start..start + NEIGHBOURS]);
    }
    chosen
}
