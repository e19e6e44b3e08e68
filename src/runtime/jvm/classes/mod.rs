//! Reads the user's jars and class files, without a JVM.
//!
//! The main question is whether tasks may run side by side, which depends on static fields.
//! [`job_classes`] finds the job's classes, [`reach`] follows their methods, [`flow`] sees what
//! each method does to static fields, and [`statics`] gives the answer.
//!
//! The rest serves `mr check`. [`roles`] tells what each class of a job is for. [`overrides`],
//! [`construction`], [`record_types`] and [`linking`] find faults, and [`blame`] and [`keeping`]
//! name the line behind a fault that an experiment has shown.

mod blame;
mod bytecode;
mod class_bytes;
mod class_file;
mod construction;
mod default_files;
mod descriptor;
mod effect;
mod flow;
mod frame;
mod generics;
mod inspect;
#[cfg(test)]
mod inspect_tests;
mod jar;
mod job_classes;
mod keeping;
mod known;
mod linking;
mod loops;
mod overrides;
mod path_flow;
mod place;
mod reach;
mod reached_code;
mod record_types;
mod roles;
mod scope;
mod shared_field;
mod statics;
#[cfg(test)]
mod tests;
mod user_classes;

pub use blame::{
    callers_of, drops_job_result, literals_of, opens_local_files, sets_system_property,
};
pub use default_files::inspect_default_files;
pub use inspect::inspect_job;
pub use jar::JarContents;
pub use job_classes::JobClasses;
pub use keeping::keepers;
pub use linking::{explain_shadowed, inspect_jar};
pub use loops::second_loops;
pub use reach::Party;
pub use record_types::explain_wrong_classes;
pub use shared_field::{FieldUser, SharedField};
pub use statics::{Statics, scan_statics};
pub use user_classes::UserClasses;
