//! `hadoop job` and `mapred job`, answered from the history.

use super::log::counter_text;
use crate::cli::Cli;
use crate::error::Result;
use crate::history::{Record, State};

fn state_name(record: &Record) -> String {
    if record.state == State::Staged { "PREP".to_owned() } else { record.state.name().to_uppercase() }
}

impl Cli<'_> {
    pub(super) fn hadoop_job(&self, words: &[String]) -> Result<u8> {
        let (home, console) = (&self.session.home, self.console);
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        if let ["-list", which @ ..] = &words[..] {
            let records = home.jobs().into_iter().filter_map(|job| job.record().ok());
            let listed: Vec<_> = records.filter(|record| which == ["all"] || !record.state.is_over()).collect();
            console.out(format!("Total jobs:{}\nJobId\tJobName\tState\tStartTime\tUserName\tQueue", listed.len()));
            listed.iter().for_each(|job| {
                console.out(format!(
                    "{}\t{}\t{}\t{}\t{}\t{}",
                    job.id,
                    job.name,
                    state_name(job),
                    job.submitted,
                    job.user,
                    job.queue
                ))
            });
            return Ok(0);
        }
        let ([action @ ("-status" | "-kill"), id] | [action @ "-counter", id, _, _]) = words[..] else {
            console
                .err("Usage: job -list [all] | -status <job-id> | -kill <job-id> | -counter <job-id> <group> <name>");
            return Ok(255);
        };
        let Ok(folder) = home.find(Some(id), |_| true) else {
            console.out(format!("Could not find job {id}"));
            return Ok(255);
        };
        let record = folder.record()?;
        let counters = &record.statistics.counters;
        console.out(match action {
            "-counter" => counters.get(words[2], words[3]).to_string(),
            "-kill" if record.state.is_over() => {
                format!("Could not kill the job {id}, as it has already {}.", record.state.name())
            }
            "-kill" => self.kill(folder).map(|_| format!("Killed job {id}"))?,
            _ => {
                let (maps, reducers, state) = (record.maps, record.reducers, state_name(&record));
                format!(
                    "\nJob: {id}\nNumber of maps: {maps}\nNumber of reduces: {reducers}\nJob state: {state}\n{}",
                    counter_text(counters)
                )
            }
        });
        Ok(0)
    }
}
