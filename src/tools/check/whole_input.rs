//! Runs the job once on all of its input, if that is quick. A rare record may crash it, and the
//! sample would miss that.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::crash;
use super::lab::job_outcome;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::finding::Finding;
use crate::base::id::{JobId, Phase};
use crate::engine::schedule::{JobRun, map_to_runs, run_job, run_reduces};
use crate::engine::{ChainStep, Session};
use crate::mapreduce::shuffle::SortedRuns;
use crate::mapreduce::split::Split;
use crate::tools::rerun::{Sandbox, SearchedInput, TaskFiling};

/// After this long, the pace so far tells how long the maps would take.
const TIME_TO_JUDGE: Duration = Duration::from_secs(2);
const MAX_MAP_TIME: Duration = Duration::from_secs(8);
const MAX_TIME: Duration = Duration::from_secs(15);
const WATCH_INTERVAL: Duration = Duration::from_millis(100);

/// How the run on the whole input has ended.
pub enum WholeRun {
    Succeeded { tasks: usize },
    Failed(Box<Finding>),
    TooSlow,
}

pub fn run_whole(session: &Session, step: &ChainStep, splits: &[Split]) -> Result<WholeRun> {
    let sandbox = Sandbox::new(session, step, TaskFiling::Linked)?;
    let new_run = || {
        let mut context = step.context(JobId::UNSTAGED, sandbox.dirs.clone());
        context.reporter = Reporter::muted();
        JobRun::new(&step.job, splits, context, &session.resources)
    };
    // A failure stops its run for good, so the search for the record needs another.
    let timed = new_run();
    let search = new_run();

    let Some(mut shuffle) = timed.shuffle()? else {
        let outcome = in_time(&timed, Instant::now(), || run_job(&timed));
        return conclude(&search, None, outcome);
    };
    shuffle.cancel = search.context.cancel.clone();
    let start = Instant::now();
    let runs = match in_time(&timed, start, || map_to_runs(&timed, &shuffle)) {
        Ok(runs) => runs,
        Err(error) => return conclude(&search, None, Err(error)),
    };
    let sorted = SortedRuns::new(&shuffle, runs, timed.resources.threads)?;
    // What a reducer does without keys has an experiment of its own.
    let partitions: Vec<usize> = sorted.partition_bytes().into_keys().collect();
    let outcome = in_time(&timed, start, || run_reduces(&timed, &sorted, &partitions));
    conclude(&search, Some(&sorted), outcome)
}

/// Does some of a run's work, and stops the run if it is too slow.
fn in_time<T>(run: &JobRun, start: Instant, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (is_working, ended) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(|| watch(run, start, ended));
        let outcome = work();
        drop(is_working);
        outcome
    })
}

fn watch(run: &JobRun, start: Instant, ended: Receiver<()>) {
    let total: u64 = run.splits.iter().map(Split::length).sum();
    while ended.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        let elapsed = start.elapsed();
        let share_read = run.reader.bytes_read.load(Ordering::Relaxed) as f64 / total as f64;
        let is_behind = share_read < elapsed.div_duration_f64(MAX_MAP_TIME).min(0.9);
        if elapsed > MAX_TIME || (elapsed > TIME_TO_JUDGE && is_behind) {
            run.context.cancel.cancel();
        }
    }
}

fn conclude(search: &JobRun, sorted: Option<&SortedRuns>, outcome: Result<()>) -> Result<WholeRun> {
    search.context.cancel.check()?;
    if outcome
        .as_ref()
        .is_err_and(|error| error.cause() == Cause::Interrupted)
    {
        return Ok(WholeRun::TooSlow);
    }
    match job_outcome(outcome)? {
        Ok(()) => Ok(WholeRun::Succeeded {
            tasks: search.splits.len() + search.job.reducers,
        }),
        Err(error) => {
            let finding = explain(search, sorted, &error)?;
            Ok(WholeRun::Failed(Box::new(finding)))
        }
    }
}

fn explain(search: &JobRun, sorted: Option<&SortedRuns>, error: &Error) -> Result<Finding> {
    let Some(task) = error.task_id().filter(|_| crash::has_a_record(error)) else {
        return Ok(Finding::of_failure(error));
    };
    let inputs = SearchedInput::all_of(search);
    match (task.phase, sorted) {
        (Phase::Reduce, Some(sorted)) => {
            crash::of_reduce(search, sorted, task.number, &inputs, error)
        }
        _ => crash::of_map(search, search.job, &inputs[task.number], error),
    }
}
