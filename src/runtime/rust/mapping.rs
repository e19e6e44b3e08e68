//! The ways to map: by record, by word, by block, or with state.

use std::marker::PhantomData;
use std::sync::Arc;

use super::emit::DynFold;
use super::{Datum, Emit, Input, Mapped, Task, Text, record_type};
use crate::base::counters::Tally;
use crate::base::error::{Cause, Error, Result};
use crate::base::parallel::guarded;
use crate::base::text::show_path;
use crate::hadoop::pattern::Pattern;
use crate::hadoop::record::{Kind, Sink, lines};
use crate::mapreduce::read::{Chunk, Form};
use crate::mapreduce::task;
use crate::mapreduce::task::UserCode;
use crate::mapreduce::task::{Parallelism, Source};

/// A mapper with state. It sees its whole split, in order.
pub trait Mapper<K: Datum, V: Datum> {
    /// The type of the keys that it emits.
    type Key: Datum;
    /// The type of the values that it emits.
    type Value: Datum;

    /// Takes one record.
    fn map(&mut self, key: K::Ref<'_>, value: V::Ref<'_>, out: &mut Emit<Self::Key, Self::Value>);

    /// Runs after the last record.
    fn finish(&mut self, _out: &mut Emit<Self::Key, Self::Value>) {}
}

/// Some consecutive records of a split. Where blocks begin and end is not defined.
pub struct Block<'a, K, V>(pub(super) &'a Chunk, pub(super) PhantomData<(K, V)>);

impl<K: Datum, V: Datum> Block<'_, K, V> {
    /// Calls `each` with every record.
    #[inline(always)]
    pub fn for_each(&self, mut each: impl FnMut(K::Ref<'_>, V::Ref<'_>)) {
        self.0
            .for_each(|key, value| each(K::decode(key), V::decode(value)));
    }
}

impl<K: Datum> Block<'_, K, Text> {
    /// Calls `each` with every word of every value, as [`words`](crate::words) finds them but several times as fast.
    #[inline(always)]
    pub fn for_each_word(&self, mut each: impl FnMut(&[u8])) {
        match self.0.form {
            Form::Lines => lines::for_each_word(self.0.text(), each),
            _ => self
                .0
                .for_each(|_, line| lines::words(line).for_each(&mut each)),
        }
    }

    /// Calls `each` with the text of `group` in every match of `pattern` in every value.
    pub fn for_each_match(
        &self,
        pattern: &Pattern,
        group: usize,
        mut each: impl FnMut(&[u8]),
    ) -> Result<()> {
        match self.0.form {
            Form::Lines => pattern.for_each_match_in_lines(self.0.text(), group, each),
            _ => self
                .0
                .try_for_each(|_, line| pattern.for_each_match(line, group, &mut each)),
        }
    }
}

/// Maps everything in a source.
pub(super) type Mapping<K, V> =
    Arc<dyn Fn(&mut dyn Source, &mut Emit<K, V>) -> Result<()> + Send + Sync>;

pub(super) struct TypedMapper<K, V: Datum> {
    pub mapping: Mapping<K, V>,
    pub parallelism: Parallelism,
    pub folder: Option<Arc<dyn DynFold<V>>>,
}

impl<K: Datum, V: Datum> UserCode for TypedMapper<K, V> {
    fn parallelism(&self) -> Parallelism {
        if self.folder.is_some() && self.parallelism == Parallelism::Stateless {
            Parallelism::Folding
        } else {
            self.parallelism
        }
    }
}

impl<K: Datum, V: Datum> task::RawMapper for TypedMapper<K, V> {
    fn map(
        &self,
        task: &mut task::Attempt,
        input: &mut dyn Source,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        Emit::scope(task, sink, self.folder.as_deref(), |out| {
            (self.mapping)(input, out)
        })
    }
}

