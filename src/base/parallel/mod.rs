//! Spreads work over workers, and puts their results back in order.
//!
//! A worker is one job on its own thread of a rayon pool, which claims numbered items in rising order. No worker
//! steals work, and whatever a worker waits for has already been claimed by a running worker, so waiting cannot deadlock.

mod guard;
mod ordered_writer;
mod pipeline;

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

pub use guard::guarded;
pub use ordered_writer::{OrderedWriter, Segment};
pub use pipeline::Pipeline;

use super::error::{Cause, Error, Result};

/// Hands out the numbers below a limit, each once, and none after a failure.
pub struct Claims {
    next: AtomicUsize,
    limit: usize,
}

impl Iterator for &Claims {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|item| *item < self.limit)
    }
}

/// Runs `worker` on that many threads, which share `items` claims. One worker runs on the caller's thread.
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
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(workers)
        .stack_size(8 << 20)
        .build()
        .map_err(|error| {
            Error::new(
                Cause::Limit,
                format!("cannot start {workers} threads: {error}"),
            )
            .advise("lower --threads")
        })?;
    let failure = Mutex::new(None::<Error>);
    pool.broadcast(|_| {
        if let Err(error) = guarded(|| worker(&claims)) {
            claims.next.store(items, Ordering::Relaxed);
            let mut first = failure.lock();
            // Workers that were merely stopped must not hide the one that failed.
            if first
                .as_ref()
                .is_none_or(|first| first.cause() == Cause::Interrupted)
            {
                *first = Some(error);
            }
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}

/// Applies `work` to each item on up to `workers` threads, and keeps the order.
pub fn map<T: Send, R: Send>(
    workers: usize,
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let slots: Vec<_> = items
        .into_iter()
        .map(|item| Mutex::new((Some(item), None)))
        .collect();
    run_workers(workers.min(slots.len()), slots.len(), |mut claims| {
        claims.try_for_each(|index| {
            let mut slot = slots[index].lock();
            slot.1 = slot.0.take().map(&work).transpose()?;
            Ok(())
        })
    })?;
    Ok(slots
        .into_iter()
        .filter_map(|slot| slot.into_inner().1)
        .collect())
}
