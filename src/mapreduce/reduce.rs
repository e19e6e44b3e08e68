//! One reduce task: merge one partition of every map's output, reduce each group, and write a part.
//!
//! ```text
//! run of map 0 ─┐
//! run of map 1 ─┼─ merge ─▶ groups of equal keys ─▶ reducer ─▶ output format ─▶ part file
//! run of map 2 ─┘
//! ```
//!
//! The loop over the groups is in the reducer: for a Rust job, see `each_group` in
//! `runtime/rust/reducing.rs`.

use super::job::Job;
use super::task::{Attempt, ReduceInput, Tap, Tapped};
use super::write::PartSink;
use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::parallel::Segment;

/// Runs one attempt at a reduce task.
///
/// `input` merges the runs and finds the groups while the reducer reads them, so no group has to
/// fit in memory. `mr run` passes no `tap`. The debugging tools pass one to see what the reducer
/// emits.
pub fn run_reduce(
    job: &Job,
    attempt: &mut Attempt,
    input: &ReduceInput,
    output: Segment,
    tap: Option<Tap>,
) -> Result<()> {
    attempt.run(|attempt| {
        let mut part = PartSink::new(&job.part_format, output);
        let reduced = job
            .spec
            .reducer
            .reduce(attempt, input, &mut Tapped::new(tap, &mut part));
        attempt.tally += reduced.map_err(|error| error.in_role(Role::Reducer))?;
        attempt.tally += input.tally();
        part.finish()?;
        job.commit_attempt(attempt)
    })
}
