//! A mapper's or reducer's command: how Hadoop splits it, finds its program, and why that may not start.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::failure::{How, StartFault};
use crate::base::os_text::to_os;
use crate::base::rule::Rule;
use crate::base::shell_quote::shell_words;
use crate::base::text::{quote, show, show_path};

pub struct Command {
    pub text: String,
    pub words: Vec<String>,
    /// The first word that only a shell would understand.
    shell_syntax: Option<String>,
}

/// Splits at spaces. Quotes group, but each one also ends a word, and empty words vanish. Tells which were quoted.
fn split(text: &str) -> Vec<(&str, bool)> {
    let (mut words, mut start, mut open) = (Vec::new(), 0, None);
    for (at, character) in text.char_indices().chain([(text.len(), '\0')]) {
        let ends_word = at == text.len()
            || open.map_or(matches!(character, ' ' | '\'' | '"'), |open| {
                open == character
            });
        if ends_word {
            words.extend((at > start).then(|| (&text[start..at], open.is_some())));
            (start, open) = (
                at + 1,
                Some(character).filter(|character| open.is_none() && *character != ' '),
            );
        }
    }
    words
}

fn is_shell_syntax(word: &str) -> bool {
    let is_variable = word
        .strip_prefix('$')
        .is_some_and(|name| name.starts_with(|c: char| c.is_ascii_uppercase() || c == '('));
    matches!(word, "|" | "||" | "&&" | "&" | ";" | "<" | ">" | ">>")
        || word.starts_with("2>")
        || word.starts_with(">/")
        || is_variable
}

fn first_bytes(path: &Path) -> Vec<u8> {
    crate::hadoop::storage::first_bytes(path, 512).unwrap_or_default()
}

fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

fn on_path(name: &OsStr) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| is_executable(path))
}

/// The interpreter and its one argument, as the kernel reads a `#!` line.
fn interpreter(start: &[u8]) -> Option<Vec<OsString>> {
    let is_blank = |character| matches!(character, ' ' | '\t');
    let line = start
        .strip_prefix(b"#!")?
        .split(|byte| *byte == b'\n')
        .next()?
        .trim_with(is_blank);
    let words = line
        .splitn(2, |byte| is_blank(char::from(*byte)))
        .map(|word| word.trim_with(is_blank));
    Some(
        words
            .map(|word| OsStr::from_bytes(word).to_owned())
            .collect(),
    )
}

fn cannot_start(message: String, advice: String) -> Error {
    Error::new(Cause::CannotStart, message)
        .with_how(How::CannotStart(StartFault::Other))
        .advise(advice)
}

