//! The request to stop, which long loops look at once for each batch.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::error::{Error, Result};

/// Says whether some work should stop. Clones share the answer.
///
/// A session has one, which signals set. Each job has a child of it, so that a failed job stops its
/// own tasks and no others.
#[derive(Clone, Default)]
pub struct Cancel {
    /// The number of the signal that asked the process to stop, or 0.
    signal: Arc<AtomicUsize>,
    /// The flags of the enclosing work, such as the session's flag in a job's `Cancel`.
    outer: Vec<Arc<AtomicBool>>,
    own: Arc<AtomicBool>,
}

impl Cancel {
    /// A `Cancel` for some of this work. It stops when this one does, and can also stop alone.
    pub fn child(&self) -> Self {
        let mut child = self.clone();
        child.outer.push(Arc::clone(&self.own));
        child.own = Arc::default();
        child
    }

    /// A `Cancel` with the same parents as this one. Stopping either does not stop the other.
    pub fn sibling(&self) -> Self {
        Self {
            own: Arc::default(),
            ..self.clone()
        }
    }

    pub fn cancel(&self) {
        self.own.store(true, Ordering::Relaxed);
    }

    /// Fails once the work should stop.
    pub fn check(&self) -> Result<()> {
        let is_set = |flag: &Arc<AtomicBool>| flag.load(Ordering::Relaxed);
        if self.signal().is_some() || is_set(&self.own) || self.outer.iter().any(is_set) {
            return Err(Error::interrupted());
        }
        Ok(())
    }

    /// The signal that asked the process to stop.
    pub fn signal(&self) -> Option<usize> {
        match self.signal.load(Ordering::Relaxed) {
            0 => None,
            signal => Some(signal),
        }
    }

    /// Where a signal handler stores its number.
    pub fn signal_flag(&self) -> Arc<AtomicUsize> {
        Arc::clone(&self.signal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_stops_alone_or_with_its_session() {
        let session = Cancel::default();
        let failed = session.child();
        let other = session.child();
        failed.cancel();
        assert!(failed.check().is_err());
        assert!(other.check().is_ok() && session.check().is_ok());
        session.cancel();
        assert!(other.check().is_err());
    }
}
