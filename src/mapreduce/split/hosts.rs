//! The hosts on which Hadoop would like a split's map to run (`getSplitHosts`).
//!
//! It is cheaper to move a program than its data, so a map should run where its bytes are.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::range::FileRange;
use super::rules::Api;
use crate::hadoop::storage::{BlockLocation, Host};

pub const DEFAULT_RACK: &str = "/default-rack";
pub const LOCAL_HOST: &str = "localhost";

/// The hosts for one split, and the reason for them.
#[derive(Default)]
pub struct HostChoice {
    pub hosts: Vec<String>,
    /// The racks, best first. It is empty if the block at the split's start decided alone.
    pub scores: Vec<RackScore>,
}

/// How many of a split's bytes one rack holds.
pub struct RackScore {
    pub rack: String,
    pub bytes: u64,
    /// The rack's hosts, best first.
    pub hosts: Vec<HostScore>,
}

/// How many of a split's bytes one host holds.
pub struct HostScore {
    pub name: String,
    pub bytes: u64,
}

pub fn without_port(host: &Host) -> String {
    host.name.split(':').next().unwrap_or_default().to_owned()
}

pub fn choose(api: Api, range: &FileRange) -> HostChoice {
    let mut choice = HostChoice::default();
    let Some(blocks) = &range.file.blocks else {
        if range.file.size > 0 {
            choice.hosts = vec![LOCAL_HOST.to_owned()];
        }
        return choice;
    };
    let touched = touched_blocks(blocks, range);
    let Some(last) = touched.last() else {
        return choice;
    };
    // The new API looks at the first block only.
    if touched.len() == 1 || api == Api::New {
        choice.hosts = touched[0].hosts.iter().map(without_port).collect();
        return choice;
    }
    choice.scores = score_racks(touched, range);
    let best_first = choice.scores.iter().flat_map(|rack| &rack.hosts);
    let replicas = last.hosts.len();
    for host in best_first.take(replicas) {
        choice.hosts.push(host.name.clone());
    }
    choice
}

/// The blocks that hold some of a range.
fn touched_blocks<'a>(blocks: &'a [BlockLocation], range: &FileRange) -> &'a [BlockLocation] {
    let first = blocks.partition_point(|block| block.start + block.length <= range.start);
    let from_first = &blocks[first..];
    let count = from_first.partition_point(|block| block.start < range.end());
    &from_first[..count]
}

/// Ranks the racks, and the hosts in each, by how much of the range they hold. Hadoop breaks ties
/// by chance. Here the stable sorts leave ties in the order of their names.
fn score_racks(blocks: &[BlockLocation], range: &FileRange) -> Vec<RackScore> {
    let mut rack_bytes: BTreeMap<&str, u64> = BTreeMap::new();
    let mut host_bytes: BTreeMap<&Host, u64> = BTreeMap::new();
    for block in blocks {
        let start = block.start.max(range.start);
        let end = (block.start + block.length).min(range.end());
        let mut racks = BTreeSet::new();
        for host in &block.hosts {
            *host_bytes.entry(host).or_default() += end - start;
            // A block counts once for a rack, however many copies of it the rack has.
            if racks.insert(&host.rack) {
                *rack_bytes.entry(&host.rack).or_default() += end - start;
            }
        }
    }
    let mut scores = Vec::new();
    for (rack, bytes) in rack_bytes {
        let mut hosts = Vec::new();
        for (host, &bytes) in &host_bytes {
            if host.rack == rack {
                let name = without_port(host);
                hosts.push(HostScore { name, bytes });
            }
        }
        hosts.sort_by_key(|host| Reverse(host.bytes));
        let rack = rack.to_owned();
        scores.push(RackScore { rack, bytes, hosts });
    }
    scores.sort_by_key(|rack| Reverse(rack.bytes));
    scores
}
