//! Does a static field carry data from the driver, to the driver, or from task to task?

use super::local_mode::{blame_fields, run_like_local_mode, study_with_statics};
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::{quote, show};
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::classes::{SharedField, Statics};
use crate::tools::check::baseline::Baseline;
use crate::tools::check::lab::{Lab, job_outcome};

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
