//! `hadoop job` and `mapred job`, answered from the history.

use super::log::counter_text;
use crate::base::error::Result;
use crate::cli::Cli;
use crate::engine::history::{JobFolder, JobRecord, State};

const USAGE: &str =
    "Usage: job -list [all] | -status <job-id> | -kill <job-id> | -counter <job-id> <group> <name>";

/// Hadoop's -1, as a shell sees it.
const FAILURE: u8 = 255;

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

impl Cli<'_> {
    pub(super) fn hadoop_job(&self, words: &[String]) -> Result<u8> {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let id = match words[..] {
            ["-list", ref which @ ..] => {
                self.hadoop_list(which == ["all"]);
                return Ok(0);
            }
            ["-status" | "-kill", id] | ["-counter", id, _, _] => id,
            _ => {
                self.console.err(USAGE);
                return Ok(FAILURE);
            }
        };
        let Ok(folder) = self.session.home.find(Some(id), |_| true) else {
            self.console.out(format!("Could not find job {id}"));
            return Ok(FAILURE);
        };
        let answer = match words[..] {
            ["-kill", _] => return self.hadoop_kill(id, folder),
            ["-counter", _, group, name] => folder
                .record()?
                .statistics
                .counters
                .get_by_any_name(group, name)
                .to_string(),
            _ => status_text(id, &folder.record()?),
        };
        self.console.out(answer);
        Ok(0)
    }

    fn hadoop_list(&self, all: bool) {
        let records = self
            .session
            .home
            .jobs()
            .into_iter()
            .filter_map(|job| job.record().ok());
        let listed: Vec<_> = records.filter(|record| all || !has_ended(record)).collect();
        self.console.out(format!("Total jobs:{}", listed.len()));
        self.console
            .out("JobId\tJobName\tState\tStartTime\tUserName\tQueue");
        for record in &listed {
            let JobRecord {
                id,
                name,
                submitted,
                user,
                queue,
                ..
            } = record;
            self.console.out(format!(
                "{id}\t{name}\t{}\t{submitted}\t{user}\t{queue}",
                state_name(record)
            ));
        }
    }

    fn hadoop_kill(&self, id: &str, folder: JobFolder) -> Result<u8> {
        let had_ended = has_ended(&folder.record()?);
        let refusal = match self.kill(folder)?.state {
            State::Killed if !had_ended => {
                self.console.out(format!("Killed job {id}"));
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
        self.console.out(refusal);
        Ok(FAILURE)
    }
}
