//! Both ends of a child's stdin.
//!
//! `mr` keeps a reading end of the pipe beside the child's. So it can count exactly what the child
//! leaves unread, instead of meeting a broken pipe at a moment that depends on timing.

use std::io::{PipeReader, PipeWriter, Read, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use rustix::io::ioctl_fionread;

use crate::base::error::{Error, Result};
use crate::base::units::KIB;

/// Hadoop writes to a child in blocks of this size, into a pipe that holds half of one.
pub(super) const HADOOP_BLOCK_BYTES: u64 = 128 * KIB as u64;

/// With more than this unread, Hadoop's pipe has certainly broken, so counting can stop.
const MAX_UNREAD_BYTES: u64 = 4 * HADOOP_BLOCK_BYTES;

const MAX_WRITE_BYTES: usize = 256 * KIB;
const MAX_DRAIN_BYTES: usize = 16 * KIB;

/// What the writing thread and the listening thread tell each other about stdin.
#[derive(Default)]
pub(super) struct StdinProgress {
    written: AtomicU64,
    /// Set once more input would be of no use.
    has_enough: AtomicBool,
}

impl StdinProgress {
    pub fn written(&self) -> u64 {
        self.written.load(Ordering::Relaxed)
    }

    pub fn has_enough(&self) -> bool {
        self.has_enough.load(Ordering::Relaxed)
    }
}

/// The writing end of a child's stdin. Dropping it ends the child's input.
pub struct Stdin<'a> {
    pub(super) pipe: PipeWriter,
    pub(super) progress: &'a StdinProgress,
}

impl Stdin<'_> {
    /// Fails as interrupted once more input would be of no use.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        for block in bytes.chunks(MAX_WRITE_BYTES) {
            if self.progress.has_enough() || self.pipe.write_all(block).is_err() {
                return Err(Error::interrupted());
            }
            let length = block.len() as u64;
            self.progress.written.fetch_add(length, Ordering::Relaxed);
        }
        Ok(())
    }
}

/// The reading end of a child's stdin that `mr` keeps.
pub(super) struct UnreadStdin<'a> {
    pub pipe: &'a PipeReader,
    pub progress: &'a StdinProgress,
}

impl UnreadStdin<'_> {
    /// A number that changes when the child reads. Only its changes mean anything: a write is
    /// counted once it is complete, so the subtraction may wrap.
    pub fn read_mark(&self) -> u64 {
        let in_pipe = ioctl_fionread(self.pipe).unwrap_or(0);
        self.progress.written().wrapping_sub(in_pipe)
    }

    /// Reads in the place of the dead child until the writer stops, and returns how many bytes
    /// came. If the task has failed already, the writer is told to stop at once.
    pub fn drain(&mut self, may_succeed: bool) -> u64 {
        let mut unread = 0;
        let mut buffer = [0; MAX_DRAIN_BYTES];
        loop {
            if !may_succeed || unread > MAX_UNREAD_BYTES {
                self.progress.has_enough.store(true, Ordering::Relaxed);
            }
            match self.pipe.read(&mut buffer) {
                Ok(0) => return unread,
                Ok(length) => unread += length as u64,
                // The child may have made the pipe non-blocking, which holds for this end too.
                Err(_) => thread::sleep(Duration::from_millis(1)),
            }
        }
    }
}
