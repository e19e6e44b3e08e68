//! One run of one job: its tasks, their attempts and their statistics. `run`, `check` and `replay` all use it.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Instant;

use parking_lot::Mutex;

use super::{Planning, Prepared};
use crate::commit::FinishedPart;
use crate::config::keys;
use crate::error::{Cause, Error, Result};
use crate::event::{Counters, Event, JobId, Phase, Tally, TaskId, check_counter_limit, names};
use crate::history::{Statistics, TaskReport};
use crate::memory::Resources;
use crate::parallel::{self, Relay};
use crate::shuffle::Shuffle;
use crate::split::Split;
use crate::stage::TaskFolder;
use crate::task::{Context, Manner, Task};
use crate::write::PartWriter;

/// About how many counters a job on a cluster has before it adds any.
pub const HADOOPS_OWN_COUNTERS: usize = 54;

/// The folders of one run.
#[derive(Clone)]
pub struct Places {
    pub work: TaskFolder,
    pub logs: PathBuf,
    pub scratch: PathBuf,
    /// Where the parts are written, and where they will be once committed.
    pub building: PathBuf,
    pub output: PathBuf,
    /// Whether the parts will be synced, so that their write-back should start early.
    pub will_sync: bool,
}

pub struct Runner<'a> {
    pub job: &'a Prepared<'a>,
    pub splits: &'a [Split],
    pub context: Context,
    pub resources: Resources,
    /// How many threads the budget allows to decode or encode at once.
    codec_workers: usize,
    places: Places,
    /// How often a map and a reduce may be tried.
    attempts: [u32; 2],
    most_counters: usize,
    started: Instant,
    statistics: Mutex<Statistics>,
    pub finished_parts: Mutex<Vec<FinishedPart>>,
}

impl<'a> Runner<'a> {
    pub fn new(
        id: JobId,
        job: &'a Prepared<'a>,
        splits: &'a [Split],
        places: Places,
        resources: Resources,
    ) -> Result<Self> {
        let codec_workers = job.codec_workers(splits, resources);
        let resources = Resources { threads: resources.threads.min(codec_workers), ..resources };
        let mut config = job.config.clone();
        config.set(keys::MAPS, splits.len());
        let attempts = |name| Ok::<_, Error>(config.number(name)?.unwrap_or(1).max(1));
        let report = |id, bytes_in| TaskReport { id, start: 0, end: 0, attempts: 0, bytes_in, tally: Tally::default() };
        let maps = splits.iter().enumerate().map(|(number, split)| report(TaskId::map(number), split.length()));
        let tasks = maps.chain((0..job.reducers).map(|number| report(TaskId::reduce(number), 0))).collect();
        Ok(Self {
            job,
            splits,
            resources,
            codec_workers,
            attempts: [attempts(keys::MAP_ATTEMPTS)?, attempts(keys::REDUCE_ATTEMPTS)?],
            most_counters: config.most_counters()?,
            started: Instant::now(),
            finished_parts: Mutex::default(),
            statistics: Mutex::new(Statistics { tasks, ..Statistics::default() }),
            context: Context {
                id,
                secrets: job.defined.secrets.clone(),
                namespace: job.namespace().clone(),
                events: config.events().clone(),
                config,
                work: places.work.clone(),
                log_folder: places.logs.clone(),
                output_folder: places.building.clone(),
                fold_room: (job.reducers > 0).then(|| resources.room(1)),
            },
            places,
        })
    }

    /// Runs every task, leaving the parts in the building folder.
    pub fn run(&self) -> Result<()> {
        let all: Vec<_> = (0..self.splits.len()).collect();
        if self.job.reducers == 0 {
            return self.map_to_parts(&all).and_then(|()| self.check_inputs());
        }
        let shuffle = self.shuffle()?;
        let sorted = shuffle.seal(self.map_to_runs(&shuffle, &all)?, self.resources.threads)?;
        let reduced = self.reduce(&sorted, &(0..self.job.reducers).collect::<Vec<_>>());
        self.count(names::SPILLED, shuffle.spilled_records.load(Ordering::Relaxed));
        sorted.release(self.resources.threads);
        reduced.and_then(|()| self.check_inputs())
    }

