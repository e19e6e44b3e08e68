//! Lets workers produce the numbered legs of one stream at once, while its writer sees them in order.
//!
//! The leg whose turn it is writes as it goes. A later one fills a buffer, and parks it when done; it waits
//! only if that buffer is full or too many are parked.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::{Condvar, Mutex};

use crate::base::error::{Error, Result};
use crate::base::sys;
use crate::base::units::KIB;

/// Large enough for an efficient write, small enough to stay in cache.
const WRITE_BYTES: usize = 256 * KIB;

/// Takes each stretch of the stream in order, and then `None`.
type Writer<'a> = Box<dyn FnMut(Option<&[u8]>) -> Result<()> + Send + 'a>;

pub struct OrderedWriter<'a> {
    segments: usize,
    buffer_bytes: usize,
    most_parked: usize,
    turn: AtomicUsize,
    writer: Mutex<Writer<'a>>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    parked: BTreeMap<usize, Vec<u8>>,
    spare: Vec<Vec<u8>>,
    broken: bool,
}

impl<'a> OrderedWriter<'a> {
    /// Holds about `2 * workers * buffer_bytes` at most.
    pub fn new(
        segments: usize,
        workers: usize,
        buffer_bytes: usize,
        writer: impl FnMut(Option<&[u8]>) -> Result<()> + Send + 'a,
    ) -> Self {
        Self {
            segments,
            buffer_bytes,
            most_parked: workers,
            turn: AtomicUsize::new(0),
            writer: Mutex::new(Box::new(writer)),
            state: Mutex::default(),
            changed: Condvar::new(),
        }
    }

    /// Legs must be claimed in rising order, each once.
    pub fn segment(&self, number: usize) -> Segment<'_, 'a> {
        let fresh = || {
            if self.segments == 1 {
                Vec::new()
            } else {
                sys::huge_vec(self.buffer_bytes + 4 * WRITE_BYTES)
            }
        };
        let buffer = self.state.lock().spare.pop().unwrap_or_else(fresh);
        Segment {
            relay: self,
            number,
            buffer,
            finished: false,
        }
    }

    fn write(&self, buffer: &mut Vec<u8>) -> Result<()> {
        if !buffer.is_empty() {
            (self.writer.lock())(Some(buffer))?;
            buffer.clear();
        }
        Ok(())
    }
}

/// One worker's stretch of the stream. Dropping it unfinished fails the legs that wait for it.
pub struct Segment<'r, 'a> {
    relay: &'r OrderedWriter<'a>,
    number: usize,
    /// Append whole records here, then call [`Self::pass_on`].
    pub buffer: Vec<u8>,
    finished: bool,
}

impl Segment<'_, '_> {
    fn has_turn(&self) -> bool {
        self.relay.turn.load(Ordering::Acquire) == self.number
    }

    #[inline]
    pub fn pass_on(&mut self) -> Result<()> {
        let due = self.buffer.len() >= self.relay.buffer_bytes
            || self.buffer.len() >= WRITE_BYTES && self.has_turn();
        if due { self.write_in_turn() } else { Ok(()) }
    }

    fn write_in_turn(&mut self) -> Result<()> {
        let mut state = self.relay.state.lock();
        self.relay
            .changed
            .wait_while(&mut state, |state| !state.broken && !self.has_turn());
        if state.broken {
            return Err(Error::interrupted());
        }
        drop(state);
        self.relay.write(&mut self.buffer)
    }

    pub fn finish(&mut self) -> Result<()> {
        let relay = self.relay;
        let mut buffer = std::mem::take(&mut self.buffer);
        let mut state = relay.state.lock();
        relay.changed.wait_while(&mut state, |state| {
            !state.broken
                && !self.has_turn()
                && !buffer.is_empty()
                && state.parked.len() >= relay.most_parked
        });
        if state.broken {
            return Err(Error::interrupted());
        }
        if !self.has_turn() {
            if buffer.is_empty() {
                state.spare.push(std::mem::take(&mut buffer));
            }
            state.parked.insert(self.number, buffer);
            self.finished = true;
            return Ok(());
        }
        for next in self.number + 1.. {
            parking_lot::MutexGuard::unlocked(&mut state, || relay.write(&mut buffer))?;
            state
                .spare
                .extend((buffer.capacity() > 0).then_some(buffer));
            relay.turn.store(next, Ordering::Release);
            relay.changed.notify_all();
            if next == relay.segments {
                state.spare.clear();
                drop(state);
                (relay.writer.lock())(None)?;
                break;
            }
            let Some(parked) = state.parked.remove(&next) else {
                break;
            };
            buffer = parked;
        }
        self.finished = true;
        Ok(())
    }
}

impl Drop for Segment<'_, '_> {
    fn drop(&mut self) {
        if !self.finished {
            self.relay.state.lock().broken = true;
            self.relay.changed.notify_all();
        }
    }
}
