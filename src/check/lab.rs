//! Runs the job's mapper, combiner and reducer on records held in memory.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::Mutex;

use super::compare::Lines;
use super::room::{Held, Room};
use super::sample::{MapInput, Sample};
use crate::config::keys;
use crate::debug::{Window, as_command};
use crate::engine::{JobSpec, Runner};
use crate::error::{Cause, Error, Result};
use crate::event::{Counters, Phase, TaskId};
use crate::parallel::{self, guarded};
use crate::record::{Batch, Sink};
use crate::shuffle::{Shuffle, Stretch};
use crate::stage::TaskFolder;
use crate::task::{Context, Feed, Outlet, Reducer, Task};

pub type Record<'a> = (&'a [u8], &'a [u8]);

pub fn records(batches: &[Batch]) -> Vec<Record<'_>> {
    batches.iter().flat_map(Batch::iter).collect()
}

/// A failure of the job's own code is a result. Any other error ends the check.
pub fn tried<T>(outcome: Result<T>) -> Result<Result<T>> {
    match outcome {
        Err(error)
            if matches!(error.cause(), Cause::Interrupted | Cause::Io | Cause::DiskFull | Cause::InputChanged) =>
        {
            Err(error)
        }
        outcome => Ok(outcome),
    }
}

/// What the tasks of the job as it stands were seen to do. Memory and silence are for maps, then reduces.
#[derive(Default)]
pub struct Observed {
    pub counters: Counters,
    pub memory: [u64; 2],
    pub silence: [Duration; 2],
}

/// The conditions of some runs.
pub struct Setting {
    pub context: Context,
    pub attempt: u32,
    pub observed: Mutex<Observed>,
}

pub struct Lab<'a> {
    pub runner: &'a Runner<'a>,
    pub spec: &'a JobSpec,
    pub sample: Sample,
    /// The job's own shuffle, if it has reducers.
    pub shuffle: Option<Shuffle>,
    /// The folder of the experiments: the isolated one, unless the job cannot do without the user's files.
    pub folder: TaskFolder,
    pub room: Room,
    runs: AtomicUsize,
}

impl<'a> Lab<'a> {
    pub fn new(runner: &'a Runner<'a>, sample: Sample, folder: TaskFolder) -> Result<Self> {
        let shuffle = runner.shuffle_if_reducing()?;
        let room = Room::new(runner.resources.memory, &sample);
        Ok(Self { runner, spec: &runner.job.spec, sample, shuffle, folder, room, runs: AtomicUsize::new(0) })
    }

    pub fn runs(&self) -> usize {
        self.runs.load(Ordering::Relaxed)
    }

    pub fn reducers(&self) -> usize {
        self.runner.job.reducers
    }

    /// The conditions of an experiment, whose warnings say nothing about the job as it stands.
    pub fn setting(&self) -> Setting {
        let events = self.runner.context.events.muted();
        let context = Context { work: self.folder.clone(), events, ..self.runner.context.unfolded() };
        Setting { context, attempt: 0, observed: Mutex::default() }
    }

    /// Such as "the mapper `map.py`".
    pub fn title(part: &dyn std::any::Any, role: &str) -> String {
        as_command(part).map_or(format!("the {role}"), |command| command.title())
    }

    fn run(
        &self,
        setting: &Setting,
        task: Task,
        held: &Held,
        work: impl FnOnce(&mut Task, &mut dyn Sink) -> Result<()>,
    ) -> Result<Batch> {
        let (mut task, mut output) =
            (Task { attempt: setting.attempt, ..task }, Batch::new(self.spec.map_kinds, Batch::SMALL));
        let mut keep = |batch: &Batch| {
            self.room.admit(held, batch)?;
            output.append(batch);
            Ok(())
        };
        self.runs.fetch_add(1, Ordering::Relaxed);
        let outcome = guarded(|| work(&mut task, &mut keep));
        let (mut observed, side) = (setting.observed.lock(), task.id.phase as usize);
        observed.counters.merge(&task.counters);
        observed.memory[side] = observed.memory[side].max(task.child_memory);
        observed.silence[side] = observed.silence[side].max(task.longest_silence);
        outcome.map(|()| output).map_err(|error| error.in_task(task.id))
    }

