//! Runs the job's own tasks on records that an experiment chooses, and keeps their output.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::compare::Lines;
use super::evidence::first_few;
use super::records::{Partition, Record, partitioned, records_of};
use super::room::{Held, Room};
use super::sample::{MapInput, Sample};
use crate::base::counters::Counters;
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::Role;
use crate::base::id::{PerPhase, TaskId};
use crate::base::parallel;
use crate::engine::ChainStep;
use crate::engine::schedule::JobRun;
use crate::hadoop::cache::TaskFolder;
use crate::hadoop::config::{BY_DEFAULT, keys};
use crate::hadoop::record::{Batch, Order};
use crate::mapreduce::job::{Job, JobSpec};
use crate::mapreduce::shuffle::{Collector, KeyRange, Shuffle, SortedRuns};
use crate::mapreduce::task::{Attempt, ChildUsage, Context, Notice, ReduceInput, Tap};
use crate::runtime::jvm::JavaStudy;
use crate::tools::rerun::{SearchedInput, Window, map_aside, reduce_aside};

/// A job with more reducers than this has its partitions folded onto this many, to be quick.
const MAX_REDUCERS: usize = 7;

const MAX_SHOWN_VALUES: usize = 6;

/// Sorts out how a task ended. A failure of the job is a result, and comes back as the inner error.
/// Trouble of our own, such as a full disk, is the outer error, which ends the check.
pub fn job_outcome<T>(outcome: Result<T>) -> Result<Result<T>> {
    let is_our_trouble = |error: &Error| {
        matches!(
            error.cause(),
            Cause::Interrupted | Cause::Io | Cause::DiskFull | Cause::InputChanged
        )
    };
    match outcome {
        Err(error) if is_our_trouble(&error) => Err(error),
        outcome => Ok(outcome),
    }
}

/// What some tasks were seen to do beside emitting records.
#[derive(Default)]
pub struct Observed {
    pub counters: Counters,
    pub child_usage: PerPhase<ChildUsage>,
    pub notices: Vec<Notice>,
}

/// The conditions under which some tasks run.
pub struct Conditions {
    pub context: Context,
    /// The attempt number that the tasks are told.
    pub attempt: u32,
    pub observed: Mutex<Observed>,
}

/// A job and a sample of its input, on which the experiments are made.
pub struct Lab<'a> {
    pub step: &'a ChainStep<'a>,
    pub run: &'a JobRun<'a>,
    pub spec: &'a JobSpec,
    pub sample: Sample,
    /// The job's own shuffle, if it has reducers.
    pub shuffle: Option<Shuffle>,
    /// The tasks' folder: the isolated one, unless the job cannot do without the user's files.
    pub folder: TaskFolder,
    pub room: Room,
    /// Set for a Java job.
    pub java: Option<Arc<JavaStudy>>,
    /// The job as a cluster may run it: without its combiner.
    pub uncombined: Job,
    /// The job with its combiner as the reducer, so that the combiner can be given any records.
    combining: Option<Job>,
    task_runs: AtomicUsize,
}

impl<'a> Lab<'a> {
    pub fn new(
        step: &'a ChainStep<'a>,
        run: &'a JobRun<'a>,
        sample: Sample,
        folder: TaskFolder,
    ) -> Result<Self> {
        let mut uncombined = run.job.clone();
        let mut combining = None;
        if let Some(combiner) = uncombined.spec.combiner.take() {
            let mut job = uncombined.clone();
            job.spec.reducer = combiner;
            combining = Some(job);
        }
        Ok(Self {
            step,
            run,
            spec: &run.job.spec,
            room: Room::new(run.resources.memory, &sample),
            java: JavaStudy::of(run.job),
            sample,
            shuffle: run.shuffle()?,
            folder,
            uncombined,
            combining,
            task_runs: AtomicUsize::new(0),
        })
    }

    /// How many tasks have been run.
    pub fn task_runs(&self) -> usize {
        self.task_runs.load(Ordering::Relaxed)
    }

    pub fn reducers(&self) -> usize {
        self.run.job.reducers
    }

    /// Whether the user or the program chose the number of reducers.
    pub fn reducers_are_chosen(&self) -> bool {
        let entry = self.run.job.config.entry(keys::REDUCES);
        entry.is_some_and(|entry| entry.origin != BY_DEFAULT)
    }

