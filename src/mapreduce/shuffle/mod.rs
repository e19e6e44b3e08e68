//! Sorts map output and hands it to reducers as groups.
//!
//! ```text
//! batch ─ sort in cache ─▶ run (memory, or disk when the budget is spent) ─┐
//! batch ─ sort in cache ─▶ run ────────────────────────────────────────────┼─ merge, a key range per worker ─▶ groups
//! fold table ─ flush ─ sort ─▶ run ────────────────────────────────────────┘
//! ```
//!
//! Equal keys leave in run order. Runs are ordered by map task and then by position in the split, so neither
//! threads nor memory change the result. Hadoop has no rule for ties; we need one so that replay is exact.

mod collect;
pub mod fold;
mod groups;
mod merge;
mod plan;
mod prefix;
mod run;
mod sort;
mod sorted;
mod wrapped;

pub use collect::Collector;
pub use groups::{Groups, HeaviestKeys};
pub use plan::Shuffle;
pub use run::Run;
pub use sorted::{KeyRange, SortedRuns};
