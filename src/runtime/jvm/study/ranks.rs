//! Lets `mr` sort keys that only a comparator in the JVM can compare.
//!
//! The JVM sorts the distinct keys once, and numbers them. Those numbers are then the sort keys.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::base::error::Result;
use crate::hadoop::record::{Order, put_record};
use crate::mapreduce::task::Attempt;
use crate::runtime::jvm::attempt::JvmAttempt;
use crate::runtime::jvm::wire::{Message, Tag, out_of_step};

/// Where a key stands in the job's order. Keys that compare equal have the same rank.
#[derive(Clone, Copy, Default)]
struct KeyRank {
    rank: u64,
    group: u64,
}

/// The places of some keys.
#[derive(Default)]
pub struct KeyRanks {
    by_key: HashMap<Vec<u8>, KeyRank>,
}

impl KeyRanks {
    /// Has the JVM sort these keys. `RankCall.java` is the other side.
    pub fn ask(keys: &[&[u8]], in_jvm: &mut JvmAttempt, attempt: &mut Attempt) -> Result<Self> {
        let mut seen = HashSet::new();
        let mut distinct = keys.to_vec();
        distinct.retain(|key| seen.insert(*key));
        let mut records = Vec::new();
        for (number, key) in distinct.iter().enumerate() {
            let partition_and_number = (number as u64) << u32::BITS;
            put_record(&mut records, key, &partition_and_number.to_le_bytes());
        }

        let mut answer = in_jvm.ask(&Message::new(Tag::Rank).bytes(records), attempt)?;
        let mut by_key = HashMap::new();
        for _ in 0..distinct.len() {
            let key = distinct.get(answer.number()? as usize);
            let place = KeyRank {
                rank: answer.number()?,
                group: answer.number()?,
            };
            by_key.insert(key.ok_or_else(out_of_step)?.to_vec(), place);
        }
        Ok(Self { by_key })
    }

    pub fn key_count(&self) -> usize {
        self.by_key.len()
    }

    pub fn covers(&self, keys: &[&[u8]]) -> bool {
        keys.iter().all(|key| self.by_key.contains_key(*key))
    }

    pub fn order(self: Arc<Self>) -> Order {
        let for_groups = Arc::clone(&self);
        Order {
            group: Some(Arc::new(move |key, out| {
                out.extend(for_groups.place_of(key).group.to_be_bytes());
            })),
            within: Some(Arc::new(move |key, out| {
                out.extend(self.place_of(key).rank.to_be_bytes());
            })),
            ..Order::default()
        }
    }

    fn place_of(&self, key: &[u8]) -> KeyRank {
        self.by_key.get(key).copied().unwrap_or_default()
    }
}