    /// Such as "the mapper `map.py`".
    pub fn title(&self, role: Role) -> String {
        match (role, &self.spec.combiner) {
            (Role::Mapper, _) => self.spec.mapper.title(role),
            (Role::Combiner, Some(combiner)) => combiner.title(role),
            _ => self.spec.reducer.title(role),
        }
    }

    /// The conditions of an experiment. Its warnings say nothing about the job as it stands.
    pub fn conditions(&self) -> Conditions {
        let mut context = self.run.context.for_experiment();
        context.dirs.work = self.folder.clone();
        Conditions {
            context,
            attempt: 0,
            observed: Mutex::default(),
        }
    }

    /// The conditions of an experiment whose tasks can see the files of the launch folder.
    pub fn among_users_files(&self) -> Conditions {
        let mut conditions = self.conditions();
        conditions.context.dirs.work = self.run.context.dirs.work.clone();
        conditions
    }

    /// A key of the map output, as a text part would show it.
    pub fn key_text(&self, key: &[u8]) -> Vec<u8> {
        self.spec.map_output_type.key.text(key)
    }

    /// The job's order, which holds at least for the keys of these records.
    pub fn order_of(&self, conditions: &Conditions, records: &[Record]) -> Result<Order> {
        let Some(java) = &self.java else {
            return Ok(self.spec.order.clone());
        };
        let keys: Vec<&[u8]> = records.iter().map(|record| record.key).collect();
        java.order_of(&conditions.context, &keys)
    }

    /// The bytes by which the shuffle sorts a key.
    pub fn sort_key(&self, order: &Order, key: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        order.sort_key(self.spec.map_output_type.key, key, &mut bytes);
        bytes
    }

    /// The first few values of some map output, quoted.
    pub fn shown_values(&self, records: &[Record]) -> String {
        let kind = self.spec.map_output_type.value;
        let values = records.iter().map(|record| kind.text(record.value));
        first_few(values, MAX_SHOWN_VALUES)
    }

    /// The sample, for a search through it.
    pub fn searched_inputs(&self) -> Vec<SearchedInput> {
        let searched = |input: &MapInput| SearchedInput {
            split: input.number,
            records: input.records.clone(),
        };
        self.sample.inputs.iter().map(searched).collect()
    }

