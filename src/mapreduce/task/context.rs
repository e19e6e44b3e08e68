//! The surroundings that all tasks of one run share.

use std::path::PathBuf;
use std::time::Duration;

use super::child_changes::ChildChanges;
use super::debugger::Debugging;
use crate::base::cancel::Cancel;
use crate::base::counters::MAX_COUNTERS;
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::id::{JobId, PerPhase};
use crate::hadoop::cache::TaskFolder;
use crate::hadoop::config::{Config, Secrets, keys};
use crate::hadoop::storage::Namespace;

/// What the job's code can see of the job, and whom it tells of its progress.
#[derive(Clone)]
pub struct Context {
    pub id: JobId,
    pub config: Config,
    pub limits: Limits,
    pub secrets: Secrets,
    pub namespace: Namespace,
    pub dirs: JobDirs,
    pub reporter: Reporter,
    pub cancel: Cancel,
    /// The bytes that a mapper's fold tables may take. `None` means that nothing is folded.
    pub fold_room: Option<usize>,
    pub debugging: Debugging,
    pub child_changes: ChildChanges,
    /// Whether children may be forks of one started interpreter, and so share its hash seed.
    pub may_fork_children: bool,
}

impl Context {
    /// A context that folds nothing, for a tool that wants to see each record of a mapper.
    pub fn unfolded(&self) -> Self {
        Self {
            fold_room: None,
            ..self.clone()
        }
    }

    /// A context for running a task again as an experiment. It warns nobody and commits nothing.
    pub fn for_experiment(&self) -> Self {
        let mut context = self.unfolded();
        context.reporter = Reporter::muted();
        context.dirs.keeps_side_files = false;
        context
    }
}

/// The folders of one run.
#[derive(Clone)]
pub struct JobDirs {
    /// Where tasks run, and find the shipped files.
    pub work: TaskFolder,
    /// Where each task's stderr is kept.
    pub logs: PathBuf,
    /// Where runs are spilled.
    pub scratch: PathBuf,
    /// Where the parts are written.
    pub pending: PathBuf,
    /// Where the parts will be once they are committed. Messages name this folder.
    pub output: PathBuf,
    /// Whether the parts will be synced, so that the disk should start on them early.
    pub will_sync: bool,
    /// Whether the side files of an attempt that succeeds join the parts.
    pub keeps_side_files: bool,
}

/// The limits that a job's settings put on its tasks.
#[derive(Clone, Copy)]
pub struct Limits {
    /// How often a task may be tried; at least once.
    pub attempts: PerPhase<u32>,
    pub max_counters: usize,
    /// How long a task may be silent.
    pub timeout: Option<Duration>,
}

impl Limits {
    pub fn new(config: &Config) -> Result<Self> {
        let attempts = PerPhase {
            map: config.number(keys::MAP_ATTEMPTS)?.unwrap_or(1).max(1),
            reduce: config.number(keys::REDUCE_ATTEMPTS)?.unwrap_or(1).max(1),
        };
        let timeout = match config.number::<i64>(keys::TIMEOUT)? {
            Some(milliseconds @ 1..) => Some(Duration::from_millis(milliseconds as u64)),
            _ => None,
        };
        let max_counters = config.number(keys::MAX_COUNTERS)?.unwrap_or(MAX_COUNTERS);
        Ok(Self {
            attempts,
            max_counters,
            timeout,
        })
    }
}
