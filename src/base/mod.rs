//! What every other folder needs: errors, names, counters, threads and memory. Nothing here knows
//! how a job runs.

pub mod cancel;
pub mod counters;
pub mod error;
pub mod event;
pub mod failure;
pub mod finding;
pub mod id;
pub mod memory;
pub mod os_text;
pub mod parallel;
pub mod remedy;
pub mod rule;
pub mod search;
pub mod shell_quote;
pub mod sys;
pub mod text;
pub mod units;
pub mod way_in;
