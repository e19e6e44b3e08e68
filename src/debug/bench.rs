//! The temporary folders in which a job's tasks run when no output is wanted.

use std::path::Path;

use crate::commit::Building;
use crate::engine::{Places, Prepared, Session};
use crate::error::{At, Result};
use crate::stage::WorkFolder;
use crate::storage;

/// Which folder the tasks run in.
#[derive(Clone, Copy, PartialEq)]
pub enum Folder<'a> {
    /// As `mr run` would choose it, with the files as they are now.
    AsRun,
    /// The same, with the copies in this job folder.
    Staged(&'a Path),
    /// Only what the job ships.
    Isolated,
    /// A private folder that links the launch folder's entries.
    Linked,
}

pub struct Bench {
    pub places: Places,
    _work: WorkFolder,
    /// Locked while we live, and swept by a later run if we are killed.
    _root: Building,
}

impl Bench {
    pub fn new(session: &Session, job: &Prepared, folder: Folder) -> Result<Self> {
        let in_home = storage::private_folder(&session.home.staging())
            .ok()
            .and_then(|()| Building::begin(&session.home.staging().join("bench")).ok());
        let root = in_home.map_or_else(|| Building::begin(&std::env::temp_dir().join("mr-bench")), Ok)?;
        std::fs::set_permissions(&root.folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .at("protect", &root.folder)?;
        let [work, logs, building] = [crate::stage::WORK, "logs", "output"].map(|name| root.folder.join(name));
        storage::private_folder(&building).at("create", &building)?;
        let work = match folder {
            Folder::AsRun => job.work_folder(work, None, &session.events)?,
            Folder::Staged(job_folder) => job.work_folder(work, Some(job_folder), &session.events)?,
            // A check runs tasks side by side in ways that the job never asked for, so none may meet another's files.
            Folder::Isolated | Folder::Linked => {
                WorkFolder::separate(work, job.task_files(None), folder == Folder::Isolated, &session.events.muted())?
            }
        };
        let places = Places {
            work: work.task_folder(),
            logs,
            scratch: session.scratch(&root.folder)?,
            output: building.clone(),
            building,
            will_sync: false,
        };
        Ok(Self { places, _work: work, _root: root })
    }
}
