//! A merge, read as groups of values.

use std::collections::HashSet;
use std::hash::BuildHasher;

use serde::{Deserialize, Serialize};

use super::merge::Merge;
use super::plan::Shuffle;
use super::wrapped::Wrapped;
use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::base::rule::Rule;
use crate::base::text::{quote, show};
use crate::hadoop::record::RecordType;

/// The keys with the most values, most first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct HeaviestKeys(pub Vec<(String, u64)>);

impl HeaviestKeys {
    const KEPT: usize = 10;
    const SHOWN_BYTES: usize = 200;

    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
        self.0
            .sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        self.0.truncate(Self::KEPT);
    }

    /// A key needs more values than this to be kept.
    fn bar(&self) -> u64 {
        self.0.get(Self::KEPT - 1).map_or(0, |last| last.1)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The merge stands on a group that has not been entered, or at its end.
    Between,
    /// The group's first value has not been handed out.
    Entered,
    Inside,
}

pub struct Groups<'a> {
    shuffle: &'a Shuffle,
    merge: Merge<'a>,
    /// The size of all the records.
    pub bytes: u64,
    /// Stands for the current group's number of values among the heaviest keys.
    pub weight: Option<u64>,
    wrapped: bool,
    state: State,
    /// The group's first key.
    first_key: Vec<u8>,
    /// The part of the sort key that the group shares.
    prefix: Vec<u8>,
    /// Hashes of the different keys seen under the current sort key.
    equal_keys: HashSet<u64, foldhash::fast::RandomState>,
    tally: Tally,
    records_before: u64,
    heaviest: HeaviestKeys,
    bar: u64,
}

impl<'a> Groups<'a> {
    pub(super) fn new(shuffle: &'a Shuffle, merge: Merge<'a>) -> Self {
        let (first_key, prefix, equal_keys, tally, heaviest, records_before, bar) =
            Default::default();
        let (wrapped, state) = (shuffle.is_wrapped(), State::Between);
        Self {
            shuffle,
            bytes: merge.bytes,
            weight: None,
            merge,
            wrapped,
            state,
            first_key,
            prefix,
            equal_keys,
            tally,
            records_before,
            heaviest,
            bar,
        }
    }

    pub fn shuffle(&self) -> &'a Shuffle {
        self.shuffle
    }

    pub fn record_type(&self) -> RecordType {
        self.shuffle.record_type
    }

    /// Enters the next group, passing over any values left in this one.
    #[inline(always)]
    pub fn next_group(&mut self) -> bool {
        while self.next_value() {}
        let weight = self
            .weight
            .take()
            .unwrap_or(self.tally.records_in - self.records_before);
        if weight > self.bar {
            self.note_heavy_key(weight);
        }
        self.records_before = self.tally.records_in;
        if self.merge.is_exhausted() {
            return false;
        }
        self.first_key.clear();
        if self.wrapped {
            self.enter_wrapped();
        } else {
            self.first_key.extend_from_slice(self.merge.current().key());
        }
        self.state = State::Entered;
        self.tally.groups += 1;
        true
    }

    /// Moves to the group's next value, which [`Self::record`] then shows.
    #[inline(always)]
    pub fn next_value(&mut self) -> bool {
        match self.state {
            State::Between => return false,
            State::Entered => self.state = State::Inside,
            State::Inside => {
                self.merge.advance();
                if !if self.wrapped {
                    self.wrapped_group_goes_on()
                } else {
                    self.merge.repeats()
                } {
                    self.state = State::Between;
                    return false;
                }
            }
        }
        self.tally.records_in += 1;
        true
    }

    /// The current key and value.
    #[inline(always)]
    pub fn record(&self) -> (&[u8], &[u8]) {
        let current = self.merge.current();
        if self.wrapped {
            let Wrapped { key, value, .. } = Wrapped::parse(current.value());
            (key, value)
        } else {
            (current.key(), current.value())
        }
    }

    /// Calls `each` with every record that is left.
    #[inline(always)]
    pub fn for_each(&mut self, mut each: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        while self.next_group() {
            while self.next_value() {
                let (key, value) = self.record();
                each(key, value)?;
            }
        }
        Ok(())
    }

    fn enter_wrapped(&mut self) {
        let current = self.merge.current();
        let Wrapped { group, key, .. } = Wrapped::parse(current.value());
        self.first_key.extend_from_slice(key);
        if !self.shuffle.order.groups_identical_keys {
            self.prefix.clear();
            return self.prefix.extend_from_slice(&current.key()[..group]);
        }
        const MAX_REMEMBERED: usize = 1024;
        if !self.merge.repeats() {
            self.equal_keys.clear();
        }
        let hash = self.equal_keys.hasher().hash_one(key);
        if self.equal_keys.len() < MAX_REMEMBERED && !self.equal_keys.insert(hash) {
            self.shuffle.reporter.warn(Rule::SplitGroup, || {
                let cause = "other keys compare equal to it; add a last -k that tells them apart";
                format!(
                    "the key {} reaches the reducer in several stretches, as {cause}",
                    quote(key)
                )
            });
        }
    }

    fn wrapped_group_goes_on(&self) -> bool {
        match self.shuffle.order.groups_identical_keys {
            true => self.merge.repeats() && self.record().0 == self.first_key,
            false if self.merge.is_exhausted() => false,
            false => {
                let current = self.merge.current();
                self.merge.repeats()
                    || current.key()[..Wrapped::parse(current.value()).group] == self.prefix
            }
        }
    }

    #[cold]
    fn note_heavy_key(&mut self, weight: u64) {
        let mut key = self.shuffle.record_type.key.text(&self.first_key);
        key.truncate(HeaviestKeys::SHOWN_BYTES);
        self.heaviest.merge(HeaviestKeys(vec![(show(key), weight)]));
        self.bar = self.heaviest.bar();
    }

    /// Counts what was left unread, and reports a spill that could not be read.
    pub fn finish(mut self) -> Result<(Tally, HeaviestKeys)> {
        while self.next_group() {}
        self.merge
            .failure
            .map_or(Ok((self.tally, self.heaviest)), Err)
    }
}
