//! `sort`: a job with no code of its own. The shuffle sorts its records, whose classes and formats
//! the options name.

use std::time::Instant;

use crate::{
    Arguments, Cause, Chain, Error, Input, Kind, Output, Raw, Reduced, Result, split_list,
};

pub const USAGE: &str = "[-r N] [-inFormat C] [-outFormat C] [-outKey C] [-outValue C] LIST OUT";

/// The Java package of the formats.
const FORMATS: &str = "org.apache.hadoop.mapreduce.lib.";

/// What the command line asks `sort` to do.
struct SortOptions {
    reducers: usize,
    /// The Java class of the input format.
    input_format: String,
    /// The Java class of the output format.
    output_format: String,
    key: Kind,
    value: Kind,
    /// The words that are not options.
    paths: Vec<String>,
}

pub fn sort(arguments: &mut Arguments) -> Result<Chain> {
    let options = parse_options(arguments)?;
    let [inputs, output] = &options.paths[..] else {
        let count = options.paths.len();
        let message = format!("sort takes 2 paths after its options, but got {count}");
        return Err(Error::usage(message));
    };
    let reducers = options.reducers;
    let job = sorted_input(inputs, &options)?
        .reducers(reducers)
        .write(chosen_output(output, &options)?);

    let start = Instant::now();
    let summary =
        format!("Running on 1 nodes to sort from {inputs} into {output} with {reducers} reduces.");
    Ok(job.conclude(move |_| {
        let seconds = start.elapsed().as_secs();
        Ok(format!("{summary}\nThe job took {seconds} seconds."))
    }))
}

fn parse_options(arguments: &Arguments) -> Result<SortOptions> {
    // There is one host, so this is the number of all reducers.
    let per_host = arguments.config.number("mapreduce.sort.reducesperhost")?;
    let mut options = SortOptions {
        reducers: per_host.unwrap_or(1),
        input_format: format!("{FORMATS}input.SequenceFileInputFormat"),
        output_format: format!("{FORMATS}output.SequenceFileOutputFormat"),
        key: Kind::Bytes,
        value: Kind::Bytes,
        paths: Vec::new(),
    };
    let mut words = arguments.words.iter();
    while let Some(word) = words.next() {
        let mut value = || match words.next() {
            Some(value) => Ok(value.as_str()),
            None => Err(Error::usage(format!("{word} needs a value"))),
        };
        match word.as_str() {
            "-r" => options.reducers = parse_reducers(value()?)?,
            "-inFormat" => options.input_format = value()?.to_owned(),
            "-outFormat" => options.output_format = value()?.to_owned(),
            "-outKey" => options.key = parse_class(value()?)?,
            "-outValue" => options.value = parse_class(value()?)?,
            "-totalOrder" => {
                let message = "sort has no -totalOrder, which fails in Hadoop's local mode too";
                return Err(Error::new(Cause::Unsupported, message)
                    .advise("use -r 1, which sorts on every core here"));
            }
            _ => options.paths.push(word.clone()),
        }
    }
    Ok(options)
}

fn parse_reducers(word: &str) -> Result<usize> {
    word.parse()
        .map_err(|_| Error::usage("-r takes a number of reducers"))
}

fn parse_class(class: &str) -> Result<Kind> {
    let known = "the standard Writables, such as org.apache.hadoop.io.Text";
    Kind::from_class(class).ok_or_else(|| unknown_class(class, known))
}

fn sorted_input(inputs: &str, options: &SortOptions) -> Result<Reduced<Raw, Raw>> {
    let paths = split_list(inputs);
    let SortOptions { key, value, .. } = *options;
    match options.input_format.strip_prefix(FORMATS) {
        Some("input.SequenceFileInputFormat") => {
            Ok(Input::<Raw, Raw>::sequence_files(paths).sorted_as(key, value))
        }
        Some("input.KeyValueTextInputFormat") => {
            Ok(Input::key_value_lines(paths).sorted_as(key, value))
        }
        Some("input.TextInputFormat") => Ok(Input::lines(paths).sorted_as(key, value)),
        _ => {
            let known = format!("{FORMATS}input.{{SequenceFile,KeyValueText,Text}}InputFormat");
            Err(unknown_class(&options.input_format, &known))
        }
    }
}

fn chosen_output(output: &str, options: &SortOptions) -> Result<Output<Raw, Raw>> {
    match options.output_format.strip_prefix(FORMATS) {
        Some("output.SequenceFileOutputFormat") => Ok(Output::sequence_files(output)),
        Some("output.TextOutputFormat") => Ok(Output::text(output)),
        _ => {
            let known = format!("{FORMATS}output.{{SequenceFile,Text}}OutputFormat");
            Err(unknown_class(&options.output_format, &known))
        }
    }
}

fn unknown_class(class: &str, known: &str) -> Error {
    Error::new(Cause::Unsupported, format!("sort has no class {class}"))
        .advise(format!("it has {known}"))
}
