//! Runs the job on the sample just as `mr run` would: with its combiner, its own partitions, its
//! part files and its side files.
//!
//! The experiments take a job apart, and so could miss what goes wrong only in the whole. The
//! rehearsal's output is also the input on which the next job of a chain is checked.

use super::sample::Sample;
use crate::base::error::Result;
use crate::base::id::TaskId;
use crate::base::parallel;
use crate::engine::schedule::{JobRun, run_reduces};
use crate::mapreduce::map::{MapOutput, run_map};
use crate::mapreduce::shuffle::{Run, Shuffle, SortedRuns};
use crate::tools::rerun::{Window, map_aside};

/// At most so many reducers of a chain's last job are run, because nothing reads their output.
const MAX_REDUCERS: usize = 7;

/// Returns how many tasks it ran. Unless the job `is_last`, every reducer is run.
pub fn rehearse(run: &JobRun, sample: &Sample, is_last: bool) -> Result<usize> {
    let shuffle = run.shuffle()?;
    let runs = run_maps(run, sample, shuffle.as_ref())?;
    let Some(shuffle) = &shuffle else {
        return Ok(sample.inputs.len());
    };

    let sorted = SortedRuns::new(shuffle, runs, 1)?;
    let mut partitions: Vec<usize> = (0..run.job.reducers).collect();
    if is_last {
        // What a reducer does without keys has an experiment of its own.
        partitions = sorted
            .partition_bytes()
            .into_keys()
            .take(MAX_REDUCERS)
            .collect();
    }
    run_reduces(run, &sorted, &partitions)?;
    Ok(sample.inputs.len() + partitions.len())
}

fn run_maps(run: &JobRun, sample: &Sample, shuffle: Option<&Shuffle>) -> Result<Vec<Run>> {
    let runs_of_each = parallel::map(run.resources.threads, &sample.inputs, |input| {
        run.run_task(TaskId::map(input.number), |attempt| {
            let mut records = Window::new(
                &run.splits[input.number],
                &run.reader,
                [input.records.clone()],
            );
            if shuffle.is_some() {
                return map_aside(run.job, shuffle, attempt, &mut records, None);
            }
            let part = run.open_part(attempt.task, 1, sample.inputs.len());
            run_map(
                run.job,
                attempt,
                &mut records,
                MapOutput::Part(part.segment(0)),
                None,
            )
        })
    })?;
    Ok(runs_of_each.into_iter().flatten().collect())
}
