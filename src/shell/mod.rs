//! The part of `hadoop fs` that job scripts use, with Hadoop's messages and exit codes.

mod copy;
mod entry;
mod home;
mod list;
mod remove;

use std::io::Read;
use std::sync::Arc;

pub use home::{NAMES, VERSION, lay_out_home};

use crate::error::{At, Cause, Error, Result};
use crate::storage::{InputFile, Namespace};
use entry::Entry;

/// Where a command's output goes.
pub trait Terminal {
    fn out(&mut self, bytes: &[u8]) -> Result<()>;
    fn err(&mut self, line: &str);
}

pub struct Shell<'a> {
    namespace: Namespace,
    terminal: &'a mut dyn Terminal,
    name: &'a str,
    flags: Vec<&'a str>,
    failed: bool,
}

type Action = fn(&mut Shell, &[String]) -> Result<()>;

/// Each command's name, flags, least number of arguments, usage and action.
const COMMANDS: &[(&str, &str, usize, &str, Action)] = &[
    ("appendToFile", "", 2, "<localsrc> ... <dst>", copy::append),
    ("cat", "ignoreCrc", 1, "<src> ...", |shell, paths| {
        shell.each(paths, |shell, entry| shell.print(entry, 0, u64::MAX))
    }),
    ("chgrp", "R", 2, "[-R] GROUP PATH...", accept),
    ("chmod", "R", 2, "[-R] MODE PATH...", accept),
    ("chown", "R", 2, "[-R] OWNER PATH...", accept),
    ("copyFromLocal", "f p d l", 1, "[-f] <localsrc> ... <dst>", copy::put),
    ("copyToLocal", "f p ignoreCrc", 1, "[-f] <src> ... <localdst>", copy::get),
    ("count", "h", 1, "[-h] <path> ...", list::count),
    ("cp", "f p d", 2, "[-f] <src> ... <dst>", copy::cp),
    ("du", "s h", 0, "[-s] [-h] <path> ...", list::du),
    ("dus", "h", 0, "<path> ...", list::du),
    ("expunge", "immediate", 0, "", |_, _| Ok(())),
    ("get", "f p ignoreCrc", 1, "[-f] <src> ... <localdst>", copy::get),
    ("getmerge", "nl skip-empty-file", 2, "[-nl] <src> ... <localdst>", copy::merge),
    ("head", "", 1, "<file>", |shell, paths| shell.each(paths, |shell, entry| shell.print(entry, 0, 1024))),
    ("ls", "R d h C t S r", 0, "[-C] [-d] [-h] [-R] [-t] [-S] [-r] [<path> ...]", list::ls),
    ("lsr", "d h", 0, "<path> ...", list::ls),
    ("mkdir", "p", 1, "[-p] <path> ...", copy::mkdir),
    ("moveFromLocal", "f", 1, "<localsrc> ... <dst>", copy::put),
    ("mv", "", 2, "<src> ... <dst>", copy::mv),
    ("put", "f p d l", 1, "[-f] <localsrc> ... <dst>", copy::put),
    ("rm", "f r R skipTrash safely", 1, "[-f] [-r|-R] [-skipTrash] <src> ...", remove::rm),
    ("rmdir", "-ignore-fail-on-non-empty", 1, "[--ignore-fail-on-non-empty] <dir> ...", remove::rmdir),
    ("rmr", "f skipTrash", 1, "<src> ...", remove::rm),
    ("setrep", "R w", 2, "[-R] [-w] <rep> <path> ...", accept),
    ("tail", "", 1, "<file>", |shell, paths| {
        shell.each(paths, |shell, entry| shell.print(entry, entry.size().saturating_sub(1024), 1024))
    }),
    ("test", "e d f s z", 1, "-[defsz] <path>", list::test),
    ("text", "ignoreCrc", 1, "<src> ...", |shell, paths| shell.each(paths, text)),
    ("touch", "", 1, "<path> ...", copy::touch),
    ("touchz", "", 1, "<path> ...", copy::touch),
];

