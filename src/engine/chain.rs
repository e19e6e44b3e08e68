//! Jobs that run one after another.

use std::path::Path;

use crate::base::error::Result;
use crate::mapreduce::job::JobSpec;

/// Reads a finished output folder, and returns the line to print.
type Conclusion = Box<dyn Fn(&Path) -> Result<String> + Send + Sync>;

/// One or more jobs, each reading the output of the one before.
#[must_use]
pub struct Chain {
    /// Never empty.
    pub(crate) jobs: Vec<JobSpec>,
    pub(crate) conclusion: Option<Conclusion>,
}

impl Chain {
    pub(crate) fn of(job: JobSpec) -> Self {
        Self {
            jobs: vec![job],
            conclusion: None,
        }
    }

    /// Runs `next` on this job's output. `mr` keeps that output in a place of its own, so this
    /// job's output path and the next one's input paths are not used.
    pub fn then(mut self, next: Self) -> Self {
        self.jobs.extend(next.jobs);
        self.conclusion = next.conclusion;
        self
    }

    /// After the last job, prints the line that `conclude` makes from the output folder.
    pub fn conclude(
        mut self,
        conclude: impl Fn(&Path) -> Result<String> + Send + Sync + 'static,
    ) -> Self {
        self.conclusion = Some(Box::new(conclude));
        self
    }
}
