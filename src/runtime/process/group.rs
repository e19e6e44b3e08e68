//! Starts a child in a process group of its own, and ends that group.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

use super::pipes::ChildStreams;
use super::python::ForkedTask;
use super::watchdog::{TOKEN_VARIABLE, Watchdog};
use crate::base::error::{Cause, Error, Result};
use crate::base::sys;
use crate::base::text::os_reason;

/// A child and every process that it starts. Dropping it ends them.
///
/// The child is reaped last of all, since the system may then give its id to another process.
pub struct ChildGroup<'a> {
    /// The id of the child, which is also the id of its group.
    id: Pid,
    /// Set if the child's parent is a Python, which alone can wait for it.
    forked: Option<ForkedTask>,
    watchdog: &'a Watchdog,
    is_reaped: bool,
}

impl<'a> ChildGroup<'a> {
    pub fn spawn(
        words: &[OsString],
        variables: Vec<(String, OsString)>,
        withheld: &[String],
        folder: &Path,
        streams: ChildStreams,
        watchdog: &'a Watchdog,
    ) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        for name in withheld {
            command.env_remove(name);
        }
        let child = command
            .args(&words[1..])
            .envs(variables)
            .env(TOKEN_VARIABLE, &watchdog.token)
            .env("PWD", folder)
            .current_dir(folder)
            .process_group(0)
            .stdin(streams.stdin)
            .stdout(streams.stdout)
            .stderr(streams.stderr)
            .spawn()?;
        Ok(Self::watched(Pid::from_child(&child), None, watchdog))
    }

    pub fn of_fork(task: ForkedTask, watchdog: &'a Watchdog) -> Self {
        Self::watched(task.id, Some(task), watchdog)
    }

    fn watched(id: Pid, forked: Option<ForkedTask>, watchdog: &'a Watchdog) -> Self {
        watchdog.watch(id.as_raw_nonzero().get() as u32);
        Self {
            id,
            forked,
            watchdog,
            is_reaped: false,
        }
    }

    /// Whether the child itself has exited. This does not reap it.
    pub fn has_exited(&self) -> Result<bool> {
        if let Some(task) = &self.forked {
            return Ok(task.has_exited());
        }
        let options = WaitIdOptions::EXITED
            | WaitIdOptions::STOPPED
            | WaitIdOptions::NOHANG
            | WaitIdOptions::NOWAIT;
        let Some(status) = waitid(WaitId::Pid(self.id), options).map_err(cannot_serve)? else {
            return Ok(false);
        };
        if let Some(libc::SIGTTIN | libc::SIGTTOU) = status.stopping_signal() {
            let message = "the child waits for the terminal, and a task has none";
            return Err(Error::new(Cause::TaskFailed, message)
                .advise("pass what it asks for with -cmdenv, or in a shipped file"));
        }
        Ok(!status.stopped())
    }

    /// Kills the group, and also the child by itself, in case it has left the group.
    pub fn kill(&self) {
        let _ = kill_process_group(self.id, Signal::KILL);
        let _ = kill_process(self.id, Signal::KILL);
    }

    /// Waits for the child. Returns its status and its peak memory, which is 0 if it is not known.
    pub fn reap(&mut self) -> io::Result<(ExitStatus, u64)> {
        self.is_reaped = true;
        self.watchdog.forget(self.id.as_raw_nonzero().get() as u32);
        match &self.forked {
            Some(task) => Ok((task.wait()?, 0)),
            None => sys::reap(self.id),
        }
    }
}

impl Drop for ChildGroup<'_> {
    fn drop(&mut self) {
        if !self.is_reaped {
            self.kill();
            let _ = self.reap();
        }
    }
}

/// The error for a system call that failed while `mr` served a child.
pub fn cannot_serve(error: impl Into<io::Error>) -> Error {
    let reason = os_reason(&error.into());
    Error::new(Cause::Io, format!("cannot serve a child process: {reason}"))
}
