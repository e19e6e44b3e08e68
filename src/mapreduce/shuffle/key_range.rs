//! Cuts a partition into key ranges, so that several workers can merge it at once.
//!
//! The borders are keys sampled from the runs. A worker then finds its range in every run by a
//! binary search, and merges only that.

use std::ops::Range;

use super::cursor::Cursor;
use super::plan::Shuffle;
use super::prefix::leading_bytes;
use super::run::Run;
use super::wrapped::Wrapped;
use crate::base::error::Result;
use crate::base::units::KIB;

/// With several key ranges each, the workers finish together even if some ranges are slow.
const KEY_RANGES_PER_WORKER: u64 = 4;
const MIN_KEY_RANGE_BYTES: u64 = 256 * KIB as u64;
const SAMPLES_PER_KEY_RANGE: u64 = 24;
/// Any prefix of a key is as good a border as the key, so long ones are cut.
const MAX_BORDER_BYTES: usize = 512;
/// A buffer of this size holds most records.
const PEEK_BYTES: usize = 256;
/// 2⁶⁴ divided by the golden ratio. Its multiples look random, but are the same in every job.
const SCATTER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The sort keys of one partition from `from` up to, but without, `until`.
///
/// A border is never longer than the part of a sort key that decides its group. So all the keys of
/// a group compare alike with it, and it never cuts a group.
#[derive(Clone, Default)]
pub struct KeyRange {
    pub partition: usize,
    /// `None` stands for the start of the partition.
    from: Option<Vec<u8>>,
    /// `None` stands for the end of the partition. Otherwise it is greater than `from`.
    until: Option<Vec<u8>>,
}

impl KeyRange {
    pub fn whole(partition: usize) -> Self {
        Self {
            partition,
            from: None,
            until: None,
        }
    }

    /// Where the records of this key range lie in a run.
    pub(super) fn span_in(&self, run: &Run) -> Result<Range<u64>> {
        let mut span = run.span(self.partition);
        if let Some(from) = &self.from {
            span.start = first_at_least(run, &span, from)?;
        }
        if let Some(until) = &self.until {
            span.end = first_at_least(run, &span, until)?;
        }
        Ok(span)
    }
}

/// Key ranges of about equal size, in order, which together are the whole partition.
pub fn cut_partition(
    shuffle: &Shuffle,
    runs: &[Run],
    partition: usize,
    workers: usize,
) -> Result<Vec<KeyRange>> {
    let bytes: u64 = runs.iter().map(|run| run.bytes(partition)).sum();
    // Finding a border reads half a stride of each run, and a key range has to be worth that.
    let min_bytes = 2 * runs.iter().map(|run| run.stride).sum::<u64>();
    // A worker should be able to hold a key range's output until its turn to write comes.
    let max_bytes = shuffle.segment_bytes() as u64 / 2;
    let share = bytes / (KEY_RANGES_PER_WORKER * workers as u64);
    let wanted = share.max(MIN_KEY_RANGE_BYTES).min(max_bytes).max(min_bytes);
    if workers == 1 || bytes < 2 * wanted {
        return Ok(vec![KeyRange::whole(partition)]);
    }

    let mut samples = sample_borders(shuffle, runs, partition, wanted / SAMPLES_PER_KEY_RANGE)?;
    samples.sort_unstable();
    let count = (bytes / wanted) as usize;
    let mut borders = Vec::new();
    for number in 1..count {
        borders.push(samples[number * samples.len() / count].clone());
    }
    borders.dedup();
    Ok(between_borders(partition, borders))
}

fn between_borders(partition: usize, borders: Vec<Vec<u8>>) -> Vec<KeyRange> {
    let mut key_ranges = Vec::new();
    let mut from = None;
    for border in borders {
        let until = Some(border);
        debug_assert!(from < until);
        key_ranges.push(KeyRange {
            partition,
            from,
            until: until.clone(),
        });
        from = until;
    }
    key_ranges.push(KeyRange {
        partition,
        from,
        until: None,
    });
    key_ranges
}

/// One possible border for every `gap` bytes of the partition, as if its runs lay end to end.
fn sample_borders(
    shuffle: &Shuffle,
    runs: &[Run],
    partition: usize,
    gap: u64,
) -> Result<Vec<Vec<u8>>> {
    let mut samples = Vec::new();
    let mut bytes_before = 0;
    let mut number = 0;
    for run in runs {
        let span = run.span(partition);
        let marks = run.marks_in(&span);
        let bytes_after = bytes_before + (span.end - span.start);
        while number * gap < bytes_after {
            // Evenly spaced samples would fall on the same keys in every run.
            let jitter = number.wrapping_mul(SCATTER).swap_bytes() % gap;
            let offset = span.start + (number * gap - bytes_before) + jitter;
            let earlier_marks = &marks[..marks.partition_point(|mark| mark.offset <= offset)];
            let start = earlier_marks.last().map_or(span.start, |mark| mark.offset);
            samples.push(border_at(shuffle, run, start..span.end)?);
            number += 1;
        }
        bytes_before = bytes_after;
    }
    Ok(samples)
}

/// A border just before the group of the span's first record.
fn border_at(shuffle: &Shuffle, run: &Run, span: Range<u64>) -> Result<Vec<u8>> {
    let cursor = peek(run, span)?;
    let group_length = if shuffle.is_wrapped() {
        Wrapped::parse(cursor.value()).group_length
    } else {
        shuffle.order.group_width.unwrap_or(cursor.key().len())
    };
    Ok(cursor.key()[..group_length.min(MAX_BORDER_BYTES)].to_vec())
}

/// A cursor on the first record of a span.
fn peek(run: &Run, span: Range<u64>) -> Result<Cursor<'_>> {
    let mut cursor = Cursor::new(run, span, PEEK_BYTES);
    cursor.step()?;
    Ok(cursor)
}

/// The offset of the first record in `span` whose key is at least `border`, or the span's end.
fn first_at_least(run: &Run, span: &Range<u64>, border: &[u8]) -> Result<u64> {
    // A binary search finds the last mark whose key is below the border.
    let mut marks = run.marks_in(span);
    let mut offset = span.start;
    while !marks.is_empty() {
        let middle = marks.len() / 2;
        let mark = &marks[middle];
        let mut order = mark.leading_bytes.cmp(&leading_bytes(border));
        if order.is_eq() {
            order = peek(run, mark.offset..span.end)?.key().cmp(border);
        }
        if order.is_lt() {
            offset = mark.offset;
            marks = &marks[middle + 1..];
        } else {
            marks = &marks[..middle];
        }
    }
    // The record is at most about one stride further on.
    let mut cursor = Cursor::new(run, offset..span.end, run.stride as usize + PEEK_BYTES);
    while cursor.step()?.is_some() && cursor.key() < border {
        offset += cursor.whole().len() as u64;
    }
    Ok(offset)
}
