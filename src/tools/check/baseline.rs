//! The job's result as it stands. Every experiment compares its own result with this one.

use super::compare::Lines;
use super::lab::{Lab, Observed};
use super::records::{Record, all_records};
use crate::base::error::Result;
use crate::hadoop::record::Batch;

/// What the job makes of the sample when nothing is varied.
pub struct Baseline {
    /// Each map's output, before any combiner.
    pub maps: Vec<Batch>,
    /// Each map's combined output. It is kept only if the reducer can read nothing else.
    pub combined: Option<Vec<Batch>>,
    /// The job's final output.
    pub output: Lines,
    pub observed: Observed,
}

impl Baseline {
    /// The records that the reducers get.
    pub fn records(&self) -> Vec<Record<'_>> {
        all_records(self.combined.as_ref().unwrap_or(&self.maps))
    }

    /// Whether the reducer fails unless the combiner has run.
    pub fn needs_combiner(&self) -> bool {
        self.combined.is_some()
    }

    /// The job's final output if these maps stand for the baseline's map with this index.
    pub fn finish_with(&self, lab: &Lab, index: usize, maps: &[Batch]) -> Result<Lines> {
        let before = &self.maps[..index];
        let after = &self.maps[index + 1..];
        self.finish(lab, &[before, maps, after].concat())
    }

    /// The job's final output for other map output, which is treated as the baseline's was.
    pub fn finish(&self, lab: &Lab, maps: &[Batch]) -> Result<Lines> {
        if lab.reducers() == 0 {
            return Ok(Lines::of(maps));
        }
        let conditions = lab.conditions();
        if self.needs_combiner() {
            let combined = lab.combine_each(&conditions, maps)?;
            return lab.finish(&conditions, &all_records(&combined));
        }
        lab.finish(&conditions, &all_records(maps))
    }
}
