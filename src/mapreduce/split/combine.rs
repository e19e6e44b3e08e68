//! `CombineFileInputFormat`: ranges of many files in one split, so that small files share a map.
//!
//! The files are first cut into ranges of at most the maximum size. The ranges are then packed in
//! three rounds: those on one host, then those on one rack, and last whatever is left.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use super::hosts::{DEFAULT_RACK, LOCAL_HOST, without_port};
use super::range::{FileRange, Split, check_count};
use super::rules::SplitRules;
use crate::base::error::Result;
use crate::hadoop::storage::{Host, InputFile, Listing};

/// A range, with the hosts that hold its bytes.
struct HostedRange<'a> {
    range: FileRange,
    hosts: &'a [Host],
}

/// Indexes of ranges, in listing order.
type RangeQueue = VecDeque<usize>;

pub fn splits(rules: &SplitRules, listing: &Listing) -> Result<Vec<Split>> {
    // A maximum of 0 means that there is none.
    let max = rules.max.as_ref().map(|max| max.value);
    let max = max.filter(|max| *max > 0);
    let local = [Host {
        name: LOCAL_HOST.to_owned(),
        rack: DEFAULT_RACK.to_owned(),
    }];
    let mut ranges = Vec::new();
    for file in &listing.files {
        let splittable = rules.is_splittable(file);
        for block in blocks_of(file, rules, &local)? {
            match max {
                Some(max) if splittable => cut_block(&block, max, &mut ranges)?,
                _ => ranges.push(block),
            }
            check_count(ranges.len() as u64)?;
        }
    }
    let mut packer = SplitPacker::new(&ranges, max);
    packer.pack_by_host(rules.min_per_node);
    let left_over = packer.pack_by_rack(rules.min_per_rack);
    packer.pack_the_rest(left_over);
    Ok(packer.splits)
}

/// The blocks of a file. A file that cannot be split counts as one block.
fn blocks_of<'a>(
    file: &'a Arc<InputFile>,
    rules: &SplitRules,
    local: &'a [Host],
) -> Result<Vec<HostedRange<'a>>> {
    let hosted = |start, length, hosts: &'a [Host]| HostedRange {
        range: FileRange::new(file, start, length),
        hosts,
    };
    let known = file.blocks.as_deref().unwrap_or_default();
    let mut blocks = Vec::new();
    if file.size == 0 {
        blocks.push(hosted(0, 0, &[]));
    } else if !rules.is_splittable(file) {
        let hosts = known.first().map_or(local, |first| &first.hosts);
        blocks.push(hosted(0, file.size, hosts));
    } else if !known.is_empty() {
        for block in known {
            blocks.push(hosted(block.start, block.length, &block.hosts));
        }
    } else if rules.model.cluster || rules.stored_block_size(file).is_some() {
        let size = rules.block_size(file);
        check_count(file.size / size)?;
        for start in (0..file.size).step_by(size as usize) {
            blocks.push(hosted(start, size.min(file.size - start), local));
        }
    } else {
        blocks.push(hosted(0, file.size, local));
    }
    Ok(blocks)
}

/// Cuts a block into ranges of at most `max` bytes.
fn cut_block<'a>(
    block: &HostedRange<'a>,
    max: u64,
    ranges: &mut Vec<HostedRange<'a>>,
) -> Result<()> {
    let mut start = block.range.start;
    loop {
        let left = block.range.end() - start;
        // A rest of less than twice the maximum is halved, so that no range is tiny.
        let length = if left > max && left / 2 < max {
            left / 2
        } else {
            left.min(max)
        };
        ranges.push(HostedRange {
            range: FileRange::new(&block.range.file, start, length),
            hosts: block.hosts,
        });
        check_count(ranges.len() as u64)?;
        start += length;
        if length == left {
            return Ok(());
        }
    }
}

/// The ranges that were taken for one split.
#[derive(Default)]
struct Gathered {
    indexes: Vec<usize>,
    bytes: u64,
    /// Whether they reach the maximum.
    is_full: bool,
}

impl Gathered {
    /// Whether they reach a minimum. A minimum of 0 is not set, and is never reached.
    fn reaches(&self, min: u64) -> bool {
        min > 0 && self.bytes >= min
    }
}

/// The ranges that one host holds.
#[derive(Default)]
struct HostQueue {
    queue: RangeQueue,
    has_split: bool,
}

