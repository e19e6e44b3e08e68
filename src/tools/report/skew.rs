//! The charts that show skew: each reducer's input, and the heavy keys that make it up. A key has
//! the colour of its reducer.

use std::cmp::Reverse;

use super::chart::{Bar, Chart, MAX_BARS};
use super::progress::JobProgress;
use super::task_charts::task_bar;
use crate::base::id::Phase;
use crate::base::text::show;
use crate::base::units::{count, grouped, size};
use crate::engine::history::Statistics;
use crate::mapreduce::shuffle::HeavyKey;

/// The style sheet has this many colours for reducers. The rest are grey.
const MAX_COLOURS: usize = 6;
/// Under a reducer's bar, a key is cut to this length.
const MAX_NAME_LETTERS: usize = 24;

/// The heavy keys of one job, and their reducers.
pub struct SkewCharts<'a> {
    statistics: &'a Statistics,
    progress: &'a JobProgress<'a>,
    by_records: Vec<&'a HeavyKey>,
    by_bytes: Vec<&'a HeavyKey>,
    /// The reducers that have a colour: those of the heaviest keys.
    coloured: Vec<usize>,
}

impl<'a> SkewCharts<'a> {
    pub fn new(statistics: &'a Statistics, progress: &'a JobProgress<'a>) -> Self {
        let by_records: Vec<_> = statistics.key_weights.keys.iter().collect();
        let mut by_bytes = by_records.clone();
        by_bytes.sort_by_key(|heavy| Reverse(heavy.bytes));
        let mut coloured = Vec::new();
        for (most_records, most_bytes) in by_records.iter().zip(&by_bytes).take(MAX_BARS) {
            for reducer in [most_records.reducer, most_bytes.reducer] {
                if coloured.len() < MAX_COLOURS && !coloured.contains(&reducer) {
                    coloured.push(reducer);
                }
            }
        }
        Self {
            statistics,
            progress,
            by_records,
            by_bytes,
            coloured,
        }
    }

    pub fn colour_of(&self, reducer: usize) -> String {
        match self.coloured.iter().position(|other| *other == reducer) {
            Some(place) => format!("hue{place}"),
            None if self.coloured.is_empty() => Phase::Reduce.name().to_owned(),
            None => "grey".to_owned(),
        }
    }

    pub fn partitions(&self) -> Chart {
        let mut bars = Vec::new();
        for task in &self.statistics.tasks {
            if task.id.phase == Phase::Reduce {
                let reducer = task.id.number;
                let mut bar = task_bar(task, task.bytes_in, self.progress);
                bar.colour = self.colour_of(reducer);
                bar.is_pinned |= self.coloured.contains(&reducer);
                bar.detail = self.heaviest_of(reducer);
                bars.push(bar);
            }
        }
        let mut note = "The bytes that the shuffle had for each reducer, after any combiner.";
        if bars.is_empty() {
            return Chart::new("Partitions", bars, size);
        }
        if !self.progress.has_partitions() {
            bars.clear();
            note = "The job ended before the shuffle, so their sizes are not known.";
        }
        let mut chart = Chart::new("Partitions", bars, size);
        chart.notes.push(note.to_owned());
        chart
    }

    /// Names a reducer's key with the most records, and its key with the most bytes.
    fn heaviest_of(&self, reducer: usize) -> String {
        let first_in =
            |keys: &[&'a HeavyKey]| keys.iter().copied().find(|key| key.reducer == reducer);
        let Some(most_records) = first_in(&self.by_records) else {
            return String::new();
        };
        let mut text = format!("heaviest: {}", with_weights(most_records));
        if let Some(most_bytes) = first_in(&self.by_bytes)
            && most_bytes.bytes > most_records.bytes
        {
            text += &format!("; by bytes: {}", with_weights(most_bytes));
        }
        text
    }

    pub fn keys_by_records(&self) -> Chart {
        let is_estimate = self.statistics.key_weights.is_estimate;
        if self.by_records.is_empty() && !is_estimate {
            return keys_without_reducers(&self.statistics.heaviest_keys);
        }
        let mut bars = Vec::new();
        for heavy in self.by_records.iter().take(MAX_BARS) {
            bars.push(self.key_bar(heavy, heavy.records, &size(heavy.bytes)));
        }
        let mut chart = Chart::new("Heaviest keys", bars, grouped);
        if chart.bars.is_empty() {
            let note = "No key stands out in a sample of the records that the maps emitted.";
            chart.notes.push(note.to_owned());
        } else {
            chart.notes = self.keys_notes("records");
        }
        chart
    }

    pub fn keys_by_bytes(&self) -> Chart {
        let mut bars = Vec::new();
        for heavy in self.by_bytes.iter().take(MAX_BARS) {
            bars.push(self.key_bar(heavy, heavy.bytes, &count(heavy.records, "record")));
        }
        let mut chart = Chart::new("Heaviest keys by bytes", bars, size);
        if !chart.bars.is_empty() {
            chart.notes = self.keys_notes("bytes");
        }
        chart
    }

    fn key_bar(&self, heavy: &HeavyKey, value: u64, other_measure: &str) -> Bar {
        let reducer = heavy.reducer;
        let label = format!("{} → r{reducer}, {other_measure}", key_name(heavy));
        Bar::new(label, value, &self.colour_of(reducer))
    }

    fn keys_notes(&self, measure: &str) -> Vec<String> {
        let mut notes = vec![format!(
            "By the {measure} that the maps emitted, before any combiner. \
             The arrow and the colour give the key's reducer."
        )];
        if self.statistics.key_weights.is_estimate {
            let note = "The figures are estimates, since the job is too large to count every key.";
            notes.push(note.to_owned());
        }
        if !self.progress.is_complete(Phase::Map) {
            notes.push("Only maps that finished are counted.".to_owned());
        }
        notes
    }
}

pub fn key_name(heavy: &HeavyKey) -> String {
    let group = if heavy.is_group { "group of " } else { "" };
    if heavy.key.is_empty() {
        return format!("{group}(the empty key)");
    }
    format!("{group}{}", show(&heavy.key))
}

fn with_weights(heavy: &HeavyKey) -> String {
    let whole = key_name(heavy);
    let mut name: String = whole.chars().take(MAX_NAME_LETTERS).collect();
    if name.len() < whole.len() {
        name.push('…');
    }
    let records = count(heavy.records, "record");
    format!("{name} ({records}, {})", size(heavy.bytes))
}

/// A stored job may have no more than a text and a number for each key.
fn keys_without_reducers(keys: &[(String, u64)]) -> Chart {
    let mut bars = Vec::new();
    for (key, weight) in keys {
        bars.push(Bar::new(key, *weight, Phase::Reduce.name()));
    }
    Chart::new("Heaviest keys", bars, grouped)
}
