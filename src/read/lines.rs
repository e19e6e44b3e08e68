//! Finds the whole lines that belong to a byte range (`LineRecordReader`).
//!
//! A reader that does not start the file discards through its first terminator, and every reader goes on while a
//! line starts at or before the range's end. So a line belongs to the range that holds the byte before it.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use memchr::memmem;

use super::chunk::{Chunk, Form, top_up};
use super::stream::Decoded;
use crate::record::{MOST_RECORD_BYTES, lines, too_large};

/// How far past its end a reader looks at first, to finish its last line.
const OVERHANG: u64 = 2048;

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
            Self::Delimiter(bytes) => memmem::find_iter(text, bytes).map(|at| at + bytes.len()).find(|end| *end > from),
        }
    }

    fn complete_length(&self, text: &[u8]) -> usize {
        match self {
            Self::Any => lines::complete_length(text),
            Self::Delimiter(bytes) => memmem::find_iter(text, bytes).last().map_or(0, |at| at + bytes.len()),
        }
    }

    /// A delimiter's *first* byte decides who owns the next record, so that record may start this much later.
    fn lag(&self) -> usize {
        match self {
            Self::Any => 0,
            Self::Delimiter(bytes) => bytes.len() - 1,
        }
    }

    /// Whether two occurrences can share bytes, as `;;` does in `;;;`.
    pub fn overlaps_itself(&self) -> bool {
        matches!(self, Self::Delimiter(bytes) if (1..bytes.len()).any(|shift| bytes.starts_with(&bytes[shift..])))
    }

    /// Moves `start` past a delimiter that one pass over the file would find across it.
    pub fn aligned(&self, file: &mut (impl Read + Seek), start: u64) -> io::Result<u64> {
        let Self::Delimiter(bytes) = self else { return Ok(start) };
        let (lag, mut back) = (self.lag(), 256);
        loop {
            let from = file.seek(SeekFrom::Start(start.saturating_sub(back)))?;
            let (border, mut window) = ((start - from) as usize, Vec::new());
            file.by_ref().take((border + lag) as u64).read_to_end(&mut window)?;
            let across = |at: usize| (at.saturating_sub(lag)..at).find(|begin| window[*begin..].starts_with(bytes));
            let clear = std::iter::successors(Some(border), |at| across(*at)).last().unwrap_or(border);
            if from == 0 || clear >= lag {
                let last_end = clear + self.complete_length(&window[clear..]);
                return Ok(start.max(from + last_end as u64));
            }
            back *= 4;
        }
    }
}

/// Where the lines come from.
pub enum Text {
    Range(Decoded),
    /// Everything is this reader's.
    Whole(Box<dyn Read + Send>),
}

impl Read for Text {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Range(decoded) => decoded.read(out),
            Self::Whole(source) => source.read(out),
        }
    }
}

pub struct LineReader {
    source: Text,
    terminator: Terminator,
    /// The start of a line that the last chunk did not finish.
    carry: Vec<u8>,
    /// The offset of `carry`.
    position: u64,
    skipping: bool,
    finished: bool,
}

impl LineReader {
    pub fn new(source: Text, terminator: Terminator, position: u64, skipping: bool) -> Self {
        Self { source, terminator, carry: Vec::new(), position, skipping, finished: false }
    }

    /// Gives up the bytes that have not been handed out.
    pub fn into_rest(self) -> impl Read + Send {
        io::Cursor::new(self.carry).chain(self.source)
    }

    /// The last offset at which a line of this reader may start, once that is known.
    fn last_start(&self) -> Option<u64> {
        let Text::Range(decoded) = &self.source else { return None };
        decoded.range_end().map(|end| end + self.terminator.lag() as u64)
    }

    pub fn fill(&mut self, chunk: &mut Chunk) -> io::Result<bool> {
        if self.finished {
            return Ok(false);
        }
        let mut filled = 0;
        top_up(&mut &self.carry[..], &mut chunk.buffer, &mut filled, self.carry.len())?;
        let mut start = 0;
        let length = loop {
            let needed = self.last_start().map_or(u64::MAX, |last| last.saturating_sub(self.position) + OVERHANG);
            // Doubling keeps the work on one long line linear.
            let wanted =
                (needed.min(Chunk::BYTES as u64) as usize).max(2 * filled).min(MOST_RECORD_BYTES + Chunk::BYTES);
            let ended = top_up(&mut self.source, &mut chunk.buffer, &mut filled, wanted)?;
            if self.skipping {
                let found = self.terminator.next_start(&chunk.buffer[..filled], 0);
                start = found.unwrap_or(filled.saturating_sub(if ended { 0 } else { self.terminator.lag().max(1) }));
                self.position += start as u64;
                self.skipping = found.is_none();
            }
            let (text, last_start) = (&chunk.buffer[start..filled], self.last_start());
            self.finished = true;
            if last_start.is_some_and(|last| self.position > last) {
                break 0;
            }
            let stop = last_start.and_then(|last| self.terminator.next_start(text, (last - self.position) as usize));
            if let Some(length) = stop.or(ended.then_some(text.len())).filter(|_| ended || !self.skipping) {
                break length;
            }
            self.finished = false;
            match self.terminator.complete_length(text) {
                0 if text.len() > MOST_RECORD_BYTES => {
                    let line = format!(
                        "the line at byte {} of {}",
                        self.position,
                        crate::error::show_path(&chunk.part.file.path)
                    );
                    return Err(too_large(&line).advise("check that the file is text with line ends").into());
                }
                0 => chunk.buffer.copy_within(start..filled, 0),
                length => break length,
            }
            (start, filled) = (0, filled - start);
        };
        self.carry.clear();
        self.carry.extend_from_slice(&chunk.buffer[start + length..filled]);
        (chunk.form, chunk.filled, chunk.offset, chunk.lead) = (Form::Lines, start..start + length, self.position, 0);
        self.position += length as u64;
        Ok(length > 0)
    }
}
