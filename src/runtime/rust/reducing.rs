//! Reducers and combiners, with or without state.

use std::marker::PhantomData;
use std::sync::Arc;

use super::emit::DynFold;
use super::{Datum, Emit, Fixed, Task};
use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::base::parallel::guarded;
use crate::base::text::quote;
use crate::hadoop::record::{Kind, Sink, number};
use crate::mapreduce::shuffle::Groups;
use crate::mapreduce::task;
use crate::mapreduce::task::UserCode;
use crate::mapreduce::task::{Parallelism, ReduceInput};

/// A reducer with state. It sees its whole partition, in order.
pub trait Reducer<K: Datum, V: Datum> {
    /// The type of the keys that it emits.
    type Key: Datum;
    /// The type of the values that it emits.
    type Value: Datum;

    /// Takes one group.
    fn reduce(
        &mut self,
        key: K::Ref<'_>,
        values: &mut Values<K, V>,
        out: &mut Emit<Self::Key, Self::Value>,
    );

    /// Runs after the last group.
    fn finish(&mut self, _out: &mut Emit<Self::Key, Self::Value>) {}
}

/// The values of one group, in map order and then emit order. They are streamed, so a group may outgrow memory.
///
/// For numbers this is an iterator. Text borrows from the merge, and comes through [`Self::next_value`].
pub struct Values<'a, 'g, K, V: Datum> {
    groups: &'a mut Groups<'g>,
    /// The group's one value, where a fold has made it.
    folded: Option<(&'a [u8], V::Held)>,
    key: PhantomData<K>,
}

impl<K: Datum, V: Datum> Values<'_, '_, K, V> {
    /// The next value with its own key, which under `group_by` differs within a group.
    #[inline(always)]
    pub fn next_record(&mut self) -> Option<(K::Ref<'_>, V::Ref<'_>)> {
        if let Some((key, held)) = self.folded.take() {
            return Some((K::decode(key), V::release(held)));
        }
        self.groups
            .next_value()
            .then(|| self.groups.record())
            .map(|(key, value)| (K::decode(key), V::decode(value)))
    }

    /// The next value.
    #[inline(always)]
    pub fn next_value(&mut self) -> Option<V::Ref<'_>> {
        self.next_record().map(|(_, value)| value)
    }
}

impl<K: Datum, V: Fixed> Iterator for Values<'_, '_, K, V> {
    type Item = V::Held;

    #[inline(always)]
    fn next(&mut self) -> Option<V::Held> {
        self.next_value().map(V::hold)
    }
}

type Reducing<K, V> = Box<dyn Fn(&ReduceInput, &mut Emit<K, V>) -> Result<()> + Send + Sync>;

struct TypedReducer<K, V: Datum> {
    reducing: Reducing<K, V>,
    parallelism: Parallelism,
}

impl<K: Datum, V: Datum> UserCode for TypedReducer<K, V> {
    fn parallelism(&self) -> Parallelism {
        self.parallelism
    }
}

impl<K: Datum, V: Datum> task::RawReducer for TypedReducer<K, V> {
    fn reduce(
        &self,
        task: &mut task::Attempt,
        input: &ReduceInput,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        Emit::scope(task, sink, None, |out| (self.reducing)(input, out))
    }
}

/// Calls `reduce` for each group. A failure names the key.
#[inline(always)]
fn each_group<K: Datum, V: Datum, K2: Datum, V2: Datum>(
    feed: &ReduceInput,
    folder: Option<&dyn DynFold<V>>,
    out: &mut Emit<K2, V2>,
    mut reduce: impl FnMut(K::Ref<'_>, &mut Values<K, V>, &mut Emit<K2, V2>),
) -> Result<()> {
    let mut key = Vec::new();
    let reduced = guarded(|| {
        feed.read(|groups| {
            while groups.next_group() {
                key.clear();
                key.extend_from_slice(groups.record().0);
                let mut values = Values {
                    groups,
                    folded: None,
                    key: PhantomData,
                };
                if let Some(folder) = folder {
                    let all = std::iter::from_fn(|| values.next_value().map(V::hold));
                    values.folded = all
                        .reduce(|a, b| folder.apply(a, b))
                        .map(|held| (&key[..], held));
                    // How many values are left after a fold says nothing, but a folded count says it all.
                    let total = values
                        .folded
                        .filter(|_| matches!(V::KIND, Kind::Count | Kind::Long | Kind::Int));
                    values.groups.weight = Some(total.map_or(0, |(_, held)| {
                        V::encode(V::release(held), number::decode).max(0) as u64
                    }));
                }
                reduce(K::decode(&key), &mut values, out);
                out.check()?;
            }
            Ok(())
        })
    });
    reduced.map_err(|error| {
        if !error.blames_current_record() {
            return error;
        }
        error.detail(format!("at the key {}", quote(K::KIND.text(&key))))
    })
}

pub(super) fn stateless<K: Datum, V: Datum, K2: Datum, V2: Datum>(
    folder: Option<Arc<dyn DynFold<V>>>,
    reduce: impl Fn(K::Ref<'_>, &mut Values<K, V>, &mut Emit<K2, V2>) + Send + Sync + 'static,
) -> Arc<dyn task::RawReducer> {
    let reducing = move |feed: &ReduceInput, out: &mut Emit<K2, V2>| {
        each_group(feed, folder.as_deref(), out, &reduce)
    };
    Arc::new(TypedReducer {
        reducing: Box::new(reducing),
        parallelism: Parallelism::Stateless,
    })
}

pub(super) fn stateful<K: Datum, V: Datum, R: Reducer<K, V>>(
    folder: Option<Arc<dyn DynFold<V>>>,
    set_up: impl Fn(Task) -> Result<R> + Send + Sync + 'static,
) -> Arc<dyn task::RawReducer> {
    let reducing = move |feed: &ReduceInput, out: &mut Emit<R::Key, R::Value>| {
        let mut reducer = set_up(out.task())?;
        each_group(feed, folder.as_deref(), out, |key, values, out| {
            reducer.reduce(key, values, out)
        })?;
        reducer.finish(out);
        Ok(())
    };
    Arc::new(TypedReducer {
        reducing: Box::new(reducing),
        parallelism: Parallelism::Whole,
    })
}
