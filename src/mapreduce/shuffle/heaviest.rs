//! Remembers the keys with the most values, which explain a slow reducer.

use serde::{Deserialize, Serialize};

use crate::base::text::show;

const MAX_KEYS: usize = 10;
const MAX_SHOWN_BYTES: usize = 200;

/// The keys with the most values, heaviest first. Each is its text and its number of values, which
/// is the form that the history stores.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct HeaviestKeys(pub Vec<(String, u64)>);

impl HeaviestKeys {
    /// Keeps the heaviest keys of both lists. Keys of equal weight are ordered by their text.
    pub fn merge(&mut self, Self(others): Self) {
        let Self(keys) = self;
        keys.extend(others);
        keys.sort_by(|(a, a_weight), (b, b_weight)| b_weight.cmp(a_weight).then_with(|| a.cmp(b)));
        keys.truncate(MAX_KEYS);
    }

    pub(super) fn add(&mut self, mut key_text: Vec<u8>, weight: u64) {
        key_text.truncate(MAX_SHOWN_BYTES);
        self.merge(Self(vec![(show(key_text), weight)]));
    }

    /// A key needs more values than this to be kept.
    pub(super) fn threshold(&self) -> u64 {
        let Self(keys) = self;
        keys.get(MAX_KEYS - 1).map_or(0, |(_, weight)| *weight)
    }
}
