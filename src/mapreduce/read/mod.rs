//! Reads a byte range of a file into chunks of records.

mod chunk;
mod fixed;
mod lines;
mod overlap;
mod print;
mod sequence;
mod start;
mod stream;
mod text;
mod xml;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

pub use chunk::{Chunk, Form};
pub use print::print_file;
pub use sequence::{Rendering, starts_as_sequence_file};
pub use start::is_utf16;
pub use stream::{Decoded, FileStream};
pub use text::{TextOptions, line_number};
pub use xml::XmlMarks;

use super::split::FileRange;
use crate::base::cancel::Cancel;
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::memory::Resources;
use crate::hadoop::codec;
use crate::hadoop::codec::Codec;
use crate::hadoop::storage::InputFile;

/// Yields the records of one byte range, in order.
pub trait RecordReader: Send {
    /// Puts the next records in `chunk`; false when there are no more.
    fn fill(&mut self, chunk: &mut Chunk) -> Result<bool>;
}

/// Opens a byte range in a format that the job brings.
pub type Opener =
    Arc<dyn Fn(&FileRange, &InputReader) -> Result<Box<dyn RecordReader>> + Send + Sync>;

/// The threads for decoding when only one file is read at a time.
pub fn decoding_threads(resources: &Resources) -> usize {
    resources.threads.min(codec::workers_within(
        resources.memory,
        Codec::Bzip2.decoder_bytes(),
    ))
}

/// How a file's bytes become records.
#[derive(Clone)]
pub enum FileFormat {
    /// Offsets and lines.
    Lines,
    /// `multifilewc`'s reader: a line belongs to the piece with its first byte, and no setting applies.
    BareLines,
    KeyValue,
    Sequence(Rendering),
    /// A SequenceFile if it starts as one, else lines.
    Auto,
    Xml(Arc<XmlMarks>),
    Fixed {
        key: usize,
        value: usize,
    },
    /// Row numbers, with no file behind them.
    Rows,
    Custom(Opener),
}

/// A format with the job's settings.
#[derive(Clone)]
pub struct InputReader {
    format: FileFormat,
    text: TextOptions,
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

    pub fn open(&self, range: &FileRange) -> Result<Box<dyn RecordReader>> {
        Ok(match &self.format {
            FileFormat::Sequence(rendering) => Box::new(sequence::SequenceReader::open(
                range,
                *rendering,
                &self.bytes_read,
            )?),
            FileFormat::Auto if starts_as_sequence_file(&range.file)? => Box::new(
                sequence::SequenceReader::open(range, Rendering::Typed, &self.bytes_read)?,
            ),
            FileFormat::Lines | FileFormat::BareLines | FileFormat::KeyValue | FileFormat::Auto => {
                Box::new(text::TextReader::open(range, self)?)
            }
            FileFormat::Xml(marks) => Box::new(xml::XmlReader::open(range, marks, self)?),
            FileFormat::Fixed { key, value } => {
                Box::new(fixed::FixedReader::open(range, *key, *value, self)?)
            }
            FileFormat::Rows => Box::new(fixed::RowNumbers(range.start..range.end())),
            FileFormat::Custom(open) => open(range, self)?,
        })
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
