//! A job's events as the lines of Hadoop's client log, which scripts parse. There is never colour or a bar here.

use parking_lot::Mutex;

use crate::cli::console::Console;
use crate::error::{Cause, Error};
use crate::event::{Counters, Event, JobId, Phase, TaskId};

const JOB: &str = "INFO mapreduce.Job";

pub fn line(console: &Console, source: &str, message: &str) {
    let now = crate::history::now();
    console.err(format!("{},{:03} {source}: {message}", crate::report::local_time(now), now % 1000));
}

/// Plain lines, which mrjob shows as the probable cause of a failure.
pub fn diagnosis(error: &Error) -> String {
    let steps = error.next_steps().iter().map(|step| format!("next: {step}"));
    [error.message().to_owned()]
        .into_iter()
        .chain(error.details().iter().cloned())
        .chain(steps)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn counter_text(counters: &Counters) -> String {
    let (mut text, mut last_group) = (format!("Counters: {}", counters.iter().count()), "");
    for (group, name, value) in counters.iter() {
        if std::mem::replace(&mut last_group, group) != group {
            text += &format!("\n\t{group}");
        }
        text += &format!("\n\t\t{name}={value}");
    }
    text
}

#[derive(Default)]
pub struct Log(Mutex<State>);

#[derive(Default)]
struct State {
    job: Option<JobId>,
    /// The bytes of the map and the reduce phase, and how far each has come in percent.
    totals: [u64; 2],
    percent: [u64; 2],
}

impl State {
    fn advance(&mut self, console: &Console, phase: Phase, percent: u64) {
        if percent > self.percent[phase as usize] {
            self.percent[phase as usize] = percent;
            line(console, JOB, &format!(" map {}% reduce {}%", self.percent[0], self.percent[1]));
        }
    }

    fn task_failed(&self, console: &Console, task: Option<TaskId>, attempt: u32, error: &Error) {
        match self.job.zip(task) {
            Some((job, task)) => line(
                console,
                JOB,
                &format!("Task Id : {}, Status : FAILED\nError: {}", job.attempt(task, attempt), diagnosis(error)),
            ),
            None => line(console, "ERROR mapreduce.Job", &diagnosis(error)),
        }
    }
}

impl Log {
    pub fn narrate(&self, console: &Console, event: &Event) {
        let mut state = self.0.lock();
        match event {
            Event::JobSubmitted { id, maps, files } => {
                *state = State { job: Some(*id), ..State::default() };
                line(console, "INFO mapred.FileInputFormat", &format!("Total input files to process : {files}"));
                line(console, "INFO mapreduce.JobSubmitter", &format!("number of splits:{maps}"));
                line(console, "INFO mapreduce.JobSubmitter", &format!("Submitting tokens for job: {id}"));
                for message in [
                    format!("Running job: {id}"),
                    format!("Job {id} running in uber mode : false"),
                    " map 0% reduce 0%".to_owned(),
                ] {
                    line(console, JOB, &message);
                }
            }
            Event::PhaseStarted { phase, bytes } => {
                state.totals[*phase as usize] = (*bytes).max(1);
                state.advance(console, Phase::Map, if *phase == Phase::Reduce { 100 } else { 0 });
            }
            Event::Progress { phase, bytes } => {
                let tenths = (u128::from(*bytes) * 10 / u128::from(state.totals[*phase as usize].max(1))).min(9);
                state.advance(console, *phase, 10 * tenths as u64);
            }
            Event::Retry { task, attempt, error } => state.task_failed(console, Some(*task), *attempt, error),
            Event::Warning(warning) => line(console, "WARN mr.Job", &warning.message),
            Event::Printed(text) => console.out(text),
            Event::JobSucceeded { id, counters } => {
                let last = if state.totals[Phase::Reduce as usize] > 0 { Phase::Reduce } else { Phase::Map };
                state.advance(console, last, 100);
                line(console, JOB, &format!("Job {id} completed successfully"));
                line(console, JOB, &counter_text(counters));
            }
            Event::JobFailed { id, error } => {
                state.task_failed(console, error.task().and_then(TaskId::parse), 0, error);
                let ending = if error.cause() == Cause::Interrupted { "KILLED" } else { "FAILED" };
                line(console, JOB, &format!("Job {id} failed with state {ending} due to: NA"));
                line(console, JOB, "Counters: 0");
            }
            Event::Step { .. } | Event::Status { .. } | Event::Note(_) => {}
        }
    }
}
