//! A job between its map and its output: combining, partitioning, ordering and reducing.

use std::sync::Arc;

use super::datum::{Datum, Fixed, record_type};
use super::emit::Emit;
use super::fold::FoldWith;
use super::mapping::TypedMapper;
use super::reduced::Reduced;
use super::reducing::{Reducer, stateful, stateless};
use super::several_inputs::{InputMapper, are_read_alike};
use super::sort_key::{SortKey, key_encoder};
use super::task::Task;
use super::values::Values;
use crate::base::error::Result;
use crate::hadoop::record::{KeyEncoder, Kind, Partitioner, hash_partition};
use crate::mapreduce::job::{JobSpec, Planning};
use crate::mapreduce::task::{Identity, RawReducer};

/// A job whose mapper emits keys of type `K` and values of type `V`.
#[must_use]
pub struct Mapped<K, V: Datum> {
    spec: JobSpec,
    earlier: Vec<JobSpec>,
    mapper: TypedMapper<K, V>,
}

impl<K: Datum, V: Datum> Mapped<K, V> {
    pub(super) fn new(mut spec: JobSpec, earlier: Vec<JobSpec>, mapper: TypedMapper<K, V>) -> Self {
        spec.map_output_type = record_type::<K, V>();
        Self {
            spec,
            earlier,
            mapper,
        }
    }

    /// Adds another input with its own mapper, as a join needs. Both feed one shuffle.
    ///
    /// # Panics
    /// Unless both have only been read and mapped so far, and in the same way: as lines, as keys
    /// and values, or as SequenceFiles.
    #[track_caller]
    pub fn and(mut self, other: Self) -> Self {
        assert!(
            self.is_only_mapped() && other.is_only_mapped(),
            "`and` comes right after the mappers, and only in the first job of a chain"
        );
        assert!(
            are_read_alike(&self.spec, &other.spec),
            "`and` needs inputs of one format that are split and repaired alike, and not combined"
        );
        self.mapper = TypedMapper::by_input([
            InputMapper::new(self.spec.inputs.clone(), self.mapper),
            InputMapper::new(other.spec.inputs.clone(), other.mapper),
        ]);
        self.spec.inputs.extend(other.spec.inputs);
        self.spec.has_several_mappers = true;
        self
    }

    fn is_only_mapped(&self) -> bool {
        let spec = &self.spec;
        let is_combined = self.mapper.fold.is_some() || spec.combiner.is_some();
        let is_partitioned = spec.partitioner.is_some() || spec.planner.is_some();
        let is_ordered = spec.order.group.is_some() || spec.order.within.is_some();
        self.earlier.is_empty() && !is_combined && !is_partitioned && !is_ordered
    }

