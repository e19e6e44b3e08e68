//! Runs a child under a debugger, with files in the place of its pipes.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

use super::launcher::executable_copy;
use crate::base::error::{At, Error, Result};
use crate::base::failure::Role;
use crate::base::units::MIB;
use crate::hadoop::storage;
use crate::mapreduce::task::{ChildCommand, DebuggedChild, Debugger, WriteBytes};
use crate::runtime::process::child::ChildEnding;
use crate::runtime::process::listener::Listener;

const MAX_READ_BYTES: u64 = MIB as u64;

/// One child, and the debugger that is to run it.
pub struct DebuggedRun<'a> {
    pub debugger: &'a dyn Debugger,
    pub role: Role,
    pub folder: &'a Path,
    /// Where the child's input and output are kept.
    pub scratch: &'a Path,
}

impl DebuggedRun<'_> {
    /// The listener gets the child's stdout after its end. Its stderr is that of `mr`.
    pub fn run(
        &self,
        mut command: ChildCommand,
        write_input: impl FnOnce(WriteBytes) -> Result<()>,
        listener: &mut dyn Listener,
    ) -> Result<ChildEnding> {
        let stdin = self.new_file()?;
        let stdout = self.new_file()?;
        let mut writer = BufWriter::new(stdin.as_file());
        write_input(&mut |bytes| writer.write_all(bytes).at("write", stdin.path()))?;
        writer.flush().at("write", stdin.path())?;

        let program = Path::new(&command.words[0]);
        let program_copy = executable_copy(program).at("copy", program)?;
        if let Some(copy) = &program_copy {
            command.words[0] = copy.as_os_str().to_owned();
        }
        let status = self.debugger.run_child(DebuggedChild {
            role: self.role,
            command,
            folder: self.folder,
            stdin: stdin.path(),
            stdout: stdout.path(),
        })?;
        pass_on(stdout.path(), listener)?;
        Ok(ChildEnding {
            status,
            timed_out: false,
            left_writer: false,
            written: 0,
            unread: 0,
            peak_memory: 0,
            longest_silence: Duration::ZERO,
        })
    }

    fn new_file(&self) -> Result<NamedTempFile> {
        storage::private_folder(self.scratch).at("create", self.scratch)?;
        NamedTempFile::new_in(self.scratch).at("write in", self.scratch)
    }
}

fn pass_on(stdout: &Path, listener: &mut dyn Listener) -> Result<()> {
    let file = File::open(stdout).at("read", stdout)?;
    let mut pending = Vec::new();
    loop {
        let read = (&file).take(MAX_READ_BYTES).read_to_end(&mut pending);
        let is_end = read.at("read", stdout)? == 0;
        let used = listener.stdout(&pending, is_end)?;
        pending.drain(..used);
        if is_end {
            return Ok(());
        }
    }
}

/// Explains the failure of a script whose `pdb` has read the records as its commands.
pub fn explain_left_breakpoint(error: Error) -> Error {
    let is_quit = |line: &String| line.ends_with("BdbQuit");
    if !error.stderr_tail().iter().any(is_quit) {
        return error;
    }
    error
        .detail("the script reached a breakpoint, and pdb took the task's records for commands")
        .advise(
            "remove breakpoint() or pdb.set_trace(), or replay the task with --debug to stop there",
        )
}
