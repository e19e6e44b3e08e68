//! Finds the few records that make a task fail.
//!
//! Halving runs the task on ever smaller stretches, which costs about one more run in all. Only a failure that
//! needs the records before it falls back to the slower search through prefixes.

use std::ops::Range;

use serde::Serialize;

use super::Window;
use crate::error::{Cause, Error, Result, quote};
use crate::read::{Chunk, Reading};
use crate::record::{Batch, Kinds};
use crate::shuffle::{Groups, Shuffle, Sorted, Stretch};
use crate::split::Split;
use crate::task::Outlet;
use crate::units::{count, first_where};

const SHOWN: usize = 5;

#[derive(Serialize)]
pub struct Culprit {
    pub verdict: String,
    /// Each with its file, line and bytes where they are known.
    pub records: Vec<String>,
    /// The task's failure on those records alone.
    pub failure: Error,
    #[serde(skip)]
    pub ranges: Vec<Range<u64>>,
}

/// What stays the same when one bug is hit with other data: how the task ended, and the kind of exception.
fn signature(error: &Error) -> String {
    let last = error.details().iter().rfind(|line| line.starts_with("| ")).and_then(|line| line[2..].split_once(": "));
    let exception = last.map(|(kind, _)| kind).filter(|kind| kind.ends_with("Error") || kind.ends_with("Exception"));
    let ending = error.message().rsplit('`').next().unwrap_or_default().split(['"', ':']).next().unwrap_or_default();
    format!("{} {}", ending.replace(|c: char| c.is_ascii_digit() || c == ',', ""), exception.unwrap_or_default())
}

/// Runs the task on the items in these ranges.
type Probe<'a> = &'a dyn Fn(&[Range<u64>]) -> Result<()>;

fn only(range: Range<u64>) -> Vec<Range<u64>> {
    vec![range]
}

/// The smallest ranges found that fail as `original` did, and their failure. No ranges: it fails on nothing at all.
fn narrow(items: u64, original: &Error, probe: Probe) -> Result<(Vec<Range<u64>>, Error)> {
    let fails = |ranges: &[Range<u64>]| match probe(ranges) {
        Err(error) if error.cause() == Cause::Interrupted => Err(error),
        outcome => Ok(outcome.err().filter(|error| signature(error) == signature(original))),
    };
    let confirmed = |ranges: Vec<Range<u64>>| Ok::<_, Error>(fails(&ranges)?.map(|error| (ranges, error)));
    if let Some(found) = confirmed(Vec::new())? {
        return Ok(found);
    }
    // The first item always goes along, since many scripts take it for a header.
    let with_first = |range: Range<u64>| vec![0..range.start.min(1), range];
    let mut suspects = 0..items;
    while suspects.end - suspects.start > 1 {
        let middle = suspects.start + (suspects.end - suspects.start) / 2;
        if fails(&with_first(suspects.start..middle))?.is_some() {
            suspects.end = middle
        } else {
            suspects.start = middle
        }
    }
    for ranges in [vec![suspects.clone()], with_first(suspects)] {
        if let Some(found) = confirmed(ranges)? {
            return Ok(found);
        }
    }
    let fails_on = |range: Range<u64>| fails(&[range]).is_ok_and(|failure| failure.is_some());
    let end = first_where(1..items, |end| fails_on(0..end));
    let start = first_where(1..end, |start| !fails_on(start..end)) - 1;
    // Both ends are needed, and often nothing between them, as with a repeated id.
    let ends = (end - start > 2).then(|| vec![start..start + 1, end - 1..end]);
    for ranges in ends.into_iter().chain([only(start..end)]) {
        if let Some(found) = confirmed(ranges)? {
            return Ok(found);
        }
    }
    Ok((only(0..items), original.clone()))
}

fn verdict(ranges: &[Range<u64>], noun: &str) -> String {
    match ranges.iter().map(|range| range.end - range.start).sum() {
        0 => "it fails on empty input too, so the fault is in its start or its end, and in no record".to_owned(),
        1 => format!("it fails on this {noun} alone"),
        several => format!("it fails on these {} together", count(several, noun)),
    }
}

