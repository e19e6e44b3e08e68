//! `mr job show`: a job's state, settings, counters and tasks.

use std::cmp::Reverse;
use std::time::Duration;

use serde_json::json;

use crate::base::id::{Phase, TaskId};
use crate::base::units::{self, count, grouped};
use crate::cli::console::STRONG;
use crate::cli::context::Cli;
use crate::cli::render::counter_lines;
use crate::engine::history::TaskReport;
use crate::tools::report::{JobProgress, JobView, TaskEnding, key_name};

/// A job with more tasks than this lists only the first few of each phase.
const MAX_LISTED_TASKS: usize = 20;
/// This many keys are listed by their records, and as many by their bytes.
const MAX_LISTED_KEYS: usize = 3;

pub fn show(cli: &Cli, view: &JobView) {
    let record = &view.record;
    let progress = JobProgress::of(record);
    if cli.options.json {
        let mut document = json!(record);
        document["job"] = json!(record.id);
        document["settings"] = json!(view.settings);
        document["driver_jobs"] = json!(view.driver_jobs);
        document["caveat"] = json!(progress.caveat());
        cli.console.document(document);
        return;
    }
    let state = format!(" {}", record.state.name());
    cli.console
        .out_labelled(STRONG, &record.id.to_string(), state);
    for (name, value) in view.facts() {
        cli.console.out(format!("  {name:<10} {value}"));
    }
    if let Some(caveat) = progress.caveat() {
        cli.console.out(format!("\n{caveat}"));
    }
    let all = cli.options.verbose;
    print_section(cli, "Jobs of this driver", &driver_lines(view));
    print_section(cli, "Settings", &setting_lines(view, all));
    print_section(
        cli,
        progress.counters_title(),
        &counter_lines(&progress.counters(), true),
    );
    print_section(cli, "Tasks", &task_lines(view, &progress, all));
    print_section(cli, "Heaviest keys", &key_lines(view, &progress));
    print_section(cli, "Warnings", &warning_lines(view));
    print_section(cli, "Failure", &failure_lines(view));
}

fn print_section(cli: &Cli, title: &str, lines: &[String]) {
    if lines.is_empty() {
        return;
    }
    let body = format!("\n{}", lines.join("\n"));
    cli.console
        .out_labelled(STRONG, &format!("\n{title}"), body);
}

fn driver_lines(view: &JobView) -> Vec<String> {
    let mut lines = Vec::new();
    for job in &view.driver_jobs {
        let mark = if job.job == view.record.id { '>' } else { ' ' };
        lines.push(format!(
            "{mark}{:>3}  {}  {:<10}{:>9}  {} to {}",
            job.position, job.job, job.state, job.time, job.name, job.output
        ));
    }
    lines
}

fn setting_lines(view: &JobView, all: bool) -> Vec<String> {
    view.settings
        .iter()
        .filter(|setting| all || setting.is_users)
        .map(|setting| {
            format!(
                "  {} = {}  ({})",
                setting.name, setting.value, setting.origin
            )
        })
        .collect()
}

fn task_lines(view: &JobView, progress: &JobProgress, all: bool) -> Vec<String> {
    let tasks = &view.record.statistics.tasks;
    let lists_all = all || tasks.len() <= MAX_LISTED_TASKS;
    let has_partitions = progress.has_partitions();
    let reducers = tasks.iter().filter(|task| task.id.phase == Phase::Reduce);
    let fullest = reducers.min_by_key(|task| Reverse(task.bytes_in));
    let mut lines = Vec::new();
    for task in tasks {
        let ending = progress.ending(task);
        let is_first = task.id.number < MAX_LISTED_TASKS / 2;
        let is_fullest = fullest.is_some_and(|fullest| fullest.id == task.id);
        if lists_all || is_first || is_fullest || ending == TaskEnding::Failed {
            let figures = task_figures(task, ending);
            let input = view.input_of(task, has_partitions);
            let line = format!("  {}{figures}  {input}", task.id);
            lines.push(line.trim_end().to_owned());
        }
    }
    if lines.len() < tasks.len() {
        let others = grouped((tasks.len() - lines.len()) as u64);
        lines.push(format!(
            "  and {others} more; --verbose lists them, and every setting"
        ));
    }
    lines
}

/// A task's time and records. One that did not finish has no count of its records.
fn task_figures(task: &TaskReport, ending: TaskEnding) -> String {
    let time = units::duration(Duration::from_micros(task.end - task.start).as_secs_f64());
    match ending {
        TaskEnding::Finished => {
            let records_in = grouped(task.tally.records_in);
            let records_out = grouped(task.tally.records_out);
            format!("{time:>10}{records_in:>13} in{records_out:>13} out")
        }
        TaskEnding::NotRun => format!("{:>43}", ending.name()),
        TaskEnding::Failed | TaskEnding::Stopped => format!("{time:>10}{:>33}", ending.name()),
    }
}

/// The keys with the most records or the most bytes, each with its reducer.
fn key_lines(view: &JobView, progress: &JobProgress) -> Vec<String> {
    let weights = &view.record.statistics.key_weights;
    let mut by_bytes: Vec<usize> = (0..weights.keys.len()).collect();
    by_bytes.sort_by_key(|index| Reverse(weights.keys[*index].bytes));
    by_bytes.truncate(MAX_LISTED_KEYS);
    let mut lines = Vec::new();
    for (index, heavy) in weights.keys.iter().enumerate() {
        if index < MAX_LISTED_KEYS || by_bytes.contains(&index) {
            let reducer = TaskId::reduce(heavy.reducer);
            let records = count(heavy.records, "record");
            let bytes = units::size(heavy.bytes);
            let name = key_name(heavy);
            lines.push(format!("  {reducer}{records:>22}{bytes:>12}  {name}"));
        }
    }
    if !lines.is_empty() && weights.is_estimate {
        lines.push("  These are estimates, from a sample of what the maps emitted.".to_owned());
    }
    if !lines.is_empty() && !progress.is_complete(Phase::Map) {
        lines.push("  Only maps that finished are counted.".to_owned());
    }
    lines
}

fn warning_lines(view: &JobView) -> Vec<String> {
    let warnings = view.record.warnings.iter();
    warnings
        .map(|warning| format!("  {}", warning.message))
        .collect()
}

fn failure_lines(view: &JobView) -> Vec<String> {
    let Some(error) = &view.record.error else {
        return Vec::new();
    };
    let mut lines = vec![format!("  {error}")];
    for line in error.details().iter().chain(error.next_steps()) {
        lines.push(format!("  {line}"));
    }
    lines
}