    pub fn window(&self, input: &MapInput) -> Window<'_> {
        Window::new(&self.runner.splits[input.number], &self.runner.job.reading, [input.records.clone()])
    }

    pub fn map_window(&self, setting: &Setting, input: &MapInput, window: &mut Window, held: &Held) -> Result<Batch> {
        let task = Task::new(&setting.context, TaskId::map(input.number), Some(&input.told));
        self.run(setting, task, held, |task, sink| self.spec.mapper.map(task, window, sink).map(drop))
    }

    pub fn map(&self, setting: &Setting, inputs: &[MapInput]) -> Result<Vec<Batch>> {
        let held = Held::default();
        parallel::map(self.runner.resources.threads, inputs, |input| {
            self.map_window(setting, input, &mut self.window(input), &held)
        })
    }

    /// Sorts the records, keeping equal keys in their order, and gives them all to one task.
    fn feed(
        &self,
        setting: &Setting,
        reducer: &dyn Reducer,
        id: TaskId,
        records: &[Record],
        held: &Held,
    ) -> Result<Batch> {
        let Some(own) = &self.shuffle else { return Err(Error::interrupted()) };
        let shuffle = Shuffle { events: setting.context.events.clone(), ..own.with_partitions(1) };
        let told = self.sample.inputs.first().filter(|_| id.phase == Phase::Map).map(|input| &input.told);
        self.run(setting, Task::new(&setting.context, id, told), held, |task, sink| {
            let mut collector = shuffle.collector();
            let mut out = Outlet::new(&mut collector, shuffle.kinds, &shuffle.events);
            records.iter().try_for_each(|(key, value)| out.push(key, value))?;
            out.finish()?;
            let sorted = shuffle.seal(collector.take_runs()?, 1)?;
            reducer.reduce(task, &Feed::new(&sorted, Stretch::whole(0), 1), sink).map(drop)
        })
    }

    /// The output of one reducer that gets all these records.
    pub fn reduce_alone(&self, records: &[Record]) -> Result<Lines> {
        Ok(Lines::of(&[self.feed(
            &self.setting(),
            &*self.spec.reducer,
            TaskId::reduce(0),
            records,
            &Held::default(),
        )?]))
    }

    /// The records of each partition that has any.
    pub fn partitioned<'r>(
        records: &[Record<'r>],
        partition_of: impl Fn(&[u8]) -> Result<usize>,
    ) -> Result<Vec<(usize, Vec<Record<'r>>)>> {
        let mut partitions = std::collections::BTreeMap::<_, Vec<_>>::new();
        guarded(|| {
            records.iter().try_for_each(|record| {
                partition_of(record.0).map(|partition| partitions.entry(partition).or_default().push(*record))
            })
        })?;
        Ok(partitions.into_iter().collect())
    }

    /// The part of each reducer that gets a key.
    pub fn reduce_parts(&self, setting: &Setting, partitions: &[(usize, Vec<Record>)]) -> Result<Vec<Batch>> {
        let held = Held::default();
        let reduce = |(partition, records): &(usize, Vec<Record>)| {
            self.feed(setting, &*self.spec.reducer, TaskId::reduce(*partition), records, &held)
        };
        parallel::map(self.runner.resources.threads, partitions, reduce)
    }

    /// The job's partitioning, folded onto a few reducers so that a job with hundreds is still quick to check.
    pub fn own_partitions<'r>(&self, records: &[Record<'r>]) -> Result<Vec<(usize, Vec<Record<'r>>)>> {
        const MOST_REDUCERS: usize = 7;
        Self::partitioned(records, |key| match &self.shuffle {
            Some(shuffle) if shuffle.partitions > 1 => Ok(shuffle.partition_of(key)? % MOST_REDUCERS),
            _ => Ok(0),
        })
    }

    /// The job's final output for this map output, under its own partitioning and without its combiner.
    pub fn finish(&self, setting: &Setting, records: &[Record]) -> Result<Lines> {
        Ok(Lines::of(&self.reduce_parts(setting, &self.own_partitions(records)?)?))
    }

    pub fn combine(&self, setting: &Setting, records: &[Record]) -> Result<Batch> {
        match &self.spec.combiner {
            Some(combiner) if !records.is_empty() => {
                self.feed(setting, &**combiner, TaskId::map(0), records, &Held::default())
            }
            _ => Ok(Batch::new(self.spec.map_kinds, Batch::SMALL)),
        }
    }

    /// Whether the user or the program chose the number of reducers.
    pub fn reducers_are_chosen(&self) -> bool {
        self.runner.job.config.entry(keys::REDUCES).is_some_and(|entry| entry.origin != crate::config::BY_DEFAULT)
    }
}
