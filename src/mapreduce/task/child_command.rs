//! The command line of a task that is a process of its own.

use std::env;
use std::ffi::OsString;
use std::path::Path;

const PYTHON_PATH: &str = "PYTHONPATH";

/// A program with its arguments, and the variables that it gets beside the inherited ones.
#[derive(Clone)]
pub struct ChildCommand {
    pub words: Vec<OsString>,
    pub variables: Vec<(String, OsString)>,
}

impl ChildCommand {
    /// Makes Python look for modules in `folder` before it looks anywhere else.
    pub fn put_first_on_python_path(&mut self, folder: &Path) {
        let given = self.variables.iter().rfind(|(name, _)| name == PYTHON_PATH);
        let rest = match given {
            Some((_, value)) => value.clone(),
            None => env::var_os(PYTHON_PATH).unwrap_or_default(),
        };
        let mut search_path = OsString::from(folder);
        if !rest.is_empty() {
            search_path.push(":");
            search_path.push(rest);
        }
        self.variables.push((PYTHON_PATH.to_owned(), search_path));
    }
}
