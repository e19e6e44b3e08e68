//! `mr job list`: one line for each job in the history.

use serde_json::json;

use crate::base::text::show;
use crate::base::units::{self, grouped};
use crate::cli::context::Cli;
use crate::cli::render::job_document;
use crate::tools::report::local_time;

/// The length of a local time without its seconds.
const UP_TO_MINUTES: usize = "2000-01-01 00:00".len();

pub fn list(cli: &Cli) {
    let mut documents = Vec::new();
    let mut lines = vec![row(["JOB", "STATE", "SUBMITTED", "TIME", "MAPS", "NAME"])];
    for folder in cli.session.home.jobs() {
        let Ok(record) = folder.record() else {
            continue;
        };
        documents.push(job_document(&record));
        lines.push(row([
            &record.id.to_string(),
            &record.state.name(),
            &local_time(record.submitted)[..UP_TO_MINUTES],
            &record.seconds().map(units::duration).unwrap_or_default(),
            &grouped(record.maps as u64),
            &show(&record.name),
        ]));
    }
    cli.answer(json!({ "jobs": documents }), lines.join("\n"));
}

fn row([job, state, submitted, time, maps, name]: [&str; 6]) -> String {
    format!("{job:<22}{state:<10}{submitted:<17}{time:>9}{maps:>7}  {name}")
}
