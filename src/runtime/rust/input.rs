//! Where a job's records come from.

use std::io::{BufRead, BufReader};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use super::{Block, Datum, Raw, Reduced, Text, record_type};
use crate::base::error::{At, Result};
use crate::hadoop::record::RecordType;
use crate::hadoop::record::{Batch, Kind};
use crate::hadoop::seqfile;
use crate::mapreduce::job::{JobSpec, Planning};
use crate::mapreduce::read::{Chunk, FileFormat, FileStream, RecordReader, Rendering};
use crate::mapreduce::split::{Api, Method};

/// A job's input, with keys of type `K` and values of type `V`. Each path may be a file, a folder or a pattern.
#[must_use]
pub struct Input<K, V> {
    pub(super) spec: JobSpec,
    types: PhantomData<(K, V)>,
}

impl<K, V> Input<K, V> {
    fn new(
        paths: impl IntoIterator<Item: Into<String>>,
        method: Method,
        input_format: FileFormat,
    ) -> Self {
        let inputs = paths.into_iter().map(Into::into).collect();
        Self {
            spec: JobSpec {
                inputs,
                method,
                input_format,
                ..JobSpec::new(Api::New)
            },
            types: PhantomData,
        }
    }

    /// SequenceFiles of these classes, in any compression.
    pub fn sequence_files(paths: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::new(
            paths,
            Method::Files {
                floor: seqfile::SYNC_INTERVAL,
                codecs: false,
            },
            FileFormat::Sequence(Rendering::Typed),
        )
    }

    /// Makes one map for each file.
    pub fn whole_files(mut self) -> Self {
        self.spec.method = Method::WholeFiles;
        self
    }

    /// Packs many files into each map, as `CombineFileInputFormat` does.
    pub fn combined(mut self) -> Self {
        self.spec.method = Method::Combine;
        self
    }

    /// Replaces invalid UTF-8 in lines with U+FFFD, as a Java job does when it makes strings of them.
    pub fn repaired(mut self) -> Self {
        self.spec.repair_utf8 = true;
        self
    }

    /// Sorts the records, which must be of these classes, without looking at them.
    pub fn sorted_as(self, key: Kind, value: Kind) -> Reduced<Raw, Raw> {
        Reduced::new(JobSpec {
            input_type: RecordType::new(key, value),
            map_output_type: RecordType::new(key, value),
            output_type: RecordType::new(key, value),
            ..self.spec
        })
    }
}

impl Input<i64, Text> {
    /// Lines, each with its byte offset as the key. Compressed files are decoded by their extension.
    pub fn lines(paths: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::new(paths, Method::TEXT, FileFormat::Lines)
    }

    /// Lines as Hadoop's `multifilewc` reads them: a line belongs to the split that holds its first byte, a
    /// byte-order mark is kept, and the delimiter and length settings do not apply.
    pub fn bare_lines(paths: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::new(paths, Method::TEXT, FileFormat::BareLines)
    }
}

impl Input<Text, Text> {
    /// Lines cut at the first tab, as by `KeyValueTextInputFormat`.
    pub fn key_value_lines(paths: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::new(paths, Method::TEXT, FileFormat::KeyValue)
    }

    /// Rows of `key` bytes and then `value` bytes, with nothing between them.
    ///
    /// # Panics
    /// If a row would be empty.
    pub fn fixed_rows(
        paths: impl IntoIterator<Item: Into<String>>,
        key: usize,
        value: usize,
    ) -> Self {
        assert!(key + value > 0, "a row needs at least one byte");
        Self::new(
            paths,
            Method::Files {
                floor: 1,
                codecs: false,
            },
            FileFormat::Fixed { key, value },
        )
    }
}

impl Input<i64, ()> {
    /// The numbers below `rows`, shared among as many maps as the hint asks for. No file is read.
    pub fn row_numbers(rows: u64) -> Self {
        Self::new([""; 0], Method::Rows(rows), FileFormat::Rows)
    }
}

/// A job's own input format.
pub trait InputFormat: Send + Sync + 'static {
    /// The type of its keys.
    type Key: Datum;
    /// The type of its values.
    type Value: Datum;
    /// What it remembers within one split.
    type State: Send;

    /// Starts on a split, whose bytes in the file are `range`. `file` stands at its start and goes on past its end.
    fn open(&self, file: &mut dyn BufRead, range: Range<u64>) -> std::io::Result<Self::State>;

    /// Reads a record or a few. False when the split has no more.
    fn read(
        &self,
        state: &mut Self::State,
        file: &mut dyn BufRead,
        out: &mut Records<Self::Key, Self::Value>,
    ) -> std::io::Result<bool>;
}

/// Takes the records that an [`InputFormat`] reads.
pub struct Records<'a, K, V>(&'a mut Batch, PhantomData<(K, V)>);

impl<K: Datum, V: Datum> Records<'_, K, V> {
    /// Adds one record.
    pub fn push(&mut self, key: K::Ref<'_>, value: V::Ref<'_>) {
        K::encode(key, |key| V::encode(value, |value| self.0.push(key, value)));
    }
}

struct CustomReader<F: InputFormat> {
    format: Arc<F>,
    file: BufReader<FileStream>,
    state: Option<F::State>,
}

impl<F: InputFormat> RecordReader for CustomReader<F> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<bool> {
        chunk.start_records(record_type::<F::Key, F::Value>());
        while let Some(state) = self.state.as_mut().filter(|_| !chunk.batch.is_full()) {
            let more = self.format.read(
                state,
                &mut self.file,
                &mut Records(&mut chunk.batch, PhantomData),
            );
            if !more.at("read", &chunk.range.file.path)? {
                self.state = None;
            }
        }
        Ok(!chunk.batch.is_empty())
    }
}

impl<K: Datum, V: Datum> Input<K, V> {
    /// Files in a format of the job's own, split by size unless [`Self::whole_files`] says otherwise.
    pub fn custom(
        paths: impl IntoIterator<Item: Into<String>>,
        format: impl InputFormat<Key = K, Value = V>,
    ) -> Self {
        let format = Arc::new(format);
        let opener = FileFormat::Custom(Arc::new(move |part, reader| {
            let mut file = BufReader::with_capacity(
                1 << 16,
                FileStream::open(&part.file, part.start, &reader.bytes_read)?,
            );
            let state = Some(
                format
                    .open(&mut file, part.start..part.end())
                    .at("read", &part.file.path)?,
            );
            Ok(Box::new(CustomReader {
                format: Arc::clone(&format),
                file,
                state,
            }))
        }));
        Self::new(
            paths,
            Method::Files {
                floor: 1,
                codecs: false,
            },
            opener,
        )
    }
}

impl Planning<'_> {
    /// Calls `each` with the first `most` records of a split, which is numbered in listing order.
    pub fn sample<K: Datum, V: Datum>(
        &self,
        split: usize,
        most: usize,
        mut each: impl FnMut(K::Ref<'_>, V::Ref<'_>),
    ) -> Result<()> {
        let mut left = most;
        self.splits[split].ranges.iter().try_for_each(|part| {
            self.reader.read(part, |chunk| {
                assert_eq!(
                    chunk.record_type(),
                    record_type::<K, V>(),
                    "the sample's types must be the input's"
                );
                Block::<K, V>(chunk, PhantomData).for_each(|key, value| {
                    if left > 0 {
                        left -= 1;
                        each(key, value);
                    }
                });
                Ok(left > 0)
            })
        })
    }
}