    /// Fails if an input changed after the maps had opened it.
    fn check_inputs(&self) -> Result<()> {
        let first_parts =
            self.splits.iter().flat_map(|split| &split.parts).filter(|part| !part.is_rows() && part.start == 0);
        let files: Vec<_> = first_parts.map(|part| &*part.file).collect();
        parallel::map(self.resources.threads, files.chunks(1000), |files| {
            for file in files {
                // A file that was removed after it had been read has done no harm.
                if let Ok(metadata) = file.path.metadata() {
                    file.check_unchanged(&metadata)?;
                }
            }
            Ok(())
        })
        .map(drop)
    }

    pub fn shuffle_if_reducing(&self) -> Result<Option<Shuffle>> {
        (self.job.reducers > 0).then(|| self.shuffle()).transpose()
    }

    /// The job's shuffle, after its planning step.
    fn shuffle(&self) -> Result<Shuffle> {
        let Prepared { spec, reducers, reading, .. } = self.job;
        let mut partitioner = spec.partitioner.clone();
        if let Some(planner) = &spec.planner {
            let mut splits: Vec<_> = self.splits.iter().collect();
            splits.sort_by_key(|split| split.listed);
            let (config, output_folder) = (&self.context.config, &*self.places.building);
            let planning = Planning { splits, reading, output_folder, config, reducers: *reducers };
            partitioner = Some(parallel::guarded(|| planner(&planning))?);
            reading.bytes_read.store(0, Ordering::Relaxed);
        }
        let room = self.resources.room(self.lanes(spec.mapper.manner(), self.splits.len()));
        Ok(Shuffle {
            kinds: spec.map_kinds,
            order: spec.order.clone(),
            partitioner,
            partitions: *reducers,
            budget: self.resources.run_budget(),
            // A combiner's output is collected while its input is still held.
            room: if spec.combiner.is_some() { room / 2 } else { room },
            scratch: self.places.scratch.clone(),
            events: self.context.events.clone(),
            spilled_records: Default::default(),
        })
    }

    /// How a phase is shared out. Only a whole task can be tried again.
    pub(super) fn manner(&self, phase: Phase, declared: Manner) -> Manner {
        if self.attempts[phase as usize] > 1 && declared != Manner::Child { Manner::Whole } else { declared }
    }

    /// The lanes for so many items. Children get extra ones where that spares a last, half-empty round.
    pub(super) fn lanes(&self, manner: Manner, items: usize) -> usize {
        let threads = self.resources.threads;
        if manner == Manner::Child && items > threads {
            items.div_ceil(items / threads).min(self.codec_workers)
        } else {
            threads.min(items)
        }
    }

    /// Microseconds since the run began.
    pub(super) fn clock(&self) -> u64 {
        self.started.elapsed().as_micros() as u64
    }

    /// Adds a piece of work that began at `start` and ends now to its task.
    pub(super) fn book(&self, id: TaskId, start: u64, tally: Tally, attempts: u32) {
        self.update(|statistics| {
            let report = &mut statistics.tasks[id.number + if id.phase == Phase::Map { 0 } else { self.splits.len() }];
            report.start = if report.attempts == 0 { start } else { report.start.min(start) };
            (report.end, report.attempts) = (self.clock(), attempts);
            report.tally += tally;
        });
    }

    pub(super) fn update<T>(&self, change: impl FnOnce(&mut Statistics) -> T) -> T {
        change(&mut self.statistics.lock())
    }

    pub(super) fn count(&self, name: &str, amount: u64) {
        self.update(|statistics| statistics.counters.add_framework(name, amount));
    }

