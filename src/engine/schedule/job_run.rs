//! One run of one job, and the things that both of its phases do.

use super::stats::Stats;
use crate::base::error::{Cause, Result};
use crate::base::event::Event;
use crate::base::id::{Phase, TaskId};
use crate::base::memory::Resources;
use crate::base::parallel::{self, Claims, OrderedWriter};
use crate::hadoop::codec;
use crate::hadoop::config::keys;
use crate::mapreduce::commit::FinishedPart;
use crate::mapreduce::job::{Job, Planning};
use crate::mapreduce::read::InputReader;
use crate::mapreduce::shuffle::Shuffle;
use crate::mapreduce::split::{Split, input_files};
use crate::mapreduce::task::{Attempt, Context, Parallelism};
use crate::mapreduce::write::PartWriter;

/// Checking fewer input files than this for changes is not worth another thread.
const FILES_PER_WORKER: usize = 1000;

/// A job with its splits, its folders and its statistics, ready to run tasks.
pub struct JobRun<'a> {
    pub job: &'a Job,
    /// Split `n` is the input of map `n`.
    pub splits: &'a [Split],
    pub context: Context,
    pub resources: Resources,
    /// How many threads the budget allows to decode or encode at once.
    max_codec_threads: usize,
    pub reader: InputReader,
    pub stats: Stats,
}

impl<'a> JobRun<'a> {
    pub fn new(
        job: &'a Job,
        splits: &'a [Split],
        mut context: Context,
        resources: &Resources,
    ) -> Self {
        let mut reader = job.reader(&context.reporter, &context.cancel);
        let files = input_files(splits);
        let decoder_bytes = files
            .iter()
            .map(|file| reader.decoder_bytes(file))
            .max()
            .unwrap_or(0);
        let codec_bytes = decoder_bytes + job.part_format.encoder_bytes();
        let max_codec_threads = codec::workers_within(resources.memory, codec_bytes);
        reader.share_threads(resources.threads, splits.len(), max_codec_threads);

        let mut resources = resources.clone();
        resources.threads = resources.threads.min(max_codec_threads);
        if let Some(formats) = &job.spec.own_formats {
            resources.threads = resources.threads.min(formats.max_tasks_at_once());
        }
        context.config.set(keys::MAPS, splits.len());
        if let Some(formats) = &job.spec.own_formats {
            reader.own = formats.reader(&context);
        }
        if job.reducers > 0 {
            context.fold_room = Some(resources.room(1));
        }
        let stats = Stats::new(splits, job.reducers);
        Self {
            job,
            splits,
            context,
            resources,
            max_codec_threads,
            reader,
            stats,
        }
    }

    /// The job's shuffle, or `None` if it has no reducers.
    pub fn shuffle(&self) -> Result<Option<Shuffle>> {
        let spec = &self.job.spec;
        if self.job.reducers == 0 {
            return Ok(None);
        }
        let mut partitioner = spec.partitioner.clone();
        if let Some(planner) = &spec.planner {
            let planning = Planning::new(
                self.splits,
                self.job
                    .reader(&self.context.reporter, &self.context.cancel),
                &self.context,
                self.job.reducers,
            );
            partitioner = Some(parallel::guarded(|| planner(&planning))?);
        }
        let workers = self.worker_count(spec.mapper.parallelism(), self.splits.len());
        let mut room = self.resources.room(workers);
        if spec.combiner.is_some() {
            // A combiner's output is collected while its input is being merged.
            room /= 2;
        }
        Ok(Some(Shuffle {
            record_type: spec.map_output_type,
            order: spec.order.clone(),
            partitioner,
            partitions: self.job.reducers,
            budget: self.resources.run_budget.clone(),
            room,
            scratch: self.context.dirs.scratch.clone(),
            reporter: self.context.reporter.clone(),
            cancel: self.context.cancel.clone(),
            spilled: Default::default(),
        }))
    }

