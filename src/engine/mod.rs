//! Plans a job, stages it, runs its tasks on every core, and commits its output.

mod codec_room;
mod define;
mod launch;
mod map_phase;
mod plan;
mod reduce_phase;
mod runner;
mod spec;
mod submission;
mod units;

pub use define::{Arguments, Defined, Program, Request};
pub use launch::Session;
pub use map_phase::combine;
pub use plan::{Plan, Planning, Prepared, check_unchanged};
pub use runner::{HADOOPS_OWN_COUNTERS, Places, Runner};
pub use spec::{Chain, JobSpec};
