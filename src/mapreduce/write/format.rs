//! What a job's part files are called, and how records become their bytes.

use std::sync::Arc;

use super::text::put_lines;
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;
use crate::base::id::TaskId;
use crate::hadoop::codec::Codec;
use crate::hadoop::config::{Config, keys};
use crate::hadoop::record::{Batch, Kind, RecordType};
use crate::hadoop::seqfile::{self, Packing};
use crate::mapreduce::split::Api;

const HAND_OVER_CLASSES: RecordType = RecordType::new(Kind::Bytes, Kind::Bytes);

/// A function that appends a batch's bytes in a format that the job brings.
pub type CustomLayout = Arc<dyn Fn(&Batch, &mut Vec<u8>) + Send + Sync>;

/// The kind of file that a job writes.
#[derive(Clone)]
pub enum OutputFormat {
    /// Lines of text.
    Text,
    /// Hadoop's SequenceFiles.
    Sequence,
    /// For a chain's next job: SequenceFiles of `BytesWritable`s that hold payloads of any type.
    HandOver,
    /// No files at all.
    Null,
    /// The job's own format, which is never compressed.
    Custom(CustomLayout),
}

/// An output format together with the job's settings for it.
#[derive(Clone)]
pub struct PartFormat {
    pub(super) format: OutputFormat,
    /// The classes that the job declares for its output.
    pub record_type: RecordType,
    /// What stands between the key and the value in a line of text.
    separator: String,
    /// The codec that compresses a text file as a whole.
    pub(super) codec: Option<Codec>,
    /// How a SequenceFile compresses the records inside it.
    pub(super) packing: Packing,
    /// The `part` in `part-r-00000`. It is `None` for the old API, which writes `part-00000`.
    basename: Option<String>,
    /// Whether a part appears only with its first record.
    lazy: bool,
}

impl PartFormat {
    /// Reads the job's settings for `format`. `record_type` is what the job declares as output.
    pub fn new(
        format: &OutputFormat,
        record_type: RecordType,
        api: Api,
        lazy: bool,
        config: &Config,
    ) -> Result<Self> {
        let mut codec = None;
        let mut packing = Packing::None;
        if config.flag(keys::COMPRESS, false)? {
            match format {
                OutputFormat::Text | OutputFormat::Null => codec = Some(chosen_codec(config)?),
                OutputFormat::Sequence => packing = chosen_packing(config)?,
                OutputFormat::HandOver | OutputFormat::Custom(_) => {}
            }
        }
        let basename = chosen_basename(api, config)?;
        Ok(Self {
            format: format.clone(),
            record_type,
            separator: config.text(keys::OUTPUT_SEPARATOR, "\t")?,
            codec,
            packing,
            basename,
            lazy,
        })
    }

    /// The classes in a part's header, if the parts are SequenceFiles.
    pub(super) fn stored_classes(&self) -> Option<RecordType> {
        match self.format {
            OutputFormat::Sequence => Some(self.record_type),
            OutputFormat::HandOver => Some(HAND_OVER_CLASSES),
            OutputFormat::Text | OutputFormat::Null | OutputFormat::Custom(_) => None,
        }
    }

    /// About how much memory each thread needs that compresses the output.
    pub fn encoder_bytes(&self) -> usize {
        match self.packing {
            Packing::None => self.codec.map_or(0, Codec::encoder_bytes),
            Packing::Records(codec) | Packing::Blocks(codec) => codec.encoder_bytes(),
        }
    }

    /// The name of a task's part, such as `part-r-00003.gz`.
    pub fn part_name(&self, task: TaskId) -> String {
        let number = task.number;
        let extension = self.codec.map_or("", Codec::extension);
        match &self.basename {
            Some(basename) => format!("{basename}-{}-{number:05}{extension}", task.phase.letter()),
            None => format!("part-{number:05}{extension}"),
        }
    }

    /// Whether a task that has no output records still leaves a part.
    pub(super) fn writes_empty_parts(&self) -> bool {
        !self.lazy && !matches!(self.format, OutputFormat::Null)
    }

    /// Appends the bytes that stand for `batch` in a part.
    pub fn lay_out(&self, batch: &Batch, out: &mut Vec<u8>) -> Result<()> {
        match &self.format {
            OutputFormat::Text => put_lines(batch, self.separator.as_bytes(), out),
            OutputFormat::Null => {}
            OutputFormat::Custom(lay_out) => lay_out(batch, out),
            OutputFormat::Sequence | OutputFormat::HandOver => {
                self.check_classes(batch)?;
                let mut classes = batch.record_type;
                if matches!(self.format, OutputFormat::HandOver) {
                    classes = HAND_OVER_CLASSES;
                }
                seqfile::put_records(batch, classes, self.packing, out).map_err(|error| {
                    Error::new(Cause::Io, format!("cannot compress a record: {error}"))
                })?;
            }
        }
        Ok(())
    }

    /// Fails unless the records are of the classes that a SequenceFile's header will name.
    fn check_classes(&self, batch: &Batch) -> Result<()> {
        // The names are compared, because a `Count` and an `i32` are both `IntWritable` to Hadoop.
        let given = batch.record_type.to_string();
        let declared = self.record_type.to_string();
        if given == declared || batch.is_empty() {
            return Ok(());
        }
        let message = format!("the output records are {given}, but the job declares {declared}");
        let advice = "name the classes: mapreduce.job.output.key.class and .value.class, \
                      or sort's -outKey and -outValue";
        Err(Error::new(Cause::BadSetting, message)
            .with_how(How::WrongClasses)
            .advise(advice))
    }
}

fn chosen_codec(config: &Config) -> Result<Codec> {
    let class = config.text(keys::CODEC, &Codec::Deflate.class())?;
    Codec::from_class(&class).ok_or_else(|| {
        config
            .wrong(keys::CODEC, "is not a codec that mr has")
            .for_lack_of(&class)
            .advise(Codec::known_classes())
    })
}

fn chosen_packing(config: &Config) -> Result<Packing> {
    let codec = chosen_codec(config)?;
    match config.text(keys::COMPRESS_TYPE, "RECORD")?.as_str() {
        "NONE" => Ok(Packing::None),
        "RECORD" => Ok(Packing::Records(codec)),
        "BLOCK" => Ok(Packing::Blocks(codec)),
        _ => Err(config.wrong(keys::COMPRESS_TYPE, "is not NONE, RECORD or BLOCK")),
    }
}

fn chosen_basename(api: Api, config: &Config) -> Result<Option<String>> {
    let basename = config.text(keys::OUTPUT_BASENAME, "part")?;
    if basename.contains('/') {
        return Err(config.wrong(keys::OUTPUT_BASENAME, "is not a plain file name"));
    }
    match api {
        Api::New => Ok(Some(basename)),
        Api::Old => Ok(None),
    }
}
