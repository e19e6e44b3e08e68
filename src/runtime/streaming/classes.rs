//! The Java class names that streaming accepts for formats, and the error for any other class.

use std::path::Path;
use std::sync::Arc;

use super::options::Options;
use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::hadoop::config::{Config, keys};
use crate::hadoop::seqfile;
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::read::{FileFormat, Rendering, XmlMarks};
use crate::mapreduce::split::Method;
use crate::mapreduce::write::OutputFormat;
use crate::runtime::library::names::{KnownClass, LIB, MAPRED, class, find};

const STREAMING: &str = "org.apache.hadoop.streaming.";
const SCRIPT_ENDINGS: [&str; 7] = [".py", ".sh", ".awk", ".rb", ".pl", ".R", ".js"];

/// Some imitations of Hadoop take a script as the partitioner. Hadoop takes only a class.
pub fn refuse_script_as_partitioner(name: &str) -> Result<()> {
    let name = name.trim();
    let is_class_name = name
        .chars()
        .all(|letter| letter.is_alphanumeric() || "._$".contains(letter));
    let is_script_name = SCRIPT_ENDINGS.iter().any(|ending| name.ends_with(ending));
    if is_class_name && !is_script_name && !Path::new(name).is_file() {
        return Ok(());
    }
    let message = format!(
        "the partitioner must be a Java class, here and on Hadoop, and {} is none",
        show(name)
    );
    let advice = format!(
        "have the mapper write what decides the part as the key's first field, and add \
         -D stream.num.map.output.key.fields=2 -D {}=-k1,1 \
         -partitioner {LIB}KeyFieldBasedPartitioner",
        keys::PARTITIONER_OPTIONS
    );
    Err(Error::usage(message).advise(advice))
}

/// What an input format class decides: how files are split, and how a split is read.
struct InputClass {
    method: Method,
    format: FileFormat,
}

fn input_classes() -> Vec<KnownClass<InputClass>> {
    let input = |method, format| InputClass { method, format };
    let text = |format| input(Method::TEXT, format);
    let binary = |floor, format| {
        input(
            Method::Files {
                floor,
                codecs: false,
            },
            format,
        )
    };
    let sequence = |rendering| binary(seqfile::SYNC_INTERVAL, FileFormat::Sequence(rendering));
    vec![
        class(MAPRED, "TextInputFormat", text(FileFormat::Lines)).or_short_name(),
        class(
            MAPRED,
            "KeyValueTextInputFormat",
            text(FileFormat::KeyValue),
        )
        .or_short_name(),
        class(
            MAPRED,
            "SequenceFileInputFormat",
            sequence(Rendering::Typed),
        )
        .or_short_name(),
        class(
            MAPRED,
            "SequenceFileAsTextInputFormat",
            sequence(Rendering::Text),
        )
        .or_short_name(),
        class(STREAMING, "AutoInputFormat", binary(1, FileFormat::Auto)).or_short_name(),
        class(STREAMING, "StreamInputFormat", text(FileFormat::KeyValue)).or_short_name(),
        class(
            MAPRED,
            "SequenceFileAsBinaryInputFormat",
            sequence(Rendering::Binary),
        ),
        class(
            LIB,
            "NLineInputFormat",
            input(Method::NLine, FileFormat::Lines),
        ),
        class(
            LIB,
            "CombineTextInputFormat",
            input(Method::Combine, FileFormat::Lines),
        ),
    ]
}

/// Sets how the job's input is split and read, by `-inputformat` and `-inputreader`.
pub fn choose_input(
    job: &mut JobSpec,
    options: &Options,
    config: &Config,
    reporter: &Reporter,
) -> Result<()> {
    let reader = options.first("inputreader");
    let name = match options.first("inputformat") {
        Some(name) => name,
        None if reader.is_some() => "StreamInputFormat",
        None => "TextInputFormat",
    };
    let input = find("input format", name, input_classes())?;
    job.method = input.method;
    job.input_format = input.format;

    if let Some(reader) = reader {
        if matches!(
            job.input_format,
            FileFormat::KeyValue | FileFormat::Sequence(_)
        ) {
            job.method = Method::TEXT;
            job.input_format = xml_format(reader, config)?;
        } else {
            let message = format!("-inputreader is ignored beside -inputformat {}", show(name));
            reporter.warn_each(Rule::IgnoredOption, message);
        }
    } else if name.trim().ends_with("StreamInputFormat")
        && let Some(reader) = config.get("stream.recordreader.class")?
    {
        job.input_format = xml_format(&reader, config)?;
    }
    Ok(())
}

/// Whether the input is plain `TextInputFormat`, whose offsets a mapper does not get.
pub fn reads_plain_text(job: &JobSpec) -> bool {
    job.method == Method::TEXT && matches!(job.input_format, FileFormat::Lines)
}

/// Reads `StreamXmlRecordReader,begin=B,end=E`.
fn xml_format(reader: &str, config: &Config) -> Result<FileFormat> {
    let (name, arguments) = reader.split_once(',').unwrap_or((reader, ""));
    let readers = [class(STREAMING, "StreamXmlRecordReader", ()).or_short_name()];
    find("record reader", name, readers)?;
    let mark = |name| {
        reader_argument(arguments, name, config)?.ok_or_else(|| {
            Error::usage(format!(
                "-inputreader lacks {name}=, as in StreamXmlRecordReader,begin=<p>,end=</p>"
            ))
        })
    };
    let slow_match = reader_argument(arguments, "slowmatch", config)?;
    let is_slow = slow_match.is_some_and(|value| value.trim().eq_ignore_ascii_case("true"));
    let marks = XmlMarks::new(&mark("begin")?, &mark("end")?, is_slow)?;
    Ok(FileFormat::Xml(Arc::new(marks)))
}

/// The last value of `name` in a list of `name=value`, or else the setting that stands for it.
fn reader_argument(arguments: &str, name: &str, config: &Config) -> Result<Option<String>> {
    let prefix = format!("{name}=");
    match arguments
        .rsplit(',')
        .find_map(|word| word.strip_prefix(&prefix))
    {
        Some(value) if !value.is_empty() => Ok(Some(value.to_owned())),
        _ => config.get(&format!("stream.recordreader.{name}")),
    }
}

/// Sets how the job's output is written, by `-outputformat` and `-lazyOutput`.
pub fn choose_output(job: &mut JobSpec, options: &Options) -> Result<()> {
    let classes = [
        class(MAPRED, "TextOutputFormat", OutputFormat::Text),
        class(MAPRED, "SequenceFileOutputFormat", OutputFormat::Sequence),
        class(LIB, "NullOutputFormat", OutputFormat::Null),
    ];
    if let Some(name) = options.first("outputformat") {
        job.output_format = find("output format", name, classes)?;
    }
    job.lazy_output = options.first("lazyOutput").is_some();
    Ok(())
}
