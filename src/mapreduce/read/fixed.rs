//! Input that needs no parsing: rows of one length, and bare row numbers.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::chunk::{Chunk, Form, RecordReader, top_up};
use super::stream::FileStream;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::hadoop::record::{Kind, RecordType, number};
use crate::mapreduce::split::FileRange;

const MAX_NUMBERS_IN_CHUNK: usize = 4096;

/// Reads rows of one length. A row belongs to the range that holds its first byte.
pub struct FixedReader {
    stream: FileStream,
    key: usize,
    value: usize,
    unread: Range<u64>,
}

impl FixedReader {
    pub fn open(
        range: &FileRange,
        key: usize,
        value: usize,
        bytes_read: &Arc<AtomicU64>,
    ) -> Result<Self> {
        let row = (key + value) as u64;
        let size = range.file.size;
        let unread = range.start.next_multiple_of(row)..range.end().next_multiple_of(row);
        if unread.end > size && !unread.is_empty() {
            let path = show_path(&range.file.path);
            let start = size - size % row;
            let message = format!(
                "{path} ends inside a row: the one at byte {start} has {} of {row} bytes",
                size % row
            );
            return Err(Error::new(Cause::BadInput, message)
                .advise(format!("this job reads whole rows of {row} bytes")));
        }
        Ok(Self {
            stream: FileStream::open(&range.file, unread.start, bytes_read)?,
            key,
            value,
            unread,
        })
    }
}

impl RecordReader for FixedReader {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<bool> {
        let max = Chunk::BYTES.next_multiple_of(self.key + self.value) as u64;
        let wanted = max.min(self.unread.end - self.unread.start) as usize;
        let mut filled = 0;
        top_up(&mut self.stream, &mut chunk.buffer, &mut filled, wanted)
            .at("read", &chunk.range.file.path)?;
        chunk.form = Form::Fixed {
            key: self.key,
            value: self.value,
        };
        chunk.filled = 0..filled;
        chunk.offset = self.unread.start;
        self.unread.start += filled as u64;
        Ok(filled > 0)
    }
}

/// The numbers that are still to be handed out.
pub struct RowNumbers {
    unread: Range<u64>,
}

impl RowNumbers {
    pub fn new(range: &FileRange) -> Self {
        Self {
            unread: range.start..range.end(),
        }
    }
}

impl RecordReader for RowNumbers {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<bool> {
        let batch = chunk.start_records(RecordType::new(Kind::Long, Kind::Null));
        for row in self.unread.by_ref().take(MAX_NUMBERS_IN_CHUNK) {
            batch.push(&number::encode::<8>(row as i64), &[]);
        }
        Ok(!batch.is_empty())
    }
}
