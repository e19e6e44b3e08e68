//! Gives each input of a job its own mapper, as Hadoop's `MultipleInputs` does.

use std::path::PathBuf;
use std::sync::OnceLock;

use crate::base::error::{Cause, Error, Result};
use crate::base::text::show_path;
use crate::hadoop::storage::{self, Namespace};
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::read::FileFormat;
use crate::mapreduce::split::Method;
use crate::mapreduce::task::Attempt;

/// The paths or patterns that one mapper is meant for.
pub(super) struct MapperInputs {
    patterns: Vec<String>,
    /// The files and folders that they name.
    roots: OnceLock<Result<Vec<PathBuf>>>,
}

impl MapperInputs {
    pub fn new(patterns: Vec<String>) -> Self {
        Self {
            patterns,
            roots: OnceLock::new(),
        }
    }

    /// Whether a map's file is among these inputs.
    pub fn include(&self, attempt: &Attempt) -> Result<bool> {
        let namespace = &attempt.context.namespace;
        let roots = self.roots.get_or_init(|| self.find_roots(namespace));
        let roots = roots.as_ref().map_err(Error::clone)?;
        let file = file_of(attempt);
        Ok(roots.iter().any(|root| file.starts_with(root)))
    }

    fn find_roots(&self, namespace: &Namespace) -> Result<Vec<PathBuf>> {
        let mut roots = Vec::new();
        for pattern in &self.patterns {
            let place = namespace.place(pattern)?;
            roots.push(place.path());
            roots.extend(storage::expand(&place)?);
        }
        Ok(roots)
    }
}

fn file_of(attempt: &Attempt) -> PathBuf {
    let range = attempt.split.and_then(|split| split.ranges.first());
    let real_name = range.map(|range| attempt.context.namespace.real_name(&range.file.path));
    real_name.unwrap_or_default()
}

/// The error for a file that so many mappers are meant for, and not exactly one.
pub(super) fn no_single_mapper(attempt: &Attempt, mappers: usize) -> Error {
    let file = show_path(&file_of(attempt));
    if mappers == 0 {
        let message = format!("{file} is in none of the inputs that have a mapper");
        return Error::new(Cause::BadInput, message).advise("name it in the job's arguments");
    }
    let message = format!("{file} is in the inputs of {mappers} mappers");
    Error::new(Cause::BadInput, message).advise(
        "keep the inputs apart; to join a file with itself, emit both sides from one mapper",
    )
}

/// Whether one reader and one split rule serve both, and each split has a single file.
pub(super) fn are_read_alike(first: &JobSpec, second: &JobSpec) -> bool {
    let has_one_format = match (&first.input_format, &second.input_format) {
        (FileFormat::Lines, FileFormat::Lines) | (FileFormat::KeyValue, FileFormat::KeyValue) => {
            true
        }
        (FileFormat::Sequence(first), FileFormat::Sequence(second)) => first == second,
        _ => false,
    };
    has_one_format
        && first.method == second.method
        && first.method != Method::Combine
        && first.repair_utf8 == second.repair_utf8
}
