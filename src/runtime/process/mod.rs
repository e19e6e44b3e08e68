//! Child processes: starting one, serving its pipes, and making sure that it ends.
//!
//! Start with `child`, which says what the two threads that serve a child do.

pub mod child;
mod group;
mod listen;
pub mod listener;
mod pending;
mod pipes;
pub mod python;
pub mod stdin;
pub mod watchdog;
