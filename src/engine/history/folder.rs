//! One job's folder in the history.
//!
//! The folder is locked while the job's process lives. So if the record in an unlocked folder says
//! "running", the process was killed. The record is replaced by one rename, which keeps it whole
//! whenever the kill comes.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use super::record::{JobRecord, State};
use crate::base::error::{At, Result};
use crate::base::id::{JobId, TaskId};
use crate::hadoop::storage;
use crate::mapreduce::task::log_file;

/// The file in a job's folder that holds its settings.
pub const JOB_XML: &str = "job.xml";

/// The file that holds the job's record, and the name under which its next version is written.
const RECORD: &str = "job.json";
const NEXT_RECORD: &str = "job.json.next";

/// A process that only looks at a job holds its lock for a moment, so a claim tries several times.
const MAX_LOCK_TRIES: usize = 100;
const LOCK_PAUSE: Duration = Duration::from_millis(2);

/// A folder that has had no record for this long was left by a process that died while staging.
const MIN_DEBRIS_AGE: Duration = Duration::from_secs(60);

/// The folder that holds one job's staged files, logs and record.
pub struct JobFolder {
    pub id: JobId,
    pub path: PathBuf,
    /// The folder's lock, once [`Self::claim`] has taken it.
    lock: Option<File>,
}

impl JobFolder {
    pub(super) fn unlocked(id: JobId, path: PathBuf) -> Self {
        Self {
            id,
            path,
            lock: None,
        }
    }

    /// Takes the job's lock. Returns false if a live process has it.
    pub fn claim(&mut self) -> bool {
        for _ in 0..MAX_LOCK_TRIES {
            match storage::try_lock(&self.path) {
                Ok(None) => thread::sleep(LOCK_PAUSE),
                Ok(lock) => {
                    self.lock = lock;
                    return true;
                }
                // This file system has no locks, so the job runs without one.
                Err(_) => {
                    self.lock = None;
                    return true;
                }
            }
        }
        false
    }

    /// Whether somebody else holds the job's lock, and so is still working on the job.
    pub fn is_live(&self) -> bool {
        if self.lock.is_some() {
            return false;
        }
        let Ok(folder) = File::open(&self.path) else {
            return false;
        };
        matches!(folder.try_lock_shared(), Err(TryLockError::WouldBlock))
    }

    /// Reads the job's record, and corrects its state if the job's process has died.
    pub fn record(&self) -> Result<JobRecord> {
        self.read_record(JobRecord::parse)
    }

    /// The record without its tasks, for looking through many jobs. It must not be saved.
    pub fn summary(&self) -> Result<JobRecord> {
        self.read_record(JobRecord::parse_summary)
    }

    fn read_record(&self, parse: fn(&[u8]) -> io::Result<JobRecord>) -> Result<JobRecord> {
        // The lock is tested before and after the read, because the job may end or start meanwhile.
        let was_live = self.is_live();
        let path = self.path.join(RECORD);
        let bytes = fs::read(&path).at("read", &path)?;
        let mut record = parse(&bytes).at("read", &path)?;
        let is_abandoned = record.state == State::Running && !was_live && !self.is_live();

        // On NFS a folder's lock holds only on the host that took it.
        if is_abandoned && record.host == storage::host_name() {
            record.state = match record.cluster {
                Some(_) => State::Detached,
                None => State::Killed,
            };
        }
        Ok(record)
    }

    /// Replaces the job's record in one step.
    pub fn save(&self, record: &JobRecord) -> Result<()> {
        let path = self.path.join(RECORD);
        let next = self.path.join(NEXT_RECORD);
        let json = serde_json::to_vec(record).map_err(io::Error::from);
        let json = json.at("write", &path)?;
        fs::write(&next, json).at("write", &path)?;
        fs::rename(&next, &path).at("write", &path)
    }

    /// Whether the job has ended, or died while it was being staged. A job whose record cannot be
    /// read is kept, because a later release may have written it.
    pub fn is_disposable(&self) -> bool {
        if self.is_live() {
            return false;
        }
        match self.summary() {
            Ok(record) => record.state.is_over(),
            Err(_) => self.is_debris(),
        }
    }

    fn is_debris(&self) -> bool {
        !self.path.join(RECORD).exists() && self.age().is_some_and(|age| age > MIN_DEBRIS_AGE)
    }

    /// The time since the folder last changed.
    fn age(&self) -> Option<Duration> {
        let metadata = self.path.metadata().ok()?;
        let modified = metadata.modified().ok()?;
        modified.elapsed().ok()
    }

    pub fn remove(&mut self) -> Result<()> {
        // The record goes first, so that a half-removed job is debris and not a broken job.
        let _ = fs::remove_file(self.path.join(RECORD));
        storage::remove_tree(&self.path).at("remove", &self.path)
    }

    /// The folder of the tasks' logs.
    pub fn logs(&self) -> PathBuf {
        self.path.join("logs")
    }

    /// The tasks that wrote to stderr, in order.
    pub fn logged_tasks(&self) -> Vec<TaskId> {
        let Ok(entries) = fs::read_dir(self.logs()) else {
            return Vec::new();
        };
        let mut tasks = Vec::new();
        for entry in entries.flatten() {
            if let Some(stem) = entry.path().file_stem()
                && let Some(task) = TaskId::parse(&stem.to_string_lossy())
            {
                tasks.push(task);
            }
        }
        tasks.sort();
        tasks
    }

    /// What a task wrote to stderr. It is empty if the task has no log.
    pub fn log(&self, task: TaskId) -> String {
        let bytes = fs::read(log_file(&self.logs(), task)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
