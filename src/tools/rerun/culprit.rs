//! Narrows a failed map or reduce task down to its guilty records, and describes them.

use std::ops::Range;

use serde::Serialize;

use super::bisect::{Narrowed, narrow};
use super::window::Window;
use crate::base::counters::Tally;
use crate::base::error::{Error, Result};
use crate::base::text::quote;
use crate::base::units::{count, grouped};
use crate::hadoop::record::{Batch, Kind, RecordType, object};
use crate::mapreduce::read::{Chunk, InputReader};
use crate::mapreduce::shuffle::Collector;
use crate::mapreduce::shuffle::{KeyRange, SortedRuns};
use crate::mapreduce::split::Split;

const SHOWN_RECORDS: usize = 5;

/// The records that make a task fail.
#[derive(Serialize)]
pub struct Culprit {
    pub verdict: String,
    /// The first few, each with its file and line where those are known.
    pub records: Vec<String>,
    /// For a reducer's record, the map and the input line that it comes from.
    pub origin: Vec<String>,
    /// The task's failure on those records alone.
    pub failure: Error,
    /// The records' numbers in the task's input, from 0.
    #[serde(skip)]
    pub ranges: Vec<Range<u64>>,
    /// For a reducer, the last of them, which is the one that it fails at.
    #[serde(skip)]
    pub last_record: Option<GuiltyRecord>,
}

/// A record on which a reducer fails.
pub struct GuiltyRecord {
    key: Vec<u8>,
    value: Vec<u8>,
}

impl GuiltyRecord {
    pub fn is_in(&self, batch: &Batch) -> bool {
        let RecordType { key, value } = batch.record_type;
        // Only the text of an object is the same in every run.
        let is_same = |kind: Kind, own: &[u8], other: &[u8]| match kind {
            Kind::Object => object::text(own) == object::text(other),
            _ => own == other,
        };
        batch.iter().any(|(other_key, other_value)| {
            is_same(key, &self.key, other_key) && is_same(value, &self.value, other_value)
        })
    }
}

/// `run` maps a window of the split. It failed with `original` after `offered` records.
pub fn bisect_map(
    split: &Split,
    reader: &InputReader,
    offered: u64,
    original: &Error,
    run: impl Fn(&mut Window) -> Result<()>,
) -> Result<Culprit> {
    let probe =
        |ranges: &[Range<u64>]| run(&mut Window::new(split, reader, ranges.iter().cloned()));
    let Narrowed { ranges, failure } = narrow(offered, original, &probe)?;
    let mut records = Vec::new();
    for number in first_few_and_last(&ranges) {
        if let Some(described) = Window::at(split, reader, number, Chunk::describe)? {
            records.push(described);
        }
    }
    Ok(Culprit {
        verdict: verdict(&ranges),
        records,
        origin: Vec::new(),
        failure,
        ranges,
        last_record: None,
    })
}

/// Narrows a partition to its guilty groups, and those to their guilty records, which it also
/// returns. `run` reduces the partition of some runs.
pub fn bisect_reduce<'a>(
    sorted: &SortedRuns<'a>,
    partition: usize,
    original: &Error,
    run: impl Fn(&SortedRuns) -> Result<()>,
) -> Result<(Culprit, SortedRuns<'a>)> {
    let all_groups = tally(sorted, partition)?.groups;
    let probe_groups =
        |ranges: &[Range<u64>]| run(&select(sorted, partition, ranges, Item::Group)?);
    let groups = narrow(all_groups, original, &probe_groups)?;
    let guilty_groups = select(sorted, partition, &groups.ranges, Item::Group)?;

    let group_records = tally(&guilty_groups, partition)?.records_in;
    let probe_records =
        |ranges: &[Range<u64>]| run(&select(&guilty_groups, partition, ranges, Item::Record)?);
    let Narrowed { ranges, failure } = narrow(group_records, &groups.failure, &probe_records)?;
    let guilty = select(&guilty_groups, partition, &ranges, Item::Record)?;

    let mut verdict = verdict(&ranges);
    let group_count = total(&groups.ranges);
    if group_count > 0 {
        verdict += &format!(
            ", of the {} in {}",
            grouped(group_records),
            count(group_count, "group")
        );
    }
    let records = describe_first_records(&guilty, partition)?;
    let ranges = numbers_in_partition(sorted, partition, &groups.ranges, &ranges)?;
    let mut last_record = None;
    guilty.for_each_in(partition, |key, value| {
        last_record = Some(GuiltyRecord {
            key: key.to_vec(),
            value: value.to_vec(),
        });
        Ok(())
    })?;
    let culprit = Culprit {
        verdict,
        records,
        origin: Vec::new(),
        failure,
        ranges,
        last_record,
    };
    Ok((culprit, guilty))
}

