//! The first step of building a job: where its records come from, and how they are mapped.

use std::marker::PhantomData;

use super::block::Block;
use super::datum::{Datum, Raw, Text, record_type};
use super::emit::Emit;
use super::input_format::{InputFormat, file_format};
use super::mapped::Mapped;
use super::mapping::{Mapper, TypedMapper};
use super::reduced::Reduced;
use super::task::Task;
use crate::base::error::Result;
use crate::hadoop::record::{Kind, RecordType};
use crate::hadoop::seqfile;
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::read::{FileFormat, Rendering};
use crate::mapreduce::split::{Api, Method};

/// Splits files by their size alone, whatever their extensions say about compression.
const BY_SIZE: Method = Method::Files {
    floor: 1,
    codecs: false,
};

const BY_SYNC_MARKS: Method = Method::Files {
    floor: seqfile::SYNC_INTERVAL,
    codecs: false,
};

/// A job's input, with keys of type `K` and values of type `V`.
///
/// Each path that it is made from may be a file, a folder or a pattern.
#[must_use]
pub struct Input<K, V> {
    spec: JobSpec,
    /// The jobs of the chain that run before this one.
    earlier: Vec<JobSpec>,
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
            earlier: Vec::new(),
            types: PhantomData,
        }
    }

    /// SequenceFiles of these classes, in any compression.
    pub fn sequence_files(paths: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::new(paths, BY_SYNC_MARKS, FileFormat::Sequence(Rendering::Typed))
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

    /// Replaces invalid UTF-8 in lines with U+FFFD, as a Java job does when it makes strings.
    pub fn repaired(mut self) -> Self {
        self.spec.repair_utf8 = true;
        self
    }

    /// Sorts the records, which must be of these classes, without looking at them.
    pub fn sorted_as(self, key: Kind, value: Kind) -> Reduced<Raw, Raw> {
        let record_type = RecordType::new(key, value);
        let spec = JobSpec {
            input_type: record_type,
            map_output_type: record_type,
            output_type: record_type,
            ..self.spec
        };
        Reduced::new(spec, self.earlier)
    }
}

impl Input<i64, Text> {
    /// Lines, each with its byte offset as the key. A file is decompressed if its extension is
    /// that of a codec.
    pub fn lines(paths: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::new(paths, Method::TEXT, FileFormat::Lines)
    }

    /// Lines as Hadoop's `multifilewc` reads them. A line belongs to the split that holds its first
    /// byte, a byte-order mark is kept, and the delimiter and length settings do not apply.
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
        Self::new(paths, BY_SIZE, FileFormat::Fixed { key, value })
    }
}

impl Input<i64, ()> {
    /// The numbers below `rows`, shared among `mapreduce.job.maps` maps. No file is read.
    pub fn row_numbers(rows: u64) -> Self {
        let no_paths: [String; 0] = [];
        Self::new(no_paths, Method::Rows(rows), FileFormat::Rows)
    }
}

impl<K: Datum, V: Datum> Input<K, V> {
    /// Files in a format of the job's own, which are split by size unless [`Self::whole_files`]
    /// is called.
    pub fn custom(
        paths: impl IntoIterator<Item: Into<String>>,
        format: impl InputFormat<Key = K, Value = V>,
    ) -> Self {
        Self::new(paths, BY_SIZE, file_format(format))
    }

    /// The records that the last of the `earlier` jobs hands over.
    pub(super) fn after(earlier: Vec<JobSpec>) -> Self {
        let no_paths: [String; 0] = [];
        let format = FileFormat::Sequence(Rendering::HandedOver(record_type::<K, V>()));
        Self {
            earlier,
            ..Self::new(no_paths, BY_SYNC_MARKS, format)
        }
    }

    /// Maps each record. The closure cannot keep state, so `mr` can run it on several pieces of a
    /// split at once.
    pub fn map<K2: Datum, V2: Datum>(
        self,
        map: impl Fn(K::Ref<'_>, V::Ref<'_>, &mut Emit<K2, V2>) + Send + Sync + 'static,
    ) -> Mapped<K2, V2> {
        self.mapped_by(TypedMapper::by_record::<K, V>(map))
    }

    /// Maps many records in one call, for work that is faster on a block than on a record.
    pub fn map_blocks<K2: Datum, V2: Datum>(
        self,
        map: impl Fn(&Block<K, V>, &mut Emit<K2, V2>) + Send + Sync + 'static,
    ) -> Mapped<K2, V2> {
        self.mapped_by(TypedMapper::by_block(map))
    }

    /// Maps with state: `set_up` makes one [`Mapper`] for each task.
    pub fn map_with<M: Mapper<K, V>>(
        self,
        set_up: impl Fn(Task) -> Result<M> + Send + Sync + 'static,
    ) -> Mapped<M::Key, M::Value> {
        self.mapped_by(TypedMapper::with_state::<K, V, M>(set_up))
    }

    /// Passes every record on.
    pub fn identity(self) -> Mapped<K, V> {
        self.map(|key, value, out: &mut Emit<K, V>| out.emit(key, value))
    }

    fn mapped_by<K2: Datum, V2: Datum>(mut self, mapper: TypedMapper<K2, V2>) -> Mapped<K2, V2> {
        self.spec.input_type = record_type::<K, V>();
        Mapped::new(self.spec, self.earlier, mapper)
    }
}

impl<K: Datum> Input<K, Text> {
    /// Maps each word of each line, as Hadoop's word jobs find them. Invalid UTF-8 becomes
    /// U+FFFD first.
    pub fn map_words<K2: Datum, V2: Datum>(
        self,
        map: impl Fn(&[u8], &mut Emit<K2, V2>) + Send + Sync + 'static,
    ) -> Mapped<K2, V2> {
        self.repaired().map_blocks(move |block, out| {
            block.for_each_word(
                #[inline(always)]
                |word| map(word, out),
            );
        })
    }
}
