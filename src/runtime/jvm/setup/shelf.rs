//! The folders in the user's cache where results are kept from one run to the next.

use std::env;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{self, Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::process::geteuid;
use tempfile::TempDir;

use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::hadoop::storage;

const MAX_UNUSED_TIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The mode of a folder that only its owner may use, and the bits that would let others in.
const PRIVATE_MODE: u32 = 0o700;
const GROUP_AND_OTHERS: u32 = 0o077;

const MOVE_THE_CACHE: &str = "set MR_CACHE to a folder of your own that you can write to";

/// One folder of the cache. It holds a folder for each result of one kind.
pub struct Shelf {
    folder: PathBuf,
}

impl Shelf {
    /// Opens a shelf, and makes it if it is new. It is private, since the code in it gets run.
    pub fn open(name: &str) -> Result<Self> {
        let java = cache_folder()?.join("java");
        let java = path::absolute(&java).at("find", &java)?;
        let folder = java.join(name);
        let made = make_private(&java).and_then(|()| make_private(&folder));
        made.map_err(|error| error.advise(MOVE_THE_CACHE))?;
        Ok(Self { folder })
    }

    /// The folder of one result, which may not exist yet. Asking for it counts as a use.
    pub fn entry(&self, name: &str) -> PathBuf {
        let entry = self.folder.join(name);
        // The folder's time records the use, because the JVM checks that a jar's never changes.
        if let Ok(folder) = File::open(&entry) {
            let _ = folder.set_modified(SystemTime::now());
        }
        entry
    }

    /// A folder for work in progress, from which a finished file can be renamed into an entry.
    pub fn workbench(&self) -> Result<TempDir> {
        TempDir::with_prefix_in("work-", &self.folder).at("create a folder in", &self.folder)
    }

    /// Waits until no other process is adding to this shelf, and keeps others waiting.
    pub fn lock(&self) -> Result<File> {
        lock_folder(&self.folder)
    }

    /// Removes the entries that have long been unused, and the workbenches of killed processes.
    pub fn prune(&self) {
        let Ok(entries) = fs::read_dir(&self.folder) else {
            return;
        };
        for entry in entries.flatten() {
            if unused_time(&entry.path()).is_some_and(|time| time > MAX_UNUSED_TIME) {
                let _ = storage::remove_tree(&entry.path());
            }
        }
    }
}

/// Waits for a folder's lock, which lasts until the result is dropped or the process dies.
pub fn lock_folder(folder: &Path) -> Result<File> {
    let file = File::open(folder).at("open", folder)?;
    file.lock().at("lock", folder)?;
    Ok(file)
}

/// Moves a finished file into its entry, so that it is seen whole or not at all.
pub fn publish(finished: &Path, target: &Path) -> Result<()> {
    let file = File::open(finished).at("open", finished)?;
    file.sync_all().at("write", finished)?;
    let entry = target.with_file_name("");
    storage::private_folder(&entry).at("create", &entry)?;
    fs::rename(finished, target).at("create", target)
}

/// The path in an environment variable, unless that is unset or empty.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    let value = env::var_os(name)?;
    if value.is_empty() {
        return None;
    }
    Some(PathBuf::from(value))
}

/// `$MR_CACHE`, or else `$XDG_CACHE_HOME/mr`, or else `~/.cache/mr`.
fn cache_folder() -> Result<PathBuf> {
    if let Some(folder) = path_variable("MR_CACHE") {
        return Ok(folder);
    }
    if let Some(folder) = path_variable("XDG_CACHE_HOME") {
        return Ok(folder.join("mr"));
    }
    match env::home_dir() {
        Some(home) => Ok(home.join(".cache/mr")),
        None => {
            let message = "there is no home folder in which to keep what Java jobs need";
            Err(Error::new(Cause::Io, message).advise(MOVE_THE_CACHE))
        }
    }
}

fn make_private(folder: &Path) -> Result<()> {
    storage::private_folder(folder).at("create", folder)?;
    let metadata = folder.metadata().at("read", folder)?;
    if metadata.uid() != geteuid().as_raw() {
        let message = format!("{} belongs to another user", show_path(folder));
        return Err(Error::new(Cause::Io, message));
    }
    if metadata.mode() & GROUP_AND_OTHERS != 0 {
        fs::set_permissions(folder, Permissions::from_mode(PRIVATE_MODE)).at("protect", folder)?;
    }
    Ok(())
}

fn unused_time(entry: &Path) -> Option<Duration> {
    let last_use = entry.symlink_metadata().ok()?.modified().ok()?;
    last_use.elapsed().ok()
}
