//! The two renames that can bring an output in. Each is one atomic step where the file system
//! allows it, and otherwise several steps that lose nothing.

use std::fs;
use std::io;
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

/// Renames a folder, and fails if the new name is taken.
pub(super) fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        Err(error) if lacks_flags(error) => rename_new_in_steps(from, to),
        other => Ok(other?),
    }
}

fn rename_new_in_steps(from: &Path, to: &Path) -> io::Result<()> {
    // Making the folder claims the name, and a plain rename replaces only an empty folder.
    fs::create_dir(to)?;
    let renamed = fs::rename(from, to);
    if renamed.is_err() {
        let _ = fs::remove_dir(to);
    }
    renamed
}

/// Puts `new` in the place of `old`, and `old` in the place of `new`.
pub(super) fn exchange(new: &Path, old: &Path) -> io::Result<()> {
    match renameat_with(CWD, new, CWD, old, RenameFlags::EXCHANGE) {
        Err(error) if lacks_flags(error) => exchange_in_steps(new, old),
        other => Ok(other?),
    }
}

fn exchange_in_steps(new: &Path, old: &Path) -> io::Result<()> {
    // No sweep removes a folder of this name, so a kill between the steps loses nothing.
    let aside = new.with_added_extension("old");
    fs::rename(old, &aside)?;
    if let Err(error) = fs::rename(new, old) {
        let _ = fs::rename(&aside, old);
        return Err(error);
    }
    fs::rename(&aside, new)
}

/// Whether the error means that this file system has only the plain rename.
fn lacks_flags(error: Errno) -> bool {
    matches!(error, Errno::INVAL | Errno::NOSYS | Errno::NOTSUP)
}
