//! The value of `--records`: some of a task's records, by their numbers.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::tools::rerun::Culprit;

/// The word for a task that gets no input at all.
const NONE: &str = "none";

/// Users count records from 1, as in `1,6-9`. The ranges count from 0, and rise.
#[derive(Clone)]
pub struct RecordNumbers(pub Vec<Range<u64>>);

impl RecordNumbers {
    pub fn of(culprit: &Culprit) -> Self {
        Self(culprit.ranges.clone())
    }
}

impl FromStr for RecordNumbers {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut ranges: Vec<Range<u64>> = Vec::new();
        if text == NONE {
            return Ok(Self(ranges));
        }
        for item in text.split(',') {
            let range =
                parse_range(item).ok_or("write numbers from 1, as in 6 or 1,6-9, or none")?;
            if ranges.last().is_some_and(|last| range.start < last.end) {
                return Err("write the numbers in rising order, and each of them once");
            }
            ranges.push(range);
        }
        Ok(Self(ranges))
    }
}

fn parse_range(item: &str) -> Option<Range<u64>> {
    let (first, last) = item.split_once('-').unwrap_or((item, item));
    let start = first.parse::<u64>().ok()?.checked_sub(1)?;
    let end = last.parse().ok()?;
    if start < end { Some(start..end) } else { None }
}

impl fmt::Display for RecordNumbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut items = Vec::new();
        for range in &self.0 {
            match range.end - range.start {
                0 => {}
                1 => items.push(range.end.to_string()),
                _ => items.push(format!("{}-{}", range.start + 1, range.end)),
            }
        }
        if items.is_empty() {
            return f.write_str(NONE);
        }
        f.write_str(&items.join(","))
    }
}
