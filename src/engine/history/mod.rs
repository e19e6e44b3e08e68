//! The history of jobs, kept in `MR_HOME`.
//!
//! [`Home`] is that folder. It holds one [`JobFolder`] for each job, with the job's staged files,
//! its tasks' logs and its [`JobRecord`].

mod folder;
mod home;
mod record;

pub use folder::{JOB_XML, JobFolder};
pub use home::Home;
pub use record::{
    ClusterJob, DriverPlace, JobRecord, RecordedWarning, State, Statistics, TaskReport, now,
};