/// Packs ranges into splits. A range may lie on several hosts, but only one split takes it.
struct SplitPacker<'a> {
    ranges: &'a [HostedRange<'a>],
    max: Option<u64>,
    /// For each range, whether a split has it.
    taken: Vec<bool>,
    hosts_of_rack: BTreeMap<&'a str, BTreeSet<String>>,
    splits: Vec<Split>,
}

impl<'a> SplitPacker<'a> {
    fn new(ranges: &'a [HostedRange<'a>], max: Option<u64>) -> Self {
        let mut hosts_of_rack: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for host in ranges.iter().flat_map(|range| range.hosts) {
            let names = hosts_of_rack.entry(&host.rack).or_default();
            names.insert(without_port(host));
        }
        Self {
            ranges,
            max,
            taken: vec![false; ranges.len()],
            hosts_of_rack,
            splits: Vec::new(),
        }
    }

    /// The hosts take turns to make one split each. A host drops out when it cannot fill one.
    fn pack_by_host(&mut self, min: u64) {
        let mut hosts: BTreeMap<String, HostQueue> = BTreeMap::new();
        for (index, range) in self.ranges.iter().enumerate() {
            for host in range.hosts {
                let held = hosts.entry(without_port(host)).or_default();
                held.queue.push_back(index);
            }
        }
        while !hosts.is_empty() {
            hosts.retain(|name, host| {
                let gathered = self.gather(&mut host.queue);
                if gathered.is_full || (!host.has_split && gathered.reaches(min)) {
                    self.add_split(&gathered, vec![name.clone()]);
                    host.has_split = true;
                } else {
                    self.give_back(&gathered.indexes);
                }
                gathered.is_full
            });
        }
    }

    /// The racks take turns in the same way. Returns the ranges that no split took.
    fn pack_by_rack(&mut self, min: u64) -> Vec<usize> {
        let mut racks: BTreeMap<&str, RangeQueue> = BTreeMap::new();
        for (index, range) in self.ranges.iter().enumerate() {
            for host in range.hosts {
                racks.entry(&host.rack).or_default().push_back(index);
            }
            if range.hosts.is_empty() {
                racks.entry(DEFAULT_RACK).or_default().push_back(index);
            }
        }
        let mut left_over = Vec::new();
        while !racks.is_empty() {
            racks.retain(|rack, queue| {
                let gathered = self.gather(queue);
                if gathered.is_full || gathered.reaches(min) {
                    let hosts = self.hosts_in(BTreeSet::from([*rack]));
                    self.add_split(&gathered, hosts);
                } else {
                    left_over.extend(&gathered.indexes);
                }
                gathered.is_full
            });
        }
        self.give_back(&left_over);
        left_over
    }

    /// Packs ranges wherever they lie.
    fn pack_the_rest(&mut self, left_over: Vec<usize>) {
        let mut queue = RangeQueue::from(left_over);
        while !queue.is_empty() {
            let gathered = self.gather(&mut queue);
            let mut racks = BTreeSet::new();
            for &index in &gathered.indexes {
                for host in self.ranges[index].hosts {
                    racks.insert(host.rack.as_str());
                }
            }
            let hosts = self.hosts_in(racks);
            self.add_split(&gathered, hosts);
        }
    }

    /// Takes free ranges from the queue until they reach the maximum or the queue is empty.
    fn gather(&mut self, queue: &mut RangeQueue) -> Gathered {
        let mut gathered = Gathered::default();
        while let Some(index) = queue.pop_front() {
            if self.taken[index] {
                continue;
            }
            self.taken[index] = true;
            gathered.indexes.push(index);
            gathered.bytes += self.ranges[index].range.length;
            if self.max.is_some_and(|max| gathered.bytes >= max) {
                gathered.is_full = true;
                break;
            }
        }
        gathered
    }

    fn give_back(&mut self, indexes: &[usize]) {
        for &index in indexes {
            self.taken[index] = false;
        }
    }

    fn hosts_in(&self, racks: BTreeSet<&str>) -> Vec<String> {
        let known = racks.iter().filter_map(|rack| self.hosts_of_rack.get(rack));
        known.flatten().cloned().collect()
    }

    fn add_split(&mut self, gathered: &Gathered, hosts: Vec<String>) {
        let indexes = gathered.indexes.iter();
        let ranges = indexes.map(|&index| self.ranges[index].range.clone());
        self.splits.push(Split::new(ranges.collect(), hosts));
    }
}
