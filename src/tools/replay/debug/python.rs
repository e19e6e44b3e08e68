//! Gets `pdb` into every Python that a task starts, by way of `sitecustomize.py`.

use std::env;
use std::fs;

use tempfile::TempDir;

use crate::base::error::{At, Result};
use crate::base::failure::Role;
use crate::mapreduce::task::ChildCommand;

const MODULE: &str = include_str!("sitecustomize.py");

/// A private folder with the module, and with the marks that the module leaves.
pub struct PythonHook {
    folder: TempDir,
}

impl PythonHook {
    pub fn new() -> Result<Self> {
        let folder = TempDir::with_prefix("mr-pdb-").at("write in", env::temp_dir())?;
        let module = folder.path().join("sitecustomize.py");
        fs::write(&module, MODULE).at("write", &module)?;
        Ok(Self { folder })
    }

    /// Without a role to debug, the hook only makes breakpoints do nothing.
    pub fn add_to(&self, command: &mut ChildCommand, debugged: Option<Role>) {
        command.put_first_on_python_path(self.folder.path());
        let role = debugged.map_or("", Role::name);
        command
            .variables
            .push(("MR_DEBUGGED_ROLE".to_owned(), role.into()));
    }

    /// Whether any Python has loaded the debugger.
    pub fn was_loaded(&self) -> bool {
        self.folder.path().join("python").exists()
    }

    /// Whether the user has ended a script that had not failed.
    pub fn has_quit(&self) -> bool {
        self.folder.path().join("quit").exists()
    }
}
