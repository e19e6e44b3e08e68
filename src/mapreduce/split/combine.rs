//! `CombineFileInputFormat`: pieces of many files in one split, gathered host by host, then rack by rack.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::hosts::{DEFAULT_RACK, LOCAL_HOST, without_port};
use super::{FileRange, Split, SplitRules, check_count};
use crate::base::error::Result;
use crate::hadoop::storage::{Host, Listing};

struct Packer {
    max: u64,
    pieces: Vec<FileRange>,
    taken: Vec<bool>,
    splits: Vec<Split>,
}

/// The pieces that lie on one host or rack, in listing order.
type Queue = VecDeque<usize>;

impl Packer {
    /// Takes free pieces until they reach the maximum. Returns them, their bytes, and whether they did.
    fn gather(&mut self, queue: &mut Queue) -> (Vec<usize>, u64, bool) {
        let (mut gathered, mut bytes) = (Vec::new(), 0);
        while let Some(piece) = queue.pop_front() {
            if !std::mem::replace(&mut self.taken[piece], true) {
                gathered.push(piece);
                bytes += self.pieces[piece].length;
                if self.max > 0 && bytes >= self.max {
                    return (gathered, bytes, true);
                }
            }
        }
        (gathered, bytes, false)
    }

    fn close(&mut self, gathered: &[usize], hosts: Vec<String>) {
        self.splits.push(Split::new(
            gathered
                .iter()
                .map(|piece| self.pieces[*piece].clone())
                .collect(),
            hosts,
        ));
    }
}

pub fn splits(rules: &SplitRules, listing: &Listing) -> Result<Vec<Split>> {
    let max = rules.max.as_ref().map_or(0, |max| max.value);
    let local = [Host {
        name: LOCAL_HOST.to_owned(),
        rack: DEFAULT_RACK.to_owned(),
    }];
    let (mut pieces, mut homes) = (Vec::new(), Vec::<&[Host]>::new());
    for file in &listing.files {
        let splittable = rules.is_splittable(file);
        let blocks: Vec<(u64, u64, &[Host])> = match file.blocks.as_deref() {
            _ if file.size == 0 => vec![(0, 0, &[])],
            Some(blocks @ [_, ..]) if splittable => blocks
                .iter()
                .map(|b| (b.start, b.length, &b.hosts[..]))
                .collect(),
            Some([first, ..]) => vec![(0, file.size, &first.hosts)],
            _ if rules.model.cluster && splittable => {
                let block = rules.block.value;
                check_count(file.size / block)?;
                let starts = (0..file.size).step_by(block as usize);
                starts
                    .map(|start| (start, block.min(file.size - start), &local[..]))
                    .collect()
            }
            _ => vec![(0, file.size, &local)],
        };
        for (mut start, mut left, hosts) in blocks {
            loop {
                let length = match left {
                    _ if max == 0 || !splittable => left,
                    _ if left > max && left / 2 < max => left / 2,
                    _ => left.min(max),
                };
                pieces.push(FileRange::new(file, start, length));
                homes.push(hosts);
                check_count(pieces.len() as u64)?;
                (start, left) = (start + length, left - length);
                if left == 0 {
                    break;
                }
            }
        }
    }

    let mut on_host: BTreeMap<String, (Queue, bool)> = BTreeMap::new();
    let mut on_rack: BTreeMap<&str, Queue> = BTreeMap::new();
    let mut rack_hosts: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for (piece, hosts) in homes.iter().enumerate() {
        for host in *hosts {
            on_host
                .entry(without_port(host))
                .or_default()
                .0
                .push_back(piece);
            on_rack.entry(&host.rack).or_default().push_back(piece);
            rack_hosts
                .entry(&host.rack)
                .or_default()
                .insert(without_port(host));
        }
        if hosts.is_empty() {
            on_rack.entry(DEFAULT_RACK).or_default().push_back(piece);
        }
    }
    let hosts_of = |racks: BTreeSet<&str>| {
        racks
            .iter()
            .filter_map(|r| rack_hosts.get(r))
            .flatten()
            .cloned()
            .collect()
    };
    let mut packer = Packer {
        max,
        taken: vec![false; pieces.len()],
        pieces,
        splits: Vec::new(),
    };

    // Each host, and then each rack, makes one split a turn until it runs short.
    while !on_host.is_empty() {
        on_host.retain(|host, (queue, has_split)| {
            let (gathered, bytes, full) = packer.gather(queue);
            if full || !*has_split && (1..=bytes).contains(&rules.min_per_node) {
                packer.close(&gathered, vec![host.clone()]);
                *has_split = true;
            } else {
                gathered
                    .iter()
                    .for_each(|piece| packer.taken[*piece] = false);
            }
            full
        });
    }
    let mut overflow = Queue::new();
    while !on_rack.is_empty() {
        on_rack.retain(|rack, queue| {
            let (gathered, bytes, full) = packer.gather(queue);
            if full || (1..=bytes).contains(&rules.min_per_rack) {
                packer.close(&gathered, hosts_of([*rack].into()));
            } else {
                overflow.extend(gathered);
            }
            full
        });
    }
    overflow
        .iter()
        .for_each(|piece| packer.taken[*piece] = false);
    while !overflow.is_empty() {
        let (gathered, ..) = packer.gather(&mut overflow);
        let racks = gathered
            .iter()
            .flat_map(|piece| homes[*piece])
            .map(|host| host.rack.as_str());
        packer.close(&gathered, hosts_of(racks.collect()));
    }
    Ok(packer.splits)
}
