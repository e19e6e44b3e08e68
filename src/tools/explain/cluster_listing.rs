//! Reads a cluster's files from the saved output of `hdfs dfs -ls -R` or `hdfs fsck -files -blocks`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::Regex;

use crate::base::error::{Cause, Error, Result};
use crate::base::text::{quote, show, show_path};
use crate::hadoop::storage;
use crate::hadoop::storage::{
    BlockLocation, Descent, Host, InputFile, Listing, Namespace, is_hidden,
};
use crate::mapreduce::split::hosts::DEFAULT_RACK;

struct Grammar {
    listed: Regex,
    checked: Regex,
    block: Regex,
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

fn parse(text: &str) -> Result<Vec<InputFile>, String> {
    let (grammar, mut files) = (
        Grammar::new().map_err(|error| error.to_string())?,
        Vec::<InputFile>::new(),
    );
    // How many blocks each file is said to have.
    let mut promised = Vec::new();
    for (number, line) in text
        .lines()
        .enumerate()
        .map(|(index, line)| (index + 1, line.trim_start()))
    {
        let size = |text: &str| {
            let rounded = format!(
                "line {number} has the size {}; save the listing without -h",
                quote(text)
            );
            text.parse::<u64>()
                .ok()
                .filter(|size| i64::try_from(*size).is_ok())
                .ok_or(rounded)
        };
        if let Some(found) = grammar
            .listed
            .captures(line)
            .or_else(|| grammar.checked.captures(line))
        {
            files.push(InputFile::sized(
                Namespace::split_uri(&found["path"]).1,
                size(&found["size"])?,
            ));
            promised.push(
                found
                    .name("blocks")
                    .and_then(|count| count.as_str().parse().ok()),
            );
        } else if let Some((found, file)) = grammar.block.captures(line).zip(files.last_mut()) {
            let host = |host: regex::Captures| Host {
                name: host["name"].to_owned(),
                rack: host
                    .name("rack")
                    .map_or(DEFAULT_RACK, |rack| rack.as_str())
                    .to_owned(),
            };
            let blocks = file.blocks.get_or_insert_default();
            let start = blocks.last().map_or(0, |last| last.start + last.length);
            let length = Some(size(&found["length"])?).filter(|length| start + length <= file.size);
            let length = length.ok_or(format!(
                "line {number} has a block past the end of its file"
            ))?;
            blocks.push(BlockLocation {
                start,
                length,
                hosts: grammar
                    .host
                    .captures_iter(&found["hosts"])
                    .map(host)
                    .collect(),
            });
        } else if line.starts_with("-r") {
            return Err(format!(
                "line {number} is not a whole line of hdfs dfs -ls: {}",
                quote(line)
            ));
        }
    }
    let mut seen = HashSet::new();
    for (file, promised) in files.iter_mut().zip(promised) {
        let (listed, path) = (
            file.blocks.get_or_insert_default().len(),
            show_path(&file.path),
        );
        if let Some(promised) = promised.filter(|promised: &usize| *promised != listed) {
            return Err(format!(
                "it lists {listed} of the {promised} blocks of {path}; it is cut short, or fsck lacked -blocks"
            ));
        } else if !seen.insert(file.path.clone()) {
            return Err(format!(
                "it lists {path} twice, as if two listings were joined"
            ));
        }
    }
    if files.is_empty() {
        Err("it lists no file".to_owned())
    } else {
        Ok(files)
    }
}

/// The files that `inputs` name, by a job's rules; without inputs, all that are not hidden.
pub fn read_cluster_listing(saved: &Path, inputs: &[String], descent: Descent) -> Result<Listing> {
    let files = parse(&storage::read_text(saved)?).map_err(|problem| {
        Error::new(Cause::BadInput, format!("{}: {problem}", show_path(saved))).advise(
            "save the output of hdfs dfs -ls -R PATH, or of hdfs fsck PATH -files -blocks -racks",
        )
    })?;
    let (files, mut listing): (Vec<_>, _) = (
        files.into_iter().map(Arc::new).collect(),
        Listing::default(),
    );
    let mut add = |file: &Arc<InputFile>, root: &Path, descent| {
        let below = || file.path.ancestors().take_while(|step| *step != root);
        let skip = |paths: &mut Vec<PathBuf>, path: &Path| {
            paths.extend(
                paths
                    .last()
                    .is_none_or(|last| last != path)
                    .then(|| path.to_owned()),
            )
        };
        match (
            below().filter(|step| is_hidden(step)).last(),
            below().skip(1).last(),
            descent,
        ) {
            (Some(hidden), ..) => skip(&mut listing.hidden, hidden),
            (_, Some(folder), Descent::Refuse) => return Err(Descent::refusal(folder)),
            (_, Some(folder), Descent::Skip) => skip(&mut listing.skipped_folders, folder),
            _ => listing.files.push(Arc::clone(file)),
        }
        Ok(())
    };
    if inputs.is_empty() {
        let root = files[0]
            .path
            .ancestors()
            .skip(1)
            .find(|folder| files.iter().all(|file| file.path.starts_with(folder)));
        files
            .iter()
            .try_for_each(|file| add(file, root.unwrap_or(Path::new("")), Descent::Enter))?;
    }
    for input in inputs {
        let (matches, mut matched) = (
            storage::PathPattern::new(Namespace::split_uri(input).1)?,
            false,
        );
        for file in &files {
            if let Some(root) = file
                .path
                .ancestors()
                .find(|step| matches.matches(step) && !is_hidden(step))
            {
                add(file, root, descent)?;
                matched = true;
            }
        }
        if !matched {
            return Err(Error::new(
                Cause::MissingInput,
                format!("{} lists nothing under {}", show_path(saved), show(input)),
            )
            .advise("write the path as the listing has it"));
        }
    }
    Ok(listing)
}
