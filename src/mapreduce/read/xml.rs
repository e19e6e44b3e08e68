//! `StreamXmlRecordReader`: each span from a begin mark through an end mark is a key.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use memchr::memmem;

use super::chunk::{Chunk, RecordReader};
use super::start::{magic, refuse_table};
use super::stream::FileStream;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::{quote, show_path};
use crate::hadoop::codec::Codec;
use crate::hadoop::pattern::Pattern;
use crate::hadoop::record::{Kind, MAX_RECORD_BYTES, RecordType, too_large};
use crate::mapreduce::split::FileRange;

/// What begins or ends a record.
enum XmlMark {
    Literal(String),
    /// Matched only outside CDATA.
    Slow(Pattern),
}

/// The two marks around a job's records.
pub struct XmlMarks {
    begin: XmlMark,
    end: XmlMark,
}

impl XmlMarks {
    pub fn new(begin: &str, end: &str, slow: bool) -> Result<Self> {
        let mark = |text: &str| {
            if slow {
                Pattern::new(&format!(r"<!\[CDATA\[(?s:.*?)(?:\]\]>|\z)|({text})"))
                    .map(XmlMark::Slow)
            } else {
                Ok(XmlMark::Literal(text.into()))
            }
        };
        Ok(Self {
            begin: mark(begin)?,
            end: mark(end)?,
        })
    }
}

impl XmlMark {
    fn find(&self, text: &[u8]) -> Result<Option<Range<usize>>> {
        match self {
            Self::Literal(mark) => {
                Ok(memmem::find(text, mark.as_bytes()).map(|at| at..at + mark.len()))
            }
            Self::Slow(pattern) => {
                let mut from = 0;
                while let Some(found) = pattern.find_group(text, from, 1)? {
                    if found.group.is_some() {
                        return Ok(found.group);
                    }
                    from = found.whole.end;
                }
                Ok(None)
            }
        }
    }

    /// Whether Hadoop's matcher, which does not retry the byte that breaks a partial mark, finds
    /// the mark that ends `text`.
    fn hadoop_finds(&self, text: &[u8]) -> bool {
        let Self::Literal(mark) = self else {
            return true;
        };
        let step = |matched: usize, byte: &u8| {
            if mark.as_bytes().get(matched) == Some(byte) {
                matched + 1
            } else {
                0
            }
        };
        // A byte that is not in the mark always resets the matcher.
        let reset = text
            .iter()
            .rposition(|byte| !mark.as_bytes().contains(byte))
            .unwrap_or(0);
        text[reset..].iter().fold(0, step) == mark.len()
    }
}

/// Reads the text between two marks as a record. A record belongs to the range where it starts.
pub struct XmlReader {
    stream: FileStream,
    marks: Arc<XmlMarks>,
    range: FileRange,
    window: Vec<u8>,
    /// The file offset of the window, and how much of it is used up.
    base: u64,
    used: usize,
    ended: bool,
}

impl XmlReader {
    pub fn open(
        range: &FileRange,
        marks: &Arc<XmlMarks>,
        bytes_read: &Arc<AtomicU64>,
    ) -> Result<Self> {
        if Codec::of_path(&range.file.path).is_some() {
            let message = format!(
                "Hadoop's XML reader does not decompress {}",
                show_path(&range.file.path)
            );
            return Err(Error::new(Cause::Unsupported, message).advise("decompress it first"));
        }
        if range.start > 0 {
            refuse_table(&range.file, magic(&range.file))?;
        }
        Ok(Self {
            stream: FileStream::open(&range.file, range.start, bytes_read)?,
            marks: Arc::clone(marks),
            range: range.clone(),
            window: Vec::new(),
            base: range.start,
            used: 0,
            ended: false,
        })
    }

    fn position(&self) -> u64 {
        self.base + self.used as u64
    }

    /// Finds a mark at least `skip` bytes into the unused text, reading more as needed.
    fn find(
        &mut self,
        mark: &XmlMark,
        skip: usize,
        is_begin: bool,
    ) -> Result<Option<Range<usize>>> {
        loop {
            let text = &self.window[self.used + skip..];
            let found = mark
                .find(text)?
                .filter(|found| found.end < text.len() || self.ended);
            let far_past =
                self.base + self.window.len() as u64 > self.range.end() + Chunk::BYTES as u64;
            if found.is_some() || self.ended || is_begin && far_past {
                return Ok(found.map(|found| skip + found.start..skip + found.end));
            } else if text.len() > MAX_RECORD_BYTES {
                return Err(too_large(&format!(
                    "the XML at byte {} of {}",
                    self.position(),
                    show_path(&self.range.file.path)
                )));
            }
            self.read_more(text.len().max(Chunk::BYTES))?;
        }
    }

    /// Drops the used bytes of the window, and adds up to `length` bytes.
    fn read_more(&mut self, length: usize) -> Result<()> {
        let at_file_start = self.base == 0 && self.window.is_empty();
        self.window.drain(..self.used);
        self.base += self.used as u64;
        self.used = 0;
        let read = self
            .stream
            .by_ref()
            .take(length as u64)
            .read_to_end(&mut self.window);
        self.ended = read.at("read", &self.range.file.path)? == 0;
        if at_file_start {
            refuse_table(&self.range.file, &self.window)?;
        }
        Ok(())
    }

    fn refuse(&self, at: usize, problem: &str, advice: &str) -> Error {
        let path = show_path(&self.range.file.path);
        let offset = self.position() + at as u64;
        let start = self.used + at;
        let surroundings = &self.window[start.saturating_sub(8)..self.window.len().min(start + 60)];
        Error::new(
            Cause::BadInput,
            format!("{path} at byte {offset}: {problem}"),
        )
        .detail(quote(surroundings))
        .advise(advice)
    }

    fn check_hadoop_finds(&self, mark: &XmlMark, from: usize, found: &Range<usize>) -> Result<()> {
        if mark.hadoop_finds(&self.window[self.used + from..self.used + found.end]) {
            return Ok(());
        }
        let problem = "Hadoop would miss this mark, which follows the start of another, and lose or join records";
        Err(self.refuse(found.start, problem, "add slowmatch=true to -inputreader"))
    }
}

impl RecordReader for XmlReader {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<bool> {
        chunk.start_records(RecordType::new(Kind::Text, Kind::Text));
        let marks = Arc::clone(&self.marks);
        while !chunk.batch.is_full() && self.position() < self.range.end() {
            let Some(begin) = self.find(&marks.begin, 0, true)? else {
                break;
            };
            if self.position() + begin.start as u64 >= self.range.end() {
                break;
            }
            self.check_hadoop_finds(&marks.begin, 0, &begin)?;
            self.used += begin.start;
            let Some(end) = self
                .find(&marks.end, begin.len(), false)?
                .filter(|end| end.end > 0)
            else {
                let problem = "this record has no end mark, and Hadoop would drop it";
                return Err(self.refuse(
                    0,
                    problem,
                    "check that the file is whole, and the end= mark",
                ));
            };
            self.check_hadoop_finds(&marks.end, begin.len(), &end)?;
            chunk.offsets.push(self.position());
            chunk.batch.push(&self.window[self.used..][..end.end], &[]);
            self.used += end.end;
        }
        Ok(!chunk.batch.is_empty())
    }
}
