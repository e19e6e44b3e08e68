//! The tools around a job: they check it, look into it, explain it, or send it to a cluster.
//!
//! | Module | Verb |
//! | --- | --- |
//! | [`check`] | `mr check` runs a job under the conditions that a cluster may choose. |
//! | [`replay`] | `mr replay` runs one task of a past job again. |
//! | [`trace`] | `mr trace` follows one key through a past job. |
//! | [`picture`] | `mr trace` without a key shows a small job whole. |
//! | [`diff`] | `mr diff` compares two outputs. |
//! | [`explain`] | `mr splits` shows how input is cut, and why. |
//! | [`report`] | `mr job report` writes a page about a job. |
//! | [`fs_shell`] | `mr fs` is Hadoop's file shell. |
//! | [`cluster`] | `mr submit` hands a job to a real cluster. |
//!
//! [`job_test`] runs a Rust job inside its author's tests.
//!
//! [`rerun`] holds what the first four share. None of them has a task of its own: they call
//! `run_map` and `run_reduce`, as `mr run` does, and vary only the input and the tap.

pub mod check;
pub mod cluster;
pub mod diff;
pub mod explain;
pub mod fs_shell;
pub mod html;
pub mod job_test;
pub mod picture;
pub mod replay;
pub mod report;
pub mod rerun;
pub mod trace;
