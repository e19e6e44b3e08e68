//! `MR_HOME`: one folder for each job, with its staged files and its record.
//!
//! A job's folder is locked while its process lives, so a record that says "running" in an unlocked folder tells
//! of a process that was killed. A record is replaced by one rename, so it is whole after a kill at any moment.

mod record;

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::time::Duration;

pub use record::{ClusterJob, JobRecord, RecordedWarning, State, Statistics, TaskReport, now};

use crate::base::error::{At, Cause, Error, Result};
use crate::base::id::{JobId, TaskId};
use crate::base::text::{show, show_path};
use crate::hadoop::storage;
use crate::mapreduce::task::log_file;

/// The file in a job's folder that holds its settings.
pub const JOB_XML: &str = "job.xml";

const RECORD: &str = "job.json";

/// Pruning keeps the newest jobs that fit both limits, and all that have not ended.
const KEPT_JOBS: usize = 100;
const KEPT_BYTES: u64 = 1 << 30;

#[derive(Clone)]
pub struct Home {
    pub root: PathBuf,
}

impl Home {
    pub fn locate() -> Self {
        let variable = |name| {
            std::env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let state = || {
            variable("XDG_STATE_HOME").or_else(|| Some(std::env::home_dir()?.join(".local/state")))
        };
        let root = variable("MR_HOME")
            .unwrap_or_else(|| state().unwrap_or("/nonexistent".into()).join("mr"));
        Self {
            root: std::path::absolute(&root).unwrap_or(root),
        }
    }

    pub fn staging(&self) -> PathBuf {
        self.root.join("staging")
    }

    /// The folder that stands in for HDFS. Pruning never looks at it.
    pub fn hdfs(&self) -> PathBuf {
        self.root.join("hdfs")
    }

    /// Every job, oldest first.
    pub fn jobs(&self) -> Vec<JobFolder> {
        let entries = fs::read_dir(self.staging()).into_iter().flatten().flatten();
        let job = |entry: fs::DirEntry| {
            Some(JobFolder {
                id: JobId::parse(entry.file_name().to_str()?)?,
                path: entry.path(),
                lock: None,
            })
        };
        let mut jobs: Vec<_> = entries.filter_map(job).collect();
        jobs.sort_by_key(|job| job.id);
        jobs
    }

    /// The job with this id, or else the newest that `suits`.
    pub fn find(&self, id: Option<&str>, suits: impl Fn(&JobRecord) -> bool) -> Result<JobFolder> {
        let mut jobs = self.jobs().into_iter().rev();
        let found = match id {
            Some(id) => jobs.find(|job| {
                job.id.to_string() == id
                    || JobId::parse(id).is_none_or(|id| id.minute > 999_999_999_999)
                        && job.record().is_ok_and(|record| {
                            record
                                .cluster
                                .is_some_and(|there| there.id.as_deref() == Some(id))
                        })
            }),
            None => jobs.find(|job| job.record().is_ok_and(|record| suits(&record))),
        };
        found.ok_or_else(|| {
            let wanted = id.map_or("no such job yet".to_owned(), |id| {
                format!("no job {}", show(id))
            });
            Error::new(
                Cause::Refused,
                format!("there is {wanted} in {}", show_path(&self.root)),
            )
            .advise("mr job list shows the jobs")
        })
    }

    /// Makes and locks the folder of a new job. Making it is what claims the id.
    pub fn create_job(&self) -> Result<JobFolder> {
        let staging = self.staging();
        storage::private_folder(&staging).at("create", &staging)?;
        let metadata = staging.metadata().at("read", &staging)?;
        if metadata.uid() != rustix::process::geteuid().as_raw() {
            return Err(Error::new(
                Cause::Io,
                format!("{} belongs to another user", show_path(&staging)),
            ));
        } else if metadata.mode() & 0o077 != 0 {
            fs::set_permissions(&staging, Permissions::from_mode(0o700)).at("protect", &staging)?;
        }
        let minute = jiff::Timestamp::now()
            .strftime("%Y%m%d%H%M")
            .to_string()
            .parse()
            .unwrap_or_default();
        let latest = self
            .jobs()
            .iter()
            .map(|job| job.id)
            .rfind(|id| id.minute == minute);
        let mut id = latest.unwrap_or(JobId { minute, number: 0 });
        loop {
            id.number += 1;
            let path = staging.join(id.to_string());
            match DirBuilder::new().mode(0o700).create(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                made => made.at("create", &path)?,
            }
            let mut folder = JobFolder {
                id,
                path,
                lock: None,
            };
            folder.claim();
            return Ok(folder);
        }
    }

    /// Drops the oldest finished jobs. It looks closely only when one of the last two is large, or jobs have piled up.
    pub fn prune(&self, newest: &JobFolder) {
        let jobs = self.jobs();
        if jobs.len() <= KEPT_JOBS + KEPT_JOBS / 5
            && jobs
                .iter()
                .rev()
                .take(2)
                .all(|job| storage::tree_size(&job.path) < KEPT_BYTES / 128)
        {
            return;
        }
        let (mut kept, mut bytes) = (1, 0);
        for mut job in jobs.into_iter().rev().filter(|job| job.id != newest.id) {
            (kept, bytes) = (kept + 1, bytes + storage::tree_size(&job.path));
            // A record of many tasks is slow to read, so only those past the limits are.
            if (kept > KEPT_JOBS || bytes > KEPT_BYTES) && job.is_disposable() {
                let _ = job.remove();
            }
        }
    }
}

pub struct JobFolder {
    pub id: JobId,
    pub path: PathBuf,
    lock: Option<File>,
}

impl JobFolder {
    /// Takes the job's lock, waiting out others who only look. False if a live process has it.
    pub fn claim(&mut self) -> bool {
        for _ in 0..100 {
            match storage::try_lock(&self.path) {
                Ok(None) => std::thread::sleep(Duration::from_millis(2)),
                lock => {
                    self.lock = lock.ok().flatten();
                    return true;
                }
            }
        }
        false
    }

