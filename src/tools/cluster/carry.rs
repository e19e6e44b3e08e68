//! Turns a Rust job into a streaming job whose mapper and reducer are this binary. `node` is the
//! other end.

use std::path::Path;

use super::generic;
use super::generic::GenericOption;
use crate::base::cancel::Cancel;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::text::show_path;
use crate::engine::{ChainStep, LoadedChain};
use crate::hadoop::config::{BY_DEFAULT, Config, Shipment, keys};
use crate::hadoop::record::{Kind, RecordType};
use crate::hadoop::storage::first_bytes;
use crate::mapreduce::split::Method;
use crate::mapreduce::{read, write};

/// The binary's name in the task's folder.
const SHIPPED_NAME: &str = "mr-job";

/// Lists the settings whose values a node takes from the variables that Hadoop makes of them.
pub const SETTINGS_VARIABLE: &str = "MR_SETTINGS";

/// Hadoop's client makes room for as many splits as the hint asks for, so the hint must be one that
/// fits its memory.
const MAX_MAPS_HINT: u64 = 1_000_000;

const DEFAULT_BLOCK_SIZE: u64 = 128 << 20;

/// Text that Hadoop's splitting of commands, lists and URIs leaves alone.
pub fn percent_encoded(text: impl AsRef<[u8]>) -> String {
    let mut encoded = String::new();
    for &byte in text.as_ref() {
        if byte.is_ascii_alphanumeric() || b"._/-".contains(&byte) {
            encoded.push(char::from(byte));
        } else {
            encoded.push_str(&format!("%{byte:02X}"));
        }
    }
    encoded
}

pub fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        if let Some(hex) = piece.get(..2)
            && let Ok(byte) = u8::from_str_radix(hex, 16)
        {
            bytes.push(byte);
        }
        bytes.extend(piece.bytes().skip(2));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn local_uri(path: &Path) -> String {
    format!(
        "file://{}",
        percent_encoded(path.as_os_str().as_encoded_bytes())
    )
}

fn cannot_carry(step: &ChainStep, what: &str) -> Error {
    let name = &step.loaded.invocation.words[0];
    Error::new(
        Cause::Unsupported,
        format!("{name} cannot go to a cluster, as streaming cannot carry {what}"),
    )
    .advise("if Hadoop has this job itself, submit its jar: mr submit JAR ARGUMENTS")
}

/// Nodes are taken to be Linux on x86-64, unless the user brings a build for them.
fn check_binary(binary: &Path, is_users: bool) -> Result<()> {
    const X86_64: u8 = 62;
    /// An ELF header names its machine in the last two of this many bytes.
    const HEADER_BYTES: usize = 20;
    let header = first_bytes(binary, HEADER_BYTES).at("read", binary)?;
    let problem = match header[..] {
        [0x7f, b'E', b'L', b'F', .., machine, _] if machine == X86_64 || is_users => return Ok(()),
        [0x7f, b'E', b'L', b'F', ..] => "is not built for x86-64",
        _ => "is not a Linux program",
    };
    let binary = show_path(binary);
    let message = format!("the cluster's nodes could not run {binary}, which {problem}");
    let advice = "build one for them, as with cargo build --release \
        --target x86_64-unknown-linux-musl, and name it with --binary";
    Err(Error::new(Cause::Unsupported, message).advise(advice))
}

/// Whether a job writes payloads in `BytesWritable`s, as between the jobs of a chain, and not
/// lines.
pub fn writes_binary(step: &ChainStep) -> bool {
    matches!(
        step.job.spec.output_format,
        write::OutputFormat::Sequence | write::OutputFormat::HandOver
    )
}

/// The settings under which the old API, which streaming uses, cuts as the new one does.
fn split_settings(step: &ChainStep) -> Vec<String> {
    let rules = &step.job.split_rules;
    let block_size = rules.model.block_size.unwrap_or(DEFAULT_BLOCK_SIZE);
    match (rules.method, &rules.max) {
        (Method::WholeFiles, _) => vec![format!("{}={}", keys::MIN_SIZE, i64::MAX)],
        // The old API has no maximum. But a large hint makes its goal so small that the minimum
        // decides.
        (Method::Files { .. }, Some(max)) if max.value < block_size => {
            let size = max.value.max(rules.min.value);
            vec![
                format!("{}={MAX_MAPS_HINT}", keys::MAPS),
                format!("{}={size}", keys::MIN_SIZE),
            ]
        }
        _ => vec![format!("{}=1", keys::MAPS)],
    }
}

/// The class, in `org.apache.hadoop.mapred`, that reads the job's input.
fn input_format(step: &ChainStep) -> Result<&'static str> {
    if step.job.spec.has_several_mappers {
        return Err(cannot_carry(step, "a mapper for each input"));
    }
    match (&step.job.spec.input_format, step.job.spec.method) {
        (read::FileFormat::Lines | read::FileFormat::BareLines, Method::Combine) => {
            Ok("lib.CombineTextInputFormat")
        }
        (_, Method::Combine) => Err(cannot_carry(step, "combined input other than lines")),
        (read::FileFormat::Lines | read::FileFormat::BareLines, _) => Ok("TextInputFormat"),
        (read::FileFormat::KeyValue, _) => Ok("KeyValueTextInputFormat"),
        (read::FileFormat::Sequence(_), _) => Ok("SequenceFileInputFormat"),
        (read::FileFormat::Rows, _) => Err(cannot_carry(step, "input that is generated")),
        (read::FileFormat::Fixed { .. }, _) => {
            Err(cannot_carry(step, "input in rows of a fixed length"))
        }
        _ => Err(cannot_carry(step, "its own input format")),
    }
}

