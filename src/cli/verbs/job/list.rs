//! `mr job list`: one line for each job in the history.

use serde_json::json;

use crate::base::text::show;
use crate::base::units::{self, grouped};
use crate::cli::context::Cli;
use crate::cli::render::job_document;
use crate::engine::history::JobRecord;
use crate::tools::report::local_time;

/// The length of a local time without its seconds.
const UP_TO_MINUTES: usize = "2000-01-01 00:00".len();

pub fn list(cli: &Cli) {
    let mut documents = Vec::new();
    let mut lines = vec![row(["JOB", "STATE", "SUBMITTED", "TIME", "MAPS", "NAME"])];
    for group in grouped_by_driver(cli) {
        for record in &group {
            documents.push(job_document(record));
            lines.push(row([
                &record.id.to_string(),
                &record.state.name(),
                &local_time(record.submitted)[..UP_TO_MINUTES],
                &record.seconds().map(units::duration).unwrap_or_default(),
                &grouped(record.maps as u64),
                &name_in_group(record, &group),
            ]));
        }
    }
    cli.answer(json!({ "jobs": documents }), lines.join("\n"));
}

/// The jobs, oldest first. Those of one driver stand together, where the newest of them would.
fn grouped_by_driver(cli: &Cli) -> Vec<Vec<JobRecord>> {
    let mut groups: Vec<Vec<JobRecord>> = Vec::new();
    for folder in cli.session.home.jobs() {
        let Ok(record) = folder.summary() else {
            continue;
        };
        let mut group = match groups
            .iter()
            .position(|group| have_one_driver(&group[0], &record))
        {
            Some(index) => groups.remove(index),
            None => Vec::new(),
        };
        group.push(record);
        group.sort_by_key(|record| record.driver.as_ref().map(|driver| driver.position));
        groups.push(group);
    }
    groups
}

fn have_one_driver(first: &JobRecord, second: &JobRecord) -> bool {
    match (&first.driver, &second.driver) {
        (Some(first), Some(second)) => first.id == second.id,
        _ => false,
    }
}

fn name_in_group(record: &JobRecord, group: &[JobRecord]) -> String {
    let name = show(&record.name);
    match &record.driver {
        // A Java program with one job is that job.
        Some(driver) if group.len() > 1 || driver.command != record.command => {
            format!(
                "{name}  (job {} of {})",
                driver.position,
                show(&driver.command)
            )
        }
        _ => name,
    }
}

fn row([job, state, submitted, time, maps, name]: [&str; 6]) -> String {
    format!("{job:<22}{state:<10}{submitted:<17}{time:>9}{maps:>7}  {name}")
}
