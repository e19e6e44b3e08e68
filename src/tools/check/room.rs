//! Keeps a check within the memory budget.
//!
//! Experiments hold the output of tasks, several times over. Nobody knows beforehand how much a
//! mapper will emit, so the output is weighed as it comes. A check that outgrows its room starts
//! again on half the sample.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::sample::Sample;
use crate::base::error::{Cause, Error, Result};
use crate::base::units::MIB;
use crate::base::way_in::OptionStep;
use crate::hadoop::record::Batch;

/// What one experiment spends on a record beside its bytes, in lists, groups and comparisons.
const RECORD_COST: usize = 640;

/// How many copies of a record's bytes one experiment holds at its peak.
const COPIES: usize = 16;

/// This many experiments always run side by side, since they mostly wait for children.
const MIN_WORKERS: usize = 2;

/// A smaller budget counts as this much, or the sample would be too small to show anything.
const MIN_MEMORY: usize = 16 * MIB;

/// The memory that the experiments on one sample may take.
pub struct Room {
    bytes: usize,
    /// The cost of the largest output so far.
    peak: AtomicUsize,
    is_outgrown: AtomicBool,
}

/// The cost of what the tasks of one phase have written.
#[derive(Default)]
pub struct Held {
    cost: AtomicUsize,
}

impl Room {
    pub fn new(memory: usize, sample: &Sample) -> Self {
        let mut bytes = memory.max(MIN_MEMORY);
        // As in a run, a single record lies beside the budget.
        if sample.taken.records == 1 {
            bytes = bytes.saturating_add(2 * MIN_WORKERS * COPIES * sample.taken.bytes as usize);
        }
        Self {
            bytes,
            peak: AtomicUsize::new(0),
            is_outgrown: AtomicBool::new(false),
        }
    }

    /// Adds a batch to what is held, and fails if that is too much.
    pub fn admit(&self, held: &Held, batch: &Batch) -> Result<()> {
        let cost = batch.len() * RECORD_COST + batch.data().len() * COPIES;
        let total = held.cost.fetch_add(cost, Ordering::Relaxed) + cost;
        self.peak.fetch_max(total, Ordering::Relaxed);
        if total > self.bytes / MIN_WORKERS {
            self.is_outgrown.store(true, Ordering::Relaxed);
            return Err(too_small());
        }
        Ok(())
    }

    pub fn is_outgrown(&self) -> bool {
        self.is_outgrown.load(Ordering::Relaxed)
    }

    /// How many experiments fit side by side.
    pub fn workers(&self, threads: usize) -> usize {
        let fitting = self.bytes / self.peak.load(Ordering::Relaxed).max(1);
        fitting.min(threads).max(MIN_WORKERS)
    }
}

/// The error that reaches the user if even the smallest sample outgrows the room.
pub fn too_small() -> Error {
    Error::new(
        Cause::Io,
        "the job's output for a single record outgrows the memory, so it cannot be checked",
    )
    .advise(OptionStep {
        action: "raise",
        option: "memory",
        rest: "",
        otherwise: "make the records smaller",
    })
}
