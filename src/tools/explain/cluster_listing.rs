//! Reads a cluster's files from the saved output of `hdfs dfs -ls -R` or `hdfs fsck -files
//! -blocks`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::{Captures, Regex};

use crate::base::error::{Cause, Error, Result};
use crate::base::text::{quote, show, show_path};
use crate::hadoop::storage::{
    BlockLocation, Descent, Host, InputFile, Listing, Namespace, PathPattern, is_hidden, read_text,
};
use crate::mapreduce::split::hosts::DEFAULT_RACK;

/// The patterns for the lines of a saved listing.
struct Grammar {
    /// A file in the output of `-ls`.
    listed: Regex,
    /// A file in the output of `fsck`.
    checked: Regex,
    /// A block of the file above it.
    block: Regex,
    /// One host on a block's line.
    host: Regex,
}

impl Grammar {
    fn new() -> Result<Self, regex::Error> {
        Ok(Self {
            listed: Regex::new(
                r"^-[rwxstST-]{9}\+? +\S+ +.*? +(?<size>\d+(?:(?:\.\d+)? [KMGTP])?) +\d{4}-\d\d-\d\d \d\d:\d\d (?<path>.+)$",
            )?,
            checked: Regex::new(
                r"^(?<path>/.*?) (?<size>\d+) bytes, (?:.*, )?(?<blocks>\d+) block\(s\)",
            )?,
            block: Regex::new(r"^\d+\. \S+ len=(?<length>\d+)[^\[]*(?<hosts>.*)")?,
            host: Regex::new(r"(?<rack>/[^\s,\[\]]*)?(?:^|[/\s\[,])(?<name>[\w.-]+:\d+)")?,
        })
    }
}

/// A file as the listing gives it.
struct SavedFile {
    file: InputFile,
    /// How many blocks `fsck` says that it has.
    promised_blocks: Option<usize>,
}

/// The files of a listing, or what is wrong with it.
fn parse(text: &str) -> Result<Vec<Arc<InputFile>>, String> {
    let grammar = Grammar::new().map_err(|error| error.to_string())?;
    let mut files = Vec::new();
    for (index, line) in text.lines().enumerate() {
        parse_line(&grammar, line.trim_start(), &mut files)
            .map_err(|problem| format!("line {} {problem}", index + 1))?;
    }
    if files.is_empty() {
        return Err("it lists no file".to_owned());
    }
    let mut seen = HashSet::new();
    let mut checked = Vec::new();
    for SavedFile {
        mut file,
        promised_blocks,
    } in files
    {
        let listed = file.blocks.get_or_insert_default().len();
        let path = show_path(&file.path);
        if let Some(promised) = promised_blocks
            && promised != listed
        {
            return Err(format!(
                "it lists {listed} of the {promised} blocks of {path}; \
                 it is cut short, or fsck lacked -blocks"
            ));
        }
        if !seen.insert(file.path.clone()) {
            return Err(format!(
                "it lists {path} twice, as if two listings were joined"
            ));
        }
        checked.push(Arc::new(file));
    }
    Ok(checked)
}

fn parse_line(grammar: &Grammar, line: &str, files: &mut Vec<SavedFile>) -> Result<(), String> {
    let file_line = grammar.listed.captures(line);
    if let Some(found) = file_line.or_else(|| grammar.checked.captures(line)) {
        let (_, path) = Namespace::split_uri(&found["path"]);
        let blocks = found.name("blocks");
        files.push(SavedFile {
            file: InputFile::sized(path, parse_size(&found["size"])?),
            promised_blocks: blocks.and_then(|count| count.as_str().parse().ok()),
        });
    } else if let Some(found) = grammar.block.captures(line)
        && let Some(saved) = files.last_mut()
    {
        add_block(grammar, &found, &mut saved.file)?;
    } else if line.starts_with("-r") {
        return Err(format!(
            "is not a whole line of hdfs dfs -ls: {}",
            quote(line)
        ));
    }
    Ok(())
}

