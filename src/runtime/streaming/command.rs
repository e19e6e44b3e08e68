//! The command of a mapper, combiner or reducer: how Hadoop splits it and finds its program.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};

use super::script::{cannot_start, interpreter_words, on_path, script_fault};
use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::os_text::to_os;
use crate::base::rule::Rule;
use crate::base::shell_quote::shell_words;
use crate::base::text::show;

/// Programs whose first plain argument is a script.
const INTERPRETERS: [&str; 12] = [
    "python", "pypy", "sh", "bash", "dash", "zsh", "perl", "ruby", "node", "php", "awk", "Rscript",
];

/// The value of `-mapper`, `-combiner` or `-reducer`, where that is not a class.
pub struct StreamCommand {
    /// The command as it was given.
    pub text: String,
    /// The program and its arguments. There is at least one word.
    pub words: Vec<String>,
    /// The first word that only a shell would understand.
    shell_syntax: Option<String>,
}

impl StreamCommand {
    /// Splits a command. A first word that is the path of a `shipped` file becomes its base name.
    pub fn parse(text: &str, shipped: &[&str], reporter: &Reporter) -> Result<Self> {
        let mut words = Vec::new();
        let mut shell_syntax = None;
        for word in split(text) {
            if shell_syntax.is_none() && !word.is_quoted && is_shell_syntax(word.text) {
                shell_syntax = Some(word.text.to_owned());
            }
            words.push(word.text.to_owned());
        }
        let Some(program) = words.first_mut() else {
            return Err(Error::usage(
                "a mapper, combiner or reducer is an empty command",
            ));
        };
        let program_path = path::absolute(&*program).ok();
        if shipped
            .iter()
            .any(|file| path::absolute(file).ok() == program_path)
        {
            *program = base_name(program).to_owned();
        }
        let command = Self {
            text: text.to_owned(),
            words,
            shell_syntax,
        };
        if let Some(advice) = command.shell_advice() {
            reporter.warn_each(Rule::ShellSyntax, advice);
        }
        Ok(command)
    }

    /// How to give the command to a shell, if it seems to be meant for one.
    fn shell_advice(&self) -> Option<String> {
        let word = show(self.shell_syntax.as_ref()?);
        let wrapped = if self.text.contains('"') {
            format!("sh -c '{}'", self.text)
        } else {
            format!("sh -c \"{}\"", self.text)
        };
        Some(format!(
            "no shell reads the command, so {word} is a plain argument; write {}",
            shell_words([wrapped])
        ))
    }

    /// The files that start even without a run bit: the program, and an interpreter's script.
    pub fn started_scripts(&self) -> Vec<&str> {
        let program = self.words[0].trim_start_matches("./");
        let mut scripts = vec![program];
        let without_version =
            base_name(program).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        if INTERPRETERS.contains(&without_version) {
            // What follows -c is code, and a file that the code starts does need its run bit.
            let mut arguments = self.words[1..].iter().take_while(|word| *word != "-c");
            if let Some(script) = arguments.find(|word| !word.starts_with('-')) {
                scripts.push(script.trim_start_matches("./"));
            }
        }
        scripts
    }

    /// The file that the first word names: in the task's folder, or else on `PATH`.
    pub fn program(&self, folder: &Path) -> Option<PathBuf> {
        let name = &self.words[0];
        let in_folder = folder.join(to_os(name));
        if in_folder.is_file() {
            Some(in_folder)
        } else {
            on_path(name.as_ref())
        }
    }

    /// The words to execute for a task that runs in `folder`.
    pub fn resolve(&self, folder: &Path) -> Result<Vec<OsString>> {
        let name = &self.words[0];
        let program = self.program(folder).ok_or_else(|| no_program(name))?;
        let mut words = interpreter_words(&program, name)?;
        words.push(program.into());
        for argument in &self.words[1..] {
            words.push(to_os(argument));
        }
        Ok(words)
    }

    /// A fault in the program's first line that explains why it failed.
    pub fn start_fault(&self, folder: &Path) -> Option<Error> {
        let program = self.program(folder)?;
        // A shell fails on Windows line ends even when the command names it before the script.
        if matches!(program.file_name()?.as_bytes(), b"sh" | b"bash" | b"dash") {
            for argument in &self.words[1..] {
                let script = folder.join(argument);
                if script.is_file() {
                    return script_fault(&script);
                }
            }
        }
        script_fault(&program)
    }

    /// What else may have made the command fail.
    pub fn hints(&self, exit_code: Option<i32>) -> Vec<String> {
        let mut hints = Vec::new();
        if let Some(advice) = self.shell_advice() {
            hints.push(advice);
        }
        if exit_code == Some(1) && self.words[0].ends_with("grep") {
            let hint = "grep exits with 1 when nothing matches; \
                        add -D stream.non.zero.exit.is.failure=false";
            hints.push(hint.to_owned());
        }
        hints
    }
}

/// The words of any command, by the rules for a mapper's.
pub fn command_words(text: &str) -> Vec<&str> {
    split(text).iter().map(|word| word.text).collect()
}

/// One word of a command.
struct CommandWord<'a> {
    text: &'a str,
    is_quoted: bool,
}

/// Splits at spaces. Quotes group, but each quote also ends a word, and empty words vanish. For
/// example, `a'b c'd` is the three words `a`, `b c` and `d`.
fn split(text: &str) -> Vec<CommandWord<'_>> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut open_quote = None;
    for (at, character) in text.char_indices() {
        let ends_word = match open_quote {
            Some(quote) => character == quote,
            None => matches!(character, ' ' | '\'' | '"'),
        };
        if !ends_word {
            continue;
        }
        let is_quoted = open_quote.is_some();
        words.push(CommandWord {
            text: &text[start..at],
            is_quoted,
        });
        start = at + 1;
        if is_quoted {
            open_quote = None;
        } else if character != ' ' {
            open_quote = Some(character);
        }
    }
    words.push(CommandWord {
        text: &text[start..],
        is_quoted: open_quote.is_some(),
    });
    words.retain(|word| !word.text.is_empty());
    words
}

fn is_shell_syntax(word: &str) -> bool {
    let is_operator = matches!(word, "|" | "||" | "&&" | "&" | ";" | "<" | ">" | ">>");
    let is_redirection = word.starts_with("2>") || word.starts_with(">/");
    let is_substitution = word
        .strip_prefix('$')
        .is_some_and(|name| name.starts_with(|c: char| c.is_ascii_uppercase() || c == '('));
    is_operator || is_redirection || is_substitution
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn no_program(name: &str) -> Error {
    let quoted = shell_words([name]);
    let advice = if name == "python" && on_path("python3".as_ref()).is_some() {
        "this machine has python3; name that".to_owned()
    } else if name.contains('=') {
        format!("no shell sets variables here; use -cmdenv {quoted}")
    } else if name.contains(['.', '/']) {
        format!("check its name, and ship it with -files {quoted}")
    } else {
        "check its name, or install it".to_owned()
    };
    let name = show(name);
    let message = format!("there is no program {name} in the task's folder or on PATH");
    cannot_start(message, advice)
}
