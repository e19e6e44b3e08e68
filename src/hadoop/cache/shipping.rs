//! Copies shipped files into the staging folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::{show, show_path};
use crate::hadoop::config::Shipped;
use crate::hadoop::storage;

/// Drops repeats, and refuses two different files under one name, of which Hadoop would keep
/// either.
pub fn check_names(shipped: Vec<Shipped>) -> Result<Vec<Shipped>> {
    let mut unique: Vec<Shipped> = Vec::new();
    for item in shipped {
        refuse_special(&item.path)?;
        match unique.iter().find(|earlier| earlier.name == item.name) {
            None => unique.push(item),
            Some(earlier)
                if earlier.how == item.how
                    && fs::canonicalize(&earlier.path).ok()
                        == fs::canonicalize(&item.path).ok() => {}
            Some(earlier) => {
                let first = show_path(&earlier.path);
                let second = show_path(&item.path);
                return Err(Error::usage(format!(
                    "{first} and {second} are both shipped as {}",
                    show(&item.name)
                ))
                .advise("give one another name, as in path#name"));
            }
        }
    }
    Ok(unique)
}

/// Reading a pipe or a device may never end, and what it gave could not be read again by a second
/// task.
pub fn refuse_special(path: &Path) -> Result<()> {
    let metadata = fs::metadata(path).at("read", path)?;
    if metadata.is_file() || metadata.is_dir() {
        return Ok(());
    }
    let message = format!(
        "{} is a pipe, a socket or a device, so it cannot be shipped",
        show_path(path)
    );
    Err(Error::new(Cause::BadInput, message).advise("save its content in a file, and ship that"))
}

/// Where a shipped file's copy lies. It is stored under its name in the task's folder, which is
/// unique.
pub fn staged_path(job_folder: &Path, item: &Shipped) -> PathBuf {
    job_folder.join(item.how.word()).join(item.file_name())
}

pub fn ship(shipped: &[Shipped], job_folder: &Path) -> Result<()> {
    for item in shipped {
        let folder = job_folder.join(item.how.word());
        storage::private_folder(&folder).at("create", &folder)?;
        // A shipped folder may hold the staging area itself.
        let is_outside = |path: &Path| Some(path) != job_folder.parent();
        copy_shipped(&item.path, &staged_path(job_folder, item), is_outside)?;
    }
    Ok(())
}

/// Copies a shipped file or folder. Hadoop does not see the checksum files in a folder, so they
/// stay behind.
pub(super) fn copy_shipped(
    source: &Path,
    target: &Path,
    wanted: impl Fn(&Path) -> bool,
) -> Result<()> {
    let is_checksum =
        |path: &Path| path != source && path.file_name().is_some_and(storage::is_checksum_name);
    storage::copy_tree(source, target, |path| wanted(path) && !is_checksum(path))
}
