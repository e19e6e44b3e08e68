//! Text input: byte-order marks, custom delimiters, the length limit, key-value lines and UTF-8 repair.

use std::convert::Infallible;
use std::io::{Cursor, Read};
use std::sync::Arc;

use super::lines::{LineReader, Terminator, Text};
use super::{Chunk, Decoded, FileStream, Format, Reading, RecordReader};
use crate::codec::{self, Codec};
use crate::config::{Config, keys};
use crate::error::{At, Result, show_path};
use crate::event::Events;
use crate::java;
use crate::record::{Kind, lines, number};
use crate::split::Part;
use crate::storage::InputFile;

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone)]
pub struct TextOptions {
    terminator: Terminator,
    /// A line this long, with its terminator, is skipped.
    line_limit: Option<usize>,
    key_separator: Option<u8>,
    repair: bool,
    bare: bool,
}

impl TextOptions {
    pub fn new(format: &Format, repair: bool, config: &Config) -> Result<Self> {
        let bare = matches!(format, Format::BareLines);
        let delimiter = config.get(keys::DELIMITER)?.filter(|_| !bare);
        let separator = config.text(keys::KEY_VALUE_SEPARATOR, "\t")?.encode_utf16().next();
        Ok(Self {
            terminator: delimiter.map_or(Terminator::Any, |text| Terminator::Delimiter(text.as_bytes().into())),
            line_limit: config.number(keys::LINE_LIMIT)?.filter(|_| !bare),
            key_separator: separator.filter(|_| matches!(format, Format::KeyValue)).map(|unit| unit as u8),
            repair,
            bare,
        })
    }
}

