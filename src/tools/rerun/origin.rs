//! Follows a record that a reducer got back to the map, and the input line, that emitted it.

use std::ops::Range;

use super::culprit::{GuiltyRecord, bisect_map};
use super::task::map_aside;
use super::window::Window;
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;
use crate::base::id::TaskId;
use crate::base::text::show;
use crate::engine::schedule::JobRun;
use crate::hadoop::record::Batch;
use crate::mapreduce::job::Job;
use crate::mapreduce::shuffle::Shuffle;
use crate::mapreduce::task::{Attempt, Context};

/// Some records of the split with this number.
pub struct SearchedInput {
    pub split: usize,
    pub records: Range<u64>,
}

impl SearchedInput {
    pub fn all_of(run: &JobRun) -> Vec<Self> {
        let whole = |split| Self {
            split,
            records: Window::ALL,
        };
        (0..run.splits.len()).map(whole).collect()
    }
}

/// Where a record comes from.
pub struct Origin {
    /// Whether the mapper emits it with no input at all, as it would a greeting.
    pub needs_no_input: bool,
    pub evidence: Vec<String>,
}

/// Runs maps again, without their combiner, to see what they emit.
pub struct OriginSearch<'a> {
    run: &'a JobRun<'a>,
    shuffle: &'a Shuffle,
    context: Context,
    uncombined: Job,
}

impl<'a> OriginSearch<'a> {
    pub fn new(run: &'a JobRun<'a>, shuffle: &'a Shuffle) -> Self {
        let mut uncombined = run.job.clone();
        uncombined.spec.combiner = None;
        Self {
            run,
            shuffle,
            context: run.context.for_experiment(),
            uncombined,
        }
    }

    /// Returns `None` if no mapper emits the record, as when a combiner has made it.
    pub fn find(&self, wanted: &GuiltyRecord, inputs: &[SearchedInput]) -> Result<Option<Origin>> {
        for input in inputs {
            let split = &self.run.splits[input.split];
            let probe = |window: &mut Window| self.fail_on(wanted, input.split, window);
            let mut window = Window::new(split, &self.run.reader, [input.records.clone()]);
            let sighting = match probe(&mut window) {
                Err(error) if error.how() == Some(&How::Sighted) => error,
                Err(error) if error.cause() == Cause::Interrupted => return Err(error),
                _ => continue,
            };
            // The search for what makes a task fail is also one for what makes it emit a record.
            let offered = window.into_offered()?;
            let found = bisect_map(split, &self.run.reader, offered, &sighting, probe)?;
            let task = TaskId::map(input.split);
            let needs_no_input = found.records.is_empty();
            let heading = if needs_no_input {
                let input = show(split.to_string());
                format!("{task} emits it whatever its input is ({input})")
            } else {
                format!("{task} emits it for")
            };
            let mut evidence = vec![heading];
            evidence.extend(found.records);
            return Ok(Some(Origin {
                needs_no_input,
                evidence,
            }));
        }
        Ok(None)
    }

    /// Runs a map, and shows each batch that it emits to `look`.
    pub fn emit(
        &self,
        split: usize,
        window: &mut Window,
        mut look: impl FnMut(&Batch) -> Result<()> + Send,
    ) -> Result<()> {
        let task = TaskId::map(split);
        let mut attempt = Attempt::new(&self.context, task, Some(&self.run.splits[split]));
        let mut tap = |batch: &mut Batch| {
            look(batch)?;
            batch.clear();
            Ok(())
        };
        let shuffle = Some(self.shuffle);
        map_aside(
            &self.uncombined,
            shuffle,
            &mut attempt,
            window,
            Some(&mut tap),
        )?;
        Ok(())
    }

    fn fail_on(&self, wanted: &GuiltyRecord, split: usize, window: &mut Window) -> Result<()> {
        let mut is_seen = false;
        let outcome = self.emit(split, window, |batch| {
            is_seen |= wanted.is_in(batch);
            Ok(())
        });
        if is_seen {
            let sighting = Error::new(Cause::TaskFailed, "the mapper emits the record");
            return Err(sighting.with_how(How::Sighted));
        }
        outcome
    }
}
