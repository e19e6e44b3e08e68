//! How a job states the order of its keys.

use std::sync::Arc;

use super::datum::Datum;
use crate::hadoop::record::KeyEncoder;

/// Builds the order of a key from its fields, the most significant first.
pub struct SortKey<'a> {
    /// The shuffle compares these bytes in place of the key.
    bytes: &'a mut Vec<u8>,
}

impl SortKey<'_> {
    /// Adds a field that sorts from least to greatest.
    #[inline]
    pub fn rising<T: Datum>(&mut self, field: T::Ref<'_>) {
        T::encode(field, |payload| T::KIND.put_sort_key(payload, self.bytes));
    }

    /// Adds a field that sorts from greatest to least.
    #[inline]
    pub fn falling<T: Datum>(&mut self, field: T::Ref<'_>) {
        let start = self.bytes.len();
        self.rising::<T>(field);
        // Inverting every bit reverses the order.
        for byte in &mut self.bytes[start..] {
            *byte = !*byte;
        }
    }
}

/// Wraps a job's closure as the function that the shuffle calls on a key's bytes.
pub(super) fn key_encoder<K: Datum>(
    build: impl Fn(K::Ref<'_>, &mut SortKey) + Send + Sync + 'static,
) -> KeyEncoder {
    Arc::new(move |key, bytes| build(K::decode(key), &mut SortKey { bytes }))
}
