//! `mr job report`: one page, with no script and nothing to fetch. The template escapes every text.

use askama::Template;

use super::chart::Chart;
use super::progress::JobProgress;
use super::skew::SkewCharts;
use super::task_charts::{record_flow, split_sizes, task_times};
use super::timeline::Timeline;
use super::view::JobView;
use crate::base::error::{Error, Result};
use crate::base::id::Phase;
use crate::base::text::show;
use crate::base::units::grouped;
use crate::tools::html::render;

const MAX_RETRIES: usize = 10;
const MAX_LOG_LINES: usize = 40;
const MAX_LINE_LETTERS: usize = 400;

/// What the template shows.
#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    view: &'a JobView,
    state: String,
    timeline: Timeline,
    caveat: Option<String>,
    chart_groups: Vec<ChartGroup>,
    counters_title: &'static str,
    counters: Vec<CounterRow>,
    failures: Vec<FailureSection>,
    /// Each task's name, and the end of its log.
    logs: Vec<(String, String)>,
}

/// The charts under one heading.
struct ChartGroup {
    title: &'static str,
    charts: Vec<Chart>,
}

/// One row of the table of counters. Only the first row of a group names the group.
struct CounterRow {
    group: String,
    name: String,
    value: String,
}

/// An error, with its details and next steps.
struct FailureSection {
    heading: String,
    lines: Vec<String>,
}

impl FailureSection {
    fn new(heading: String, error: &Error) -> Self {
        let lines = error.details().iter().chain(error.next_steps());
        Self {
            heading,
            lines: lines.cloned().collect(),
        }
    }
}

pub fn page(view: &JobView) -> Result<String> {
    let mut logs = Vec::new();
    for (task, log) in &view.logs {
        logs.push((task.to_string(), last_lines(log)));
    }
    let progress = JobProgress::of(&view.record);
    render(&ReportPage {
        view,
        state: view.record.state.name(),
        timeline: Timeline::of(&view.record, &progress),
        caveat: progress.caveat(),
        chart_groups: chart_groups(view, &progress),
        counters_title: progress.counters_title(),
        counters: counter_rows(&progress),
        failures: failures(view),
        logs,
    })
}

/// The charts that have something to show.
fn chart_groups(view: &JobView, progress: &JobProgress) -> Vec<ChartGroup> {
    let record = &view.record;
    let skew = SkewCharts::new(&record.statistics, progress);
    let map_colour = |_| Phase::Map.name().to_owned();
    let reducer_colour = |reducer| skew.colour_of(reducer);
    let maps = ChartGroup {
        title: "Maps",
        charts: vec![
            task_times(record, progress, Phase::Map, map_colour),
            split_sizes(&view.splits),
        ],
    };
    let reducers = ChartGroup {
        title: "Reducers and their keys",
        charts: vec![
            skew.partitions(),
            task_times(record, progress, Phase::Reduce, reducer_colour),
            skew.keys_by_records(),
            skew.keys_by_bytes(),
        ],
    };
    let records = ChartGroup {
        title: "The whole job",
        charts: vec![record_flow(record, progress)],
    };
    let mut groups = vec![records, maps, reducers];
    for group in &mut groups {
        let charts = &mut group.charts;
        charts.retain(|chart| !chart.bars.is_empty() || !chart.notes.is_empty());
    }
    groups.retain(|group| !group.charts.is_empty());
    groups
}

fn counter_rows(progress: &JobProgress) -> Vec<CounterRow> {
    let counters = progress.counters();
    let mut rows = Vec::new();
    let mut last_group = None;
    for (group, name, value) in counters.iter() {
        let heading = if last_group == Some(group) {
            String::new()
        } else {
            show(group)
        };
        rows.push(CounterRow {
            group: heading,
            name: show(name),
            value: grouped(value),
        });
        last_group = Some(group);
    }
    rows
}

fn failures(view: &JobView) -> Vec<FailureSection> {
    let mut sections = Vec::new();
    if let Some(error) = &view.record.error {
        sections.push(FailureSection::new(error.to_string(), error));
    }
    for error in view.record.statistics.retries.iter().take(MAX_RETRIES) {
        sections.push(FailureSection::new(format!("{error} (tried again)"), error));
    }
    sections
}

fn last_lines(log: &str) -> String {
    let mut lines = Vec::new();
    for line in log.lines().rev().take(MAX_LOG_LINES) {
        let start: String = line.chars().take(MAX_LINE_LETTERS).collect();
        lines.push(show(start.replace('\t', "    ")));
    }
    lines.reverse();
    lines.join("\n")
}
