//! Text input: byte-order marks, custom delimiters, the length limit, key-value lines and UTF-8 repair.

use std::convert::Infallible;
use std::io::{Cursor, Read};
use std::ops::Range;
use std::sync::Arc;

use super::lines::{LineReader, Terminator, Text};
use super::overlap::ClearOffsets;
use super::start::{has_utf16_mark, is_utf16, magic, refuse_table};
use super::{Chunk, Decoded, FileFormat, FileStream, InputReader, RecordReader};
use crate::base::error::{At, Result};
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::show_path;
use crate::hadoop::codec::Codec;
use crate::hadoop::config::{Config, keys};
use crate::hadoop::record::RecordType;
use crate::hadoop::record::{Kind, lines, number};
use crate::hadoop::storage::InputFile;
use crate::hadoop::{codec, java};
use crate::mapreduce::split::FileRange;

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// A job's settings for reading lines.
#[derive(Clone)]
pub struct TextOptions {
    terminator: Terminator,
    /// A line this long, with its terminator, is skipped.
    line_limit: Option<usize>,
    key_separator: Option<u8>,
    repair: bool,
    bare: bool,
    clear_offsets: Arc<ClearOffsets>,
}

impl TextOptions {
    pub fn new(format: &FileFormat, repair: bool, config: &Config) -> Result<Self> {
        let mut options = Self {
            terminator: Terminator::Any,
            line_limit: None,
            key_separator: None,
            repair,
            bare: matches!(format, FileFormat::BareLines),
            clear_offsets: Arc::default(),
        };
        let delimiter = config.get(keys::DELIMITER)?;
        let separator = config.text(keys::KEY_VALUE_SEPARATOR, "\t")?;
        let line_limit = config.number(keys::LINE_LIMIT)?;
        if options.bare {
            return Ok(options);
        }
        options.line_limit = line_limit;
        if let Some(delimiter) = delimiter {
            options.terminator = Terminator::Delimiter(delimiter.as_bytes().into());
        }
        if matches!(format, FileFormat::KeyValue) {
            // Hadoop takes the low byte of the first Java character.
            options.key_separator = separator.encode_utf16().next().map(|unit| unit as u8);
        }
        Ok(options)
    }

    /// The range in which to look for the lines of `part`; `None` if other parts read them all.
    fn range_to_read(&self, range: &FileRange) -> Result<Option<Range<u64>>> {
        let file = &range.file;
        let overlapping = self.terminator.self_overlapping();
        // Such a delimiter is only found rightly by looking back, which a compressed range cannot do.
        let first_reads_all =
            Codec::of_path(&file.path).is_some() && (self.bare || overlapping.is_some());
        if range.follows && (first_reads_all || is_utf16(file)) {
            return Ok(None);
        }
        if first_reads_all {
            return Ok(Some(range.start..file.size));
        }
        if self.bare {
            return Ok(Some(
                range.start.saturating_sub(1)..range.end().saturating_sub(1),
            ));
        }
        let mut start = range.start;
        if let Some(delimiter) = overlapping
            && start > 0
        {
            let mut stream = FileStream::open(file, 0, &Arc::default())?;
            start = self
                .clear_offsets
                .next(&file.path, &mut stream, delimiter, start)
                .at("read", &file.path)?;
            if start >= range.end() {
                return Ok(None);
            }
        }
        Ok(Some(start..range.end()))
    }
}

fn as_utf8(source: impl Read + Send + 'static) -> Box<dyn Read + Send> {
    Box::new(
        encoding_rs_io::DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .build(source),
    )
}

/// The number, from 1, of the line at an offset that a reader of `part` gave.
pub fn line_number(range: &FileRange, offset: u64) -> Option<u64> {
    if range.start > 0 && Codec::of_path(&range.file.path).is_some() {
        return None;
    }
    let decoded = Decoded::whole(&range.file, 1).ok()?;
    let before: Box<dyn Read + Send> = if is_utf16(&range.file) {
        as_utf8(decoded)
    } else {
        Box::new(decoded)
    };
    let mut reader = LineReader::new(
        Text::Whole(Box::new(before.take(offset))),
        Terminator::Any,
        0,
        false,
    );
    let mut chunk = Chunk::new(range);
    let mut number = 1;
    while reader.fill(&mut chunk).ok()? {
        let ends_inside_line = !matches!(chunk.text(), [.., b'\n' | b'\r']);
        number += chunk.count() - u64::from(ends_inside_line);
    }
    Some(number)
}

/// Reads the lines of one range.
pub struct TextReader {
    /// `None` for a range whose text the file's first range reads.
    lines: Option<LineReader>,
    file: Arc<InputFile>,
    options: TextOptions,
    reporter: Reporter,
    at_file_start: bool,
}

