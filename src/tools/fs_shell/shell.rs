//! What every command works with: its options, its output, and the walk over its paths.

use super::entry::PathEntry;
use super::options::{CommandSyntax, FsOptions};
use crate::base::error::{Cause, Error, Result};
use crate::hadoop::config::{Config, new_block_size};
use crate::hadoop::storage::Namespace;

/// Where a command's output goes.
pub trait Terminal {
    fn out(&mut self, bytes: &[u8]) -> Result<()>;
    /// Like `out`, but nothing waits in a buffer.
    fn out_now(&mut self, bytes: &[u8]) -> Result<()>;
    fn err(&mut self, line: &str);
}

/// One command while it runs.
pub struct Shell<'a> {
    pub namespace: Namespace,
    pub config: &'a Config,
    pub terminal: &'a mut dyn Terminal,
    pub syntax: &'a CommandSyntax,
    pub options: FsOptions,
    /// Whether an error was printed, so that the exit code is 1.
    pub failed: bool,
}

impl Shell<'_> {
    pub fn has(&self, flag: &str) -> bool {
        self.options.has(flag)
    }

    /// The block size that `target` gets if it is written anew. A local file has none.
    pub fn block_size_for(&self, target: &PathEntry) -> Result<Option<u64>> {
        if target.is_local() {
            return Ok(None);
        }
        new_block_size(self.config)
    }

    /// Prints a failure and goes on, as Hadoop does. Only a closed output or a wrong command line
    /// ends the command.
    pub fn report(&mut self, outcome: Result<()>) -> Result<()> {
        let Err(error) = outcome else { return Ok(()) };
        if matches!(error.cause(), Cause::Interrupted | Cause::Usage) {
            return Err(error);
        }
        self.print_error(self.syntax.name, &error);
        self.failed = true;
        Ok(())
    }

    pub fn print_error(&mut self, label: &str, error: &Error) {
        self.terminal.err(&format!("{label}: {}", error.message()));
        for step in error.next_steps() {
            self.terminal.err(&format!("  {step}"));
        }
    }

    /// Expands all patterns before anything is done, so that a wrong command line changes nothing.
    pub fn expand(&mut self, patterns: &[String]) -> Result<Vec<PathEntry>> {
        let mut entries = Vec::new();
        for pattern in patterns {
            match PathEntry::matching(pattern, &self.namespace) {
                Ok(found) => entries.extend(found),
                Err(error) => self.report(Err(error))?,
            }
        }
        Ok(entries)
    }

    /// Does something to each entry, and reports the failures.
    pub fn visit(
        &mut self,
        entries: &[PathEntry],
        mut action: impl FnMut(&mut Self, &PathEntry) -> Result<()>,
    ) -> Result<()> {
        for entry in entries {
            let outcome = action(self, entry);
            self.report(outcome)?;
        }
        Ok(())
    }

    /// Does something to every match of every pattern. A path that does not exist is a failure.
    pub fn each(
        &mut self,
        patterns: &[String],
        mut action: impl FnMut(&mut Self, &PathEntry) -> Result<()>,
    ) -> Result<()> {
        let entries = self.expand(patterns)?;
        self.visit(&entries, |shell, entry| {
            entry.existing()?;
            action(shell, entry)
        })
    }

    /// Does something to an entry, and then to everything under it.
    pub fn walk(
        &mut self,
        entry: &PathEntry,
        action: &mut dyn FnMut(&mut Self, &PathEntry) -> Result<()>,
    ) -> Result<()> {
        action(self, entry)?;
        if !entry.is_folder() {
            return Ok(());
        }
        let children = entry.children(&self.namespace)?;
        self.visit(&children, |shell, child| shell.walk(child, action))
    }

    pub fn line(&mut self, line: &str) -> Result<()> {
        self.terminal.out(format!("{line}\n").as_bytes())
    }
}

/// The paths, or `default` if there are none.
pub fn paths_or(paths: &[String], default: &str) -> Vec<String> {
    if paths.is_empty() {
        vec![default.to_owned()]
    } else {
        paths.to_vec()
    }
}
