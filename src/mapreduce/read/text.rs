//! The reader for text. It takes whole lines from `lines`, and deals with the start of a file.

use std::io::{Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::chunk::{Chunk, RecordReader};
use super::lines::{LineReader, LineSource};
use super::refine::refine;
use super::start::{as_utf8, has_utf16_mark, magic, refuse_table};
use super::stream::Decoded;
use super::text_options::TextOptions;
use crate::base::error::{At, Result};
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::show_path;
use crate::hadoop::codec::{self, Codec};
use crate::hadoop::storage::InputFile;
use crate::mapreduce::split::FileRange;

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// Reads the lines of one range.
pub struct TextReader {
    /// `None` if other ranges own all of this one's lines.
    lines: Option<LineReader>,
    file: Arc<InputFile>,
    options: TextOptions,
    reporter: Reporter,
    /// Whether the next chunk is the first of the file.
    at_file_start: bool,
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
        refine(chunk, &self.options, &self.reporter);
        Ok(true)
    }
}

impl TextReader {
    pub fn open(
        range: &FileRange,
        options: &TextOptions,
        threads: usize,
        reporter: &Reporter,
        bytes_read: &Arc<AtomicU64>,
    ) -> Result<Self> {
        if range.follows {
            refuse_table(&range.file, magic(&range.file))?;
        }
        let mut reader = Self {
            lines: None,
            file: Arc::clone(&range.file),
            options: options.clone(),
            reporter: reporter.clone(),
            at_file_start: !range.follows,
        };
        let Some(offsets) = options.range_to_read(range)? else {
            return Ok(reader);
        };
        let codec = Codec::of_path(&range.file.path);
        if options.bare && codec.is_some() {
            reporter.warn(Rule::CompressedMultifileInput, || {
                let name = reader.name();
                format!("Hadoop's multifilewc would count the raw bytes of {name}; mr decodes it")
            });
        }
        let range = FileRange {
            start: offsets.start,
            length: offsets.end - offsets.start,
            ..range.clone()
        };
        let source = LineSource::Range(Decoded::open(&range, codec, threads, bytes_read)?);
        let terminator = options.terminator.clone();
        reader.lines = Some(LineReader::new(
            source,
            terminator,
            range.start,
            range.follows,
        ));
        Ok(reader)
    }

    fn name(&self) -> String {
        show_path(&self.file.path)
    }

    /// Deals with what can only stand at the start of a file. Returns false if no text is left.
    fn examine_start(&mut self, chunk: &mut Chunk) -> Result<bool> {
        refuse_table(&self.file, chunk.text())?;
        if let Some(content) = codec::announced_format(chunk.text()) {
            self.reporter.warn(Rule::ContentBeliesName, || {
                let name = self.name();
                format!("{name} is read as plain text, but its content is {content}")
            });
        }
        if chunk.text().starts_with(UTF8_MARK) {
            self.skip_utf8_mark(chunk);
        } else if has_utf16_mark(chunk.text())
            && let Some(raw) = self.lines.take()
        {
            return self.restart_as_utf16(raw, chunk);
        }
        Ok(true)
    }

    fn skip_utf8_mark(&self, chunk: &mut Chunk) {
        if self.options.bare {
            self.reporter.warn(Rule::ByteOrderMark, || {
                let name = self.name();
                format!("multifilewc keeps the byte-order mark of {name} in its first word")
            });
            return;
        }
        chunk.filled.start += UTF8_MARK.len();
        chunk.offset = UTF8_MARK.len() as u64;
        chunk.lead = UTF8_MARK.len() as u64;
    }

    /// Fills `chunk` again, from a reader that converts the file to UTF-8.
    fn restart_as_utf16(&mut self, raw: LineReader, chunk: &mut Chunk) -> Result<bool> {
        self.reporter.warn(Rule::Utf16Input, || {
            let name = self.name();
            let advice = "mr reads it as text, but a cluster would garble it: save it as UTF-8";
            format!("{name} is UTF-16. {advice}")
        });
        let bytes = Cursor::new(chunk.text().to_vec()).chain(raw.into_rest());
        let source = LineSource::Whole(as_utf8(bytes));
        let lines = LineReader::new(source, self.options.terminator.clone(), 0, false);
        self.lines
            .insert(lines)
            .fill(chunk)
            .at("read", &self.file.path)
    }
}
