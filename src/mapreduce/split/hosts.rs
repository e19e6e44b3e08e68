//! The hosts on which Hadoop would like a split's map to run (`getSplitHosts`).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{Api, FileRange};
use crate::hadoop::storage::Host;

pub const DEFAULT_RACK: &str = "/default-rack";
pub const LOCAL_HOST: &str = "localhost";

/// A rack's share of a split's bytes, and its hosts' shares, best first.
pub struct RackScore {
    pub rack: String,
    pub bytes: u64,
    pub hosts: Vec<(String, u64)>,
}

#[derive(Default)]
pub struct Choice {
    pub hosts: Vec<String>,
    /// Empty where the block that holds the split's start decided alone.
    pub scores: Vec<RackScore>,
}

pub fn without_port(host: &Host) -> String {
    host.name.split(':').next().unwrap_or_default().to_owned()
}

pub fn choose(api: Api, part: &FileRange) -> Choice {
    let Some(blocks) = &part.file.blocks else {
        return Choice {
            hosts: Vec::from_iter((part.file.size > 0).then(|| LOCAL_HOST.to_owned())),
            ..Choice::default()
        };
    };
    let from_start =
        &blocks[blocks.partition_point(|block| block.start + block.length <= part.start)..];
    let touched = &from_start[..from_start.partition_point(|block| block.start < part.end())];
    let last = match touched {
        [] => return Choice::default(),
        [first, rest @ ..] if rest.is_empty() || api == Api::New => {
            return Choice {
                hosts: first.hosts.iter().map(without_port).collect(),
                ..Choice::default()
            };
        }
        [.., last] => last,
    };
    let mut racks: BTreeMap<&str, (u64, BTreeMap<&Host, u64>)> = BTreeMap::new();
    for block in touched {
        let weight = (block.start + block.length).min(part.end()) - block.start.max(part.start);
        for rack in block
            .hosts
            .iter()
            .map(|host| host.rack.as_str())
            .collect::<BTreeSet<_>>()
        {
            racks.entry(rack).or_default().0 += weight;
        }
        for host in &block.hosts {
            *racks
                .entry(&host.rack)
                .or_default()
                .1
                .entry(host)
                .or_default() += weight;
        }
    }
    // Hadoop breaks ties by chance. The stable sorts leave them in the order of their names.
    let score = |(rack, (bytes, hosts)): (&str, (u64, BTreeMap<&Host, u64>))| {
        let mut hosts: Vec<_> = hosts
            .into_iter()
            .map(|(host, bytes)| (without_port(host), bytes))
            .collect();
        hosts.sort_by_key(|(_, bytes)| Reverse(*bytes));
        RackScore {
            rack: rack.to_owned(),
            bytes,
            hosts,
        }
    };
    let mut scores: Vec<_> = racks.into_iter().map(score).collect();
    scores.sort_by_key(|rack| Reverse(rack.bytes));
    let hosts = scores
        .iter()
        .flat_map(|rack| &rack.hosts)
        .take(last.hosts.len())
        .map(|(name, _)| name.clone());
    Choice {
        hosts: hosts.collect(),
        scores,
    }
}
