//! Shares the map tasks among the workers.
//!
//! A *piece* is a byte range within one split, and a *unit* is some consecutive pieces.
//!
//! | The mapper | Function | A worker takes | Order of the runs |
//! | --- | --- | --- | --- |
//! | keeps state, or has a combiner | `tasks_to_runs` | one whole task after another | by task |
//! | keeps no state | `units_to_runs` | one unit after another | by unit |
//! | keeps no state, and folds | `fold_to_runs` | all the units it can get, in one call | any |
//!
//! The built-in `wordcount` folds, so it takes the last row.

use parking_lot::Mutex;

use super::job_run::JobRun;
use super::pieces::{Cutting, Piece, PieceSource, WorkUnit, cost, whole_task};
use crate::base::error::{Error, Result};
use crate::base::event::{Event, Reporter};
use crate::base::failure::Role;
use crate::base::id::{Phase, TaskId};
use crate::base::memory::Resources;
use crate::base::units::{KIB, MIB};
use crate::mapreduce::map::{MapOutput, run_map};
use crate::mapreduce::read::Chunk;
use crate::mapreduce::shuffle::Collector;
use crate::mapreduce::shuffle::{Run, Shuffle, Weighing};
use crate::mapreduce::task::{Attempt, Parallelism};

/// A worker that folds keeps its table from unit to unit. So its units can be small, which lets the
/// workers end at the same time.
const FOLDING_UNIT_COST: u64 = 2 * MIB as u64;

/// Runs all the maps of a job with reducers, and returns their sorted runs. The order of the runs
/// matters: a reducer gets a key's values from the first run first.
pub fn map_to_runs(job_run: &JobRun, shuffle: &Shuffle) -> Result<Vec<Run>> {
    announce(job_run);
    let spec = &job_run.job.spec;
    let parallelism = job_run.parallelism(Phase::Map, spec.mapper.parallelism());
    // A unit's records should about fill one batch, and so make one run.
    let unit_cost = unit_cost(job_run, shuffle.batch_bytes() / 4 * 3);
    let outcome = match parallelism {
        Parallelism::Stateless if spec.combiner.is_none() => {
            units_to_runs(job_run, shuffle, unit_cost)
        }
        Parallelism::Folding if spec.combiner.is_none() => {
            fold_to_runs(job_run, shuffle, unit_cost)
        }
        _ => return tasks_to_runs(job_run, shuffle, parallelism),
    };
    outcome.map_err(|error| name_the_right_task(job_run, shuffle, error))
}

/// Runs all the maps of a job without reducers. Each writes its own part.
pub fn map_to_parts(job_run: &JobRun) -> Result<()> {
    announce(job_run);
    match job_run.parallelism(Phase::Map, job_run.job.spec.mapper.parallelism()) {
        Parallelism::Stateless | Parallelism::Folding => units_to_parts(job_run),
        parallelism => tasks_to_parts(job_run, parallelism),
    }
}

fn tasks_to_runs(
    job_run: &JobRun,
    shuffle: &Shuffle,
    parallelism: Parallelism,
) -> Result<Vec<Run>> {
    let tasks = job_run.splits.len();
    let runs = NumberedRuns::default();
    job_run.run_workers(job_run.worker_count(parallelism, tasks), tasks, |claims| {
        let mut chunk = None;
        let mut collector = new_collector(job_run, shuffle);
        for task in claims {
            let sorted = job_run.run_task(TaskId::map(task), |attempt| {
                map_whole_task(
                    job_run,
                    attempt,
                    &mut chunk,
                    MapOutput::Shuffle(&mut collector),
                )
            })?;
            runs.add(task, sorted);
            job_run.stats.add_key_weights(collector.take_ledger());
        }
        Ok(())
    })?;
    Ok(runs.in_order())
}

