//! The Java class names that streaming accepts for formats, and the error for any other class.

use std::path::Path;
use std::sync::Arc;

use super::Options;
use crate::config::{self, Config, keys};
use crate::engine::JobSpec;
use crate::error::{Cause, Error, Result, show};
use crate::read::{Format, Rendering, XmlMarks};
use crate::split::Method;
use crate::{seqfile, write};

pub const MAPRED: &str = "org.apache.hadoop.mapred.";
pub const LIB: &str = "org.apache.hadoop.mapred.lib.";
const STREAMING: &str = "org.apache.hadoop.streaming.";
const SCRIPT_ENDINGS: [&str; 7] = [".py", ".sh", ".awk", ".rb", ".pl", ".R", ".js"];

/// A class's package and name, and what it stands for.
pub type Class<T> = (&'static str, &'static str, T);

/// Finds a class by its full name. The error lists those that there are.
pub fn find<T>(role: &str, name: &str, classes: impl IntoIterator<Item = Class<T>>) -> Result<T> {
    let (mut known, simple) = (Vec::new(), name.rsplit('.').next().unwrap_or(name));
    for (package, class, meaning) in classes {
        if name.trim().strip_prefix(package) == Some(class) {
            return Ok(meaning);
        }
        known.extend((!package.is_empty()).then_some((package, class)));
    }
    let mut error = Error::new(Cause::Unsupported, format!("mr has no {role} class {}; it has these", show(name)));
    error = known.iter().fold(error, |error, (package, class)| error.detail(format!("{package}{class}")));
    let meant = config::nearest(simple, known.iter().map(|(_, class)| *class));
    Err(match known.iter().find(|(_, class)| Some(*class) == meant) {
        Some((package, class)) => error.advise(format!("did you mean {package}{class}?")),
        None => error
            .advise("mr runs no Java, and only a mapper, combiner or reducer can be a script")
            .advise("use one of these classes, or run the job on Hadoop with mr submit"),
    })
}

/// Some imitations of Hadoop take a script there. Hadoop takes only a class.
pub fn refuse_script_as_partitioner(name: &str) -> Result<()> {
    let name = name.trim();
    let is_class_name = name.chars().all(|letter| letter.is_alphanumeric() || "._$".contains(letter));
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
pub fn choose_input(job: &mut JobSpec, options: &Options, config: &Config) -> Result<bool> {
    let sequence =
        |rendering| (Method::Files { floor: seqfile::SYNC_INTERVAL, codecs: false }, Format::Sequence(rendering));
    let with_short_names = [
        (MAPRED, "TextInputFormat", (Method::TEXT, Format::Lines)),
        (MAPRED, "KeyValueTextInputFormat", (Method::TEXT, Format::KeyValue)),
        (MAPRED, "SequenceFileInputFormat", sequence(Rendering::Typed)),
        (MAPRED, "SequenceFileAsTextInputFormat", sequence(Rendering::Text)),
        (STREAMING, "AutoInputFormat", (Method::Files { floor: 1, codecs: false }, Format::Auto)),
        (STREAMING, "StreamInputFormat", (Method::TEXT, Format::KeyValue)),
    ];
    let short = with_short_names.clone().map(|(_, class, meaning)| ("", class, meaning));
    let others = [
        (MAPRED, "SequenceFileAsBinaryInputFormat", sequence(Rendering::Binary)),
        (LIB, "NLineInputFormat", (Method::NLine, Format::Lines)),
        (LIB, "CombineTextInputFormat", (Method::Combine, Format::Lines)),
    ];
    let (reader, default) = (options.first("inputreader"), ["TextInputFormat", "StreamInputFormat"]);
    let name = options.first("inputformat").unwrap_or(default[usize::from(reader.is_some())]);
    (job.method, job.input_format) =
        find("input format", name, with_short_names.into_iter().chain(others).chain(short))?;
    match reader {
        Some(reader) if matches!(job.input_format, Format::KeyValue | Format::Sequence(_)) => {
            (job.method, job.input_format) = (Method::TEXT, xml_format(reader, config)?);
        }
        Some(_) => config
            .events()
            .warn_each("ignored-option", format!("-inputreader is ignored beside -inputformat {}", show(name))),
        None if name.trim().ends_with("StreamInputFormat") => {
            if let Some(class) = config.get("stream.recordreader.class")? {
                job.input_format = xml_format(&class, config)?;
            }
        }
        None => {}
    }
    Ok(job.method == Method::TEXT && matches!(job.input_format, Format::Lines))
}

fn xml_format(reader: &str, config: &Config) -> Result<Format> {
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
            Error::usage(format!("-inputreader lacks {name}=, as in StreamXmlRecordReader,begin=<p>,end=</p>"))
        })
    };
    let slow = value("slowmatch")?.is_some_and(|slow| slow.trim().eq_ignore_ascii_case("true"));
    Ok(Format::Xml(Arc::new(XmlMarks::new(&mark("begin")?, &mark("end")?, slow)?)))
}

pub fn choose_output(job: &mut JobSpec, options: &Options) -> Result<()> {
    let classes = [
        (MAPRED, "TextOutputFormat", write::Format::Text),
        (MAPRED, "SequenceFileOutputFormat", write::Format::Sequence),
        (LIB, "NullOutputFormat", write::Format::Null),
    ];
    if let Some(name) = options.first("outputformat") {
        job.output_format = find("output format", name, classes)?;
    }
    job.lazy_output = options.first("lazyOutput").is_some();
    Ok(())
}
