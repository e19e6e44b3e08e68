//! The table of commands, and the help that is made from it.

use super::options::CommandSyntax;
use super::shell::Shell;
use super::{attributes, copy, create, find, join, list, print, remove, rename, space, status};
use crate::base::error::{Error, Result};

const ANY: usize = usize::MAX;
const USAGE_START: &str = "Usage: hadoop fs [generic options]";

/// What a command takes, and the function that carries it out.
pub struct FsCommand {
    pub syntax: CommandSyntax,
    pub action: fn(&mut Shell, &[String]) -> Result<()>,
}

impl FsCommand {
    pub fn usage_line(&self) -> String {
        format!("{USAGE_START} -{} {}", self.syntax.name, self.syntax.usage)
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
pub fn find(word: &str) -> Option<&'static FsCommand> {
    let name = if word == "--help" {
        "help"
    } else {
        word.strip_prefix('-')?
    };
    COMMANDS.iter().find(|command| command.syntax.name == name)
}

pub fn usage() -> String {
    let mut text = USAGE_START.to_owned();
    for command in COMMANDS {
        text += &format!("\n\t[-{} {}]", command.syntax.name, command.syntax.usage);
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

const COMMANDS: &[FsCommand] = &[
    FsCommand {
        syntax: CommandSyntax {
            name: "appendToFile",
            usage: "[-n] <localsrc> ... <dst>",
            flags: &["n"],
            valued: &[],
            arguments: 2..=ANY,
        },
        action: join::append,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "cat",
            usage: "[-ignoreCrc] <src> ...",
            flags: &["ignoreCrc"],
            valued: &[],
            arguments: 1..=ANY,
        },
        action: print::cat,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "chgrp",
            usage: "[-R] GROUP PATH...",
            flags: &["R"],
            valued: &[],
            arguments: 2..=ANY,
        },
        action: attributes::chown,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "chmod",
            usage: "[-R] <MODE[,MODE]... | OCTALMODE> PATH...",
            flags: &["R"],
            valued: &[],
            arguments: 2..=ANY,
        },
        action: attributes::chmod,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "chown",
            usage: "[-R] [OWNER][:[GROUP]] PATH...",
            flags: &["R"],
            valued: &[],
            arguments: 2..=ANY,
        },
        action: attributes::chown,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "copyFromLocal",
            usage: "[-f] [-p] [-l] [-d] [-t <threads>] [-q <queue size>] <localsrc> ... <dst>",
            flags: &["f", "p", "l", "d"],
            valued: &["t", "q"],
            arguments: 1..=ANY,
        },
        action: copy::put,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "copyToLocal",
            usage: "[-f] [-p] [-crc] [-ignoreCrc] [-t <threads>] [-q <queue size>] <src> ... <localdst>",
            flags: &["f", "p", "crc", "ignoreCrc"],
            valued: &["t", "q"],
            arguments: 1..=ANY,
        },
        action: copy::get,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "count",
            usage: "[-q] [-h] [-v] [-u] [-x] <path> ...",
            flags: &["q", "h", "v", "u", "x"],
            valued: &[],
            arguments: 1..=ANY,
        },
        action: space::count,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "cp",
            usage: "[-f] [-p | -p[topax]] [-d] [-t <threads>] [-q <queue size>] <src> ... <dst>",
            flags: &["f", "p", "d"],
            valued: &["t", "q"],
            arguments: 2..=ANY,
        },
        action: copy::cp,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "df",
            usage: "[-h] [<path> ...]",
            flags: &["h"],
            valued: &[],
            arguments: 0..=ANY,
        },
        action: space::df,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "du",
            usage: "[-s] [-h] [-v] [-x] <path> ...",
            flags: &["s", "h", "v", "x"],
            valued: &[],
            arguments: 0..=ANY,
        },
        action: space::du,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "dus",
            usage: "<path> ...",
            flags: &["s", "h", "v", "x"],
            valued: &[],
            arguments: 0..=ANY,
        },
        action: space::du,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "expunge",
            usage: "[-immediate] [-fs <path>]",
            flags: &["immediate"],
            valued: &["fs"],
            arguments: 0..=2,
        },
        action: remove::expunge,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "find",
            usage: "<path> ... [-name <pattern>] [-iname <pattern>] [-print] [-print0]",
            flags: &["L", "H"],
            valued: &[],
            arguments: 1..=ANY,
        },
        action: find::find,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "get",
            usage: "[-f] [-p] [-crc] [-ignoreCrc] [-t <threads>] [-q <queue size>] <src> ... <localdst>",
            flags: &["f", "p", "crc", "ignoreCrc"],
            valued: &["t", "q"],
            arguments: 1..=ANY,
        },
        action: copy::get,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "getmerge",
            usage: "[-nl] [-skip-empty-file] <src> ... <localdst>",
            flags: &["nl", "skip-empty-file"],
            valued: &[],
            arguments: 2..=ANY,
        },
        action: join::merge,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "head",
            usage: "<file>",
            flags: &[],
            valued: &[],
            arguments: 1..=1,
        },
        action: print::head,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "help",
            usage: "[cmd ...]",
            flags: &[],
            valued: &[],
            arguments: 0..=ANY,
        },
        action: help,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "ls",
            usage: "[-C] [-d] [-h] [-q] [-R] [-t] [-S] [-r] [-u] [<path> ...]",
            flags: &["C", "d", "h", "q", "R", "t", "S", "r", "u"],
            valued: &[],
            arguments: 0..=ANY,
        },
        action: list::ls,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "lsr",
            usage: "<path> ...",
            flags: &["C", "d", "h", "q", "R", "t", "S", "r", "u"],
            valued: &[],
            arguments: 0..=ANY,
        },
        action: list::ls,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "mkdir",
            usage: "[-p] <path> ...",
            flags: &["p"],
            valued: &[],
            arguments: 1..=ANY,
        },
        action: create::mkdir,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "moveFromLocal",
            usage: "[-f] [-p] [-l] [-d] <localsrc> ... <dst>",
            flags: &["f", "p", "l", "d"],
            valued: &[],
            arguments: 1..=ANY,
        },
        action: copy::move_from_local,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "moveToLocal",
            usage: "[-f] [-p] [-crc] <src> ... <localdst>",
            flags: &["f", "p", "crc"],
            valued: &[],
            arguments: 1..=ANY,
        },
        action: copy::move_to_local,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "mv",
            usage: "<src> ... <dst>",
            flags: &[],
            valued: &[],
            arguments: 2..=ANY,
        },
        action: rename::mv,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "put",
            usage: "[-f] [-p] [-l] [-d] [-t <threads>] [-q <queue size>] <localsrc> ... <dst>",
            flags: &["f", "p", "l", "d"],
            valued: &["t", "q"],
            arguments: 1..=ANY,
        },
        action: copy::put,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "rm",
            usage: "[-f] [-r|-R] [-skipTrash] [-safely] <src> ...",
            flags: &["f", "r", "R", "skipTrash", "safely"],
            valued: &[],
            arguments: 1..=ANY,
        },
        action: remove::rm,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "rmdir",
            usage: "[--ignore-fail-on-non-empty] <dir> ...",
            flags: &["-ignore-fail-on-non-empty"],
            valued: &[],
            arguments: 1..=ANY,
        },
        action: remove::rmdir,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "rmr",
            usage: "<src> ...",
            flags: &["f", "r", "R", "skipTrash", "safely"],
            valued: &[],
            arguments: 1..=ANY,
        },
        action: remove::rm,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "setrep",
            usage: "[-R] [-w] <rep> <path> ...",
            flags: &["R", "w"],
            valued: &[],
            arguments: 2..=ANY,
        },
        action: attributes::setrep,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "stat",
            usage: "[format] <path> ...",
            flags: &["R"],
            valued: &[],
            arguments: 1..=ANY,
        },
        action: status::stat,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "tail",
            usage: "[-f] [-s <milliseconds>] <file>",
            flags: &["f"],
            valued: &["s"],
            arguments: 1..=1,
        },
        action: print::tail,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "test",
            usage: "-[defswrz] <path>",
            flags: &["d", "e", "f", "s", "w", "r", "z"],
            valued: &[],
            arguments: 1..=1,
        },
        action: status::test,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "text",
            usage: "[-ignoreCrc] <src> ...",
            flags: &["ignoreCrc"],
            valued: &[],
            arguments: 1..=ANY,
        },
        action: print::text,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "touch",
            usage: "[-a] [-m] [-t yyyyMMdd:HHmmss] [-c] <path> ...",
            flags: &["a", "m", "c"],
            valued: &["t"],
            arguments: 1..=ANY,
        },
        action: create::touch,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "touchz",
            usage: "<path> ...",
            flags: &[],
            valued: &[],
            arguments: 1..=ANY,
        },
        action: create::touchz,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "truncate",
            usage: "[-w] <length> <path> ...",
            flags: &["w"],
            valued: &[],
            arguments: 2..=ANY,
        },
        action: create::truncate,
    },
    FsCommand {
        syntax: CommandSyntax {
            name: "usage",
            usage: "[cmd ...]",
            flags: &[],
            valued: &[],
            arguments: 0..=ANY,
        },
        action: help,
    },
];
