//! `mr job report`: one page, with no script and nothing to fetch. The template escapes every text.

use askama::Template;

use super::JobView;
use crate::base::counters::names;
use crate::base::error::{Error, Result};
use crate::base::id::Phase;
use crate::base::text::show;
use crate::base::units;
use crate::base::units::grouped;
use crate::engine::history::TaskReport;

const MAX_BARS: usize = 10;
const MAX_TIMELINE_ROWS: usize = 64;
const LOG_LINES: usize = 40;

struct Bar {
    label: String,
    value: String,
    percent: f64,
    class: &'static str,
}

struct Chart {
    title: &'static str,
    note: String,
    bars: Vec<Bar>,
}

impl Chart {
    /// Of many bars, it keeps the largest.
    fn new(
        title: &'static str,
        class: &'static str,
        mut bars: Vec<(String, u64)>,
        shown: fn(u64) -> String,
    ) -> Self {
        let mut note = String::new();
        if bars.len() > MAX_BARS {
            bars.sort_by_key(|(_, value)| std::cmp::Reverse(*value));
            let (median, least) = (shown(bars[bars.len() / 2].1), shown(bars[bars.len() - 1].1));
            note = format!(
                "The largest {MAX_BARS} of {}; median {median}, least {least}.",
                grouped(bars.len() as u64)
            );
            bars.truncate(MAX_BARS);
        }
        let most = bars
            .iter()
            .map(|(_, value)| *value)
            .max()
            .unwrap_or(0)
            .max(1);
        let bars = bars.into_iter().map(|(label, value)| Bar {
            label,
            value: shown(value),
            percent: 100.0 * value as f64 / most as f64,
            class,
        });
        Self {
            title,
            note,
            bars: bars.collect(),
        }
    }
}

struct Span {
    class: &'static str,
    title: String,
    row: usize,
    left: f64,
    width: f64,
}

struct Failure {
    heading: String,
    lines: Vec<String>,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    view: &'a JobView,
    state: String,
    spans: Vec<Span>,
    rows: usize,
    duration: String,
    charts: Vec<Chart>,
    counters: Vec<[String; 3]>,
    failures: Vec<Failure>,
    logs: Vec<(String, String)>,
}

/// Puts each task on the first row that is free when it starts.
fn timeline(view: &JobView, end: u64) -> Vec<Span> {
    let mut tasks: Vec<&TaskReport> = view
        .record
        .statistics
        .tasks
        .iter()
        .filter(|task| task.attempts > 0)
        .collect();
    tasks.sort_by_key(|task| task.start);
    let (failed, mut free_at) = (view.record.error.as_ref().and_then(Error::task), Vec::new());
    let span = |task: &TaskReport| {
        let row = free_at
            .iter()
            .position(|free| *free <= task.start)
            .unwrap_or(free_at.len() % MAX_TIMELINE_ROWS);
        free_at.resize(free_at.len().max(row + 1), 0);
        free_at[row] = task.end;
        let (time, percent) = (
            units::duration((task.end - task.start) as f64 / 1e6),
            |micros: u64| 100.0 * micros as f64 / end as f64,
        );
        let title = format!(
            "{}: {time}, {} records in, {} out",
            task.id,
            grouped(task.tally.records_in),
            grouped(task.tally.records_out)
        );
        let class = if failed == Some(&task.id.to_string()) {
            "failed"
        } else {
            task.id.phase.name()
        };
        Span {
            class,
            title,
            row,
            left: percent(task.start),
            width: percent(task.end - task.start).max(0.05),
        }
    };
    tasks.into_iter().map(span).collect()
}

/// Among thousands of tasks, the timeline cannot show a straggler's name.
fn slowest_tasks(tasks: &[TaskReport]) -> Chart {
    let ran = tasks.iter().filter(|task| task.attempts > 0);
    let times = ran
        .map(|task| (task.id.to_string(), task.end - task.start))
        .collect();
    let mut chart = Chart::new("Time of each task", "map", times, |micros| {
        units::duration(micros as f64 / 1e6)
    });
    chart
        .bars
        .iter_mut()
        .filter(|bar| bar.label.starts_with('r'))
        .for_each(|bar| bar.class = "reduce");
    chart
}

