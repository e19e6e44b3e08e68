//! What is kept of a job, in its `job.json`. The names of the fields are a stored format.

use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::base::counters::{Counters, Tally};
use crate::base::error::{Cause, Error};
use crate::base::event::Reporter;
use crate::base::id::{JobId, TaskId};
use crate::base::os_text;
use crate::hadoop::config::Secrets;
use crate::mapreduce::shuffle::HeaviestKeys;

/// The present time, in milliseconds since 1970.
pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

/// Where a job is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Its folder is ready, but it has not started.
    Staged,
    Running,
    Succeeded,
    Failed,
    Killed,
    /// Handed to a cluster and no longer followed, so it may still run there.
    Detached,
}

impl State {
    /// Whether nothing more will happen to the job on this machine.
    pub fn is_over(self) -> bool {
        !matches!(self, Self::Staged | Self::Running)
    }

    /// The state as users see it, such as `running`.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// When one task ran, and how much passed through it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskReport {
    pub id: TaskId,
    /// When it started, in microseconds since the job did.
    pub start: u64,
    /// When it ended, on the same clock.
    pub end: u64,
    /// How many attempts it had, which is 0 if it never started.
    pub attempts: u32,
    /// The size of its input.
    pub bytes_in: u64,
    pub tally: Tally,
    /// Whether it started, and had not finished when the job ended.
    #[serde(default)]
    pub is_unfinished: bool,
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
            is_unfinished: false,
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
    /// The warnings that a job has given so far.
    pub fn all_of(reporter: &Reporter) -> Vec<Self> {
        let mut recorded = Vec::new();
        for warning in reporter.warnings() {
            recorded.push(Self {
                rule: warning.rule.name().to_owned(),
                message: warning.message,
            });
        }
        recorded
    }
}

/// What was counted and measured while a job ran.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Statistics {
    pub counters: Counters,
    /// The maps, then the reduces.
    pub tasks: Vec<TaskReport>,
    /// The text and the records of each heavy key. Every stored job has this much.
    pub heaviest_keys: Vec<(String, u64)>,
    /// The same keys, with their reducers and bytes.
    #[serde(default)]
    pub key_weights: HeaviestKeys,
    /// Attempts that failed and were tried again.
    pub retries: Vec<Error>,
}

impl Statistics {
    pub fn set_key_weights(&mut self, heaviest: HeaviestKeys) {
        self.heaviest_keys.clear();
        for heavy in &heaviest.keys {
            self.heaviest_keys.push((heavy.key.clone(), heavy.records));
        }
        self.key_weights = heaviest;
    }
}

/// A job that `mr submit` handed to a cluster.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ClusterJob {
    /// The id that the cluster gave it, once that is known.
    pub id: Option<String>,
    /// The address of its page on the cluster.
    pub link: Option<String>,
}

/// A job's place among those of the Java program or script that submitted it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DriverPlace {
    /// The same for all jobs of one run of the driver.
    pub id: String,
    pub command: String,
    /// Which of the driver's jobs this is, from 1.
    pub position: usize,
}

/// Everything that history knows of one job. Secrets are masked before it is saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobRecord {
    /// The version of the stored format.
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
    /// The process that runs the job, or that staged it.
    pub pid: u32,
    /// This time and the next two are in milliseconds since 1970.
    pub submitted: i64,
    pub started: Option<i64>,
    pub finished: Option<i64>,
    pub maps: usize,
    pub reducers: usize,
    #[serde(with = "os_text::path")]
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub driver: Option<DriverPlace>,
}

/// The one field that a record of any release has.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

/// A stored record, split so that its long list of tasks is never built.
#[derive(Deserialize)]
struct WithoutTasks {
    #[serde(default, rename = "tasks")]
    _tasks: IgnoredAny,
    #[serde(flatten)]
    other_fields: serde_json::Map<String, serde_json::Value>,
}

impl JobRecord {
    /// The version of the format that this release reads and writes.
    pub const VERSION: u32 = 1;

    pub(super) fn parse(bytes: &[u8]) -> io::Result<Self> {
        let Versioned { version } = serde_json::from_slice(bytes)?;
        if version != Self::VERSION {
            let message =
                format!("it has format version {version}; a later release of mr reads it");
            return Err(io::Error::other(message));
        }
        Ok(serde_json::from_slice(bytes)?)
    }

    /// Like [`Self::parse`], but leaves the list of tasks empty, which is far quicker.
    pub(super) fn parse_summary(bytes: &[u8]) -> io::Result<Self> {
        let mut fields = serde_json::from_slice::<WithoutTasks>(bytes)?.other_fields;
        fields.insert("tasks".to_owned(), serde_json::json!([]));
        Self::parse(&serde_json::to_vec(&fields)?)
    }

    /// Notes that the job has just ended, with this error or with none.
    pub fn end(&mut self, error: Option<Error>) {
        self.state = match &error {
            None => State::Succeeded,
            Some(error) if error.cause() == Cause::Interrupted => State::Killed,
            Some(_) => State::Failed,
        };
        self.error = error;
        self.finished = Some(now());
    }

    /// Masks the secrets in everything that the job's run has added.
    pub fn mask(&mut self, secrets: &Secrets) {
        if let Some(error) = self.error.take() {
            self.error = Some(error.rewrite(|text| secrets.mask(text)));
        }
        for warning in &mut self.warnings {
            warning.message = secrets.mask(&warning.message);
        }
        for (key, _) in &mut self.statistics.heaviest_keys {
            *key = secrets.mask(key);
        }
        for heavy in &mut self.statistics.key_weights.keys {
            heavy.key = secrets.mask(&heavy.key);
        }
        self.statistics.counters = secrets.mask_counters(&self.statistics.counters);
    }

    /// How long the job ran, if it has started and ended.
    pub fn seconds(&self) -> Option<f64> {
        let milliseconds = self.finished? - self.started?;
        Some(milliseconds as f64 / 1000.0)
    }
}
