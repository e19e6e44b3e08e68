//! Lists the maps in the order in which they run, with their hosts and their records.

use std::collections::BTreeMap;

use super::explanation::Explanation;
use super::lines::OwnedLines;
use crate::base::error::Result;
use crate::base::text::show;
use crate::base::units::{count, grouped, size};
use crate::mapreduce::read::InputReader;
use crate::mapreduce::split::{FileRange, Split, hosts};

/// Of more maps than this, only the first few are listed.
const MAX_LISTED_MAPS: usize = 12;
const FIRST_MAPS: usize = 5;
const MAX_LISTED_LENGTHS: usize = 10;
/// Records are shown for this many of a split's ranges.
const MAX_READ_RANGES: usize = 3;

pub fn map_list(
    explanation: &Explanation,
    all: bool,
    reader: Option<&InputReader>,
) -> Result<Vec<String>> {
    let Some(splits) = &explanation.splits else {
        return Ok(maps_by_length(explanation));
    };
    split_list(splits, all, |split| {
        let mut details = host_lines(explanation, split);
        if let Some(reader) = reader {
            details.extend(record_lines(split, reader, all)?);
        }
        Ok(details)
    })
}

/// A line for each of the first maps, with its details below it.
pub fn split_list(
    splits: &[Split],
    all: bool,
    details_of: impl Fn(&Split) -> Result<Vec<String>>,
) -> Result<Vec<String>> {
    if splits.is_empty() {
        return Ok(Vec::new());
    }
    let listed = if all || splits.len() <= MAX_LISTED_MAPS {
        splits.len()
    } else {
        FIRST_MAPS
    };
    let mut lines = vec!["Maps run largest first:".to_owned()];
    for (map, split) in splits[..listed].iter().enumerate() {
        let length = if split.ranges.iter().any(FileRange::is_rows) {
            String::new()
        } else {
            size(split.length())
        };
        lines.push(format!("  m{map:<3}{length:>10}  {split}"));
        for detail in details_of(split)? {
            lines.push(format!("      {detail}"));
        }
    }
    if let [next, .., last] = &splits[listed..] {
        let rest = grouped((splits.len() - listed) as u64);
        let from = size(next.length());
        let to = size(last.length());
        lines.push(format!(
            "  and {rest} more, from {from} down to {to}; --all lists them"
        ));
    }
    Ok(lines)
}

/// Counts the maps of each length, where there are too many to list.
fn maps_by_length(explanation: &Explanation) -> Vec<String> {
    let mut maps_of_length = BTreeMap::<u64, u64>::new();
    for file in &explanation.listing.files {
        let cut = explanation.cut(file);
        if cut.full > 0 {
            *maps_of_length.entry(cut.size).or_default() += cut.full;
        }
        *maps_of_length.entry(cut.last).or_default() += 1;
    }
    let mut lines = vec!["There are too many maps to list. They run largest first:".to_owned()];
    for (length, maps) in maps_of_length.iter().rev().take(MAX_LISTED_LENGTHS) {
        lines.push(format!("  {} of {}", count(*maps, "map"), size(*length)));
    }
    if maps_of_length.len() > MAX_LISTED_LENGTHS {
        lines.push("  and smaller ones".to_owned());
    }
    lines
}

fn record_lines(split: &Split, reader: &InputReader, all: bool) -> Result<Vec<String>> {
    let max = if all { usize::MAX } else { MAX_READ_RANGES };
    let mut lines = Vec::new();
    for range in split.ranges.iter().take(max) {
        if split.ranges.len() > 1 {
            lines.push(range.to_string());
        }
        lines.extend(OwnedLines::of(range, reader)?.describe());
    }
    Ok(lines)
}

/// A split's hosts and the reason for them, if a cluster's listing gave its blocks.
fn host_lines(explanation: &Explanation, split: &Split) -> Vec<String> {
    let Some(range) = split.ranges.first() else {
        return Vec::new();
    };
    if range.file.blocks.is_none() || split.hosts.is_empty() {
        return Vec::new();
    }
    let names = show(split.hosts.join(", "));
    if !explanation.is_by_size() {
        return vec![format!("hosts {names}: where its pieces were gathered")];
    }
    let scores = hosts::choose(explanation.rules.api, range).scores;
    if scores.is_empty() {
        let holders = holders_of_first_block(range);
        return vec![format!("hosts {holders}: they hold its first block")];
    }
    let mut lines = vec![format!(
        "hosts {names}: it spans blocks, so the best hosts of the best rack come first"
    )];
    for rack in scores {
        let mut shares = Vec::new();
        for host in &rack.hosts {
            shares.push(format!("{} {}", host.name, size(host.bytes)));
        }
        let shares = shares.join(", ");
        let bytes = size(rack.bytes);
        lines.push(show(format!("  {} holds {bytes}: {shares}", rack.rack)));
    }
    lines
}

fn holders_of_first_block(range: &FileRange) -> String {
    let mut blocks = range.file.blocks.iter().flatten();
    let mut holders = Vec::new();
    if let Some(block) = blocks.rfind(|block| block.start <= range.start) {
        for host in &block.hosts {
            holders.push(format!("{} ({})", hosts::without_port(host), host.rack));
        }
    }
    show(holders.join(", "))
}
