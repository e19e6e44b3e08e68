//! Runs a typed reducer or combiner on the engine's sorted groups of bytes.

use std::sync::Arc;

use super::datum::Datum;
use super::emit::Emit;
use super::fold::DynFold;
use super::task::Task;
use super::values::Values;
use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::base::parallel::guarded;
use crate::base::sys;
use crate::base::text::quote;
use crate::hadoop::record::Sink;
use crate::mapreduce::task::{Attempt, Parallelism, RawReducer, ReduceInput, UserCode};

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

/// A loop that reduces every group of its input. The job's closure is compiled into it.
type ReduceLoop<K, V> = Box<dyn Fn(&ReduceInput, &mut Emit<K, V>) -> Result<()> + Send + Sync>;

/// A job's reducer in the form that the engine runs. `K` and `V` are the types that it emits.
struct TypedReducer<K, V: Datum> {
    reduce_all: ReduceLoop<K, V>,
    parallelism: Parallelism,
}

impl<K: Datum, V: Datum> UserCode for TypedReducer<K, V> {
    fn parallelism(&self) -> Parallelism {
        self.parallelism
    }
}

impl<K: Datum, V: Datum> RawReducer for TypedReducer<K, V> {
    fn reduce(
        &self,
        attempt: &mut Attempt,
        input: &ReduceInput,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        Emit::scope(attempt, sink, None, |out| (self.reduce_all)(input, out))
    }
}

/// Calls `reduce` for each group. A failure names the key.
#[inline(always)]
fn each_group<K: Datum, V: Datum, K2: Datum, V2: Datum>(
    input: &ReduceInput,
    fold: Option<&dyn DynFold<V>>,
    out: &mut Emit<K2, V2>,
    mut reduce: impl FnMut(K::Ref<'_>, &mut Values<K, V>, &mut Emit<K2, V2>),
) -> Result<()> {
    let mut key = Vec::new();
    let reduced = guarded(|| {
        input.read(|groups| {
            while groups.next_group() {
                // The key is copied, because the merge moves on while the values are read.
                let (first_key, _) = groups.record();
                key.clear();
                sys::append(&mut key, first_key);
                let mut values = Values::new(groups);
                if let Some(fold) = fold {
                    // Each worker has folded only its own records, so a key may have several left.
                    values.fold_into_one(&key, fold);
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

/// A reducer that calls `reduce` for each group.
pub(super) fn stateless<K: Datum, V: Datum, K2: Datum, V2: Datum>(
    fold: Option<Arc<dyn DynFold<V>>>,
    reduce: impl Fn(K::Ref<'_>, &mut Values<K, V>, &mut Emit<K2, V2>) + Send + Sync + 'static,
) -> Arc<dyn RawReducer> {
    let reduce_all = move |input: &ReduceInput, out: &mut Emit<K2, V2>| {
        each_group(input, fold.as_deref(), out, &reduce)
    };
    Arc::new(TypedReducer {
        reduce_all: Box::new(reduce_all),
        parallelism: Parallelism::Stateless,
    })
}

/// A reducer that sets up one [`Reducer`] for each task.
pub(super) fn stateful<K: Datum, V: Datum, R: Reducer<K, V>>(
    fold: Option<Arc<dyn DynFold<V>>>,
    set_up: impl Fn(Task) -> Result<R> + Send + Sync + 'static,
) -> Arc<dyn RawReducer> {
    let reduce_all = move |input: &ReduceInput, out: &mut Emit<R::Key, R::Value>| {
        let mut reducer = set_up(out.task())?;
        each_group(input, fold.as_deref(), out, |key, values, out| {
            reducer.reduce(key, values, out)
        })?;
        reducer.finish(out);
        Ok(())
    };
    Arc::new(TypedReducer {
        reduce_all: Box::new(reduce_all),
        parallelism: Parallelism::Whole,
    })
}