fn check_output(step: &ChainStep) -> Result<()> {
    if step.job.spec.planner.is_some() {
        return Err(cannot_carry(step, "its planning step"));
    }
    match step.job.spec.output_format {
        write::OutputFormat::Custom(_) => Err(cannot_carry(step, "its own output format")),
        write::OutputFormat::Sequence
            if step.is_last()
                && step.job.spec.output_type != RecordType::new(Kind::Bytes, Kind::Bytes) =>
        {
            Err(cannot_carry(
                step,
                "SequenceFile output of classes other than BytesWritable",
            ))
        }
        _ => Ok(()),
    }
}

/// Each `name=value` that the streaming job needs.
fn settings(step: &ChainStep) -> Result<Vec<String>> {
    let last_wire = if writes_binary(step) {
        "rawbytes"
    } else {
        "keyonlytext"
    };
    let map_wire = if step.job.reducers == 0 {
        last_wire
    } else {
        "rawbytes"
    };
    let mut settings: Vec<_> = step
        .job
        .spec
        .settings
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    settings.extend(split_settings(step));
    settings.push("stream.map.input=rawbytes".to_owned());
    settings.push("stream.reduce.input=rawbytes".to_owned());
    settings.push(format!("stream.map.output={map_wire}"));
    settings.push(format!("stream.reduce.output={last_wire}"));
    if step.job.config.get(keys::JOB_NAME)?.is_none() {
        settings.push(format!(
            "{}={}",
            keys::JOB_NAME,
            step.loaded.invocation.words[0]
        ));
    }
    Ok(settings)
}

/// The command with which a node runs the job's mapper or reducer.
fn serve_command(step: &ChainStep, role: &str) -> String {
    let invocation = &step.loaded.invocation;
    let mut command = format!("{SHIPPED_NAME} serve {role} {}", step.number);
    for word in invocation.words[..1].iter().chain(invocation.own_words()) {
        // A mark before each word keeps an empty one, and one that looks like an option.
        command += &format!(" +{}", percent_encoded(word));
    }
    command
}

/// The variable that tells a node which settings were given.
fn settings_variable(step: &ChainStep) -> String {
    let given = step
        .job
        .config
        .entries()
        .filter(|(_, entry)| entry.origin != BY_DEFAULT);
    let names: Vec<_> = given.map(|(name, _)| percent_encoded(name)).collect();
    format!("{SETTINGS_VARIABLE}=,{}", names.join(","))
}

/// Adds this program, or the user's build of it, to the files that are shipped.
fn ship_binary(
    options: &mut Vec<GenericOption>,
    binary: Option<&Path>,
    config: &Config,
) -> Result<()> {
    let program = binary
        .map_or_else(std::env::current_exe, std::path::absolute)
        .at("find", "the binary")?;
    check_binary(&program, binary.is_some())?;
    let shipped = format!("{}#{SHIPPED_NAME}", local_uri(&program));
    let setting = Shipment::File.option_setting();
    if let Some(listed) = config.get(setting)? {
        // A -files would replace this list.
        options.push(GenericOption::setting(format!(
            "{setting}={listed},{shipped}"
        )));
        return Ok(());
    }
    // Hadoop reads only the first -files.
    match options.iter_mut().find(|option| option.name == "files") {
        Some(files) => files.value += &format!(",{shipped}"),
        None => options.push(GenericOption {
            name: "files",
            value: shipped,
        }),
    }
    Ok(())
}

/// The arguments of the streaming job for one job of a chain.
pub fn streaming_words(
    loaded: &LoadedChain,
    number: usize,
    generic_words: &[String],
    inputs: &[String],
    output: &str,
    binary: Option<&Path>,
) -> Result<Vec<String>> {
    let step = &ChainStep::new(loaded, number, &Reporter::muted(), &Cancel::default())?;
    let input_format = input_format(step)?;
    check_output(step)?;

    let mut generic_options = generic::leading_options(generic_words);
    ship_binary(&mut generic_options, binary, &step.job.config)?;
    generic_options.extend(settings(step)?.into_iter().map(GenericOption::setting));

    let mut words = generic::to_words(&generic_options);
    let mut add = |option: &str, value: &str| words.extend([option.to_owned(), value.to_owned()]);
    for input in inputs {
        add("-input", input);
    }
    add("-output", output);
    add(
        "-inputformat",
        &format!("org.apache.hadoop.mapred.{input_format}"),
    );
    add("-mapper", &serve_command(step, "map"));
    if step.job.reducers > 0 {
        add("-reducer", &serve_command(step, "reduce"));
    }
    if writes_binary(step) {
        add(
            "-outputformat",
            "org.apache.hadoop.mapred.SequenceFileOutputFormat",
        );
    }
    add("-numReduceTasks", &step.job.reducers.to_string());
    add("-cmdenv", &settings_variable(step));
    Ok(words)
}
