//! A job between its map and its output: combining, partitioning, ordering and reducing.

use std::marker::PhantomData;
use std::sync::Arc;

use super::emit::{DynFold, FoldWith};
use super::mapping::{Mapping, TypedMapper};
use super::reducing::{stateful, stateless};
use super::{Datum, Emit, Fixed, Output, Reducer, Task, Values, record_type};
use crate::base::error::Result;
use crate::engine::Chain;
use crate::hadoop::config::keys;
use crate::hadoop::record::{KeyEncoder, Partitioner};
use crate::mapreduce::job::{JobSpec, Planning};
use crate::mapreduce::task;
use crate::mapreduce::task::Parallelism;

/// A job whose mapper emits keys of type `K` and values of type `V`.
#[must_use]
pub struct Mapped<K, V: Datum> {
    spec: JobSpec,
    mapper: TypedMapper<K, V>,
}

/// Builds the order of a key from its parts, most significant first.
pub struct SortKey<'a>(&'a mut Vec<u8>);

impl SortKey<'_> {
    /// Adds a part that sorts from least to greatest.
    #[inline]
    pub fn rising<T: Datum>(&mut self, part: T::Ref<'_>) {
        T::encode(part, |payload| T::KIND.put_sort_key(payload, self.0));
    }

    /// Adds a part that sorts from greatest to least.
    #[inline]
    pub fn falling<T: Datum>(&mut self, part: T::Ref<'_>) {
        let start = self.0.len();
        self.rising::<T>(part);
        self.0[start..].iter_mut().for_each(|byte| *byte = !*byte);
    }
}

