//! The command line of a task that is a process of its own.

use std::ffi::OsString;

/// A program with its arguments, and the variables that it gets beside the inherited ones.
pub struct ChildCommand {
    pub words: Vec<OsString>,
    pub variables: Vec<(String, OsString)>,
}
