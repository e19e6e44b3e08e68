//! Standard output for a job's own bytes, which need not be text.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::fd::AsFd;

use crate::base::error::{Error, Result};
use crate::base::text::show;

/// Writes bytes as they are, except on a terminal, where control characters are shown as text.
pub struct DataOut {
    out: BufWriter<File>,
    is_terminal: bool,
    /// On a terminal, the start of a line that is not complete yet.
    pending: Vec<u8>,
    /// Whether the reader has gone away, as `head` does.
    pub is_closed: bool,
}

/// The error for a failed write to standard output.
pub fn write_failure(error: io::Error) -> Error {
    Error::io("write to", "standard output".as_ref(), error)
}

impl DataOut {
    /// Runs `print` and flushes. A reader that has gone away is no failure.
    pub fn with(print: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut out = Self::open().map_err(write_failure)?;
        let printed = print(&mut out);
        let flushed = out.flush();
        let flushed = out.check(flushed);
        if out.is_closed {
            return Ok(());
        }
        printed.and(flushed)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let written = if self.is_terminal {
            self.pending.extend_from_slice(bytes);
            let whole_lines = memchr::memrchr(b'\n', &self.pending).map_or(0, |end| end + 1);
            self.write_pending(whole_lines)
        } else {
            self.out.write_all(bytes)
        };
        self.check(written)
    }

    fn open() -> io::Result<Self> {
        let file = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        Ok(Self {
            is_terminal: file.is_terminal(),
            out: BufWriter::new(file),
            pending: Vec::new(),
            is_closed: false,
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.write_pending(self.pending.len())?;
        self.out.flush()
    }

    /// Notes a closed pipe, and turns the error into one of ours.
    fn check(&mut self, written: io::Result<()>) -> Result<()> {
        if let Err(error) = &written
            && error.kind() == io::ErrorKind::BrokenPipe
        {
            self.is_closed = true;
        }
        written.map_err(write_failure)
    }

    /// Writes the first `length` pending bytes. Only tabs and line feeds keep their effect.
    fn write_pending(&mut self, length: usize) -> io::Result<()> {
        let is_separator = |byte: &u8| matches!(byte, b'\n' | b'\t');
        let bytes = self.pending.drain(..length);
        for field in bytes.as_slice().split_inclusive(is_separator) {
            match field.split_last() {
                Some((last, text)) if is_separator(last) => {
                    self.out.write_all(show(text).as_bytes())?;
                    self.out.write_all(&[*last])?;
                }
                _ => self.out.write_all(show(field).as_bytes())?,
            }
        }
        Ok(())
    }
}
