//! Hadoop's bytes and rules, with no job in sight. This is what makes `mr`'s results exact.
//!
//! | Module | What it knows |
//! | --- | --- |
//! | [`record`] | The Writable types, and how records are packed into batches |
//! | [`java`], [`pattern`] | Java's hash codes, number text and regular expressions |
//! | [`storage`] | Paths, path patterns and listings |
//! | [`codec`], [`seqfile`] | Compressed files and SequenceFiles |
//! | [`config`] | Settings, their files and the generic options |
//! | [`cache`] | The distributed cache: how shipped files reach a task's folder |

pub mod cache;
pub mod codec;
pub mod config;
pub mod java;
pub mod pattern;
pub mod record;
pub mod seqfile;
pub mod storage;
