//! The ways to bring a job's own code. Each ends in a `RawMapper` and a `RawReducer`.
//!
//! | Module | The code is |
//! | --- | --- |
//! | [`rust`] | Typed closures in this binary. This is the library's public API. |
//! | [`streaming`] | Any command that reads and writes lines, run through [`process`]. |
//! | [`jvm`] | A Java program's classes, which run in a JVM on Hadoop's own client. |
//! | [`library`] | One of Hadoop's own classes that a streaming job may name. |

pub mod jvm;
pub mod library;
pub mod process;
pub mod rust;
pub mod streaming;
