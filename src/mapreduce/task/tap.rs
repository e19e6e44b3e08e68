//! Lets a debugging tool see the records that a task emits.

use crate::base::error::Result;
use crate::hadoop::record::{Batch, RecordType, Sink, Weigher};

/// Sees each batch that a mapper or reducer emits. It may take records out before they go on.
pub type Tap<'a> = &'a mut (dyn FnMut(&mut Batch) -> Result<()> + Send);

/// A sink with an optional tap before it.
pub struct Tapped<'t, 's> {
    tap: Option<Tap<'t>>,
    sink: &'s mut dyn Sink,
}

impl<'t, 's> Tapped<'t, 's> {
    pub fn new(tap: Option<Tap<'t>>, sink: &'s mut dyn Sink) -> Self {
        Self { tap, sink }
    }
}

impl Sink for Tapped<'_, '_> {
    fn batch(&mut self, record_type: RecordType) -> Batch {
        match self.tap {
            // Small batches show the tap what a task emitted shortly before it failed.
            Some(_) => Batch::new(record_type, Batch::SMALL),
            None => self.sink.batch(record_type),
        }
    }

    fn accept(&mut self, batch: &mut Batch) -> Result<()> {
        if let Some(tap) = &mut self.tap {
            tap(batch)?;
        }
        self.sink.accept(batch)
    }

    fn accept_last(&mut self, mut batch: Batch) -> Result<()> {
        if let Some(tap) = &mut self.tap {
            tap(&mut batch)?;
        }
        self.sink.accept_last(batch)
    }

    fn weigher(&mut self) -> Option<&mut dyn Weigher> {
        self.sink.weigher()
    }
}
