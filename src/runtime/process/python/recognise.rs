//! Tells which commands start Python 3 and nothing else.

use std::ffi::OsString;
use std::path::Path;

/// Others, such as `-I` and `-S`, may keep Python from importing `sitecustomize`.
const HARMLESS_OPTIONS: [&str; 3] = ["-u", "-B", "-O"];
/// What follows these is the job's code and its arguments.
const CODE_OPTIONS: [&str; 2] = ["-c", "-m"];

/// Whether these words are Python 3 with the job's code, and with no option that matters.
pub fn is_plain_python(words: &[OsString]) -> bool {
    let Some((program, arguments)) = words.split_first() else {
        return false;
    };
    let program = Path::new(program);
    if !is_python_3(program) && !program.canonicalize().is_ok_and(|real| is_python_3(&real)) {
        return false;
    }
    for argument in arguments {
        let argument = argument.to_string_lossy();
        if !HARMLESS_OPTIONS.contains(&&*argument) {
            return CODE_OPTIONS.contains(&&*argument) || !argument.starts_with('-');
        }
    }
    false
}

/// True for `python3` and `python3.12`, and false for `python3_mapper.sh`.
fn is_python_3(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let is_of_a_version = |character: char| character == '.' || character.is_ascii_digit();
    name.strip_prefix("python3")
        .is_some_and(|rest| rest.chars().all(is_of_a_version))
}
