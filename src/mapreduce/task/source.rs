//! A mapper's input.

use std::ops::Range;

use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::mapreduce::read::Chunk;
use crate::mapreduce::split::Split;

/// Maps one chunk of records, and adds what it read and emitted to the tally that it is given.
///
/// The source owns that tally because it alone knows which task the chunk belongs to.
pub type Visit<'a> = dyn FnMut(&Chunk, &mut Tally) -> Result<()> + 'a;

/// The records that a mapper is to map: a split, some pieces of splits, or a sample.
///
/// Under `mr run` it is a `PieceSource`, in `engine/schedule/pieces.rs`, which opens the readers.
pub trait Source {
    /// Calls `visit` with every chunk, in order.
    fn read(&mut self, visit: &mut Visit) -> Result<()>;

    /// What the visits have counted, unless the source has passed it on by itself.
    fn take_tally(&mut self) -> Tally;

    /// Which records it holds, for a mapper that reads by itself. `None` means the task's split.
    fn selection(&self) -> Option<Selection<'_>> {
        None
    }
}

/// Some records of a split.
pub struct Selection<'a> {
    pub split: &'a Split,
    /// Their numbers, from 0 and in rising order.
    pub records: &'a [Range<u64>],
}

/// A source of one chunk that is already in memory.
pub struct OneChunk<'a> {
    chunk: &'a Chunk,
    tally: Tally,
}

impl<'a> OneChunk<'a> {
    pub fn new(chunk: &'a Chunk) -> Self {
        let tally = Tally::default();
        Self { chunk, tally }
    }
}

impl Source for OneChunk<'_> {
    fn read(&mut self, visit: &mut Visit) -> Result<()> {
        visit(self.chunk, &mut self.tally)
    }

    fn take_tally(&mut self) -> Tally {
        std::mem::take(&mut self.tally)
    }
}
