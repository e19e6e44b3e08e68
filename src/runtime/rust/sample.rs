//! Lets a job's planning step read typed records before any map runs.

use super::block::Block;
use super::datum::{Datum, record_type};
use crate::base::error::Result;
use crate::mapreduce::job::Planning;

impl Planning<'_> {
    /// Calls `each` with the first `max` records of a split. Splits are numbered in listing order.
    pub fn sample<K: Datum, V: Datum>(
        &self,
        split: usize,
        max: usize,
        mut each: impl FnMut(K::Ref<'_>, V::Ref<'_>),
    ) -> Result<()> {
        let mut left = max;
        for range in &self.splits[split].ranges {
            self.reader.read(range, |chunk| {
                assert_eq!(
                    chunk.record_type(),
                    record_type::<K, V>(),
                    "the sample's types must be the input's"
                );
                Block::<K, V>::new(chunk).for_each(|key, value| {
                    if left > 0 {
                        left -= 1;
                        each(key, value);
                    }
                });
                Ok(left > 0)
            })?;
        }
        Ok(())
    }
}
