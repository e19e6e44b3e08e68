//! The three pipes between `mr` and a child.

use std::io::{self, PipeReader, PipeWriter};

use crate::base::sys;

/// The ends of a child's pipes that `mr` holds.
pub struct ChildPipes {
    pub stdin: PipeWriter,
    /// A second reading end of stdin, which shows what the child has not read.
    pub unread: PipeReader,
    pub stdout: PipeReader,
    pub stderr: PipeReader,
}

/// The ends that the child gets.
pub struct ChildStreams {
    pub stdin: PipeReader,
    pub stdout: PipeWriter,
    pub stderr: PipeWriter,
}

pub fn open() -> io::Result<(ChildPipes, ChildStreams)> {
    let (unread, stdin) = io::pipe()?;
    let (stdout, childs_stdout) = io::pipe()?;
    let (stderr, childs_stderr) = io::pipe()?;
    sys::widen_pipe(&unread);
    sys::widen_pipe(&stdout);
    let streams = ChildStreams {
        stdin: unread.try_clone()?,
        stdout: childs_stdout,
        stderr: childs_stderr,
    };
    let pipes = ChildPipes {
        stdin,
        unread,
        stdout,
        stderr,
    };
    Ok((pipes, streams))
}
