//! The loop that listens to a child until it is done, or has been silent for too long.
//!
//! A child shows that it is alive by reading stdin, by writing stdout, or by a report on stderr.

use std::io::{PipeReader, Read};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::group::{ChildGroup, cannot_serve};
use super::listener::Listener;
use super::pending::PendingStdout;
use super::stdin::UnreadStdin;
use crate::base::cancel::Cancel;
use crate::base::error::Result;
use crate::base::units::KIB;

/// How often the loop looks at the clock, at the child's state and at its stdin.
const TICK: Duration = Duration::from_millis(20);

/// The first wait for the exit of a child that has closed both outputs. It doubles up to a tick.
const MIN_EXIT_WAIT: Duration = Duration::from_micros(20);

/// Waking for each small write of a script costs more than its bytes do. So after a shorter read
/// than this, the loop pauses to let some bytes pile up.
const MIN_FULL_READ_BYTES: usize = 32 * KIB;
const PAUSE_AFTER_SMALL_READ: Duration = Duration::from_millis(1);

const MAX_STDERR_READ_BYTES: usize = 16 * KIB;

/// How long a process that the child left behind may hold stdout without a sign of life.
const STDOUT_GRACE: Duration = Duration::from_secs(2);

/// How long such a process may hold stderr alone.
const STDERR_GRACE: Duration = Duration::from_millis(100);

/// Why the listening ended.
#[derive(Clone, Copy, PartialEq)]
pub enum ListeningEnd {
    /// The child has exited, and its stdout has ended.
    Exited,
    /// The child has exited, but a silent process that it started still holds its stdout.
    LeftWriter,
    /// The child was silent for longer than the timeout.
    TimedOut,
}

/// What the loop found out.
pub struct Heard {
    pub end: ListeningEnd,
    pub longest_silence: Duration,
}

/// A child's stdout and stderr. Each is `None` once it has ended.
pub struct OutputPipes {
    pub stdout: Option<PipeReader>,
    pub stderr: Option<PipeReader>,
}

/// Which outputs can be read without waiting.
struct Readable {
    stdout: bool,
    stderr: bool,
}

impl OutputPipes {
    fn have_ended(&self) -> bool {
        self.stdout.is_none() && self.stderr.is_none()
    }

    /// Lets stdout fill for a moment. Its end cuts the pause short, so a short task loses no time.
    fn pause(&self) {
        if let Some(stdout) = &self.stdout {
            let mut polled = [PollFd::new(stdout, PollFlags::HUP)];
            let _ = poll(
                &mut polled,
                Timespec::try_from(PAUSE_AFTER_SMALL_READ).ok().as_ref(),
            );
        }
    }

    /// Waits until an output can be read, but no longer than `max_wait`.
    fn wait(&self, max_wait: Duration) -> Result<Readable> {
        let mut polled = Vec::new();
        if let Some(stdout) = &self.stdout {
            polled.push(PollFd::new(stdout, PollFlags::IN));
        }
        if let Some(stderr) = &self.stderr {
            polled.push(PollFd::new(stderr, PollFlags::IN));
        }
        match poll(&mut polled, Timespec::try_from(max_wait).ok().as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(cannot_serve(error)),
        }
        let has_event = |pipe: &PollFd| !pipe.revents().is_empty();
        Ok(Readable {
            stdout: self.stdout.is_some() && polled.first().is_some_and(has_event),
            stderr: self.stderr.is_some() && polled.last().is_some_and(has_event),
        })
    }
}

/// Reads from an output, and closes it at its end.
fn read_or_close(output: &mut Option<PipeReader>, buffer: &mut [u8]) -> Result<usize> {
    let Some(pipe) = output else {
        return Ok(0);
    };
    let length = pipe.read(buffer).map_err(cannot_serve)?;
    if length == 0 {
        *output = None;
    }
    Ok(length)
}

