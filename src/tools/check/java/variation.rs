//! Runs a Java job with the bridge told to behave in another way, and holds the result against the
//! usual one.

use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::id::Phase;
use crate::base::text::show;
use crate::runtime::jvm::study::vary;
use crate::tools::check::baseline::Baseline;
use crate::tools::check::compare::Lines;
use crate::tools::check::lab::{Conditions, Lab, job_outcome};
use crate::tools::check::records::all_records;

/// The job's final output, as it stands and with one role varied.
pub struct Outcomes {
    pub usual: Lines,
    /// The error is the varied job's own failure.
    pub varied: Result<Lines>,
}

/// The conditions of an experiment that changes one setting.
pub fn varied(lab: &Lab, name: &str, value: &str) -> Conditions {
    let mut conditions = lab.conditions();
    vary(&mut conditions.context, name, value);
    conditions
}

/// The roles in which the job runs code on records.
pub fn roles_of(lab: &Lab) -> Vec<Role> {
    let mut roles = vec![Role::Mapper];
    if lab.reducers() > 0 {
        roles.push(Role::Reducer);
        if lab.spec.combiner.is_some() {
            roles.push(Role::Combiner);
        }
    }
    roles
}

pub fn phase_of(role: Role) -> Phase {
    match role {
        Role::Reducer => Phase::Reduce,
        _ => Phase::Map,
    }
}

/// Runs one role under these conditions, and the others as usual. Returns `None` if the role
/// emits what it always does, so that the rest of the job need not run.
pub fn vary_role(
    lab: &Lab,
    baseline: &Baseline,
    role: Role,
    conditions: &Conditions,
) -> Result<Option<Outcomes>> {
    let varied = match role {
        Role::Combiner => return vary_combiner(lab, baseline, conditions),
        Role::Mapper => match lab.map(conditions, &lab.sample.inputs) {
            Ok(maps) if Lines::of(&maps) == Lines::of(&baseline.maps) => return Ok(None),
            Ok(maps) => baseline.finish(lab, &maps),
            Err(error) => Err(error),
        },
        _ => lab.finish(conditions, &baseline.records()),
    };
    Ok(Some(Outcomes {
        usual: baseline.output.clone(),
        varied: job_outcome(varied)?,
    }))
}

fn vary_combiner(
    lab: &Lab,
    baseline: &Baseline,
    conditions: &Conditions,
) -> Result<Option<Outcomes>> {
    let plain = lab.conditions();
    let Ok(usual) = job_outcome(lab.combine_each(&plain, &baseline.maps))? else {
        return Ok(None);
    };
    let varied = match lab.combine_each(conditions, &baseline.maps) {
        Ok(combined) if Lines::of(&combined) == Lines::of(&usual) => return Ok(None),
        Ok(combined) => lab.finish(&plain, &all_records(&combined)),
        Err(error) => Err(error),
    };
    let Ok(usual) = job_outcome(lab.finish(&plain, &all_records(&usual)))? else {
        return Ok(None);
    };
    Ok(Some(Outcomes {
        usual,
        varied: job_outcome(varied)?,
    }))
}

/// The final output with every task under these conditions, or `None` if the job then fails.
pub fn whole_job(lab: &Lab, conditions: &Conditions) -> Result<Option<Lines>> {
    let run = || {
        let mut maps = lab.map(conditions, &lab.sample.inputs)?;
        if lab.reducers() == 0 {
            return Ok(Lines::of(&maps));
        }
        if lab.spec.combiner.is_some() {
            maps = lab.combine_each(conditions, &maps)?;
        }
        lab.finish(conditions, &all_records(&maps))
    };
    Ok(job_outcome(run())?.ok())
}

/// One line of evidence for each of the first few places, such as `it is kept in A.map (A.java:7)`.
pub fn at_places(what: &str, places: &[String]) -> Vec<String> {
    const MAX_PLACES: usize = 3;
    let shown = places.iter().take(MAX_PLACES);
    shown
        .map(|place| format!("{what} in {}", show(place)))
        .collect()
}