fn has_utf16_mark(text: &[u8]) -> bool {
    matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

fn as_utf8(source: impl Read + Send + 'static) -> Box<dyn Read + Send> {
    Box::new(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(source))
}

/// Whether the decoded file starts with UTF-16's byte-order mark. Damage is left for the reader to report.
pub fn is_utf16(file: &Arc<InputFile>) -> bool {
    *file.is_utf16.get_or_init(|| {
        let mut start = [0; 2];
        Decoded::whole(file, 1).is_ok_and(|mut text| text.read_exact(&mut start).is_ok() && has_utf16_mark(&start))
    })
}

/// The number, from 1, of the line at an offset that a reader of `part` gave.
pub fn line_number(part: &Part, offset: u64) -> Option<u64> {
    if part.start > 0 && Codec::of_path(&part.file.path).is_some() {
        return None;
    }
    let decoded = Decoded::whole(&part.file, 1).ok()?;
    let before: Box<dyn Read + Send> = if is_utf16(&part.file) { as_utf8(decoded) } else { Box::new(decoded) };
    let mut reader = LineReader::new(Text::Whole(Box::new(before.take(offset))), Terminator::Any, 0, false);
    let (mut chunk, mut number) = (Chunk::new(part), 1);
    while reader.fill(&mut chunk).ok()? {
        number += chunk.count() - u64::from(!matches!(chunk.text(), [.., b'\n' | b'\r']));
    }
    Some(number)
}

pub struct TextReader {
    /// `None` for a range whose text the file's first range reads.
    lines: Option<LineReader>,
    file: Arc<InputFile>,
    options: TextOptions,
    events: Events,
    at_file_start: bool,
}

impl TextReader {
    pub fn open(part: &Part, reading: &Reading) -> Result<Self> {
        let (file, options) = (Arc::clone(&part.file), reading.text.clone());
        let (codec, mut part) = (Codec::of_path(&file.path), part.clone());
        // Such a delimiter is only found rightly by looking back, which a compressed range cannot do.
        let first_reads_all = codec.is_some() && (options.bare || options.terminator.overlaps_itself());
        let mut reader =
            Self { lines: None, at_file_start: !part.follows, events: reading.events.clone(), file, options };
        if part.follows && (first_reads_all || is_utf16(&part.file)) {
            return Ok(reader);
        }
        let (mut start, mut end) = (part.start, part.end());
        if first_reads_all {
            end = part.file.size;
        } else if reader.options.bare {
            (start, end) = (start.saturating_sub(1), end.saturating_sub(1));
        } else if start > 0 && reader.options.terminator.overlaps_itself() {
            let mut stream = FileStream::open(&part.file, 0, &reading.bytes_read)?;
            start = reader.options.terminator.aligned(&mut stream, start).at("read", &part.file.path)?;
            if start >= end {
                return Ok(reader);
            }
        }
        if reader.options.bare && codec.is_some() {
            let message =
                || format!("Hadoop's multifilewc would count the raw bytes of {}; mr decodes it", reader.name());
            reader.events.warn("compressed-multifile-input", message);
        }
        (part.start, part.length) = (start, end - start);
        let source = Text::Range(Decoded::open(&part, codec, reading.threads, &reading.bytes_read)?);
        reader.lines = Some(LineReader::new(source, reader.options.terminator.clone(), start, part.follows));
        Ok(reader)
    }

    fn name(&self) -> String {
        show_path(&self.file.path)
    }

    /// Deals with what can only stand at the start of a file. False if no text is left.
    fn examine_start(&mut self, chunk: &mut Chunk) -> Result<bool> {
        if let Some(content) = codec::announced_format(chunk.text()) {
            let message = || format!("{} is read as plain text, but its content is {content}", self.name());
            self.events.warn("content-belies-name", message);
        }
        if chunk.text().starts_with(UTF8_MARK) && self.options.bare {
            let message = || format!("multifilewc keeps the byte-order mark of {} in its first word", self.name());
            self.events.warn("byte-order-mark", message);
        } else if chunk.text().starts_with(UTF8_MARK) {
            chunk.filled.start += UTF8_MARK.len();
            (chunk.offset, chunk.lead) = (UTF8_MARK.len() as u64, UTF8_MARK.len() as u64);
        } else if let Some(raw) = self.lines.take_if(|_| has_utf16_mark(chunk.text())) {
            self.events.warn("utf-16-input", || {
                format!(
                    "{} is UTF-16. mr reads it as text, but a cluster would garble it: save it as UTF-8",
                    self.name()
                )
            });
            let source = as_utf8(Cursor::new(chunk.text().to_vec()).chain(raw.into_rest()));
            let lines = LineReader::new(Text::Whole(source), self.options.terminator.clone(), 0, false);
            return self.lines.insert(lines).fill(chunk).at("read", &self.file.path);
        }
        Ok(true)
    }

    /// Turns lines into separate records, where a setting or broken UTF-8 rules out using them as they lie.
    fn refine(&self, chunk: &mut Chunk) {
        let TextOptions { terminator, line_limit, key_separator, repair, .. } = &self.options;
        let broken = *repair && simdutf8::basic::from_utf8(chunk.text()).is_err();
        if matches!(terminator, Terminator::Any) && line_limit.is_none() && key_separator.is_none() && !broken {
            return;
        }
        chunk.start_records((if key_separator.is_some() { Kind::Text } else { Kind::Long }, Kind::Text));
        let (first_offset, base) = (chunk.line_offset(0), chunk.offset);
        let text = &chunk.buffer[chunk.filled.clone()];
        let mut push = |at: usize, line: &[u8], terminator_length: usize| {
            let offset = if at == 0 { first_offset } else { base + at as u64 };
            if line_limit.is_some_and(|limit| line.len() + terminator_length >= limit) {
                let message =
                    || format!("{} skips lines, first seen in {} at byte {offset}", keys::LINE_LIMIT, self.name());
                return self.events.warn("line-skipped", message);
            }
            let repaired = broken.then(|| java::repair(line));
            if let Some(std::borrow::Cow::Owned(_)) = repaired {
                self.events.warn("invalid-utf8", || {
                    let effect = "as in Hadoop, such bytes become U+FFFD, so words that differ may merge";
                    format!("{} is not valid UTF-8 in the line at byte {offset}; {effect}", self.name())
                });
            }
            let line = repaired.as_ref().map_or(line, |text| text.as_bytes());
            match key_separator.map(|separator| memchr::memchr(separator, line)) {
                Some(Some(cut)) => chunk.batch.push(&line[..cut], &line[cut + 1..]),
                Some(None) => chunk.batch.push(line, &[]),
                None => chunk.batch.push(&number::encode::<8>(offset as i64), line),
            }
            chunk.offsets.push(offset);
        };
        let Terminator::Delimiter(delimiter) = terminator else {
            let Ok(()) = lines::for_each_line::<Infallible>(text, |at, line| {
                let rest = &text[at + line.len()..];
                push(at, line, if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) });
                Ok(())
            });
            return;
        };
        let mut start = 0;
        for end in memchr::memmem::find_iter(text, delimiter) {
            push(start, &text[start..end], delimiter.len());
            start = end + delimiter.len();
        }
        if start < text.len() {
            push(start, &text[start..], 0);
        }
    }
}

impl RecordReader for TextReader {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<bool> {
        let Some(lines) = &mut self.lines else { return Ok(false) };
        let found = lines.fill(chunk).at("read", &self.file.path)?
            && (!std::mem::take(&mut self.at_file_start) || self.examine_start(chunk)?);
        if found {
            self.refine(chunk);
        }
        Ok(found)
    }
}