    /// A first attempt at one of the job's tasks.
    pub fn attempt(&self, task: TaskId) -> Attempt<'_> {
        let split = match task.phase {
            Phase::Map => self.splits.get(task.number),
            Phase::Reduce => None,
        };
        Attempt::new(&self.context, task, split)
    }

    /// Runs a whole task, as often as it may be tried, and adds it to the statistics.
    pub fn run_task<T>(
        &self,
        task: TaskId,
        mut work: impl FnMut(&mut Attempt) -> Result<T>,
    ) -> Result<T> {
        let start = self.stats.clock();
        let mut number = 0;
        loop {
            let mut attempt = self.attempt(task);
            attempt.number = number;
            let error = match work(&mut attempt) {
                Ok(result) => {
                    self.stats.add_work(task, start, attempt.tally, number + 1);
                    self.stats.add_counters(&attempt)?;
                    self.stats.finish_task(task);
                    return Ok(result);
                }
                Err(error) => error,
            };
            self.stats
                .add_work(task, start, Default::default(), number + 1);
            let is_last_attempt = number + 1 == self.context.limits.attempts[task.phase];
            if is_last_attempt || error.cause() != Cause::TaskFailed {
                return Err(error);
            }
            let error = error.rewrite(|text| self.context.secrets.mask(text));
            self.stats.add_retry(error.clone());
            self.context.reporter.emit(Event::Retry {
                task,
                attempt: number,
                error,
            });
            number += 1;
        }
    }

    /// How a phase is shared out, given what its code allows. Only a whole task can be tried again.
    pub(super) fn parallelism(&self, phase: Phase, allowed: Parallelism) -> Parallelism {
        let may_retry = self.context.limits.attempts[phase] > 1;
        if may_retry && allowed != Parallelism::Process {
            return Parallelism::Whole;
        }
        allowed
    }

    /// The number of workers for so many units of work.
    pub(super) fn worker_count(&self, parallelism: Parallelism, units: usize) -> usize {
        let threads = self.resources.threads;
        if parallelism == Parallelism::Process && units > threads {
            // Three processes on two cores end sooner all at once than as two and then one.
            let rounds = units / threads;
            return units.div_ceil(rounds).min(self.max_codec_threads);
        }
        threads.min(units)
    }

    /// Runs workers that share so many units of work. A failure in one stops the whole job.
    pub(super) fn run_workers(
        &self,
        workers: usize,
        units: usize,
        worker: impl Fn(&Claims) -> Result<()> + Sync,
    ) -> Result<()> {
        let cancel = &self.context.cancel;
        parallel::run_workers(workers, units, |claims| {
            let _room = self.resources.wait_for_room(workers, cancel)?;
            let outcome = worker(claims);
            if outcome
                .as_ref()
                .is_err_and(|error| error.cause() != Cause::Interrupted)
            {
                cancel.cancel();
            }
            outcome
        })
    }

    /// The writer of a task's part file, which `segments` pieces of the task write in turn.
    /// `parts_at_once` such writers share the threads for compression.
    pub fn open_part(
        &self,
        task: TaskId,
        segments: usize,
        parts_at_once: usize,
    ) -> OrderedWriter<'_> {
        let threads = self.resources.threads;
        let wanted = threads
            .div_ceil(parts_at_once.max(1))
            .max(segments.min(threads));
        let affordable = self.max_codec_threads / parts_at_once.clamp(1, 2 * threads);
        let share = wanted.min(affordable);
        let room = self.resources.room(threads);
        let dirs = &self.context.dirs;
        let name = self.job.part_format.part_name(task);
        let mut part = PartWriter::new(
            &self.job.part_format,
            dirs.pending.join(&name),
            dirs.output.join(&name),
            share,
            dirs.will_sync,
        );
        OrderedWriter::new(
            segments,
            threads,
            Resources::segment_bytes(room),
            move |bytes| {
                if let Some(bytes) = bytes {
                    return part.write(bytes);
                }
                // `None` says that the last segment has been written.
                if let Some(length) = part.finish()? {
                    self.stats.add_part(FinishedPart {
                        name: name.clone(),
                        length,
                    });
                }
                Ok(())
            },
        )
    }

    /// Fails if an input changed after the maps had opened it.
    pub(super) fn check_inputs(&self) -> Result<()> {
        let files = input_files(self.splits);
        parallel::map(
            self.resources.threads,
            files.chunks(FILES_PER_WORKER),
            |files| {
                for file in files {
                    // A file that was removed after it had been read has done no harm.
                    if let Ok(metadata) = file.path.metadata() {
                        file.check_unchanged(&metadata)?;
                    }
                }
                Ok(())
            },
        )?;
        Ok(())
    }
}
