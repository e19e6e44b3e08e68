//! Puts a check before each job of a driver.
//!
//! `outer` is the `mr check` that the user typed. `inner` is an `mr` that a checked script has
//! started. Either may serve a Java program, and `watcher` then sees that program's jobs.

pub mod inner;
pub mod outer;
pub mod watcher;
