//! The temporary folder of a JVM, or of the jars that are unpacked for it.

use std::env;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::base::error::{At, Result};

/// A socket's whole path must fit in about 100 bytes.
const MAX_TEMPORARY_PATH_BYTES: usize = 70;

/// A folder that only this user can enter, so that nobody else can reach the sockets in it.
pub fn temporary_folder() -> Result<TempDir> {
    let mut parent = env::temp_dir();
    if parent.as_os_str().len() > MAX_TEMPORARY_PATH_BYTES || parent.is_relative() {
        parent = PathBuf::from("/tmp");
    }
    tempfile::Builder::new()
        .prefix("mr-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(&parent)
        .at("make a folder in", &parent)
}
