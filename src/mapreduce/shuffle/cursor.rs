//! Walks over the records of one run.

use std::borrow::Cow;
use std::ops::Range;

use super::run::Run;
use crate::base::error::Result;
use crate::base::sys;
use crate::hadoop::record::Layout;

/// Every read is long enough to complete a record's header.
const MIN_READ_BYTES: usize = 16;
const CACHE_LINE: usize = 64;

/// A position in a span of a run. It reads in place, or through a buffer if the run is on disk.
pub struct Cursor<'a> {
    run: &'a Run,
    /// The whole span of a run in memory, or the buffered bytes of a run on disk.
    data: Cow<'a, [u8]>,
    /// The current record, which lies wholly in `data`. It is empty before the first step.
    record: Layout,
    /// Where the current record's header starts in `data`.
    record_start: usize,
    /// The bytes of the run that follow `data`. There are none if the run is in memory.
    unread: Range<u64>,
    /// The usual size of the buffer. It grows for a record that is larger.
    buffer_bytes: usize,
}

impl<'a> Cursor<'a> {
    /// Stands before the first record. The span must start and end between records.
    pub fn new(run: &'a Run, span: Range<u64>, buffer_bytes: usize) -> Self {
        debug_assert!(span.start <= span.end && span.end <= run.length);
        let mut unread = span;
        let mut data = Cow::Owned(Vec::new());
        if let Some(bytes) = run.in_memory() {
            data = Cow::Borrowed(&bytes[unread.start as usize..unread.end as usize]);
            unread.start = unread.end;
        }
        Self {
            run,
            data,
            record: Layout::default(),
            record_start: 0,
            unread,
            buffer_bytes,
        }
    }

    /// The size of the records after the current one.
    pub fn bytes_left(&self) -> u64 {
        let buffered = self.data.len() - self.record.end;
        buffered as u64 + (self.unread.end - self.unread.start)
    }

    #[inline(always)]
    pub fn key(&self) -> &[u8] {
        &self.data[self.record.key()]
    }

    #[inline(always)]
    pub fn value(&self) -> &[u8] {
        &self.data[self.record.value()]
    }

    /// The record with its header.
    pub fn whole(&self) -> &[u8] {
        &self.data[self.record_start..self.record.end]
    }

    /// The key of the next record, if that is at hand without a read.
    #[inline(always)]
    pub fn next_key(&self) -> Option<&[u8]> {
        self.data
            .get(Layout::at(&self.data, self.record.end)?.key())
    }

    /// The previous key, given the place that the latest [`Self::step`] returned.
    #[inline(always)]
    pub fn previous_key(&self, place: Range<usize>) -> &[u8] {
        &self.data[place]
    }

    /// Asks for the records that come soon. A merge reads more runs than the processor can follow.
    #[inline(always)]
    pub fn prefetch(&self) {
        let next = self.data.as_ptr().wrapping_add(self.record.end);
        sys::prefetch(next.wrapping_add(2 * CACHE_LINE));
        sys::prefetch(next.wrapping_add(3 * CACHE_LINE));
    }

    /// Moves to the next record, and returns where the previous key now lies. `None` at the end.
    #[inline(always)]
    pub fn step(&mut self) -> Result<Option<Range<usize>>> {
        loop {
            match Layout::at(&self.data, self.record.end) {
                Some(next) if next.end <= self.data.len() => {
                    self.record_start = self.record.end;
                    let previous = std::mem::replace(&mut self.record, next);
                    return Ok(Some(previous.key()));
                }
                _ if self.unread.is_empty() => {
                    debug_assert_eq!(self.bytes_left(), 0, "the span ends inside a record");
                    return Ok(None);
                }
                cut_record => {
                    let missing = cut_record.map_or(0, |next| next.end - self.data.len());
                    self.refill(missing)?;
                }
            }
        }
    }

    /// Reads at least `missing` more bytes. Two things move to the front of the buffer and stay:
    /// the current key, which the merge compares with the next, and the start of the next record.
    #[cold]
    fn refill(&mut self, missing: usize) -> Result<()> {
        let buffer = self.data.to_mut();
        let key_length = self.record.key().len();
        let kept = key_length + buffer.len() - self.record.end;
        buffer.copy_within(self.record.key(), 0);
        buffer.copy_within(self.record.end.., key_length);
        self.record = Layout {
            key: 0,
            value: key_length,
            end: key_length,
        };

        let free = self.buffer_bytes.saturating_sub(kept);
        let wanted = free.max(missing).max(MIN_READ_BYTES);
        let read = (wanted as u64).min(self.unread.end - self.unread.start);
        let length = kept + read as usize;
        buffer.reserve_exact(length.saturating_sub(buffer.len()));
        buffer.resize(length, 0);
        self.run.read(self.unread.start, &mut buffer[kept..])?;
        self.unread.start += read;
        Ok(())
    }
}
