//! Lets workers produce the numbered segments of one stream at once, and writes them in order.
//!
//! The segment whose turn it is writes as it goes. A later one fills a buffer, and *parks* it when
//! it is finished, so that its worker can go on. A worker waits only if its buffer is full, or if
//! too many are parked. Whoever finishes in turn also writes the parked segments that follow.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::base::error::{Error, Result};
use crate::base::sys;
use crate::base::units::KIB;

/// Large enough for an efficient write, small enough to stay in cache.
const WRITE_BYTES: usize = 256 * KIB;

/// Takes the bytes of the stream in order, and then `None` for its end.
type WriteStream<'a> = Box<dyn FnMut(Option<&[u8]>) -> Result<()> + Send + 'a>;

/// One stream, which is written from many segments.
pub struct OrderedWriter<'a> {
    segments: usize,
    /// A segment that holds this much waits for its turn.
    buffer_bytes: usize,
    max_parked: usize,
    /// The first segment that is not wholly written. It changes only while `state` is locked.
    turn: AtomicUsize,
    writer: Mutex<WriteStream<'a>>,
    state: Mutex<Parking>,
    /// Signals that the turn has moved on, or that the stream is broken.
    changed: Condvar,
}

/// What the segments of a stream leave for each other.
#[derive(Default)]
struct Parking {
    /// The bytes of finished segments whose turn has not come, by their numbers.
    parked: BTreeMap<usize, Vec<u8>>,
    /// Empty buffers for later segments.
    spare: Vec<Vec<u8>>,
    /// Whether a segment was dropped unfinished, so that the stream can never be completed.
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
            max_parked: workers,
            turn: AtomicUsize::new(0),
            writer: Mutex::new(Box::new(writer)),
            state: Mutex::default(),
            changed: Condvar::new(),
        }
    }

    /// Segments must be claimed in rising order, each once.
    pub fn segment(&self, number: usize) -> Segment<'_, 'a> {
        let spare = self.state.lock().spare.pop();
        let buffer = spare.unwrap_or_else(|| self.new_buffer());
        Segment {
            stream: self,
            number,
            buffer,
            finished: false,
        }
    }

    fn new_buffer(&self) -> Vec<u8> {
        if self.segments == 1 {
            // The only segment always has the turn, so it never holds much.
            return Vec::new();
        }
        // The records that fill a buffer usually go somewhat past its limit.
        sys::huge_vec(self.buffer_bytes + 4 * WRITE_BYTES)
    }

    /// Writes the end of the segment that has the turn, and every parked one that follows it.
    fn write_finished(&self, mut state: MutexGuard<Parking>, mut buffer: Vec<u8>) -> Result<()> {
        loop {
            MutexGuard::unlocked(&mut state, || self.write(&mut buffer))?;
            if buffer.capacity() > 0 {
                state.spare.push(buffer);
            }
            let next = self.turn.fetch_add(1, Ordering::Release) + 1;
            self.changed.notify_all();
            if next == self.segments {
                state.spare.clear();
                drop(state);
                return (self.writer.lock())(None);
            }
            match state.parked.remove(&next) {
                Some(parked) => buffer = parked,
                None => return Ok(()),
            }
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

/// One worker's share of the stream. Dropping it unfinished fails the segments that wait for it.
pub struct Segment<'r, 'a> {
    stream: &'r OrderedWriter<'a>,
    number: usize,
    /// Append whole records here, then call [`Self::pass_on`].
    pub buffer: Vec<u8>,
    finished: bool,
}

impl Segment<'_, '_> {
    fn has_turn(&self) -> bool {
        self.stream.turn.load(Ordering::Acquire) == self.number
    }

    /// Writes the buffer if that is worthwhile now. If it is full, this waits for the turn.
    #[inline]
    pub fn pass_on(&mut self) -> Result<()> {
        let is_full = self.buffer.len() >= self.stream.buffer_bytes;
        if is_full || (self.buffer.len() >= WRITE_BYTES && self.has_turn()) {
            return self.write_in_turn();
        }
        Ok(())
    }

    fn write_in_turn(&mut self) -> Result<()> {
        let mut state = self.stream.state.lock();
        self.stream
            .changed
            .wait_while(&mut state, |state| !state.broken && !self.has_turn());
        if state.broken {
            return Err(Error::interrupted());
        }
        drop(state);
        self.stream.write(&mut self.buffer)
    }

    /// Writes the rest of the segment if it has the turn, and parks it otherwise.
    pub fn finish(&mut self) -> Result<()> {
        let stream = self.stream;
        let mut buffer = std::mem::take(&mut self.buffer);
        let mut state = stream.state.lock();
        stream.changed.wait_while(&mut state, |state| {
            let may_park = buffer.is_empty() || state.parked.len() < stream.max_parked;
            !state.broken && !self.has_turn() && !may_park
        });
        if state.broken {
            return Err(Error::interrupted());
        }
        if self.has_turn() {
            stream.write_finished(state, buffer)?;
        } else {
            if buffer.is_empty() {
                // An empty segment is parked without its memory, which another can use.
                state.spare.push(std::mem::take(&mut buffer));
            }
            state.parked.insert(self.number, buffer);
        }
        self.finished = true;
        Ok(())
    }
}

impl Drop for Segment<'_, '_> {
    fn drop(&mut self) {
        if !self.finished {
            self.stream.state.lock().broken = true;
            self.stream.changed.notify_all();
        }
    }
}
