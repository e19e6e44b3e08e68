//! Does a reducer or a combiner loop over a key's values twice?
//!
//! `StudiedValues.java` notices such loops in the baseline. Here they get all the values.

use super::variation::{at_places, phase_of, roles_of, varied, vary_role, whole_job};
use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::mapreduce::task::Notice;
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::classes::second_loops;
use crate::tools::check::baseline::Baseline;
use crate::tools::check::lab::Lab;

const REPLAY: &str = "mr.study.replay";
const AFTER_END: &str = "AFTER_END";
const EVERY_LOOP: &str = "EVERY_LOOP";

/// A new iterator was used after a loop had come to the end.
const AGAIN: &str = "values-again";
/// A loop took up the values where another had left off, as the code may well intend.
const CONTINUED: &str = "values-continued";
/// An inner loop used up the values of an outer one.
const NESTED: &str = "values-nested";
/// The old API's one iterator was used after its end.
const ASKED_AGAIN: &str = "values-asked-again";

/// Loops that may have been meant to see all values, and the replay that shows whether they were.
struct Suspicion {
    places: Vec<String>,
    replay: &'static str,
}

pub fn run(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let Some(study) = &lab.java else {
        return Ok(None);
    };
    for role in roles_of(lab) {
        let Some(suspicion) = suspect(lab, study, role, &baseline.observed.notices) else {
            continue;
        };
        let conditions = varied(lab, REPLAY, suspicion.replay);
        if let Some(outcomes) = vary_role(lab, baseline, role, &conditions)?
            && let Ok(replayed) = &outcomes.varied
            && let Some(difference) = outcomes.usual.real_difference(replayed)
        {
            let evidence = difference.evidence("as Hadoop runs it", "if each loop got all values");
            return Ok(Some(blame(lab, role, &suspicion).with(evidence)));
        }
    }
    Ok(None)
}

/// The finding for a job that fails, if it works when a second loop gets the values too.
pub fn cure(lab: &Lab, study: &JavaStudy) -> Result<Option<Finding>> {
    if lab.reducers() == 0 {
        return Ok(None);
    }
    let conditions = varied(lab, REPLAY, AFTER_END);
    if whole_job(lab, &conditions)?.is_none() {
        return Ok(None);
    }
    let notices = conditions.observed.into_inner().notices;
    for role in roles_of(lab) {
        if let Some(suspicion) = suspect(lab, study, role, &notices) {
            let note = "the job works if each loop gets all values, and fails as Hadoop runs it";
            return Ok(Some(blame(lab, role, &suspicion).with([note.to_owned()])));
        }
    }
    Ok(None)
}

fn suspect(lab: &Lab, study: &JavaStudy, role: Role, notices: &[Notice]) -> Option<Suspicion> {
    let places_of = |kind: &str| -> Vec<String> {
        let is_wanted = |notice: &&Notice| notice.kind == kind && notice.subject == role.name();
        let wanted = notices.iter().filter(is_wanted);
        wanted.map(|notice| notice.place.clone()).collect()
    };
    let mut replay = AFTER_END;
    let mut places = places_of(NESTED);
    if !places.is_empty() {
        replay = EVERY_LOOP;
    } else if !places_of(ASKED_AGAIN).is_empty() {
        places = second_loops(study.classes(), &lab.run.job.config, phase_of(role));
    } else if places_of(CONTINUED).is_empty() {
        places = places_of(AGAIN);
    }
    if places.is_empty() {
        return None;
    }
    Some(Suspicion { places, replay })
}

fn blame(lab: &Lab, role: Role, suspicion: &Suspicion) -> Finding {
    let summary = format!("{} reads a key's values twice", lab.title(role));
    let evidence = at_places("they are used up before the loop", &suspicion.places);
    Finding::new(Rule::ValuesReadTwice, summary).with(evidence)
}
