//! Starts the child processes of a streaming job.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tempfile::{NamedTempFile, TempPath};

use super::interpreters::{Interpreters, WarmPython};
use crate::base::error::Result;
use crate::mapreduce::task::{ChildCommand, Context};
use crate::runtime::process::child::{Child, ChildEnding};
use crate::runtime::process::python::Seed;
use crate::runtime::process::watchdog::Watchdog;

/// How often to try to start a program that is still open for writing, a millisecond apart.
const MAX_TRIES: usize = 100;

/// What the commands of one job share.
pub struct Launcher {
    /// The names and values of `-cmdenv`.
    pub variables: Vec<(String, String)>,
    interpreters: Interpreters,
    /// Started with the first child.
    watchdog: OnceLock<io::Result<Watchdog>>,
}

impl Launcher {
    pub fn new(variables: Vec<(String, String)>) -> Self {
        Self {
            variables,
            interpreters: Interpreters::default(),
            watchdog: OnceLock::new(),
        }
    }

    /// Starts a child, and lets `serve` see it to its end. The outer error is a failure to start.
    pub fn launch(
        &self,
        command: ChildCommand,
        folder: &Path,
        context: &Context,
        serve: impl FnOnce(Child) -> Result<ChildEnding>,
    ) -> io::Result<Result<ChildEnding>> {
        let withheld = &context.child_changes.withheld;
        // Python learns its folder as it starts, so a child with a folder of its own is no fork.
        if !context.may_fork_children || context.dirs.work.is_separate() {
            return self.spawn(command, withheld, folder, serve);
        }
        if let Some(python) = self.interpreters.take(&command, folder) {
            let changed = python.changes_in(&command);
            let child = Child::fork(&python.interpreter, &changed, self.watchdog()?)?;
            let ending = serve(child);
            self.interpreters.give_back(python);
            return Ok(ending);
        }
        if !self.interpreters.wants_one_of(&command) {
            return self.spawn(command, withheld, folder, serve);
        }
        let mut seeding = command.clone();
        let seed = Seed::plant(&mut seeding, &context.dirs.scratch)?;
        let ending = self.spawn(seeding, withheld, folder, serve)?;
        if let Some(interpreter) = seed.harvest() {
            self.interpreters.give_back(WarmPython {
                interpreter: Arc::new(interpreter),
                command,
                folder: folder.to_owned(),
            });
        }
        Ok(ending)
    }

    /// The child inherits every variable of this process but the `withheld` ones.
    fn spawn(
        &self,
        mut command: ChildCommand,
        withheld: &[String],
        folder: &Path,
        serve: impl FnOnce(Child) -> Result<ChildEnding>,
    ) -> io::Result<Result<ChildEnding>> {
        let watchdog = self.watchdog()?;
        let program_copy = executable_copy(command.words[0].as_ref())?;
        if let Some(copy) = &program_copy {
            command.words[0] = copy.as_os_str().to_owned();
        }
        let mut tries = 1;
        loop {
            let variables = command.variables.clone();
            match Child::spawn(&command.words, variables, withheld, folder, watchdog) {
                // Another worker's child may hold a fresh copy open until its own exec.
                Err(error)
                    if error.kind() == io::ErrorKind::ExecutableFileBusy && tries < MAX_TRIES =>
                {
                    tries += 1;
                    std::thread::sleep(Duration::from_millis(1));
                }
                spawned => return Ok(serve(spawned?)),
            }
        }
    }

    fn watchdog(&self) -> io::Result<&Watchdog> {
        let started = self.watchdog.get_or_init(Watchdog::start).as_ref();
        started.map_err(|error| io::Error::new(error.kind(), error.to_string()))
    }
}

/// A binary that lacks its run bit runs from a copy, so that the user's file stays as it is.
pub fn executable_copy(program: &Path) -> io::Result<Option<TempPath>> {
    let lacks_run_bit =
        |metadata: fs::Metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 == 0;
    if !program.metadata().is_ok_and(lacks_run_bit) {
        return Ok(None);
    }
    let copy = NamedTempFile::new()?.into_temp_path();
    fs::copy(program, &copy)?;
    fs::set_permissions(&copy, Permissions::from_mode(0o700))?;
    Ok(Some(copy))
}
