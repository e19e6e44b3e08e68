//! The sink through which a worker sends records to a part.

use super::format::PartFormat;
use crate::base::error::Result;
use crate::base::parallel::Segment;
use crate::hadoop::record::{Batch, Sink};

/// Lays out one worker's records as bytes, and passes them on to the part's writer.
pub struct PartSink<'r, 'a> {
    format: &'r PartFormat,
    /// This worker's share of the part. The writer takes the segments in order.
    segment: Segment<'r, 'a>,
}

impl<'r, 'a> PartSink<'r, 'a> {
    pub fn new(format: &'r PartFormat, segment: Segment<'r, 'a>) -> Self {
        Self { format, segment }
    }

    /// Ends the segment, so that the next one can be written.
    pub fn finish(mut self) -> Result<()> {
        self.segment.finish()
    }
}

impl Sink for PartSink<'_, '_> {
    fn accept(&mut self, batch: &mut Batch) -> Result<()> {
        self.format.lay_out(batch, &mut self.segment.buffer)?;
        batch.clear();
        self.segment.pass_on()
    }
}
