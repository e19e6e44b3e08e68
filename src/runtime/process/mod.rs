//! Child processes: starting one, serving its pipes, and making sure that it ends.

pub mod child;
pub mod watchdog;