fn add_block(grammar: &Grammar, found: &Captures, file: &mut InputFile) -> Result<(), String> {
    let blocks = file.blocks.get_or_insert_default();
    let start = blocks.last().map_or(0, |last| last.start + last.length);
    let length = parse_size(&found["length"])?;
    if start + length > file.size {
        return Err("has a block past the end of its file".to_owned());
    }
    let mut hosts = Vec::new();
    for host in grammar.host.captures_iter(&found["hosts"]) {
        let rack = host.name("rack").map_or(DEFAULT_RACK, |rack| rack.as_str());
        hosts.push(Host {
            name: host["name"].to_owned(),
            rack: rack.to_owned(),
        });
    }
    blocks.push(BlockLocation {
        start,
        length,
        hosts,
    });
    Ok(())
}

/// A size must be exact, and must fit a Java `long`.
fn parse_size(text: &str) -> Result<u64, String> {
    match text.parse::<u64>() {
        Ok(size) if i64::try_from(size).is_ok() => Ok(size),
        _ => Err(format!(
            "has the size {}; save the listing without -h",
            quote(text)
        )),
    }
}

/// The files that `inputs` name, by a job's rules. Without inputs, it is all that are not hidden.
pub fn read_cluster_listing(saved: &Path, inputs: &[String], descent: Descent) -> Result<Listing> {
    let files = parse(&read_text(saved)?).map_err(|problem| {
        Error::new(Cause::BadInput, format!("{}: {problem}", show_path(saved))).advise(
            "save the output of hdfs dfs -ls -R PATH, or of hdfs fsck PATH -files -blocks -racks",
        )
    })?;
    let mut listing = Listing::default();
    if inputs.is_empty() {
        let root = common_folder(&files);
        for file in &files {
            add_file(&mut listing, file, root, Descent::Enter)?;
        }
    }
    for input in inputs {
        let (_, path) = Namespace::split_uri(input);
        let pattern = PathPattern::new(path)?;
        let mut has_match = false;
        for file in &files {
            let mut steps = file.path.ancestors();
            if let Some(root) = steps.find(|step| pattern.matches(step) && !is_hidden(step)) {
                add_file(&mut listing, file, root, descent)?;
                has_match = true;
            }
        }
        if !has_match {
            let message = format!("{} lists nothing under {}", show_path(saved), show(input));
            return Err(Error::new(Cause::MissingInput, message)
                .advise("write the path as the listing has it"));
        }
    }
    Ok(listing)
}

/// The deepest folder that holds all the files. There is at least one file.
fn common_folder(files: &[Arc<InputFile>]) -> &Path {
    let mut folders = files[0].path.ancestors().skip(1);
    let common = folders.find(|folder| files.iter().all(|file| file.path.starts_with(folder)));
    common.unwrap_or(Path::new(""))
}

/// Does with a file what a job would do that was given `root` as its input.
fn add_file(
    listing: &mut Listing,
    file: &Arc<InputFile>,
    root: &Path,
    descent: Descent,
) -> Result<()> {
    let below_root = || file.path.ancestors().take_while(|step| *step != root);
    if let Some(hidden) = below_root().filter(|step| is_hidden(step)).last() {
        push_unless_last(&mut listing.hidden, hidden);
        return Ok(());
    }
    match below_root().skip(1).last() {
        Some(folder) if descent == Descent::Refuse => return Err(Descent::refusal(folder)),
        Some(folder) if descent == Descent::Skip => {
            push_unless_last(&mut listing.skipped_folders, folder)
        }
        _ => listing.files.push(Arc::clone(file)),
    }
    Ok(())
}

/// A folder's files are listed together, so this names a skipped folder once.
fn push_unless_last(paths: &mut Vec<PathBuf>, path: &Path) {
    if paths.last().is_none_or(|last| last != path) {
        paths.push(path.to_owned());
    }
}