    pub fn task(&self, id: TaskId) -> Task<'_> {
        Task::new(&self.context, id, self.splits.get(id.number).filter(|_| id.phase == Phase::Map))
    }

    /// Runs the job's code for a piece of a task, and adds its counters to the job's if it succeeds.
    pub(super) fn guarded<T>(&self, mut task: Task, work: impl FnOnce(&mut Task) -> Result<T>) -> Result<T> {
        let outcome = parallel::guarded(|| work(&mut task));
        self.update(|statistics| {
            let outcome = outcome?;
            statistics.counters.merge(&task.counters);
            self.check_counters(&statistics.counters).map(|()| outcome)
        })
        .map_err(|error| error.in_task(task.id))
    }

    fn check_counters(&self, counters: &Counters) -> Result<()> {
        let most = self.most_counters;
        check_counter_limit(counters, most)?;
        if counters.user_count() + HADOOPS_OWN_COUNTERS > most {
            self.context.events.warn("too-many-counters", || {
                let (count, setting) = (counters.user_count(), keys::MOST_COUNTERS);
                format!(
                    "with Hadoop's own, the job's {count} counters pass the {most} that {setting} allows on a cluster"
                )
            });
        }
        Ok(())
    }

    /// Runs a whole task, as often as it may be tried.
    pub(super) fn attempt<T>(&self, id: TaskId, mut work: impl FnMut(&mut Task) -> Result<(T, Tally)>) -> Result<T> {
        let start = self.clock();
        let mut attempt = 0;
        loop {
            let outcome = self.guarded(Task { attempt, ..self.task(id) }, &mut work);
            attempt += 1;
            self.book(id, start, outcome.as_ref().map_or_else(|_| Tally::default(), |done| done.1), attempt);
            match outcome {
                Err(error) if error.cause() == Cause::TaskFailed && attempt < self.attempts[id.phase as usize] => {
                    let error = error.rewrite(|text| self.context.secrets.mask(text));
                    self.update(|statistics| statistics.retries.push(error.clone()));
                    self.context.events.emit(Event::Retry { task: id, attempt: attempt - 1, error });
                }
                outcome => return outcome.map(|done| done.0),
            }
        }
    }

    /// Runs lanes. A failure in one stops the others.
    pub(super) fn run_lanes(
        &self,
        lanes: usize,
        items: usize,
        lane: impl Fn(&parallel::Claims) -> Result<()> + Sync,
    ) -> Result<()> {
        let stop_all = |error: &Error| {
            if error.cause() != Cause::Interrupted {
                self.context.events.abort();
            }
        };
        parallel::run_lanes(lanes, items, |claims| lane(claims).inspect_err(stop_all))
    }

    /// The relay through which `legs` pieces of a task write its part. It is one of so many `parts`.
    pub(super) fn part(&self, id: TaskId, legs: usize, parts: usize) -> Relay<'_> {
        let (name, threads) = (self.job.writing.part_name(id), self.resources.threads);
        let (path, shown) = (self.places.building.join(&name), self.places.output.join(&name));
        // The parts that are being written at once share the threads for compression.
        let share = threads.div_ceil(parts.max(1)).max(legs.min(threads));
        let share = share.min(self.codec_workers / parts.clamp(1, 2 * threads));
        let mut part = PartWriter::new(&self.job.writing, path, shown, share, self.places.will_sync);
        Relay::new(legs, threads, Resources::leg_bytes(self.resources.room(threads)), move |bytes| match bytes {
            Some(bytes) => part.write(bytes),
            None => {
                if let Some(length) = part.finish()? {
                    self.update(|all| all.counters.add(names::OUTPUT_GROUP, "Bytes Written", length as i64));
                    self.finished_parts.lock().push(FinishedPart { name: name.clone(), length });
                }
                Ok(())
            }
        })
    }

    /// The statistics so far, with Hadoop's counters filled in.
    pub fn statistics(&self) -> Statistics {
        let mut statistics = self.statistics.lock().clone();
        let Statistics { counters, tasks, .. } = &mut statistics;
        let mut totals = [Tally::default(); 2];
        tasks.iter().for_each(|task| totals[task.id.phase as usize] += task.tally);
        let [maps, reduces] = totals;
        let mut framework = vec![(names::MAP_INPUT, maps.records_in), (names::MAP_OUTPUT, maps.records_out)];
        if self.job.reducers > 0 {
            let shuffled = tasks.iter().filter(|task| task.id.phase == Phase::Reduce).map(|task| task.bytes_in).sum();
            framework.extend([
                (names::MAP_OUTPUT_BYTES, maps.bytes_out),
                (names::MATERIALIZED, shuffled),
                (names::SHUFFLE_BYTES, shuffled),
            ]);
            framework.extend([
                (names::COMBINE_INPUT, 0),
                (names::COMBINE_OUTPUT, 0),
                (names::REDUCE_GROUPS, reduces.groups),
            ]);
            framework.extend([(names::REDUCE_INPUT, reduces.records_in), (names::REDUCE_OUTPUT, reduces.records_out)]);
        }
        framework
            .into_iter()
            .chain([(names::SPILLED, 0)])
            .for_each(|(name, value)| counters.add_framework(name, value));
        let files = self.splits.iter().flat_map(|split| &split.parts).filter(|part| !part.is_rows());
        counters.add(names::INPUT_GROUP, "Bytes Read", files.map(|part| part.length as i64).sum());
        counters.add(names::OUTPUT_GROUP, "Bytes Written", 0);
        statistics
    }
}
