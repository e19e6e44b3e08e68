//! The life of one child process.
//!
//! The task's own thread writes the child's stdin. A second thread polls its stdout and stderr, watches the clock
//! and the stop flag, and ends its process group. We keep a reading end of the stdin pipe too, so what the child
//! leaves unread can be counted exactly, instead of showing as a broken pipe that depends on timing.

use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::watchdog::{TOKEN_VARIABLE, Watchdog};
use crate::base::cancel::Cancel;
use crate::base::error::{Cause, Error, Result};
use crate::base::sys;
use crate::base::units::KIB;
use crate::hadoop::record::{MAX_RECORD_BYTES, too_large};

const TICK: Duration = Duration::from_millis(20);
const READ_BYTES: usize = 256 * KIB;
const SMALL_READ: usize = 32 * KIB;

/// How long a process that the child left behind may hold stdout, or stderr alone, without writing.
const STDOUT_GRACE: Duration = Duration::from_secs(2);
const STDERR_GRACE: Duration = Duration::from_millis(100);

/// Hadoop writes to a child in blocks of this size, into a pipe that holds half of one.
const HADOOP_BLOCK: u64 = 128 * KIB as u64;

/// Takes what a child writes.
pub trait Listener: Send {
    /// Returns how many bytes it used; the rest comes again with more. At the `end`, it must use all.
    fn stdout(&mut self, bytes: &[u8], end: bool) -> Result<usize>;

    /// Returns whether the bytes count as a sign of life.
    fn stderr(&mut self, bytes: &[u8]) -> Result<bool>;
}

/// How a child's life went.
pub struct Ending {
    pub status: ExitStatus,
    pub timed_out: bool,
    /// Whether a process that it started had to be killed with stdout still open.
    pub left_writer: bool,
    pub written: u64,
    pub unread: u64,
    pub peak_memory: u64,
    pub longest_silence: Duration,
}

impl Ending {
    /// Whether Hadoop would have met a broken pipe before its last block, the only one where it ignores that.
    pub fn broke_pipe(&self) -> bool {
        self.written - self.unread + HADOOP_BLOCK / 2
            < self.written.saturating_sub(1) / HADOOP_BLOCK * HADOOP_BLOCK
    }
}

#[derive(Default)]
struct Shared {
    written: AtomicU64,
    /// Set once more input would be of no use.
    enough: AtomicBool,
}

pub struct Stdin<'a> {
    pipe: PipeWriter,
    shared: &'a Shared,
}

impl Stdin<'_> {
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        for piece in bytes.chunks(READ_BYTES) {
            if self.shared.enough.load(Ordering::Relaxed) || self.pipe.write_all(piece).is_err() {
                return Err(Error::interrupted());
            }
            self.shared
                .written
                .fetch_add(piece.len() as u64, Ordering::Relaxed);
        }
        Ok(())
    }
}

pub struct Child<'a> {
    group: Pid,
    watchdog: &'a Watchdog,
    stdin: Option<PipeWriter>,
    unread: PipeReader,
    /// Stdout and stderr, until each ends.
    outputs: [Option<PipeReader>; 2],
    reaped: bool,
}

fn system(error: impl Into<io::Error>) -> Error {
    Error::new(
        Cause::Io,
        format!(
            "cannot serve a child process: {}",
            crate::base::text::os_reason(&error.into())
        ),
    )
}

impl<'a> Child<'a> {
    pub fn spawn(
        words: &[OsString],
        variables: Vec<(String, OsString)>,
        folder: &Path,
        watchdog: &'a Watchdog,
    ) -> io::Result<Self> {
        let _alone = sys::spawn_lock();
        let ((unread, stdin), (stdout, stdout_end), (stderr, stderr_end)) =
            (io::pipe()?, io::pipe()?, io::pipe()?);
        [&unread, &stdout].into_iter().for_each(sys::widen_pipe);
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .envs(variables)
            .env(TOKEN_VARIABLE, &watchdog.token)
            .env("PWD", folder)
            .current_dir(folder);
        let child = command
            .process_group(0)
            .stdin(unread.try_clone()?)
            .stdout(stdout_end)
            .stderr(stderr_end)
            .spawn()?;
        watchdog.watch(child.id());
        Ok(Self {
            group: Pid::from_child(&child),
            watchdog,
            stdin: Some(stdin),
            unread,
            outputs: [Some(stdout), Some(stderr)],
            reaped: false,
        })
    }

