//! Starts a child in a process group of its own, and ends that group.

use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

use super::watchdog::{TOKEN_VARIABLE, Watchdog};
use crate::base::error::{Cause, Error, Result};
use crate::base::sys;
use crate::base::text::os_reason;

/// The ends of a child's pipes that `mr` holds.
pub struct ChildPipes {
    pub stdin: PipeWriter,
    /// A second reading end of stdin, which shows what the child has not read.
    pub unread: PipeReader,
    pub stdout: PipeReader,
    pub stderr: PipeReader,
}

/// A child and every process that it starts. Dropping it ends them.
///
/// The child is reaped last of all, since the system may then give its id to another process.
pub struct ChildGroup<'a> {
    /// The id of the child, which is also the id of its group.
    id: Pid,
    watchdog: &'a Watchdog,
    is_reaped: bool,
}

impl<'a> ChildGroup<'a> {
    pub fn spawn(
        words: &[OsString],
        variables: Vec<(String, OsString)>,
        withheld: &[String],
        folder: &Path,
        watchdog: &'a Watchdog,
    ) -> io::Result<(Self, ChildPipes)> {
        let _alone = sys::spawn_lock();
        let (unread, stdin) = io::pipe()?;
        let (stdout, childs_stdout) = io::pipe()?;
        let (stderr, childs_stderr) = io::pipe()?;
        sys::widen_pipe(&unread);
        sys::widen_pipe(&stdout);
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
            .stdin(unread.try_clone()?)
            .stdout(childs_stdout)
            .stderr(childs_stderr)
            .spawn()?;
        watchdog.watch(child.id());
        let group = Self {
            id: Pid::from_child(&child),
            watchdog,
            is_reaped: false,
        };
        let pipes = ChildPipes {
            stdin,
            unread,
            stdout,
            stderr,
        };
        Ok((group, pipes))
    }

    /// Whether the child itself has exited. This does not reap it.
    pub fn has_exited(&self) -> Result<bool> {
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

    /// Waits for the child. Returns its status and its peak memory.
    pub fn reap(&mut self) -> io::Result<(ExitStatus, u64)> {
        self.is_reaped = true;
        self.watchdog.forget(self.id.as_raw_nonzero().get() as u32);
        sys::reap(self.id)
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
