//! The charts of a job's records, splits and task times.

use super::chart::{Bar, Chart};
use super::progress::{JobProgress, TaskEnding};
use super::timeline::show_microseconds;
use crate::base::counters::names;
use crate::base::id::Phase;
use crate::base::units::{count, grouped, size};
use crate::engine::history::{JobRecord, TaskReport};
use crate::mapreduce::split::{FileRange, Split};

pub fn record_flow(record: &JobRecord, progress: &JobProgress) -> Chart {
    let mut counters = vec![
        (names::MAP_INPUT, Phase::Map),
        (names::MAP_OUTPUT, Phase::Map),
    ];
    let value_of = |name| record.statistics.counters.framework(name);
    if value_of(names::COMBINE_OUTPUT) > 0 {
        counters.push((names::COMBINE_OUTPUT, Phase::Map));
    }
    if record.reducers > 0 || value_of(names::REDUCE_INPUT) > 0 {
        counters.push((names::REDUCE_INPUT, Phase::Reduce));
        counters.push((names::REDUCE_GROUPS, Phase::Reduce));
        counters.push((names::REDUCE_OUTPUT, Phase::Reduce));
    }
    let mut bars = Vec::new();
    for (name, phase) in counters {
        let mut bar = Bar::new(name, value_of(name), phase.name());
        bar.is_partial = !progress.is_complete(phase);
        bars.push(bar);
    }
    if bars.iter().all(|bar| bar.is_partial && bar.value == 0) {
        bars.clear();
    }
    Chart::new("Records through the phases", bars, grouped)
}

/// A task's bar, which says so if the task did not finish.
pub fn task_bar(task: &TaskReport, value: u64, progress: &JobProgress) -> Bar {
    let phase = task.id.phase;
    let label = match phase {
        Phase::Map => format!("m{}", task.id.number),
        Phase::Reduce => format!("r{}", task.id.number),
    };
    let mut bar = Bar::new(label, value, phase.name());
    let ending = progress.ending(task);
    if ending != TaskEnding::Finished {
        bar.ending = ending.name();
    }
    bar.is_pinned = ending == TaskEnding::Failed;
    bar
}

/// This chart names the slowest tasks of a phase, which the timeline cannot do among thousands.
pub fn task_times(
    record: &JobRecord,
    progress: &JobProgress,
    phase: Phase,
    colour_of: impl Fn(usize) -> String,
) -> Chart {
    let mut bars = Vec::new();
    for task in &record.statistics.tasks {
        if task.id.phase == phase && task.attempts > 0 {
            let mut bar = task_bar(task, task.end - task.start, progress);
            bar.colour = colour_of(task.id.number);
            bar.is_partial = progress.ending(task) == TaskEnding::Stopped;
            bars.push(bar);
        }
    }
    let title = match phase {
        Phase::Map => "Time of each map",
        Phase::Reduce => "Time of each reducer",
    };
    Chart::new(title, bars, show_microseconds)
}

pub fn split_sizes(splits: &[Split]) -> Chart {
    let mut bars = Vec::new();
    for (map, split) in splits.iter().enumerate() {
        let label = format!("m{map}: {split}");
        bars.push(Bar::new(label, split.length(), Phase::Map.name()));
    }
    let mut ranges = splits.iter().flat_map(|split| &split.ranges);
    if ranges.any(FileRange::is_rows) {
        return Chart::new("Splits", bars, |rows| count(rows, "row"));
    }
    Chart::new("Splits", bars, size)
}
