//! The buffer between a child's stdout and its listener.

use super::listener::Listener;
use crate::base::error::Result;
use crate::base::units::KIB;
use crate::hadoop::record::{MAX_RECORD_BYTES, too_large};

/// Reads start small and grow, which spares a short task the cost of a large buffer.
const MIN_READ_BYTES: usize = 4 * KIB;
const MAX_READ_BYTES: usize = 256 * KIB;
const READ_GROWTH: usize = 4;

/// The bytes of a child's stdout that the listener has not used yet.
#[derive(Default)]
pub struct PendingStdout {
    buffer: Vec<u8>,
    /// How many bytes at the front of `buffer` are pending.
    filled: usize,
    /// How many bytes the listener left last time. They are the start of a record.
    left_over: usize,
}

impl PendingStdout {
    /// The place for the next read.
    pub fn room(&mut self) -> &mut [u8] {
        let read_bytes = (READ_GROWTH * self.buffer.len()).clamp(MIN_READ_BYTES, MAX_READ_BYTES);
        let end = self.filled + read_bytes;
        if self.buffer.len() < end {
            self.buffer.resize(end, 0);
        }
        &mut self.buffer[self.filled..end]
    }

    /// Takes the `length` bytes that were just read into [`Self::room`].
    pub fn add(&mut self, length: usize, listener: &mut dyn Listener) -> Result<()> {
        self.filled += length;
        // The listener scans from the record's start each time. Waiting until the bytes have
        // doubled keeps the work on one long record linear.
        if self.filled < 2 * self.left_over && self.filled <= MAX_RECORD_BYTES {
            return Ok(());
        }
        self.offer(false, listener)
    }

    /// Gives the listener all that is pending, as the end of stdout.
    pub fn finish(&mut self, listener: &mut dyn Listener) -> Result<()> {
        self.offer(true, listener)
    }

    fn offer(&mut self, is_end: bool, listener: &mut dyn Listener) -> Result<()> {
        let used = listener.stdout(&self.buffer[..self.filled], is_end)?;
        self.buffer.copy_within(used..self.filled, 0);
        self.filled -= used;
        self.left_over = self.filled;
        if self.left_over > MAX_RECORD_BYTES {
            let error = too_large("a record that the child writes");
            return Err(error.advise("end each line with a line feed"));
        }
        Ok(())
    }
}
