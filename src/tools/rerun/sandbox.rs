//! The temporary folders in which a job's tasks run when no output is wanted.

use std::fs::{Permissions, set_permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::base::error::{At, Result};
use crate::base::event::Reporter;
use crate::engine::{ChainStep, Session};
use crate::hadoop::cache::{self, WorkFolder};
use crate::hadoop::storage;
use crate::mapreduce::commit::PendingOutput;
use crate::mapreduce::task::JobDirs;

/// Which files the tasks find in their folder.
#[derive(Clone, Copy)]
pub enum TaskFiling<'a> {
    /// Those that `mr run` would give them now.
    AsRun,
    /// The same, but the shipped files are the copies in this job folder.
    Staged(&'a Path),
    /// Only the shipped files, in a folder for each task.
    Isolated,
    /// The shipped files and links to the user's, in a folder for each task.
    Linked,
}

/// A job's folders, all of which vanish when this is dropped.
pub struct Sandbox {
    pub dirs: JobDirs,
    _work: WorkFolder,
    /// It is never committed. Its lock lets a later run sweep it if we are killed.
    _root: PendingOutput,
}

impl Sandbox {
    pub fn new(session: &Session, step: &ChainStep, filing: TaskFiling) -> Result<Self> {
        let root = private_root(session)?;
        let pending = root.folder.join("output");
        storage::private_folder(&pending).at("create", &pending)?;

        let copies = root.folder.join(cache::WORK);
        // `mr check` runs tasks side by side in ways that the job never asked for, so none of them
        // may meet another's files.
        let separate = |copies, isolated| {
            WorkFolder::separate(copies, step.task_files(None), isolated, &Reporter::muted())
        };
        let work = match filing {
            TaskFiling::AsRun => step.work_folder(copies, None)?,
            TaskFiling::Staged(job_folder) => step.work_folder(copies, Some(job_folder))?,
            TaskFiling::Isolated => separate(copies, true)?,
            TaskFiling::Linked => separate(copies, step.invocation().unpacks_over_own_files())?,
        };
        let dirs = JobDirs {
            work: work.task_folder(),
            logs: root.folder.join("logs"),
            scratch: session.scratch(&root.folder)?,
            output: pending.clone(),
            pending,
            will_sync: false,
            keeps_side_files: true,
        };
        Ok(Self {
            dirs,
            _work: work,
            _root: root,
        })
    }
}

/// A new folder in the home, or in the system's temporary folder if the home cannot be written.
pub fn private_root(session: &Session) -> Result<PendingOutput> {
    let staging = session.home.staging();
    let _ = storage::private_folder(&staging);
    let root = PendingOutput::begin(&staging.join("sandbox"))
        .or_else(|_| PendingOutput::begin(&std::env::temp_dir().join("mr-sandbox")))?;
    set_permissions(&root.folder, Permissions::from_mode(0o700)).at("protect", &root.folder)?;
    Ok(root)
}
