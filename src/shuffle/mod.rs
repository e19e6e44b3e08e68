//! Sorts map output and hands it to reducers as groups.
//!
//! ```text
//! batch ─ sort in cache ─▶ run (memory, or disk when the budget is spent) ─┐
//! batch ─ sort in cache ─▶ run ────────────────────────────────────────────┼─ merge, a key range per lane ─▶ groups
//! fold table ─ flush ─ sort ─▶ run ────────────────────────────────────────┘
//! ```
//!
//! Equal keys leave in run order. Runs are ordered by map task and then by position in the split, so neither
//! threads nor memory change the result. Hadoop has no rule for ties; we need one so that replay is exact.

mod collect;
pub mod fold;
mod groups;
mod merge;
mod run;
mod sort;
mod sorted;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

pub use collect::Collector;
pub use groups::{Groups, Heaviest};
pub use run::Run;
pub use sorted::{Sorted, Stretch};

use crate::error::{Cause, Error, Result, quote};
use crate::event::Events;
use crate::memory::Budget;
use crate::record::{Kinds, Order, Partitioner, hash_partition};

/// What all the runs of one job have in common.
#[derive(Clone)]
pub struct Shuffle {
    pub kinds: Kinds,
    pub order: Order,
    /// By default Hadoop's hash.
    pub partitioner: Option<Partitioner>,
    pub partitions: usize,
    pub budget: Budget,
    /// Each lane's working room.
    pub room: usize,
    pub scratch: PathBuf,
    pub events: Events,
    pub spilled_records: Arc<AtomicU64>,
}

impl Shuffle {
    /// The same shuffle for another number of reducers.
    pub fn with_partitions(&self, partitions: usize) -> Self {
        Self { partitions, spilled_records: Arc::default(), ..self.clone() }
    }

    /// Whether records are stored under a sort key, with their own key moved into the value.
    fn is_wrapped(&self) -> bool {
        !self.order.is_plain(self.kinds.0)
    }

    #[inline]
    pub fn partition_of(&self, key: &[u8]) -> Result<usize> {
        let Some(partitioner) = &self.partitioner else {
            return Ok(hash_partition(self.kinds.0.hash(key), self.partitions));
        };
        match partitioner(key, self.partitions)? {
            partition if partition < self.partitions => Ok(partition),
            partition => {
                let (key, last) = (quote(self.kinds.0.text(key)), self.partitions - 1);
                let message =
                    format!("the partitioner sends the key {key} to reducer {partition}, but the last is {last}");
                Err(Error::new(Cause::TaskFailed, message).advise("take the result modulo the number of reducers"))
            }
        }
    }
}

/// The value of a record that is stored under a sort key.
struct Wrapped<'a> {
    /// How much of the sort key decides the group.
    group: usize,
    key: &'a [u8],
    value: &'a [u8],
}

impl<'a> Wrapped<'a> {
    fn lengths(group: usize, key: &[u8]) -> [u8; 8] {
        (group as u64 | (key.len() as u64) << 32).to_le_bytes()
    }

    #[inline]
    fn parse(stored: &'a [u8]) -> Self {
        let (lengths, rest) = stored.split_first_chunk().unwrap_or((&[0; 8], &[]));
        let lengths = u64::from_le_bytes(*lengths);
        let (key, value) = rest.split_at((lengths >> 32) as usize);
        Self { group: lengths as u32 as usize, key, value }
    }
}

/// The length of the common prefix of two keys that are known to agree up to `from`.
#[inline(always)]
fn common_prefix(a: &[u8], b: &[u8], mut from: usize) -> usize {
    let shorter = a.len().min(b.len());
    while from < shorter {
        let difference = crate::sys::padded_prefix(&a[from..]) ^ crate::sys::padded_prefix(&b[from..]);
        if difference != 0 {
            return shorter.min(from + difference.trailing_zeros() as usize / 8);
        }
        from += 16;
    }
    shorter
}
