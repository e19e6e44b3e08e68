//! The records of a sample as plain lists, which an experiment can regroup and reorder.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::hadoop::record::Batch;

/// A key and a value that lie in some batch. Records sort by the bytes of the key, then the value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record<'a> {
    pub key: &'a [u8],
    pub value: &'a [u8],
}

/// The records that one reducer gets.
#[derive(Clone)]
pub struct Partition<'a> {
    /// The number of the reducer.
    pub number: usize,
    pub records: Vec<Record<'a>>,
}

/// The records of one batch.
pub fn records_of(batch: &Batch) -> Vec<Record<'_>> {
    let pairs = batch.iter();
    pairs.map(|(key, value)| Record { key, value }).collect()
}

/// The records of several batches, in order.
pub fn all_records(batches: &[Batch]) -> Vec<Record<'_>> {
    batches.iter().flat_map(records_of).collect()
}

/// Divides records into partitions. A partition that gets no record is left out.
pub fn partitioned<'a>(
    records: &[Record<'a>],
    partition_of: impl Fn(&[u8]) -> Result<usize>,
) -> Result<Vec<Partition<'a>>> {
    let mut by_number: BTreeMap<usize, Vec<Record>> = BTreeMap::new();
    for &record in records {
        let number = partition_of(record.key)?;
        by_number.entry(number).or_default().push(record);
    }
    let partitions = by_number
        .into_iter()
        .map(|(number, records)| Partition { number, records });
    Ok(partitions.collect())
}

pub fn reversed<'a>(records: &[Record<'a>]) -> Vec<Record<'a>> {
    records.iter().rev().copied().collect()
}

/// The records with each key's values in order, as a shell's `sort` would leave them.
pub fn sorted<'a>(records: &[Record<'a>]) -> Vec<Record<'a>> {
    let mut sorted = records.to_vec();
    sorted.sort_unstable();
    sorted
}
