//! Recognises the repeated job of a loop.
//!
//! Two jobs are the same if they have the same code, commands and formats. Their paths, names, data
//! files and the numbers in the user's own settings may differ, since those change in every round.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::engine::LoadedChain;
use crate::hadoop::config::{Shipment, Shipped, keys};
use crate::hadoop::storage;

const COMMAND_SETTINGS: [&str; 3] = [
    "stream.map.streamprocessor",
    "stream.combine.streamprocessor",
    "stream.reduce.streamprocessor",
];

/// The settings that Hadoop reads start with one of these. A number in them changes a format.
const HADOOPS_SETTINGS: [&str; 7] = [
    "mapreduce.",
    "mapred.",
    "stream.",
    "num.key.",
    "io.",
    "textinputformat.",
    "fixedlengthinputformat.",
];

/// The settings that only say where a job's files are, how large they are, or what it is called.
const INCIDENTAL_SETTINGS: [&str; 15] = [
    keys::JOB_NAME,
    keys::MAPS,
    keys::OUTPUT_DIR,
    keys::INPUT_DIR,
    "mapreduce.input.fileinputformat.numinputfiles",
    "mapreduce.input.fileinputformat.split.",
    "mapreduce.input.num.files",
    "mapreduce.job.cache.",
    "mapreduce.job.classpath.",
    "mapreduce.totalorderpartitioner.path",
    "mapreduce.client.",
    "stream.numinputspecs",
    "tmpfiles",
    "tmpjars",
    "tmparchives",
];

/// Streaming's options whose values are paths, or become settings.
const INCIDENTAL_OPTIONS: [&str; 7] = [
    "-input",
    "-output",
    "-file",
    "-cacheFile",
    "-cacheArchive",
    "-jobconf",
    "-numReduceTasks",
];

/// A number in a setting with such a name is more likely to choose code than to count rounds.
const CHOOSING_WORDS: [&str; 6] = ["step", "stage", "phase", "mode", "field", "column"];

/// luigi's jobs differ only in the pickled task that they ship.
const CODE_EXTENSIONS: [&str; 16] = [
    "py", "pyc", "pickle", "pex", "zip", "jar", "class", "sh", "awk", "sed", "pl", "rb", "js", "r",
    "php", "lua",
];

/// Larger code is told apart by its size.
const MAX_CODE_BYTES: u64 = 1 << 20;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?").expect("a fixed pattern")
});

/// mrjob writes the time of submission into the script that starts its tasks.
static TIME_STAMP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]{8}\.[0-9]{6}\.[0-9]+").expect("a fixed pattern"));

/// A number that is the same for every round of a loop, in every process.
pub fn identity(loaded: &LoadedChain) -> u64 {
    let invocation = &loaded.invocation;
    let mut traits = BTreeSet::new();
    let folder = invocation.namespace.working_folder.display();
    traits.insert(format!("{} in {folder}", invocation.name()));
    if !invocation.is_java {
        traits.insert(format!("{:?}", lasting_words(loaded)));
    }
    for (name, entry) in loaded.config.entries() {
        if let Some(text) = lasting_setting(name, &entry.value) {
            traits.insert(text);
        }
    }
    for item in &invocation.shipped {
        if is_code(item) {
            traits.insert(code_in(&item.path));
        }
    }
    BuildHasherDefault::<DefaultHasher>::default().hash_one(traits)
}

/// The job's own arguments, without its paths.
fn lasting_words(loaded: &LoadedChain) -> Vec<String> {
    let is_path = |word: &String| {
        let mut jobs = loaded.chain.jobs.iter();
        jobs.any(|job| job.inputs.contains(word) || job.output == *word)
    };
    let mut lasting = Vec::new();
    let mut option = "";
    for word in loaded.invocation.own_words() {
        if word.starts_with('-') {
            option = word;
        }
        if INCIDENTAL_OPTIONS.contains(&option) || is_path(word) {
            continue;
        }
        if option == "-cmdenv" {
            lasting.push(lasting_variable(word));
        } else {
            lasting.push(word.clone());
        }
    }
    lasting
}

fn lasting_variable(pair: &str) -> String {
    let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
    users_setting(name, value)
}

/// What of a setting stays the same from round to round.
fn lasting_setting(name: &str, value: &str) -> Option<String> {
    let is_among = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    if is_among(&INCIDENTAL_SETTINGS) {
        return None;
    }
    if !is_among(&HADOOPS_SETTINGS) {
        return Some(users_setting(name, value));
    }
    let lasting = match name {
        keys::REDUCES if value.trim() == "0" => "none".to_owned(),
        keys::REDUCES if value.trim() == "1" => "one".to_owned(),
        keys::REDUCES => "several".to_owned(),
        "stream.addenvironment" => value.split(' ').map(lasting_variable).collect(),
        // These are lists of `PATH;CLASS`.
        _ if name.starts_with("mapreduce.input.multipleinputs.") => {
            let pairs = value.split(',');
            pairs.filter_map(|pair| pair.rsplit(';').next()).collect()
        }
        _ if is_path(value) && !COMMAND_SETTINGS.contains(&name) => String::new(),
        _ => value.to_owned(),
    };
    Some(format!("{name}={lasting}"))
}

fn users_setting(name: &str, value: &str) -> String {
    if is_path(value) {
        return NUMBER.replace_all(name, "#").into_owned();
    }
    let setting = format!("{name}={value}");
    let lower_name = name.to_lowercase();
    if CHOOSING_WORDS.iter().any(|word| lower_name.contains(word)) {
        return setting;
    }
    NUMBER.replace_all(&setting, "#").into_owned()
}

fn is_path(value: &str) -> bool {
    value.len() > 1 && value.contains('/') && !value.contains(' ')
}

fn is_code(item: &Shipped) -> bool {
    let extension = item.path.extension().unwrap_or_default();
    let extension = extension.to_string_lossy().to_lowercase();
    if item.how == Shipment::Jar || CODE_EXTENSIONS.contains(&extension.as_str()) {
        return true;
    }
    let start = storage::first_bytes(&item.path, 2).unwrap_or_default();
    matches!(&start[..], b"#!" | b"\x7fE")
}

/// An archive holds the times of its files, which differ if it is packed anew for each round.
fn code_in(path: &Path) -> String {
    let size = path.metadata().map_or(0, |metadata| metadata.len());
    let is_archive = storage::first_bytes(path, 2).is_ok_and(|start| start == b"PK");
    if is_archive || size > MAX_CODE_BYTES {
        return format!("{size} bytes of code");
    }
    let bytes = fs::read(path).unwrap_or_default();
    let text = bytes.escape_ascii().to_string();
    TIME_STAMP.replace_all(&text, "#").into_owned()
}
