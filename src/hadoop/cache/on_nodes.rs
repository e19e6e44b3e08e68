//! What a cluster's nodes are likely to have without its being shipped.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::hadoop::storage;

/// The folders of the operating system, on Linux and on macOS.
const SYSTEM_FOLDERS: &str = "/bin /sbin /usr /lib /lib64 /etc /dev /proc /sys /run /nix \
    /System /Library /private/etc /var/db /opt/homebrew";

pub fn is_system_path(path: &Path) -> bool {
    let mut folders = SYSTEM_FOLDERS.split(' ');
    folders.any(|folder| path.starts_with(folder))
}

/// Whether this is a binary program or a version manager's stand-in for one. Such a program, as an
/// interpreter, may well be installed in the same place on the nodes.
pub fn may_be_installed_program(path: &Path) -> bool {
    let can_run = path
        .metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    let is_shim = path
        .parent()
        .is_some_and(|folder| folder.ends_with("shims"));
    can_run && (is_shim || storage::first_bytes(path, 64).is_ok_and(|start| start.contains(&0)))
}
