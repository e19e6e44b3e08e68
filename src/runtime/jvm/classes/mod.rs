//! Reads the user's jars and class files, without a JVM.
//!
//! The main question is whether tasks may run side by side, which depends on static fields.
//! [`job_classes`] finds the job's classes, [`reach`] follows their methods, [`flow`] sees what
//! each method does to static fields, and [`statics`] gives the answer.

mod bytecode;
mod class_file;
mod effect;
mod flow;
mod frame;
mod jar;
mod job_classes;
mod known;
mod reach;
mod scope;
mod statics;
#[cfg(test)]
mod tests;
mod user_classes;

pub use jar::JarContents;
pub use job_classes::JobClasses;
pub use statics::{Statics, scan_statics};
pub use user_classes::UserClasses;
