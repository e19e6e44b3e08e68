//! Does the result depend on Hadoop's filling the same key and value objects again and again?
//!
//! Code may keep such an object, or read its buffer beyond the current record. `Handout.java`
//! hands the objects out in other ways.

use super::variation::{at_places, phase_of, roles_of, varied, vary_role, whole_job};
use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::id::Phase;
use crate::base::rule::Rule;
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::classes::{callers_of, keepers};
use crate::tools::check::baseline::Baseline;
use crate::tools::check::evidence::brief;
use crate::tools::check::lab::Lab;

const HANDOUT: &str = "mr.study.handout";
/// A new copy for each record.
const FRESH: &str = "FRESH";
/// One copy for all records. It shows what copying alone does to a class whose `write` is lossy.
const COPIED: &str = "COPIED";
/// Hadoop's own objects, with junk in their spare bytes.
const JUNK: &str = "JUNK";

const BUFFER_CLASSES: [&str; 3] = [
    "org.apache.hadoop.io.Text",
    "org.apache.hadoop.io.BytesWritable",
    "org.apache.hadoop.io.BinaryComparable",
];

pub fn reused(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let Some(study) = &lab.java else {
        return Ok(None);
    };
    for role in roles_of(lab) {
        let Some(outcomes) = vary_role(lab, baseline, role, &varied(lab, HANDOUT, FRESH))? else {
            continue;
        };
        // Code that fails on fresh objects works as Hadoop runs it.
        let Ok(fresh) = &outcomes.varied else {
            continue;
        };
        let Some(difference) = outcomes.usual.real_difference(fresh) else {
            continue;
        };
        if let Some(control) = vary_role(lab, baseline, role, &varied(lab, HANDOUT, COPIED))?
            && control.varied.is_ok_and(|copied| copied.is_same_as(fresh))
        {
            continue;
        }
        let evidence = difference.evidence("as Hadoop runs it", "with fresh objects");
        return Ok(Some(kept_object(lab, study, role).with(evidence)));
    }
    Ok(None)
}

pub fn stale_bytes(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let Some(study) = &lab.java else {
        return Ok(None);
    };
    for role in roles_of(lab) {
        if buffer_readers(lab, study, role).is_empty() {
            continue;
        }
        let Some(outcomes) = vary_role(lab, baseline, role, &varied(lab, HANDOUT, JUNK))? else {
            continue;
        };
        let evidence = match &outcomes.varied {
            Ok(spoilt) => match outcomes.usual.real_difference(spoilt) {
                Some(difference) => difference.evidence("as it is", "with other spare bytes"),
                None => continue,
            },
            Err(error) => {
                let note = "it works as it is, and fails with other spare bytes".to_owned();
                [vec![note], brief(error)].concat()
            }
        };
        return Ok(Some(read_past_end(lab, study, role).with(evidence)));
    }
    Ok(None)
}

/// The finding for a job that fails in this phase, if it works on fresh objects.
pub fn cure(lab: &Lab, study: &JavaStudy, phase: Phase) -> Result<Option<Finding>> {
    if whole_job(lab, &varied(lab, HANDOUT, FRESH))?.is_none()
        || whole_job(lab, &varied(lab, HANDOUT, COPIED))?.is_some()
    {
        return Ok(None);
    }
    let roles = match phase {
        Phase::Map => [Role::Mapper, Role::Reducer],
        Phase::Reduce => [Role::Reducer, Role::Mapper],
    };
    // A mapper's stale bytes may well break only the reducer.
    let reads_buffer = |role: &&Role| !buffer_readers(lab, study, **role).is_empty();
    let finding = match roles.iter().find(reads_buffer) {
        Some(&role) => read_past_end(lab, study, role),
        None => kept_object(lab, study, roles[0]),
    };
    let note = "the job works with fresh objects, and fails as Hadoop runs it".to_owned();
    Ok(Some(finding.with([note])))
}

fn kept_object(lab: &Lab, study: &JavaStudy, role: Role) -> Finding {
    let title = lab.title(role);
    let summary = format!("{title} keeps a key or a value that Hadoop fills again");
    let places = keepers(study.classes(), &lab.run.job.config, phase_of(role));
    Finding::new(Rule::ReusedObject, summary).with(at_places("it is kept", &places))
}

fn read_past_end(lab: &Lab, study: &JavaStudy, role: Role) -> Finding {
    let summary = format!("{} uses bytes beyond a record's length", lab.title(role));
    let places = buffer_readers(lab, study, role);
    Finding::new(Rule::StaleBytes, summary).with(at_places("getBytes is called", &places))
}

fn buffer_readers(lab: &Lab, study: &JavaStudy, role: Role) -> Vec<String> {
    let config = &lab.run.job.config;
    let callers = |method| {
        callers_of(
            study.classes(),
            config,
            phase_of(role),
            &BUFFER_CLASSES,
            method,
        )
    };
    // `get` is the old name of BytesWritable's `getBytes`.
    [callers("getBytes"), callers("get")].concat()
}
