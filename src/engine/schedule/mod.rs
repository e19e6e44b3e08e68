//! Decides which worker thread runs which task, and when.
//!
//! The tasks themselves are in `mapreduce::map` and `mapreduce::reduce`. This module runs all the
//! maps, then all the reduces, tries failed tasks again, and adds up their counters.
//!
//! Splits and partitions are Hadoop's, but a worker's *unit of work* need not be a whole task. Code
//! that keeps no state runs on pieces of a task at once, so that one file and one reducer still use
//! every core. The output is the same either way.
//!
//! The word *run* has two meanings here. A variable named `run` is a [`JobRun`], the job in
//! progress. `runs` are sorted runs: stretches of map output, each in the order of its keys.

mod job_run;
mod maps;
mod pieces;
mod reduces;
mod stats;

pub use job_run::JobRun;
pub use maps::map_to_runs;
pub use reduces::run_reduces;

use crate::base::counters::names;
use crate::base::error::Result;
use crate::mapreduce::job::OwnFormats;
use crate::mapreduce::shuffle::SortedRuns;

/// Runs every task of a job, and leaves the parts in its pending folder.
pub fn run_job(job_run: &JobRun) -> Result<()> {
    let Some(formats) = &job_run.job.spec.own_formats else {
        return run_tasks(job_run);
    };
    let outcome = run_tasks_with(job_run, &**formats);
    if outcome.is_err() {
        formats.abort();
    }
    outcome
}

fn run_tasks_with(job_run: &JobRun, formats: &dyn OwnFormats) -> Result<()> {
    formats.set_up(&job_run.context)?;
    run_tasks(job_run)?;
    formats.commit(&job_run.context)
}

fn run_tasks(job_run: &JobRun) -> Result<()> {
    let Some(shuffle) = job_run.shuffle()? else {
        maps::map_to_parts(job_run)?;
        job_run.stats.finish_maps();
        return job_run.check_inputs();
    };
    let threads = job_run.resources.threads;
    let runs = map_to_runs(job_run, &shuffle)?;
    job_run.stats.finish_maps();
    let sorted = SortedRuns::new(&shuffle, runs, threads)?;

    let partitions: Vec<usize> = (0..job_run.job.reducers).collect();
    let reduced = run_reduces(job_run, &sorted, &partitions);
    job_run
        .stats
        .count(names::SPILLED, shuffle.spilled_records());
    sorted.release(threads);
    reduced?;
    job_run.check_inputs()
}
