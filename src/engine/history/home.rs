//! `MR_HOME`, the folder in which jobs are made, found and at last pruned.

use std::env;
use std::fs::{self, DirBuilder, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{self, Path, PathBuf};

use jiff::Timestamp;
use rustix::process::geteuid;

use super::folder::JobFolder;
use super::record::JobRecord;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::id::JobId;
use crate::base::text::{show, show_path};
use crate::base::way_in;
use crate::hadoop::storage;

/// Pruning keeps the newest jobs that fit both limits, and all that have not ended.
const MAX_KEPT_JOBS: usize = 100;
const MAX_KEPT_BYTES: u64 = 1 << 30;

/// Pruning measures every job, so it waits until jobs have piled up or a recent one is large.
const MAX_JOBS_BEFORE_PRUNING: usize = MAX_KEPT_JOBS + MAX_KEPT_JOBS / 5;
const MIN_LARGE_JOB_BYTES: u64 = MAX_KEPT_BYTES / 128;
const RECENT_JOBS: usize = 2;

/// Our ids hold a minute of twelve digits. A cluster's ids have a longer number in that place.
const MAX_MINUTE: u64 = 999_999_999_999;

/// The mode of a folder that only its owner may use, and the bits that would let others in.
const PRIVATE_MODE: u32 = 0o700;
const GROUP_AND_OTHERS: u32 = 0o077;

/// The folder in which `mr` keeps its jobs.
#[derive(Clone)]
pub struct Home {
    pub root: PathBuf,
    staging: PathBuf,
}

impl Home {
    /// Finds the folder: `$MR_HOME`, or else `$XDG_STATE_HOME/mr`, or else `~/.local/state/mr`.
    pub fn locate() -> Self {
        let root = path_variable("MR_HOME").unwrap_or_else(|| state_folder().join("mr"));
        Self::at(path::absolute(&root).unwrap_or(root))
    }

    pub fn at(root: PathBuf) -> Self {
        Self {
            staging: root.join("staging"),
            root,
        }
    }

    /// The same private HDFS, with a history of its own in `folder`.
    pub fn with_history(&self, folder: PathBuf) -> Self {
        Self {
            root: self.root.clone(),
            staging: folder,
        }
    }

    /// The folder that holds the jobs' folders.
    pub fn staging(&self) -> PathBuf {
        self.staging.clone()
    }

    /// The folder that stands in for HDFS. Pruning never looks at it.
    pub fn hdfs(&self) -> PathBuf {
        self.root.join("hdfs")
    }

    /// Every job, oldest first.
    pub fn jobs(&self) -> Vec<JobFolder> {
        let Ok(entries) = fs::read_dir(self.staging()) else {
            return Vec::new();
        };
        let mut jobs = Vec::new();
        for entry in entries.flatten() {
            if let Some(id) = JobId::parse(&entry.file_name().to_string_lossy()) {
                jobs.push(JobFolder::unlocked(id, entry.path()));
            }
        }
        jobs.sort_by_key(|job| job.id);
        jobs
    }

    /// Summaries of the jobs that one run of a driver has submitted, in their order.
    pub fn jobs_of_driver(&self, id: &str) -> Vec<JobRecord> {
        let mut records = Vec::new();
        for folder in self.jobs() {
            if let Ok(record) = folder.summary()
                && record.driver.as_ref().is_some_and(|driver| driver.id == id)
            {
                records.push(record);
            }
        }
        records.sort_by_key(|record| record.driver.as_ref().map(|driver| driver.position));
        records
    }

    /// Finds the job with this id. Without an id, it finds the newest job whose summary `suits`.
    pub fn find(&self, id: Option<&str>, suits: impl Fn(&JobRecord) -> bool) -> Result<JobFolder> {
        for job in self.jobs().into_iter().rev() {
            let is_wanted = match id {
                Some(id) => has_id(&job, id),
                None => job.summary().is_ok_and(|record| suits(&record)),
            };
            if is_wanted {
                return Ok(job);
            }
        }
        let root = show_path(&self.root);
        let message = match id {
            Some(id) => format!("there is no job {} in {root}", show(id)),
            None => format!("there is no such job yet in {root}"),
        };
        Err(Error::new(Cause::Refused, message)
            .advise(format!("{} shows the jobs", way_in::command("job list"))))
    }

    /// Makes and locks the folder of a new job.
    pub fn create_job(&self) -> Result<JobFolder> {
        let staging = self.staging();
        make_private(&staging)?;
        let mut id = self.last_id_of_this_minute();
        // Making the folder is what claims an id, so two jobs that start at once get one each.
        loop {
            id.number += 1;
            let path = staging.join(id.to_string());
            match DirBuilder::new().mode(PRIVATE_MODE).create(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                made => made.at("create", &path)?,
            }
            let mut folder = JobFolder::unlocked(id, path);
            folder.claim();
            return Ok(folder);
        }
    }

    /// The id of the last job that began in this minute. Its number is 0 if none has.
    fn last_id_of_this_minute(&self) -> JobId {
        let digits = Timestamp::now().strftime("%Y%m%d%H%M").to_string();
        let minute = digits.parse().unwrap_or_default();
        match self.jobs().iter().rfind(|job| job.id.minute == minute) {
            Some(job) => job.id,
            None => JobId { minute, number: 0 },
        }
    }

    /// Removes the oldest finished jobs that are over the limits, but never `newest`.
    pub fn prune(&self, newest: &JobFolder) {
        let jobs = self.jobs();
        if !is_worth_pruning(&jobs) {
            return;
        }
        // `newest` counts as the first job.
        let mut count = 1;
        let mut bytes = 0;
        for mut job in jobs.into_iter().rev() {
            if job.id == newest.id {
                continue;
            }
            count += 1;
            bytes += storage::tree_size(&job.path);
            // The limits are tested first, because a large record is slow to read.
            let is_over_limits = count > MAX_KEPT_JOBS || bytes > MAX_KEPT_BYTES;
            if is_over_limits && job.is_disposable() {
                let _ = job.remove();
            }
        }
    }
}

fn is_worth_pruning(jobs: &[JobFolder]) -> bool {
    if jobs.len() > MAX_JOBS_BEFORE_PRUNING {
        return true;
    }
    let mut recent = jobs.iter().rev().take(RECENT_JOBS);
    recent.any(|job| storage::tree_size(&job.path) >= MIN_LARGE_JOB_BYTES)
}

/// The path in an environment variable, unless that is unset or empty.
fn path_variable(name: &str) -> Option<PathBuf> {
    let value = env::var_os(name)?;
    if value.is_empty() {
        return None;
    }
    Some(PathBuf::from(value))
}

/// The folder in which the user's programs keep their state.
fn state_folder() -> PathBuf {
    if let Some(folder) = path_variable("XDG_STATE_HOME") {
        return folder;
    }
    match env::home_dir() {
        Some(home) => home.join(".local/state"),
        None => PathBuf::from("/nonexistent"),
    }
}

/// Whether `id` is the job's own id, or the one that a cluster gave it.
fn has_id(job: &JobFolder, id: &str) -> bool {
    if job.id.to_string() == id {
        return true;
    }
    // An id of our own form is not a cluster's, so no record has to be read for it.
    if JobId::parse(id).is_some_and(|id| id.minute <= MAX_MINUTE) {
        return false;
    }
    let Ok(record) = job.summary() else {
        return false;
    };
    record
        .cluster
        .is_some_and(|cluster| cluster.id.as_deref() == Some(id))
}

/// Makes sure that `folder` exists, belongs to this user, and is closed to all others.
fn make_private(folder: &Path) -> Result<()> {
    storage::private_folder(folder).at("create", folder)?;
    let metadata = folder.metadata().at("read", folder)?;
    if metadata.uid() != geteuid().as_raw() {
        let message = format!("{} belongs to another user", show_path(folder));
        return Err(Error::new(Cause::Io, message).advise("set MR_HOME to a folder of your own"));
    }
    if metadata.mode() & GROUP_AND_OTHERS != 0 {
        fs::set_permissions(folder, Permissions::from_mode(PRIVATE_MODE)).at("protect", folder)?;
    }
    Ok(())
}
