//! Tries the job's key and value classes on the records that its maps emit.
//!
//! This comes before the baseline, where such a fault would show as a crash or as random output.
//!
//! | File | Its question |
//! | --- | --- |
//! | `writables.rs` | Does each object come back as it was written? |
//! | `comparators.rs` | Do the comparators order the keys? `contract.rs` has the laws. |
//! | `hashes.rs` | Do equal keys reach the same reducer? |
//! | `keys.rs` | Which keys are worth trying? |

mod comparators;
mod contract;
mod hashes;
mod keys;
mod trial;
mod writables;

use trial::{KeyTrial, is_users_class, named_class};
pub use writables::of_final_output;

use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::study::probes::{ComparatorUse, ROUND_TRIPS, UNSORTED};
use crate::runtime::jvm::study::{LIKE_LOCAL_MODE, vary};
use crate::tools::check::lab::{Conditions, Lab, job_outcome};
use crate::tools::check::records::all_records;

const VALUE_CLASS: [&str; 2] = [
    "mapreduce.map.output.value.class",
    "mapreduce.job.output.value.class",
];

/// What is wrong with the classes that go through the shuffle.
pub fn probe_classes(lab: &Lab) -> Result<Vec<Finding>> {
    let Some(study) = &lab.java else {
        return Ok(Vec::new());
    };
    let has_own_values = is_users_class(study, named_class(lab, &VALUE_CLASS));
    if lab.reducers() == 0 || !(has_own_values || has_own_order(study)) {
        return Ok(Vec::new());
    }
    let findings = probe(lab, study, lab.among_users_files())?;
    if findings.iter().any(Finding::is_fault) && study.carries_statics() {
        // A class that only lacks a static field of the driver has another fault.
        let mut sharing = lab.among_users_files();
        vary(&mut sharing.context, LIKE_LOCAL_MODE, true);
        return probe(lab, study, sharing);
    }
    Ok(findings)
}

fn probe(lab: &Lab, study: &JavaStudy, conditions: Conditions) -> Result<Vec<Finding>> {
    let mut mapping = lab.conditions();
    mapping.context = conditions.context.clone();
    vary(&mut mapping.context, UNSORTED, true);
    vary(&mut mapping.context, ROUND_TRIPS, true);
    let maps = job_outcome(lab.map(&mapping, &lab.sample.inputs))?;
    let mut findings = writables::findings(study, &mapping)?;
    // The baseline explains a map that fails.
    let Ok(maps) = maps else {
        return Ok(findings);
    };
    let records = all_records(&maps);
    if !findings.is_empty() || records.is_empty() || !has_own_order(study) {
        return Ok(findings);
    }

    let order = job_outcome(lab.order_of(&conditions, &records))?.ok();
    let trial = KeyTrial {
        lab,
        study,
        conditions,
        chosen: keys::choose(lab, &records, order.as_ref()),
        records,
        order,
    };
    findings.extend(comparators::examine(&trial)?);
    if !findings.iter().any(Finding::is_fault) {
        findings.extend(hashes::examine(&trial)?);
    }
    Ok(findings)
}

fn has_own_order(study: &JavaStudy) -> bool {
    let groupings = [ComparatorUse::Grouping, ComparatorUse::CombinerGrouping];
    let is_named = |purpose| study.comparator_for(purpose).is_some();
    !study.has_plain_keys() || groupings.into_iter().any(is_named)
}
