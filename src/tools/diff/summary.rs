//! Groups the lines without a partner by their keys, counts them, and keeps the first few.

use serde::Serialize;

use super::input::{PerSide, Side};
use crate::base::error::Result;
use crate::base::parallel;
use crate::mapreduce::shuffle::{Collector, Groups, SortedRuns};

/// How many lines of each side are kept for one key.
const MAX_SHOWN_LINES: usize = 3;

/// How a key differs.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeyChange {
    /// Only the first output has lines of it without a partner.
    Missing,
    /// Only the second has.
    Extra,
    /// Both have.
    Changed,
}

/// A key's lines that have no partner.
pub struct KeyDifference {
    pub key: Vec<u8>,
    pub change: KeyChange,
    pub counts: PerSide<u64>,
    /// The first few of them, in byte order.
    pub lines: PerSide<Vec<Vec<u8>>>,
}

/// How many keys differ in each way.
#[derive(Clone, Copy, Default, Serialize)]
pub struct KeyTotals {
    pub missing: u64,
    pub extra: u64,
    pub changed: u64,
}

impl KeyTotals {
    pub fn all(self) -> u64 {
        self.missing + self.extra + self.changed
    }
}

/// The result of a comparison.
#[derive(Default)]
pub struct DiffSummary {
    pub lines: PerSide<u64>,
    pub unpaired_lines: PerSide<u64>,
    pub keys: KeyTotals,
    /// The first keys that differ, in byte order.
    pub differences: Vec<KeyDifference>,
}

impl DiffSummary {
    pub(super) fn of_equal(lines: PerSide<u64>) -> Self {
        Self {
            lines,
            ..Self::default()
        }
    }

    pub fn is_equal(&self) -> bool {
        self.keys.all() == 0
    }

    /// Adds the summary of some later keys.
    fn append(&mut self, later: Self) {
        for side in Side::BOTH {
            self.unpaired_lines[side] += later.unpaired_lines[side];
        }
        self.keys.missing += later.keys.missing;
        self.keys.extra += later.keys.extra;
        self.keys.changed += later.keys.changed;
        self.differences.extend(later.differences);
    }

    /// Adds the key whose group has just been entered.
    fn add_group(&mut self, groups: &mut Groups, is_shown: bool) {
        let mut key = Vec::new();
        let mut counts = PerSide::<u64>::default();
        let mut lines = PerSide::<Vec<Vec<u8>>>::default();
        while groups.next_value() {
            let (own_key, value) = groups.record();
            let side = Side::BOTH[usize::from(value[0])];
            counts[side] += 1;
            self.unpaired_lines[side] += 1;
            if is_shown {
                own_key.clone_into(&mut key);
                lines[side].push([own_key, &value[1..]].concat());
                lines[side].sort_unstable();
                lines[side].truncate(MAX_SHOWN_LINES);
            }
        }
        let change = if counts.second == 0 {
            self.keys.missing += 1;
            KeyChange::Missing
        } else if counts.first == 0 {
            self.keys.extra += 1;
            KeyChange::Extra
        } else {
            self.keys.changed += 1;
            KeyChange::Changed
        };
        if is_shown {
            self.differences.push(KeyDifference {
                key,
                change,
                counts,
                lines,
            });
        }
    }
}

/// Sends a line to be sorted by its key. The value is the side, and then the rest of the line.
pub fn push_unpaired(collector: &mut Collector, side: Side, line: &[u8]) -> Result<()> {
    let key_length = memchr::memchr(b'\t', line).unwrap_or(line.len());
    let (key, rest) = line.split_at(key_length);
    collector.push(key, &[&[side as u8], rest].concat())
}

pub fn summarise(unpaired: &SortedRuns, shown_keys: usize, workers: usize) -> Result<DiffSummary> {
    let parts = parallel::map(workers, unpaired.key_ranges(0, workers)?, |key_range| {
        let mut part = DiffSummary::default();
        let mut groups = unpaired.groups(&key_range)?;
        while groups.next_group() {
            part.add_group(&mut groups, part.differences.len() < shown_keys);
        }
        groups.finish()?;
        Ok(part)
    })?;
    let mut summary = DiffSummary::default();
    for part in parts {
        summary.append(part);
        summary.differences.truncate(shown_keys);
    }
    Ok(summary)
}
