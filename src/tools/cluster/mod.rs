//! Hands a job to the user's own Hadoop client, so that their cluster's settings and login apply.
//!
//! `plan` works out the commands, `submission` runs them, and `ending` finds out what became of
//! each job.

mod carry;
mod client;
mod client_log;
mod detached;
mod ending;
mod generic;
mod jar_arguments;
mod node;
mod node_wire;
mod plan;
mod process;
mod submission;
mod target;
mod task_logs;

pub use client::{Client, SITE_FOLDER_VARIABLE, STAND_IN_LINE, SUBMITTING};
pub use detached::kill_detached;
pub use node::serve;
pub use plan::{Choices, SubmitPlan};
pub use submission::Submission;
pub use target::{JAR_JOB, generic_words_of_jar};
