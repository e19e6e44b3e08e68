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
pub use text::line_number;
pub use xml::XmlMarks;

use crate::codec::{self, Codec};
use crate::config::Config;
use crate::error::Result;
use crate::event::Events;
use crate::memory::Resources;
use crate::split::Part;
use crate::storage::InputFile;
use text::TextOptions;

/// Yields the records of one byte range, in order.
pub trait RecordReader: Send {
    /// Puts the next records in `chunk`; false when there are no more.
    fn fill(&mut self, chunk: &mut Chunk) -> Result<bool>;
}

/// Opens a byte range in a format that the job brings.
pub type Opener = Arc<dyn Fn(&Part, &Reading) -> Result<Box<dyn RecordReader>> + Send + Sync>;

/// The threads for decoding when only one file is read at a time.
pub fn decoding_threads(resources: Resources) -> usize {
    resources.threads.min(codec::workers_within(resources.memory, Codec::Bzip2.decoder_bytes()))
}

/// How a file's bytes become records.
#[derive(Clone)]
pub enum Format {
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
pub struct Reading {
    format: Format,
    text: TextOptions,
    threads: usize,
    pub events: Events,
    /// The bytes taken from files so far.
    pub bytes_read: Arc<AtomicU64>,
}

impl Reading {
    /// With `repair`, invalid UTF-8 in lines becomes U+FFFD, as when Java makes a string of them.
    pub fn new(format: &Format, repair: bool, config: &Config, threads: usize) -> Result<Self> {
        let text = TextOptions::new(format, repair, config)?;
        Ok(Self { format: format.clone(), text, threads, events: config.events().clone(), bytes_read: Arc::default() })
    }

    /// Shares the threads for decoding among the splits that are read at once, with at most `workers` in all.
    pub fn share_threads(&mut self, splits: usize, workers: usize) {
        // Two each even out the finish.
        let wanted = self.threads.div_ceil(splits.max(1)).max(2);
        // A streaming job may have up to two lanes for each thread.
        let affordable = (workers / splits.clamp(1, 2 * self.threads)).max(1);
        self.threads = self.threads.min(wanted).min(affordable);
    }

    /// About how much memory each thread needs that decodes this file.
    pub fn decoder_bytes(&self, file: &InputFile) -> usize {
        match self.format {
            Format::Lines | Format::BareLines | Format::KeyValue => {
                Codec::of_path(&file.path).map_or(0, Codec::decoder_bytes)
            }
            // Only its header tells a SequenceFile's codec, so this takes the costliest.
            Format::Sequence(_) | Format::Auto => Codec::Bzip2.decoder_bytes(),
            Format::Xml(_) | Format::Fixed { .. } | Format::Rows | Format::Custom(_) => 0,
        }
    }

    /// Whether a range of this file gives the same records when read as several smaller ranges.
    pub fn is_divisible(&self, file: &InputFile) -> bool {
        match self.format {
            Format::Lines | Format::BareLines | Format::KeyValue => Codec::of_path(&file.path).is_none(),
            Format::Sequence(_) | Format::Fixed { .. } | Format::Rows => true,
            Format::Auto | Format::Xml(_) | Format::Custom(_) => false,
        }
    }

    pub fn open(&self, part: &Part) -> Result<Box<dyn RecordReader>> {
        Ok(match &self.format {
            Format::Sequence(rendering) => {
                Box::new(sequence::SequenceReader::open(part, *rendering, &self.bytes_read)?)
            }
            Format::Auto if starts_as_sequence_file(&part.file)? => {
                Box::new(sequence::SequenceReader::open(part, Rendering::Typed, &self.bytes_read)?)
            }
            Format::Lines | Format::BareLines | Format::KeyValue | Format::Auto => {
                Box::new(text::TextReader::open(part, self)?)
            }
            Format::Xml(marks) => Box::new(xml::XmlReader::open(part, marks, self)?),
            Format::Fixed { key, value } => Box::new(fixed::FixedReader::open(part, *key, *value, self)?),
            Format::Rows => Box::new(fixed::RowNumbers(part.start..part.end())),
            Format::Custom(open) => open(part, self)?,
        })
    }

    /// Calls `each` with every chunk of a range, until it returns false.
    pub fn read(&self, part: &Part, mut each: impl FnMut(&Chunk) -> Result<bool>) -> Result<()> {
        let mut reader = self.open(part)?;
        let mut chunk = Chunk::new(part);
        while reader.fill(&mut chunk)? && each(&chunk)? {
            self.events.proceed()?;
        }
        Ok(())
    }
}
