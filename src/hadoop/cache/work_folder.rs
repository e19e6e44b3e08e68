//! The folder in which tasks run, and what becomes of the files that they write there.
//!
//! As in Hadoop's local mode, tasks run in the launch folder. A shipped file that is not there already is linked into
//! it for the length of the job. Only where that cannot be done, as when the name is taken, do the tasks run in a
//! *mirror* of the launch folder, from which their files are moved back afterwards.
//!
//! Under `--isolate`, as on a cluster, each child gets a folder with the shipped files alone, which is then discarded.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::copies::{Copies, OWN_PREFIX, TaskFiles, stamps_in};
use super::links::Links;
use crate::base::error::{At, Result};
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::show_path;
use crate::hadoop::config::{Shipment, Shipped};
use crate::hadoop::storage;

/// The name of a job's work folder inside the job's own.
pub const WORK: &str = "work";

/// The folders inside a job's work folder.
const COPIES: &str = "shipped";
const CHILDREN: &str = "tasks";

/// How many files a warning names.
const MAX_NAMED_FILES: usize = 10;

/// Where the tasks run.
enum Layout {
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
    layout: Layout,
    /// A private folder for the copies.
    root: PathBuf,
    launch: PathBuf,
    staged: Option<PathBuf>,
    reporter: Reporter,
}

/// A work folder as the tasks know it.
#[derive(Clone)]
pub struct TaskFolder {
    /// Where the shipped files are found.
    pub path: PathBuf,
    /// The job folder whose copies it holds, if not the files as they are now.
    pub staged: Option<PathBuf>,
    /// The entries to link, if each child gets a folder of its own.
    linked_names: Option<Arc<[OsString]>>,
}

/// The folder of one child process.
pub struct ChildFolder {
    pub path: PathBuf,
    links: Option<Links>,
}

impl TaskFolder {
    pub fn for_child(&self, name: &str) -> Result<ChildFolder> {
        let Some(names) = &self.linked_names else {
            return Ok(ChildFolder {
                path: self.path.clone(),
                links: None,
            });
        };
        let parent = self.path.with_file_name(CHILDREN);
        fs::create_dir_all(&parent).at("create", &parent)?;
        let path = tempfile::TempDir::with_prefix_in(format!("{name}-"), &parent)
            .at("create a folder in", &parent)?
            .keep();
        let links = Links::make(&path, &self.path, names).at("fill", &path)?;
        Ok(ChildFolder {
            path,
            links: Some(links),
        })
    }
}