pub fn page(view: &JobView) -> Result<String> {
    let statistics = &view.record.statistics;
    let stages = [
        names::MAP_INPUT,
        names::MAP_OUTPUT,
        names::COMBINE_OUTPUT,
        names::REDUCE_INPUT,
        names::REDUCE_GROUPS,
        names::REDUCE_OUTPUT,
    ];
    let stages = stages
        .into_iter()
        .map(|name| (name.to_owned(), statistics.counters.framework(name)))
        .enumerate();
    let flow = stages
        .filter(|(index, (_, records))| *index < 2 || *records > 0)
        .map(|(_, stage)| stage)
        .collect();
    let mut flow = Chart::new("Records through the phases", "map", flow, grouped);
    flow.bars
        .iter_mut()
        .filter(|bar| bar.label.starts_with("Reduce"))
        .for_each(|bar| bar.class = "reduce");
    let tasks = |phase| {
        statistics
            .tasks
            .iter()
            .filter(move |task| task.id.phase == phase)
    };
    let splits = view
        .splits
        .iter()
        .enumerate()
        .map(|(number, split)| (format!("m{number}: {split}"), split.length()))
        .collect();
    let mut keys = Chart::new(
        "Heaviest keys",
        "reduce",
        statistics.heaviest_keys.0.clone(),
        grouped,
    );
    keys.note = "By the values that the reducer saw or, where a fold summed them, by their total."
        .to_owned();
    let mut charts = vec![
        flow,
        slowest_tasks(&statistics.tasks),
        Chart::new(
            "Partitions",
            "reduce",
            tasks(Phase::Reduce)
                .map(|task| (task.id.to_string(), task.bytes_in))
                .collect(),
            units::size,
        ),
        keys,
        Chart::new("Splits", "map", splits, units::size),
    ];
    charts.retain(|chart| !chart.bars.is_empty());

    let end = statistics
        .tasks
        .iter()
        .map(|task| task.end)
        .max()
        .unwrap_or(0)
        .max(1);
    let spans = timeline(view, end);
    let failure = |(error, note): (&Error, &str)| Failure {
        heading: format!("{error}{note}"),
        lines: error
            .details()
            .iter()
            .chain(error.next_steps())
            .cloned()
            .collect(),
    };
    let retries = statistics
        .retries
        .iter()
        .take(MAX_BARS)
        .map(|error| (error, " (tried again)"));
    let last_lines = |log: &str| {
        let lines: Vec<_> = log
            .lines()
            .rev()
            .take(LOG_LINES)
            .map(|line| {
                show(
                    line.chars()
                        .take(400)
                        .collect::<String>()
                        .replace('\t', "    "),
                )
            })
            .collect();
        lines.into_iter().rev().collect::<Vec<_>>().join("\n")
    };
    let mut counters: Vec<_> = statistics
        .counters
        .iter()
        .map(|(group, name, value)| [show(group), show(name), grouped(value)])
        .collect();
    for group in counters.chunk_by_mut(|a, b| a[0] == b[0]) {
        group[1..].iter_mut().for_each(|row| row[0].clear());
    }
    crate::tools::html::render(&Page {
        view,
        state: view.record.state.name(),
        rows: spans.iter().map(|span| span.row + 1).max().unwrap_or(0),
        spans,
        duration: units::duration(end as f64 / 1e6),
        charts,
        counters,
        failures: view
            .record
            .error
            .iter()
            .map(|error| (error, ""))
            .chain(retries)
            .map(failure)
            .collect(),
        logs: view
            .logs
            .iter()
            .map(|(task, log)| (task.to_string(), last_lines(log)))
            .collect(),
    })
}
