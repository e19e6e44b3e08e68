//! The file on disk that holds a part.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::base::sys;
use crate::base::units::MIB;

/// The disk is asked to take a part in steps of this size.
const WRITE_BACK_BYTES: u64 = 8 * MIB as u64;

/// A file that sends its bytes on to the disk while more are written. The sync at the end of the
/// job then has little to wait for.
pub(super) struct PartFile {
    file: File,
    /// How many bytes have been written.
    length: u64,
    /// How many of those bytes the disk has been asked to take.
    sent: u64,
    /// Whether the job will sync the file. If not, nothing is sent early.
    will_sync: bool,
}

impl PartFile {
    /// Creates the file, and fails if there is one already.
    pub fn create(path: &Path, will_sync: bool) -> io::Result<Self> {
        Ok(Self {
            file: File::create_new(path)?,
            length: 0,
            sent: 0,
            will_sync,
        })
    }

    /// Closes the file and returns its length.
    pub fn close(mut self) -> u64 {
        if self.length > self.sent {
            self.start_write_back();
        }
        self.length
    }

    fn start_write_back(&mut self) {
        if self.will_sync {
            sys::start_write_back(&self.file, self.sent..self.length);
            self.sent = self.length;
        }
    }
}

impl Write for PartFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.length += written as u64;
        if self.length - self.sent >= WRITE_BACK_BYTES {
            self.start_write_back();
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