fn units_to_runs(job_run: &JobRun, shuffle: &Shuffle, unit_cost: u64) -> Result<Vec<Run>> {
    let cutting = Cutting {
        unit_cost,
        across_tasks: true,
        share_streams: false,
    };
    let units = cutting.cut(job_run.splits, &job_run.reader);
    let runs = NumberedRuns::default();
    job_run.run_workers(
        job_run.worker_count(Parallelism::Stateless, units.len()),
        units.len(),
        |claims| {
            let mut chunk = None;
            let mut collector = new_collector(job_run, shuffle);
            for index in claims {
                let unit = &units[index];
                let output = MapOutput::Shuffle(&mut collector);
                runs.add(
                    index,
                    map_pieces(job_run, unit[0].task, unit.iter(), &mut chunk, output)?,
                );
                job_run.stats.add_key_weights(collector.take_ledger());
            }
            Ok(())
        },
    )?;
    Ok(runs.in_order())
}

fn fold_to_runs(job_run: &JobRun, shuffle: &Shuffle, unit_cost: u64) -> Result<Vec<Run>> {
    let unit_cost = unit_cost.min(FOLDING_UNIT_COST);
    let cutting = Cutting {
        unit_cost,
        across_tasks: true,
        share_streams: true,
    };
    let units = cutting.cut(job_run.splits, &job_run.reader);
    let shared: Vec<&Piece> = units
        .iter()
        .flatten()
        .filter(|piece| piece.is_shared())
        .collect();
    let mut workers = job_run.resources.threads;
    if shared.is_empty() {
        workers = workers.min(units.len());
    }
    let runs = NumberedRuns::default();
    job_run.run_workers(workers, units.len(), |claims| {
        // A worker with nothing left to claim joins the streams that others are still reading.
        let claimed = claims.flat_map(|index| &units[index]);
        let pieces = claimed.chain(shared.iter().copied());
        let mut collector = new_collector(job_run, shuffle);
        let output = MapOutput::Shuffle(&mut collector);
        // Both zeros are placeholders. A fold's runs need no order, and each piece knows its task.
        runs.add(0, map_pieces(job_run, 0, pieces, &mut None, output)?);
        job_run.stats.add_key_weights(collector.take_ledger());
        Ok(())
    })?;
    Ok(runs.in_order())
}

fn new_collector<'a>(job_run: &'a JobRun, shuffle: &'a Shuffle) -> Collector<'a> {
    // The splits of a job's own input format have a length, but need not have any ranges.
    let lengths = job_run.splits.iter().map(|split| split.length());
    let split_bytes = lengths.fold(0, u64::saturating_add);
    let weighing = Weighing {
        input_bytes: input_bytes(job_run).max(split_bytes),
        grouping: job_run.job.spec.grouping(),
        secrets: &job_run.context.secrets,
    };
    Collector::weighing(shuffle, weighing)
}

fn tasks_to_parts(job_run: &JobRun, parallelism: Parallelism) -> Result<()> {
    let tasks = job_run.splits.len();
    let workers = job_run.worker_count(parallelism, tasks);
    job_run.run_workers(workers, tasks, |claims| {
        let mut chunk = None;
        for task in claims {
            job_run.run_task(TaskId::map(task), |attempt| {
                let part = job_run.open_part(attempt.task, 1, workers);
                map_whole_task(
                    job_run,
                    attempt,
                    &mut chunk,
                    MapOutput::Part(part.segment(0)),
                )
            })?;
        }
        Ok(())
    })
}

/// Each unit writes one segment of its task's part.
fn units_to_parts(job_run: &JobRun) -> Result<()> {
    // A unit's output should fit the buffer in which it waits for its turn.
    let buffer_bytes = Resources::segment_bytes(job_run.resources.room(1)).min(4 * MIB);
    let unit_cost = unit_cost(job_run, buffer_bytes / 2);
    let cutting = Cutting {
        unit_cost,
        across_tasks: false,
        share_streams: false,
    };
    let units = cutting.cut(job_run.splits, &job_run.reader);

    let task_of = |unit: &WorkUnit| unit[0].task;
    let mut parts = Vec::new();
    let mut segments = Vec::new();
    for of_one_task in units.chunk_by(|a, b| task_of(a) == task_of(b)) {
        for segment in 0..of_one_task.len() {
            segments.push((parts.len(), segment));
        }
        let task = TaskId::map(task_of(&of_one_task[0]));
        parts.push(job_run.open_part(task, of_one_task.len(), job_run.splits.len()));
    }
    job_run.run_workers(
        job_run.worker_count(Parallelism::Stateless, units.len()),
        units.len(),
        |claims| {
            let mut chunk = None;
            for index in claims {
                let unit = &units[index];
                let (part, segment) = segments[index];
                let output = MapOutput::Part(parts[part].segment(segment));
                map_pieces(job_run, task_of(unit), unit.iter(), &mut chunk, output)?;
            }
            Ok(())
        },
    )
}