    pub fn window(&self, input: &MapInput) -> Window<'_> {
        Window::new(
            &self.run.splits[input.number],
            &self.run.reader,
            [input.records.clone()],
        )
    }

    /// Each map's output, before any combiner.
    pub fn map(&self, conditions: &Conditions, inputs: &[MapInput]) -> Result<Vec<Batch>> {
        let held = Held::default();
        parallel::map(self.run.resources.threads, inputs, |input| {
            self.map_window(conditions, input, &mut self.window(input), &held)
        })
    }

    pub fn map_window(
        &self,
        conditions: &Conditions,
        input: &MapInput,
        window: &mut Window,
        held: &Held,
    ) -> Result<Batch> {
        let attempt = Attempt::new(
            &conditions.context,
            TaskId::map(input.number),
            Some(&input.reported_split),
        );
        self.run_task(conditions, attempt, held, |attempt, keep| {
            map_aside(
                &self.uncombined,
                self.shuffle.as_ref(),
                attempt,
                window,
                Some(keep),
            )?;
            Ok(())
        })
    }

    /// What the combiner makes of each map's output.
    pub fn combine_each(&self, conditions: &Conditions, maps: &[Batch]) -> Result<Vec<Batch>> {
        parallel::map(self.run.resources.threads, maps, |map| {
            self.combine(conditions, &records_of(map))
        })
    }

    /// What the combiner makes of these records, when it gets them all at once.
    pub fn combine(&self, conditions: &Conditions, records: &[Record]) -> Result<Batch> {
        let job = match &self.combining {
            Some(job) if !records.is_empty() => job,
            _ => return Ok(Batch::new(self.spec.map_output_type, Batch::SMALL)),
        };
        let shuffle = self.one_partition(conditions, records)?;
        let split = self
            .sample
            .inputs
            .first()
            .map(|input| &input.reported_split);
        let attempt = Attempt::new(&conditions.context, TaskId::map(0), split);
        self.run_task(conditions, attempt, &Held::default(), |attempt, keep| {
            // The records go back into the shuffle, and not on to the job's output format.
            let mut take = |batch: &mut Batch| {
                shuffle.check_classes(batch)?;
                keep(batch)?;
                batch.clear();
                Ok(())
            };
            reduce_records(job, &shuffle, attempt, records, &mut take)
        })
    }

    /// The output of one reducer that gets all these records.
    pub fn reduce_alone(&self, records: &[Record]) -> Result<Lines> {
        let output = self.reduce(&self.conditions(), 0, records, &Held::default())?;
        Ok(Lines::of(&[output]))
    }

    /// The output of a reducer for each of these partitions.
    pub fn reduce_parts(
        &self,
        conditions: &Conditions,
        partitions: &[Partition],
    ) -> Result<Vec<Batch>> {
        let held = Held::default();
        parallel::map(self.run.resources.threads, partitions, |partition| {
            self.reduce(conditions, partition.number, &partition.records, &held)
        })
    }

    /// The job's final output for this map output, with its own partitioner and no combiner.
    pub fn finish(&self, conditions: &Conditions, records: &[Record]) -> Result<Lines> {
        let parts = self.reduce_parts(conditions, &self.own_partitions(records)?)?;
        Ok(Lines::of(&parts))
    }

    /// The records of each partition that has any, by the job's own partitioner.
    pub fn own_partitions<'r>(&self, records: &[Record<'r>]) -> Result<Vec<Partition<'r>>> {
        partitioned(records, |key| match &self.shuffle {
            Some(shuffle) => Ok(shuffle.partition_of(key)? % MAX_REDUCERS),
            None => Ok(0),
        })
    }

    fn reduce(
        &self,
        conditions: &Conditions,
        partition: usize,
        records: &[Record],
        held: &Held,
    ) -> Result<Batch> {
        let shuffle = self.one_partition(conditions, records)?;
        let attempt = Attempt::new(&conditions.context, TaskId::reduce(partition), None);
        self.run_task(conditions, attempt, held, |attempt, keep| {
            reduce_records(self.run.job, &shuffle, attempt, records, keep)
        })
    }

    /// A shuffle that sorts and groups as the job's does, and sends everything to one task.
    pub fn one_partition(&self, conditions: &Conditions, records: &[Record]) -> Result<Shuffle> {
        let own = self.shuffle.as_ref().ok_or_else(Error::interrupted)?;
        Ok(Shuffle {
            reporter: conditions.context.reporter.clone(),
            ..own.unpartitioned_in(self.order_of(conditions, records)?)
        })
    }

    /// Runs one task with a tap that keeps its records, and notes what else it did.
    fn run_task(
        &self,
        conditions: &Conditions,
        mut attempt: Attempt,
        held: &Held,
        task: impl FnOnce(&mut Attempt, Tap) -> Result<()>,
    ) -> Result<Batch> {
        self.task_runs.fetch_add(1, Ordering::Relaxed);
        attempt.number = conditions.attempt;
        let mut output = Batch::new(self.spec.map_output_type, Batch::SMALL);
        let outcome = task(&mut attempt, &mut |batch| {
            self.room.admit(held, batch)?;
            output.append(batch);
            Ok(())
        });
        let mut observed = conditions.observed.lock();
        observed.counters.merge(&attempt.counters);
        observed.child_usage[attempt.task.phase].include(attempt.child_usage);
        for notice in attempt.notices {
            notice.add_to(&mut observed.notices);
        }
        outcome?;
        Ok(output)
    }
}

/// Sorts the records, keeping equal keys in their order.
pub fn sort<'s>(shuffle: &'s Shuffle, records: &[Record]) -> Result<SortedRuns<'s>> {
    let mut collector = Collector::new(shuffle);
    for record in records {
        collector.push(record.key, record.value)?;
    }
    collector.into_sorted()
}

/// Gives all the records to one reduce task.
fn reduce_records(
    job: &Job,
    shuffle: &Shuffle,
    attempt: &mut Attempt,
    records: &[Record],
    tap: Tap,
) -> Result<()> {
    let sorted = sort(shuffle, records)?;
    reduce_aside(
        job,
        attempt,
        &ReduceInput::new(&sorted, KeyRange::whole(0), 1),
        Some(tap),
    )
}
