//! What a mapper or reducer can learn about its task.

use std::path::{Path, PathBuf};

use crate::base::error::{Cause, Error, Result};
use crate::hadoop::config::Config;
use crate::mapreduce::task::Attempt;

/// The task for which a [`Mapper`](crate::Mapper) or a [`Reducer`](crate::Reducer) is set up.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub(super) attempt: &'a Attempt<'a>,
}

impl<'a> Task<'a> {
    /// The job's settings.
    pub fn config(self) -> &'a Config {
        &self.attempt.context.config
    }

    /// The task's number among the maps, or among the reduces.
    pub fn number(self) -> usize {
        self.attempt.task.number
    }

    /// The file that a map's split starts in.
    pub fn input_file(self) -> Option<&'a Path> {
        let first_range = self.attempt.split?.ranges.first()?;
        Some(&first_range.file.path)
    }

    /// The path of a file or unpacked archive that was shipped under this name.
    pub fn shipped(self, name: &str) -> Result<PathBuf> {
        let path = self.attempt.context.dirs.work.path.join(name);
        if !path.exists() {
            let message = format!("the task's folder has no {name}");
            return Err(Error::new(Cause::TaskFailed, message).advise("ship it with -files"));
        }
        Ok(path)
    }
}
