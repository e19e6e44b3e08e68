//! Plans a job, stages it, runs its tasks on every core, and commits its output.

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
pub use launch::{Session, Staged};
pub use plan::{Plan, Planning, Prepared, check_unchanged};
pub use runner::{Places, Runner};
pub use spec::{Chain, JobSpec, Planner};
pub use units::SplitSource;
