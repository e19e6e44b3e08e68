//! Adds up the weights of keys, and forgets the light ones when there are too many.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::heaviest::{HeaviestKeys, HeavyKey};
use crate::base::text::show;
use crate::hadoop::record::Weight;
use crate::mapreduce::shuffle::prefix::common_prefix;

/// The list has so many keys by records, and so many by bytes.
const MAX_LISTED_KEYS: usize = 10;
const MAX_ACCOUNTS: usize = 14_000;
/// So many accounts outlast a pruning by their records, and so many by their bytes.
const MAX_SPARED_ACCOUNTS: usize = 2000;
/// A key that a sample has met less often may have been met by chance.
const MIN_SAMPLES: u64 = 4;

/// What is known of one group in one partition.
pub(super) struct Account {
    pub partition: usize,
    /// The first and the last of its keys' texts, in the order of their bytes.
    pub least: Vec<u8>,
    pub greatest: Vec<u8>,
    /// Whether the texts name the group, and its keys have further fields.
    pub has_longer_keys: bool,
    pub weight: Weight,
}

impl Account {
    pub fn new(partition: usize, text: &[u8]) -> Self {
        Self {
            partition,
            least: text.to_vec(),
            greatest: text.to_vec(),
            has_longer_keys: false,
            weight: Weight::default(),
        }
    }

    pub fn add(&mut self, weight: Weight) {
        self.weight.records += weight.records;
        self.weight.bytes += weight.bytes;
        self.weight.samples += weight.samples;
    }

    pub fn include_text(&mut self, text: &[u8]) {
        if *text < *self.least {
            text.clone_into(&mut self.least);
        } else if *text > *self.greatest {
            text.clone_into(&mut self.greatest);
        }
    }

    fn is_trusted(&self) -> bool {
        self.weight.samples >= MIN_SAMPLES || self.weight.samples == self.weight.records
    }

    /// The whole fields that all the keys start with, such as `u7` for `u7\t10` and `u7\t12`.
    fn name(&self) -> Vec<u8> {
        if self.least == self.greatest {
            return self.least.clone();
        }
        let shared = &self.least[..common_prefix(&self.least, &self.greatest, 0)];
        let separators: [&[u8]; 3] = [b"\t", b",", b" ;:|#/_-."];
        let end = separators.iter().find_map(|set| shared.rfind_byteset(set));
        let Some(end @ 1..) = end else {
            return self.least.clone();
        };
        let mut name = shared[..end].to_vec();
        if name.starts_with(b"(") && !name.ends_with(b")") {
            name.push(b')');
        }
        name
    }
}

/// The weights of the keys of a task or of a job, each under the hash of its group.
#[derive(Default)]
pub struct KeyLedger {
    accounts: HashMap<u64, Account>,
    pub(super) is_estimate: bool,
}

impl KeyLedger {
    pub(super) fn entry(&mut self, hash: u64) -> Entry<'_, u64, Account> {
        if self.accounts.len() >= MAX_ACCOUNTS && !self.accounts.contains_key(&hash) {
            self.prune();
        }
        self.accounts.entry(hash)
    }

    pub fn merge(&mut self, other: Self) {
        if self.accounts.is_empty() {
            self.accounts = other.accounts;
        } else {
            for (hash, account) in other.accounts {
                self.merge_account(hash, account);
            }
        }
        self.is_estimate |= other.is_estimate;
    }

    fn merge_account(&mut self, hash: u64, account: Account) {
        match self.entry(hash) {
            Entry::Occupied(mut known) => {
                let known = known.get_mut();
                known.has_longer_keys |= account.has_longer_keys;
                known.add(account.weight);
                known.include_text(&account.least);
                known.include_text(&account.greatest);
            }
            Entry::Vacant(place) => {
                place.insert(account);
            }
        }
    }

    pub fn heaviest(&self) -> HeaviestKeys {
        let mut keys = Vec::new();
        for hash in self.leaders(MAX_LISTED_KEYS, Account::is_trusted) {
            let account = &self.accounts[&hash];
            keys.push(HeavyKey {
                key: show(account.name()),
                is_group: account.has_longer_keys || account.least != account.greatest,
                reducer: account.partition,
                records: account.weight.records,
                bytes: account.weight.bytes,
            });
        }
        keys.sort_by_key(|key| (Reverse(key.records), key.key.clone(), key.reducer));
        HeaviestKeys {
            keys,
            is_estimate: self.is_estimate,
        }
    }

    /// A key that is forgotten here may come again, and is then counted too low.
    fn prune(&mut self) {
        let spared = self.leaders(MAX_SPARED_ACCOUNTS, |_| true);
        self.accounts.retain(|hash, _| spared.contains(hash));
        self.is_estimate = true;
    }

    /// The `count` eligible accounts with the most records, and those with the most bytes.
    fn leaders(&self, count: usize, is_eligible: fn(&Account) -> bool) -> HashSet<u64> {
        let mut accounts: Vec<_> = self.accounts.iter().collect();
        accounts.retain(|(_, account)| is_eligible(account));
        let measures: [fn(Weight) -> u64; 2] = [|weight| weight.records, |weight| weight.bytes];
        let mut leaders = HashSet::default();
        for measure in measures {
            if accounts.len() > count {
                accounts.select_nth_unstable_by_key(count, |&(hash, account)| {
                    (Reverse(measure(account.weight)), &account.least, hash)
                });
            }
            for (hash, _) in accounts.iter().take(count) {
                leaders.insert(**hash);
            }
        }
        leaders
    }
}
