//! Shares the reduce tasks among the workers.
//!
//! A reducer that keeps state gets its partition whole. A partition of any other reducer is cut
//! into key ranges, which are reduced at once and written in order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use super::job_run::JobRun;
use crate::base::error::Result;
use crate::base::event::Event;
use crate::base::id::{Phase, TaskId};
use crate::base::parallel::{self, Segment};
use crate::base::units::KIB;
use crate::mapreduce::reduce::run_reduce;
use crate::mapreduce::shuffle::{KeyRange, SortedRuns};
use crate::mapreduce::task::{Attempt, Parallelism, ReduceInput};

/// Less work than this, in fewer partitions than that, is not worth a second thread.
const MIN_PARALLEL_BYTES: u64 = 64 * KIB as u64;
const MIN_PARALLEL_PARTITIONS: usize = 16;

/// Reduces these partitions, each into its part.
pub fn run_reduces(job_run: &JobRun, sorted: &SortedRuns, partitions: &[usize]) -> Result<()> {
    let sizes = sorted.partition_bytes();
    for (partition, bytes) in &sizes {
        job_run
            .stats
            .set_input_bytes(TaskId::reduce(*partition), *bytes);
    }
    let total_bytes = sizes.values().sum();
    job_run.context.reporter.emit(Event::PhaseStarted {
        phase: Phase::Reduce,
        bytes: total_bytes,
    });

    let phase = ReducePhase {
        job_run,
        sorted,
        partitions,
        sizes,
        total_bytes,
        done_bytes: AtomicU64::new(0),
    };
    match job_run.parallelism(Phase::Reduce, job_run.job.spec.reducer.parallelism()) {
        Parallelism::Stateless => phase.reduce_key_ranges(),
        parallelism => phase.reduce_whole_tasks(parallelism),
    }
}

/// The reduce tasks of one run.
struct ReducePhase<'a> {
    job_run: &'a JobRun<'a>,
    sorted: &'a SortedRuns<'a>,
    partitions: &'a [usize],
    /// The bytes of each partition that has records.
    sizes: BTreeMap<usize, u64>,
    total_bytes: u64,
    done_bytes: AtomicU64,
}

impl ReducePhase<'_> {
    fn reduce_whole_tasks(&self, parallelism: Parallelism) -> Result<()> {
        let job_run = self.job_run;
        let workers = job_run.worker_count(parallelism, self.partitions.len());
        job_run.run_workers(workers, self.partitions.len(), |claims| {
            // Threads that have no reducer of their own help to merge.
            let mergers = job_run.resources.threads.div_ceil(workers.max(1));
            for index in claims {
                let partition = self.partitions[index];
                job_run.run_task(TaskId::reduce(partition), |attempt| {
                    let part = job_run.open_part(attempt.task, 1, workers);
                    self.reduce(
                        attempt,
                        KeyRange::whole(partition),
                        mergers,
                        part.segment(0),
                    )
                })?;
            }
            Ok(())
        })
    }

    fn reduce_key_ranges(&self) -> Result<()> {
        let job_run = self.job_run;
        let is_small = self.total_bytes < MIN_PARALLEL_BYTES
            && self.partitions.len() < MIN_PARALLEL_PARTITIONS;
        let workers = if is_small {
            1
        } else {
            job_run.resources.threads
        };
        let ranges = parallel::map(workers, self.partitions, |partition| {
            self.cut(*partition, workers)
        })?;

        let mut parts = Vec::new();
        let mut segments = Vec::new();
        let mut ranges_left = Vec::new();
        for (partition, of_partition) in self.partitions.iter().zip(&ranges) {
            for segment in 0..of_partition.len() {
                segments.push((parts.len(), segment));
            }
            ranges_left.push(AtomicU64::new(of_partition.len() as u64));
            parts.push(job_run.open_part(
                TaskId::reduce(*partition),
                of_partition.len(),
                self.partitions.len(),
            ));
        }
        job_run.run_workers(workers.min(segments.len()), segments.len(), |claims| {
            for index in claims {
                let (part, segment) = segments[index];
                let range = ranges[part][segment].clone();
                let start = job_run.stats.clock();
                let mut attempt = job_run.attempt(TaskId::reduce(range.partition));
                let outcome = self.reduce(&mut attempt, range, 1, parts[part].segment(segment));
                job_run
                    .stats
                    .add_work(attempt.task, start, attempt.tally, 1);
                outcome?;
                job_run.stats.add_counters(&attempt)?;
                if ranges_left[part].fetch_sub(1, Ordering::AcqRel) == 1 {
                    job_run.stats.finish_task(attempt.task);
                }
            }
            Ok(())
        })
    }

    /// A partition's key ranges. One that is small beside the rest is not worth cutting.
    fn cut(&self, partition: usize, workers: usize) -> Result<Vec<KeyRange>> {
        let bytes = self.sizes.get(&partition).copied().unwrap_or(0);
        let share_of_a_worker = self.total_bytes / workers as u64;
        if bytes <= share_of_a_worker / 8 {
            return Ok(vec![KeyRange::whole(partition)]);
        }
        self.sorted.key_ranges(partition, workers)
    }

    fn reduce(
        &self,
        attempt: &mut Attempt,
        range: KeyRange,
        mergers: usize,
        output: Segment,
    ) -> Result<()> {
        let report_progress = |bytes: u64| {
            let bytes = self.done_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes;
            self.job_run.context.reporter.emit(Event::Progress {
                phase: Phase::Reduce,
                bytes,
            });
        };
        let input = ReduceInput::new(self.sorted, range, mergers).reporting(&report_progress);
        run_reduce(self.job_run.job, attempt, &input, output, None)
    }
}
