//! A fix that takes no judgement, as data. The printed fix and the mended command are made from it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::shell_quote::posix_word;

/// One change to a streaming job's command line, or to its files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum JobChange {
    /// Gives a setting with `-D`, in place of any earlier value.
    Set { name: String, value: String },
    /// Gives the value of a `-D` to another setting.
    Rename { from: String, to: String },
    /// Gives a streaming option, in place of any earlier value.
    Use { option: String, value: String },
    /// Leaves a streaming option out.
    Drop { option: String },
    /// Adds a `-cmdenv`.
    Export { assignment: String },
    /// Adds a file to `-files`.
    Ship { path: String },
    /// A shell command that mends a file.
    Run { command: String },
}

impl JobChange {
    pub fn set(name: &str, value: impl ToString) -> Self {
        Self::Set {
            name: name.to_owned(),
            value: value.to_string(),
        }
    }

    pub fn option(option: &str, value: impl ToString) -> Self {
        Self::Use {
            option: option.to_owned(),
            value: value.to_string(),
        }
    }

    pub fn edits_command_line(&self) -> bool {
        !matches!(self, Self::Run { .. })
    }
}

impl fmt::Display for JobChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set { name, value } => write!(f, "-D {}", posix_word(&format!("{name}={value}"))),
            Self::Rename { from, to } => write!(f, "{to} for {}", posix_word(from)),
            Self::Use { option, value } => write!(f, "{option} {}", posix_word(value)),
            Self::Drop { option } => write!(f, "leave out {option}"),
            Self::Export { assignment } => write!(f, "-cmdenv {}", posix_word(assignment)),
            Self::Ship { path } => write!(f, "add {} to -files", posix_word(path)),
            Self::Run { command } => f.write_str(command),
        }
    }
}

/// The changes that mend one finding together.
#[derive(Clone, Debug)]
pub struct Remedy {
    /// What the changes do, as the start of a sentence.
    pub purpose: String,
    pub changes: Vec<JobChange>,
}

impl Remedy {
    pub fn new(purpose: &str, changes: impl Into<Vec<JobChange>>) -> Self {
        Self {
            purpose: purpose.to_owned(),
            changes: changes.into(),
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.purpose)?;
        let mut joint = " ";
        for change in &self.changes {
            write!(f, "{joint}{change}")?;
            // Options can stand in a row, but shipping is told in words.
            let is_sentence = matches!(change, JobChange::Ship { .. });
            joint = if is_sentence { ", and " } else { " " };
        }
        Ok(())
    }
}
