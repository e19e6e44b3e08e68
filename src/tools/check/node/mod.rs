//! Finds what a job's tasks take from this machine that a cluster's node lacks.
//!
//! Nothing is blamed for being mentioned or opened. Each suspect is taken away from the tasks, and
//! is blamed only if they then fail or give other output.
//!
//! - `launch` searches the launch folder's entries and the shell's variables.
//! - `python` watches which modules and files a Python task loads.
//! - `paths` tries the absolute paths that the commands and scripts spell out, in any language.

mod launch;
mod paths;
mod python;
mod trial;
mod variables;
mod wording;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use launch::Loan;
use python::PythonWatch;
pub use trial::Trial;

use super::lab::{Conditions, Lab};
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::hadoop::cache::{TaskFolder, is_system_path};

/// The search for one job. It spans the mapper, combiner and reducer, so as to name each cause once.
pub struct NodeStudy {
    /// The folder with only the shipped files.
    isolated: TaskFolder,
    python: PythonWatch,
    began: SystemTime,
    blamed: Blamed,
    pub findings: Vec<Finding>,
}

/// What has a finding already.
#[derive(Default)]
struct Blamed {
    paths: Vec<PathBuf>,
    variables: HashSet<String>,
}

impl Blamed {
    /// Whether this path, or a folder that holds it, has a finding.
    fn covers(&self, path: &Path) -> bool {
        self.paths.iter().any(|known| path.starts_with(known))
    }
}

impl NodeStudy {
    /// Returns `None` for a Java job, whose tasks are no child processes. `java` studies those.
    pub fn begin(lab: &Lab) -> Result<Option<Self>> {
        if lab.java.is_some() {
            return Ok(None);
        }
        Ok(Some(Self {
            isolated: lab.folder.clone(),
            python: PythonWatch::new(&lab.folder)?,
            began: SystemTime::now(),
            blamed: Blamed::default(),
            findings: Vec::new(),
        }))
    }

    /// Leaves these tasks only the variables that a node has too.
    pub fn withhold_variables(conditions: &mut Conditions) {
        conditions.context.child_changes.withheld = variables::of_shell_alone();
    }

    /// Makes these tasks report what they load, if they are written in Python.
    pub fn watch(&self, conditions: &mut Conditions) -> Result<()> {
        self.python.watch(conditions)
    }

    /// Explains why the tasks work only among the user's files and variables. Returns whether it
    /// could.
    pub fn search_launch(&mut self, trial: &Trial) -> Result<bool> {
        let needs = launch::needs(trial, &self.isolated)?;
        for need in &needs {
            let evidence = need.evidence.clone();
            match &need.loan {
                Loan::Entry(name) => {
                    let path = trial.launch().join(name);
                    if !self.blamed.covers(&path) {
                        self.findings
                            .push(wording::entry(trial, name).with(evidence));
                        self.blamed.paths.push(path);
                    }
                }
                Loan::Variable(name) => {
                    if self.blamed.variables.insert(name.clone()) {
                        self.findings
                            .push(wording::variable(trial, name).with(evidence));
                        self.blamed.paths.extend(variables::own_paths_in(name));
                    }
                }
            }
        }
        Ok(!needs.is_empty())
    }

    /// Finds what the tasks reach from any folder. The watched tasks must have run.
    pub fn search_machine(&mut self, trial: &Trial) -> Result<()> {
        let mut loaded = self.python.loaded()?;
        loaded.retain(|item| {
            // A package may lie in a system folder, and still be missing on a node.
            let is_suspect = item.origin.is_package() || self.is_users(&item.path);
            is_suspect && !is_in_sandbox(trial.lab, &item.path) && !self.blamed.covers(&item.path)
        });
        for item in self.python.suspects(trial, loaded)? {
            if let Some(evidence) = self.python.harm_without(trial, &[&item])? {
                self.findings
                    .push(wording::loaded(trial, &item).with(evidence));
                self.blamed.paths.push(item.path);
            }
        }

        for mention in paths::mentions(trial) {
            let path = &mention.path;
            let holds_blamed = self
                .blamed
                .paths
                .iter()
                .any(|known| known.starts_with(path));
            if holds_blamed || self.blamed.covers(path) || !self.is_users(path) {
                continue;
            }
            if let Some(evidence) = paths::harm_without(trial, &mention)? {
                self.findings
                    .push(wording::mention(trial, &mention).with(evidence));
                self.blamed.paths.push(mention.path);
            }
        }
        Ok(())
    }

    /// Whether this exists, and is neither a part of the system nor a file that a task has written.
    fn is_users(&self, path: &Path) -> bool {
        let Ok(metadata) = path.metadata() else {
            return false;
        };
        let is_older = metadata.modified().is_ok_and(|time| time < self.began);
        !is_system_path(path) && (metadata.is_dir() || metadata.is_file() && is_older)
    }
}

/// Whether a path lies among the tasks' own folders and the copies of the shipped files.
fn is_in_sandbox(lab: &Lab, path: &Path) -> bool {
    let Some(root) = lab.run.context.dirs.work.path.parent() else {
        return false;
    };
    path.starts_with(root) || root.canonicalize().is_ok_and(|real| path.starts_with(real))
}
