//! Records packed into one buffer, the unit in which they cross from phase to phase.
//!
//! A record is its key's length, its value's length, the key and the value: `(cat, 1)` as text is
//! `3 1 c a t 1`. If either length is 255 or more, the header is a byte 255 and two little-endian
//! `u32`s instead. Sorted runs use the same form.

use std::ops::Range;

use super::kind::RecordType;
use super::weigher::Weigher;
use crate::base::error::Result;
use crate::base::sys;
use crate::base::units::KIB;

/// The first byte of a long header.
const LONG: u8 = 255;
const SHORT_HEADER: usize = 2;
const LONG_HEADER: usize = 9;

/// Where a record's key and value start in its buffer, and where it ends.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    pub key: usize,
    pub value: usize,
    pub end: usize,
}

impl Layout {
    /// Reads the header at `start`; `None` if it is cut. The record itself may still run past the
    /// end.
    #[inline(always)]
    pub fn at(data: &[u8], start: usize) -> Option<Self> {
        let &[first, second] = data.get(start..)?.first_chunk()?;
        let mut key = start + SHORT_HEADER;
        let mut key_length = usize::from(first);
        let mut value_length = usize::from(second);
        if first == LONG {
            let lengths = u64::from_le_bytes(*data[start + 1..].first_chunk()?);
            key = start + LONG_HEADER;
            key_length = lengths as u32 as usize;
            value_length = (lengths >> u32::BITS) as usize;
        }
        Some(Self {
            key,
            value: key + key_length,
            end: key + key_length + value_length,
        })
    }

    #[inline(always)]
    pub fn key(self) -> Range<usize> {
        self.key..self.value
    }

    #[inline(always)]
    pub fn value(self) -> Range<usize> {
        self.value..self.end
    }
}

#[inline(always)]
fn put_header(out: &mut Vec<u8>, key_length: usize, value_length: usize) {
    if key_length.max(value_length) < usize::from(LONG) {
        out.extend_from_slice(&[key_length as u8, value_length as u8]);
    } else {
        out.push(LONG);
        out.extend_from_slice(&(key_length as u64 | (value_length as u64) << 32).to_le_bytes());
    }
}

/// Appends a record with its header.
#[inline(always)]
pub fn put_record(out: &mut Vec<u8>, key: &[u8], value: &[u8]) {
    put_header(out, key.len(), value.len());
    sys::append(out, key);
    sys::append(out, value);
}

/// Packed records of one type. It takes records even when it is full, so its owner must ask.
#[derive(Clone)]
pub struct Batch {
    pub record_type: RecordType,
    data: Vec<u8>,
    records: usize,
    limit: usize,
}

impl Batch {
    /// What sorting costs for each record beside its bytes, so that tiny records also fill a batch.
    const RECORD_OVERHEAD: usize = 32;

    /// A size that stays in cache, for sinks that pass records straight on.
    pub const SMALL: usize = 64 * KIB;

    pub fn new(record_type: RecordType, limit: usize) -> Self {
        Self {
            record_type,
            data: sys::huge_vec(limit + limit / 8),
            records: 0,
            limit,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, key: &[u8], value: &[u8]) {
        put_record(&mut self.data, key, value);
        self.records += 1;
    }

    /// Adds a record that two closures append in place, first its key and then its value.
    #[inline(always)]
    pub fn push_with(
        &mut self,
        put_key: impl FnOnce(&mut Vec<u8>),
        put_value: impl FnOnce(&mut Vec<u8>),
    ) -> Layout {
        let start = self.data.len();
        self.data.extend_from_slice(&[0; SHORT_HEADER]);
        put_key(&mut self.data);
        let value = self.data.len();
        put_value(&mut self.data);
        self.records += 1;
        let record = Layout {
            key: start + SHORT_HEADER,
            value,
            end: self.data.len(),
        };
        let key_length = record.value - record.key;
        let value_length = record.end - record.value;
        if key_length.max(value_length) < usize::from(LONG) {
            self.data[start..][..SHORT_HEADER]
                .copy_from_slice(&[key_length as u8, value_length as u8]);
            return record;
        }
        self.widen_header(start, key_length, value_length)
    }

    #[cold]
    fn widen_header(&mut self, start: usize, key_length: usize, value_length: usize) -> Layout {
        let mut header = Vec::new();
        put_header(&mut header, key_length, value_length);
        self.data.splice(start..start + SHORT_HEADER, header);
        Layout::at(&self.data, start).unwrap_or_default()
    }

    /// Adds another batch's records, and takes on its kinds.
    pub fn append(&mut self, other: &Self) {
        if !other.is_empty() {
            self.data.extend_from_slice(&other.data);
            self.records += other.records;
            self.record_type = other.record_type;
        }
    }

    /// Adds a record whose value is several slices, joined.
    #[inline]
    pub fn push_joined<const N: usize>(&mut self, key: &[u8], value: [&[u8]; N]) {
        let value_length = value.iter().map(|slice| slice.len()).sum();
        put_header(&mut self.data, key.len(), value_length);
        sys::append(&mut self.data, key);
        for slice in value {
            sys::append(&mut self.data, slice);
        }
        self.records += 1;
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.data.len() + self.records * Self::RECORD_OVERHEAD >= self.limit
    }

    /// The size at which it is full.
    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn len(&self) -> usize {
        self.records
    }

    pub fn is_empty(&self) -> bool {
        self.records == 0
    }

    pub fn data(&self) -> &[u8] {
        &self.data
    }

    /// For changing values in place.
    pub fn data_mut(&mut self) -> &mut [u8] {
        &mut self.data
    }

    pub fn clear(&mut self) {
        self.data.clear();
        self.records = 0;
    }

    /// The key and value of each record.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.layouts()
            .map(|record| (&self.data[record.key()], &self.data[record.value()]))
    }

    /// Where each record lies in [`Self::data`].
    #[inline]
    pub fn layouts(&self) -> impl Iterator<Item = Layout> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let record = Layout::at(&self.data, start)?;
            start = record.end;
            Some(record)
        })
    }
}

/// Takes a task's output: the shuffle, or a part file.
pub trait Sink: Send {
    /// An empty batch of the size that this sink likes.
    fn batch(&mut self, record_type: RecordType) -> Batch {
        Batch::new(record_type, Batch::SMALL)
    }

    /// Consumes the records in order and leaves `batch` empty, ready for reuse.
    fn accept(&mut self, batch: &mut Batch) -> Result<()>;

    /// Consumes the last records. The sink may keep the buffer for its next user.
    fn accept_last(&mut self, mut batch: Batch) -> Result<()> {
        self.accept(&mut batch)
    }

    /// What weighs the keys, if anything does. A mapper that asks for it must report its records
    /// to it, since the sink then stops doing so.
    fn weigher(&mut self) -> Option<&mut dyn Weigher> {
        None
    }
}

/// A closure that looks at each batch.
impl<F: FnMut(&Batch) -> Result<()> + Send> Sink for F {
    fn accept(&mut self, batch: &mut Batch) -> Result<()> {
        self(batch)?;
        batch.clear();
        Ok(())
    }
}
