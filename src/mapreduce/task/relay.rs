//! Lets one thread make records while another gives them to their sink.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use crate::base::error::{Cause, Error, Result};
use crate::base::parallel::{STACK_BYTES, guarded};
use crate::base::units::KIB;
use crate::hadoop::record::{Batch, RecordType, Sink};

/// Each batch may wake a thread, so it is larger than usual.
const BATCH_BYTES: usize = 512 * KIB;
const MAX_WAITING_BATCHES: usize = 2;

/// Runs `work` with a sink whose batches reach `sink` in order, on a thread of their own.
pub fn relay<T>(sink: &mut dyn Sink, work: impl FnOnce(&mut dyn Sink) -> Result<T>) -> Result<T> {
    let (full, arriving) = mpsc::sync_channel::<Batch>(MAX_WAITING_BATCHES);
    let (returning, emptied) = mpsc::channel();
    let deliver = move || {
        for mut batch in arriving {
            sink.accept(&mut batch)?;
            let _ = returning.send(batch);
        }
        Ok(())
    };
    thread::scope(|scope| {
        let delivering = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || guarded(deliver))
            .map_err(|error| Error::new(Cause::Limit, format!("cannot start a thread: {error}")))?;
        let worked = work(&mut Relay { full, emptied });
        // If the sink has failed, that is why the work was interrupted.
        delivering.join().map_err(|_| Error::interrupted())??;
        worked
    })
}

/// The end of a relay at which the records are made.
struct Relay {
    full: SyncSender<Batch>,
    emptied: Receiver<Batch>,
}

impl Sink for Relay {
    fn batch(&mut self, record_type: RecordType) -> Batch {
        let Ok(mut batch) = self.emptied.try_recv() else {
            return Batch::new(record_type, BATCH_BYTES);
        };
        batch.record_type = record_type;
        batch
    }

    fn accept(&mut self, batch: &mut Batch) -> Result<()> {
        let empty = self.batch(batch.record_type);
        self.accept_last(std::mem::replace(batch, empty))
    }

    fn accept_last(&mut self, batch: Batch) -> Result<()> {
        self.full.send(batch).map_err(|_| Error::interrupted())
    }
}
