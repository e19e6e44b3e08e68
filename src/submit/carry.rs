//! Turns a Rust job into a streaming job whose mapper and reducer are this binary. `node` is the other end.

use std::path::Path;

use crate::config::{BY_DEFAULT, keys};
use crate::engine::{Defined, Prepared};
use crate::error::{At, Cause, Error, Result, show_path};
use crate::record::Kind;
use crate::split::Method;
use crate::{read, write};

/// The binary's name in the task's folder.
const SHIPPED_NAME: &str = "mr-job";

/// Lists the settings whose values a node takes from the variables that Hadoop makes of them.
pub const SETTINGS_VARIABLE: &str = "MR_SETTINGS";

/// Text that Hadoop's splitting of commands, lists and URIs leaves alone.
pub fn percent_encoded(text: &str) -> String {
    let encode = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"._/-".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    text.bytes().map(encode).collect()
}

pub fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let decoded = |piece: &str| {
        let byte = piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok());
        byte.into_iter().chain(piece.bytes().skip(2)).collect::<Vec<_>>()
    };
    String::from_utf8_lossy(
        &pieces.next().unwrap_or_default().bytes().chain(pieces.flat_map(decoded)).collect::<Vec<_>>(),
    )
    .into_owned()
}

fn cannot_carry(job: &Prepared, what: &str) -> Error {
    let name = &job.defined.request.words[0];
    Error::new(Cause::Unsupported, format!("{name} cannot go to a cluster, as streaming cannot carry {what}"))
        .advise("if Hadoop has this job itself, submit its jar: mr submit JAR ARGUMENTS")
}

/// Nodes are taken to be Linux on x86-64, unless the user brings a build for them.
fn check_binary(binary: &Path, is_users: bool) -> Result<()> {
    const X86_64: u8 = 62;
    let header = crate::storage::first_bytes(binary, 20).at("read", binary)?;
    let problem = match header[..] {
        [0x7f, b'E', b'L', b'F', .., machine, _] if machine == X86_64 || is_users => return Ok(()),
        [0x7f, b'E', b'L', b'F', ..] => "is not built for x86-64",
        _ => "is not a Linux program",
    };
    Err(Error::new(Cause::Unsupported, format!("the cluster's nodes could not run {}, which {problem}", show_path(binary)))
        .advise("build one for them, as with cargo build --release --target x86_64-unknown-linux-musl, and name it with --binary"))
}

/// Whether a job writes payloads in `BytesWritable`s, as between the jobs of a chain, and not lines.
pub fn writes_binary(job: &Prepared) -> bool {
    matches!(job.spec.output_format, write::Format::Sequence)
}

/// The settings under which the old API, which streaming uses, cuts as the new one does.
fn split_settings(job: &Prepared) -> Vec<(&'static str, u64)> {
    let rules = &job.rules;
    match (rules.method, &rules.max) {
        (Method::WholeFiles, _) => vec![(keys::MIN_SIZE, i64::MAX as u64)],
        (Method::Files { .. }, Some(max)) if max.value < 128 << 20 => {
            vec![(keys::MAPS, i32::MAX as u64), (keys::MIN_SIZE, max.value.max(rules.min.value))]
        }
        _ => vec![(keys::MAPS, 1)],
    }
}

/// The arguments of the streaming job for one job of a chain.
pub fn streaming_words(
    defined: &Defined,
    step: usize,
    generic: &[String],
    inputs: &[String],
    output: &str,
    binary: Option<&Path>,
) -> Result<Vec<String>> {
    let (job, request) = (&defined.prepare(step, 1, &defined.config.events().muted())?, &defined.request);
    let input_format = match (&job.spec.input_format, job.spec.method) {
        (read::Format::Lines | read::Format::BareLines, Method::Combine) => "lib.CombineTextInputFormat",
        (_, Method::Combine) => return Err(cannot_carry(job, "combined input other than lines")),
        (read::Format::Lines | read::Format::BareLines, _) => "TextInputFormat",
        (read::Format::KeyValue, _) => "KeyValueTextInputFormat",
        (read::Format::Sequence(_), _) => "SequenceFileInputFormat",
        (read::Format::Rows, _) => return Err(cannot_carry(job, "input that is generated")),
        (read::Format::Fixed { .. }, _) => return Err(cannot_carry(job, "input in rows of a fixed length")),
        _ => return Err(cannot_carry(job, "its own input format")),
    };
    match job.spec.output_format {
        _ if job.spec.planner.is_some() => return Err(cannot_carry(job, "its planning step")),
        write::Format::Custom(_) => return Err(cannot_carry(job, "its own output format")),
        write::Format::Sequence if job.is_last() && job.spec.output_kinds != (Kind::Bytes, Kind::Bytes) => {
            return Err(cannot_carry(job, "SequenceFile output of classes other than BytesWritable"));
        }
        _ => {}
    }
    let program = binary.map_or_else(std::env::current_exe, std::path::absolute).at("find", "the binary")?;
    check_binary(&program, binary.is_some())?;

    let last_wire = if writes_binary(job) { "rawbytes" } else { "keyonlytext" };
    let mut settings: Vec<_> = job.spec.settings.iter().map(|(name, value)| format!("{name}={value}")).collect();
    settings.extend(split_settings(job).iter().map(|(name, value)| format!("{name}={value}")));
    settings.extend(["map.input=rawbytes", "reduce.input=rawbytes"].map(|setting| format!("stream.{setting}")));
    settings.push(format!("stream.map.output={}", if job.reducers == 0 { last_wire } else { "rawbytes" }));
    settings.push(format!("stream.reduce.output={last_wire}"));
    settings
        .extend(job.config.get(keys::JOB_NAME)?.is_none().then(|| format!("{}={}", keys::JOB_NAME, request.words[0])));
    let mut words = generic.to_vec();
    let shipped = format!("{}#{SHIPPED_NAME}", super::local_uri(&program));
    match words.iter().position(|word| word == "-files" || word == "--files") {
        Some(option) => words[option + 1] += &format!(",{shipped}"),
        None => words.extend(["-files".to_owned(), shipped]),
    }
    words.extend(settings.into_iter().flat_map(|setting| ["-D".to_owned(), setting]));

    // A mark before each word keeps an empty one, and one that looks like an option.
    let job_words: String = request.words[..1]
        .iter()
        .chain(request.own_words())
        .map(|word| format!(" +{}", percent_encoded(word)))
        .collect();
    let command = |role: &str| format!("{SHIPPED_NAME} serve {role} {step}{job_words}");
    let given =
        job.config.entries().filter(|(_, entry)| entry.origin != BY_DEFAULT).map(|(name, _)| percent_encoded(name));
    let mut options: Vec<_> = inputs.iter().map(|input| ("input", input.clone())).collect();
    options.extend([
        ("output", output.to_owned()),
        ("inputformat", format!("org.apache.hadoop.mapred.{input_format}")),
        ("mapper", command("map")),
    ]);
    options.extend((job.reducers > 0).then(|| ("reducer", command("reduce"))));
    options.extend(
        writes_binary(job).then(|| ("outputformat", "org.apache.hadoop.mapred.SequenceFileOutputFormat".to_owned())),
    );
    options.extend([
        ("numReduceTasks", job.reducers.to_string()),
        ("cmdenv", format!("{SETTINGS_VARIABLE}=,{}", given.collect::<Vec<_>>().join(","))),
    ]);
    words.extend(options.into_iter().flat_map(|(name, value)| [format!("-{name}"), value]));
    Ok(words)
}
