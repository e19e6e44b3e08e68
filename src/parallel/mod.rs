//! Spreads work over lanes, and puts their results back in order.
//!
//! A lane is one job on its own thread of a rayon pool, which claims numbered items in rising order. No lane
//! steals work, and whatever a lane waits for has already been claimed by a running lane, so waiting cannot deadlock.

mod guard;
mod pipeline;
mod relay;

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

pub use guard::guarded;
pub use pipeline::Pipeline;
pub use relay::{Leg, Relay};

use crate::error::{Cause, Error, Result};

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

/// Runs `lane` on that many threads, which share `items` claims. One lane runs on the caller's thread.
pub fn run_lanes(lanes: usize, items: usize, lane: impl Fn(&Claims) -> Result<()> + Sync) -> Result<()> {
    let claims = Claims { next: AtomicUsize::new(0), limit: items };
    if lanes <= 1 {
        return lane(&claims);
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(lanes).stack_size(8 << 20).build().map_err(|error| {
        Error::new(Cause::Limit, format!("cannot start {lanes} threads: {error}")).advise("lower --threads")
    })?;
    let failure = Mutex::new(None::<Error>);
    pool.broadcast(|_| {
        if let Err(error) = guarded(|| lane(&claims)) {
            claims.next.store(items, Ordering::Relaxed);
            let mut first = failure.lock();
            // Lanes that were merely stopped must not hide the one that failed.
            if first.as_ref().is_none_or(|first| first.cause() == Cause::Interrupted) {
                *first = Some(error);
            }
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}

/// Applies `work` to each item on up to `lanes` threads, and keeps the order.
pub fn map<T: Send, R: Send>(
    lanes: usize,
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    run_lanes(lanes.min(slots.len()), slots.len(), |mut claims| {
        claims.try_for_each(|index| {
            let mut slot = slots[index].lock();
            slot.1 = slot.0.take().map(&work).transpose()?;
            Ok(())
        })
    })?;
    Ok(slots.into_iter().filter_map(|slot| slot.into_inner().1).collect())
}
