//! Reads the numbers with which `Labels.java` ends each key of a studied job.

use std::sync::Arc;

use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;
use crate::hadoop::record::{Partitioner, object};

/// The other numbers of reducers for which a label has a partition, as in `Labels.java`.
const OTHER_COUNTS: [usize; 4] = [2, 3, 5, 7];
const NEGATIVE: u8 = 254;
const UNKNOWN: u8 = 255;

/// The numbers that stand between a stored key and its text.
#[derive(Default)]
struct KeyNumbers {
    hash: i32,
    /// The partition under the job's own number of reducers.
    partition: u32,
    other_partitions: [u8; OTHER_COUNTS.len()],
}

impl KeyNumbers {
    fn of(key: &[u8]) -> Self {
        let numbers = object::before_text(key).last_chunk::<12>();
        let Some((&[hash, partition, others], _)) = numbers.map(|bytes| bytes.as_chunks()) else {
            return Self::default();
        };
        Self {
            hash: i32::from_le_bytes(hash),
            partition: u32::from_le_bytes(partition),
            other_partitions: others,
        }
    }
}

/// What the key's own class has written.
pub fn stored_key(key: &[u8]) -> &[u8] {
    let numbered = object::before_text(key).split_last_chunk::<12>();
    numbered.map_or(&[], |(stored, _)| stored)
}

/// What the value's own class has written. `Layout.java` puts two numbers before it.
pub fn stored_value(value: &[u8]) -> &[u8] {
    let numbered = object::before_text(value).split_first_chunk::<8>();
    numbered.map_or(&[], |(_, stored)| stored)
}

/// The `hashCode` of the object that was emitted.
pub fn hash_of(key: &[u8]) -> i32 {
    KeyNumbers::of(key).hash
}

/// A partitioner that repeats what the job's own has said when each key was emitted.
pub fn partitioner(own_reducers: usize) -> Partitioner {
    Arc::new(move |key, reducers| {
        let numbers = KeyNumbers::of(key);
        if reducers == own_reducers {
            return Ok(numbers.partition as usize);
        }
        let place = OTHER_COUNTS.iter().position(|count| *count == reducers);
        other_partition(place.map_or(UNKNOWN, |place| numbers.other_partitions[place]))
    })
}

fn other_partition(label: u8) -> Result<usize> {
    match label {
        NEGATIVE => {
            let error = Error::new(Cause::TaskFailed, "the partitioner gives a negative number");
            Err(error.with_how(How::NegativePartition))
        }
        UNKNOWN => Err(Error::new(
            Cause::TaskFailed,
            "the partitioner does not work for this number of reducers",
        )),
        partition => Ok(partition.into()),
    }
}
