//! Some consecutive records of one file, in the form that was cheapest to read.

use std::convert::Infallible;
use std::io::{self, Read};
use std::ops::Range;

use super::line_number::line_number;
use crate::base::error::Result;
use crate::base::text::{quote, show_path};
use crate::base::units;
use crate::base::units::KIB;
use crate::hadoop::record::{Batch, Kind, RecordType, lines, number};
use crate::mapreduce::split::FileRange;

/// Yields the records of one byte range, in order.
pub trait RecordReader: Send {
    /// Puts the next records in `chunk`; false when there are no more.
    fn fill(&mut self, chunk: &mut Chunk) -> Result<bool>;
}

/// Where a chunk keeps its records.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// [`Chunk::text`] is whole lines with their terminators. A line's key is its offset.
    Lines,
    /// [`Chunk::text`] is rows of one length.
    Fixed { key: usize, value: usize },
    /// The records are in [`Chunk::batch`].
    Records,
}

/// A reader's buffers, and the records that it put there last.
pub struct Chunk {
    /// The range being read.
    pub range: FileRange,
    pub form: Form,
    pub batch: Batch,
    /// The offset of each record in `batch`, where the format knows it.
    pub offsets: Vec<u64>,
    /// The bytes as they were read. It never shrinks, so it is zeroed only once.
    pub(super) buffer: Vec<u8>,
    /// Where the records lie in `buffer`.
    pub(super) filled: Range<usize>,
    /// The offset of [`Self::text`] in the decoded file.
    pub(super) offset: u64,
    /// The length of the byte-order mark before the first line, which that line's key counts as its
    /// own.
    pub lead: u64,
}

impl Chunk {
    /// About how much a reader puts in one chunk: little enough to stay in cache while it is
    /// mapped.
    pub const BYTES: usize = 256 * KIB;

    pub fn new(range: &FileRange) -> Self {
        let batch = Batch::new(RecordType::new(Kind::Long, Kind::Text), Batch::SMALL);
        Self {
            range: range.clone(),
            form: Form::Records,
            batch,
            offsets: Vec::new(),
            buffer: Vec::new(),
            filled: 0..0,
            offset: 0,
            lead: 0,
        }
    }

    /// Empties the chunk, for a reader that will push records.
    pub fn start_records(&mut self, record_type: RecordType) -> &mut Batch {
        self.form = Form::Records;
        self.batch.record_type = record_type;
        self.offsets.clear();
        self.batch.clear();
        &mut self.batch
    }

    pub fn text(&self) -> &[u8] {
        &self.buffer[self.filled.clone()]
    }

    pub fn record_type(&self) -> RecordType {
        match self.form {
            Form::Lines => RecordType::new(Kind::Long, Kind::Text),
            Form::Fixed { .. } => RecordType::new(Kind::Text, Kind::Text),
            Form::Records => self.batch.record_type,
        }
    }

    pub fn count(&self) -> u64 {
        match self.form {
            Form::Lines => lines::count_lines(self.text()),
            Form::Fixed { key, value } => (self.filled.len() / (key + value)) as u64,
            Form::Records => self.batch.len() as u64,
        }
    }

    /// The key of the line that starts `at` bytes into the text.
    #[inline]
    pub(super) fn line_offset(&self, at: usize) -> u64 {
        self.offset + at as u64 - if at == 0 { self.lead } else { 0 }
    }

    /// Calls `each` with the payloads of every key and value.
    #[inline(always)]
    pub fn try_for_each<E>(
        &self,
        mut each: impl FnMut(&[u8], &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        match self.form {
            Form::Lines => lines::for_each_line(self.text(), |at, line| {
                each(&number::encode::<8>(self.line_offset(at) as i64), line)
            }),
            Form::Fixed { key, value } => {
                for row in self.text().chunks_exact(key + value) {
                    each(&row[..key], &row[key..])?;
                }
                Ok(())
            }
            Form::Records => {
                for (key, value) in self.batch.iter() {
                    each(key, value)?;
                }
                Ok(())
            }
        }
    }

    #[inline(always)]
    pub fn for_each(&self, mut each: impl FnMut(&[u8], &[u8])) {
        let Ok(()) = self.try_for_each::<Infallible>(|key, value| {
            each(key, value);
            Ok(())
        });
    }

    /// The offset of each record, where the format knows it.
    pub fn record_offsets(&self) -> Vec<u64> {
        let mut offsets = self.offsets.clone();
        match self.form {
            Form::Records => {}
            Form::Fixed { key, value } => {
                offsets = (0..self.count())
                    .map(|n| self.offset + n * (key + value) as u64)
                    .collect()
            }
            Form::Lines => {
                offsets.clear();
                self.for_each(|key, _| offsets.push(number::decode(key) as u64));
            }
        }
        offsets
    }

    /// A chunk of only some of the records.
    pub fn select(&self, wanted: impl Fn(usize) -> bool) -> Self {
        let offsets = self.record_offsets();
        let mut index = 0;
        let mut some = Self::new(&self.range);
        some.start_records(self.record_type());
        self.for_each(|key, value| {
            if wanted(index) {
                some.batch.push(key, value);
                if let Some(offset) = offsets.get(index) {
                    some.offsets.push(*offset);
                }
            }
            index += 1;
        });
        some
    }

    /// Where a record lies and what it holds, for a failure's message.
    pub fn describe(&self, index: usize) -> String {
        let RecordType {
            key: key_kind,
            value: value_kind,
        } = self.record_type();
        let has_offsets = self.form != Form::Records || !self.offsets.is_empty();
        let mut shown = String::new();
        let mut seen = 0;
        self.for_each(|key, value| {
            if seen == index {
                shown = quote(value_kind.text(value));
                if key_kind != Kind::Long || !has_offsets {
                    shown = format!("key {}, value {shown}", quote(key_kind.text(key)));
                }
            }
            seen += 1;
        });
        format!("{}: {shown}", self.place_of(index))
    }

    fn place_of(&self, index: usize) -> String {
        let Some(offset) = self.record_offsets().get(index).copied() else {
            return self.range.to_string();
        };
        let path = show_path(&self.range.file.path);
        let is_text = !matches!(self.form, Form::Fixed { .. });
        if is_text && let Some(line) = line_number(&self.range, offset) {
            return format!("{path} line {line}");
        }
        format!("{path} at byte {}", units::grouped(offset))
    }
}

/// Reads until `buffer` holds `wanted` bytes, of which `filled` are there already. True if the
/// source ended first.
pub(super) fn top_up(
    source: &mut impl Read,
    buffer: &mut Vec<u8>,
    filled: &mut usize,
    wanted: usize,
) -> io::Result<bool> {
    if buffer.len() < wanted {
        buffer.resize(wanted, 0);
    }
    while *filled < wanted {
        match source.read(&mut buffer[*filled..wanted])? {
            0 => return Ok(true),
            read => *filled += read,
        }
    }
    Ok(false)
}
