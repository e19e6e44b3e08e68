//! Finds out why the job, as it stands, does not get through the sample.

use super::compare::Difference;
use super::crash;
use super::java::{explain_by_cure, explain_by_statics, explain_failure};
use super::lab::{Lab, job_outcome, sort};
use super::records::{Record, reversed, sorted};
use super::scatter::blame_partitioning;
use crate::base::error::{Error, Result};
use crate::base::failure::{How, Role};
use crate::base::finding::Finding;
use crate::base::id::TaskId;
use crate::base::rule::Rule;
use crate::mapreduce::task::{Attempt, Parallelism};
use crate::tools::rerun::map_aside;

/// The finding for a failure whose cause lies in no record, if that can be told.
pub fn known_cause(lab: &Lab, error: &Error) -> Result<Option<Finding>> {
    if let Some(finding) = explain_by_cure(lab, error)? {
        return Ok(Some(finding));
    }
    match explain_by_statics(lab, error)? {
        Some(finding) => Ok(Some(finding)),
        None => Ok(explain_failure(lab, error)),
    }
}

/// Explains a failed map task, with the records on which it fails.
pub fn failed_map(lab: &Lab, error: &Error) -> Result<Finding> {
    if let Some(finding) = known_cause(lab, error)? {
        return Ok(finding);
    }
    let mut inputs = lab.searched_inputs();
    inputs.retain(|input| Some(TaskId::map(input.split)) == error.task_id());
    match inputs.first() {
        Some(input) if crash::has_a_record(error) => {
            crash::of_map(lab.run, &lab.uncombined, input, error)
        }
        _ => Ok(Finding::of_failure(error)),
    }
}

/// Explains a failed combiner, with the input from which the mapper makes the guilty records.
pub fn failed_combiner(lab: &Lab, error: &Error) -> Result<Finding> {
    if let Some(finding) = known_cause(lab, error)? {
        return Ok(finding);
    }
    if !crash::has_a_record(error) {
        return Ok(Finding::of_failure(error));
    }
    let context = lab.run.context.for_experiment();
    for (input, searched) in lab.sample.inputs.iter().zip(lab.searched_inputs()) {
        let task = TaskId::map(input.number);
        let mut attempt = Attempt::new(&context, task, Some(&input.reported_split));
        let mut window = lab.window(input);
        let outcome = map_aside(
            lab.run.job,
            lab.shuffle.as_ref(),
            &mut attempt,
            &mut window,
            None,
        );
        if let Err(again) = job_outcome(outcome)?
            && again.how() == error.how()
        {
            return crash::of_map(lab.run, lab.run.job, &searched, &again);
        }
    }
    Ok(Finding::of_failure(error))
}

/// Explains a failed reduce task. The user may have tested it behind a shell's `sort`, which also
/// sorts the values and gives all keys to one reducer, so both of those are tried.
pub fn failed_reduce(lab: &Lab, records: &[Record], error: &Error) -> Result<Finding> {
    if let Some(finding) = known_cause(lab, error)? {
        return Ok(finding);
    }
    let failure = Finding::of_failure(error);
    if failure.rule != Rule::TaskFails || error.how() == Some(&How::TimedOut) {
        return Ok(failure);
    }
    if works_in_another_order(lab, records)? {
        let note = format!(
            "it works on values in one order, but in another {}",
            failure.summary
        );
        return Ok(depends_on_order(lab).with([note]).with(failure.evidence));
    }
    if lab.reducers() > 1
        && let Ok(alone) = job_outcome(lab.reduce_alone(records))?
    {
        let finding = blame_partitioning(lab, records, &alone, lab.reducers())?;
        return Ok(finding.with([failure.summary]).with(failure.evidence));
    }
    if error.how() == Some(&How::WrongClasses) {
        return Ok(failure);
    }
    let shuffle = lab.one_partition(&lab.among_users_files(), records)?;
    let sorted = sort(&shuffle, records)?;
    let failure = crash::of_reduce(lab.run, &sorted, 0, &lab.searched_inputs(), error)?;
    if lab.sample.is_whole || failure.rule != Rule::TaskFails {
        return Ok(failure.fault_if(true));
    }
    // A sample may lack the other side of a join, so this failure is only advice.
    let note = format!(
        "the input was sampled, which may be the cause; try a larger {}",
        lab.sample.limiting_option()
    );
    Ok(failure.with([note]).fault_if(false))
}

fn works_in_another_order(lab: &Lab, records: &[Record]) -> Result<bool> {
    for reordered in [sorted(records), reversed(records)] {
        if reordered != records && job_outcome(lab.finish(&lab.conditions(), &reordered))?.is_ok() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The finding for a job whose result depends on the order of a key's values.
pub fn depends_on_order(lab: &Lab) -> Finding {
    if lab.spec.mapper.parallelism() == Parallelism::Folding {
        let summary = "the fold is not associative and commutative";
        return Finding::new(Rule::CombinerChangesAnswer, summary);
    }
    let title = lab.title(Role::Reducer);
    let summary = format!("{title} depends on the order of a key's values");
    Finding::new(Rule::ValueOrder, summary)
}

/// The finding for output that differs by chance. Chance is harmless if it leaves the job's result
/// alone, or only reorders lists.
pub fn random_output(lab: &Lab, role: Role, difference: &Difference, is_harmless: bool) -> Finding {
    let title = lab.title(role);
    let mut summary = format!("{title} gives other output when it is run again on the same input");
    if is_harmless {
        summary += "; the result is the same, but for the order of any lists";
    }
    Finding::new(Rule::Nondeterministic, summary)
        .with(difference.evidence("first run", "second run"))
        .fault_if(!is_harmless)
}
