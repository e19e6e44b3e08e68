//! One map task: read the records of a split, map them, and sort the output for the reducers.
//!
//! ```text
//! split ─ read ─▶ mapper ─▶ partition and sort ─▶ runs ─▶ combiner ─▶ runs for the reducers
//!                    └────▶ part file, if the job has no reducers
//! ```
//!
//! The mapper pulls its records from a [`Source`], and pushes its output into a [`Sink`]. So the
//! loop over the records is not here, but in the mapper: for a Rust job, see `TypedMapper` in
//! `runtime/rust/mapping.rs`. If the job has a fold, that too happens inside the mapper's call.

use super::combine::combine;
use super::job::Job;
use super::shuffle::{Collector, Run};
use super::task::{Attempt, Source, Tap, Tapped};
use super::write::PartSink;
use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::parallel::Segment;
use crate::hadoop::record::Sink;

/// Where the records that a mapper emits go.
pub enum MapOutput<'a, 'b> {
    /// Into the shuffle, on their way to the reducers.
    Shuffle(&'a mut Collector<'b>),
    /// Straight into the task's part file, unsorted. This is for a job without reducers.
    Part(Segment<'a, 'b>),
}

/// Runs one attempt at a map task, and returns its sorted runs. A part file leaves no runs.
///
/// `mr run` passes no `tap`. The debugging tools pass one to see what the mapper emits.
pub fn run_map(
    job: &Job,
    attempt: &mut Attempt,
    input: &mut dyn Source,
    output: MapOutput,
    tap: Option<Tap>,
) -> Result<Vec<Run>> {
    attempt.run(|attempt| {
        let runs = match output {
            MapOutput::Shuffle(collector) => map_and_sort(job, attempt, input, collector, tap)?,
            MapOutput::Part(segment) => {
                let mut part = PartSink::new(&job.part_format, segment);
                map(job, attempt, input, &mut Tapped::new(tap, &mut part))?;
                part.finish()?;
                Vec::new()
            }
        };
        job.commit_attempt(attempt)?;
        Ok(runs)
    })
}

fn map_and_sort(
    job: &Job,
    attempt: &mut Attempt,
    input: &mut dyn Source,
    collector: &mut Collector,
    tap: Option<Tap>,
) -> Result<Vec<Run>> {
    // The collector checks the records' classes, partitions them and sorts them, batch by batch.
    collector.start_task(job.spec.combiner.is_some());
    map(job, attempt, input, &mut Tapped::new(tap, collector))?;
    let runs = collector.take_runs()?;

    match &job.spec.combiner {
        Some(combiner) => combine(&**combiner, attempt, runs, collector),
        None => Ok(runs),
    }
}

/// Gives every input record to the job's mapper, whose output goes to `sink`.
fn map(
    job: &Job,
    attempt: &mut Attempt,
    input: &mut dyn Source,
    sink: &mut dyn Sink,
) -> Result<()> {
    let mapped = job.spec.mapper.map(attempt, input, sink);
    attempt.tally += mapped.map_err(|error| error.in_role(Role::Mapper))?;
    attempt.tally += input.take_tally();
    Ok(())
}
