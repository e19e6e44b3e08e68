//! Connects a job's fold, such as `|a, b| a + b`, to the shuffle's fold tables.

use std::marker::PhantomData;

use super::datum::Datum;
use crate::base::error::Result;
use crate::hadoop::record::Sink;
use crate::mapreduce::shuffle::fold::{Fold, Tables};

/// A job's fold without the type of its closure, so that `Emit` does not have to name that type.
///
/// A virtual call for each record would be slow. So a mapper queues its records, and one call of
/// [`Self::drain`] folds the whole queue.
pub(super) trait DynFold<V: Datum>: Send + Sync {
    /// Folds two values into one.
    fn apply(&self, a: V::Held, b: V::Held) -> V::Held;

    /// Folds the queued records into the tables. At the `end`, it also empties them into `sink`.
    fn drain(&self, tables: &mut Tables<V::Held>, end: bool, sink: &mut dyn Sink) -> Result<()>;
}

/// A closure that folds values of type `V`.
pub(super) struct FoldWith<V, F> {
    closure: F,
    value: PhantomData<fn(V)>,
}

impl<V, F> FoldWith<V, F> {
    pub fn new(closure: F) -> Self {
        Self {
            closure,
            value: PhantomData,
        }
    }
}

impl<V: Datum, F: Fn(V::Held, V::Held) -> V::Held> Fold for FoldWith<V, F> {
    type Value = V::Held;

    #[inline(always)]
    fn fold(&self, a: V::Held, b: V::Held) -> V::Held {
        (self.closure)(a, b)
    }

    #[inline(always)]
    fn decode(payload: &[u8]) -> V::Held {
        V::hold(V::decode(payload))
    }

    #[inline(always)]
    fn encode<T>(value: V::Held, take: impl FnOnce(&[u8]) -> T) -> T {
        V::encode(V::release(value), take)
    }
}

impl<V: Datum, F: Fn(V::Held, V::Held) -> V::Held + Send + Sync> DynFold<V> for FoldWith<V, F> {
    fn apply(&self, a: V::Held, b: V::Held) -> V::Held {
        self.fold(a, b)
    }

    fn drain(&self, tables: &mut Tables<V::Held>, end: bool, sink: &mut dyn Sink) -> Result<()> {
        tables.drain(self, end, sink)
    }
}
