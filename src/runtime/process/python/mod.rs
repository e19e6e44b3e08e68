//! Spares a job of many short Python tasks the start of an interpreter for each.
//!
//! One task's Python leaves a copy of itself behind, before it has run any of the job's code. Later
//! tasks are forks of that copy. So each is still a process of its own, which runs its script from
//! the first line. The forks of one copy do share its hash seed, so `mr check` never uses them.

mod interpreter;
mod recognise;

pub use interpreter::{ForkedTask, Interpreter, Seed};
pub use recognise::is_plain_python;
