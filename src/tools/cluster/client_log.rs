//! Reads a job's course from the log of Hadoop's client.

use std::collections::VecDeque;

use super::target::parse_state;
use crate::base::counters::Counters;
use crate::base::text::show;
use crate::engine::history::{ClusterJob, State};

const MAX_KEPT_LINES: usize = 12;

/// How far the client has come with a job.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Stage {
    #[default]
    Preparing,
    /// The cluster has taken the job.
    Accepted,
    /// The client waits for the job's end.
    Followed,
}

/// An attempt at a task that failed.
pub struct FailedAttempt {
    pub id: String,
    /// The first line of what the client says of it.
    pub reason: Option<String>,
}

/// What the lines so far have told. Of jobs that a jar runs at once, this is about the newest.
#[derive(Default)]
pub struct ClientLog {
    pub job: ClusterJob,
    pub stage: Stage,
    /// The state in which the job ended.
    pub ending: Option<State>,
    /// The cluster's reason why the job failed or was killed.
    pub reason: Vec<String>,
    /// Every job that was named, and not seen to end.
    pub open_jobs: Vec<String>,
    pub maps: usize,
    pub counters: Counters,
    /// The last one.
    pub failed_attempt: Option<FailedAttempt>,
    /// Whether a task's failure is what ended the job.
    pub blames_task: bool,
    /// The current group, while counters are being listed.
    group: Option<String>,
    /// Whether the lines that follow belong to the reason.
    is_in_reason: bool,
    last_lines: VecDeque<String>,
}

/// What follows the marker in a line.
fn after<'a>(line: &'a str, marker: &str) -> Option<&'a str> {
    let (_, rest) = line.split_once(marker)?;
    Some(rest.trim())
}

/// The job that a line is the news of. YARN's id for it differs only in its first word.
fn announced_job(line: &str) -> Option<String> {
    if let Some(number) = after(line, "Submitted application application_") {
        return Some(format!("job_{}", number.split_whitespace().next()?));
    }
    let id = after(line, "Submitting tokens for job: ").or(after(line, "Running job: "))?;
    Some(id.to_owned())
}

impl ClientLog {
    /// False for Java's stack frames, counters and routine lines, which would crowd out the rest.
    pub fn is_printed(line: &str) -> bool {
        !line.starts_with('\t') && !line.contains(" INFO ") && !line.trim().is_empty()
    }

    /// Whether every job so far has ended, and this line is the first of another.
    pub fn is_followed_by_job(&self, line: &str) -> bool {
        let is_over = self.ending.is_some() && self.open_jobs.is_empty();
        let names_other = announced_job(line).is_some_and(|id| self.job.id != Some(id));
        is_over && (names_other || line.contains("number of splits:"))
    }

    /// Returns a line for the user, if this one tells of progress.
    pub fn take(&mut self, line: &str) -> Option<String> {
        if self.take_counter(line) {
            return None;
        }
        if [" INFO ", " WARN ", " ERROR "]
            .iter()
            .any(|level| line.contains(level))
        {
            self.is_in_reason = false;
        }
        if Self::is_printed(line) {
            self.keep(line);
        }
        self.take_ending(line);
        let note = self.take_news(line);
        if line.contains("Running job: ") {
            self.stage = Stage::Followed;
        } else if line.contains("Submitted application ")
            || line.contains("The url to track the job: ")
        {
            self.stage = Stage::Accepted;
        }
        note
    }

    /// Returns whether the line is part of a list of counters.
    fn take_counter(&mut self, line: &str) -> bool {
        let (Some(group), Some(listed)) = (&mut self.group, line.strip_prefix('\t')) else {
            // Local mode lists each task's counters too, which the job's own list sums.
            let starts_list =
                line.contains(": Counters: ") && !line.contains("Final Counters for ");
            self.group = if starts_list {
                Some(String::new())
            } else {
                None
            };
            return false;
        };
        match listed
            .strip_prefix('\t')
            .and_then(|counter| counter.rsplit_once('='))
        {
            Some((name, value)) => {
                if let Ok(value) = value.parse() {
                    self.counters.add(group, name, value);
                }
            }
            None => listed.trim().clone_into(group),
        }
        true
    }

    /// Keeps a line that may explain a failure.
    fn keep(&mut self, line: &str) {
        if self.is_in_reason && self.reason.len() < MAX_KEPT_LINES {
            self.reason.push(show(line));
            return;
        }
        if self.last_lines.len() == MAX_KEPT_LINES {
            self.last_lines.pop_front();
        }
        self.last_lines.push_back(show(line));
        if let Some(attempt) = &mut self.failed_attempt {
            let reason = line
                .trim_start_matches("Error: ")
                .trim_start_matches("java.lang.RuntimeException: ");
            attempt.reason.get_or_insert_with(|| show(reason));
        }
    }

    fn take_ending(&mut self, line: &str) {
        if let Some(rest) = after(line, " failed with state ") {
            let (state, reason) = rest.split_once(" due to:").unwrap_or((rest, ""));
            self.end(line, parse_state(state).unwrap_or(State::Failed));
            self.take_reason(reason.trim());
        } else if line.contains(" Job job_") && line.ends_with(" completed successfully") {
            self.end(line, State::Succeeded);
        } else if line.contains("StreamJob: Job not successful") && self.ending.is_none() {
            self.ending = Some(State::Failed);
        }
    }

    fn end(&mut self, line: &str, state: State) {
        self.ending = Some(state);
        self.open_jobs
            .retain(|id| !line.split(' ').any(|word| word == id));
    }

    fn take_reason(&mut self, first_line: &str) {
        self.is_in_reason = true;
        self.reason.clear();
        if !matches!(first_line, "" | "NA") {
            self.reason.push(show(first_line));
        }
        if let Some(task) = first_line.strip_prefix("Task failed ") {
            self.blames_task = true;
            self.failed_attempt.get_or_insert(FailedAttempt {
                id: show(task),
                reason: None,
            });
        }
    }

    fn take_news(&mut self, line: &str) -> Option<String> {
        if let Some(maps) = after(line, "number of splits:") {
            self.maps = maps.parse().ok()?;
            return None;
        }
        if let Some(id) = announced_job(line) {
            return self.take_job(id);
        }
        if let Some(link) = after(line, "The url to track the job: ") {
            self.job.link = Some(link.to_owned());
            return Some(format!("follow it at {link}"));
        }
        if let Some(attempt) =
            after(line, "Task Id : ").and_then(|rest| rest.strip_suffix(", Status : FAILED"))
        {
            self.failed_attempt = Some(FailedAttempt {
                id: show(attempt),
                reason: None,
            });
            return Some(format!("{attempt} failed"));
        }
        let progress = after(line, ":  map ")?;
        Some(format!("map {progress}"))
    }

    fn take_job(&mut self, id: String) -> Option<String> {
        if self.job.id.as_ref() == Some(&id) {
            return None;
        }
        let note = format!("the cluster calls it {id}");
        self.open_jobs.push(id.clone());
        self.job.id = Some(id);
        self.stage = Stage::Preparing;
        self.ending = None;
        self.reason.clear();
        self.failed_attempt = None;
        self.blames_task = false;
        Some(note)
    }

    /// The last lines that were neither routine nor part of the reason.
    pub fn last_lines(&self) -> impl Iterator<Item = &String> {
        self.last_lines.iter()
    }
}