    pub fn is_live(&self) -> bool {
        let held =
            |folder: File| matches!(folder.try_lock_shared(), Err(fs::TryLockError::WouldBlock));
        self.lock.is_none() && File::open(&self.path).is_ok_and(held)
    }

    pub fn record(&self) -> Result<JobRecord> {
        let (path, live) = (self.path.join(RECORD), self.is_live());
        let mut record = JobRecord::parse(&fs::read(&path).at("read", &path)?).at("read", &path)?;
        // On NFS a folder's lock holds only on the host that took it.
        let is_ours = || record.host == storage::host_name();
        if record.state == State::Running && !live && !self.is_live() && is_ours() {
            record.state = if record.cluster.is_some() {
                State::Detached
            } else {
                State::Killed
            };
        }
        Ok(record)
    }

    pub fn save(&self, record: &JobRecord) -> Result<()> {
        let (path, next) = (self.path.join(RECORD), self.path.join("job.json.next"));
        let saved = serde_json::to_vec(record)
            .map_err(io::Error::from)
            .and_then(|bytes| fs::write(&next, bytes));
        saved
            .and_then(|()| fs::rename(&next, &path))
            .at("write", &path)
    }

    /// Whether the job has ended, or died while it was being staged. One from a later release is left alone.
    pub fn is_disposable(&self) -> bool {
        let age = |metadata: fs::Metadata| metadata.modified().ok()?.elapsed().ok();
        let is_debris = || {
            !self.path.join(RECORD).exists()
                && self.path.metadata().ok().and_then(age) > Some(Duration::from_secs(60))
        };
        !self.is_live()
            && self
                .record()
                .map_or_else(|_| is_debris(), |record| record.state.is_over())
    }

    pub fn remove(&mut self) -> Result<()> {
        // Without its record, a half-removed job is debris and not a broken job.
        let _ = fs::remove_file(self.path.join(RECORD));
        storage::remove_tree(&self.path).at("remove", &self.path)
    }

    pub fn logs(&self) -> PathBuf {
        self.path.join("logs")
    }

    /// The tasks that wrote to stderr, in order.
    pub fn logged_tasks(&self) -> Vec<TaskId> {
        let files = fs::read_dir(self.logs()).into_iter().flatten().flatten();
        let mut tasks: Vec<_> = files
            .filter_map(|file| TaskId::parse(file.path().file_stem()?.to_str()?))
            .collect();
        tasks.sort();
        tasks
    }

    pub fn log(&self, task: TaskId) -> String {
        String::from_utf8_lossy(&fs::read(log_file(&self.logs(), task)).unwrap_or_default())
            .into_owned()
    }
}
