//! What an experiment changes about the way a task's child process starts.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::child_command::ChildCommand;

/// The changes for every child of a run. The default is to change nothing.
#[derive(Clone, Default)]
pub struct ChildChanges {
    /// The variables that the child does not inherit.
    pub withheld: Vec<String>,
    /// A folder that goes first on `PYTHONPATH`.
    pub python_folder: Option<PathBuf>,
    /// It applies to the command's words and to the values of the job's variables.
    pub respelling: Option<Respelling>,
}

/// A path, and another that takes its place.
#[derive(Clone)]
pub struct Respelling {
    pub old: String,
    pub new: String,
}

impl Respelling {
    /// Replaces the path where it is whole or leads into a folder: `/a/b` is not in `/a/bc`.
    pub fn apply(&self, text: &[u8]) -> Vec<u8> {
        let continues_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
        let mut result = Vec::new();
        let mut copied = 0;
        for start in text.find_iter(&self.old) {
            let end = start + self.old.len();
            if !text.get(end).is_some_and(continues_name) {
                result.extend_from_slice(&text[copied..start]);
                result.extend_from_slice(self.new.as_bytes());
                copied = end;
            }
        }
        result.extend_from_slice(&text[copied..]);
        result
    }
}

impl ChildChanges {
    /// Makes all changes but the withholding, which is up to whoever starts the child.
    pub fn apply(&self, command: &mut ChildCommand) {
        if let Some(respelling) = &self.respelling {
            let values = command.variables.iter_mut().map(|(_, value)| value);
            for text in command.words.iter_mut().chain(values) {
                *text = OsString::from_vec(respelling.apply(text.as_encoded_bytes()));
            }
        }
        if let Some(folder) = &self.python_folder {
            command.put_first_on_python_path(folder);
        }
    }
}