/// A folder of the child's own stays only if the child left files in it, so that they can be named.
impl Drop for ChildFolder {
    fn drop(&mut self) {
        if let Some(links) = &mut self.links {
            links.remove();
            let _ = fs::remove_dir(&self.path);
        }
    }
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
        folder.layout = match Links::make(files.launch, &copies.folder, &names) {
            Ok(links) => Layout::LaunchWithLinks { copies, links },
            Err(_) => {
                let links = make_mirror(files.launch, &folder.root, &copies)?;
                Layout::Mirror { copies, links }
            }
        };
        Ok(folder)
    }

    /// A folder for each child with the shipped files, and with links to the launch folder's entries unless `isolated`.
    pub fn separate(
        root: PathBuf,
        files: TaskFiles,
        isolated: bool,
        reporter: &Reporter,
    ) -> Result<Self> {
        let mut folder = Self::new(root, files, reporter);
        let items: Vec<_> = files.shipped.iter().collect();
        let copies = Copies::make(folder.root.join(COPIES), files, &items, !isolated)?;
        folder.layout = Layout::Separate { copies };
        Ok(folder)
    }

    /// A folder that stays for the user, in which a saved task can run. Returns the folder to run it in.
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
            layout: Layout::Launch,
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
        match &self.layout {
            Layout::Launch | Layout::LaunchWithLinks { .. } => {}
            Layout::Mirror { links, .. } => folder.path = links.folder.clone(),
            Layout::Separate { copies } => {
                folder.path = copies.folder.clone();
                folder.linked_names = Some(copies.names.as_slice().into());
            }
        }
        folder
    }

    /// Removes the links and copies. Returns the tasks' files that had to be kept aside.
    pub fn close(&mut self) -> Vec<PathBuf> {
        let mut keeper = Keeper {
            launch: &self.launch,
            folder: None,
            kept: Vec::new(),
            has_failed: false,
        };
        match std::mem::replace(&mut self.layout, Layout::Launch) {
            Layout::Launch => {}
            Layout::LaunchWithLinks { copies, links } => {
                drop(links);
                keeper.keep_written(&copies);
            }
            Layout::Mirror { copies, links } => {
                move_back(links, &copies, &mut keeper);
                keeper.keep_written(&copies);
            }
            Layout::Separate { copies } => self.warn_of_discarded(&copies),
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

/// Whether the launch folder has this item already, under its shipped name and with the content that the job ships.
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

/// Removes a link that a killed job left in the launch folder. A job's folder is locked for as long as it lives.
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

/// The mirror lies in the launch folder, so that no pruning of the history can reach what tasks write in it.
fn make_mirror(launch: &Path, fallback: &Path, copies: &Copies) -> Result<Links> {
    let prefix = format!("{OWN_PREFIX}work-");
    let made = tempfile::TempDir::with_prefix_in(&prefix, launch)
        .or_else(|_| tempfile::TempDir::with_prefix_in(&prefix, fallback));
    let mirror = made.at("create a folder in", fallback)?.keep();
    Links::make(&mirror, &copies.folder, &copies.names).at("fill", &mirror)
}

/// Does to the launch folder what the tasks did to its mirror, except that nothing is removed.
fn move_back(mut links: Links, copies: &Copies, keeper: &mut Keeper) {
    links.remove();
    let is_users = |name: &Path| copies.folder.join(name).is_symlink();
    let mut written = Vec::new();
    for entry in fs::read_dir(&links.folder).into_iter().flatten().flatten() {
        // Renames come first, since a task may have written a new file under the old name.
        match links.original_name(&entry.path()) {
            Some(original) => {
                if is_users(&original) {
                    let _ = fs::rename(
                        keeper.launch.join(original),
                        keeper.launch.join(entry.file_name()),
                    );
                }
                let _ = fs::remove_file(entry.path());
            }
            None if entry.file_name() == "__pycache__" => drop(storage::remove_tree(&entry.path())),
            None => written.push(PathBuf::from(entry.file_name())),
        }
    }
    for name in written {
        let path = links.folder.join(&name);
        // The task took a shipped file for its own, and never saw the user's file of that name.
        let hides_namesake = copies.folder.join(&name).exists()
            && !is_users(&name)
            && keeper.launch.join(&name).exists();
        if hides_namesake || fs::rename(&path, keeper.launch.join(&name)).is_err() {
            keeper.keep(&path, &name);
        }
    }
    let _ = fs::remove_dir(&links.folder);
}

/// Saves the tasks' files that have no place of their own, in a new folder inside the launch folder.
struct Keeper<'a> {
    launch: &'a Path,
    folder: Option<PathBuf>,
    kept: Vec<PathBuf>,
    /// Whether a file could not be moved, and so is kept where it is.
    has_failed: bool,
}

impl Keeper<'_> {
    fn keep_written(&mut self, copies: &Copies) {
        for name in copies.written() {
            self.keep(&copies.folder.join(&name), &name);
        }
    }

    fn keep(&mut self, path: &Path, name: &Path) {
        match self.copy_aside(path, name) {
            Ok(target) => {
                let _ = fs::remove_file(path).or_else(|_| storage::remove_tree(path));
                self.kept.push(target);
            }
            Err(_) => {
                self.has_failed = true;
                self.kept.push(path.to_owned());
            }
        }
    }

    fn copy_aside(&mut self, path: &Path, name: &Path) -> Result<PathBuf> {
        let folder = match self.folder.take() {
            Some(folder) => folder,
            None => tempfile::TempDir::with_prefix_in("mr-kept-", self.launch)
                .at("create a folder in", self.launch)?
                .keep(),
        };
        let target = self.folder.insert(folder).join(name);
        if let Some(parent) = target.parent() {
            fs::create_dir_all(parent).at("create", parent)?;
        }
        storage::copy_tree(path, &target, |_| true)?;
        Ok(target)
    }
}
