//! A mirror is a hidden folder of links that stands in for the launch folder. Tasks run there when
//! the shipped files cannot be linked into the launch folder itself.

use std::fs;
use std::path::{Path, PathBuf};

use super::copies::{Copies, OWN_PREFIX};
use super::keeper::Keeper;
use super::links::Links;
use crate::base::error::{At, Result};
use crate::hadoop::storage;

/// Makes a mirror. It lies in the launch folder, so that no pruning of the history can reach what
/// tasks write in it.
pub fn make_mirror(launch: &Path, fallback: &Path, copies: &Copies) -> Result<Links> {
    let prefix = format!("{OWN_PREFIX}work-");
    let made = tempfile::TempDir::with_prefix_in(&prefix, launch)
        .or_else(|_| tempfile::TempDir::with_prefix_in(&prefix, fallback));
    let mirror = made.at("create a folder in", fallback)?.keep();
    Links::make(&mirror, &copies.folder, &copies.names).at("fill", &mirror)
}

/// Does to the launch folder what the tasks did to its mirror, except that nothing is removed.
pub fn move_back(mut links: Links, copies: &Copies, keeper: &mut Keeper) {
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
            None if entry.file_name() == "__pycache__" => {
                let _ = storage::remove_tree(&entry.path());
            }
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
