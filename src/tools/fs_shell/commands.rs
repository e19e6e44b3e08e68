//! The table of commands, and the help that is made from it.

use std::ops::RangeInclusive;

use super::{
    Shell, attributes, copy, create, find, join, list, print, remove, rename, space, status,
};
use crate::base::error::{Error, Result};

const ANY: usize = usize::MAX;
const USAGE_START: &str = "Usage: hadoop fs [generic options]";

/// What a command takes, and the function that carries it out.
pub struct Command {
    pub name: &'static str,
    usage: &'static str,
    /// The options that stand alone, without their dash.
    pub flags: &'static [&'static str],
    /// The options that take a value.
    pub valued: &'static [&'static str],
    /// How many words may follow the options.
    pub arguments: RangeInclusive<usize>,
    pub action: fn(&mut Shell, &[String]) -> Result<()>,
}

impl Command {
    pub fn usage_line(&self) -> String {
        format!("{USAGE_START} -{} {}", self.name, self.usage)
    }
}

/// An old name for a command with one of its flags.
pub struct Deprecated {
    pub name: &'static str,
    pub flag: &'static str,
    pub replacement: &'static str,
}

pub const DEPRECATED: [Deprecated; 3] = [
    Deprecated {
        name: "dus",
        flag: "s",
        replacement: "du -s",
    },
    Deprecated {
        name: "lsr",
        flag: "R",
        replacement: "ls -R",
    },
    Deprecated {
        name: "rmr",
        flag: "r",
        replacement: "-rm -r",
    },
];

/// The command for a word such as `-ls`.
pub fn find(word: &str) -> Option<&'static Command> {
    let name = if word == "--help" {
        "help"
    } else {
        word.strip_prefix('-')?
    };
    COMMANDS.iter().find(|command| command.name == name)
}

pub fn usage() -> String {
    let mut text = USAGE_START.to_owned();
    for command in COMMANDS {
        text += &format!("\n\t[-{} {}]", command.name, command.usage);
    }
    text
}

fn help(shell: &mut Shell, names: &[String]) -> Result<()> {
    if names.is_empty() {
        return shell.line(&usage());
    }
    for name in names {
        let Some(command) = find(&format!("-{name}")) else {
            return Err(Error::usage(format!("`{name}': Unknown command")));
        };
        shell.line(&command.usage_line())?;
    }
    Ok(())
}

