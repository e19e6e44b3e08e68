//! Starts a script on `mr`'s own terminal, passes signals on to it, and waits for it.

use std::io::{self, ErrorKind};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::base::error::{At, Error, Result};
use crate::base::sys;
use crate::base::text::{os_reason, show_path};
use crate::cli::context::SIGNAL_EXIT_BASE;

const PAUSE: Duration = Duration::from_millis(10);

const PASSED_ON: [Signal; 6] = [
    Signal::INT,
    Signal::QUIT,
    Signal::TERM,
    Signal::HUP,
    Signal::USR1,
    Signal::USR2,
];

/// The code of a signal that a process has sent with `kill`.
const SENT_BY_PROCESS: i32 = if cfg!(target_os = "linux") {
    0
} else {
    0x10001
};

/// A script that has been started. Dropping it ends it.
pub struct RunningScript {
    child: Child,
    signals: SignalsInfo<WithRawSiginfo>,
}

impl RunningScript {
    pub fn start(mut command: Command) -> Result<Self> {
        let mut caught = Vec::new();
        for signal in PASSED_ON {
            // Under `nohup`, the script must inherit that a hangup is ignored.
            if !sys::is_ignored(signal.as_raw()) {
                caught.push(signal.as_raw());
            }
        }
        let signals = SignalsInfo::new(caught).at("catch signals for", command.get_program())?;
        let _alone = sys::spawn_lock();
        match command.spawn() {
            Ok(child) => Ok(Self { child, signals }),
            Err(error) => Err(cannot_start(Path::new(command.get_program()), &error)),
        }
    }

    /// Waits a moment. Returns the exit code as a shell would give it, once the script has ended.
    pub fn poll(&mut self) -> Result<Option<u8>> {
        if let Some(status) = self.child.try_wait().at("wait for", "the script")? {
            return Ok(Some(match status.signal() {
                Some(signal) => SIGNAL_EXIT_BASE + signal as u8,
                None => status.code().unwrap_or(1) as u8,
            }));
        }
        for received in self.signals.pending() {
            // The terminal sends Ctrl-C to the script too, and a second one would cut its clean-up.
            if received.si_code == SENT_BY_PROCESS
                && let Some(signal) = Signal::from_named_raw(received.si_signo)
            {
                let _ = kill_process(Pid::from_child(&self.child), signal);
            }
        }
        thread::sleep(PAUSE);
        Ok(None)
    }

    pub fn wait(mut self) -> Result<u8> {
        loop {
            if let Some(exit_code) = self.poll()? {
                return Ok(exit_code);
            }
        }
    }
}

impl Drop for RunningScript {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn cannot_start(program: &Path, error: &io::Error) -> Error {
    let name = show_path(program);
    let is_bare_name = program.parent() == Some(Path::new(""));
    let advice = if error.kind() == ErrorKind::PermissionDenied {
        format!("make it executable with chmod +x, or name its interpreter: script sh {name}")
    } else if program.is_file() && is_bare_name {
        format!("a file in this folder is named as in a shell: script ./{name}")
    } else if program.is_file() {
        "check that its #! line names a program that exists, and has no Windows line end".to_owned()
    } else {
        "give the program and each of its arguments as a word of its own".to_owned()
    };
    Error::usage(format!("cannot start {name}: {}", os_reason(error))).advise(advice)
}
