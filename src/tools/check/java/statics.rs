//! Does a static field carry data from the driver, to the driver, or from task to task?
//!
//! Everywhere else in a check each task has its own static fields, as on a cluster. Here the job
//! runs as in Hadoop's local mode: one task at a time, sharing them with the driver.

use std::slice;

use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::{quote, show};
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::classes::{FieldUser, Party, SharedField, Statics};
use crate::runtime::jvm::study::{LIKE_LOCAL_MODE, vary};
use crate::tools::check::baseline::Baseline;
use crate::tools::check::compare::Lines;
use crate::tools::check::evidence::brief;
use crate::tools::check::lab::{Lab, job_outcome};
use crate::tools::check::records::all_records;

const MAX_BLAMED_FIELDS: usize = 3;

pub fn run(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let Some(study) = study_with_statics(lab) else {
        return Ok(None);
    };
    let results = fields_read_by_driver(study);
    let before = texts_of(lab, study, &results)?;
    let Ok(local) = job_outcome(run_like_local_mode(lab, baseline.needs_combiner()))? else {
        return Ok(None);
    };
    if let Some(difference) = local.real_difference(&baseline.output) {
        let evidence = difference.evidence("in local mode", "on a cluster");
        return Ok(Some(blame_fields(study).with(evidence)));
    }

    let after = texts_of(lab, study, &results)?;
    let changed = (0..results.len()).find(|&index| before[index] != after[index]);
    Ok(changed.map(|index| lost_result(results[index], &before[index], &after[index])))
}

/// The finding for a job that fails as on a cluster, if it works in local mode.
pub fn explain_by_statics(lab: &Lab, error: &Error) -> Result<Option<Finding>> {
    let Some(study) = study_with_statics(lab) else {
        return Ok(None);
    };
    if job_outcome(run_like_local_mode(lab, false))?.is_err() {
        return Ok(None);
    }
    let note = "the job works in local mode, and fails when each task has its own".to_owned();
    Ok(Some(blame_fields(study).with([note]).with(brief(error))))
}

fn study_with_statics<'a>(lab: &'a Lab) -> Option<&'a JavaStudy> {
    lab.java.as_deref().filter(|study| study.carries_statics())
}

fn run_like_local_mode(lab: &Lab, with_combiner: bool) -> Result<Lines> {
    let mut conditions = lab.among_users_files();
    vary(&mut conditions.context, LIKE_LOCAL_MODE, true);
    let mut maps = Vec::new();
    for input in &lab.sample.inputs {
        let mut output = lab.map(&conditions, slice::from_ref(input))?;
        if with_combiner {
            output = lab.combine_each(&conditions, &output)?;
        }
        maps.extend(output);
    }
    if lab.reducers() == 0 {
        return Ok(Lines::of(&maps));
    }
    let mut parts = Vec::new();
    for partition in lab.own_partitions(&all_records(&maps))? {
        parts.extend(lab.reduce_parts(&conditions, &[partition])?);
    }
    Ok(Lines::of(&parts))
}

/// Names the fields through which data is most likely to have passed.
fn blame_fields(study: &JavaStudy) -> Finding {
    let mut fields = match study.statics() {
        Statics::Shared { fields } => fields.iter().collect(),
        Statics::PerTask { carried, .. } => {
            let names = show(carried.join(", "));
            let summary = format!("the static field {names} carries data from task to task");
            return Finding::new(Rule::CarriedStatic, summary).fault_if(true);
        }
        Statics::Constant => Vec::<&SharedField>::new(),
    };
    if fields.iter().any(|field| crossing(field).is_some()) {
        fields.retain(|field| crossing(field).is_some());
    }
    fields.truncate(MAX_BLAMED_FIELDS);

    let names: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
    let summary = format!(
        "the static field {} carries data into a task",
        show(names.join(", "))
    );
    let mut finding = Finding::new(Rule::SharedStatic, summary);
    for field in fields {
        if let Some([writer, reader]) = crossing(field) {
            finding.evidence.push(show(format!(
                "{} is set in {} and read in {}",
                field.name, writer.place, reader.place
            )));
        }
    }
    finding
}

/// A method that surely writes the field, and one in another kind of task that reads it.
fn crossing(field: &SharedField) -> Option<[&FieldUser; 2]> {
    for writer in field.writers.iter().filter(|writer| writer.is_certain) {
        let is_across = |reader: &&FieldUser| {
            matches!(reader.party, Party::Map | Party::Reduce) && reader.party != writer.party
        };
        if let Some(reader) = field.readers.iter().find(is_across) {
            return Some([writer, reader]);
        }
    }
    None
}

fn fields_read_by_driver(study: &JavaStudy) -> Vec<&SharedField> {
    match study.statics() {
        Statics::Shared { fields } => {
            let flowing = fields.iter().filter(|field| field.flows_to_driver());
            flowing.collect()
        }
        _ => Vec::new(),
    }
}

fn texts_of(lab: &Lab, study: &JavaStudy, fields: &[&SharedField]) -> Result<Vec<String>> {
    let names: Vec<String> = fields.iter().map(|field| field.name.clone()).collect();
    study.static_texts(&lab.among_users_files().context, &names)
}

fn lost_result(field: &SharedField, before: &str, after: &str) -> Finding {
    let name = show(&field.name);
    let summary = format!("the static field {name} carries data from a task to the driver");
    let mut finding = Finding::new(Rule::SharedStatic, summary);
    if let Some(reader) = field.drivers_reader() {
        finding = finding.with([format!("it is read in {}", show(&reader.place))]);
    }
    finding
        .with([
            format!("in local mode it becomes {}", quote(after)),
            format!("on a cluster it stays    {}", quote(before)),
        ])
        .with_fix("let the tasks add to a counter, and read job.getCounters() in the driver")
}
