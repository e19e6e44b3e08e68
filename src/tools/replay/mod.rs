//! `mr replay`: runs one task of a past job again, alone.

mod save;
mod script;

use std::path::Path;

use save::{TaskInput, save};

use super::rerun::{
    Culprit, Window, bisect_map, bisect_reduce, java_order, map_aside, reduce_aside,
};
use crate::base::counters::{Counters, Tally};
use crate::base::error::{Cause, Error, Result};
use crate::base::id::{Phase, TaskId};
use crate::base::units::count;
use crate::engine::schedule::{JobRun, map_to_runs};
use crate::engine::{ChainStep, check_unchanged};
use crate::hadoop::record::Batch;
use crate::mapreduce::map::{MapOutput, run_map};
use crate::mapreduce::reduce::run_reduce;
use crate::mapreduce::shuffle::{Collector, KeyRange, Shuffle, SortedRuns};
use crate::mapreduce::task::{Attempt, ReduceInput, Tap, log_file};

/// One task to run again, and what to do beside that.
pub struct Replay<'a> {
    pub step: &'a ChainStep<'a>,
    pub run: &'a JobRun<'a>,
    pub task: TaskId,
    /// Whether to search for the records that make it fail.
    pub bisect: bool,
    /// A folder for the task's input and a script that runs it.
    pub save: Option<&'a Path>,
}

/// How a replayed task went.
pub struct Replayed {
    pub failure: Option<Error>,
    pub tally: Tally,
    pub counters: Counters,
    pub stderr: Vec<u8>,
    pub culprit: Option<Culprit>,
}

