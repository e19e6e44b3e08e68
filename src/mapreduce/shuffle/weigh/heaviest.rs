//! The list of the heaviest keys. The names of the fields are a stored format.

use serde::{Deserialize, Serialize};

/// The keys with the most records and those with the most bytes, in the order of their records.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HeaviestKeys {
    pub keys: Vec<HeavyKey>,
    /// Whether the figures come from a sample of the records.
    pub is_estimate: bool,
}

/// What the maps emitted for one key or group, and for one reducer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeavyKey {
    /// The key's text. For a group it is what its keys start with, or else one of them.
    pub key: String,
    /// Whether it stands for several different keys.
    pub is_group: bool,
    pub reducer: usize,
    pub records: u64,
    pub bytes: u64,
}
