//! Finds the keys that someone may have meant, when no map emits the key that they typed.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use crate::base::text::quote;

const MAX_NEAR_KEYS: usize = 12;

/// Case, spaces and punctuation seldom make a key longer by more than this.
const MAX_LENGTH_DIFFERENCE: usize = 6;

/// Keys that differ from the wanted one by case, spaces, punctuation or one slip, with their counts.
pub struct NearKeys<'a> {
    wanted: &'a [u8],
    wanted_bare: Vec<u8>,
    counts: BTreeMap<String, u64>,
}

impl<'a> NearKeys<'a> {
    pub fn new(wanted: &'a [u8]) -> Self {
        Self {
            wanted,
            wanted_bare: bare(wanted),
            counts: BTreeMap::new(),
        }
    }

    /// Counts an emitted key, if it is near the wanted one.
    pub fn consider(&mut self, key: &[u8]) {
        if !self.is_near(key) {
            return;
        }
        let shown = quote(key);
        if self.counts.len() < MAX_NEAR_KEYS || self.counts.contains_key(&shown) {
            *self.counts.entry(shown).or_default() += 1;
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (key, count) in other.counts {
            *self.counts.entry(key).or_default() += count;
        }
    }

    pub fn into_counts(self) -> BTreeMap<String, u64> {
        self.counts.into_iter().take(MAX_NEAR_KEYS).collect()
    }

    fn is_near(&self, key: &[u8]) -> bool {
        let wanted = self.wanted;
        if let Some([b'\t' | b',' | b' ' | b':', ..]) = key.strip_prefix(wanted) {
            // The wanted text is the key's first field.
            return true;
        }
        let length_difference = key.len().abs_diff(wanted.len());
        if length_difference <= MAX_LENGTH_DIFFERENCE && bare(key) == self.wanted_bare {
            return true;
        }
        // Nearly all short words are one slip from each other.
        wanted.len() > 3
            && length_difference <= 1
            && strsim::osa_distance(&key.to_str_lossy(), &wanted.to_str_lossy()) == 1
    }
}

/// A key without what people overlook.
fn bare(key: &[u8]) -> Vec<u8> {
    key.trim_with(|character| !character.is_alphanumeric())
        .to_lowercase()
}
