//! The part of `hadoop fs` that job scripts use, with Hadoop's messages and exit codes.

mod attributes;
mod checksum;
mod commands;
mod copy;
mod create;
mod entry;
mod find;
mod home;
mod join;
mod list;
mod options;
mod print;
mod remove;
mod rename;
mod space;
mod status;
mod transfer;

pub use home::{NAMES, VERSION, lay_out_home};

use crate::base::error::{Cause, Error, Result};
use crate::hadoop::storage::Namespace;
use commands::Command;
use entry::Entry;
use options::Options;

/// Hadoop's exit code for a wrong command line.
const USAGE_CODE: u8 = 255;

/// Where a command's output goes.
pub trait Terminal {
    fn out(&mut self, bytes: &[u8]) -> Result<()>;
    /// Like `out`, but nothing waits in a buffer.
    fn out_now(&mut self, bytes: &[u8]) -> Result<()>;
    fn err(&mut self, line: &str);
}

/// One command while it runs.
pub struct Shell<'a> {
    namespace: Namespace,
    terminal: &'a mut dyn Terminal,
    command: &'a Command,
    options: Options,
    failed: bool,
}

/// Runs one command, and returns its exit code.
pub fn run(words: &[String], namespace: Namespace, terminal: &mut dyn Terminal) -> Result<u8> {
    let Some((first, rest)) = words.split_first() else {
        terminal.err(&commands::usage());
        return Ok(USAGE_CODE);
    };
    let Some(command) = commands::find(first) else {
        terminal.err(&format!("{first}: Unknown command"));
        if commands::find(&format!("-{first}")).is_some() {
            terminal.err(&format!(
                "Did you mean -{first}?  This command begins with a dash."
            ));
        }
        terminal.err(&commands::usage());
        return Ok(USAGE_CODE);
    };
    let mut shell = Shell {
        namespace,
        terminal,
        command,
        options: Options::default(),
        failed: false,
    };
    let outcome = shell.run(rest);
    match shell.report(outcome) {
        Ok(()) => Ok(u8::from(shell.failed)),
        Err(error) if error.cause() == Cause::Usage => {
            shell.print_error(first, &error);
            shell.terminal.err(&command.usage_line());
            Ok(USAGE_CODE)
        }
        Err(error) => Err(error),
    }
}

impl Shell<'_> {
    fn run(&mut self, words: &[String]) -> Result<()> {
        let command = self.command;
        if let Some(old) = commands::DEPRECATED
            .iter()
            .find(|old| old.name == command.name)
        {
            self.terminal.err(&format!(
                "{}: DEPRECATED: Please use '{}' instead.",
                old.name, old.replacement
            ));
            self.options.set(old.flag, "");
        }
        let arguments = self.options.parse(command, words)?;
        (command.action)(self, arguments)
    }

    fn has(&self, flag: &str) -> bool {
        self.options.has(flag)
    }

    /// Prints a failure and goes on, as Hadoop does. Only a closed output or a wrong command line ends the command.
    fn report(&mut self, outcome: Result<()>) -> Result<()> {
        let Err(error) = outcome else { return Ok(()) };
        if matches!(error.cause(), Cause::Interrupted | Cause::Usage) {
            return Err(error);
        }
        self.print_error(self.command.name, &error);
        self.failed = true;
        Ok(())
    }

    fn print_error(&mut self, label: &str, error: &Error) {
        self.terminal.err(&format!("{label}: {}", error.message()));
        for step in error.next_steps() {
            self.terminal.err(&format!("  {step}"));
        }
    }

    /// Expands all patterns before anything is done, so that a wrong command line changes nothing.
    fn expand(&mut self, patterns: &[String]) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for pattern in patterns {
            match Entry::matching(pattern, &self.namespace) {
                Ok(found) => entries.extend(found),
                Err(error) => self.report(Err(error))?,
            }
        }
        Ok(entries)
    }

    /// Does something to each entry, and reports the failures.
    fn visit(
        &mut self,
        entries: &[Entry],
        mut action: impl FnMut(&mut Self, &Entry) -> Result<()>,
    ) -> Result<()> {
        for entry in entries {
            let outcome = action(self, entry);
            self.report(outcome)?;
        }
        Ok(())
    }

    /// Does something to every match of every pattern. A path that does not exist is a failure.
    fn each(
        &mut self,
        patterns: &[String],
        mut action: impl FnMut(&mut Self, &Entry) -> Result<()>,
    ) -> Result<()> {
        let entries = self.expand(patterns)?;
        self.visit(&entries, |shell, entry| {
            entry.existing()?;
            action(shell, entry)
        })
    }

    /// Does something to an entry, and then to everything under it.
    fn walk(
        &mut self,
        entry: &Entry,
        action: &mut dyn FnMut(&mut Self, &Entry) -> Result<()>,
    ) -> Result<()> {
        action(self, entry)?;
        if !entry.is_folder() {
            return Ok(());
        }
        let children = entry.children(&self.namespace)?;
        self.visit(&children, |shell, child| shell.walk(child, action))
    }

    fn line(&mut self, line: &str) -> Result<()> {
        self.terminal.out(format!("{line}\n").as_bytes())
    }
}

/// The paths, or `default` if there are none.
fn paths_or(paths: &[String], default: &str) -> Vec<String> {
    if paths.is_empty() {
        vec![default.to_owned()]
    } else {
        paths.to_vec()
    }
}