    /// Feeds the child and listens to it until it is gone.
    pub fn run(
        mut self,
        feed: impl FnOnce(&mut Stdin) -> Result<()>,
        listener: &mut dyn Listener,
        timeout: Option<Duration>,
        cancel: &Cancel,
    ) -> Result<Ending> {
        let (shared, group) = (&Shared::default(), self.group);
        let mut stdin = Stdin {
            pipe: self.stdin.take().ok_or_else(Error::interrupted)?,
            shared,
        };
        let (fed, ending) = std::thread::scope(|scope| {
            // The listening thread borrows the child, which is reaped only after both threads are done with its id.
            let child = &mut self;
            let listening = std::thread::Builder::new()
                .stack_size(8 << 20)
                .spawn_scoped(scope, move || {
                    let watched = crate::base::parallel::guarded(|| {
                        child.watch(listener, timeout, cancel, shared)
                    });
                    child.kill();
                    let succeeded = watched.as_ref().is_ok_and(|ending| !ending.timed_out);
                    let unread = child.drain(shared, succeeded);
                    watched.map(|ending| Ending { unread, ..ending })
                });
            let listening = listening.map_err(system)?;
            let fed = crate::base::parallel::guarded(|| feed(&mut stdin));
            if fed
                .as_ref()
                .is_err_and(|_| !shared.enough.load(Ordering::Relaxed))
            {
                // An end of input would let the child take a part of its input for the whole.
                let _ = kill_process_group(group, Signal::KILL);
            }
            drop(stdin);
            Ok::<_, Error>((
                fed,
                listening
                    .join()
                    .unwrap_or_else(|_| Err(Error::interrupted())),
            ))
        })?;
        let (status, peak_memory) = self.reap().map_err(system)?;
        match fed {
            Err(error) if error.cause() != Cause::Interrupted => Err(error),
            _ => {
                let ending = ending?;
                cancel.check()?;
                let written = shared.written.load(Ordering::Relaxed).max(ending.unread);
                Ok(Ending {
                    status,
                    peak_memory,
                    written,
                    ..ending
                })
            }
        }
    }

    fn has_exited(&self) -> Result<bool> {
        // Not reaping it keeps its group's id from being reused before we have killed the group.
        let options = WaitIdOptions::EXITED
            | WaitIdOptions::STOPPED
            | WaitIdOptions::NOHANG
            | WaitIdOptions::NOWAIT;
        let Some(status) = waitid(WaitId::Pid(self.group), options).map_err(system)? else {
            return Ok(false);
        };
        if matches!(
            status.stopping_signal(),
            Some(libc::SIGTTIN | libc::SIGTTOU)
        ) {
            return Err(Error::new(
                Cause::TaskFailed,
                "the child waits for the terminal, and a task has none",
            )
            .advise("pass what it asks for with -cmdenv, or in a shipped file"));
        }
        Ok(!status.stopped())
    }

    /// Which outputs can be read, after waiting at most `wait`.
    fn ready(&self, wait: Duration) -> Result<[bool; 2]> {
        let mut polled: Vec<_> = self
            .outputs
            .iter()
            .flatten()
            .map(|pipe| PollFd::new(pipe, PollFlags::IN))
            .collect();
        match poll(&mut polled, Timespec::try_from(wait).ok().as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(system(error)),
        }
        let mut answers = polled.iter().map(|pipe| !pipe.revents().is_empty());
        Ok(self
            .outputs
            .each_ref()
            .map(|pipe| pipe.is_some() && answers.next() == Some(true)))
    }

    fn read(&mut self, output: usize, buffer: &mut [u8]) -> Result<usize> {
        let read = self.outputs[output]
            .as_mut()
            .map_or(Ok(0), |pipe| pipe.read(buffer))
            .map_err(system)?;
        self.outputs[output].take_if(|_| read == 0);
        Ok(read)
    }

