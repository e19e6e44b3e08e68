//! How a job orders, groups and partitions its keys.
//!
//! There are no comparators. A job's order is a *sort key*, made once per record, whose byte order is the job's
//! order; a group's key is a prefix of it. So every order is total, and a group is always one unbroken stretch.

use std::sync::Arc;

use super::Kind;
use crate::base::error::Result;

/// Appends a key's sort key, or a part of it.
pub type KeyEncoder = Arc<dyn Fn(&[u8], &mut Vec<u8>) + Send + Sync>;

/// Gives a key's reducer, out of so many.
pub type Partitioner = Arc<dyn Fn(&[u8], usize) -> Result<usize> + Send + Sync>;

#[derive(Clone, Default)]
pub struct Order {
    /// Keys that agree in this part form one group. No such part may be a prefix of another.
    pub group: Option<KeyEncoder>,
    /// The order within a group; without `group`, the whole order. By default the key's own.
    pub within: Option<KeyEncoder>,
    /// The old API's rule: a group is a stretch of identical keys, whichever others compare equal to them.
    pub groups_identical_keys: bool,
}

impl Order {
    /// Whether a key of this kind is its own sort key.
    pub fn is_plain(&self, kind: Kind) -> bool {
        self.group.is_none() && self.within.is_none() && kind.orders_as_bytes()
    }

    /// Replaces `out` with the sort key, and returns the length of the part that decides the group.
    pub fn sort_key(&self, kind: Kind, key: &[u8], out: &mut Vec<u8>) -> usize {
        out.clear();
        let group = self.group.as_ref().map(|group| {
            group(key, out);
            out.len()
        });
        match &self.within {
            Some(within) => within(key, out),
            None => kind.put_sort_key(key, out),
        }
        group.unwrap_or(out.len())
    }
}

/// Hadoop's `HashPartitioner`.
#[inline]
pub fn hash_partition(hash: i32, reducers: usize) -> usize {
    ((hash & i32::MAX) as u32 % reducers as u32) as usize
}

/// Appends bytes so that they keep their order when more follows, and when every byte is inverted.
#[inline]
pub fn escape_into(bytes: &[u8], out: &mut Vec<u8>) {
    if bytes.contains(&0) {
        bytes
            .iter()
            .for_each(|&byte| out.extend_from_slice(&[byte, 0xff][..1 + usize::from(byte == 0)]));
    } else {
        out.extend_from_slice(bytes);
    }
    out.extend_from_slice(&[0, 0]);
}
