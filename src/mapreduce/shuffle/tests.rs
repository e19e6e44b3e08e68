//! Compares each part of the shuffle with a plain model of it: `sort_by` or a `BTreeMap`.
//!
//! The cases are random but seeded, so a failure names a seed that repeats it. The limits are tiny,
//! so that a few hundred records spill and merge in several passes, as gigabytes would.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::fold::{Fold, Tables};
use super::merge::MAX_CURSORS;
use super::sort::{Sorter, start_of};
use super::{Collector, KeyRange, Shuffle, SortedRuns};
use crate::base::cancel::Cancel;
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::memory::Budget;
use crate::base::units::{KIB, MIB};
use crate::hadoop::record::{Batch, Kind, Layout, Order, RecordType, escape_into};

const BYTES: RecordType = RecordType::new(Kind::Bytes, Kind::Bytes);

/// A key and a value.
#[derive(Clone, Debug, PartialEq)]
struct TestRecord {
    key: Vec<u8>,
    value: Vec<u8>,
}

/// Random numbers that depend only on the seed, from a linear congruential generator.
struct Dice {
    state: u64,
}

impl Dice {
    fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005);
        self.state = self.state.wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// A key that is hard to sort. It is mostly one byte, so keys share long prefixes, and its
    /// length is near the size of a digit, an entry, a slot or a short header.
    fn key(&mut self, filler: u8) -> Vec<u8> {
        let length = self.pick(&[0, 0, 4, 6, 10, 14, 17, 21, 40, 253]) + self.below(4);
        let mut key = vec![filler; length];
        for _ in 0..self.below(3).min(length) {
            let anywhere = self.below(length);
            let place = self.pick(&[anywhere, length - 1]);
            key[place] = self.pick(&[0, 1, b'a', b'A', 255]);
        }
        key
    }

    /// Each value is its record's number, which shows whether equal keys have kept their order.
    fn records(&mut self, count: usize) -> Vec<TestRecord> {
        let filler = self.pick(&[0, b'a', 255]);
        let mut records = Vec::new();
        for number in 0..count {
            let key = self.key(filler);
            let mut value = number.to_string().into_bytes();
            if self.below(30) == 0 {
                value.resize(253 + self.below(4), b' ');
            }
            records.push(TestRecord { key, value });
        }
        records
    }

    /// A shuffle whose runs are all on disk, partly on disk, or all in memory.
    fn shuffle(&mut self, order: Order) -> Shuffle {
        let mut shuffle = shuffle(order);
        shuffle.room = self.pick(&[256, KIB, 4 * KIB, 64 * KIB]);
        shuffle.budget = Budget::new(self.pick(&[0, 2 * KIB, MIB]));
        shuffle
    }
}

/// A shuffle for one reducer, with plenty of memory.
fn shuffle(order: Order) -> Shuffle {
    Shuffle {
        record_type: BYTES,
        order,
        partitioner: Some(Arc::new(|key, partitions| Ok(key.len() % partitions))),
        partitions: 1,
        budget: Budget::new(64 * MIB),
        room: MIB,
        scratch: std::env::temp_dir(),
        reporter: Reporter::muted(),
        cancel: Cancel::default(),
        spilled: Arc::default(),
    }
}

/// A record for each word, whose value is the word's position.
fn words(text: &str) -> Vec<TestRecord> {
    let mut records = Vec::new();
    for (number, word) in text.split(' ').enumerate() {
        records.push(TestRecord {
            key: word.into(),
            value: number.to_string().into(),
        });
    }
    records
}

fn collect<'a>(shuffle: &'a Shuffle, records: &[TestRecord]) -> SortedRuns<'a> {
    let mut collector = Collector::new(shuffle);
    for record in records {
        collector.push(&record.key, &record.value).unwrap();
    }
    collector.into_sorted().unwrap()
}

/// What a reducer sees of a key range: the records of each group.
fn read_groups(runs: &SortedRuns, key_range: &KeyRange) -> Vec<Vec<TestRecord>> {
    let mut groups = runs.groups(key_range).unwrap();
    let mut seen = Vec::new();
    while groups.next_group() {
        let mut group = Vec::new();
        while groups.next_value() {
            let (key, value) = groups.record();
            group.push(TestRecord {
                key: key.to_vec(),
                value: value.to_vec(),
            });
        }
        seen.push(group);
    }
    groups.finish().unwrap();
    seen
}

fn shuffled(shuffle: &Shuffle, records: &[TestRecord]) -> Vec<Vec<TestRecord>> {
    read_groups(&collect(shuffle, records), &KeyRange::whole(0))
}

/// The model of the whole shuffle: sort stably, and cut wherever the group's key changes.
fn model_groups(
    records: &[TestRecord],
    sort_key: fn(&[u8]) -> Vec<u8>,
    group_key: fn(&[u8]) -> Vec<u8>,
) -> Vec<Vec<TestRecord>> {
    let mut sorted = records.to_vec();
    sorted.sort_by_cached_key(|record| sort_key(&record.key));
    let groups = sorted.chunk_by(|a, b| group_key(&a.key) == group_key(&b.key));
    groups.map(<[TestRecord]>::to_vec).collect()
}

fn whole_key(key: &[u8]) -> Vec<u8> {
    key.to_vec()
}

fn first_six_bytes(key: &[u8]) -> Vec<u8> {
    key[..key.len().min(6)].to_vec()
}

/// Sorts by the whole key, but groups by its first six bytes.
fn secondary_sort() -> Order {
    Order {
        group: Some(Arc::new(|key, out| escape_into(&first_six_bytes(key), out))),
        ..Order::default()
    }
}

/// Sorts without regard to case, but groups only identical keys.
fn caseless_sort() -> Order {
    Order {
        group: None,
        within: Some(Arc::new(|key, out| out.extend(key.to_ascii_lowercase()))),
        groups_identical_keys: true,
        ..Order::default()
    }
}

mod folding;
mod grouping;
mod sorting;
