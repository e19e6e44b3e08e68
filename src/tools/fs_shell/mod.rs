//! The part of `hadoop fs` that job scripts use, with Hadoop's messages and exit codes.

mod attributes;
mod checksum;
mod commands;
mod copy;
mod create;
mod entry;
mod find;
mod fsck;
mod home;
mod join;
mod list;
mod options;
mod print;
mod remove;
mod rename;
mod shell;
mod space;
mod status;
mod transfer;

pub use fsck::{capacity_report, fsck};
pub use home::{
    NAMES, NO_DAEMON, SITE_FOLDER, VERSION, is_laid_out, is_standalone, lay_out_home,
    make_standalone,
};
pub use shell::Terminal;

use crate::base::error::{Cause, Result};
use crate::hadoop::config::Config;
use crate::hadoop::storage::Namespace;
use commands::FsCommand;
use options::FsOptions;
use shell::Shell;

/// Hadoop's exit code for a wrong command line.
const USAGE_CODE: u8 = 255;

/// Runs one command, and returns its exit code.
pub fn run(
    words: &[String],
    namespace: Namespace,
    config: &Config,
    terminal: &mut dyn Terminal,
) -> Result<u8> {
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
        config,
        terminal,
        syntax: &command.syntax,
        options: FsOptions::default(),
        failed: false,
    };
    let outcome = run_command(&mut shell, command, rest);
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

fn run_command(shell: &mut Shell, command: &FsCommand, words: &[String]) -> Result<()> {
    let name = command.syntax.name;
    if let Some(old) = commands::DEPRECATED.iter().find(|old| old.name == name) {
        let replacement = old.replacement;
        shell.terminal.err(&format!(
            "{name}: DEPRECATED: Please use '{replacement}' instead."
        ));
        shell.options.set(old.flag, "");
    }
    let arguments = shell.options.parse(&command.syntax, words)?;
    (command.action)(shell, arguments)
}
