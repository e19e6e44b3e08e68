//! Runs a Java job as Hadoop's local mode does: one task at a time, all sharing their static fields
//! with the driver. Everywhere else in a check each task has its own, as on a cluster.

use std::slice;

use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::classes::{FieldUser, Party, SharedField, Statics};
use crate::runtime::jvm::study::{LIKE_LOCAL_MODE, vary};
use crate::tools::check::compare::Lines;
use crate::tools::check::evidence::brief;
use crate::tools::check::lab::{Lab, job_outcome};
use crate::tools::check::records::all_records;

const MAX_BLAMED_FIELDS: usize = 3;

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

pub fn study_with_statics<'a>(lab: &'a Lab) -> Option<&'a JavaStudy> {
    lab.java.as_deref().filter(|study| study.carries_statics())
}

pub fn run_like_local_mode(lab: &Lab, with_combiner: bool) -> Result<Lines> {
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
pub fn blame_fields(study: &JavaStudy) -> Finding {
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