    fn watch(
        &mut self,
        listener: &mut dyn Listener,
        timeout: Option<Duration>,
        cancel: &Cancel,
        shared: &Shared,
    ) -> Result<Ending> {
        let (status, longest_silence) = Default::default();
        let mut ending = Ending {
            status,
            timed_out: false,
            left_writer: false,
            written: 0,
            unread: 0,
            peak_memory: 0,
            longest_silence,
        };
        let (mut stdout, mut stderr) = (Pending::default(), [0; 16 * KIB]);
        let (mut last_life, mut last_look, mut consumed) = (Instant::now(), Instant::now(), 0);
        let (started, mut exited_at, mut nap) = (last_life, None, Duration::from_micros(20));
        loop {
            cancel.check()?;
            let is_open = self.outputs.iter().any(Option::is_some);
            let ready = self.ready(if is_open { TICK } else { nap })?;
            let mut alive = ready[0];
            if ready[0] {
                let read = self.read(0, stdout.room())?;
                stdout.offer(read, listener)?;
                // Waking for each small write of a script costs more than its bytes do, so let some pile up.
                if (1..SMALL_READ).contains(&read) && started.elapsed() > TICK {
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
            if ready[1] {
                let read = self.read(1, &mut stderr)?;
                alive |= listener.stderr(&stderr[..read])?;
            }
            let now = Instant::now();
            if self.outputs.iter().all(Option::is_none) || now - last_look >= TICK {
                let waiting = rustix::io::ioctl_fionread(&self.unread).unwrap_or(0);
                let taken = shared.written.load(Ordering::Relaxed).wrapping_sub(waiting);
                alive |= std::mem::replace(&mut consumed, taken) != taken;
                if exited_at.is_none() && self.has_exited()? {
                    exited_at = Some(now);
                }
                (last_look, nap) = (now, if is_open { nap } else { TICK.min(2 * nap) });
            }
            ending.longest_silence = ending.longest_silence.max(now - last_life);
            last_life = if alive { now } else { last_life };
            let over = match (exited_at, &self.outputs) {
                (None, _) => {
                    ending.timed_out = timeout.is_some_and(|timeout| now - last_life > timeout);
                    ending.timed_out
                }
                (Some(_), [None, None]) => true,
                (Some(exit), [None, _]) => now - exit > STDERR_GRACE,
                (Some(exit), _) => now - exit.max(last_life) > STDOUT_GRACE,
            };
            if over {
                ending.left_writer = self.outputs[0].is_some() && !ending.timed_out;
                return if ending.left_writer {
                    stdout.offer(0, listener).map(|()| ending)
                } else {
                    Ok(ending)
                };
            }
        }
    }

    /// Takes the place of the dead child on its stdin, and counts what it never read.
    fn drain(&mut self, shared: &Shared, may_succeed: bool) -> u64 {
        let (mut unread, mut buffer) = (0, [0; 16 * KIB]);
        loop {
            if !may_succeed || unread > 4 * HADOOP_BLOCK {
                shared.enough.store(true, Ordering::Relaxed);
            }
            match self.unread.read(&mut buffer) {
                Ok(0) => return unread,
                Ok(read) => unread += read as u64,
                // The child may have made the pipe non-blocking, which holds for our end too.
                Err(_) => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }

    fn kill(&self) {
        let _ = kill_process_group(self.group, Signal::KILL);
        let _ = rustix::process::kill_process(self.group, Signal::KILL);
    }

    fn reap(&mut self) -> io::Result<(ExitStatus, u64)> {
        self.reaped = true;
        self.watchdog
            .forget(self.group.as_raw_nonzero().get() as u32);
        sys::reap(self.group)
    }
}

impl Drop for Child<'_> {
    fn drop(&mut self) {
        if !self.reaped {
            self.kill();
            let _ = self.reap();
        }
    }
}

/// The child's stdout that the listener has not used yet.
#[derive(Default)]
struct Pending {
    buffer: Vec<u8>,
    filled: usize,
    /// How much the listener last left. Waiting for twice that keeps the work on one long record linear.
    left: usize,
}

impl Pending {
    fn room(&mut self) -> &mut [u8] {
        // Starting small spares a short task the cost of a large buffer.
        let wanted = self.filled + (4 * self.buffer.len()).clamp(4 * KIB, READ_BYTES);
        self.buffer.resize(wanted.max(self.buffer.len()), 0);
        &mut self.buffer[self.filled..wanted]
    }

    fn offer(&mut self, read: usize, listener: &mut dyn Listener) -> Result<()> {
        self.filled += read;
        if read > 0 && self.filled < 2 * self.left && self.filled <= MAX_RECORD_BYTES {
            return Ok(());
        }
        let used = listener.stdout(&self.buffer[..self.filled], read == 0)?;
        self.buffer.copy_within(used..self.filled, 0);
        self.filled -= used;
        self.left = self.filled;
        if self.left > MAX_RECORD_BYTES {
            Err(too_large("a record that the child writes")
                .advise("end each line with a line feed"))
        } else {
            Ok(())
        }
    }
}
