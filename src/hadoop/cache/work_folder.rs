//! The folder in which tasks run, and what becomes of the files that they write there.
//!
//! As in Hadoop's local mode, tasks run in the launch folder. A shipped file that is not there
//! already is linked into it for the length of the job. Only where that cannot be done, as when the
//! name is taken, do the tasks run in a *mirror* of the launch folder, from which their files are
//! moved back afterwards.
//!
//! Under `--isolate`, as on a cluster, each child gets a folder with the shipped files alone, which
//! is then discarded.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::copies::{Copies, TaskFiles, stamps_in};
use super::keeper::Keeper;
use super::links::Links;
use super::mirror::{make_mirror, move_back};
use super::task_folder::{CHILDREN, TaskFolder};
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::show_path;
use crate::hadoop::config::{Shipment, Shipped};
use crate::hadoop::storage;

/// The name of a job's work folder inside the job's own.
pub const WORK: &str = "work";

/// The folder for the copies, inside a job's work folder.
const COPIES: &str = "shipped";

/// How many files a warning names.
const MAX_NAMED_FILES: usize = 10;

/// Where the tasks run.
enum TaskPlacement {
    /// In the launch folder, which has every shipped file already.
    Launch,
    /// In the launch folder, with links to the copies.
    LaunchWithLinks { copies: Copies, links: Links },
    /// In a hidden folder with links to the copies and to the launch folder's other entries.
    Mirror { copies: Copies, links: Links },
    /// Each child in a folder of its own.
    Separate { copies: Copies },
}

/// The folder of a job's tasks. Dropping it closes it.
pub struct WorkFolder {
    placement: TaskPlacement,
    /// A private folder for the copies.
    root: PathBuf,
    launch: PathBuf,
    staged: Option<PathBuf>,
    reporter: Reporter,
}

impl WorkFolder {
    /// The launch folder, with the shipped files. `started_scripts` are those that need no run bit.
    pub fn in_launch(
        root: PathBuf,
        files: TaskFiles,
        started_scripts: &[&str],
        reporter: &Reporter,
    ) -> Result<Self> {
        let mut folder = Self::new(root, files, reporter);
        let mut missing = Vec::new();
        for item in files.shipped {
            let can_run =
                started_scripts.contains(&item.name.as_str()) || !lacks_run_bit(&item.path);
            if !can_run || !is_in_launch(item, files) {
                missing.push(item);
            }
        }
        if missing.is_empty() {
            return Ok(folder);
        }
        let names: Vec<_> = missing.iter().map(|item| item.file_name()).collect();
        for name in &names {
            remove_dead_link(&files.launch.join(name));
        }
        let copies = Copies::make(folder.root.join(COPIES), files, &missing, true)?;
        folder.placement = match Links::make(files.launch, &copies.folder, &names) {
            Ok(links) => TaskPlacement::LaunchWithLinks { copies, links },
            Err(_) => {
                let links = make_mirror(files.launch, &folder.root, &copies)?;
                TaskPlacement::Mirror { copies, links }
            }
        };
        Ok(folder)
    }

    /// A folder for each child with the shipped files, and with links to the launch folder's
    /// entries unless `isolated`.
    pub fn separate(
        root: PathBuf,
        files: TaskFiles,
        isolated: bool,
        reporter: &Reporter,
    ) -> Result<Self> {
        let mut folder = Self::new(root, files, reporter);
        let items: Vec<_> = files.shipped.iter().collect();
        let copies = Copies::make(folder.root.join(COPIES), files, &items, !isolated)?;
        folder.placement = TaskPlacement::Separate { copies };
        Ok(folder)
    }

    /// A folder that stays for the user, in which a saved task can run. Returns the folder to run
    /// it in.
    pub fn lasting(root: PathBuf, files: TaskFiles, isolated: bool) -> Result<PathBuf> {
        let is_ready = |item: &Shipped| is_in_launch(item, files) && !lacks_run_bit(&item.path);
        if !isolated && files.shipped.iter().all(is_ready) {
            return Ok(files.launch.to_owned());
        }
        let items: Vec<_> = files.shipped.iter().collect();
        Ok(Copies::make(root, files, &items, !isolated)?.folder)
    }

    fn new(root: PathBuf, files: TaskFiles, reporter: &Reporter) -> Self {
        Self {
            placement: TaskPlacement::Launch,
            root,
            launch: files.launch.to_owned(),
            staged: files.staged.map(Path::to_owned),
            reporter: reporter.clone(),
        }
    }