/// Gives `map` each chunk, once its classes have been checked. `map` returns how many records it held.
fn each_chunk<K: Datum, V: Datum, K2: Datum, V2: Datum>(
    source: &mut dyn Source,
    out: &mut Emit<K2, V2>,
    mut map: impl FnMut(&Chunk, &mut Emit<K2, V2>) -> Result<u64>,
) -> Result<()> {
    source.read(&mut |chunk, tally| {
        let same = |found, wanted| {
            found == wanted
                || matches!(
                    (found, wanted),
                    (Kind::VInt, Kind::Int) | (Kind::VLong, Kind::Long)
                )
        };
        let (found, wanted) = (chunk.record_type(), record_type::<K, V>());
        if !same(found.key, wanted.key) || !same(found.value, wanted.value) {
            let message = format!(
                "{} holds {found} records, but the job reads {wanted}",
                show_path(&chunk.range.file.path)
            );
            return Err(
                Error::new(Cause::BadInput, message).advise("mr cat shows what the file holds")
            );
        }
        out.file = Some(Arc::clone(&chunk.range.file));
        tally.records_in += guarded(|| map(chunk, out))?;
        *tally += out.take_tally();
        out.check()
    })
}

/// Maps one chunk record by record. A failure names the record.
#[inline(always)]
fn each_record<K: Datum, V: Datum, K2: Datum, V2: Datum>(
    chunk: &Chunk,
    out: &mut Emit<K2, V2>,
    mut map: impl FnMut(K::Ref<'_>, V::Ref<'_>, &mut Emit<K2, V2>),
) -> Result<u64> {
    let mut done = 0;
    let mapped = guarded(|| {
        chunk.try_for_each(|key, value| {
            map(K::decode(key), V::decode(value), out);
            out.check().map(|()| done += 1)
        })
    });
    let with_record = |error: Error| {
        if error.blames_current_record() {
            error.detail(chunk.describe(done))
        } else {
            error
        }
    };
    mapped.map(|()| done as u64).map_err(with_record)
}

impl<K: Datum, V: Datum> Input<K, V> {
    fn mapped_by<K2: Datum, V2: Datum>(
        mut self,
        mapping: Mapping<K2, V2>,
        parallelism: Parallelism,
    ) -> Mapped<K2, V2> {
        self.spec.input_type = record_type::<K, V>();
        Mapped::new(self.spec, mapping, parallelism)
    }

    /// Maps each record. The closure cannot keep state, so `mr` runs it on pieces of a split at once.
    pub fn map<K2: Datum, V2: Datum>(
        self,
        map: impl Fn(K::Ref<'_>, V::Ref<'_>, &mut Emit<K2, V2>) + Send + Sync + 'static,
    ) -> Mapped<K2, V2> {
        let mapping = move |source: &mut dyn Source, out: &mut Emit<K2, V2>| {
            each_chunk::<K, V, _, _>(source, out, |chunk, out| {
                each_record::<K, V, _, _>(chunk, out, &map)
            })
        };
        self.mapped_by(Arc::new(mapping), Parallelism::Stateless)
    }

    /// Maps many records in one call, for work that is faster on a block than on a record.
    pub fn map_blocks<K2: Datum, V2: Datum>(
        self,
        map: impl Fn(&Block<K, V>, &mut Emit<K2, V2>) + Send + Sync + 'static,
    ) -> Mapped<K2, V2> {
        let mapping = move |source: &mut dyn Source, out: &mut Emit<K2, V2>| {
            each_chunk::<K, V, _, _>(source, out, |chunk, out| {
                map(&Block(chunk, PhantomData), out);
                Ok(chunk.count())
            })
        };
        self.mapped_by(Arc::new(mapping), Parallelism::Stateless)
    }

    /// Maps with state: `set_up` makes one [`Mapper`] for each task.
    pub fn map_with<M: Mapper<K, V>>(
        self,
        set_up: impl Fn(Task) -> Result<M> + Send + Sync + 'static,
    ) -> Mapped<M::Key, M::Value> {
        let mapping = move |source: &mut dyn Source, out: &mut Emit<M::Key, M::Value>| {
            let mut mapper = set_up(out.task())?;
            each_chunk::<K, V, _, _>(source, out, |chunk, out| {
                each_record::<K, V, _, _>(chunk, out, |key, value, out| mapper.map(key, value, out))
            })?;
            mapper.finish(out);
            Ok(())
        };
        self.mapped_by(Arc::new(mapping), Parallelism::Whole)
    }

    /// Passes every record on.
    pub fn identity(self) -> Mapped<K, V> {
        self.map(|key, value, out: &mut Emit<K, V>| out.emit(key, value))
    }
}

impl<K: Datum> Input<K, Text> {
    /// Maps each word of each line, as Hadoop's word jobs find them: invalid UTF-8 becomes U+FFFD first.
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
