//! The input formats, and the choice of a reader for each.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::chunk::{Chunk, RecordReader};
use super::fixed::{FixedReader, RowNumbers};
use super::sequence::{Rendering, SequenceReader, starts_as_sequence_file};
use super::text::TextReader;
use super::text_options::{LineStyle, TextOptions};
use super::xml::{XmlMarks, XmlReader};
use crate::base::cancel::Cancel;
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::memory::Resources;
use crate::hadoop::codec::{self, Codec};
use crate::hadoop::config::Config;
use crate::hadoop::storage::InputFile;
use crate::mapreduce::split::{FileRange, Split};

/// Opens a byte range in a format that the job brings.
pub type Opener =
    Arc<dyn Fn(&FileRange, &InputReader) -> Result<Box<dyn RecordReader>> + Send + Sync>;

/// The threads for decoding when only one file is read at a time.
pub fn decoding_threads(resources: &Resources) -> usize {
    let affordable = codec::workers_within(resources.memory, Codec::Bzip2.decoder_bytes());
    resources.threads.min(affordable)
}

/// How a file's bytes become records.
#[derive(Clone)]
pub enum FileFormat {
    /// Offsets and lines.
    Lines,
    /// `multifilewc`'s reader: a line belongs to the range with its first byte, and no setting
    /// applies.
    BareLines,
    /// Lines that are cut into a key and a value at the first separator.
    KeyValue,
    /// The records of a SequenceFile.
    Sequence(Rendering),
    /// A SequenceFile if it starts as one, else lines.
    Auto,
    /// The text from each begin mark to the next end mark.
    Xml(Arc<XmlMarks>),
    /// Rows whose keys and values have these lengths in bytes.
    Fixed { key: usize, value: usize },
    /// Row numbers, with no file behind them.
    Rows,
    /// A format that the job brings.
    Custom(Opener),
}

impl TextOptions {
    /// Reads the settings that apply to `format`. With `repair`, invalid UTF-8 becomes U+FFFD.
    pub fn new(format: &FileFormat, repair: bool, config: &Config) -> Result<Self> {
        let style = match format {
            FileFormat::BareLines => LineStyle::Bare,
            FileFormat::KeyValue => LineStyle::KeyValue,
            _ => LineStyle::Plain,
        };
        Self::of_style(style, repair, config)
    }
}

/// Reads splits with an input format that is the job's own, and that `mr` cannot run itself.
pub trait SplitReader: Send + Sync {
    /// Calls `each` with every chunk of a split, until it returns false.
    fn read(&self, split: &Split, each: &mut dyn FnMut(&Chunk) -> Result<bool>) -> Result<()>;

    /// Whether a cluster with smaller blocks would cut this split's file.
    fn may_cut(&self, split: &Split) -> Result<bool>;
}

/// A format with the job's settings.
#[derive(Clone)]
pub struct InputReader {
    format: FileFormat,
    text: TextOptions,
    /// If set, it reads whole splits in place of `format`.
    pub own: Option<Arc<dyn SplitReader>>,
    /// The threads that may decode one range.
    threads: usize,
    pub reporter: Reporter,
    pub cancel: Cancel,
    /// The bytes taken from files so far.
    pub bytes_read: Arc<AtomicU64>,
}

impl InputReader {
    pub fn new(
        format: FileFormat,
        text: TextOptions,
        reporter: &Reporter,
        cancel: &Cancel,
    ) -> Self {
        Self {
            format,
            text,
            own: None,
            threads: 1,
            reporter: reporter.clone(),
            cancel: cancel.clone(),
            bytes_read: Arc::default(),
        }
    }

    /// Shares `threads` for decoding among the splits that are read at once, with at most
    /// `max_codec_threads` at work in all.
    pub fn share_threads(&mut self, threads: usize, splits: usize, max_codec_threads: usize) {
        // With two for each split, the last splits still use two cores.
        let wanted = threads.div_ceil(splits.max(1)).max(2);
        // A streaming job may have up to two workers for each thread.
        let affordable = (max_codec_threads / splits.clamp(1, 2 * threads)).max(1);
        self.threads = threads.min(wanted).min(affordable);
    }

    /// About how much memory each thread needs that decodes this file.
    pub fn decoder_bytes(&self, file: &InputFile) -> usize {
        match self.format {
            FileFormat::Lines | FileFormat::BareLines | FileFormat::KeyValue => {
                Codec::of_path(&file.path).map_or(0, Codec::decoder_bytes)
            }
            // Only its header tells a SequenceFile's codec, so this takes the costliest.
            FileFormat::Sequence(_) | FileFormat::Auto => Codec::Bzip2.decoder_bytes(),
            FileFormat::Xml(_)
            | FileFormat::Fixed { .. }
            | FileFormat::Rows
            | FileFormat::Custom(_) => 0,
        }
    }

    /// Whether a range of this file gives the same records when read as several smaller ranges.
    pub fn is_divisible(&self, file: &InputFile) -> bool {
        match self.format {
            FileFormat::Lines | FileFormat::BareLines | FileFormat::KeyValue => {
                Codec::of_path(&file.path).is_none()
            }
            FileFormat::Sequence(_) | FileFormat::Fixed { .. } | FileFormat::Rows => true,
            FileFormat::Auto | FileFormat::Xml(_) | FileFormat::Custom(_) => false,
        }
    }

    /// Opens the reader that the format calls for.
    pub fn open(&self, range: &FileRange) -> Result<Box<dyn RecordReader>> {
        let bytes_read = &self.bytes_read;
        Ok(match &self.format {
            FileFormat::Sequence(rendering) => {
                Box::new(SequenceReader::open(range, *rendering, bytes_read)?)
            }
            FileFormat::Auto if starts_as_sequence_file(&range.file)? => {
                Box::new(SequenceReader::open(range, Rendering::Typed, bytes_read)?)
            }
            FileFormat::Lines | FileFormat::BareLines | FileFormat::KeyValue | FileFormat::Auto => {
                Box::new(TextReader::open(
                    range,
                    &self.text,
                    self.threads,
                    &self.reporter,
                    bytes_read,
                )?)
            }
            FileFormat::Xml(marks) => Box::new(XmlReader::open(range, marks, bytes_read)?),
            FileFormat::Fixed { key, value } => {
                Box::new(FixedReader::open(range, *key, *value, bytes_read)?)
            }
            FileFormat::Rows => Box::new(RowNumbers::new(range)),
            FileFormat::Custom(open) => open(range, self)?,
        })
    }

    /// Calls `each` with every chunk of a split, until it returns false.
    pub fn read_split(
        &self,
        split: &Split,
        mut each: impl FnMut(&Chunk) -> Result<bool>,
    ) -> Result<()> {
        if let Some(own) = &self.own {
            return own.read(split, &mut each);
        }
        let mut wants_more = true;
        for range in &split.ranges {
            if wants_more {
                self.read(range, |chunk| {
                    wants_more = each(chunk)?;
                    Ok(wants_more)
                })?;
            }
        }
        Ok(())
    }

    /// Calls `each` with every chunk of a range, until it returns false.
    pub fn read(
        &self,
        range: &FileRange,
        mut each: impl FnMut(&Chunk) -> Result<bool>,
    ) -> Result<()> {
        let mut reader = self.open(range)?;
        let mut chunk = Chunk::new(range);
        while reader.fill(&mut chunk)? && each(&chunk)? {
            self.cancel.check()?;
        }
        Ok(())
    }
}
