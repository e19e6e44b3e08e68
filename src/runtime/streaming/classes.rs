//! The Java class names that streaming accepts for formats, and the error for any other class.

use std::path::Path;
use std::sync::Arc;

use super::Options;
use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::hadoop::config::{Config, keys};
use crate::hadoop::seqfile;
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::read::{FileFormat, Rendering, XmlMarks};
use crate::mapreduce::split::Method;
use crate::mapreduce::write;
use crate::runtime::library::names::{LIB, MAPRED, find};

const STREAMING: &str = "org.apache.hadoop.streaming.";
const SCRIPT_ENDINGS: [&str; 7] = [".py", ".sh", ".awk", ".rb", ".pl", ".R", ".js"];
/// Some imitations of Hadoop take a script there. Hadoop takes only a class.
pub fn refuse_script_as_partitioner(name: &str) -> Result<()> {
    let name = name.trim();
    let is_class_name = name
        .chars()
        .all(|letter| letter.is_alphanumeric() || "._$".contains(letter));
    let is_script_name = SCRIPT_ENDINGS.iter().any(|ending| name.ends_with(ending));
    if is_class_name && !is_script_name && !Path::new(name).is_file() {
        return Ok(());
    }
    let by_first_field = format!(
        "-D stream.num.map.output.key.fields=2 -D {}=-k1,1 -partitioner {LIB}KeyFieldBasedPartitioner",
        keys::PARTITIONER_OPTIONS
    );
    Err(Error::usage(format!("the partitioner must be a Java class, here and on Hadoop, and {} is none", show(name)))
        .advise(format!(
            "have the mapper write what decides the part as the key's first field, and add {by_first_field}"
        )))
}

/// Returns whether the input is plain `TextInputFormat`, whose offsets a mapper does not get.
pub fn choose_input(
    job: &mut JobSpec,
    options: &Options,
    config: &Config,
    reporter: &Reporter,
) -> Result<bool> {
    let sequence = |rendering| {
        (
            Method::Files {
                floor: seqfile::SYNC_INTERVAL,
                codecs: false,
            },
            FileFormat::Sequence(rendering),
        )
    };
    let with_short_names = [
        (MAPRED, "TextInputFormat", (Method::TEXT, FileFormat::Lines)),
        (
            MAPRED,
            "KeyValueTextInputFormat",
            (Method::TEXT, FileFormat::KeyValue),
        ),
        (
            MAPRED,
            "SequenceFileInputFormat",
            sequence(Rendering::Typed),
        ),
        (
            MAPRED,
            "SequenceFileAsTextInputFormat",
            sequence(Rendering::Text),
        ),
        (
            STREAMING,
            "AutoInputFormat",
            (
                Method::Files {
                    floor: 1,
                    codecs: false,
                },
                FileFormat::Auto,
            ),
        ),
        (
            STREAMING,
            "StreamInputFormat",
            (Method::TEXT, FileFormat::KeyValue),
        ),
    ];
    let short = with_short_names
        .clone()
        .map(|(_, class, meaning)| ("", class, meaning));
    let others = [
        (
            MAPRED,
            "SequenceFileAsBinaryInputFormat",
            sequence(Rendering::Binary),
        ),
        (LIB, "NLineInputFormat", (Method::NLine, FileFormat::Lines)),
        (
            LIB,
            "CombineTextInputFormat",
            (Method::Combine, FileFormat::Lines),
        ),
    ];
    let (reader, default) = (
        options.first("inputreader"),
        ["TextInputFormat", "StreamInputFormat"],
    );
    let name = options
        .first("inputformat")
        .unwrap_or(default[usize::from(reader.is_some())]);
    (job.method, job.input_format) = find(
        "input format",
        name,
        with_short_names.into_iter().chain(others).chain(short),
    )?;
    match reader {
        Some(reader)
            if matches!(
                job.input_format,
                FileFormat::KeyValue | FileFormat::Sequence(_)
            ) =>
        {
            (job.method, job.input_format) = (Method::TEXT, xml_format(reader, config)?);
        }
        Some(_) => reporter.warn_each(
            Rule::IgnoredOption,
            format!("-inputreader is ignored beside -inputformat {}", show(name)),
        ),
        None if name.trim().ends_with("StreamInputFormat") => {
            if let Some(class) = config.get("stream.recordreader.class")? {
                job.input_format = xml_format(&class, config)?;
            }
        }
        None => {}
    }
    Ok(job.method == Method::TEXT && matches!(job.input_format, FileFormat::Lines))
}

fn xml_format(reader: &str, config: &Config) -> Result<FileFormat> {
    let mut words = reader.split(',');
    let classes = [STREAMING, ""].map(|package| (package, "StreamXmlRecordReader", ()));
    find("record reader", words.next().unwrap_or_default(), classes)?;
    let given: Vec<_> = words.filter_map(|word| word.split_once('=')).collect();
    let value = |name: &str| match given.iter().rfind(|(given, _)| *given == name) {
        Some((_, value)) if !value.is_empty() => Ok(Some((*value).to_owned())),
        _ => config.get(&format!("stream.recordreader.{name}")),
    };
    let mark = |name| {
        value(name)?.ok_or_else(|| {
            Error::usage(format!(
                "-inputreader lacks {name}=, as in StreamXmlRecordReader,begin=<p>,end=</p>"
            ))
        })
    };
    let slow = value("slowmatch")?.is_some_and(|slow| slow.trim().eq_ignore_ascii_case("true"));
    Ok(FileFormat::Xml(Arc::new(XmlMarks::new(
        &mark("begin")?,
        &mark("end")?,
        slow,
    )?)))
}

pub fn choose_output(job: &mut JobSpec, options: &Options) -> Result<()> {
    let classes = [
        (MAPRED, "TextOutputFormat", write::OutputFormat::Text),
        (
            MAPRED,
            "SequenceFileOutputFormat",
            write::OutputFormat::Sequence,
        ),
        (LIB, "NullOutputFormat", write::OutputFormat::Null),
    ];
    if let Some(name) = options.first("outputformat") {
        job.output_format = find("output format", name, classes)?;
    }
    job.lazy_output = options.first("lazyOutput").is_some();
    Ok(())
}
