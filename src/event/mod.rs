//! What a run tells the world: one stream of events behind progress, history, JSON and reports.

mod counters;
mod hadoop_names;
mod id;

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub use counters::{Counters, FRAMEWORK, MOST_COUNTERS, Tally, check_counter_limit, names};
pub use id::{JobId, Phase, TaskId};

use crate::error::{Error, Result};

/// Something that Hadoop would pass over in silence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Warning {
    /// A stable name, which `mr check` reports as the finding's rule.
    pub rule: String,
    pub message: String,
}

#[derive(Debug)]
pub enum Event {
    /// A step of submission is done.
    Step {
        title: &'static str,
        lines: Vec<String>,
    },
    JobSubmitted {
        id: JobId,
        maps: usize,
        files: usize,
    },
    /// A phase begins, with this many bytes to get through.
    PhaseStarted {
        phase: Phase,
        bytes: u64,
    },
    Progress {
        phase: Phase,
        bytes: u64,
    },
    /// A task's `reporter:status:` line.
    Status {
        task: TaskId,
        text: String,
    },
    /// An attempt failed, and another will follow.
    Retry {
        task: TaskId,
        attempt: u32,
        error: Error,
    },
    Warning(Warning),
    /// News of a job on a cluster.
    Note(String),
    /// A line that the job's program prints on standard output.
    Printed(String),
    JobSucceeded {
        id: JobId,
        counters: Counters,
    },
    JobFailed {
        id: JobId,
        error: Error,
    },
}

type Listener = dyn Fn(&Event) + Send + Sync;

/// Sends events to a listener, and carries the request to stop.
#[derive(Clone)]
pub struct Events {
    listener: Arc<Listener>,
    warned: Arc<Mutex<HashSet<&'static str>>>,
    warnings: Arc<Mutex<Vec<Warning>>>,
    signal: Arc<AtomicUsize>,
    aborted: Arc<AtomicBool>,
}

impl Events {
    /// `signal` holds the number of the signal that asked for a stop, or 0.
    pub fn new(signal: Arc<AtomicUsize>, listener: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        let listener = Arc::new(listener);
        Self { listener, warned: Arc::default(), warnings: Arc::default(), signal, aborted: Arc::default() }
    }

    /// A stream that nobody hears, with warnings and failures of its own. Signals still stop it.
    pub fn muted(&self) -> Self {
        Self::new(Arc::clone(&self.signal), |_| {})
    }

    pub fn emit(&self, event: Event) {
        (self.listener)(&event);
    }

    /// Reports the first case of each rule; the rest would only repeat it.
    pub fn warn(&self, rule: &'static str, message: impl FnOnce() -> String) {
        if self.warned.lock().insert(rule) {
            self.warn_each(rule, message());
        }
    }

    /// Reports every distinct message of a rule.
    pub fn warn_each(&self, rule: &'static str, message: String) {
        let mut warnings = self.warnings.lock();
        if warnings.iter().all(|known| known.message != message) {
            let warning = Warning { rule: rule.to_owned(), message };
            warnings.push(warning.clone());
            self.emit(Event::Warning(warning));
        }
    }

    pub fn warnings(&self) -> Vec<Warning> {
        self.warnings.lock().clone()
    }

    /// Tells the job's other tasks that one has failed for good.
    pub fn abort(&self) {
        self.aborted.store(true, Ordering::Relaxed);
    }

    /// Where a signal handler stores its number.
    pub fn signal_flag(&self) -> Arc<AtomicUsize> {
        Arc::clone(&self.signal)
    }

    pub fn signal(&self) -> Option<usize> {
        Some(self.signal.load(Ordering::Relaxed)).filter(|signal| *signal != 0)
    }

    /// Fails once the work should stop. Call it once per batch.
    pub fn proceed(&self) -> Result<()> {
        let stop = self.signal().is_some() || self.aborted.load(Ordering::Relaxed);
        if stop { Err(Error::interrupted()) } else { Ok(()) }
    }
}
