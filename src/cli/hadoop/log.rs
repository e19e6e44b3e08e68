//! A job's events as the lines of Hadoop's client log. Scripts parse them, so there is never
//! colour or a progress bar.

use parking_lot::Mutex;

use crate::base::counters::Counters;
use crate::base::error::{Cause, Error};
use crate::base::event::Event;
use crate::base::id::{JobId, Phase, TaskId};
use crate::cli::console::Console;
use crate::engine::history::now;
use crate::tools::report::local_time;

const JOB: &str = "INFO mapreduce.Job";

/// Prints one line of the log. The `source` is a level and the name of a class of Hadoop's.
pub fn line(console: &Console, source: &str, message: &str) {
    let now = now();
    console.err(format!(
        "{},{:03} {source}: {message}",
        local_time(now),
        now % 1000
    ));
}

pub fn launch_failure(console: &Console, source: &str, error: &Error) {
    let message = format!("Error Launching job : {}", diagnosis(error));
    line(console, source, &message);
}

/// An error as plain lines, which mrjob shows as the probable cause of a failure.
fn diagnosis(error: &Error) -> String {
    let mut lines = vec![error.message().to_owned()];
    lines.extend_from_slice(error.details());
    for step in error.next_steps() {
        lines.push(format!("next: {step}"));
    }
    lines.join("\n")
}

pub fn counter_text(counters: &Counters) -> String {
    let mut text = format!("Counters: {}", counters.iter().count());
    let mut last_group = "";
    for (group, name, value) in counters.iter() {
        if group != last_group {
            text += &format!("\n\t{group}");
            last_group = group;
        }
        text += &format!("\n\t\t{name}={value}");
    }
    text
}

/// Writes the log of one job after another.
#[derive(Default)]
pub struct ClientLogWriter {
    current: Mutex<LoggedJob>,
}

/// What the log has said of the current job.
#[derive(Default)]
struct LoggedJob {
    job: Option<JobId>,
    map: LoggedPhase,
    reduce: LoggedPhase,
}

/// How far a phase has come.
#[derive(Default)]
struct LoggedPhase {
    /// This is at least 1 once the phase has started.
    total_bytes: u64,
    percent: u64,
}

impl LoggedPhase {
    /// The percentage rises in steps of ten up to 90. Only the end of the phase makes it 100.
    fn percent_at(&self, bytes: u64) -> u64 {
        let tenths = u128::from(bytes) * 10 / u128::from(self.total_bytes.max(1));
        10 * tenths.min(9) as u64
    }
}

impl LoggedJob {
    fn progress(&mut self, phase: Phase) -> &mut LoggedPhase {
        match phase {
            Phase::Map => &mut self.map,
            Phase::Reduce => &mut self.reduce,
        }
    }

    fn advance(&mut self, console: &Console, phase: Phase, percent: u64) {
        if percent > self.progress(phase).percent {
            self.progress(phase).percent = percent;
            line(
                console,
                JOB,
                &format!(" map {}% reduce {}%", self.map.percent, self.reduce.percent),
            );
        }
    }

    fn succeeded(&mut self, console: &Console, id: JobId, counters: &Counters) {
        let has_reduced = self.reduce.total_bytes > 0;
        let last_phase = if has_reduced {
            Phase::Reduce
        } else {
            Phase::Map
        };
        self.advance(console, last_phase, 100);
        line(console, JOB, &format!("Job {id} completed successfully"));
        line(console, JOB, &counter_text(counters));
    }

    fn failed(&self, console: &Console, id: JobId, error: &Error) {
        self.task_failed(console, error.task().and_then(TaskId::parse), 0, error);
        let was_killed = error.cause() == Cause::Interrupted;
        let ending = if was_killed { "KILLED" } else { "FAILED" };
        let message = format!("Job {id} failed with state {ending} due to: NA");
        line(console, JOB, &message);
        line(console, JOB, "Counters: 0");
    }

    fn task_failed(&self, console: &Console, task: Option<TaskId>, attempt: u32, error: &Error) {
        let diagnosis = diagnosis(error);
        if let Some(job) = self.job
            && let Some(task) = task
        {
            let attempt = job.attempt(task, attempt);
            let message = format!("Task Id : {attempt}, Status : FAILED\nError: {diagnosis}");
            line(console, JOB, &message);
        } else {
            line(console, "ERROR mapreduce.Job", &diagnosis);
        }
    }
}

fn announce(console: &Console, id: JobId, maps: usize, files: usize) {
    line(
        console,
        "INFO mapred.FileInputFormat",
        &format!("Total input files to process : {files}"),
    );
    line(
        console,
        "INFO mapreduce.JobSubmitter",
        &format!("number of splits:{maps}"),
    );
    line(
        console,
        "INFO mapreduce.JobSubmitter",
        &format!("Submitting tokens for job: {id}"),
    );
    line(console, JOB, &format!("Running job: {id}"));
    line(
        console,
        JOB,
        &format!("Job {id} running in uber mode : false"),
    );
    line(console, JOB, " map 0% reduce 0%");
}

impl ClientLogWriter {
    pub fn narrate(&self, console: &Console, event: &Event) {
        let mut state = self.current.lock();
        match event {
            Event::JobSubmitted { id, maps, files } => {
                *state = LoggedJob {
                    job: Some(*id),
                    ..LoggedJob::default()
                };
                announce(console, *id, *maps, *files);
            }
            Event::PhaseStarted { phase, bytes } => {
                state.progress(*phase).total_bytes = (*bytes).max(1);
                if *phase == Phase::Reduce {
                    state.advance(console, Phase::Map, 100);
                }
            }
            Event::Progress { phase, bytes } => {
                let percent = state.progress(*phase).percent_at(*bytes);
                state.advance(console, *phase, percent);
            }
            Event::Retry {
                task,
                attempt,
                error,
            } => state.task_failed(console, Some(*task), *attempt, error),
            Event::Warning(warning) => line(console, "WARN mr.Job", &warning.message),
            Event::Printed(text) => console.out(text),
            Event::JobSucceeded { id, counters } => state.succeeded(console, *id, counters),
            Event::JobFailed { id, error } => state.failed(console, *id, error),
            Event::Note(text) => line(console, "INFO mr.Job", text),
            Event::Status { .. } => {}
        }
    }
}
