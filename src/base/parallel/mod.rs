//! Spreads work over workers, and puts their results back in order.
//!
//! Each worker has a thread of its own, and claims numbered items in rising order. A worker only
//! ever waits for an earlier item, which a running worker has claimed, so waiting cannot deadlock.

mod guard;
mod ordered_writer;
mod pipeline;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

pub use guard::guarded;
pub use ordered_writer::{OrderedWriter, Segment};
pub use pipeline::Pipeline;

use super::error::{Cause, Error, Result};
use super::units::MIB;
use crate::base::way_in::OptionStep;

/// As much as a main thread has, so that a job's code behaves alike on any thread.
pub const STACK_BYTES: usize = 8 * MIB;

/// Hands out the numbers below a limit, each once, and none after a failure.
pub struct Claims {
    next: AtomicUsize,
    limit: usize,
}

impl Iterator for &Claims {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let item = self.next.fetch_add(1, Ordering::Relaxed);
        if item < self.limit { Some(item) } else { None }
    }
}

/// Runs `worker` on so many threads, which share the claims to `items` items. A single worker runs
/// on the caller's thread.
pub fn run_workers(
    workers: usize,
    items: usize,
    worker: impl Fn(&Claims) -> Result<()> + Sync,
) -> Result<()> {
    let claims = Claims {
        next: AtomicUsize::new(0),
        limit: items,
    };
    if workers <= 1 {
        return worker(&claims);
    }
    let first_failure = Mutex::new(None::<Error>);
    start_pool(workers)?.broadcast(|_| {
        let Err(error) = guarded(|| worker(&claims)) else {
            return;
        };
        claims.next.store(items, Ordering::Relaxed);
        let mut first = first_failure.lock();
        // Workers that were merely stopped must not hide the one that failed.
        if first
            .as_ref()
            .is_none_or(|first| first.cause() == Cause::Interrupted)
        {
            *first = Some(error);
        }
    });
    match first_failure.into_inner() {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

fn start_pool(threads: usize) -> Result<rayon::ThreadPool> {
    let builder = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES);
    builder.build().map_err(|error| {
        let message = format!("cannot start {threads} threads: {error}");
        Error::new(Cause::Limit, message).advise(OptionStep {
            action: "lower",
            option: "threads",
            rest: "",
            otherwise: "raise ulimit -u",
        })
    })
}

/// One item of [`map`], and later its result.
struct ItemSlot<T, R> {
    item: Option<T>,
    result: Option<R>,
}

/// Applies `work` to each item on up to `workers` threads, and keeps the order.
pub fn map<T: Send, R: Send>(
    workers: usize,
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut slots = Vec::new();
    for item in items {
        slots.push(Mutex::new(ItemSlot {
            item: Some(item),
            result: None,
        }));
    }
    run_workers(workers.min(slots.len()), slots.len(), |claims| {
        for index in claims {
            let mut slot = slots[index].lock();
            if let Some(item) = slot.item.take() {
                slot.result = Some(work(item)?);
            }
        }
        Ok(())
    })?;
    let results = slots
        .into_iter()
        .filter_map(|slot| slot.into_inner().result);
    Ok(results.collect())
}
