//! `--under COMMAND`: puts another program, such as `gdb` or `strace`, before a task's command.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::{self, Path};
use std::process::Command;

use crate::base::error::{At, Cause, Error, Result};
use crate::base::os_text::{to_os, to_text};
use crate::base::shell_quote::posix_word;
use crate::base::text::show;
use crate::runtime::streaming::{command_words, on_path};

/// What `gdb -return-child-result` exits with if its program has not come to an exit.
pub const GDB_NO_RESULT: i32 = 255;

/// The files that stand for a task's stdin and stdout.
#[derive(Clone, Copy)]
pub struct RecordFiles<'a> {
    pub stdin: &'a Path,
    pub stdout: &'a Path,
}

/// A command that runs another.
#[derive(Clone)]
pub struct Wrapper {
    program: OsString,
    arguments: Vec<OsString>,
    pub kind: WrapperKind,
}

/// `gdb` and `lldb` read commands from stdin, so they must be told where the records are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WrapperKind {
    Gdb,
    Lldb,
    /// It hands its own stdin and stdout on.
    Other,
}

impl Wrapper {
    /// Splits the command as that of a mapper is split, and finds its program.
    pub fn parse(text: &str) -> Result<Self> {
        let words = command_words(text);
        let Some((name, arguments)) = words.split_first() else {
            return Err(Error::usage("--under has an empty command").advise("write --under gdb"));
        };
        // The task runs in another folder than this process.
        let program = if name.contains('/') {
            path::absolute(to_os(name)).ok()
        } else {
            on_path(&to_os(name))
        };
        let Some(program) = program.filter(|program| program.is_file()) else {
            let message = format!("there is no program {} for --under", show(name));
            return Err(
                Error::new(Cause::CannotStart, message).advise("install it, or give its path")
            );
        };
        let file_name = to_text(program.file_name().unwrap_or_default());
        let kind = if file_name.split('-').any(|part| part == "gdb") {
            WrapperKind::Gdb
        } else if file_name.split('-').any(|part| part == "lldb") {
            WrapperKind::Lldb
        } else {
            WrapperKind::Other
        };
        let mut arguments: Vec<OsString> = arguments.iter().map(|word| to_os(word)).collect();
        if kind != WrapperKind::Other {
            // `around` puts these in their right place.
            arguments.retain(|word| word != "--args" && word != "-args" && word != "--");
        }
        Ok(Self {
            program: program.into(),
            arguments,
            kind,
        })
    }

    /// The debugger for compiled code that this machine has.
    pub fn native() -> Result<Self> {
        for name in ["gdb", "lldb"] {
            if on_path(name.as_ref()).is_some() {
                return Self::parse(name);
            }
        }
        let message = "a Rust job is debugged with gdb or lldb, and neither is on PATH";
        Err(Error::new(Cause::CannotStart, message)
            .advise("install one, or name another debugger with --under COMMAND"))
    }

    /// The command that runs `words` under this one.
    pub fn around(&self, words: &[OsString], files: Option<RecordFiles>) -> Result<Command> {
        let mut command = Command::new(&self.program);
        match self.kind {
            WrapperKind::Gdb => {
                command.args(["-quiet", "-return-child-result"]);
                if let Some(files) = files {
                    command.arg("-ex").arg(gdb_arguments(&words[1..], files));
                }
                command.args(&self.arguments).arg("--args").args(words);
            }
            WrapperKind::Lldb => {
                if let Some(files) = files {
                    command.arg("-O").arg(lldb_setting("input", files.stdin));
                    command.arg("-O").arg(lldb_setting("output", files.stdout));
                }
                command.args(&self.arguments).arg("--").args(words);
            }
            WrapperKind::Other => {
                command.args(&self.arguments);
                // `perl -d` takes the place of the `perl` in `perl map.pl`.
                let is_same_program = file_name(&self.program) == file_name(&words[0]);
                command.args(&words[usize::from(is_same_program)..]);
                if let Some(files) = files {
                    files.connect(&mut command)?;
                }
            }
        }
        Ok(command)
    }
}

impl RecordFiles<'_> {
    pub fn connect(self, command: &mut Command) -> Result<()> {
        command.stdin(File::open(self.stdin).at("read", self.stdin)?);
        command.stdout(File::create(self.stdout).at("write", self.stdout)?);
        Ok(())
    }
}

fn file_name(program: &OsStr) -> Option<&OsStr> {
    Path::new(program).file_name()
}

/// `gdb` starts its program through a shell, anew for each `run`.
fn gdb_arguments(arguments: &[OsString], files: RecordFiles) -> String {
    let mut line = "set args".to_owned();
    for argument in arguments {
        line += &format!(" {}", posix_word(&to_text(argument)));
    }
    line += &format!(" < {}", posix_word(&to_text(files.stdin)));
    line + &format!(" > {}", posix_word(&to_text(files.stdout)))
}

fn lldb_setting(stream: &str, file: &Path) -> String {
    let file = posix_word(&to_text(file));
    format!("settings set target.{stream}-path {file}")
}