impl TextReader {
    pub fn open(range: &FileRange, input: &InputReader) -> Result<Self> {
        if range.follows {
            refuse_table(&range.file, magic(&range.file))?;
        }
        let mut reader = Self {
            lines: None,
            file: Arc::clone(&range.file),
            options: input.text.clone(),
            reporter: input.reporter.clone(),
            at_file_start: !range.follows,
        };
        let Some(Range { start, end }) = reader.options.range_to_read(range)? else {
            return Ok(reader);
        };
        let codec = Codec::of_path(&range.file.path);
        if reader.options.bare && codec.is_some() {
            let message = || {
                format!(
                    "Hadoop's multifilewc would count the raw bytes of {}; mr decodes it",
                    reader.name()
                )
            };
            reader
                .reporter
                .warn(Rule::CompressedMultifileInput, message);
        }
        let range = FileRange {
            start,
            length: end - start,
            ..range.clone()
        };
        let source = Text::Range(Decoded::open(
            &range,
            codec,
            input.threads,
            &input.bytes_read,
        )?);
        reader.lines = Some(LineReader::new(
            source,
            reader.options.terminator.clone(),
            start,
            range.follows,
        ));
        Ok(reader)
    }

    fn name(&self) -> String {
        show_path(&self.file.path)
    }

    /// Deals with what can only stand at the start of a file. False if no text is left.
    fn examine_start(&mut self, chunk: &mut Chunk) -> Result<bool> {
        refuse_table(&self.file, chunk.text())?;
        if let Some(content) = codec::announced_format(chunk.text()) {
            let message = || {
                format!(
                    "{} is read as plain text, but its content is {content}",
                    self.name()
                )
            };
            self.reporter.warn(Rule::ContentBeliesName, message);
        }
        if chunk.text().starts_with(UTF8_MARK) && self.options.bare {
            let message = || {
                format!(
                    "multifilewc keeps the byte-order mark of {} in its first word",
                    self.name()
                )
            };
            self.reporter.warn(Rule::ByteOrderMark, message);
        } else if chunk.text().starts_with(UTF8_MARK) {
            chunk.filled.start += UTF8_MARK.len();
            chunk.offset = UTF8_MARK.len() as u64;
            chunk.lead = UTF8_MARK.len() as u64;
        } else if has_utf16_mark(chunk.text())
            && let Some(raw) = self.lines.take()
        {
            self.reporter.warn(Rule::Utf16Input, || {
                format!(
                    "{} is UTF-16. mr reads it as text, but a cluster would garble it: save it as UTF-8",
                    self.name()
                )
            });
            let source = as_utf8(Cursor::new(chunk.text().to_vec()).chain(raw.into_rest()));
            let lines = LineReader::new(
                Text::Whole(source),
                self.options.terminator.clone(),
                0,
                false,
            );
            return self
                .lines
                .insert(lines)
                .fill(chunk)
                .at("read", &self.file.path);
        }
        Ok(true)
    }

    /// Turns lines into separate records, where a setting or broken UTF-8 rules out using them as they lie.
    fn refine(&self, chunk: &mut Chunk) {
        let TextOptions {
            terminator,
            line_limit,
            key_separator,
            repair,
            ..
        } = &self.options;
        let broken = *repair && simdutf8::basic::from_utf8(chunk.text()).is_err();
        if matches!(terminator, Terminator::Any)
            && line_limit.is_none()
            && key_separator.is_none()
            && !broken
        {
            return;
        }
        let key_kind = if key_separator.is_some() {
            Kind::Text
        } else {
            Kind::Long
        };
        chunk.start_records(RecordType::new(key_kind, Kind::Text));
        let first_offset = chunk.line_offset(0);
        let base = chunk.offset;
        let text = &chunk.buffer[chunk.filled.clone()];
        let mut push = |at: usize, line: &[u8], terminator_length: usize| {
            let offset = if at == 0 {
                first_offset
            } else {
                base + at as u64
            };
            if line_limit.is_some_and(|limit| line.len() + terminator_length >= limit) {
                let message = || {
                    format!(
                        "{} skips lines, first seen in {} at byte {offset}",
                        keys::LINE_LIMIT,
                        self.name()
                    )
                };
                return self.reporter.warn(Rule::LineSkipped, message);
            }
            let repaired = broken.then(|| java::repair(line));
            if let Some(std::borrow::Cow::Owned(_)) = repaired {
                self.reporter.warn(Rule::InvalidUtf8, || {
                    let effect =
                        "as in Hadoop, such bytes become U+FFFD, so words that differ may merge";
                    format!(
                        "{} is not valid UTF-8 in the line at byte {offset}; {effect}",
                        self.name()
                    )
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
                push(
                    at,
                    line,
                    if rest.starts_with(b"\r\n") {
                        2
                    } else {
                        rest.len().min(1)
                    },
                );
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
        let Some(lines) = &mut self.lines else {
            return Ok(false);
        };
        if !lines.fill(chunk).at("read", &self.file.path)? {
            return Ok(false);
        }
        if self.at_file_start {
            self.at_file_start = false;
            if !self.examine_start(chunk)? {
                return Ok(false);
            }
        }
        self.refine(chunk);
        Ok(true)
    }
}
