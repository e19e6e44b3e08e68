//! The bar charts on a job's page.

use std::cmp::Reverse;

use super::timeline::show_microseconds;
use super::view::JobView;
use crate::base::counters::names;
use crate::base::id::Phase;
use crate::base::units::{count, grouped, size};
use crate::engine::history::State;
use crate::mapreduce::shuffle::HeavyKey;

const MAX_BARS: usize = 10;

/// One labelled number. Its phase decides its colour.
pub struct Bar {
    pub label: String,
    pub value: u64,
    pub phase: Phase,
}

/// Some bars to one scale.
pub struct Chart {
    pub title: &'static str,
    pub note: String,
    pub bars: Vec<Bar>,
    /// Writes a value with its unit.
    show: fn(u64) -> String,
}

impl Chart {
    /// Of many bars, the chart keeps the largest.
    fn new(title: &'static str, mut bars: Vec<Bar>, show: fn(u64) -> String) -> Self {
        let mut note = String::new();
        if bars.len() > MAX_BARS {
            bars.sort_by_key(|bar| Reverse(bar.value));
            let all = grouped(bars.len() as u64);
            let median = show(bars[bars.len() / 2].value);
            let least = show(bars[bars.len() - 1].value);
            note = format!("The largest {MAX_BARS} of {all}; median {median}, least {least}.");
            bars.truncate(MAX_BARS);
        }
        Self {
            title,
            note,
            bars,
            show,
        }
    }

    pub fn shown(&self, bar: &Bar) -> String {
        (self.show)(bar.value)
    }

    /// A bar's length, as a percentage of the longest.
    pub fn percent(&self, bar: &Bar) -> f64 {
        let max = self.bars.iter().map(|bar| bar.value).max().unwrap_or(0);
        100.0 * bar.value as f64 / max.max(1) as f64
    }
}

/// The charts that have something to show.
pub fn charts(view: &JobView) -> Vec<Chart> {
    let mut charts = vec![
        record_flow(view),
        task_times(view),
        partitions(view),
        heaviest_keys(view),
        heaviest_keys_by_bytes(view),
        splits(view),
    ];
    charts.retain(|chart| !chart.bars.is_empty() || !chart.note.is_empty());
    charts
}

fn record_flow(view: &JobView) -> Chart {
    let counters = [
        (names::MAP_INPUT, Phase::Map),
        (names::MAP_OUTPUT, Phase::Map),
        (names::COMBINE_OUTPUT, Phase::Map),
        (names::REDUCE_INPUT, Phase::Reduce),
        (names::REDUCE_GROUPS, Phase::Reduce),
        (names::REDUCE_OUTPUT, Phase::Reduce),
    ];
    let mut bars = Vec::new();
    for (name, phase) in counters {
        let value = view.record.statistics.counters.framework(name);
        let is_in_every_job = name == names::MAP_INPUT || name == names::MAP_OUTPUT;
        if is_in_every_job || value > 0 {
            bars.push(Bar {
                label: name.to_owned(),
                value,
                phase,
            });
        }
    }
    Chart::new("Records through the phases", bars, grouped)
}

/// This chart names the slowest tasks, which the timeline cannot do among thousands.
fn task_times(view: &JobView) -> Chart {
    let mut bars = Vec::new();
    for task in &view.record.statistics.tasks {
        if task.attempts > 0 {
            bars.push(Bar {
                label: task.id.to_string(),
                value: task.end - task.start,
                phase: task.id.phase,
            });
        }
    }
    Chart::new("Time of each task", bars, show_microseconds)
}

fn partitions(view: &JobView) -> Chart {
    let mut bars = Vec::new();
    for task in &view.record.statistics.tasks {
        if task.id.phase == Phase::Reduce {
            bars.push(Bar {
                label: task.id.to_string(),
                value: task.bytes_in,
                phase: Phase::Reduce,
            });
        }
    }
    Chart::new("Partitions", bars, size)
}

fn heaviest_keys(view: &JobView) -> Chart {
    let statistics = &view.record.statistics;
    let weights = &statistics.key_weights;
    if weights.keys.is_empty() && !weights.is_estimate {
        return keys_without_reducers(&statistics.heaviest_keys);
    }
    let mut bars = Vec::new();
    for heavy in weights.keys.iter().take(MAX_BARS) {
        bars.push(key_bar(heavy, heavy.records, &size(heavy.bytes)));
    }
    let mut chart = Chart::new("Heaviest keys", bars, grouped);
    chart.note = keys_note(view, "records");
    if chart.bars.is_empty() {
        chart.note = "No key stands out in a sample of the records that the maps emitted.".into();
    }
    chart
}

fn heaviest_keys_by_bytes(view: &JobView) -> Chart {
    let mut bars = Vec::new();
    for heavy in &view.record.statistics.key_weights.keys {
        bars.push(key_bar(heavy, heavy.bytes, &count(heavy.records, "record")));
    }
    bars.sort_by_key(|bar| Reverse(bar.value));
    bars.truncate(MAX_BARS);
    let mut chart = Chart::new("Heaviest keys by bytes", bars, size);
    if !chart.bars.is_empty() {
        chart.note = keys_note(view, "bytes");
    }
    chart
}

/// A stored job may have no more than a text and a number for each key.
fn keys_without_reducers(keys: &[(String, u64)]) -> Chart {
    let mut bars = Vec::new();
    for (key, weight) in keys {
        bars.push(Bar {
            label: key.clone(),
            value: *weight,
            phase: Phase::Reduce,
        });
    }
    Chart::new("Heaviest keys", bars, grouped)
}

fn key_bar(heavy: &HeavyKey, value: u64, other_measure: &str) -> Bar {
    let group = if heavy.is_group { "group of " } else { "" };
    let reducer = heavy.reducer;
    Bar {
        label: format!("{group}{} → r{reducer}, {other_measure}", heavy.key),
        value,
        phase: Phase::Reduce,
    }
}

fn keys_note(view: &JobView, measure: &str) -> String {
    let mut note = format!(
        "By the {measure} that the maps emitted, before any combiner. \
         The arrow points to the key's reducer."
    );
    if view.record.statistics.key_weights.is_estimate {
        note += " The figures are estimates, since the job is too large to count every key.";
    }
    if view.record.state != State::Succeeded {
        note += " Only maps that finished are counted.";
    }
    note
}

fn splits(view: &JobView) -> Chart {
    let mut bars = Vec::new();
    for (map, split) in view.splits.iter().enumerate() {
        bars.push(Bar {
            label: format!("m{map}: {split}"),
            value: split.length(),
            phase: Phase::Map,
        });
    }
    Chart::new("Splits", bars, size)
}