/// Turns numbers that count only the records of some groups into numbers that count them all.
fn numbers_in_partition(
    sorted: &SortedRuns,
    partition: usize,
    groups: &[Range<u64>],
    records: &[Range<u64>],
) -> Result<Vec<Range<u64>>> {
    let holds = |ranges: &[Range<u64>], number| ranges.iter().any(|range| range.contains(&number));
    let mut found: Vec<Range<u64>> = Vec::new();
    let mut in_partition = 0;
    let mut in_groups = 0;
    walk(sorted, partition, |group, _, _| {
        if holds(groups, group) {
            if holds(records, in_groups) {
                match found.last_mut() {
                    Some(last) if last.end == in_partition => last.end += 1,
                    _ => found.push(in_partition..in_partition + 1),
                }
            }
            in_groups += 1;
        }
        in_partition += 1;
        Ok(true)
    })?;
    Ok(found)
}

/// A copy of the records of a partition that have these numbers.
pub fn select_records<'a>(
    sorted: &SortedRuns<'a>,
    partition: usize,
    ranges: &[Range<u64>],
) -> Result<SortedRuns<'a>> {
    select(sorted, partition, ranges, Item::Record)
}

/// What the numbers in some ranges count.
#[derive(Clone, Copy)]
enum Item {
    Group,
    Record,
}

/// A copy of some of a partition.
fn select<'a>(
    sorted: &SortedRuns<'a>,
    partition: usize,
    ranges: &[Range<u64>],
    item: Item,
) -> Result<SortedRuns<'a>> {
    let end = ranges.last().map_or(0, |range| range.end);
    let mut collector = Collector::new(sorted.shuffle);
    let mut record = 0;
    walk(sorted, partition, |group, key, value| {
        let number = match item {
            Item::Group => group,
            Item::Record => record,
        };
        record += 1;
        if ranges.iter().any(|range| range.contains(&number)) {
            collector.push(key, value)?;
        }
        Ok(number < end)
    })?;
    collector.into_sorted()
}

/// Calls `each` with every record and the number of its group, until it returns false.
fn walk(
    sorted: &SortedRuns,
    partition: usize,
    mut each: impl FnMut(u64, &[u8], &[u8]) -> Result<bool>,
) -> Result<()> {
    let mut groups = sorted.groups(&KeyRange::whole(partition))?;
    let mut group = 0;
    while groups.next_group() {
        while groups.next_value() {
            let (key, value) = groups.record();
            if !each(group, key, value)? {
                return Ok(());
            }
        }
        group += 1;
    }
    groups.finish()?;
    Ok(())
}

fn tally(sorted: &SortedRuns, partition: usize) -> Result<Tally> {
    let tally = sorted.groups(&KeyRange::whole(partition))?.finish()?;
    Ok(tally)
}

fn describe_first_records(sorted: &SortedRuns, partition: usize) -> Result<Vec<String>> {
    let record_type = sorted.shuffle.record_type;
    let mut records = Vec::new();
    walk(sorted, partition, |_, key, value| {
        let key = quote(record_type.key.text(key));
        let value = quote(record_type.value.text(value));
        records.push(format!("key {key}, value {value}"));
        Ok(records.len() < SHOWN_RECORDS)
    })?;
    Ok(records)
}

fn total(ranges: &[Range<u64>]) -> u64 {
    ranges.iter().map(|range| range.end - range.start).sum()
}

fn verdict(ranges: &[Range<u64>]) -> String {
    match total(ranges) {
        0 => {
            "it fails on empty input too, so the fault is in its start or its end, and in no record"
                .to_owned()
        }
        1 => "it fails on this record alone".to_owned(),
        several => format!("it fails on these {} together", count(several, "record")),
    }
}

fn first_few_and_last(ranges: &[Range<u64>]) -> Vec<u64> {
    let all = || ranges.iter().cloned().flatten();
    let mut numbers: Vec<u64> = all().take(SHOWN_RECORDS).collect();
    if let Some(last) = all().next_back()
        && !numbers.contains(&last)
    {
        numbers.push(last);
    }
    numbers
}
