//! A job's events as the lines of Hadoop's client log, which scripts parse. There is never colour or a bar here.

use parking_lot::Mutex;

use crate::base::counters::Counters;
use crate::base::error::{Cause, Error};
use crate::base::event::Event;
use crate::base::id::{JobId, Phase, TaskId};
use crate::cli::console::Console;

const JOB: &str = "INFO mapreduce.Job";

pub fn line(console: &Console, source: &str, message: &str) {
    let now = crate::engine::history::now();
    console.err(format!(
        "{},{:03} {source}: {message}",
        crate::tools::report::local_time(now),
        now % 1000
    ));
}

/// Plain lines, which mrjob shows as the probable cause of a failure.
pub fn diagnosis(error: &Error) -> String {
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
pub struct Log(Mutex<State>);

/// What the log has said of the current job.
#[derive(Default)]
struct State {
    job: Option<JobId>,
    map: Progress,
    reduce: Progress,
}

/// How far a phase has come.
#[derive(Default)]
struct Progress {
    /// At least 1 once the phase has started.
    total_bytes: u64,
    percent: u64,
}

impl Progress {
    /// In steps of ten, and short of 100, which only the end of the phase brings.
    fn percent_at(&self, bytes: u64) -> u64 {
        let tenths = u128::from(bytes) * 10 / u128::from(self.total_bytes.max(1));
        10 * tenths.min(9) as u64
    }
}

impl State {
    fn progress(&mut self, phase: Phase) -> &mut Progress {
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

    fn task_failed(&self, console: &Console, task: Option<TaskId>, attempt: u32, error: &Error) {
        let (Some(job), Some(task)) = (self.job, task) else {
            return line(console, "ERROR mapreduce.Job", &diagnosis(error));
        };
        let attempt = job.attempt(task, attempt);
        line(
            console,
            JOB,
            &format!(
                "Task Id : {attempt}, Status : FAILED\nError: {}",
                diagnosis(error)
            ),
        );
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

impl Log {
    pub fn narrate(&self, console: &Console, event: &Event) {
        let mut state = self.0.lock();
        match event {
            Event::JobSubmitted { id, maps, files } => {
                *state = State {
                    job: Some(*id),
                    ..State::default()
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
            Event::JobSucceeded { id, counters } => {
                let last = if state.reduce.total_bytes > 0 {
                    Phase::Reduce
                } else {
                    Phase::Map
                };
                state.advance(console, last, 100);
                line(console, JOB, &format!("Job {id} completed successfully"));
                line(console, JOB, &counter_text(counters));
            }
            Event::JobFailed { id, error } => {
                state.task_failed(console, error.task().and_then(TaskId::parse), 0, error);
                let ending = if error.cause() == Cause::Interrupted {
                    "KILLED"
                } else {
                    "FAILED"
                };
                line(
                    console,
                    JOB,
                    &format!("Job {id} failed with state {ending} due to: NA"),
                );
                line(console, JOB, "Counters: 0");
            }
            Event::Status { .. } | Event::Note(_) => {}
        }
    }
}
