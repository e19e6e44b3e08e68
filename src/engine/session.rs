//! What a process brings to every job that it runs.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::history::{Home, JobFolder};
use super::load::LoadedChain;
use super::program::Program;
use super::step::ChainStep;
use crate::base::cancel::Cancel;
use crate::base::error::{At, Result};
use crate::base::event::Reporter;
use crate::base::memory::Resources;
use crate::base::rule::Rule;

/// The things that all jobs of one command share. Several jobs may use a session at once.
#[derive(Clone)]
pub struct Session<'a> {
    /// The program as the user typed it, for commands that we suggest.
    pub name: String,
    pub programs: &'a [Program],
    pub home: Home,
    pub resources: Resources,
    /// The user's folder for spills.
    pub scratch: Option<PathBuf>,
    /// For what happens outside any job. Each job has a reporter and a `Cancel` of its own.
    pub reporter: Reporter,
    pub cancel: Cancel,
}

/// A new job's folder, and what filling it gave.
pub struct FilledFolder<T> {
    pub folder: JobFolder,
    pub result: T,
    /// Holds the folder if the real home cannot be written.
    pub temporary_home: Option<TempDir>,
}

impl Session<'_> {
    /// Job `number` of a chain.
    pub fn step<'c>(&self, loaded: &'c LoadedChain, number: usize) -> Result<ChainStep<'c>> {
        ChainStep::new(loaded, number, &self.reporter.for_job(), &self.cancel)
    }

    /// Makes a job's folder and has `fill` write to it. If `MR_HOME` cannot be written, it tries
    /// again in a temporary folder.
    pub fn in_new_folder<T>(
        &self,
        reporter: &Reporter,
        mut fill: impl FnMut(&JobFolder) -> Result<T>,
    ) -> Result<FilledFolder<T>> {
        let error = match fill_new_folder(&self.home, &mut fill) {
            Ok(filled) => return Ok(filled),
            Err(error) => error,
        };
        let Ok(temporary) = TempDir::with_prefix("mr-") else {
            return Err(error);
        };
        let mut filled = fill_new_folder(&Home::at(temporary.path().to_owned()), &mut fill)?;
        filled.temporary_home = Some(temporary);
        reporter.warn(Rule::NoHistory, || {
            format!("{error}; the job is staged in a temporary folder, and leaves no history")
        });
        Ok(filled)
    }

    /// The folder for spills: the user's, or else `fallback`.
    pub fn scratch(&self, fallback: &Path) -> Result<PathBuf> {
        let Some(scratch) = &self.scratch else {
            return Ok(fallback.to_owned());
        };
        std::fs::create_dir_all(scratch).at("use the scratch folder", scratch)?;
        Ok(scratch.clone())
    }
}

fn fill_new_folder<T>(
    home: &Home,
    fill: &mut impl FnMut(&JobFolder) -> Result<T>,
) -> Result<FilledFolder<T>> {
    let mut folder = home.create_job()?;
    match fill(&folder) {
        Ok(result) => Ok(FilledFolder {
            folder,
            result,
            temporary_home: None,
        }),
        Err(error) => {
            let _ = folder.remove();
            Err(error)
        }
    }
}
