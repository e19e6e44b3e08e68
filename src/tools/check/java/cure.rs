//! Explains a failure by the variation that makes it go away.

use super::variation::whole_job;
use super::{late_settings, objects, second_loop};
use crate::base::error::{Error, Result};
use crate::base::failure::How;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::tools::check::evidence::brief;
use crate::tools::check::lab::Lab;

/// The finding for a Java job that fails as it stands, if one of the variations makes it work.
pub fn explain_by_cure(lab: &Lab, error: &Error) -> Result<Option<Finding>> {
    let (Some(study), Some(task)) = (&lab.java, error.task_id()) else {
        return Ok(None);
    };
    let Some(How::Threw { rule, .. }) = error.how() else {
        return Ok(None);
    };
    let mut finding = late_settings::cure(lab, study)?;
    if finding.is_none() && *rule == Rule::TaskFails {
        finding = objects::cure(lab, study, task.phase)?;
    }
    if finding.is_none() && *rule == Rule::TaskFails {
        finding = second_loop::cure(lab, study)?;
    }
    // A job that fails by chance is cured by anything.
    if finding.is_none() || whole_job(lab, &lab.conditions())?.is_some() {
        return Ok(None);
    }
    Ok(finding.map(|finding| finding.with(brief(error))))
}