impl Command {
    /// A first word that is the path of one of the `-file`s becomes its base name.
    pub fn parse(text: &str, shipped: &[&str], reporter: &Reporter) -> Result<Self> {
        let split = split(text);
        let mut words: Vec<_> = split.iter().map(|(word, _)| (*word).to_owned()).collect();
        let first = words
            .first_mut()
            .ok_or_else(|| Error::usage("a mapper, combiner or reducer is an empty command"))?;
        let tidy = |path: &str| std::path::absolute(path).ok();
        if shipped.iter().any(|file| tidy(file) == tidy(first)) {
            *first = first.rsplit('/').next().unwrap_or_default().to_owned();
        }
        let shell_syntax = split
            .iter()
            .find(|(word, quoted)| !quoted && is_shell_syntax(word))
            .map(|(word, _)| (*word).to_owned());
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

    /// The words that name a file which is started without its run bit: the program, or an interpreter's script.
    pub fn started_scripts(&self) -> Vec<&str> {
        const INTERPRETERS: [&str; 12] = [
            "python", "pypy", "sh", "bash", "dash", "zsh", "perl", "ruby", "node", "php", "awk",
            "Rscript",
        ];
        let program = self.words[0].trim_start_matches("./");
        let mut scripts = vec![program];
        let base_name = program.rsplit('/').next().unwrap_or(program);
        let without_version = base_name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        if INTERPRETERS.contains(&without_version) {
            // After -c comes code, which would start a file by itself.
            let mut arguments = self.words[1..].iter().take_while(|word| *word != "-c");
            if let Some(script) = arguments.find(|word| !word.starts_with('-')) {
                scripts.push(script.trim_start_matches("./"));
            }
        }
        scripts
    }

    /// The file that the first word names: in the task's folder, or else on `PATH`.
    pub fn program(&self, folder: &Path) -> Option<PathBuf> {
        let (name, local) = (&self.words[0], folder.join(to_os(&self.words[0])));
        if local.is_file() {
            Some(local)
        } else {
            on_path(name.as_ref())
        }
    }

    /// What to execute. A script without its run bit goes to its interpreter, so the user's file stays as it is.
    pub fn resolve(&self, folder: &Path) -> Result<Vec<OsString>> {
        let name = show(&self.words[0]);
        let program = self.program(folder).ok_or_else(|| {
            let quoted = shell_words(&self.words[..1]);
            let advice = match self.words[0].as_str() {
                "python" if on_path("python3".as_ref()).is_some() => {
                    "this machine has python3; name that".to_owned()
                }
                word if word.contains('=') => {
                    format!("no shell sets variables here; use -cmdenv {quoted}")
                }
                word if word.contains(['.', '/']) => {
                    format!("check its name, and ship it with -files {quoted}")
                }
                _ => "check its name, or install it".to_owned(),
            };
            cannot_start(
                format!("there is no program {name} in the task's folder or on PATH"),
                advice,
            )
        })?;
        let start = first_bytes(&program);
        // With CR alone, the whole script is its #! line, and env would run it for ever.
        if start.starts_with(b"#!") && start.contains(&b'\r') && !start.contains(&b'\n') {
            let message = format!("{name} has CR alone for line ends, so all of it is one #! line");
            return Err(cannot_start(
                message,
                format!("run mac2unix {name}, or save it with LF line ends"),
            ));
        }
        let is_python = program
            .extension()
            .is_some_and(|extension| extension == "py")
            || start.starts_with(b"import ");
        let before = match interpreter(&start) {
            Some(_) if is_executable(&program) => Vec::new(),
            Some(interpreter) => interpreter,
            None if start.contains(&0) && !start.starts_with(b"\xff\xfe") => Vec::new(),
            None if is_python || start.starts_with(b"\xff\xfe") => {
                return Err(script_fault(&program).unwrap_or_else(|| {
                    let advice = format!(
                        "make #!/usr/bin/env python3 its first line, or name the interpreter: 'python3 {name}'"
                    );
                    cannot_start(format!("{name} is Python without a #! line, so Hadoop would give it to sh"), advice)
                }));
            }
            None => vec!["/bin/sh".into()],
        };
        Ok(before
            .into_iter()
            .chain([program.into()])
            .chain(self.words[1..].iter().map(|word| to_os(word)))
            .collect())
    }

    /// A fault in the program's first line that explains why it failed.
    pub fn start_fault(&self, folder: &Path) -> Option<Error> {
        let program = self.program(folder)?;
        // A shell chokes on Windows line ends even when it is named in the command.
        let is_shell = matches!(program.file_name()?.as_bytes(), b"sh" | b"bash" | b"dash");
        let script = self.words[1..]
            .iter()
            .map(|word| folder.join(word))
            .find(|path| is_shell && path.is_file());
        script_fault(&script.unwrap_or(program))
    }

    /// What else may have made the command fail.
    pub fn hints(&self, code: Option<i32>) -> impl Iterator<Item = String> {
        let no_match = code == Some(1) && self.words[0].ends_with("grep");
        let grep =
            "grep exits with 1 when nothing matches; add -D stream.non.zero.exit.is.failure=false";
        self.shell_advice()
            .into_iter()
            .chain(no_match.then(|| grep.to_owned()))
    }
}

/// A fault in a script's first line.
pub fn script_fault(program: &Path) -> Option<Error> {
    let (name, start) = (show(program.file_name()?.as_bytes()), &first_bytes(program));
    if start.starts_with(b"\xef\xbb\xbf#!") || start.starts_with(b"\xff\xfe") {
        let message = format!("{name} starts with a byte-order mark, which hides its #! line");
        return Some(cannot_start(
            message,
            format!("save {name} as UTF-8 without the mark; dos2unix {name} does that"),
        ));
    }
    let words = interpreter(start)?;
    if words.last()?.as_bytes().ends_with(b"\r") {
        let message = format!(
            "{name} has Windows line ends (CRLF), so its #! line names {}",
            quote(words.last()?.as_bytes())
        );
        let error = cannot_start(
            message,
            format!("run dos2unix {name}, or save it with LF line ends"),
        );
        return Some(error.with_how(How::CannotStart(StartFault::WindowsLineEnds)));
    }
    let missing = match &words[..] {
        [direct, ..] if !is_executable(direct.as_ref()) => direct,
        [env, named]
            if env.as_bytes().ends_with(b"/env")
                && !named.as_bytes().starts_with(b"-")
                && on_path(named).is_none() =>
        {
            named
        }
        _ => return None,
    };
    let hint = if missing.as_bytes().contains_str("python") {
        ", such as #!/usr/bin/env python3"
    } else {
        ""
    };
    let message = format!(
        "the interpreter {} that the #! line of {name} names does not exist",
        show_path(missing.as_ref())
    );
    let error = cannot_start(message, format!("install it, or name another{hint}"));
    Some(error.with_how(How::CannotStart(StartFault::MissingInterpreter)))
}
