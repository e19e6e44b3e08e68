//! A Python that has started and waits to fork tasks. Its side is in `sitecustomize.py`.
//!
//! It opens `mr`'s pipes through `/proc`. Each number is four bytes, little-endian.
//!
//! | From | Message |
//! | --- | --- |
//! | Python | 0, once, if there is a copy |
//! | `mr` | A length, and then the task's three descriptors and its variables, with NULs between |
//! | The task | Its process id |
//! | Python | The task's status, negated, when it has exited. It is reaped at the next request. |

use std::ffi::OsString;
use std::fs;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{self, ExitStatus};
use std::sync::Arc;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::Pid;
use tempfile::TempDir;

use crate::mapreduce::task::ChildCommand;
use crate::runtime::process::pipes::ChildStreams;

const HOOK: &str = include_str!("sitecustomize.py");
const QUICK_EXIT: &str = include_str!("mr_quick_exit.py");
const HOOK_VARIABLE: &str = "MR_INTERPRETER";

/// The pipes to a waiting Python, which ends when they close. It runs one task at a time.
pub struct Interpreter {
    requests: PipeWriter,
    replies: PipeReader,
}

/// What an ordinary task needs to leave an [`Interpreter`] behind.
pub struct Seed {
    interpreter: Interpreter,
    _their_requests: PipeReader,
    _their_replies: PipeWriter,
    _hook_folder: TempDir,
}

impl Seed {
    /// Changes `command` so that it runs the hook, which is kept inside `scratch`.
    pub fn plant(command: &mut ChildCommand, scratch: &Path) -> io::Result<Self> {
        let hook_folder = TempDir::new_in(std::path::absolute(scratch)?)?;
        fs::write(hook_folder.path().join("sitecustomize.py"), HOOK)?;
        fs::write(hook_folder.path().join("mr_quick_exit.py"), QUICK_EXIT)?;
        let (their_requests, requests) = io::pipe()?;
        let (replies, their_replies) = io::pipe()?;
        let pipes = format!(
            "{} {} {}",
            process::id(),
            their_requests.as_raw_fd(),
            their_replies.as_raw_fd()
        );
        command.put_first_on_python_path(hook_folder.path());
        command
            .variables
            .push((HOOK_VARIABLE.to_owned(), pipes.into()));
        Ok(Self {
            interpreter: Interpreter { requests, replies },
            _their_requests: their_requests,
            _their_replies: their_replies,
            _hook_folder: hook_folder,
        })
    }

    /// The interpreter, if the task has left one. The task must have ended.
    pub fn harvest(self) -> Option<Interpreter> {
        let interpreter = self.interpreter;
        if interpreter.has_reply() && interpreter.read_reply().is_ok() {
            return Some(interpreter);
        }
        None
    }
}

impl Interpreter {
    /// Starts a task whose variables differ from the interpreter's own in `changed`.
    pub fn fork(
        self: &Arc<Self>,
        streams: ChildStreams,
        changed: &[&(String, OsString)],
    ) -> io::Result<ForkedTask> {
        let descriptors = format!(
            "{} {} {}",
            streams.stdin.as_raw_fd(),
            streams.stdout.as_raw_fd(),
            streams.stderr.as_raw_fd()
        );
        let mut request = descriptors.into_bytes();
        for (name, value) in changed {
            write!(request, "\0{name}=")?;
            request.extend_from_slice(value.as_encoded_bytes());
        }
        let length = (request.len() as u32).to_le_bytes();
        (&self.requests).write_all(&[&length[..], &request].concat())?;
        // A task that fails before it has replied leaves only its status.
        let id = Pid::from_raw(self.read_reply()?.max(0));
        let id = id.ok_or_else(|| io::Error::other("its fork of Python has ended at once"))?;
        Ok(ForkedTask {
            id,
            parent: Arc::clone(self),
        })
    }

    /// Whether it can take a task. Between tasks, the only reply is the end of a dead one's pipe.
    pub fn is_alive(&self) -> bool {
        !self.has_reply()
    }

    fn has_reply(&self) -> bool {
        let mut polled = [PollFd::new(&self.replies, PollFlags::IN)];
        poll(&mut polled, Some(&Timespec::default())) == Ok(1)
    }

    fn read_reply(&self) -> io::Result<i32> {
        let mut bytes = [0; 4];
        let read = (&self.replies).read_exact(&mut bytes);
        read.map_err(|_| io::Error::other("the Python that forks the tasks has ended"))?;
        Ok(i32::from_le_bytes(bytes))
    }
}

/// A task that is the child of an interpreter, and not of `mr`.
pub struct ForkedTask {
    pub id: Pid,
    parent: Arc<Interpreter>,
}

impl ForkedTask {
    pub fn has_exited(&self) -> bool {
        self.parent.has_reply()
    }

    pub fn wait(&self) -> io::Result<ExitStatus> {
        Ok(ExitStatus::from_raw(-self.parent.read_reply()?))
    }
}
