//! Runs some tasks without something, and tells whether that does them harm.

use std::cell::Cell;
use std::path::Path;

use crate::base::error::Result;
use crate::base::failure::Role;
use crate::mapreduce::task::UserCode;
use crate::tools::check::compare::Lines;
use crate::tools::check::evidence::brief;
use crate::tools::check::lab::{Conditions, Lab, job_outcome};

/// The tasks of one role, and what they give when they have all that this machine has.
pub struct Trial<'a> {
    pub lab: &'a Lab<'a>,
    pub role: Role,
    pub run: &'a dyn Fn(&Conditions) -> Result<Lines>,
    pub expected: Lines,
    /// Whether the tasks give the same output each time, once that is known.
    pub is_steady: Cell<Option<bool>>,
}

impl Trial<'_> {
    /// The evidence that the tasks fail or give other output under these conditions, if they do.
    pub(super) fn harm(&self, conditions: &Conditions) -> Result<Option<Vec<String>>> {
        let output = match job_outcome((self.run)(conditions))? {
            Ok(output) => output,
            Err(error) => return Ok(Some(brief(&error))),
        };
        match output.real_difference(&self.expected) {
            Some(difference) if self.is_steady()? => {
                Ok(Some(difference.evidence("without it", "with it")))
            }
            _ => Ok(None),
        }
    }

    /// Output that differs by chance proves nothing, so then only a failure counts as harm.
    fn is_steady(&self) -> Result<bool> {
        if let Some(known) = self.is_steady.get() {
            return Ok(known);
        }
        let again = job_outcome((self.run)(&self.lab.among_users_files()))?;
        let is_steady = again.is_ok_and(|lines| lines.real_difference(&self.expected).is_none());
        self.is_steady.set(Some(is_steady));
        Ok(is_steady)
    }

    pub(super) fn launch(&self) -> &Path {
        self.lab.step.task_files(None).launch
    }

    pub(super) fn code(&self) -> &dyn UserCode {
        let spec = self.lab.spec;
        match (self.role, &spec.combiner) {
            (Role::Mapper, _) => &*spec.mapper,
            (Role::Combiner, Some(combiner)) => &**combiner,
            _ => &*spec.reducer,
        }
    }
}