const COMMANDS: &[Command] = &[
    Command {
        name: "appendToFile",
        usage: "[-n] <localsrc> ... <dst>",
        flags: &["n"],
        valued: &[],
        arguments: 2..=ANY,
        action: join::append,
    },
    Command {
        name: "cat",
        usage: "[-ignoreCrc] <src> ...",
        flags: &["ignoreCrc"],
        valued: &[],
        arguments: 1..=ANY,
        action: print::cat,
    },
    Command {
        name: "chgrp",
        usage: "[-R] GROUP PATH...",
        flags: &["R"],
        valued: &[],
        arguments: 2..=ANY,
        action: attributes::chown,
    },
    Command {
        name: "chmod",
        usage: "[-R] <MODE[,MODE]... | OCTALMODE> PATH...",
        flags: &["R"],
        valued: &[],
        arguments: 2..=ANY,
        action: attributes::chmod,
    },
    Command {
        name: "chown",
        usage: "[-R] [OWNER][:[GROUP]] PATH...",
        flags: &["R"],
        valued: &[],
        arguments: 2..=ANY,
        action: attributes::chown,
    },
    Command {
        name: "copyFromLocal",
        usage: "[-f] [-p] [-l] [-d] [-t <threads>] [-q <queue size>] <localsrc> ... <dst>",
        flags: &["f", "p", "l", "d"],
        valued: &["t", "q"],
        arguments: 1..=ANY,
        action: copy::put,
    },
    Command {
        name: "copyToLocal",
        usage: "[-f] [-p] [-crc] [-ignoreCrc] [-t <threads>] [-q <queue size>] <src> ... <localdst>",
        flags: &["f", "p", "crc", "ignoreCrc"],
        valued: &["t", "q"],
        arguments: 1..=ANY,
        action: copy::get,
    },
    Command {
        name: "count",
        usage: "[-q] [-h] [-v] [-u] [-x] <path> ...",
        flags: &["q", "h", "v", "u", "x"],
        valued: &[],
        arguments: 1..=ANY,
        action: space::count,
    },
    Command {
        name: "cp",
        usage: "[-f] [-p | -p[topax]] [-d] [-t <threads>] [-q <queue size>] <src> ... <dst>",
        flags: &["f", "p", "d"],
        valued: &["t", "q"],
        arguments: 2..=ANY,
        action: copy::cp,
    },
    Command {
        name: "df",
        usage: "[-h] [<path> ...]",
        flags: &["h"],
        valued: &[],
        arguments: 0..=ANY,
        action: space::df,
    },
    Command {
        name: "du",
        usage: "[-s] [-h] [-v] [-x] <path> ...",
        flags: &["s", "h", "v", "x"],
        valued: &[],
        arguments: 0..=ANY,
        action: space::du,
    },
    Command {
        name: "dus",
        usage: "<path> ...",
        flags: &["s", "h", "v", "x"],
        valued: &[],
        arguments: 0..=ANY,
        action: space::du,
    },
    Command {
        name: "expunge",
        usage: "[-immediate] [-fs <path>]",
        flags: &["immediate"],
        valued: &["fs"],
        arguments: 0..=2,
        action: remove::expunge,
    },
    Command {
        name: "find",
        usage: "<path> ... [-name <pattern>] [-iname <pattern>] [-print] [-print0]",
        flags: &["L", "H"],
        valued: &[],
        arguments: 1..=ANY,
        action: find::find,
    },
    Command {
        name: "get",
        usage: "[-f] [-p] [-crc] [-ignoreCrc] [-t <threads>] [-q <queue size>] <src> ... <localdst>",
        flags: &["f", "p", "crc", "ignoreCrc"],
        valued: &["t", "q"],
        arguments: 1..=ANY,
        action: copy::get,
    },
    Command {
        name: "getmerge",
        usage: "[-nl] [-skip-empty-file] <src> ... <localdst>",
        flags: &["nl", "skip-empty-file"],
        valued: &[],
        arguments: 2..=ANY,
        action: join::merge,
    },
    Command {
        name: "head",
        usage: "<file>",
        flags: &[],
        valued: &[],
        arguments: 1..=1,
        action: print::head,
    },
    Command {
        name: "help",
        usage: "[cmd ...]",
        flags: &[],
        valued: &[],
        arguments: 0..=ANY,
        action: help,
    },
    Command {
        name: "ls",
        usage: "[-C] [-d] [-h] [-q] [-R] [-t] [-S] [-r] [-u] [<path> ...]",
        flags: &["C", "d", "h", "q", "R", "t", "S", "r", "u"],
        valued: &[],
        arguments: 0..=ANY,
        action: list::ls,
    },
    Command {
        name: "lsr",
        usage: "<path> ...",
        flags: &["C", "d", "h", "q", "R", "t", "S", "r", "u"],
        valued: &[],
        arguments: 0..=ANY,
        action: list::ls,
    },
    Command {
        name: "mkdir",
        usage: "[-p] <path> ...",
        flags: &["p"],
        valued: &[],
        arguments: 1..=ANY,
        action: create::mkdir,
    },
    Command {
        name: "moveFromLocal",
        usage: "[-f] [-p] [-l] [-d] <localsrc> ... <dst>",
        flags: &["f", "p", "l", "d"],
        valued: &[],
        arguments: 1..=ANY,
        action: copy::move_from_local,
    },
    Command {
        name: "moveToLocal",
        usage: "[-f] [-p] [-crc] <src> ... <localdst>",
        flags: &["f", "p", "crc"],
        valued: &[],
        arguments: 1..=ANY,
        action: copy::move_to_local,
    },
    Command {
        name: "mv",
        usage: "<src> ... <dst>",
        flags: &[],
        valued: &[],
        arguments: 2..=ANY,
        action: rename::mv,
    },
    Command {
        name: "put",
        usage: "[-f] [-p] [-l] [-d] [-t <threads>] [-q <queue size>] <localsrc> ... <dst>",
        flags: &["f", "p", "l", "d"],
        valued: &["t", "q"],
        arguments: 1..=ANY,
        action: copy::put,
    },
    Command {
        name: "rm",
        usage: "[-f] [-r|-R] [-skipTrash] [-safely] <src> ...",
        flags: &["f", "r", "R", "skipTrash", "safely"],
        valued: &[],
        arguments: 1..=ANY,
        action: remove::rm,
    },
    Command {
        name: "rmdir",
        usage: "[--ignore-fail-on-non-empty] <dir> ...",
        flags: &["-ignore-fail-on-non-empty"],
        valued: &[],
        arguments: 1..=ANY,
        action: remove::rmdir,
    },
    Command {
        name: "rmr",
        usage: "<src> ...",
        flags: &["f", "r", "R", "skipTrash", "safely"],
        valued: &[],
        arguments: 1..=ANY,
        action: remove::rm,
    },
    Command {
        name: "setrep",
        usage: "[-R] [-w] <rep> <path> ...",
        flags: &["R", "w"],
        valued: &[],
        arguments: 2..=ANY,
        action: attributes::setrep,
    },
    Command {
        name: "stat",
        usage: "[format] <path> ...",
        flags: &["R"],
        valued: &[],
        arguments: 1..=ANY,
        action: status::stat,
    },
    Command {
        name: "tail",
        usage: "[-f] [-s <milliseconds>] <file>",
        flags: &["f"],
        valued: &["s"],
        arguments: 1..=1,
        action: print::tail,
    },
    Command {
        name: "test",
        usage: "-[defswrz] <path>",
        flags: &["d", "e", "f", "s", "w", "r", "z"],
        valued: &[],
        arguments: 1..=1,
        action: status::test,
    },
    Command {
        name: "text",
        usage: "[-ignoreCrc] <src> ...",
        flags: &["ignoreCrc"],
        valued: &[],
        arguments: 1..=ANY,
        action: print::text,
    },
    Command {
        name: "touch",
        usage: "[-a] [-m] [-t yyyyMMdd:HHmmss] [-c] <path> ...",
        flags: &["a", "m", "c"],
        valued: &["t"],
        arguments: 1..=ANY,
        action: create::touch,
    },
    Command {
        name: "touchz",
        usage: "<path> ...",
        flags: &[],
        valued: &[],
        arguments: 1..=ANY,
        action: create::touchz,
    },
    Command {
        name: "truncate",
        usage: "[-w] <length> <path> ...",
        flags: &["w"],
        valued: &[],
        arguments: 2..=ANY,
        action: create::truncate,
    },
    Command {
        name: "usage",
        usage: "[cmd ...]",
        flags: &[],
        valued: &[],
        arguments: 0..=ANY,
        action: help,
    },
];
