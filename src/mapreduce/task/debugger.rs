//! What a task needs to know of the debugger that `mr replay` has put on it.

use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::Arc;

use super::child_command::ChildCommand;
use crate::base::error::Result;
use crate::base::failure::Role;

/// Whether a task runs under a debugger.
#[derive(Clone)]
pub enum Debugging {
    Off,
    /// The task only prepares the way for the debugged one, so it must pass its breakpoints.
    Aside(Arc<dyn Debugger>),
    On(Arc<dyn Debugger>),
}

impl Debugging {
    pub fn is_on(&self) -> bool {
        matches!(self, Self::On(_))
    }
}

/// Puts a debugger on the processes in which a task's code runs.
pub trait Debugger: Send + Sync {
    /// Runs a streaming command with the terminal at hand, and waits for its end.
    fn run_child(&self, child: DebuggedChild) -> Result<ExitStatus>;

    /// Changes a streaming command so that the breakpoints in its script do nothing.
    fn pass_breakpoints(&self, command: &mut ChildCommand);

    /// Changes a `java` command that has no arguments yet, so that it waits for a debugger.
    fn prepare_jvm(&self, java: &mut Command);

    /// Takes a line of that JVM's standard output.
    fn hear_jvm(&self, line: &str);
}

/// A streaming command whose records are in files, so that it can pause for any length of time.
pub struct DebuggedChild<'a> {
    pub role: Role,
    pub command: ChildCommand,
    pub folder: &'a Path,
    pub stdin: &'a Path,
    pub stdout: &'a Path,
}
