//! `mr replay --debug` and `--under`: a task with its records on stdin, and a debugger on the
//! terminal.
//!
//! | Code | Debugger | File |
//! | --- | --- | --- |
//! | Python | `pdb`, inside the script's process | `python.rs` |
//! | Java | Any that attaches to the task's JVM | `java.rs` |
//! | Another command, or Rust | A program that starts the command, or this binary | `under.rs` |

mod java;
mod python;
mod under;

use std::ffi::OsString;
use std::fs::File;
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::Duration;

use python::PythonHook;
pub use under::Wrapper;
use under::{GDB_NO_RESULT, RecordFiles, WrapperKind};

use crate::base::cancel::Cancel;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::sys::IgnoredInterrupts;
use crate::engine::ChainStep;
use crate::mapreduce::task::{ChildCommand, DebuggedChild, Debugger};
use crate::runtime::process::watchdog::{TOKEN_VARIABLE, Watchdog};

const TERMINAL: &str = "/dev/tty";

/// How often a wait for the debugger looks whether `mr` is to stop.
const TICK: Duration = Duration::from_millis(20);

/// Shows a message to the user.
pub type Tell = Box<dyn Fn(&str) + Send + Sync>;

/// The debugger of one replay. Dropping it ends every process that it has started.
pub struct TaskDebugger {
    /// The command of `--under`. Without one, a streaming task gets `pdb`.
    wrapper: Option<Wrapper>,
    watchdog: Watchdog,
    python: PythonHook,
    java_sources: Vec<String>,
    cancel: Cancel,
    tell: Tell,
}

/// Fails unless this process has a terminal.
pub fn require_terminal() -> Result<()> {
    if open_terminal().is_some() {
        return Ok(());
    }
    let message = "--debug needs a terminal for the debugger's prompt, and this process has none";
    Err(Error::new(Cause::Refused, message)
        .advise("run it in a terminal; ssh and docker give one with -t")
        .advise("or keep the task's input and command with --save DIR"))
}

fn open_terminal() -> Option<File> {
    File::options().read(true).write(true).open(TERMINAL).ok()
}

impl TaskDebugger {
    pub fn new(step: &ChainStep, wrapper: Option<Wrapper>, tell: Tell) -> Result<Self> {
        let java_facts = step.invocation().java.as_ref();
        Ok(Self {
            wrapper,
            watchdog: Watchdog::start().at("start", "/bin/sh")?,
            python: PythonHook::new()?,
            java_sources: java_facts.map(java::source_roots).unwrap_or_default(),
            cancel: step.cancel.clone(),
            tell,
        })
    }

    /// Whether a Python has run under `pdb`.
    pub fn has_met_python(&self) -> bool {
        self.python.was_loaded()
    }

    /// Runs a command that reads no records under `wrapper`.
    pub fn run_under(&self, wrapper: &Wrapper, words: &[OsString]) -> Result<ExitStatus> {
        self.attend(wrapper, wrapper.around(words, None)?)
    }

    fn attend(&self, wrapper: &Wrapper, mut command: Command) -> Result<ExitStatus> {
        if wrapper.kind != WrapperKind::Other
            && let Some(terminal) = open_terminal()
        {
            (self.tell)("Set your breakpoints, and type run. The task gets its records by itself.");
            command.stdin(terminal.try_clone().at("open", TERMINAL)?);
            command.stdout(terminal);
        }
        let child = self.spawn(command)?;
        let _ctrl_c_is_the_debuggers = IgnoredInterrupts::begin();
        let status = self.wait(child)?;
        if wrapper.kind == WrapperKind::Gdb && status.code() == Some(GDB_NO_RESULT) {
            return Err(left_early());
        }
        Ok(status)
    }

    fn attend_python(&self, command: Command) -> Result<ExitStatus> {
        // The child inherits this, so that Ctrl-C does not end a shell that stands around Python.
        let _ctrl_c_is_the_debuggers = IgnoredInterrupts::begin();
        let status = self.wait(self.spawn(command)?)?;
        if self.python.has_quit() {
            return Err(left_early());
        }
        Ok(status)
    }

    /// The child stays in our process group, since only that group may read the terminal.
    fn spawn(&self, mut command: Command) -> Result<Child> {
        command.env(TOKEN_VARIABLE, &self.watchdog.token);
        command.spawn().at("start", command.get_program())
    }

    fn wait(&self, mut child: Child) -> Result<ExitStatus> {
        loop {
            if let Some(status) = child.try_wait().at("wait for", "the debugger")? {
                return Ok(status);
            }
            if let Err(stopped) = self.cancel.check() {
                let _ = child.kill();
                let _ = child.wait();
                return Err(stopped);
            }
            thread::sleep(TICK);
        }
    }
}

impl Debugger for TaskDebugger {
    fn run_child(&self, mut child: DebuggedChild) -> Result<ExitStatus> {
        let files = RecordFiles {
            stdin: child.stdin,
            stdout: child.stdout,
        };
        let mut command;
        if let Some(wrapper) = &self.wrapper {
            command = wrapper.around(&child.command.words, Some(files))?;
        } else {
            self.python.add_to(&mut child.command, Some(child.role));
            command = Command::new(&child.command.words[0]);
            command.args(&child.command.words[1..]);
            files.connect(&mut command)?;
        }
        command
            .envs(child.command.variables)
            .env("PWD", child.folder)
            .current_dir(child.folder);
        match &self.wrapper {
            Some(wrapper) => self.attend(wrapper, command),
            None => self.attend_python(command),
        }
    }

    fn pass_breakpoints(&self, command: &mut ChildCommand) {
        self.python.add_to(command, None);
    }

    fn prepare_jvm(&self, java: &mut Command) {
        // A JVM that still waits has no lifeline yet.
        java.env(TOKEN_VARIABLE, &self.watchdog.token);
        java.arg(java::AGENT);
    }

    fn hear_jvm(&self, line: &str) {
        match java::announced_port(line) {
            Some(port) => (self.tell)(&java::how_to_attach(port, &self.java_sources)),
            None => (self.tell)(line),
        }
    }
}

fn left_early() -> Error {
    Error::new(
        Cause::Interrupted,
        "the debugger was left before the task came to its end",
    )
}