impl Replay<'_> {
    /// Runs the task. `show` gets its output records: for a map with a combiner, the combiner's.
    pub fn run(&self, show: Tap) -> Result<Replayed> {
        self.check_task()?;
        match self.run.shuffle()? {
            Some(shuffle) if self.task.phase == Phase::Reduce => self.replay_reduce(&shuffle, show),
            shuffle => self.replay_map(shuffle.as_ref(), show),
        }
    }

    /// Fails unless the job has this task, and the task's input is as it was.
    fn check_task(&self) -> Result<()> {
        let TaskId { phase, number } = self.task;
        let tasks = match phase {
            Phase::Map => self.run.splits.len(),
            Phase::Reduce => self.run.job.reducers,
        };
        if number >= tasks {
            let message = format!(
                "the job has no task {}; it has {}",
                self.task,
                count(tasks as u64, phase.name())
            );
            return Err(Error::usage(message).advise("mr job show lists the tasks"));
        }
        let needs_all_input = phase == Phase::Reduce || self.run.job.spec.planner.is_some();
        if needs_all_input {
            return check_unchanged(self.run.splits);
        }
        check_unchanged(&self.run.splits[number..=number])
    }

    fn replay_map(&self, shuffle: Option<&Shuffle>, show: Tap) -> Result<Replayed> {
        let run = self.run;
        let split = &run.splits[self.task.number];
        // Without the fold, the records are those that the mapper emitted.
        let context = run.context.unfolded();
        let mut attempt = Attempt::new(&context, self.task, Some(split));
        let mut input = Window::new(split, &run.reader, [Window::ALL]);
        let outcome = self.map(shuffle, &mut attempt, &mut input, show);
        let mut replayed = self.conclude(&attempt, outcome);

        let mut saved_records = vec![Window::ALL];
        if let Some(failure) = self.failure_to_bisect(&replayed) {
            let context = run.context.for_experiment();
            let probe = |window: &mut Window| {
                let mut attempt = Attempt::new(&context, self.task, Some(split));
                map_aside(run.job, shuffle, &mut attempt, window, None)?;
                Ok(())
            };
            let offered = input.into_offered()?;
            let culprit = bisect_map(split, &run.reader, offered, failure, probe)?;
            saved_records = culprit.ranges.clone();
            replayed.culprit = Some(culprit);
        }
        if let Some(folder) = self.save {
            let mut input = Window::new(split, &run.reader, saved_records);
            save(
                self.step,
                &run.attempt(self.task),
                TaskInput::Map(&mut input),
                folder,
            )?;
        }
        Ok(replayed)
    }

    fn map(
        &self,
        shuffle: Option<&Shuffle>,
        attempt: &mut Attempt,
        input: &mut Window,
        show: Tap,
    ) -> Result<()> {
        let job = self.run.job;
        let Some(shuffle) = shuffle else {
            let part = self.run.open_part(self.task, 1, 1);
            run_map(
                job,
                attempt,
                input,
                MapOutput::Part(part.segment(0)),
                Some(show),
            )?;
            return Ok(());
        };
        if job.spec.combiner.is_none() {
            map_aside(job, Some(shuffle), attempt, input, Some(show))?;
            return Ok(());
        }
        let runs = map_aside(job, Some(shuffle), attempt, input, None)?;
        let mut batch = Batch::new(shuffle.record_type, Batch::SMALL);
        SortedRuns::new(shuffle, runs, 1)?.for_each(|_, key, value| {
            batch.push(key, value);
            if batch.is_full() {
                show(&mut batch)?;
                batch.clear();
            }
            Ok(())
        })?;
        show(&mut batch)
    }

    /// A reducer's input is not stored, so all the maps run again first.
    fn replay_reduce(&self, shuffle: &Shuffle, show: Tap) -> Result<Replayed> {
        let run = self.run;
        let threads = run.resources.threads;
        let partition = self.task.number;
        let sorted = SortedRuns::new(shuffle, map_to_runs(run, shuffle)?, threads)?;

        let mut attempt = run.attempt(self.task);
        let input = ReduceInput::new(&sorted, KeyRange::whole(partition), threads);
        let part = run.open_part(self.task, 1, 1);
        let outcome = run_reduce(run.job, &mut attempt, &input, part.segment(0), Some(show));
        let mut replayed = self.conclude(&attempt, outcome);
        if self.failure_to_bisect(&replayed).is_none() && self.save.is_none() {
            return Ok(replayed);
        }

        match java_order(run, &sorted, partition)? {
            None => self.look_into_reduce(sorted, partition, &mut replayed)?,
            Some(order) => {
                let ordered = shuffle.unpartitioned_in(order);
                let mut collector = Collector::new(&ordered);
                sorted.for_each_in(partition, |key, value| collector.push(key, value))?;
                drop(sorted);
                self.look_into_reduce(collector.into_sorted()?, 0, &mut replayed)?;
            }
        }
        Ok(replayed)
    }

    /// Bisects and saves a reducer's input, which is this partition of `sorted`.
    fn look_into_reduce(
        &self,
        mut sorted: SortedRuns,
        partition: usize,
        replayed: &mut Replayed,
    ) -> Result<()> {
        let run = self.run;
        if let Some(failure) = self.failure_to_bisect(replayed) {
            let context = run.context.for_experiment();
            let probe = |some: &SortedRuns| {
                let range = KeyRange::whole(partition);
                let input = ReduceInput::new(some, range, run.resources.threads);
                let mut attempt = Attempt::new(&context, self.task, None);
                reduce_aside(run.job, &mut attempt, &input, None)
            };
            let (culprit, guilty) = bisect_reduce(&sorted, partition, failure, probe)?;
            replayed.culprit = Some(culprit);
            sorted = guilty;
        }
        if let Some(folder) = self.save {
            let input = ReduceInput::new(&sorted, KeyRange::whole(partition), 1);
            let attempt = run.attempt(self.task);
            save(self.step, &attempt, TaskInput::Reduce(&input), folder)?;
        }
        Ok(())
    }

    /// Takes down the attempt's results, before any bisecting adds to the task's log.
    fn conclude(&self, attempt: &Attempt, outcome: Result<()>) -> Replayed {
        let context = attempt.context;
        Replayed {
            failure: outcome.err(),
            tally: attempt.tally,
            counters: context.secrets.mask_counters(&attempt.counters),
            stderr: std::fs::read(log_file(&context.dirs.logs, self.task)).unwrap_or_default(),
            culprit: None,
        }
    }

    fn failure_to_bisect<'r>(&self, replayed: &'r Replayed) -> Option<&'r Error> {
        match &replayed.failure {
            Some(failure) if self.bisect && failure.cause() == Cause::TaskFailed => Some(failure),
            _ => None,
        }
    }
}
