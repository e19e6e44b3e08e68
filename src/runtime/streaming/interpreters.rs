//! The waiting Pythons of one job, and which task may be forked from which.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::script::interpreted_words;
use crate::mapreduce::task::ChildCommand;
use crate::runtime::process::python::{Interpreter, is_plain_python};

/// So many of a job's children start in the ordinary way, since a small job would gain nothing.
const PLAIN_STARTS: usize = 8;

/// The variables of a task's own settings start so, under their new names and their old ones.
const TASK_VARIABLE_PREFIX: &str = "map";

/// An interpreter, and how it was started.
pub struct WarmPython {
    pub interpreter: Arc<Interpreter>,
    pub command: ChildCommand,
    pub folder: PathBuf,
}

impl WarmPython {
    /// The variables of `command` that differ from the interpreter's own.
    pub fn changes_in<'c>(&self, command: &'c ChildCommand) -> Vec<&'c (String, OsString)> {
        let mut changed = Vec::new();
        for (index, variable) in command.variables.iter().enumerate() {
            // A later variable wins over an earlier one of its name.
            let is_hidden = || {
                let later = &command.variables[index + 1..];
                later.iter().any(|(name, _)| *name == variable.0)
            };
            if self.command.variables.get(index) != Some(variable) && !is_hidden() {
                changed.push(variable);
            }
        }
        changed
    }

    /// Whether a fresh start of `command` would come to the state in which the interpreter waits.
    fn suits(&self, command: &ChildCommand, folder: &Path) -> bool {
        if self.command.words != command.words || self.folder != folder {
            return false;
        }
        let old_names = self.command.variables.iter().map(|(name, _)| name);
        let new_names = command.variables.iter().map(|(name, _)| name);
        let changed = self.changes_in(command);
        old_names.eq(new_names)
            && changed
                .iter()
                .all(|(name, _)| name.starts_with(TASK_VARIABLE_PREFIX))
    }
}

/// The interpreters that have no task at present.
#[derive(Default)]
pub struct Interpreters {
    starts: AtomicUsize,
    idle: Mutex<Vec<WarmPython>>,
}

impl Interpreters {
    pub fn take(&self, command: &ChildCommand, folder: &Path) -> Option<WarmPython> {
        let mut idle = self.idle.lock();
        idle.retain(|python| python.interpreter.is_alive());
        let place = idle.iter().position(|python| python.suits(command, folder));
        if place.is_none() {
            // Commands that never suit would otherwise leave one interpreter for each task.
            idle.retain(|python| python.command.words != command.words);
        }
        Some(idle.swap_remove(place?))
    }

    pub fn give_back(&self, python: WarmPython) {
        self.idle.lock().push(python);
    }

    /// Whether a child that is about to start should leave an interpreter behind.
    pub fn wants_one_of(&self, command: &ChildCommand) -> bool {
        cfg!(target_os = "linux")
            && self.starts.fetch_add(1, Ordering::Relaxed) >= PLAIN_STARTS
            && is_plain_python(&interpreted_words(&command.words))
    }
}