/// Owners, modes and replication mean nothing in one user's private folder.
fn accept(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    shell.each(&arguments[1..], |shell, entry| match shell.namespace.hdfs_path(&entry.path) {
        Some(_) => Ok(()),
        None => Err(entry.fault("mr does this only in HDFS; use the shell's own command")),
    })
}

fn text(shell: &mut Shell, entry: &Entry) -> Result<()> {
    let file = Arc::new(InputFile::sized(&entry.file()?.path, entry.size()));
    crate::read::print_file(&file, 1, |text| shell.terminal.out(text))
}

pub fn usage() -> String {
    let commands =
        COMMANDS.iter().map(|(name, _, _, usage, _)| format!("\t[{}]", format!("-{name} {usage}").trim_end()));
    ["Usage: hadoop fs [generic options]".to_owned()].into_iter().chain(commands).collect::<Vec<_>>().join("\n")
}

/// Runs one command, and returns its exit code.
pub fn run(words: &[String], namespace: Namespace, terminal: &mut dyn Terminal) -> Result<u8> {
    let first = words.first().map_or("", String::as_str);
    let Some(&(name, known, least, own_usage, action)) =
        COMMANDS.iter().find(|command| Some(command.0) == first.strip_prefix('-'))
    else {
        if matches!(first, "-help" | "-usage" | "--help") {
            return terminal.out((usage() + "\n").as_bytes()).map(|()| 0);
        }
        terminal.err(&if first.is_empty() { usage() } else { format!("{first}: Unknown command\n{}", usage()) });
        return Ok(255);
    };
    let flags: Vec<_> = words[1..]
        .iter()
        .map_while(|word| word.strip_prefix('-').filter(|flag| !flag.is_empty() && (*flag != "w" || name != "chmod")))
        .collect();
    let arguments = &words[1 + flags.len()..];
    let problem = match flags.iter().find(|flag| !known.split(' ').any(|known| known == **flag)) {
        Some(flag) => Some(format!("Illegal option -{flag}")),
        None => (arguments.len() < least)
            .then(|| format!("Not enough arguments: expected {least} but got {}", arguments.len())),
    };
    if let Some(problem) = problem {
        terminal.err(&format!("-{name}: {problem}\nUsage: hadoop fs [generic options] -{name} {own_usage}"));
        return Ok(255);
    }
    let mut shell = Shell { namespace, terminal, name, flags, failed: false };
    let outcome = action(&mut shell, arguments);
    shell.report(outcome)?;
    Ok(u8::from(shell.failed))
}

impl Shell<'_> {
    fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }

    /// Prints a failure and goes on, as Hadoop does. Only a closed output ends the command.
    fn report(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if error.cause() == Cause::Interrupted => return Err(error),
            Err(error) => self.terminal.err(&format!("{}: {}", self.name, error.message())),
            Ok(()) => return Ok(()),
        }
        self.failed = true;
        Ok(())
    }

    /// Does something to every match of every path.
    fn each(&mut self, paths: &[String], mut action: impl FnMut(&mut Self, &Entry) -> Result<()>) -> Result<()> {
        for text in paths {
            let entries = Entry::matching(text, &self.namespace);
            for entry in entries.as_ref().into_iter().flatten() {
                let outcome = action(self, entry);
                self.report(outcome)?;
            }
            self.report(entries.map(drop))?;
        }
        Ok(())
    }

    fn line(&mut self, line: &str) -> Result<()> {
        self.terminal.out(format!("{line}\n").as_bytes())
    }

    fn print(&mut self, entry: &Entry, start: u64, most: u64) -> Result<()> {
        let mut file = std::fs::File::open(&entry.file()?.path).at("open", &entry.shown)?;
        std::io::Seek::seek(&mut file, std::io::SeekFrom::Start(start)).at("read", &entry.shown)?;
        let (mut file, mut buffer) = (file.take(most), vec![0; 1 << 16]);
        while let read @ 1.. = file.read(&mut buffer).at("read", &entry.shown)? {
            self.terminal.out(&buffer[..read])?;
        }
        Ok(())
    }
}

fn fault(shown: &str, problem: &str) -> Error {
    Error::new(Cause::Io, format!("`{shown}': {problem}"))
}
