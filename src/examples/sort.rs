//! `sort`: identity map and reduce, on records of whatever classes the options name.

use std::time::Instant;

use crate::{Arguments, Cause, Chain, Error, Input, Kind, Output, Raw, Result, split_list};

pub const USAGE: &str = "[-r N] [-inFormat C] [-outFormat C] [-outKey C] [-outValue C] LIST OUT";
const FORMATS: &str = "org.apache.hadoop.mapreduce.lib.";

fn unknown(class: &str, known: &str) -> Error {
    Error::new(Cause::Unsupported, format!("sort has no class {class}"))
        .advise(format!("it has {known}"))
}

pub fn sort(arguments: &mut Arguments) -> Result<Chain> {
    // There is one host.
    let mut reducers = arguments
        .config
        .number("mapreduce.sort.reducesperhost")?
        .unwrap_or(1);
    let mut record_type = [Kind::Bytes; 2];
    let mut formats = [
        "input.SequenceFileInputFormat",
        "output.SequenceFileOutputFormat",
    ]
    .map(|name| format!("{FORMATS}{name}"));
    let (mut words, mut paths) = (arguments.words.iter(), Vec::new());
    while let Some(word) = words.next() {
        let mut value = || {
            words
                .next()
                .ok_or_else(|| Error::usage(format!("{word} needs a value")))
        };
        let kind = |class: &String| {
            Kind::from_class(class).ok_or_else(|| {
                unknown(
                    class,
                    "the standard Writables, such as org.apache.hadoop.io.Text",
                )
            })
        };
        match word.as_str() {
            "-r" => {
                reducers = value()?
                    .parse()
                    .map_err(|_| Error::usage("-r takes a number of reducers"))?
            }
            "-inFormat" => formats[0].clone_from(value()?),
            "-outFormat" => formats[1].clone_from(value()?),
            "-outKey" => record_type[0] = kind(value()?)?,
            "-outValue" => record_type[1] = kind(value()?)?,
            "-totalOrder" => {
                return Err(Error::new(
                    Cause::Unsupported,
                    "sort has no -totalOrder, which fails in Hadoop's local mode too",
                )
                .advise("use -r 1, which sorts on every core here"));
            }
            _ => paths.push(word),
        }
    }
    let [inputs, output] = paths[..] else {
        return Err(Error::usage(format!(
            "sort takes 2 paths after its options, but got {}",
            paths.len()
        )));
    };
    let (list, [key, value]) = (split_list(inputs), record_type);
    let sorted = match formats[0].strip_prefix(FORMATS) {
        Some("input.SequenceFileInputFormat") => {
            Input::<Raw, Raw>::sequence_files(list).sorted_as(key, value)
        }
        Some("input.KeyValueTextInputFormat") => Input::key_value_lines(list).sorted_as(key, value),
        Some("input.TextInputFormat") => Input::lines(list).sorted_as(key, value),
        _ => {
            return Err(unknown(
                &formats[0],
                &format!("{FORMATS}input.{{SequenceFile,KeyValueText,Text}}InputFormat"),
            ));
        }
    };
    let format = match formats[1].strip_prefix(FORMATS) {
        Some("output.SequenceFileOutputFormat") => Output::sequence_files(output),
        Some("output.TextOutputFormat") => Output::text(output),
        _ => {
            return Err(unknown(
                &formats[1],
                &format!("{FORMATS}output.{{SequenceFile,Text}}OutputFormat"),
            ));
        }
    };
    let (start, line) = (
        Instant::now(),
        format!("Running on 1 nodes to sort from {inputs} into {output} with {reducers} reduces."),
    );
    Ok(sorted.reducers(reducers).write(format).conclude(move |_| {
        Ok(format!(
            "{line}\nThe job took {} seconds.",
            start.elapsed().as_secs()
        ))
    }))
}
