//! Watches what Python tasks load, and hides it from them, through `sitecustomize.py`.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::trial::Trial;
use crate::base::error::{At, Result};
use crate::hadoop::cache::TaskFolder;
use crate::hadoop::storage;
use crate::tools::check::lab::Conditions;

const HOOK: &str = include_str!("sitecustomize.py");
/// The hook appends a line to this file, which lies beside it, for each thing that a task loads.
const LOG: &str = "loaded.jsonl";
/// The hook hides what this file lists.
const HIDDEN: &str = "hidden.json";

/// At most so many things are hidden one by one.
const MAX_SUSPECTS: usize = 24;

/// Where something that a task has loaded comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemOrigin {
    /// A module in a folder that is none of the interpreter's own.
    Module,
    /// A package in a virtual environment or in the user's own site folder.
    PrivatePackage,
    /// A package that the nodes' Python may well have too.
    CommonPackage,
    /// A file or folder that is opened, and not imported.
    Data,
}

impl ItemOrigin {
    pub fn is_package(self) -> bool {
        matches!(self, Self::PrivatePackage | Self::CommonPackage)
    }
}

/// A module, package or file that a task has loaded.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LoadedItem {
    pub origin: ItemOrigin,
    pub path: PathBuf,
    /// The name by which it is imported, or nothing for data.
    pub module: String,
}

/// A folder that holds the hook and its two files.
pub struct PythonWatch {
    folder: PathBuf,
}

impl PythonWatch {
    /// The folder lies beside the tasks' own, and is removed with that.
    pub fn new(tasks: &TaskFolder) -> Result<Self> {
        let folder = tasks.path.with_file_name("python");
        storage::private_folder(&folder).at("create", &folder)?;
        let watch = Self { folder };
        watch.write("sitecustomize.py", HOOK)?;
        Ok(watch)
    }

    pub fn watch(&self, conditions: &mut Conditions) -> Result<()> {
        self.write(LOG, "")?;
        self.hide(conditions, &[])
    }

    /// What the watched tasks have loaded, each thing once.
    pub fn loaded(&self) -> Result<Vec<LoadedItem>> {
        let log = self.folder.join(LOG);
        let text = fs::read_to_string(&log).at("read", &log)?;
        // A path that is not UTF-8 does not parse, and is left out.
        let mut items: Vec<LoadedItem> = text.lines().flat_map(serde_json::from_str).collect();
        items.sort();
        items.dedup();
        Ok(items)
    }

    /// The items that are worth a run each. None is, if the tasks can do without them all.
    pub fn suspects(&self, trial: &Trial, mut items: Vec<LoadedItem>) -> Result<Vec<LoadedItem>> {
        let all: Vec<&LoadedItem> = items.iter().collect();
        if all.len() > 1 && self.harm_without(trial, &all)?.is_none() {
            return Ok(Vec::new());
        }
        items.truncate(MAX_SUSPECTS);
        Ok(items)
    }

    pub fn harm_without(
        &self,
        trial: &Trial,
        items: &[&LoadedItem],
    ) -> Result<Option<Vec<String>>> {
        let mut conditions = trial.lab.among_users_files();
        self.hide(&mut conditions, items)?;
        let mut harm = trial.harm(&conditions)?;
        // The hook's own lines of a traceback would only puzzle the user.
        if let Some(evidence) = &mut harm {
            let is_underline = |line: &str| line.chars().all(|mark| "| ^~".contains(mark));
            evidence.retain(|line| {
                !line.contains("sitecustomize.py")
                    && !line.contains("# hook")
                    && !is_underline(line)
            });
        }
        Ok(harm)
    }

    fn hide(&self, conditions: &mut Conditions, items: &[&LoadedItem]) -> Result<()> {
        conditions.context.child_changes.python_folder = Some(self.folder.clone());
        self.write(HIDDEN, &serde_json::json!(items).to_string())
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.folder.join(name);
        fs::write(&path, text).at("write", &path)
    }
}
