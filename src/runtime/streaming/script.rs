//! What a program's first line says about how to start it, and why that may fail.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::base::error::{Cause, Error, Result};
use crate::base::failure::{How, StartFault};
use crate::base::text::{quote, show, show_path};
use crate::hadoop::storage;

/// How much of a program is read to find its first line.
const MAX_START_BYTES: usize = 512;

const ANY_RUN_BIT: u32 = 0o111;
const UTF16_MARK: &[u8] = b"\xff\xfe";
const UTF8_MARK_AND_SHEBANG: &[u8] = b"\xef\xbb\xbf#!";

/// The words that must stand before `program` to start it. `name` is what the command calls it.
///
/// A script without its run bit is given to its interpreter, so the user's file stays as it is.
pub fn interpreter_words(program: &Path, name: &str) -> Result<Vec<OsString>> {
    let name = show(name);
    let start = first_bytes(program);
    if let Some(interpreter) = parse_shebang(&start) {
        // With CR alone, the whole script is its #! line, and env would run it for ever.
        if start.contains(&b'\r') && !start.contains(&b'\n') {
            let message = format!("{name} has CR alone for line ends, so all of it is one #! line");
            let advice = format!("run mac2unix {name}, or save it with LF line ends");
            return Err(cannot_start(message, advice));
        }
        if is_executable(program) {
            return Ok(Vec::new());
        }
        return Ok(interpreter);
    }
    let is_utf16 = start.starts_with(UTF16_MARK);
    let is_binary = start.contains(&0) && !is_utf16;
    if is_binary {
        return Ok(Vec::new());
    }
    let is_python = program.extension() == Some("py".as_ref()) || start.starts_with(b"import ");
    if !is_python && !is_utf16 {
        return Ok(vec!["/bin/sh".into()]);
    }
    if let Some(fault) = script_fault(program) {
        return Err(fault);
    }
    let message = format!("{name} is Python without a #! line, so Hadoop would give it to sh");
    let advice = format!(
        "make #!/usr/bin/env python3 its first line, or name the interpreter: 'python3 {name}'"
    );
    Err(cannot_start(message, advice))
}

/// The words that the system runs in the end: for a script, those of its `#!` line come first.
pub fn interpreted_words(words: &[OsString]) -> Vec<OsString> {
    let mut all = parse_shebang(&first_bytes(words[0].as_ref())).unwrap_or_default();
    // Tools that manage several Pythons make `python3` itself a script.
    if Path::new(&words[0]).ends_with("python3") {
        all.clear();
    }
    all.extend_from_slice(words);
    if all[0].as_bytes().ends_with(b"/env") && all.len() > 1 {
        all.remove(0);
        if let Some(program) = on_path(&all[0]) {
            all[0] = program.into();
        }
    }
    all
}

/// A fault in a script's first line.
pub fn script_fault(program: &Path) -> Option<Error> {
    let name = show(program.file_name()?.as_bytes());
    let start = first_bytes(program);
    if start.starts_with(UTF8_MARK_AND_SHEBANG) || start.starts_with(UTF16_MARK) {
        let message = format!("{name} starts with a byte-order mark, which hides its #! line");
        let advice = format!("save {name} as UTF-8 without the mark; dos2unix {name} does that");
        return Some(cannot_start(message, advice));
    }
    let words = parse_shebang(&start)?;
    let last_word = words.last()?.as_bytes();
    if last_word.ends_with(b"\r") {
        let named = quote(last_word);
        let message = format!("{name} has Windows line ends (CRLF), so its #! line names {named}");
        let advice = format!("run dos2unix {name}, or save it with LF line ends");
        let how = How::CannotStart(StartFault::WindowsLineEnds);
        return Some(cannot_start(message, advice).with_how(how));
    }
    let missing = missing_interpreter(&words)?;
    let message = format!(
        "the interpreter {} that the #! line of {name} names does not exist",
        show_path(missing.as_ref())
    );
    let mut advice = "install it, or name another".to_owned();
    if missing.as_bytes().contains_str("python") {
        advice.push_str(", such as #!/usr/bin/env python3");
    }
    let how = How::CannotStart(StartFault::MissingInterpreter);
    Some(cannot_start(message, advice).with_how(how))
}

/// The word of a `#!` line that names a program which does not exist.
fn missing_interpreter(words: &[OsString]) -> Option<&OsString> {
    let interpreter = words.first()?;
    if !is_executable(interpreter.as_ref()) {
        return Some(interpreter);
    }
    let argument = words.get(1)?;
    let is_env = interpreter.as_bytes().ends_with(b"/env");
    let is_option = argument.as_bytes().starts_with(b"-");
    if is_env && !is_option && on_path(argument).is_none() {
        return Some(argument);
    }
    None
}

/// The interpreter and at most one argument, as the kernel reads a `#!` line.
fn parse_shebang(start: &[u8]) -> Option<Vec<OsString>> {
    let is_blank = |character| matches!(character, ' ' | '\t');
    let after_mark = start.strip_prefix(b"#!")?;
    let line = after_mark.split(|byte| *byte == b'\n').next()?;
    let line = line.trim_with(is_blank);
    let mut words = Vec::new();
    for word in line.splitn(2, |byte| is_blank(char::from(*byte))) {
        words.push(OsStr::from_bytes(word.trim_with(is_blank)).to_owned());
    }
    Some(words)
}

fn first_bytes(path: &Path) -> Vec<u8> {
    storage::first_bytes(path, MAX_START_BYTES).unwrap_or_default()
}

fn is_executable(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else {
        return false;
    };
    metadata.is_file() && metadata.permissions().mode() & ANY_RUN_BIT != 0
}

/// The first program of that name on `PATH`.
pub fn on_path(name: &OsStr) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| is_executable(path))
}

pub fn cannot_start(message: String, advice: String) -> Error {
    Error::new(Cause::CannotStart, message)
        .with_how(How::CannotStart(StartFault::Other))
        .advise(advice)
}