fn map_whole_task(
    job_run: &JobRun,
    attempt: &mut Attempt,
    chunk: &mut Option<Chunk>,
    output: MapOutput,
) -> Result<Vec<Run>> {
    let task = attempt.task.number;
    let pieces = whole_task(task, &job_run.splits[task]);
    let mut input = PieceSource::of_attempt(job_run, pieces.iter(), chunk);
    run_map(job_run.job, attempt, &mut input, output, None)
}

/// Maps pieces as if they were one task. Each piece's records still count for its own task.
fn map_pieces<'p>(
    job_run: &JobRun,
    first_task: usize,
    pieces: impl Iterator<Item = &'p Piece>,
    chunk: &mut Option<Chunk>,
    output: MapOutput,
) -> Result<Vec<Run>> {
    let mut attempt = job_run.attempt(TaskId::map(first_task));
    let mut input = PieceSource::of_pieces(job_run, pieces, chunk);
    let runs = run_map(job_run.job, &mut attempt, &mut input, output, None)?;
    job_run.stats.add_counters(&attempt)?;
    Ok(runs)
}

/// A partitioner gets a batch, which may mix the records of several tasks. If it fails, running the
/// tasks one by one shows whose record it was. That is safe, as the mapper keeps no state.
fn name_the_right_task(job_run: &JobRun, shuffle: &Shuffle, error: Error) -> Error {
    if job_run.splits.len() == 1 || !error.role().is_some_and(Role::is_in_shuffle) {
        return error;
    }
    let mut context = job_run.context.clone();
    context.reporter = Reporter::muted();
    context.cancel = job_run.context.cancel.sibling();
    let shuffle = Shuffle {
        cancel: context.cancel.clone(),
        ..shuffle.clone()
    };
    let again = JobRun::new(job_run.job, job_run.splits, context, &job_run.resources);
    tasks_to_runs(&again, &shuffle, Parallelism::Whole)
        .err()
        .unwrap_or(error)
}

fn announce(job_run: &JobRun) {
    job_run.context.reporter.emit(Event::PhaseStarted {
        phase: Phase::Map,
        bytes: input_bytes(job_run),
    });
}

fn input_bytes(job_run: &JobRun) -> u64 {
    let mut bytes: u64 = 0;
    for range in job_run.splits.iter().flat_map(|split| &split.ranges) {
        bytes = bytes.saturating_add(if range.is_rows() {
            cost(range)
        } else {
            range.length
        });
    }
    bytes
}

/// A cost of at most `max_bytes` that gives each worker several units.
fn unit_cost(job_run: &JobRun, max_bytes: usize) -> u64 {
    let ranges = job_run.splits.iter().flat_map(|split| &split.ranges);
    let total = ranges.map(cost).fold(0, u64::saturating_add);
    let share = total / (4 * job_run.resources.threads as u64);
    share
        .max(256 * KIB as u64)
        .min(max_bytes.max(16 * KIB) as u64)
}

/// The runs that workers have made, each under the number of its task or unit.
#[derive(Default)]
struct NumberedRuns {
    runs: Mutex<Vec<(usize, Vec<Run>)>>,
}

impl NumberedRuns {
    fn add(&self, number: usize, runs: Vec<Run>) {
        self.runs.lock().push((number, runs));
    }

    fn in_order(self) -> Vec<Run> {
        let mut numbered = self.runs.into_inner();
        numbered.sort_by_key(|(number, _)| *number);
        numbered.into_iter().flat_map(|(_, runs)| runs).collect()
    }
}
