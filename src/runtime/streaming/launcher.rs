//! Starts the child processes of a streaming job.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use tempfile::{NamedTempFile, TempPath};

use crate::mapreduce::task::ChildCommand;
use crate::runtime::process::child::Child;
use crate::runtime::process::watchdog::Watchdog;

/// How often to try to start a program that is still open for writing, a millisecond apart.
const MAX_TRIES: usize = 100;

/// What the commands of one job share.
pub struct Launcher {
    /// The names and values of `-cmdenv`.
    pub variables: Vec<(String, String)>,
    /// Started with the first child.
    watchdog: OnceLock<io::Result<Watchdog>>,
}

/// A child that has been started.
pub struct Launched<'a> {
    pub child: Child<'a>,
    /// A copy of its program, which is removed when this is dropped.
    pub _program_copy: Option<TempPath>,
}

impl Launcher {
    pub fn new(variables: Vec<(String, String)>) -> Self {
        Self {
            variables,
            watchdog: OnceLock::new(),
        }
    }

    /// The child inherits every variable of this process but the `withheld` ones.
    pub fn launch(
        &self,
        mut command: ChildCommand,
        withheld: &[String],
        folder: &Path,
    ) -> io::Result<Launched<'_>> {
        let watchdog = match self.watchdog.get_or_init(Watchdog::start) {
            Ok(watchdog) => watchdog,
            Err(error) => return Err(io::Error::new(error.kind(), error.to_string())),
        };
        let program_copy = executable_copy(command.words[0].as_ref())?;
        if let Some(copy) = &program_copy {
            command.words[0] = copy.as_os_str().to_owned();
        }
        let mut tries = 1;
        loop {
            match Child::spawn(
                &command.words,
                command.variables.clone(),
                withheld,
                folder,
                watchdog,
            ) {
                // Another worker's child may hold a fresh copy open until its own exec.
                Err(error)
                    if error.kind() == io::ErrorKind::ExecutableFileBusy && tries < MAX_TRIES =>
                {
                    tries += 1;
                    std::thread::sleep(Duration::from_millis(1));
                }
                spawned => {
                    return Ok(Launched {
                        child: spawned?,
                        _program_copy: program_copy,
                    });
                }
            }
        }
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
