//! Output formats. Any worker can lay out a batch as bytes; a part's one writer takes those bytes in order.

mod part;

use std::sync::Arc;

pub use part::{PartSink, PartWriter, side_file_is_part};

use super::split::Api;
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;
use crate::base::id::TaskId;
use crate::hadoop::codec::Codec;
use crate::hadoop::config::{Config, keys};
use crate::hadoop::record::{Batch, Kind, RecordType};
use crate::hadoop::seqfile;
use crate::hadoop::seqfile::Packing;

/// Appends a batch in a format that the job brings.
pub type Layouter = Arc<dyn Fn(&Batch, &mut Vec<u8>) + Send + Sync>;

#[derive(Clone)]
pub enum OutputFormat {
    Text,
    Sequence,
    /// No files at all.
    Null,
    /// Never compressed.
    Custom(Layouter),
}

/// A format with the job's settings.
#[derive(Clone)]
pub struct PartFormat {
    format: OutputFormat,
    record_type: RecordType,
    separator: String,
    /// Compresses a whole text file.
    codec: Option<Codec>,
    packing: Packing,
    basename: Option<String>,
    /// Whether a part appears only with its first record.
    lazy: bool,
}

impl PartFormat {
    /// `record_type` are those that the job declares for its output.
    pub fn new(
        format: &OutputFormat,
        record_type: RecordType,
        api: Api,
        lazy: bool,
        config: &Config,
    ) -> Result<Self> {
        let mut codec = None;
        if config.flag(keys::COMPRESS, false)? && !matches!(format, OutputFormat::Custom(_)) {
            let class = config.text(keys::CODEC, &Codec::Deflate.class())?;
            let unknown = || {
                config
                    .wrong(keys::CODEC, "is not a codec that mr has")
                    .advise(Codec::known_classes())
            };
            codec = Some(Codec::from_class(&class).ok_or_else(unknown)?);
        }
        let packing = match codec.take_if(|_| matches!(format, OutputFormat::Sequence)) {
            None => Packing::None,
            Some(codec) => match config.text(keys::COMPRESS_TYPE, "RECORD")?.as_str() {
                "NONE" => Packing::None,
                "RECORD" => Packing::Records(codec),
                "BLOCK" => Packing::Blocks(codec),
                _ => return Err(config.wrong(keys::COMPRESS_TYPE, "is not NONE, RECORD or BLOCK")),
            },
        };
        let basename = config.text(keys::OUTPUT_BASENAME, "part")?;
        if basename.contains('/') {
            return Err(config.wrong(keys::OUTPUT_BASENAME, "is not a plain file name"));
        }
        let (separator, basename) = (
            config.text(keys::OUTPUT_SEPARATOR, "\t")?,
            (api == Api::New).then_some(basename),
        );
        Ok(Self {
            format: format.clone(),
            record_type,
            separator,
            codec,
            packing,
            basename,
            lazy,
        })
    }

    /// About how much memory each thread needs that compresses the output.
    pub fn encoder_bytes(&self) -> usize {
        match self.packing {
            Packing::None => self.codec.map_or(0, Codec::encoder_bytes),
            Packing::Records(codec) | Packing::Blocks(codec) => codec.encoder_bytes(),
        }
    }

    pub fn part_name(&self, task: TaskId) -> String {
        let (number, extension) = (task.number, self.codec.map_or("", Codec::extension));
        match &self.basename {
            Some(basename) => format!("{basename}-{}-{number:05}{extension}", task.phase.letter()),
            None => format!("part-{number:05}{extension}"),
        }
    }

    pub fn lay_out(&self, batch: &Batch, out: &mut Vec<u8>) -> Result<()> {
        match &self.format {
            OutputFormat::Text => put_lines(batch, self.separator.as_bytes(), out),
            OutputFormat::Null => {}
            OutputFormat::Custom(lay_out) => lay_out(batch, out),
            OutputFormat::Sequence => {
                // A count is an `IntWritable` to Hadoop, so the names decide.
                let given = batch.record_type.to_string();
                let declared = self.record_type.to_string();
                if given != declared && !batch.is_empty() {
                    let message =
                        format!("the output records are {given}, but the job declares {declared}");
                    return Err(Error::new(Cause::BadSetting, message).with_how(How::WrongClasses).advise(
                        "name the classes: mapreduce.job.output.key.class and .value.class, or sort's -outKey and -outValue",
                    ));
                }
                seqfile::put_records(batch, self.packing, out).map_err(|error| {
                    Error::new(Cause::Io, format!("cannot compress a record: {error}"))
                })?;
            }
        }
        Ok(())
    }
}

/// A batch as text with the default separator, for showing and comparing.
pub fn lines_of(batch: &Batch) -> Vec<u8> {
    let mut text = Vec::new();
    put_lines(batch, b"\t", &mut text);
    text
}

/// `TextOutputFormat`. A null side is left out with the separator.
fn put_lines(batch: &Batch, separator: &[u8], out: &mut Vec<u8>) {
    let RecordType {
        key: key_kind,
        value: value_kind,
    } = batch.record_type;
    let (has_key, has_value) = (key_kind != Kind::Null, value_kind != Kind::Null);
    for (key, value) in batch.iter().filter(|_| has_key || has_value) {
        if has_key {
            key_kind.put_text(key, out);
        }
        match separator {
            _ if !has_key || !has_value => {}
            [byte] => out.push(*byte),
            _ => out.extend_from_slice(separator),
        }
        if has_value {
            value_kind.put_text(value, out);
        }
        out.push(b'\n');
    }
}