    /// Folds all the values of a key into one, which is all that the reducer sees. Most values are
    /// folded as they are emitted, so they never have to be sorted.
    ///
    /// `fold` must be associative and commutative. A sum of floats is not, so use
    /// [`Self::combine`] for that.
    pub fn fold(
        mut self,
        fold: impl Fn(V::Held, V::Held) -> V::Held + Send + Sync + 'static,
    ) -> Self
    where
        V: Fixed,
    {
        self.mapper.fold = Some(Arc::new(FoldWith::new(fold)));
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

    /// Chooses each key's reducer, given the number of reducers. The default is Hadoop's hash.
    pub fn partition_by(
        mut self,
        choose: impl Fn(K::Ref<'_>, usize) -> usize + Send + Sync + 'static,
    ) -> Self {
        self.spec.partitioner = Some(partitioner::<K>(choose));
        self
    }

    /// Runs `plan` before the maps. It may sample the splits and write side files, and it
    /// returns the partitioner.
    pub fn plan_partitions<P>(
        mut self,
        plan: impl Fn(&Planning) -> Result<P> + Send + Sync + 'static,
    ) -> Self
    where
        P: Fn(K::Ref<'_>, usize) -> usize + Send + Sync + 'static,
    {
        self.spec.planner = Some(Arc::new(move |planning| {
            let choose = plan(planning)?;
            Ok(partitioner::<K>(choose))
        }));
        self
    }

    /// Gives one call of the reducer all the keys that agree in these fields, and orders the
    /// groups by them.
    pub fn group_by(
        mut self,
        fields: impl Fn(K::Ref<'_>, &mut SortKey) + Send + Sync + 'static,
    ) -> Self {
        self.spec.order.group = Some(key_encoder::<K>(fields));
        self.spec.order.group_width = None;
        self
    }

    /// Makes a secondary sort: one call of the reducer gets all the keys that agree in their first
    /// field, in the order of their other fields. Unless the job has [`Self::partition_by`], the
    /// hash of that field picks the reducer.
    ///
    /// This is faster than [`Self::group_by`], because most keys can be sorted as they are.
    ///
    /// # Panics
    /// Unless the key is a pair, or a struct of several fields.
    #[track_caller]
    pub fn group_by_first_field(mut self) -> Self {
        let Kind::Pair([first, _]) = K::KIND else {
            panic!("`group_by_first_field` needs a key of several fields");
        };
        self.spec.order.group_width = first.width();
        self.spec.order.group = Some(Arc::new(|key, out| {
            let (field, _) = first.split_pair(key);
            first.put_sort_key(field, out);
        }));
        if self.spec.partitioner.is_none() {
            self.spec.partitioner = Some(Arc::new(|key, reducers| {
                let (field, _) = first.split_pair(key);
                Ok(hash_partition(first.hash(field), reducers))
            }));
        }
        self
    }

    /// Orders the keys by these fields.
    ///
    /// With [`Self::group_by`], this is the order within each group. Without it, this is the whole
    /// order, and keys that agree in all fields form one group, unless the job has a fold.
    pub fn sort_by(
        mut self,
        fields: impl Fn(K::Ref<'_>, &mut SortKey) + Send + Sync + 'static,
    ) -> Self {
        self.spec.order.within = Some(key_encoder::<K>(fields));
        self
    }

    /// Reduces each group. The closure cannot keep state, so `mr` can run it on several key ranges
    /// at once.
    pub fn reduce<K2: Datum, V2: Datum>(
        self,
        reduce: impl Fn(K::Ref<'_>, &mut Values<K, V>, &mut Emit<K2, V2>) + Send + Sync + 'static,
    ) -> Reduced<K2, V2> {
        let reducer = stateless(self.mapper.fold.clone(), reduce);
        self.reduced_by(reducer)
    }

    /// Reduces with state: `set_up` makes one [`Reducer`] for each task.
    pub fn reduce_with<R: Reducer<K, V>>(
        self,
        set_up: impl Fn(Task) -> Result<R> + Send + Sync + 'static,
    ) -> Reduced<R::Key, R::Value> {
        let reducer = stateful(self.mapper.fold.clone(), set_up);
        self.reduced_by(reducer)
    }

    /// Passes every record on, in order.
    pub fn sorted(self) -> Reduced<K, V> {
        if self.mapper.fold.is_none() {
            return self.reduced_by(Arc::new(Identity));
        }
        self.reduce(|key, values, out| {
            if let Some(folded) = values.next_value() {
                out.emit(key, folded);
            }
        })
    }

    fn reduced_by<K2: Datum, V2: Datum>(mut self, reducer: Arc<dyn RawReducer>) -> Reduced<K2, V2> {
        if self.mapper.fold.is_some() {
            assert!(
                self.spec.order.group.is_none() && self.spec.combiner.is_none(),
                "a fold cannot go with group_by or with a combiner"
            );
            // A fold table gives its keys in no order, so keys that tie must be told apart.
            self.spec.order.within = self.spec.order.within.map(without_ties::<K>);
        }
        let spec = JobSpec {
            reducer,
            mapper: Arc::new(self.mapper),
            output_type: record_type::<K2, V2>(),
            ..self.spec
        };
        Reduced::new(spec, self.earlier)
    }
}

/// Extends an order, so that keys which tie in it are put in their natural order.
fn without_ties<K: Datum>(order: KeyEncoder) -> KeyEncoder {
    Arc::new(move |key, out| {
        order(key, out);
        K::KIND.put_sort_key(key, out);
    })
}

/// Wraps a job's closure as the function that the shuffle calls on a key's bytes.
fn partitioner<K: Datum>(
    choose: impl Fn(K::Ref<'_>, usize) -> usize + Send + Sync + 'static,
) -> Partitioner {
    Arc::new(move |key, reducers| Ok(choose(K::decode(key), reducers)))
}
