//! Counters, which are named sums that a job reports when it ends.
//!
//! Each attempt counts by itself, so counting needs no lock. Its sums are added to the job's when
//! it succeeds.

mod hadoop_names;
mod limit;
pub mod names;
mod sums;
mod tally;

pub use limit::{HADOOPS_OWN_COUNTERS, MAX_COUNTERS, check_counter_limit};
pub use names::FRAMEWORK;
pub use sums::Counters;
pub use tally::Tally;
