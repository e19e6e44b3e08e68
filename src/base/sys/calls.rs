//! System calls for signals, children, pipes and files that the standard library lacks.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use parking_lot::{Mutex, MutexGuard};
use rustix::process::Pid;

/// The unit in which `rusage` gives a peak of memory.
const PEAK_UNIT_BYTES: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };
#[cfg(target_os = "linux")]
const PIPE_BYTES: usize = 512 * 1024;

/// Whether a signal was set to be ignored when the process started, as `nohup` does for SIGHUP.
pub fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the
    // old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Waits for a child, and returns its status and its peak memory in bytes. A child starts out with
/// its parent's peak, so a peak that is no higher than ours says nothing, and is given as 0.
pub fn reap(child: Pid) -> io::Result<(ExitStatus, u64)> {
    let pid = child.as_raw_nonzero().get();
    let mut status = 0;
    let mut child_usage = empty_usage();
    // SAFETY: the call only writes to the two places that it is given.
    while unsafe { libc::wait4(pid, &raw mut status, 0, &raw mut child_usage) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    let mut own_usage = empty_usage();
    // SAFETY: the call only writes to the place that it is given.
    unsafe { libc::getrusage(libc::RUSAGE_SELF, &raw mut own_usage) };
    let mut peak = 0;
    if child_usage.ru_maxrss > own_usage.ru_maxrss {
        peak = child_usage.ru_maxrss as u64 * PEAK_UNIT_BYTES;
    }
    Ok((ExitStatus::from_raw(status), peak))
}

fn empty_usage() -> libc::rusage {
    // SAFETY: all zeros is a valid `rusage`.
    unsafe { std::mem::zeroed() }
}

/// Widens a pipe where the system allows it, so that both ends switch less often.
pub fn widen_pipe(pipe: impl AsFd) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(pipe.as_fd(), PIPE_BYTES);
    let _ = pipe;
}

/// Asks the system to start writing these bytes to the disk, without waiting for it. Only Linux can
/// be asked.
pub fn start_write_back(file: &File, range: Range<u64>) {
    #[cfg(target_os = "linux")]
    {
        use std::os::fd::AsRawFd;
        let length = range.end - range.start;
        // SAFETY: the call takes no pointer, and the descriptor is open for as long as `file` is
        // borrowed.
        unsafe {
            libc::sync_file_range(
                file.as_raw_fd(),
                range.start as i64,
                length as i64,
                libc::SYNC_FILE_RANGE_WRITE,
            )
        };
    }
    let _ = file;
    let _ = range;
}

/// Hold this from making a child's pipes until it has started. Only Linux makes a pipe
/// close-on-exec in one step; elsewhere another thread's child could inherit the pipe in between,
/// and keep it open for ever.
pub fn spawn_lock() -> Option<MutexGuard<'static, ()>> {
    static SPAWNING: Mutex<()> = Mutex::new(());
    if cfg!(target_os = "linux") {
        None
    } else {
        Some(SPAWNING.lock())
    }
}
