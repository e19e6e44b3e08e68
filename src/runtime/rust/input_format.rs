//! Input formats that a job brings itself.

use std::io::{self, BufRead, BufReader};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use super::datum::{Datum, record_type};
use crate::base::error::{At, Result};
use crate::base::units::KIB;
use crate::hadoop::record::Batch;
use crate::mapreduce::read::{Chunk, FileFormat, FileStream, RecordReader};

const READ_BUFFER_BYTES: usize = 64 * KIB;

/// A job's own input format.
pub trait InputFormat: Send + Sync + 'static {
    /// The type of its keys.
    type Key: Datum;
    /// The type of its values.
    type Value: Datum;
    /// What it remembers within one split.
    type State: Send;

    /// Starts on a split, whose bytes in the file are `range`. `file` stands at the start of the
    /// range, and goes on past its end so that the last record can be finished.
    fn open(&self, file: &mut dyn BufRead, range: Range<u64>) -> io::Result<Self::State>;

    /// Reads a record or a few. Returns false when the split has no more.
    fn read(
        &self,
        state: &mut Self::State,
        file: &mut dyn BufRead,
        out: &mut Records<Self::Key, Self::Value>,
    ) -> io::Result<bool>;
}

/// Takes the records that an [`InputFormat`] reads.
pub struct Records<'a, K, V> {
    batch: &'a mut Batch,
    types: PhantomData<(K, V)>,
}

impl<K: Datum, V: Datum> Records<'_, K, V> {
    /// Adds one record.
    pub fn push(&mut self, key: K::Ref<'_>, value: V::Ref<'_>) {
        K::encode(key, |key| {
            V::encode(value, |value| self.batch.push(key, value))
        });
    }
}

/// Reads one range of a file with a job's own format.
struct CustomReader<F: InputFormat> {
    format: Arc<F>,
    file: BufReader<FileStream>,
    /// The format's state, until it has read its last record.
    state: Option<F::State>,
}

impl<F: InputFormat> RecordReader for CustomReader<F> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<bool> {
        chunk.start_records(record_type::<F::Key, F::Value>());
        while !chunk.batch.is_full()
            && let Some(state) = &mut self.state
        {
            let mut records = Records {
                batch: &mut chunk.batch,
                types: PhantomData,
            };
            let outcome = self.format.read(state, &mut self.file, &mut records);
            let has_more = outcome.at("read", &chunk.range.file.path)?;
            if !has_more {
                self.state = None;
            }
        }
        Ok(!chunk.batch.is_empty())
    }
}

/// Wraps a job's format as one that the engine can open on any range.
pub(super) fn file_format(format: impl InputFormat) -> FileFormat {
    let format = Arc::new(format);
    FileFormat::Custom(Arc::new(move |range, reader| {
        let stream = FileStream::open(&range.file, range.start, &reader.bytes_read)?;
        let mut file = BufReader::with_capacity(READ_BUFFER_BYTES, stream);
        let opened = format.open(&mut file, range.start..range.end());
        let state = opened.at("read", &range.file.path)?;
        Ok(Box::new(CustomReader {
            format: Arc::clone(&format),
            file,
            state: Some(state),
        }))
    }))
}
