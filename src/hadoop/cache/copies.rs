//! The job's own copies of its shipped files, and what the tasks did to them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::archive;
use super::shipping::{copy_shipped, staged_path};
use crate::base::error::{At, Result};
use crate::hadoop::config::{Shipment, Shipped};
use crate::hadoop::storage;
use crate::hadoop::storage::Stamp;

/// Starts the names of the folders that `mr` makes in the user's folder while a job runs.
pub const OWN_PREFIX: &str = ".mr-";

/// The files that a job's tasks should find.
#[derive(Clone, Copy)]
pub struct TaskFiles<'a> {
    /// The folder in which the user started the job.
    pub launch: &'a Path,
    pub shipped: &'a [Shipped],
    /// The job folder whose staged copies to use, or `None` for the files as they are now.
    pub staged: Option<&'a Path>,
}

/// A shipped file that looks like a script.
pub struct ShippedScript<'a> {
    pub name: &'a str,
    pub text: Vec<u8>,
}

impl<'a> TaskFiles<'a> {
    pub fn scripts(&self) -> Vec<ShippedScript<'a>> {
        const MAX_SCRIPT_BYTES: u64 = 1 << 20;
        const EXTENSIONS: [&str; 12] = [
            ".py", ".sh", ".bash", ".awk", ".rb", ".pl", ".pm", ".R", ".r", ".js", ".mjs", ".php",
        ];
        let mut scripts = Vec::new();
        for item in self.shipped {
            let is_small = item
                .path
                .metadata()
                .is_ok_and(|file| file.len() < MAX_SCRIPT_BYTES);
            if item.how == Shipment::File
                && is_small
                && let Ok(text) = fs::read(&item.path)
                && (text.starts_with(b"#!")
                    || EXTENSIONS.iter().any(|end| item.name.ends_with(end)))
            {
                scripts.push(ShippedScript {
                    name: &item.name,
                    text,
                });
            }
        }
        scripts
    }

    /// The file that holds the content of a shipped item.
    pub fn source(&self, item: &Shipped) -> PathBuf {
        match self.staged {
            Some(job_folder) => staged_path(job_folder, item),
            None => item.path.clone(),
        }
    }
}

/// A private folder with a copy of some shipped files, as a cluster's node has.
pub struct Copies {
    pub folder: PathBuf,
    /// The entries that we put there.
    pub names: Vec<OsString>,
    /// Every file and link in the folder, as it was before any task ran.
    stamps: HashMap<PathBuf, Stamp>,
}

impl Copies {
    /// Copies or unpacks `items`. With `link_the_rest`, the launch folder's other entries are
    /// linked beside them, since a script looks for its modules beside its own real file.
    pub fn make(
        folder: PathBuf,
        files: TaskFiles,
        items: &[&Shipped],
        link_the_rest: bool,
    ) -> Result<Self> {
        storage::private_folder(&folder).at("create", &folder)?;
        let mut names = Vec::new();
        for item in items {
            copy_item(item, &files.source(item), &folder)?;
            names.push(item.file_name());
        }
        if link_the_rest {
            for entry in fs::read_dir(files.launch).into_iter().flatten().flatten() {
                let name = entry.file_name();
                let is_copied = items.iter().any(|item| name == item.file_name());
                if is_copied || name.as_encoded_bytes().starts_with(OWN_PREFIX.as_bytes()) {
                    continue;
                }
                symlink(entry.path(), folder.join(&name)).at("link", entry.path())?;
                names.push(name);
            }
        }
        let stamps = stamps_in(&folder);
        Ok(Self {
            folder,
            names,
            stamps,
        })
    }

    /// The files that tasks made or changed here, relative to the folder.
    pub fn written(&self) -> Vec<PathBuf> {
        let mut written = Vec::new();
        for (name, now) in stamps_in(&self.folder) {
            if !self
                .stamps
                .get(&name)
                .is_some_and(|then| then.has_content_of(&now))
            {
                written.push(name);
            }
        }
        written.sort();
        written
    }
}

fn copy_item(item: &Shipped, source: &Path, folder: &Path) -> Result<()> {
    let target = folder.join(item.file_name());
    if item.how == Shipment::Archive && source.is_file() {
        return archive::unpack(source, &item.path, &target);
    }
    // A shipped folder may hold the folder that we are filling.
    copy_shipped(source, &target, |path| {
        path == source || !folder.starts_with(path)
    })?;
    // A cluster makes every shipped file executable.
    for entry in WalkDir::new(&target).into_iter().flatten() {
        fs::set_permissions(entry.path(), Permissions::from_mode(0o755))
            .at("prepare", entry.path())?;
    }
    Ok(())
}

/// Every file and link under a folder, by its relative path. Python's caches are nobody's result.
pub fn stamps_in(folder: &Path) -> HashMap<PathBuf, Stamp> {
    let mut stamps = HashMap::new();
    let entries = WalkDir::new(folder)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != "__pycache__");
    for entry in entries.flatten() {
        if let Ok(metadata) = entry.path().symlink_metadata()
            && let Ok(name) = entry.path().strip_prefix(folder)
            && !metadata.is_dir()
        {
            stamps.insert(name.to_owned(), Stamp::of(&metadata));
        }
    }
    stamps
}
