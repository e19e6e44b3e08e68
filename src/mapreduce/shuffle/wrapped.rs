//! How a record is stored when its key is not its own sort key.
//!
//! The sort and the merge only ever compare bytes. A job with an order of its own therefore stores
//! each record under its sort key, and moves the real key into the value:
//!
//! ```text
//! key:   │ sort key │
//! value: │ group length, 4 bytes │ key length, 4 bytes │ key │ value │
//! ```

/// The value of a record that is stored under a sort key.
pub struct Wrapped<'a> {
    /// How many bytes at the start of the sort key decide the group.
    pub group_length: usize,
    pub key: &'a [u8],
    pub value: &'a [u8],
}

impl<'a> Wrapped<'a> {
    /// The bytes that stand before the key.
    pub fn lengths(group_length: usize, key: &[u8]) -> [u8; 8] {
        (group_length as u64 | (key.len() as u64) << u32::BITS).to_le_bytes()
    }

    #[inline]
    pub fn parse(stored: &'a [u8]) -> Self {
        debug_assert!(stored.len() >= 8, "a wrapped value starts with its lengths");
        let (lengths, rest) = stored.split_first_chunk().unwrap_or((&[0; 8], &[]));
        let lengths = u64::from_le_bytes(*lengths);
        let (key, value) = rest.split_at((lengths >> u32::BITS) as usize);
        Self {
            group_length: lengths as u32 as usize,
            key,
            value,
        }
    }
}
