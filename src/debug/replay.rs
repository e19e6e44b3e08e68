//! Runs one task of a past job again, alone.

use std::path::Path;

use super::Window;
use super::bisect::{Culprit, bisect_map, bisect_reduce};
use super::save::{self, Input};
use crate::engine::{Runner, check_unchanged};
use crate::error::{Cause, Error, Result};
use crate::event::{Counters, Phase, Tally, TaskId};
use crate::parallel::guarded;
use crate::record::{Batch, Sink};
use crate::shuffle::{Shuffle, Sorted, Stretch};
use crate::task::{Feed, Task};

pub struct Replay<'a> {
    pub runner: &'a Runner<'a>,
    pub id: TaskId,
    pub bisect: bool,
    pub save: Option<&'a Path>,
}

pub struct Replayed {
    pub outcome: Result<(Tally, Counters)>,
    pub culprit: Option<Culprit>,
}

fn discard(_: &Batch) -> Result<()> {
    Ok(())
}

impl Replay<'_> {
    /// The task's output goes to `out`. `heard` is called before any bisecting adds to the task's log.
    pub fn run(&self, out: &mut dyn Sink, heard: impl FnOnce()) -> Result<Replayed> {
        let (runner, number) = (self.runner, self.id.number);
        let tasks = if self.id.phase == Phase::Map { runner.splits.len() } else { runner.job.reducers };
        if number >= tasks {
            let message = format!(
                "the job has no task {}; it has {}",
                self.id,
                crate::units::count(tasks as u64, self.id.phase.name())
            );
            return Err(Error::usage(message).advise("mr job show lists the tasks"));
        }
        let is_whole_input = self.id.phase == Phase::Reduce || runner.job.spec.planner.is_some();
        check_unchanged(if is_whole_input { runner.splits } else { &runner.splits[number..=number] })?;
        let shuffle = runner.shuffle_if_reducing()?;
        match &shuffle {
            Some(shuffle) if self.id.phase == Phase::Reduce => self.replay_reduce(shuffle, out, heard),
            _ => self.replay_map(shuffle.as_ref(), out, heard),
        }
    }

    fn worth_bisecting<'e, T>(&self, outcome: &'e Result<T>) -> Option<&'e Error> {
        outcome.as_ref().err().filter(|error| self.bisect && error.cause() == Cause::TaskFailed)
    }

    /// Maps without folding, so that the output is what the mapper emitted, or what its combiner made of that.
    fn map(&self, shuffle: Option<&Shuffle>, input: &mut Window, out: &mut dyn Sink) -> Result<(Tally, Counters)> {
        let context = &self.runner.context.unfolded();
        let task = &mut Task::new(context, self.id, self.runner.splits.get(self.id.number));
        let mut tally =
            guarded(|| self.runner.map_alone(task, shuffle, input, out)).map_err(|error| error.in_task(self.id))?;
        tally += input.tally;
        Ok((tally, context.secrets.mask_counters(&task.counters)))
    }

    fn replay_map(&self, shuffle: Option<&Shuffle>, out: &mut dyn Sink, heard: impl FnOnce()) -> Result<Replayed> {
        let (split, reading) = (&self.runner.splits[self.id.number], &self.runner.job.reading);
        let mut input = Window::new(split, reading, [Window::ALL]);
        let outcome = self.map(shuffle, &mut input, out);
        heard();
        let probe = |window: &mut Window| self.map(shuffle, window, &mut discard).map(drop);
        let culprit = self
            .worth_bisecting(&outcome)
            .map(|error| bisect_map(split, reading, input.offered, error, probe))
            .transpose()?;
        if let Some(folder) = self.save {
            let ranges = culprit.as_ref().map_or(vec![Window::ALL], |culprit| culprit.ranges.clone());
            save::save(self.runner, self.id, Input::Map(&mut Window::new(split, reading, ranges)), folder)?;
        }
        Ok(Replayed { outcome, culprit })
    }

    fn reduce(&self, sorted: &Sorted, out: &mut dyn Sink) -> Result<(Tally, Counters)> {
        let (mut task, feed) = (
            self.runner.task(self.id),
            Feed::new(sorted, Stretch::whole(self.id.number), self.runner.resources.threads),
        );
        let mut tally = guarded(|| self.runner.job.spec.reducer.reduce(&mut task, &feed, out))
            .map_err(|error| error.in_task(self.id))?;
        tally += feed.into_seen().0;
        Ok((tally, self.runner.context.secrets.mask_counters(&task.counters)))
    }

    fn replay_reduce(&self, shuffle: &Shuffle, out: &mut dyn Sink, heard: impl FnOnce()) -> Result<Replayed> {
        let (runner, partition) = (self.runner, self.id.number);
        let runs = runner.map_to_runs(shuffle, &(0..runner.splits.len()).collect::<Vec<_>>())?;
        let mut sorted = shuffle.seal(runs, runner.resources.threads)?;
        let (outcome, mut culprit) = (self.reduce(&sorted, out), None);
        heard();
        if let Some(error) = self.worth_bisecting(&outcome) {
            let (found, least) =
                bisect_reduce(&sorted, partition, error, |some| self.reduce(some, &mut discard).map(drop))?;
            (culprit, sorted) = (Some(found), least);
        }
        if let Some(folder) = self.save {
            save::save(runner, self.id, Input::Reduce(&Feed::new(&sorted, Stretch::whole(partition), 1)), folder)?;
        }
        Ok(Replayed { outcome, culprit })
    }
}
