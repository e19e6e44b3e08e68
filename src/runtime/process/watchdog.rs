//! Ends a job's children, even if `mr` itself is killed.
//!
//! One small shell holds a pipe from `mr`, and is told of each child's process group. When the pipe closes, it kills
//! the groups that are left. Where there is a `/proc`, it also kills whatever carries this job's token: a child that
//! had not been announced yet, or a process that left its group.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

pub const TOKEN_VARIABLE: &str = "MR_WATCHDOG";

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

pub struct Watchdog {
    shell: Child,
    pub token: String,
}

impl Watchdog {
    pub fn start() -> io::Result<Self> {
        let token = format!(
            "{}-{:x}",
            std::process::id(),
            RandomState::new().hash_one(0)
        );
        let _alone = crate::base::sys::spawn_lock();
        let mut shell = Command::new("/bin/sh");
        shell
            .args([
                "-c",
                SCRIPT,
                "mr-watchdog",
                &format!("{TOKEN_VARIABLE}={token}"),
            ])
            .current_dir("/")
            .process_group(0);
        Ok(Self {
            shell: shell
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?,
            token,
        })
    }

    /// One short write to a pipe is atomic, so workers need no lock.
    fn tell(&self, line: &str) {
        let _ = self
            .shell
            .stdin
            .as_ref()
            .map(|mut pipe| pipe.write_all(line.as_bytes()));
    }

    pub fn watch(&self, group: u32) {
        self.tell(&format!("+ {group}\n"));
    }

    pub fn forget(&self, group: u32) {
        self.tell(&format!("- {group}\n"));
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.shell.wait();
    }
}
