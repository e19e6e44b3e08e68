//! Does the reducer fail when it gets no key?

use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::tools::check::baseline::Baseline;
use crate::tools::check::evidence::brief;
use crate::tools::check::lab::{Lab, job_outcome};

pub fn run(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    if lab.reducers() == 0 {
        return Ok(None);
    }
    let Err(error) = job_outcome(lab.reduce_alone(&[]))? else {
        return Ok(None);
    };

    // Nobody would give a second reducer to a job that has one key.
    let records = baseline.records();
    let has_several_keys = records.iter().any(|record| record.key != records[0].key);
    let may_get_more_reducers = has_several_keys && !lab.reducers_are_chosen();
    let can_happen = lab.reducers() > 1 || records.is_empty() || may_get_more_reducers;

    let summary = format!("{} fails when it gets no key", lab.title(Role::Reducer));
    let finding = Finding::new(Rule::EmptyPartition, summary).with(brief(&error));
    Ok(Some(finding.fault_if(can_happen)))
}
