//! Finds the whole lines that belong to a byte range (`LineRecordReader`).
//!
//! A reader that does not start the file discards through its first terminator, and every reader
//! goes on while a line starts at or before the range's end. So a line belongs to the range that
//! holds the byte before it.

use std::io::{self, Read};
use std::sync::Arc;

use memchr::memmem;

use super::chunk::{Chunk, Form, top_up};
use super::stream::Decoded;
use crate::base::error::Error;
use crate::base::text::show_path;
use crate::hadoop::record::{MAX_RECORD_BYTES, lines, too_large};

/// How far past its end a reader looks at first, to finish its last line.
const OVERHANG: u64 = 2048;

/// What ends a line.
#[derive(Clone)]
pub enum Terminator {
    /// LF, CRLF or CR.
    Any,
    Delimiter(Arc<[u8]>),
}

impl Terminator {
    /// The position after the first terminator whose last byte is at `from` or later.
    fn next_start(&self, text: &[u8], from: usize) -> Option<usize> {
        match self {
            Self::Any => lines::next_line_start(text, from),
            Self::Delimiter(_) if from >= text.len() => None,
            Self::Delimiter(bytes) => memmem::find_iter(text, bytes)
                .map(|at| at + bytes.len())
                .find(|end| *end > from),
        }
    }

    fn complete_length(&self, text: &[u8]) -> usize {
        match self {
            Self::Any => lines::complete_length(text),
            Self::Delimiter(bytes) => memmem::find_iter(text, bytes)
                .last()
                .map_or(0, |at| at + bytes.len()),
        }
    }

    /// A delimiter's *first* byte decides who owns the next record, so that record may start this
    /// much later.
    fn lag(&self) -> usize {
        match self {
            Self::Any => 0,
            Self::Delimiter(bytes) => bytes.len() - 1,
        }
    }

    /// The delimiter, if two occurrences of it can share bytes, as `;;` does in `;;;`.
    pub fn self_overlapping(&self) -> Option<&[u8]> {
        let Self::Delimiter(bytes) = self else {
            return None;
        };
        let overlaps = (1..bytes.len()).any(|shift| bytes.starts_with(&bytes[shift..]));
        if overlaps { Some(bytes) } else { None }
    }
}

/// Where the lines come from.
pub enum LineSource {
    /// A range of a file, with borders to respect.
    Range(Decoded),
    /// Text without borders, all of whose lines are this reader's.
    Whole(Box<dyn Read + Send>),
}

impl Read for LineSource {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Range(decoded) => decoded.read(out),
            Self::Whole(source) => source.read(out),
        }
    }
}

/// Fills chunks with whole lines.
pub struct LineReader {
    source: LineSource,
    terminator: Terminator,
    /// The start of a line that the last chunk did not finish.
    carry: Vec<u8>,
    /// The offset of `carry`.
    position: u64,
    /// Whether the reader is still inside the line that belongs to the range before.
    skipping: bool,
    finished: bool,
}

impl LineReader {
    pub fn new(source: LineSource, terminator: Terminator, position: u64, skipping: bool) -> Self {
        Self {
            source,
            terminator,
            carry: Vec::new(),
            position,
            skipping,
            finished: false,
        }
    }

    /// Gives up the bytes that have not been handed out.
    pub fn into_rest(self) -> impl Read + Send {
        io::Cursor::new(self.carry).chain(self.source)
    }

    /// The last offset at which a line of this reader may start, once that is known.
    fn last_start(&self) -> Option<u64> {
        let LineSource::Range(decoded) = &self.source else {
            return None;
        };
        decoded
            .range_end()
            .map(|end| end + self.terminator.lag() as u64)
    }

    pub fn fill(&mut self, chunk: &mut Chunk) -> io::Result<bool> {
        if self.finished {
            return Ok(false);
        }
        let mut filled = 0;
        top_up(
            &mut &self.carry[..],
            &mut chunk.buffer,
            &mut filled,
            self.carry.len(),
        )?;
        let mut start = 0;
        let length = loop {
            let wanted = self.wanted_bytes(filled);
            let ended = top_up(&mut self.source, &mut chunk.buffer, &mut filled, wanted)?;
            if self.skipping {
                start = self.skip(&chunk.buffer[..filled], ended);
            }
            let text = &chunk.buffer[start..filled];
            if let Some(length) = self.final_length(text, ended) {
                self.finished = true;
                break length;
            }
            let length = self.terminator.complete_length(text);
            if length > 0 {
                break length;
            }
            if text.len() > MAX_RECORD_BYTES {
                return Err(self.too_long(chunk).into());
            }
            chunk.buffer.copy_within(start..filled, 0);
            filled -= start;
            start = 0;
        };
        self.carry.clear();
        self.carry
            .extend_from_slice(&chunk.buffer[start + length..filled]);
        chunk.form = Form::Lines;
        chunk.filled = start..start + length;
        chunk.offset = self.position;
        chunk.lead = 0;
        self.position += length as u64;
        Ok(length > 0)
    }

    /// How many bytes the buffer should hold next, when it has `filled`.
    fn wanted_bytes(&self, filled: usize) -> usize {
        let needed = self.last_start().map_or(u64::MAX, |last| {
            last.saturating_sub(self.position) + OVERHANG
        });
        let usual = needed.min(Chunk::BYTES as u64) as usize;
        // Doubling keeps the work on one long line linear.
        usual.max(2 * filled).min(MAX_RECORD_BYTES + Chunk::BYTES)
    }

    /// Passes over the line that belongs to the range before, as far as `text` has it. Returns the
    /// bytes passed.
    fn skip(&mut self, text: &[u8], ended: bool) -> usize {
        let found = self.terminator.next_start(text, 0);
        // The last bytes may be the start of a terminator.
        let kept = if ended {
            0
        } else {
            self.terminator.lag().max(1)
        };
        let skipped = found.unwrap_or(text.len().saturating_sub(kept));
        self.position += skipped as u64;
        self.skipping = found.is_none();
        skipped
    }

    /// How much of `text` is this reader's, if its last line ends there.
    fn final_length(&self, text: &[u8], ended: bool) -> Option<usize> {
        let last_start = self.last_start();
        if last_start.is_some_and(|last| self.position > last) {
            return Some(0);
        }
        if self.skipping && !ended {
            return None;
        }
        let stop = last_start.and_then(|last| {
            self.terminator
                .next_start(text, (last - self.position) as usize)
        });
        if stop.is_none() && ended {
            Some(text.len())
        } else {
            stop
        }
    }

    fn too_long(&self, chunk: &Chunk) -> Error {
        let line = format!(
            "the line at byte {} of {}",
            self.position,
            show_path(&chunk.range.file.path)
        );
        too_large(&line).advise("check that the file is text with line ends")
    }
}
