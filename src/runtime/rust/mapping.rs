//! Runs a typed mapper on the engine's chunks of bytes.

use std::sync::Arc;

use super::block::Block;
use super::datum::{Datum, record_type};
use super::emit::Emit;
use super::fold::DynFold;
use super::several_inputs::{InputMapper, mapper_for};
use super::task::Task;
use crate::base::counters::Tally;
use crate::base::error::{Cause, Error, Result};
use crate::base::parallel::guarded;
use crate::base::text::show_path;
use crate::base::way_in;
use crate::hadoop::record::{Kind, RecordType, Sink};
use crate::mapreduce::read::Chunk;
use crate::mapreduce::task::{Attempt, OneChunk, Parallelism, RawMapper, Source, UserCode};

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

/// A loop that maps everything in a source. The job's closure is compiled into it.
type MapLoop<K, V> = Box<dyn Fn(&mut dyn Source, &mut Emit<K, V>) -> Result<()> + Send + Sync>;

/// A job's mapper in the form that the engine runs. `K2` and `V2` are the types that it emits.
pub(super) struct TypedMapper<K2, V2: Datum> {
    map_all: MapLoop<K2, V2>,
    parallelism: Parallelism,
    /// The job's fold, which works on the records as they are emitted.
    pub fold: Option<Arc<dyn DynFold<V2>>>,
}

impl<K2: Datum, V2: Datum> TypedMapper<K2, V2> {
    fn new(
        parallelism: Parallelism,
        map_all: impl Fn(&mut dyn Source, &mut Emit<K2, V2>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            map_all: Box::new(map_all),
            parallelism,
            fold: None,
        }
    }

    /// A mapper that calls `map` for each record.
    pub fn by_record<K: Datum, V: Datum>(
        map: impl Fn(K::Ref<'_>, V::Ref<'_>, &mut Emit<K2, V2>) + Send + Sync + 'static,
    ) -> Self {
        Self::new(Parallelism::Stateless, move |source, out| {
            each_chunk::<K, V, _, _>(source, out, |chunk, out| {
                each_record::<K, V, _, _>(chunk, out, &map)
            })
        })
    }

    /// A mapper that calls `map` for each chunk.
    pub fn by_block<K: Datum, V: Datum>(
        map: impl Fn(&Block<K, V>, &mut Emit<K2, V2>) + Send + Sync + 'static,
    ) -> Self {
        Self::new(Parallelism::Stateless, move |source, out| {
            each_chunk::<K, V, _, _>(source, out, |chunk, out| {
                map(&Block::new(chunk), out);
                Ok(chunk.count())
            })
        })
    }

    /// A mapper that sets up one [`Mapper`] for each task.
    pub fn with_state<K: Datum, V: Datum, M: Mapper<K, V, Key = K2, Value = V2>>(
        set_up: impl Fn(Task) -> Result<M> + Send + Sync + 'static,
    ) -> Self {
        Self::new(Parallelism::Whole, move |source, out| {
            let mut mapper = set_up(out.task())?;
            each_chunk::<K, V, _, _>(source, out, |chunk, out| {
                each_record::<K, V, _, _>(chunk, out, |key, value, out| mapper.map(key, value, out))
            })?;
            mapper.finish(out);
            Ok(())
        })
    }

    /// A mapper that calls the one that is meant for the file at hand.
    pub fn by_input(mappers: [InputMapper<Self>; 2]) -> Self {
        let keeps_state = |each: &InputMapper<Self>| each.mapper.parallelism == Parallelism::Whole;
        if mappers.iter().any(keeps_state) {
            return Self::new(Parallelism::Whole, move |source, out| {
                let attempt = out.task().attempt;
                let Some(range) = attempt.split.and_then(|split| split.ranges.first()) else {
                    return Ok(());
                };
                let mapper = mapper_for(&mappers, &range.file.path, &attempt.context.namespace)?;
                (mapper.map_all)(source, out)
            });
        }
        // One call may get the chunks of several files.
        Self::new(Parallelism::Stateless, move |source, out| {
            let namespace = &out.task().attempt.context.namespace;
            source.read(&mut |chunk, tally| {
                let mapper = mapper_for(&mappers, &chunk.range.file.path, namespace)?;
                let mut source = OneChunk::new(chunk);
                (mapper.map_all)(&mut source, out)?;
                *tally += source.take_tally();
                Ok(())
            })
        })
    }
}

impl<K: Datum, V: Datum> UserCode for TypedMapper<K, V> {
    fn parallelism(&self) -> Parallelism {
        if self.fold.is_some() && self.parallelism == Parallelism::Stateless {
            Parallelism::Folding
        } else {
            self.parallelism
        }
    }
}

impl<K: Datum, V: Datum> RawMapper for TypedMapper<K, V> {
    fn map(
        &self,
        attempt: &mut Attempt,
        input: &mut dyn Source,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        Emit::scope(attempt, sink, self.fold.as_deref(), |out| {
            (self.map_all)(input, out)
        })
    }
}

/// Gives each chunk of the source to `map`, which returns how many records the chunk held.
fn each_chunk<K: Datum, V: Datum, K2: Datum, V2: Datum>(
    source: &mut dyn Source,
    out: &mut Emit<K2, V2>,
    mut map: impl FnMut(&Chunk, &mut Emit<K2, V2>) -> Result<u64>,
) -> Result<()> {
    source.read(&mut |chunk, tally| {
        check_classes(chunk, record_type::<K, V>())?;
        out.file = Some(Arc::clone(&chunk.range.file));
        tally.records_in += guarded(|| map(chunk, out))?;
        *tally += out.take_tally();
        out.check()
    })
}

/// Fails unless the chunk's records can be read as the classes that the mapper takes.
fn check_classes(chunk: &Chunk, wanted: RecordType) -> Result<()> {
    let found = chunk.record_type();
    if is_readable_as(found.key, wanted.key) && is_readable_as(found.value, wanted.value) {
        return Ok(());
    }
    let file = show_path(&chunk.range.file.path);
    let message = format!("{file} holds {found} records, but the job reads {wanted}");
    Err(Error::new(Cause::BadInput, message).advise(format!(
        "{} shows what the file holds",
        way_in::command("cat")
    )))
}

fn is_readable_as(found: Kind, wanted: Kind) -> bool {
    match (found, wanted) {
        // These classes differ only in how a file stores them.
        (Kind::VInt, Kind::Int) | (Kind::VLong, Kind::Long) => true,
        _ => found == wanted,
    }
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
            out.check()?;
            done += 1;
            Ok(())
        })
    });
    match mapped {
        Ok(()) => Ok(done as u64),
        Err(error) if error.blames_current_record() => Err(error.detail(chunk.describe(done))),
        Err(error) => Err(error),
    }
}
