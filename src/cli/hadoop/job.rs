//! `hadoop job` and `mapred job`, answered from the history.

use super::log::counter_text;
use crate::base::error::Result;
use crate::cli::context::Cli;
use crate::cli::verbs::job::kill::end_job;
use crate::engine::history::{JobFolder, JobRecord, State};

const USAGE: &str = "Usage: job -list [all] | -status <job-id> | -history <job-id> | \
    -kill <job-id> | -counter <job-id> <group> <name>";

/// Hadoop's exit code -1, as a shell sees it.
pub const HADOOP_FAILURE: u8 = 255;

pub fn hadoop_job(cli: &Cli, words: &[String]) -> Result<u8> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words[..] {
        ["-list", ref which @ ..] => {
            list(cli, which == ["all"]);
            Ok(0)
        }
        ["-status" | "-history", id] | ["-history", "all", id] => with_job(cli, id, |folder| {
            cli.console.out(status_text(id, &folder.record()?));
            Ok(0)
        }),
        ["-counter", id, group, name] => with_job(cli, id, |folder| {
            let counters = folder.record()?.statistics.counters;
            cli.console
                .out(counters.get_by_any_name(group, name).to_string());
            Ok(0)
        }),
        ["-kill", id] => with_job(cli, id, |folder| kill(cli, id, folder)),
        _ => {
            cli.console.err(USAGE);
            Ok(HADOOP_FAILURE)
        }
    }
}

/// Gives `work` the job's folder, or says as Hadoop does that there is no such job.
fn with_job(cli: &Cli, id: &str, work: impl FnOnce(JobFolder) -> Result<u8>) -> Result<u8> {
    let Ok(folder) = cli.session.home.find(Some(id), |_| true) else {
        cli.console.out(format!("Could not find job {id}"));
        return Ok(HADOOP_FAILURE);
    };
    work(folder)
}

fn list(cli: &Cli, all: bool) {
    let mut records = Vec::new();
    for folder in cli.session.home.jobs() {
        if let Ok(record) = folder.record()
            && (all || !has_ended(&record))
        {
            records.push(record);
        }
    }
    cli.console.out(format!("Total jobs:{}", records.len()));
    cli.console
        .out("JobId\tJobName\tState\tStartTime\tUserName\tQueue");
    for record in &records {
        let state = state_name(record);
        cli.console.out(format!(
            "{}\t{}\t{state}\t{}\t{}\t{}",
            record.id, record.name, record.submitted, record.user, record.queue
        ));
    }
}

fn kill(cli: &Cli, id: &str, folder: JobFolder) -> Result<u8> {
    let had_ended = has_ended(&folder.record()?);
    let refusal = match end_job(cli, folder)?.state {
        State::Killed if !had_ended => {
            cli.console.out(format!("Killed job {id}"));
            return Ok(0);
        }
        State::Killed => format!("The job {id} has already been killed."),
        State::Failed => {
            format!("Could not mark the job {id} as killed, as it has already failed.")
        }
        other => format!(
            "Could not kill the job {id}, as it has already {}.",
            other.name()
        ),
    };
    cli.console.out(refusal);
    Ok(HADOOP_FAILURE)
}

fn state_name(record: &JobRecord) -> String {
    match record.state {
        State::Staged => "PREP".to_owned(),
        State::Detached => "UNKNOWN".to_owned(),
        other => other.name().to_uppercase(),
    }
}

fn status_text(id: &str, record: &JobRecord) -> String {
    let lines = [
        format!("\nJob: {id}"),
        format!("Number of maps: {}", record.maps),
        format!("Number of reduces: {}", record.reducers),
        format!("Job state: {}", state_name(record)),
        counter_text(&record.statistics.counters),
    ];
    lines.join("\n")
}

fn has_ended(record: &JobRecord) -> bool {
    matches!(
        record.state,
        State::Succeeded | State::Failed | State::Killed
    )
}