    pub fn task_folder(&self) -> TaskFolder {
        let mut folder = TaskFolder {
            path: self.launch.clone(),
            staged: self.staged.clone(),
            linked_names: None,
        };
        match &self.placement {
            TaskPlacement::Launch | TaskPlacement::LaunchWithLinks { .. } => {}
            TaskPlacement::Mirror { links, .. } => folder.path = links.folder.clone(),
            TaskPlacement::Separate { copies } => {
                folder.path = copies.folder.clone();
                folder.linked_names = Some(copies.names.as_slice().into());
            }
        }
        folder
    }

    /// Removes the links and copies. Returns the tasks' files that had to be kept aside.
    pub fn close(&mut self) -> Vec<PathBuf> {
        let mut keeper = Keeper::new(&self.launch);
        match std::mem::replace(&mut self.placement, TaskPlacement::Launch) {
            TaskPlacement::Launch => {}
            TaskPlacement::LaunchWithLinks { copies, links } => {
                drop(links);
                keeper.keep_written(&copies);
            }
            TaskPlacement::Mirror { copies, links } => {
                move_back(links, &copies, &mut keeper);
                keeper.keep_written(&copies);
            }
            TaskPlacement::Separate { copies } => self.warn_of_discarded(&copies),
        }
        if !keeper.has_failed {
            let _ = storage::remove_tree(&self.root);
        }
        if !keeper.kept.is_empty() {
            let message = format!(
                "tasks changed the job's copy of a shipped file; their work is kept as {}",
                listed(&keeper.kept)
            );
            self.reporter.warn_each(Rule::TaskFilesKept, message);
        }
        keeper.kept
    }

    fn warn_of_discarded(&self, copies: &Copies) {
        let mut discarded = copies.written();
        for path in stamps_in(&self.root.join(CHILDREN)).into_keys() {
            // The first component is the child's own folder.
            discarded.push(path.components().skip(1).collect());
        }
        discarded.sort();
        discarded.dedup();
        if !discarded.is_empty() {
            let message = format!(
                "tasks wrote {} in their own folders, which are discarded as on a cluster; \
                 files in $mapreduce_task_output_dir join the output",
                listed(&discarded)
            );
            self.reporter.warn_each(Rule::TaskFilesDiscarded, message);
        }
    }
}

impl Drop for WorkFolder {
    fn drop(&mut self) {
        self.close();
    }
}

fn listed(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths
        .iter()
        .take(MAX_NAMED_FILES)
        .map(|path| show_path(path))
        .collect();
    let mut text = names.join(", ");
    if paths.len() > names.len() {
        text += &format!(" and {} more", paths.len() - names.len());
    }
    text
}

/// Whether the launch folder has this item already, under its shipped name and with the content
/// that the job ships.
fn is_in_launch(item: &Shipped, files: TaskFiles) -> bool {
    let identity = |path: &Path| path.metadata().ok().as_ref().map(storage::identity);
    let in_launch = files.launch.join(item.file_name());
    let needs_unpacking = item.how == Shipment::Archive && !item.path.is_dir();
    if needs_unpacking || !in_launch.exists() || identity(&in_launch) != identity(&item.path) {
        return false;
    }
    files.staged.is_none() || storage::have_same_content(&files.source(item), &in_launch)
}

/// Whether this is a program that cannot be started as it is. A cluster would make it executable.
fn lacks_run_bit(path: &Path) -> bool {
    let is_executable = path
        .metadata()
        .is_ok_and(|metadata| metadata.permissions().mode() & 0o100 != 0);
    !is_executable
        && storage::first_bytes(path, 2).is_ok_and(|start| matches!(&start[..], b"#!" | b"\x7fE"))
}

/// Removes every link that killed jobs have left in a launch folder.
pub fn remove_dead_links(launch: &Path) {
    for entry in fs::read_dir(launch).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
            remove_dead_link(&entry.path());
        }
    }
}

/// Removes a link that a killed job left in the launch folder. A job's folder is locked for as long
/// as it lives.
fn remove_dead_link(link: &Path) {
    let Ok(target) = fs::read_link(link) else {
        return;
    };
    let Some(copies) = target.parent() else {
        return;
    };
    if !copies.ends_with(Path::new(WORK).join(COPIES)) {
        return;
    }
    let Some(job_folder) = copies.ancestors().nth(2) else {
        return;
    };
    if !matches!(storage::try_lock(job_folder), Ok(None)) {
        let _ = fs::remove_file(link);
    }
}
