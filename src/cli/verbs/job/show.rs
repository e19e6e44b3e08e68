//! `mr job show`: a job's state, settings, counters and tasks.

use std::time::Duration;

use serde_json::json;

use crate::base::units::{self, grouped};
use crate::cli::console::STRONG;
use crate::cli::context::Cli;
use crate::cli::render::counter_lines;
use crate::tools::report::JobView;

/// A job with more tasks than this lists only the first few of each phase.
const MAX_LISTED_TASKS: usize = 20;

pub fn show(cli: &Cli, view: &JobView) {
    let record = &view.record;
    if cli.options.json {
        let mut document = json!(record);
        document["job"] = json!(record.id);
        document["settings"] = json!(view.settings);
        document["driver_jobs"] = json!(view.driver_jobs);
        cli.console.document(document);
        return;
    }
    let state = format!(" {}", record.state.name());
    cli.console
        .out_labelled(STRONG, &record.id.to_string(), state);
    for (name, value) in view.facts() {
        cli.console.out(format!("  {name:<10} {value}"));
    }
    let all = cli.options.verbose;
    print_section(cli, "Jobs of this driver", &driver_lines(view));
    print_section(cli, "Settings", &setting_lines(view, all));
    print_section(
        cli,
        "Counters",
        &counter_lines(&record.statistics.counters, true),
    );
    print_section(cli, "Tasks", &task_lines(view, all));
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

fn task_lines(view: &JobView, all: bool) -> Vec<String> {
    let tasks = &view.record.statistics.tasks;
    let lists_all = all || tasks.len() <= MAX_LISTED_TASKS;
    let mut lines = Vec::new();
    for task in tasks {
        if !lists_all && task.id.number >= MAX_LISTED_TASKS / 2 {
            continue;
        }
        let time = if task.attempts == 0 {
            "not run".to_owned()
        } else {
            units::duration(Duration::from_micros(task.end - task.start).as_secs_f64())
        };
        let records_in = grouped(task.tally.records_in);
        let records_out = grouped(task.tally.records_out);
        let input = view.input_of(task);
        lines.push(format!(
            "  {}{time:>10}{records_in:>13} in{records_out:>13} out  {input}",
            task.id
        ));
    }
    if lines.len() < tasks.len() {
        let others = grouped((tasks.len() - lines.len()) as u64);
        lines.push(format!(
            "  and {others} more; --verbose lists them, and every setting"
        ));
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
