//! One file or folder for each verb. A verb takes the context and returns the exit code.

pub mod cat;
pub mod check;
pub mod diff;
mod first_job;
pub mod java;
pub mod job;
mod past_job;
pub mod replay;
pub mod run;
pub mod serve;
pub mod splits;
pub mod stage;
pub mod submit;
mod submit_java;
pub mod trace;
