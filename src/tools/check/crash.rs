//! Traces a crash to its record and, for a combiner or a reducer, to the input line behind that.

use super::compare::Lines;
use super::evidence::end_of_stderr;
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::{How, Role};
use crate::base::finding::Finding;
use crate::base::id::TaskId;
use crate::base::rule::Rule;
use crate::engine::schedule::JobRun;
use crate::mapreduce::job::Job;
use crate::mapreduce::shuffle::{KeyRange, SortedRuns};
use crate::mapreduce::task::{Attempt, ReduceInput};
use crate::tools::rerun::{
    Culprit, OriginSearch, SearchedInput, Window, bisect_map, bisect_reduce, map_aside,
    reduce_aside,
};

/// Whether a search for the record is worth it. After a time-out each probe would wait as long.
pub fn has_a_record(error: &Error) -> bool {
    error.cause() == Cause::TaskFailed && error.how() != Some(&How::TimedOut)
}

/// Explains why `job`'s mapper, or its combiner, fails on this input.
pub fn of_map(run: &JobRun, job: &Job, input: &SearchedInput, error: &Error) -> Result<Finding> {
    let context = run.context.for_experiment();
    let shuffle = run.shuffle()?;
    let split = &run.splits[input.split];
    let probe = |window: &mut Window| {
        let mut attempt = Attempt::new(&context, TaskId::map(input.split), Some(split));
        map_aside(job, shuffle.as_ref(), &mut attempt, window, None)?;
        Ok(())
    };
    let records = Window::new(split, &run.reader, [input.records.clone()]).count()?;
    let culprit = bisect_map(split, &run.reader, records, error, probe)?;
    let mut finding = finding_of(error, &culprit);

    if let Some(shuffle) = &shuffle
        && error.role() == Some(Role::Combiner)
    {
        let mut emitted = Vec::new();
        let mut window = Window::new(split, &run.reader, culprit.ranges.iter().cloned());
        OriginSearch::new(run, shuffle).emit(input.split, &mut window, |batch| {
            emitted.push(batch.clone());
            Ok(())
        })?;
        let task = TaskId::map(input.split);
        let lines = Lines::of(&emitted).shown();
        if culprit.records.is_empty() {
            finding.evidence = vec![format!("{task} emits {lines} whatever its input is")];
            finding = blame_stray_line(run, finding);
        } else {
            finding
                .evidence
                .push(format!("for that, {task} emits {lines}"));
        }
    }
    Ok(finding.with(last_words(&culprit)))
}

/// Explains why a reducer fails on a partition, which the maps have made from `inputs`.
pub fn of_reduce(
    run: &JobRun,
    sorted: &SortedRuns,
    partition: usize,
    inputs: &[SearchedInput],
    error: &Error,
) -> Result<Finding> {
    let context = run.context.for_experiment();
    let task = error.task_id().unwrap_or(TaskId::reduce(partition));
    let probe = |some: &SortedRuns| {
        let input = ReduceInput::new(some, KeyRange::whole(partition), 1);
        reduce_aside(
            run.job,
            &mut Attempt::new(&context, task, None),
            &input,
            None,
        )
    };
    let (culprit, _) = bisect_reduce(sorted, partition, error, probe)?;
    let mut finding = finding_of(error, &culprit);
    if let Some(shuffle) = run.shuffle()?
        && let Some(record) = &culprit.last_record
        && let Some(origin) = OriginSearch::new(run, &shuffle).find(record, inputs)?
    {
        finding = finding.with(origin.evidence);
        if origin.needs_no_input {
            finding = blame_stray_line(run, finding);
        }
    }
    Ok(finding.with(last_words(&culprit)))
}

fn finding_of(error: &Error, culprit: &Culprit) -> Finding {
    let mut finding = Finding::of_failure(error);
    finding.evidence = vec![culprit.verdict.clone()];
    finding.with(culprit.records.iter().cloned())
}

/// The end of the task's stderr, or the calls that led to its exception.
fn last_words(culprit: &Culprit) -> Vec<String> {
    let mut lines = end_of_stderr(&culprit.failure);
    lines.extend_from_slice(culprit.failure.frames());
    lines
}

/// What a command prints with no input is nearly always a message.
fn blame_stray_line(run: &JobRun, crash: Finding) -> Finding {
    if !run.job.spec.mapper.prints_its_records() {
        return crash;
    }
    let summary = format!("{}, on a line that is no record", crash.summary);
    let finding = Finding::new(Rule::StrayOutput, summary);
    finding.with(crash.evidence).fault_if(true)
}
