//! Runs one task for what it emits, and keeps no part file.

use crate::base::error::Result;
use crate::base::parallel::OrderedWriter;
use crate::mapreduce::job::Job;
use crate::mapreduce::map::{MapOutput, run_map};
use crate::mapreduce::reduce::run_reduce;
use crate::mapreduce::shuffle::Collector;
use crate::mapreduce::shuffle::{Run, Shuffle};
use crate::mapreduce::task::{Attempt, ReduceInput, Source, Tap};

/// Runs a map task into `shuffle`. A job without reducers has none, and its part is discarded.
pub fn map_aside(
    job: &Job,
    shuffle: Option<&Shuffle>,
    attempt: &mut Attempt,
    input: &mut dyn Source,
    tap: Option<Tap>,
) -> Result<Vec<Run>> {
    match shuffle {
        Some(shuffle) => run_map(
            job,
            attempt,
            input,
            MapOutput::Shuffle(&mut Collector::new(shuffle)),
            tap,
        ),
        None => run_map(
            job,
            attempt,
            input,
            MapOutput::Part(nowhere().segment(0)),
            tap,
        ),
    }
}

/// Runs a reduce task, and discards its part.
pub fn reduce_aside(
    job: &Job,
    attempt: &mut Attempt,
    input: &ReduceInput,
    tap: Option<Tap>,
) -> Result<()> {
    run_reduce(job, attempt, input, nowhere().segment(0), tap)
}

fn nowhere<'a>() -> OrderedWriter<'a> {
    OrderedWriter::new(1, 1, 1, |_| Ok(()))
}
