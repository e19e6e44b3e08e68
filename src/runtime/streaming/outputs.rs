//! Where a child's output goes: stdout becomes records, and stderr becomes reports and the log.

use super::decode::StdoutDecoder;
use super::stderr::Stderr;
use crate::base::error::{Error, Result};
use crate::mapreduce::task::OutputBuffer;
use crate::runtime::process::listener::Listener;

/// Takes a child's stdout and stderr.
pub struct ChildOutputs<'r, 'a, 'c> {
    pub decoder: &'r StdoutDecoder,
    pub records: OutputBuffer<'r>,
    pub stderr: Stderr<'a, 'c>,
    /// Why the last record is broken. It is held back, since a child that dies leaves a broken
    /// record too, and then its death is the cause.
    pub cut_short: Option<Error>,
}

impl Listener for ChildOutputs<'_, '_, '_> {
    fn stdout(&mut self, bytes: &[u8], is_end: bool) -> Result<usize> {
        match self.decoder.decode(bytes, is_end, &mut self.records) {
            Err(error) if is_end => {
                self.cut_short = Some(error);
                Ok(bytes.len())
            }
            decoded => decoded,
        }
    }

    fn stderr(&mut self, bytes: &[u8]) -> Result<bool> {
        self.stderr.take(bytes)
    }
}
