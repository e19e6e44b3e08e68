//! The life of one child process.
//!
//! Two threads serve a child, since with one thread both sides could wait on a full pipe:
//!
//! - The task's own thread writes the child's stdin.
//! - A listening thread reads its stdout and stderr, and watches the clock and the stop flag. At
//!   the end it kills the child's process group, and counts the input that was never read.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::group::{ChildGroup, cannot_serve};
use super::listen::{Heard, Listening, ListeningEnd, OutputPipes};
use super::listener::Listener;
use super::pipes::{self, ChildPipes};
use super::python::Interpreter;
use super::stdin::{HADOOP_BLOCK_BYTES, Stdin, StdinProgress, UnreadStdin};
use super::watchdog::Watchdog;
use crate::base::cancel::Cancel;
use crate::base::error::{Cause, Error, Result};
use crate::base::parallel::{STACK_BYTES, guarded};
use crate::base::sys;

/// How a child's life went.
pub struct ChildEnding {
    pub status: ExitStatus,
    pub timed_out: bool,
    /// Whether a process that it started had to be killed with stdout still open.
    pub left_writer: bool,
    /// How many bytes were written to its stdin.
    pub written: u64,
    /// How many of those it never read.
    pub unread: u64,
    pub peak_memory: u64,
    pub longest_silence: Duration,
}

impl ChildEnding {
    /// Whether Hadoop would have met a broken pipe before its last block. It ignores a broken pipe
    /// only in that block.
    pub fn broke_pipe(&self) -> bool {
        let read = self.written - self.unread;
        let pipe_capacity = HADOOP_BLOCK_BYTES / 2;
        let blocks_before_last = self.written.saturating_sub(1) / HADOOP_BLOCK_BYTES;
        read + pipe_capacity < blocks_before_last * HADOOP_BLOCK_BYTES
    }
}

/// A child that has been started. Dropping it ends the child.
pub struct Child<'a> {
    group: ChildGroup<'a>,
    pipes: ChildPipes,
}

/// What the listening thread hands back.
struct Listened {
    heard: Heard,
    /// How many bytes of stdin the child never read.
    unread: u64,
}

impl<'a> Child<'a> {
    pub fn spawn(
        words: &[OsString],
        variables: Vec<(String, OsString)>,
        withheld: &[String],
        folder: &Path,
        watchdog: &'a Watchdog,
    ) -> io::Result<Self> {
        let _alone = sys::spawn_lock();
        let (pipes, streams) = pipes::open()?;
        let group = ChildGroup::spawn(words, variables, withheld, folder, streams, watchdog)?;
        Ok(Self { group, pipes })
    }

    /// Starts the interpreter's command again, with these variables changed.
    pub fn fork(
        interpreter: &Arc<Interpreter>,
        changed: &[&(String, OsString)],
        watchdog: &'a Watchdog,
    ) -> io::Result<Self> {
        let (pipes, streams) = pipes::open()?;
        let group = ChildGroup::of_fork(interpreter.fork(streams, changed)?, watchdog);
        Ok(Self { group, pipes })
    }

    /// Writes the child's input and listens to the child until it is gone.
    pub fn run(
        self,
        write_input: impl FnOnce(&mut Stdin) -> Result<()>,
        listener: &mut dyn Listener,
        timeout: Option<Duration>,
        cancel: &Cancel,
    ) -> Result<ChildEnding> {
        let Self { mut group, pipes } = self;
        let progress = &StdinProgress::default();
        let stdin = Stdin {
            pipe: pipes.stdin,
            progress,
        };
        let unread = UnreadStdin {
            pipe: &pipes.unread,
            progress,
        };
        let outputs = OutputPipes {
            stdout: Some(pipes.stdout),
            stderr: Some(pipes.stderr),
        };
        let listened = thread::scope(|scope| {
            let listening = thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, || {
                    listen(&group, unread, outputs, listener, timeout, cancel)
                })
                .map_err(cannot_serve)?;
            let wrote = write_and_close(&group, stdin, write_input);
            let listened = listening.join();
            // A write is interrupted because of what the listening thread found, so that thread
            // knows the cause. Any other failure to write is the cause itself.
            match wrote {
                Err(error) if error.cause() != Cause::Interrupted => Err(error),
                _ => listened.unwrap_or_else(|_| Err(Error::interrupted())),
            }
        })?;
        let (status, peak_memory) = group.reap().map_err(cannot_serve)?;
        cancel.check()?;
        Ok(ChildEnding {
            status,
            timed_out: listened.heard.end == ListeningEnd::TimedOut,
            left_writer: listened.heard.end == ListeningEnd::LeftWriter,
            written: progress.written().max(listened.unread),
            unread: listened.unread,
            peak_memory,
            longest_silence: listened.heard.longest_silence,
        })
    }
}

/// The work of the task's own thread.
fn write_and_close(
    group: &ChildGroup,
    mut stdin: Stdin,
    write_input: impl FnOnce(&mut Stdin) -> Result<()>,
) -> Result<()> {
    let wrote = guarded(|| write_input(&mut stdin));
    if wrote.is_err() && !stdin.progress.has_enough() {
        // The child must die before stdin closes, or it would take some of its input for all.
        group.kill();
    }
    wrote
}

/// The work of the listening thread.
fn listen(
    group: &ChildGroup,
    mut stdin: UnreadStdin,
    mut outputs: OutputPipes,
    listener: &mut dyn Listener,
    timeout: Option<Duration>,
    cancel: &Cancel,
) -> Result<Listened> {
    let heard =
        guarded(|| Listening::new(group, &stdin, &mut outputs, listener).run(timeout, cancel));
    group.kill();
    let may_succeed = matches!(&heard, Ok(heard) if heard.end != ListeningEnd::TimedOut);
    let unread = stdin.drain(may_succeed);
    Ok(Listened {
        heard: heard?,
        unread,
    })
}
