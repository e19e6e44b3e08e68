//! What a job tells its user while it runs. The command line decides how each event is shown.

use std::sync::Arc;

use parking_lot::Mutex;

use super::counters::Counters;
use super::error::Error;
use super::id::{JobId, Phase, TaskId};
use super::remedy::Remedy;
use super::rule::Rule;

/// Something that Hadoop would pass over in silence.
#[derive(Clone, Debug)]
pub struct Warning {
    pub rule: Rule,
    pub message: String,
    pub remedy: Option<Remedy>,
}

/// One piece of news about a job.
#[derive(Debug)]
pub enum Event {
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
    /// A phase has got through this many bytes.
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

/// Sends events to a listener, and remembers the warnings among them. Clones share those.
#[derive(Clone)]
pub struct Reporter {
    listener: Arc<dyn Fn(&Event) + Send + Sync>,
    warnings: Arc<Mutex<Vec<Warning>>>,
}

impl Reporter {
    pub fn new(listener: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        Self {
            listener: Arc::new(listener),
            warnings: Arc::default(),
        }
    }

    /// A reporter that nobody hears. It still remembers its warnings.
    pub fn muted() -> Self {
        Self::new(|_| {})
    }

    /// A reporter for one job. It starts with the warnings so far, and keeps later ones to itself.
    pub fn for_job(&self) -> Self {
        Self {
            listener: Arc::clone(&self.listener),
            warnings: Arc::new(Mutex::new(self.warnings())),
        }
    }

    pub fn emit(&self, event: Event) {
        (self.listener)(&event);
    }

    /// Reports the first case of a rule. Later ones would only repeat it.
    pub fn warn(&self, rule: Rule, message: impl FnOnce() -> String) {
        let mut warnings = self.warnings.lock();
        if warnings.iter().all(|known| known.rule != rule) {
            self.add(
                &mut warnings,
                Warning {
                    rule,
                    message: message(),
                    remedy: None,
                },
            );
        }
    }

    /// Reports every distinct message of a rule.
    pub fn warn_each(&self, rule: Rule, message: String) {
        self.warn_with_remedy(rule, message, None);
    }

    /// Like `warn_each`, for a warning that `mr check` can give an exact fix for.
    pub fn warn_with_remedy(&self, rule: Rule, message: String, remedy: Option<Remedy>) {
        let mut warnings = self.warnings.lock();
        if warnings.iter().all(|known| known.message != message) {
            self.add(
                &mut warnings,
                Warning {
                    rule,
                    message,
                    remedy,
                },
            );
        }
    }

    fn add(&self, warnings: &mut Vec<Warning>, warning: Warning) {
        warnings.push(warning.clone());
        self.emit(Event::Warning(warning));
    }

    pub fn warnings(&self) -> Vec<Warning> {
        self.warnings.lock().clone()
    }
}
