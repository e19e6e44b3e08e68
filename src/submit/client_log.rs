//! Reads a job's course from the log of Hadoop's client.

use std::collections::VecDeque;

use crate::error::show;
use crate::event::Counters;
use crate::history::ClusterJob;

const KEPT_LINES: usize = 12;

#[derive(Default)]
pub struct ClientLog {
    pub job: ClusterJob,
    pub maps: usize,
    pub counters: Counters,
    /// The last attempt that failed, and the first line of the reason.
    pub failed_attempt: Option<(String, String)>,
    /// The current group, while counters are being listed.
    group: Option<String>,
    last: VecDeque<String>,
}

impl ClientLog {
    /// False for Java's stack frames, counters and routine lines, which would crowd out the rest.
    pub fn is_printed(line: &str) -> bool {
        !line.starts_with('\t') && !line.contains(" INFO ") && !line.trim().is_empty()
    }

    /// Returns a line for the user, if this one tells of progress.
    pub fn take(&mut self, line: &str) -> Option<String> {
        let after = |marker: &str| line.split_once(marker).map(|(_, rest)| rest.trim());
        if let Some((group, listed)) = self.group.as_mut().zip(line.strip_prefix('\t')) {
            match listed.strip_prefix('\t').and_then(|counter| counter.rsplit_once('=')) {
                Some((name, value)) => self.counters.add(group, name, value.parse().ok()?),
                None => listed.trim().clone_into(group),
            }
            return None;
        }
        self.group = after(": Counters: ").map(|_| String::new());
        if Self::is_printed(line) {
            self.last.push_back(show(line));
            self.last.drain(..self.last.len().saturating_sub(KEPT_LINES));
            if let Some((_, reason)) = self.failed_attempt.as_mut().filter(|(_, reason)| reason.is_empty()) {
                *reason = show(line.trim_start_matches("Error: ").trim_start_matches("java.lang.RuntimeException: "));
            }
        }
        if let Some(maps) = after("number of splits:") {
            self.maps = maps.parse().ok()?;
        } else if let Some(link) = after("The url to track the job: ") {
            self.job.link = Some(link.to_owned());
            return Some(format!("follow it at {link}"));
        } else if let Some(id) = after("Submitting tokens for job: ").or(after("Running job: ")) {
            return self.job.id.replace(id.to_owned()).is_none().then(|| format!("the cluster calls it {id}"));
        } else if let Some(attempt) = after("Task Id : ").and_then(|rest| rest.strip_suffix(", Status : FAILED")) {
            self.failed_attempt = Some((show(attempt), String::new()));
            return Some(format!("{attempt} failed"));
        } else if let Some(task) = after("due to: Task failed ").filter(|_| self.failed_attempt.is_none()) {
            self.failed_attempt = Some((show(task), "the client gives no reason".to_owned()));
        } else if let Some(progress) = after(":  map ") {
            return Some(format!("map {progress}"));
        }
        None
    }

    pub fn last_lines(&self) -> impl Iterator<Item = &String> {
        self.last.iter()
    }
}
