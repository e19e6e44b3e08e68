//! `mr replay`: runs one task of a past job again, alone.

pub mod debug;
mod numbers;
mod save;
mod script;

use std::path::Path;
use std::sync::Arc;

pub use numbers::RecordNumbers;
use save::{SavedTask, TaskInput};

use super::rerun::{
    Culprit, OriginSearch, SearchedInput, Window, bisect_map, bisect_reduce, java_order, map_aside,
    reduce_aside, select_records,
};
use crate::base::counters::{Counters, Tally};
use crate::base::error::{Cause, Error, Result};
use crate::base::id::{Phase, TaskId};
use crate::base::units::count;
use crate::base::way_in;
use crate::engine::schedule::{JobRun, map_to_runs};
use crate::engine::{ChainStep, check_unchanged};
use crate::hadoop::record::Batch;
use crate::mapreduce::map::{MapOutput, run_map};
use crate::mapreduce::reduce::run_reduce;
use crate::mapreduce::shuffle::{Collector, KeyRange, Shuffle, SortedRuns};
use crate::mapreduce::task::{Attempt, Context, Debugger, Debugging, ReduceInput, Tap, log_file};
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::study::probes::UNSORTED;
use crate::runtime::jvm::study::vary;

/// One task to run again, and what to do beside that.
pub struct Replay<'a> {
    pub step: &'a ChainStep<'a>,
    pub run: &'a JobRun<'a>,
    pub task: TaskId,
    /// Whether to search for the records that make it fail.
    pub bisect: bool,
    /// A folder for the task's input and a script that runs it.
    pub save: Option<&'a Path>,
    /// The options that the saved script needs to restore the job as this replay has.
    pub restore_options: &'a [String],
    /// The records that the task gets, if not all.
    pub records: Option<&'a RecordNumbers>,
    pub debugger: Option<Arc<dyn Debugger>>,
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
            return Err(Error::usage(message)
                .advise(format!("{} lists the tasks", way_in::command("job show"))));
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
        let mut context = self.task_context(run.context.unfolded());
        if run.job.spec.combiner.is_none() && JavaStudy::of(run.job).is_some() {
            vary(&mut context, UNSORTED, true);
        }
        let mut numbers = self
            .records
            .map_or(vec![Window::ALL], |chosen| chosen.0.clone());
        let mut attempt = Attempt::new(&context, self.task, Some(split));
        let mut input = Window::new(split, &run.reader, numbers.clone());
        let outcome = self.map(shuffle, &mut attempt, &mut input, show);
        let mut replayed = self.conclude(&attempt, outcome);

        if let Some(failure) = self.failure_to_bisect(&replayed) {
            let context = run.context.for_experiment();
            let probe = |window: &mut Window| {
                let mut attempt = Attempt::new(&context, self.task, Some(split));
                map_aside(run.job, shuffle, &mut attempt, window, None)?;
                Ok(())
            };
            let offered = input.into_offered()?;
            let culprit = bisect_map(split, &run.reader, offered, failure, probe)?;
            numbers = culprit.ranges.clone();
            replayed.culprit = Some(culprit);
        }
        if let Some(folder) = self.save {
            let mut input = Window::new(split, &run.reader, numbers);
            self.saved_task(&replayed)
                .save(TaskInput::Map(&mut input), folder)?;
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

        if let Some(RecordNumbers(numbers)) = self.records {
            return self.in_own_order(shuffle, sorted, |sorted, partition| {
                let chosen = select_records(&sorted, partition, numbers)?;
                let mut replayed = self.reduce_partition(&chosen, partition, show);
                self.look_into_reduce(chosen, partition, &mut replayed)?;
                Ok(replayed)
            });
        }
        let mut replayed = self.reduce_partition(&sorted, partition, show);
        if self.failure_to_bisect(&replayed).is_some() || self.save.is_some() {
            self.in_own_order(shuffle, sorted, |sorted, partition| {
                self.look_into_reduce(sorted, partition, &mut replayed)
            })?;
        }
        Ok(replayed)
    }

    fn reduce_partition(&self, sorted: &SortedRuns, partition: usize, show: Tap) -> Replayed {
        let run = self.run;
        let context = self.task_context(run.context.clone());
        let mut attempt = Attempt::new(&context, self.task, None);
        let input = ReduceInput::new(sorted, KeyRange::whole(partition), run.resources.threads);
        let part = run.open_part(self.task, 1, 1);
        let outcome = run_reduce(run.job, &mut attempt, &input, part.segment(0), Some(show));
        self.conclude(&attempt, outcome)
    }

    /// Gives `work` the task's input as a partition of runs that `mr` itself can sort and group.
    fn in_own_order<T>(
        &self,
        shuffle: &Shuffle,
        sorted: SortedRuns,
        work: impl FnOnce(SortedRuns, usize) -> Result<T>,
    ) -> Result<T> {
        let partition = self.task.number;
        let Some(order) = java_order(self.run, &sorted, partition)? else {
            return work(sorted, partition);
        };
        let ordered = shuffle.unpartitioned_in(order);
        let mut collector = Collector::new(&ordered);
        sorted.for_each_in(partition, |key, value| collector.push(key, value))?;
        drop(sorted);
        work(collector.into_sorted()?, 0)
    }

    /// Only the replayed task is debugged, and not those that make its input.
    fn task_context(&self, mut context: Context) -> Context {
        if let Some(debugger) = &self.debugger {
            context.debugging = Debugging::On(Arc::clone(debugger));
        }
        context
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
            let (mut culprit, guilty) = bisect_reduce(&sorted, partition, failure, probe)?;
            if let Some(shuffle) = run.shuffle()?
                && let Some(record) = &culprit.last_record
            {
                let search = OriginSearch::new(run, &shuffle);
                if let Some(origin) = search.find(record, &SearchedInput::all_of(run))? {
                    culprit.origin = origin.evidence;
                }
            }
            replayed.culprit = Some(culprit);
            sorted = guilty;
        }
        if let Some(folder) = self.save {
            let input = ReduceInput::new(&sorted, KeyRange::whole(partition), 1);
            self.saved_task(replayed)
                .save(TaskInput::Reduce(&input), folder)?;
        }
        Ok(())
    }

    fn saved_task(&self, replayed: &Replayed) -> SavedTask<'_> {
        let guilty = replayed.culprit.as_ref().map(RecordNumbers::of);
        let mut options = self.restore_options.to_vec();
        if let Some(numbers) = guilty.as_ref().or(self.records) {
            options.push(format!("--records={numbers}"));
        }
        SavedTask {
            step: self.step,
            attempt: self.run.attempt(self.task),
            options,
        }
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
