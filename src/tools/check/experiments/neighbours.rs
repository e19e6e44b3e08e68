//! Finds the places where a mapper carries something over from one record to the next.
//!
//! Few borders may show that, as in a CSV file with one quoted line break. Trying every border would
//! take a task for each. So the records are dealt out to two maps in turn, which parts all neighbours
//! at once. If that moves the result, halving finds the first record that matters. No cluster deals
//! records out like this, so the place is only a suspect, which a real cut must confirm.

use std::ops::Range;

use crate::base::error::Result;
use crate::hadoop::record::Batch;
use crate::tools::check::baseline::Baseline;
use crate::tools::check::compare::Lines;
use crate::tools::check::lab::{Lab, job_outcome};
use crate::tools::check::room::Held;
use crate::tools::check::sample::MapInput;
use crate::tools::rerun::Window;

/// One input of the sample, whose records are dealt out.
pub struct Dealing<'a> {
    pub lab: &'a Lab<'a>,
    pub baseline: &'a Baseline,
    /// The input's place in the sample.
    pub index: usize,
    /// The input cut after its first record. These say where the two maps believe that they start.
    pub pieces: &'a [MapInput],
}

impl Dealing<'_> {
    /// The number of the first record that needs one before it, if any does.
    pub fn first_dependent_record(&self) -> Result<Option<u64>> {
        let total = self.lab.sample.inputs[self.index].records.end;
        let whole = Some(vec![self.baseline.maps[self.index].clone()]);
        if !self.differs(whole, self.map_dealt(total)?)? {
            return Ok(None);
        }
        // Short starts of the input are quick to try, so they come first.
        let mut harmless = 1;
        let mut harmful = 2;
        while harmful < total && !self.matters_within(harmful)? {
            harmless = harmful;
            harmful = total.min(4 * harmful);
        }
        while harmful - harmless > 1 {
            let middle = harmless + (harmful - harmless) / 2;
            if self.matters_within(middle)? {
                harmful = middle;
            } else {
                harmless = middle;
            }
        }
        Ok(Some(harmful - 1))
    }

    /// Whether dealing out the first so many records changes the result for them.
    fn matters_within(&self, records: u64) -> Result<bool> {
        let first_records = 0..records;
        let together = self.map(&self.pieces[0], vec![first_records])?;
        self.differs(together.map(|map| vec![map]), self.map_dealt(records)?)
    }

    /// `None` if a map fails.
    fn map_dealt(&self, records: u64) -> Result<Option<Vec<Batch>>> {
        let mut maps = Vec::new();
        for (turn, piece) in self.pieces.iter().enumerate() {
            let numbers = (turn as u64..records).step_by(self.pieces.len());
            match self.map(piece, numbers.map(|at| at..at + 1).collect())? {
                Some(map) => maps.push(map),
                None => return Ok(None),
            }
        }
        Ok(Some(maps))
    }

    fn map(&self, input: &MapInput, records: Vec<Range<u64>>) -> Result<Option<Batch>> {
        let lab = self.lab;
        let mut window = Window::new(&lab.run.splits[input.number], &lab.run.reader, records);
        let outcome = lab.map_window(&lab.conditions(), input, &mut window, &Held::default());
        Ok(job_outcome(outcome)?.ok())
    }

    /// Whether the job ends differently when one or the other stands for the input's map.
    fn differs(&self, first: Option<Vec<Batch>>, second: Option<Vec<Batch>>) -> Result<bool> {
        let (Some(first), Some(second)) = (&first, &second) else {
            return Ok(first.is_some() != second.is_some());
        };
        if Lines::of(first).is_same_as(&Lines::of(second)) {
            return Ok(false);
        }
        Ok(match (self.finish(first)?, self.finish(second)?) {
            (Some(first), Some(second)) => first.real_difference(&second).is_some(),
            (first, second) => first.is_some() != second.is_some(),
        })
    }

    fn finish(&self, maps: &[Batch]) -> Result<Option<Lines>> {
        let outcome = self.baseline.finish_with(self.lab, self.index, maps);
        Ok(job_outcome(outcome)?.ok())
    }
}
