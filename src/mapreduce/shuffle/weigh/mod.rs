//! Finds the heaviest keys, which explain a slow or a failed reducer.
//!
//! Keys are weighed as the maps emit them, before any combiner, and by the job's real grouping. In
//! a small job every record counts. In a large one, one record in some thousands stands for the
//! others, so that the loops over the records do no work for this.
//!
//! 1. `scales` picks one worker's records and weighs them. `sorted_batch` feeds it from the sort.
//! 2. `ledger` adds the weights up, in bounded memory.
//! 3. `heaviest` is the short list that the history keeps.

mod heaviest;
mod ledger;
mod scales;
mod sorted_batch;

pub use heaviest::{HeaviestKeys, HeavyKey};
pub use ledger::KeyLedger;
pub(super) use scales::Scales;
pub use scales::Weighing;
pub(super) use sorted_batch::SortedBatch;
