//! How a record is stored when its key is not its own sort key.

/// The value of a record that is stored under a sort key.
pub struct Wrapped<'a> {
    /// How much of the sort key decides the group.
    pub group: usize,
    pub key: &'a [u8],
    pub value: &'a [u8],
}

impl<'a> Wrapped<'a> {
    pub fn lengths(group: usize, key: &[u8]) -> [u8; 8] {
        (group as u64 | (key.len() as u64) << 32).to_le_bytes()
    }

    #[inline]
    pub fn parse(stored: &'a [u8]) -> Self {
        let (lengths, rest) = stored.split_first_chunk().unwrap_or((&[0; 8], &[]));
        let lengths = u64::from_le_bytes(*lengths);
        let (key, value) = rest.split_at((lengths >> 32) as usize);
        Self {
            group: lengths as u32 as usize,
            key,
            value,
        }
    }
}
