//! Sorts map output and hands it to reducers as groups.
//!
//! ```text
//! batch ─ sort ─▶ run (in memory, or on disk) ─┐
//! batch ─ sort ─▶ run ─────────────────────────┼─ merge, one key range at a time ─▶ groups
//! fold tables ─▶ batch ─ sort ─▶ run ──────────┘
//! ```
//!
//! Read the files in the order in which a record meets them:
//!
//! 1. `plan` says how a job's keys are partitioned and ordered.
//! 2. `collect` gathers a map's records into batches. `fold` may have summed them up first.
//! 3. `sort` orders one batch with the help of `radix`, and `run` stores the result.
//! 4. `sorted` holds all the runs, and `key_range` divides a partition among workers.
//! 5. `merge` reads many runs as one, through a `cursor` on each.
//! 6. `groups` tells the reducer where one key's values end and the next key's begin.
//!
//! Beside that path, `weigh` finds the heaviest keys for the report.
//!
//! Equal keys leave in the order of their runs. Runs are ordered by map task and then by position
//! in the split, so neither threads nor memory change the result. Hadoop has no rule for ties, but
//! an exact replay needs one.

mod collect;
mod cursor;
pub mod fold;
mod groups;
mod key_range;
mod merge;
mod plan;
mod prefix;
mod radix;
mod run;
mod sort;
mod sorted;
#[cfg(test)]
mod tests;
mod weigh;
mod wrapped;

pub use collect::Collector;
pub use groups::Groups;
pub use key_range::KeyRange;
pub use plan::Shuffle;
pub use run::{Run, RunReader};
pub use sorted::SortedRuns;
pub use weigh::{HeaviestKeys, HeavyKey, KeyLedger, Weighing};
