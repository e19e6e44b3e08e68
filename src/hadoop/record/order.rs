//! How a job orders, groups and partitions its keys.
//!
//! In `mr` itself there are no comparators. Each record gets a *sort key*, whose byte order is the job's order,
//! and a prefix of it decides the group. So every order is total, and a group is never broken up.

use std::sync::Arc;

use super::kind::Kind;
use crate::base::error::Result;

/// Appends a key's sort key, or a part of it.
pub type KeyEncoder = Arc<dyn Fn(&[u8], &mut Vec<u8>) + Send + Sync>;

/// Gives a key's reducer, out of so many.
pub type Partitioner = Arc<dyn Fn(&[u8], usize) -> Result<usize> + Send + Sync>;

/// A job's order and grouping. The default sorts and groups by the key itself.
#[derive(Clone, Default)]
pub struct Order {
    /// Keys that agree in this part form one group. No such part may be a prefix of another.
    pub group: Option<KeyEncoder>,
    /// Set if `group` just copies so many bytes from the start of the key.
    pub group_width: Option<usize>,
    /// The order within a group; without `group`, the whole order. By default the key's own.
    pub within: Option<KeyEncoder>,
    /// The old API's rule: only identical keys form a group, even if others compare equal.
    pub groups_identical_keys: bool,
    pub prepared: Prepared,
}

/// Tells which different keys belong together, as those of a secondary sort do.
#[derive(Clone)]
pub struct Grouping {
    /// Appends bytes that are the same for all the keys of a group, and for no other.
    pub encode: KeyEncoder,
    /// Whether those bytes are a text that names the group.
    pub is_text: bool,
}

/// How much of the shuffle's work the job's own code has done before its records arrive.
///
/// A Java job's partitioner and comparator cannot leave the JVM, so they are applied there.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Prepared {
    #[default]
    Nothing,
    /// Each value starts with its record's partition, as a little-endian `u32`.
    Partitioned,
    /// As `Partitioned`, and each batch is sorted in an order that only the job's code knows. That
    /// code merges the runs too.
    Sorted,
}

impl Prepared {
    /// The partition that a prepared record's value starts with.
    #[inline(always)]
    pub fn partition_in(value: &[u8]) -> usize {
        value
            .first_chunk()
            .map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize)
    }
}

impl Order {
    /// Whether a key of this kind is its own sort key.
    pub fn is_plain(&self, kind: Kind) -> bool {
        let groups_by_start = self.group.is_none() || self.group_width.is_some();
        groups_by_start && self.within.is_none() && kind.orders_as_bytes()
    }

    /// Replaces `out` with the sort key, and returns the length of the part that decides the group.
    pub fn sort_key(&self, kind: Kind, key: &[u8], out: &mut Vec<u8>) -> usize {
        out.clear();
        let mut group_length = None;
        if let Some(group) = &self.group {
            group(key, out);
            group_length = Some(out.len());
        }
        match &self.within {
            Some(within) => within(key, out),
            None => kind.put_sort_key(key, out),
        }
        group_length.unwrap_or(out.len())
    }
}

/// Hadoop's `HashPartitioner`.
#[inline]
pub fn hash_partition(hash: i32, reducers: usize) -> usize {
    ((hash & i32::MAX) as u32 % reducers as u32) as usize
}
