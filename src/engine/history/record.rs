//! `job.json`: what is kept of a job. Secrets are masked before they get here.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::counters::{Counters, Tally};
use crate::base::error::{Cause, Error};
use crate::base::event::Reporter;
use crate::base::id::{JobId, TaskId};
use crate::hadoop::config::Secrets;
use crate::mapreduce::shuffle::HeaviestKeys;

/// Milliseconds since 1970.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Staged,
    Running,
    Succeeded,
    Failed,
    Killed,
    /// Handed to a cluster and no longer followed, so it may still run there.
    Detached,
}

impl State {
    pub fn is_over(self) -> bool {
        !matches!(self, Self::Staged | Self::Running)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskReport {
    pub id: TaskId,
    /// Microseconds since the job started. A task that never started has 0 attempts.
    pub start: u64,
    pub end: u64,
    pub attempts: u32,
    pub bytes_in: u64,
    pub tally: Tally,
}

impl TaskReport {
    pub fn not_started(id: TaskId, bytes_in: u64) -> Self {
        Self {
            id,
            start: 0,
            end: 0,
            attempts: 0,
            bytes_in,
            tally: Tally::default(),
        }
    }
}

/// A warning as it is stored. Its rule is a name, which a later release may not know.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedWarning {
    pub rule: String,
    pub message: String,
}

impl RecordedWarning {
    pub fn all_of(reporter: &Reporter) -> Vec<Self> {
        let warnings = reporter.warnings().into_iter();
        warnings
            .map(|warning| Self {
                rule: warning.rule.name().to_owned(),
                message: warning.message,
            })
            .collect()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Statistics {
    pub counters: Counters,
    /// The maps, then the reduces.
    pub tasks: Vec<TaskReport>,
    pub heaviest_keys: HeaviestKeys,
    /// Attempts that failed and were tried again.
    pub retries: Vec<Error>,
}

/// A job that `mr submit` handed to a cluster.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ClusterJob {
    pub id: Option<String>,
    pub link: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobRecord {
    pub version: u32,
    pub id: JobId,
    pub name: String,
    /// The job as it was typed, after the verb.
    pub command: String,
    /// Which job of its chain this is, from 0.
    pub step: usize,
    pub user: String,
    pub host: String,
    pub queue: String,
    pub state: State,
    pub pid: u32,
    pub submitted: i64,
    pub started: Option<i64>,
    pub finished: Option<i64>,
    pub maps: usize,
    pub reducers: usize,
    #[serde(with = "crate::base::os_text::path")]
    pub output: PathBuf,
    /// Files in the output other than parts, which `--overwrite` may therefore replace.
    pub side_files: Vec<PathBuf>,
    /// Files that tasks wrote, and that had to be kept aside.
    pub kept_files: Vec<String>,
    #[serde(flatten)]
    pub statistics: Statistics,
    pub warnings: Vec<RecordedWarning>,
    pub error: Option<Error>,
    pub cluster: Option<ClusterJob>,
}

impl JobRecord {
    pub const VERSION: u32 = 1;

    pub(super) fn parse(bytes: &[u8]) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        match serde_json::from_slice::<Versioned>(bytes)?.version {
            Self::VERSION => Ok(serde_json::from_slice(bytes)?),
            other => Err(io::Error::other(format!(
                "it has format version {other}; a later release of mr reads it"
            ))),
        }
    }

    pub fn end(&mut self, error: Option<Error>) {
        self.state = match &error {
            None => State::Succeeded,
            Some(error) if error.cause() == Cause::Interrupted => State::Killed,
            Some(_) => State::Failed,
        };
        (self.error, self.finished) = (error, Some(now()));
    }

    /// Masks the secrets in everything that the job's run has added.
    pub fn mask(&mut self, secrets: &Secrets) {
        self.error = self
            .error
            .take()
            .map(|error| error.rewrite(|text| secrets.mask(text)));
        for warning in &mut self.warnings {
            warning.message = secrets.mask(&warning.message);
        }
        for (key, _) in &mut self.statistics.heaviest_keys.0 {
            *key = secrets.mask(key);
        }
        self.statistics.counters = secrets.mask_counters(&self.statistics.counters);
    }

    pub fn seconds(&self) -> Option<f64> {
        Some((self.finished? - self.started?) as f64 / 1000.0)
    }
}