fn key_encoder<K: Datum>(
    build: impl Fn(K::Ref<'_>, &mut SortKey) + Send + Sync + 'static,
) -> KeyEncoder {
    Arc::new(move |key, out| build(K::decode(key), &mut SortKey(out)))
}

fn partitioner<K: Datum>(
    choose: impl Fn(K::Ref<'_>, usize) -> usize + Send + Sync + 'static,
) -> Partitioner {
    Arc::new(move |key, reducers| Ok(choose(K::decode(key), reducers)))
}

impl<K: Datum, V: Datum> Mapped<K, V> {
    pub(super) fn new(spec: JobSpec, mapping: Mapping<K, V>, parallelism: Parallelism) -> Self {
        Self {
            spec: JobSpec {
                map_output_type: record_type::<K, V>(),
                ..spec
            },
            mapper: TypedMapper {
                mapping,
                parallelism,
                folder: None,
            },
        }
    }

    /// Folds all the values of a key into one, most of them as they are emitted. The reducer sees that one value.
    ///
    /// `fold` must be associative and commutative, which a sum of floats is not: use [`Self::combine`] for that.
    pub fn fold(
        mut self,
        fold: impl Fn(V::Held, V::Held) -> V::Held + Send + Sync + 'static,
    ) -> Self
    where
        V: Fixed,
    {
        self.mapper.folder = Some(Arc::new(FoldWith(fold, PhantomData)));
        self
    }

    /// Sets a combiner, which runs exactly once on each map's sorted output.
    pub fn combine(
        mut self,
        combine: impl Fn(K::Ref<'_>, &mut Values<K, V>, &mut Emit<K, V>) + Send + Sync + 'static,
    ) -> Self {
        self.spec.combiner = Some(stateless(None, combine));
        self
    }

    /// Chooses each key's reducer, given their number. By default Hadoop's hash does.
    pub fn partition_by(
        mut self,
        choose: impl Fn(K::Ref<'_>, usize) -> usize + Send + Sync + 'static,
    ) -> Self {
        self.spec.partitioner = Some(partitioner::<K>(choose));
        self
    }

    /// Runs `plan` before the maps. It may sample the splits and write side files, and it returns the partitioner.
    pub fn plan_partitions<P>(
        mut self,
        plan: impl Fn(&Planning) -> Result<P> + Send + Sync + 'static,
    ) -> Self
    where
        P: Fn(K::Ref<'_>, usize) -> usize + Send + Sync + 'static,
    {
        self.spec.planner = Some(Arc::new(move |planning| {
            plan(planning).map(partitioner::<K>)
        }));
        self
    }

    /// Gives one call of the reducer all the keys that agree in these parts, and orders the groups by them.
    pub fn group_by(
        mut self,
        parts: impl Fn(K::Ref<'_>, &mut SortKey) + Send + Sync + 'static,
    ) -> Self {
        self.spec.order.group = Some(key_encoder::<K>(parts));
        self
    }

    /// Orders the keys by these parts: within each group if [`Self::group_by`] is set, and otherwise throughout,
    /// when keys that agree in all parts form one group (but not under a fold).
    pub fn sort_by(
        mut self,
        parts: impl Fn(K::Ref<'_>, &mut SortKey) + Send + Sync + 'static,
    ) -> Self {
        self.spec.order.within = Some(key_encoder::<K>(parts));
        self
    }

    /// Reduces each group. The closure cannot keep state, so `mr` runs it on several key ranges at once.
    pub fn reduce<K2: Datum, V2: Datum>(
        self,
        reduce: impl Fn(K::Ref<'_>, &mut Values<K, V>, &mut Emit<K2, V2>) + Send + Sync + 'static,
    ) -> Reduced<K2, V2> {
        self.reduced_by(|folder| stateless(folder, reduce))
    }

    /// Reduces with state: `set_up` makes one [`Reducer`] for each task.
    pub fn reduce_with<R: Reducer<K, V>>(
        self,
        set_up: impl Fn(Task) -> Result<R> + Send + Sync + 'static,
    ) -> Reduced<R::Key, R::Value> {
        self.reduced_by(|folder| stateful(folder, set_up))
    }

    /// Passes every record on, in order.
    pub fn sorted(self) -> Reduced<K, V> {
        if self.mapper.folder.is_none() {
            return self.reduced_by(|_| Arc::new(task::Identity));
        }
        self.reduce(|key, values, out| {
            values
                .next_value()
                .into_iter()
                .for_each(|value| out.emit(key, value))
        })
    }

    fn reduced_by<K2: Datum, V2: Datum>(
        mut self,
        reducer: impl FnOnce(Option<Arc<dyn DynFold<V>>>) -> Arc<dyn task::RawReducer>,
    ) -> Reduced<K2, V2> {
        assert!(
            self.mapper.folder.is_none()
                || self.spec.order.group.is_none() && self.spec.combiner.is_none(),
            "a fold cannot go with group_by or with a combiner"
        );
        // A fold table gives its keys in no order, so keys that tie must be told apart.
        if let Some(within) = self
            .spec
            .order
            .within
            .take_if(|_| self.mapper.folder.is_some())
        {
            self.spec.order.within = Some(Arc::new(move |key, out| {
                within(key, out);
                K::KIND.put_sort_key(key, out);
            }));
        }
        let reducer = reducer(self.mapper.folder.clone());
        Reduced::new(JobSpec {
            reducer,
            mapper: Arc::new(self.mapper),
            output_type: record_type::<K2, V2>(),
            ..self.spec
        })
    }
}

/// A job that lacks only its output.
#[must_use]
pub struct Reduced<K, V> {
    spec: JobSpec,
    types: PhantomData<(K, V)>,
}

impl<K, V> Reduced<K, V> {
    pub(super) fn new(spec: JobSpec) -> Self {
        Self {
            spec,
            types: PhantomData,
        }
    }

    /// Fixes the number of reducers, whatever the command line says. With none, each map writes a part.
    pub fn reducers(self, reducers: usize) -> Self {
        self.setting(keys::REDUCES, reducers)
    }

    /// Fixes a setting for this job alone, and not for the others of its chain.
    pub fn setting(mut self, name: &str, value: impl ToString) -> Self {
        self.spec
            .settings
            .push((name.to_owned(), value.to_string()));
        self
    }

    /// Completes the job.
    pub fn write(self, output: Output<K, V>) -> Chain {
        let Output {
            path,
            format,
            durable,
            ..
        } = output;
        Chain::of(JobSpec {
            output: path,
            output_format: format,
            durable,
            ..self.spec
        })
    }
}