/// The state of the loop that listens to one child.
pub struct Listening<'a> {
    group: &'a ChildGroup<'a>,
    stdin: &'a UnreadStdin<'a>,
    outputs: &'a mut OutputPipes,
    listener: &'a mut dyn Listener,
    pending: PendingStdout,
    /// When the child last gave a sign of life.
    alive_at: Instant,
    /// When the loop last looked at the child's state and its stdin.
    looked_at: Instant,
    /// When the loop first saw that the child had exited.
    exited_at: Option<Instant>,
    /// What [`UnreadStdin::read_mark`] gave at the last look.
    read_mark: u64,
}

impl<'a> Listening<'a> {
    pub fn new(
        group: &'a ChildGroup<'a>,
        stdin: &'a UnreadStdin<'a>,
        outputs: &'a mut OutputPipes,
        listener: &'a mut dyn Listener,
    ) -> Self {
        let now = Instant::now();
        Self {
            group,
            stdin,
            outputs,
            listener,
            pending: PendingStdout::default(),
            alive_at: now,
            looked_at: now,
            exited_at: None,
            read_mark: 0,
        }
    }

    pub fn run(mut self, timeout: Option<Duration>, cancel: &Cancel) -> Result<Heard> {
        let mut stderr_buffer = [0; MAX_STDERR_READ_BYTES];
        let mut exit_wait = MIN_EXIT_WAIT;
        let mut longest_silence = Duration::ZERO;
        loop {
            cancel.check()?;
            let mut max_wait = TICK;
            if self.outputs.have_ended() {
                max_wait = exit_wait;
                exit_wait = TICK.min(2 * exit_wait);
            }
            let mut is_alive = self.read_outputs(max_wait, &mut stderr_buffer)?;
            let now = Instant::now();
            if self.outputs.have_ended() || now - self.looked_at >= TICK {
                is_alive |= self.look_at_child(now)?;
            }
            longest_silence = longest_silence.max(now - self.alive_at);
            if is_alive {
                self.alive_at = now;
            }
            if let Some(end) = self.end(now, timeout) {
                if end == ListeningEnd::LeftWriter {
                    self.pending.finish(self.listener)?;
                }
                return Ok(Heard {
                    end,
                    longest_silence,
                });
            }
        }
    }

    /// Passes on what the child writes within `max_wait`. Returns whether that is a sign of life.
    fn read_outputs(&mut self, max_wait: Duration, stderr_buffer: &mut [u8]) -> Result<bool> {
        let readable = self.outputs.wait(max_wait)?;
        let mut is_alive = false;
        if readable.stdout {
            self.read_stdout()?;
            is_alive = true;
        }
        if readable.stderr {
            let length = read_or_close(&mut self.outputs.stderr, stderr_buffer)?;
            is_alive |= self.listener.stderr(&stderr_buffer[..length])?;
        }
        Ok(is_alive)
    }

    fn read_stdout(&mut self) -> Result<()> {
        let length = read_or_close(&mut self.outputs.stdout, self.pending.room())?;
        if length == 0 {
            return self.pending.finish(self.listener);
        }
        self.pending.add(length, self.listener)?;
        if length < MIN_FULL_READ_BYTES {
            self.outputs.pause();
        }
        Ok(())
    }

    /// Notes whether the child has exited. Returns whether it has read since the last look.
    fn look_at_child(&mut self, now: Instant) -> Result<bool> {
        self.looked_at = now;
        let read_mark = self.stdin.read_mark();
        let has_read = read_mark != self.read_mark;
        self.read_mark = read_mark;
        if self.exited_at.is_none() && self.group.has_exited()? {
            self.exited_at = Some(now);
        }
        Ok(has_read)
    }

    /// Why the listening ends now, or `None` if it goes on.
    fn end(&self, now: Instant, timeout: Option<Duration>) -> Option<ListeningEnd> {
        let Some(exited_at) = self.exited_at else {
            if timeout.is_some_and(|timeout| now - self.alive_at > timeout) {
                return Some(ListeningEnd::TimedOut);
            }
            return None;
        };
        if self.outputs.stdout.is_some() {
            if now - exited_at.max(self.alive_at) > STDOUT_GRACE {
                return Some(ListeningEnd::LeftWriter);
            }
        } else if self.outputs.stderr.is_none() || now - exited_at > STDERR_GRACE {
            return Some(ListeningEnd::Exited);
        }
        None
    }
}
