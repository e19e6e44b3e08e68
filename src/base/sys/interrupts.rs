//! Leaves Ctrl-C to a child for a while.

/// While this lives, the process ignores SIGINT, and so does any child that it starts.
pub struct IgnoredInterrupts {
    earlier: libc::sigaction,
}

impl IgnoredInterrupts {
    pub fn begin() -> Self {
        // SAFETY: all zeros is a valid `sigaction`, and the call only uses the two that it is given.
        unsafe {
            let mut ignore: libc::sigaction = std::mem::zeroed();
            ignore.sa_sigaction = libc::SIG_IGN;
            let mut earlier = std::mem::zeroed();
            libc::sigaction(libc::SIGINT, &raw const ignore, &raw mut earlier);
            Self { earlier }
        }
    }
}

impl Drop for IgnoredInterrupts {
    fn drop(&mut self) {
        // SAFETY: this is the action that the system gave us.
        unsafe { libc::sigaction(libc::SIGINT, &raw const self.earlier, std::ptr::null_mut()) };
    }
}
