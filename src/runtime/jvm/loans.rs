//! Removes the real files that a JVM has made so that `java.io` can see a copy in a scratch layer.
//! `LocalCopies.java` makes and lists them.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// Comes when the JVM with this folder has ended. A folder stays if the program has added to it.
pub fn take_back_loans(jvm_folder: &Path) {
    let Ok(list) = fs::read(jvm_folder.join("loans")) else {
        return;
    };
    // What follows the last zero is not a whole name.
    for name in list.rsplit(|&byte| byte == 0).skip(1) {
        let loan = Path::new(OsStr::from_bytes(name));
        if loan.is_dir() {
            let _ = fs::remove_dir(loan);
        } else {
            let _ = fs::remove_file(loan);
        }
    }
}
