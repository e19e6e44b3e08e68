//! Ends a job's children, even if `mr` itself is killed.
//!
//! One small shell holds a pipe from `mr`, and is told of each child's process group. When the pipe
//! closes, it kills the groups that are left. Where there is a `/proc`, it also kills whatever
//! carries this job's token: a child that had not been announced yet, or a process that left its
//! group.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Command, Stdio};

use crate::base::sys;

/// The variable in which every child carries the token.
pub const TOKEN_VARIABLE: &str = "MR_WATCHDOG";

/// Reads lines of `+ GROUP` and `- GROUP`. Its argument is the token's `NAME=value`.
const SCRIPT: &str = r#"
groups=' '
while read -r word id; do
  case $word in
    +) groups="$groups$id " ;;
    -) groups="${groups%% $id *} ${groups#* $id }" ;;
  esac
done
for id in $groups; do kill -s KILL -- "-$id"; done
for file in $(grep -lsxzF "$1" /proc/[0-9]*/environ); do
  id=${file#/proc/}
  kill -s KILL -- "-${id%/*}" "${id%/*}"
done
"#;

/// The shell that kills what is left of a job's children when this is dropped, or `mr` dies.
pub struct Watchdog {
    shell: Child,
    /// A text that no other job's children carry.
    pub token: String,
}

impl Watchdog {
    pub fn start() -> io::Result<Self> {
        let random = RandomState::new().hash_one(0);
        let token = format!("{}-{random:x}", process::id());
        let _alone = sys::spawn_lock();
        let shell = Command::new("/bin/sh")
            .args(["-c", SCRIPT, "mr-watchdog"])
            .arg(format!("{TOKEN_VARIABLE}={token}"))
            // The watchdog of a checked script must leave this one to do its own work.
            .env_remove(TOKEN_VARIABLE)
            .current_dir("/")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { shell, token })
    }

    pub fn watch(&self, group: u32) {
        self.tell(&format!("+ {group}\n"));
    }

    pub fn forget(&self, group: u32) {
        self.tell(&format!("- {group}\n"));
    }

    /// One short write to a pipe is atomic, so workers need no lock.
    fn tell(&self, line: &str) {
        if let Some(mut pipe) = self.shell.stdin.as_ref() {
            let _ = pipe.write_all(line.as_bytes());
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes the shell's stdin first, which sets it to work.
        let _ = self.shell.wait();
    }
}