/// The first few and the last of the numbers in some ranges.
fn some_of(ranges: &[Range<u64>]) -> Vec<u64> {
    let mut numbers: Vec<_> = ranges.iter().cloned().flatten().take(SHOWN).collect();
    numbers.extend(ranges.last().and_then(|range| range.end.checked_sub(1)).filter(|last| !numbers.contains(last)));
    numbers
}

/// `run` maps a window. It failed with `original` after `offered` records.
pub fn bisect_map(
    split: &Split,
    reading: &Reading,
    offered: u64,
    original: &Error,
    run: impl Fn(&mut Window) -> Result<()>,
) -> Result<Culprit> {
    let (ranges, failure) =
        narrow(offered, original, &|ranges| run(&mut Window::new(split, reading, ranges.iter().cloned())))?;
    let records = some_of(&ranges)
        .into_iter()
        .filter_map(|record| Window::at(split, reading, record, Chunk::describe).transpose());
    Ok(Culprit { verdict: verdict(&ranges, "record"), records: records.collect::<Result<_>>()?, failure, ranges })
}

/// Calls `each` with the number of every record's group, until it returns false.
fn walk(groups: &mut Groups, mut each: impl FnMut(u64, &[u8], &[u8]) -> Result<bool>) -> Result<()> {
    for group in 0.. {
        if !groups.next_group() {
            break;
        }
        while groups.next_value() {
            let (key, value) = groups.record();
            if !each(group, key, value)? {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// A copy of some of a partition: the groups in `ranges`, or the records if `by_record`.
fn select<'a>(sorted: &Sorted<'a>, partition: usize, ranges: &[Range<u64>], by_record: bool) -> Result<Sorted<'a>> {
    let (shuffle, end): (&'a Shuffle, _) = (sorted.shuffle, ranges.last().map_or(0, |range| range.end));
    let (mut collector, mut record) = (shuffle.collector(), 0);
    let mut out = Outlet::new(&mut collector, shuffle.kinds, &shuffle.events);
    walk(&mut sorted.groups(&Stretch::whole(partition))?, |group, key, value| {
        let number = if by_record { record } else { group };
        record += 1;
        if ranges.iter().any(|range| range.contains(&number)) {
            out.push(key, value)?;
        }
        Ok(number < end)
    })?;
    out.finish()?;
    shuffle.seal(collector.take_runs()?, 1)
}

fn describe(kinds: Kinds, key: &[u8], value: &[u8]) -> String {
    format!("key {}, value {}", quote(kinds.0.text(key)), quote(kinds.1.text(value)))
}

/// Narrows a partition to its groups, and those to their records. Returns these too. `run` reduces a partition.
pub fn bisect_reduce<'a>(
    sorted: &Sorted<'a>,
    partition: usize,
    original: &Error,
    run: impl Fn(&Sorted) -> Result<()>,
) -> Result<(Culprit, Sorted<'a>)> {
    let tally = |sorted: &Sorted| Ok::<_, Error>(sorted.groups(&Stretch::whole(partition))?.finish()?.0);
    let (groups, failure) =
        narrow(tally(sorted)?.groups, original, &|ranges| run(&select(sorted, partition, ranges, false)?))?;
    let guilty = select(sorted, partition, &groups, false)?;
    let size = tally(&guilty)?.records_in;
    let (ranges, failure) = narrow(size, &failure, &|ranges| run(&select(&guilty, partition, ranges, true)?))?;
    let (least, mut records) =
        (select(&guilty, partition, &ranges, true)?, Batch::new(sorted.shuffle.kinds, Batch::SMALL));
    walk(&mut least.groups(&Stretch::whole(partition))?, |_, key, value| {
        records.push(key, value);
        Ok(records.len() < SHOWN)
    })?;
    let mut verdict = verdict(&ranges, "record");
    if let groups @ 1.. = groups.iter().map(|range| range.end - range.start).sum() {
        verdict += &format!(", of the {} in {}", crate::units::grouped(size), count(groups, "group"));
    }
    let records = records.iter().map(|(key, value)| describe(records.kinds, key, value)).collect();
    Ok((Culprit { verdict, records, failure, ranges }, least))
}
