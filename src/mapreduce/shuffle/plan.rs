//! What all the runs of one job have in common: how keys are partitioned and ordered, and where
//! runs may be kept.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::cancel::Cancel;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::failure::{How, Role};
use crate::base::memory::{Budget, Resources};
use crate::base::parallel::guarded;
use crate::base::text::quote;
use crate::base::units::MIB;
use crate::hadoop::record::{Batch, Order, Partitioner, RecordType, hash_partition};

/// Larger batches fall out of the cache while they are sorted. Smaller ones make more runs to
/// merge.
const MAX_BATCH_BYTES: usize = 24 * MIB;

/// The rules and the room of one job's shuffle.
#[derive(Clone)]
pub struct Shuffle {
    /// The classes of every record in it.
    pub record_type: RecordType,
    pub order: Order,
    /// Without one, Hadoop's hash of the key picks the partition.
    pub partitioner: Option<Partitioner>,
    /// At least 1.
    pub partitions: usize,
    /// The memory for finished runs. A run that does not fit goes to a file in `scratch`.
    pub budget: Budget,
    /// The bytes that each worker may use for its batch or its merge buffers.
    pub room: usize,
    pub scratch: PathBuf,
    pub reporter: Reporter,
    pub cancel: Cancel,
    /// How many records have been written to `scratch`.
    pub spilled: Arc<AtomicU64>,
}

impl Shuffle {
    /// The same shuffle for another number of reducers.
    pub fn with_partitions(&self, partitions: usize) -> Self {
        Self {
            partitions,
            spilled: Arc::default(),
            ..self.clone()
        }
    }

    /// A shuffle that sorts by `order`, and has a single partition.
    pub fn unpartitioned_in(&self, order: Order) -> Self {
        Self {
            order,
            ..self.with_partitions(1)
        }
    }

    /// How many bytes of records make one run.
    pub fn batch_bytes(&self) -> usize {
        (self.room / 2).min(MAX_BATCH_BYTES)
    }

    /// How much output a worker may hold while it waits for its turn to write.
    pub fn segment_bytes(&self) -> usize {
        Resources::segment_bytes(self.room)
    }

    pub fn spilled_records(&self) -> u64 {
        self.spilled.load(Ordering::Relaxed)
    }

    /// Whether records are stored under a sort key, with their own key moved into the value.
    pub(super) fn is_wrapped(&self) -> bool {
        !self.order.is_plain(self.record_type.key)
    }

    /// Fails unless the batch's records are of the classes that the job declares.
    pub fn check_classes(&self, batch: &Batch) -> Result<()> {
        if batch.is_empty() || batch.record_type == self.record_type {
            return Ok(());
        }
        let message = format!(
            "the map output is {}, but the job declares {}",
            batch.record_type, self.record_type
        );
        Err(Error::new(Cause::BadSetting, message)
            .with_how(How::WrongClasses)
            .advise("name the classes: mapreduce.map.output.key.class and .value.class, or sort's -outKey and -outValue"))
    }

    /// The partition, and so the reducer, of a key. A failure of the job's partitioner names the
    /// key.
    pub fn partition_of(&self, key: &[u8]) -> Result<usize> {
        if self.partitions == 1 {
            return Ok(0);
        }
        guarded(|| self.unguarded_partition_of(key))
            .map_err(|error| self.blame(Role::Partitioner, key, error))
    }

    /// The same, for a caller that guards a whole batch against a panic.
    #[inline]
    pub(super) fn unguarded_partition_of(&self, key: &[u8]) -> Result<usize> {
        let Some(partitioner) = &self.partitioner else {
            return Ok(hash_partition(
                self.record_type.key.hash(key),
                self.partitions,
            ));
        };
        let partition = partitioner(key, self.partitions)?;
        if partition >= self.partitions {
            return Err(no_such_partition(partition, self.partitions));
        }
        Ok(partition)
    }

    /// Replaces `out` with a key's sort key. A failure of the job's code names the key.
    pub fn sort_key_of(&self, key: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let made = guarded(|| Ok(self.order.sort_key(self.record_type.key, key, out)));
        made.map_err(|error| self.blame(Role::KeyOrder, key, error))?;
        Ok(())
    }

    #[cold]
    fn blame(&self, role: Role, key: &[u8], error: Error) -> Error {
        let key = quote(self.record_type.key.text(key));
        error
            .in_role(role)
            .detail(format!("in the {}, at the key {key}", role.name()))
    }
}

#[cold]
fn no_such_partition(partition: usize, partitions: usize) -> Error {
    let message = format!(
        "the partitioner sends a key to reducer {partition}, but the last is {}",
        partitions - 1
    );
    Error::new(Cause::TaskFailed, message).advise("take the result modulo the number of reducers")
}
