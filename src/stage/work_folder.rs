//! The folder in which tasks run.
//!
//! That is the launch folder, unless a shipped name or a run bit needs a private one. The private folder links the
//! launch folder's entries, with shipped files winning; an isolated one holds the shipped files alone.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{archive, staged_path};
use crate::config::{Shipment, Shipped};
use crate::error::{At, Result};
use crate::storage;

pub struct WorkFolder {
    pub path: PathBuf,
    staged: Option<PathBuf>,
    is_isolated: bool,
    /// What we put in a private folder, and whether each is a link.
    placed: Option<HashMap<OsString, bool>>,
}

/// A work folder as the tasks know it.
#[derive(Clone)]
pub struct TaskFolder {
    pub path: PathBuf,
    /// The job folder whose copies it holds, if not the files as they are now.
    pub staged: Option<PathBuf>,
    /// Whether each child gets a folder of its own with links to this one's entries, as on a cluster.
    pub is_template: bool,
    names: Arc<[OsString]>,
}

impl TaskFolder {
    /// The folder for one child. One of its own stays behind only if the child leaves files in it.
    pub fn for_child(&self, name: &str) -> Result<WorkFolder> {
        let mut folder = WorkFolder { path: self.path.clone(), staged: None, is_isolated: false, placed: None };
        if self.is_template {
            folder.path = tempfile::TempDir::with_prefix_in(format!("{name}-"), &self.path)
                .at("create a folder in", &self.path)?
                .keep();
            folder.placed = Some(self.names.iter().map(|name| (name.clone(), true)).collect());
            self.names
                .iter()
                .try_for_each(|name| symlink(self.path.join(name), folder.path.join(name)))
                .at("fill", &folder.path)?;
        }
        Ok(folder)
    }
}

/// Whether the launch folder already offers this file as a task needs it.
fn is_in_place(item: &Shipped, launch: &Path) -> bool {
    let starts_as_program =
        || storage::first_bytes(&item.path, 2).is_ok_and(|start| matches!(&start[..], b"#!" | b"\x7fE"));
    let runs = item.path.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o100 != 0);
    item.how != Shipment::Archive && item.path == launch.join(&item.name) && (runs || !starts_as_program())
}

impl WorkFolder {
    /// `staged` is the job folder whose copies to use, or `None` for the files as they are now.
    pub fn prepare(
        private: PathBuf,
        launch: &Path,
        shipped: &[Shipped],
        staged: Option<&Path>,
        isolate: bool,
    ) -> Result<Self> {
        if !isolate && staged.is_none() && shipped.iter().all(|item| is_in_place(item, launch)) {
            return Ok(Self { path: launch.to_owned(), staged: None, is_isolated: false, placed: None });
        }
        Self::private(private, launch, shipped, staged, isolate)
    }

    pub fn private(
        private: PathBuf,
        launch: &Path,
        shipped: &[Shipped],
        staged: Option<&Path>,
        isolate: bool,
    ) -> Result<Self> {
        storage::private_folder(&private).at("create", &private)?;
        let mut folder = Self {
            path: private,
            staged: staged.map(Path::to_owned),
            is_isolated: isolate,
            placed: Some(HashMap::new()),
        };
        let placed = folder.placed.get_or_insert_default();
        for item in shipped {
            let source = staged.map_or_else(|| item.path.clone(), |job_folder| staged_path(job_folder, item));
            let target = folder.path.join(&item.name);
            placed.insert(item.name.clone().into(), false);
            if item.how == Shipment::Archive && source.is_file() {
                archive::unpack(&source, &item.path, &target)?;
                continue;
            }
            storage::copy_tree(&source, &target, |path| !folder.path.starts_with(path) || path == source)?;
            // A cluster makes every shipped file executable.
            for entry in walkdir::WalkDir::new(&target).into_iter().flatten() {
                fs::set_permissions(entry.path(), Permissions::from_mode(0o755)).at("prepare", entry.path())?;
            }
        }
        for entry in fs::read_dir(launch).into_iter().flatten().flatten().filter(|_| !isolate) {
            if *placed.entry(entry.file_name()).or_insert(true) {
                symlink(entry.path(), folder.path.join(entry.file_name())).at("link", entry.path())?;
            }
        }
        Ok(folder)
    }

    pub fn task_folder(&self) -> TaskFolder {
        let names = self.placed.iter().flat_map(HashMap::keys).cloned().collect();
        TaskFolder { path: self.path.clone(), staged: self.staged.clone(), is_template: self.is_isolated, names }
    }

    /// Leaves a private folder as it is, for the user.
    pub fn keep(mut self) -> PathBuf {
        self.placed = None;
        self.path.clone()
    }

    /// Clears a private folder of what we put there, and returns the files that tasks left in it.
    pub fn clear(&mut self) -> Vec<PathBuf> {
        let Some(placed) = self.placed.take() else { return Vec::new() };
        let mut left = Vec::new();
        for entry in fs::read_dir(&self.path).into_iter().flatten().flatten() {
            let path = entry.path();
            // A task may have put a file of its own in the place of a link.
            if placed.get(&entry.file_name()).is_some_and(|is_link| !is_link || path.is_symlink())
                || entry.file_name() == "__pycache__"
            {
                let _ = fs::remove_file(&path).or_else(|_| storage::remove_tree(&path));
            } else {
                left.push(path);
            }
        }
        let _ = fs::remove_dir(&self.path);
        left.sort();
        left
    }
}

impl Drop for WorkFolder {
    fn drop(&mut self) {
        self.clear();
    }
}
