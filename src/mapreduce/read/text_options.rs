//! A job's settings for reading lines, and how they move the borders of a range.

use std::ops::Range;
use std::sync::Arc;

use super::lines::Terminator;
use super::overlap::ClearOffsets;
use super::start::is_utf16;
use super::stream::FileStream;
use crate::base::error::{At, Result};
use crate::hadoop::codec::Codec;
use crate::hadoop::config::{Config, keys};
use crate::mapreduce::split::FileRange;

/// What a format makes of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LineStyle {
    /// The key is the line's offset, and the value is the line.
    Plain,
    /// The same, but no setting applies, and a line belongs to the range with its first byte.
    Bare,
    /// The line is cut into a key and a value.
    KeyValue,
}

/// A job's settings for reading lines.
#[derive(Clone)]
pub struct TextOptions {
    pub(super) terminator: Terminator,
    /// A line this long, with its terminator, is skipped.
    pub(super) line_limit: Option<usize>,
    /// The byte between a key and its value, if the format cuts lines in two.
    pub(super) key_separator: Option<u8>,
    /// Whether invalid UTF-8 becomes U+FFFD.
    pub(super) repair: bool,
    /// Whether the style is [`LineStyle::Bare`].
    pub(super) bare: bool,
    clear_offsets: Arc<ClearOffsets>,
}

impl TextOptions {
    pub(super) fn of_style(style: LineStyle, repair: bool, config: &Config) -> Result<Self> {
        let mut options = Self {
            terminator: Terminator::Any,
            line_limit: None,
            key_separator: None,
            repair,
            bare: style == LineStyle::Bare,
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
        if style == LineStyle::KeyValue {
            // Hadoop takes the low byte of the first Java character.
            options.key_separator = separator.encode_utf16().next().map(|unit| unit as u8);
        }
        Ok(options)
    }

    /// The offsets at which to look for the lines of `range`, or `None` if other ranges own them
    /// all.
    pub(super) fn range_to_read(&self, range: &FileRange) -> Result<Option<Range<u64>>> {
        let file = &range.file;
        let overlapping = self.terminator.self_overlapping();
        // Bare lines and overlapping delimiters need a look back, which is not possible in
        // compressed data.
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
