//! Picks some of the records that one worker's maps emit, and weighs their keys.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::ledger::{Account, KeyLedger};
use crate::base::units::{KIB, MIB};
use crate::hadoop::config::Secrets;
use crate::hadoop::record::{Grouping, WeighedGroup, Weigher, Weight};
use crate::mapreduce::shuffle::plan::Shuffle;

/// Every record is weighed if the job has no more input, and a worker emits no more records.
const MAX_EXACT_INPUT_BYTES: u64 = MIB as u64;
const MAX_EXACT_RECORDS: u64 = 600_000;
/// The interval grows by one for so much input, which gives most jobs a few thousand samples.
const INPUT_BYTES_PER_STEP: u64 = 16 * KIB as u64;
const MAX_INTERVAL: u64 = 4096;
/// The interval for a small input that turns out to give many records.
const LATE_INTERVAL: u64 = 1024;
/// A sample by bytes looks at one place in so many, for each step of the interval.
const BYTES_PER_STEP: u64 = 64;
const MAX_TEXT_BYTES: usize = 200;

/// How one job's keys are weighed.
pub struct Weighing<'a> {
    pub input_bytes: u64,
    pub grouping: Option<Grouping>,
    pub secrets: &'a Secrets,
}

/// Weighs the keys of one task after another.
pub struct Scales<'a> {
    shuffle: &'a Shuffle,
    weighing: Weighing<'a>,
    ledger: KeyLedger,
    interval: u64,
    /// How many records have been offered, and the number of the next one to pick.
    offered: u64,
    next_pick: u64,
    group: Vec<u8>,
}

impl<'a> Scales<'a> {
    pub fn new(shuffle: &'a Shuffle, weighing: Weighing<'a>) -> Self {
        let mut interval = 1;
        if weighing.input_bytes > MAX_EXACT_INPUT_BYTES {
            interval = (weighing.input_bytes / INPUT_BYTES_PER_STEP).min(MAX_INTERVAL);
        }
        Self {
            shuffle,
            weighing,
            ledger: KeyLedger::default(),
            interval,
            offered: 0,
            next_pick: interval / 2,
            group: Vec::new(),
        }
    }

    /// The weights since the last call.
    pub fn take_ledger(&mut self) -> KeyLedger {
        std::mem::take(&mut self.ledger)
    }

    /// The distance between the places at which a sample by bytes looks.
    pub fn byte_interval(&self) -> u64 {
        self.interval * BYTES_PER_STEP
    }

    /// Weighs a record that stands for so many `records` like it.
    pub fn add(&mut self, partition: usize, key: &[u8], value: &[u8], records: u64) {
        let weight = self.weight_of(key, value, records);
        let kind = self.shuffle.record_type.key;
        let secrets = self.weighing.secrets;
        let Some(grouping) = &self.weighing.grouping else {
            let fresh = || Account::new(partition, &shortened(&kind.text(key), secrets));
            let entry = self.ledger.entry(hash_of(key, partition));
            entry.or_insert_with(fresh).add(weight);
            return;
        };
        self.group.clear();
        (grouping.encode)(key, &mut self.group);
        let text = kind.text(key);
        let name = if grouping.is_text { &self.group } else { &text };
        let account = self
            .ledger
            .entry(hash_of(&self.group, partition))
            .or_insert_with(|| Account::new(partition, &shortened(name, secrets)));
        account.add(weight);
        if grouping.is_text {
            account.has_longer_keys |= text != self.group;
        } else {
            account.include_text(&shortened(&text, secrets));
        }
    }

    fn weight_of(&self, key: &[u8], value: &[u8], records: u64) -> Weight {
        let classes = self.shuffle.record_type;
        let size = classes.key.serialised_size(key) + classes.value.serialised_size(value);
        Weight {
            records,
            bytes: records * size as u64,
            samples: 1,
        }
    }

    /// The gaps vary around the interval, so that they do not fall in step with the input.
    fn next_gap(&self) -> u64 {
        if self.interval == 1 {
            return 1;
        }
        let half = self.interval / 2;
        let chance = FixedState::default().hash_one(self.next_pick);
        self.interval - half + chance % (2 * half + 1)
    }
}

impl Weigher for Scales<'_> {
    fn interval(&self) -> u64 {
        self.interval
    }

    fn pick(&mut self, count: usize) -> Vec<usize> {
        let first = self.offered;
        self.offered += count as u64;
        if self.interval == 1 && self.offered > MAX_EXACT_RECORDS {
            self.interval = LATE_INTERVAL;
        }
        self.ledger.is_estimate |= self.interval > 1;
        let mut picked = Vec::new();
        while self.next_pick < self.offered {
            picked.push((self.next_pick - first) as usize);
            self.next_pick += self.next_gap();
        }
        picked
    }

    /// A job that folds has no groups wider than a key, and each key has one partition.
    fn add_picked(&mut self, key: &[u8], value: &[u8]) {
        let weight = self.weight_of(key, value, self.interval);
        let account = match self.ledger.entry(hash_of(key, 0)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                // The sort meets the same error, and reports it.
                let Ok(partition) = self.shuffle.partition_of(key) else {
                    return;
                };
                let text = self.shuffle.record_type.key.text(key);
                let text = shortened(&text, self.weighing.secrets);
                place.insert(Account::new(partition, &text))
            }
        };
        account.add(weight);
    }

    fn add_group(&mut self, group: &WeighedGroup) {
        let [first, second] = group
            .texts
            .map(|text| shortened(text, self.weighing.secrets));
        let account = self
            .ledger
            .entry(hash_of(group.identity, group.partition))
            .or_insert_with(|| Account::new(group.partition, &first));
        account.add(group.weight);
        account.include_text(&first);
        account.include_text(&second);
    }

    fn mark_as_estimate(&mut self) {
        self.ledger.is_estimate = true;
    }
}

fn hash_of(group: &[u8], partition: usize) -> u64 {
    FixedState::default().hash_one((group, partition))
}

/// Masks a text and then cuts it. A secret could not be recognised once it is cut, here or where
/// a group gets its name.
fn shortened(text: &[u8], secrets: &Secrets) -> Vec<u8> {
    let masked = secrets.mask_bytes(text);
    masked[..masked.len().min(MAX_TEXT_BYTES)].to_vec()
}
