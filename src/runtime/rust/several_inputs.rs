//! Gives each input of a job its own mapper, as Hadoop's `MultipleInputs` does.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::base::error::{Cause, Error, Result};
use crate::base::text::show_path;
use crate::hadoop::storage::{self, Namespace};
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::read::FileFormat;
use crate::mapreduce::split::Method;

/// A mapper, and the paths or patterns that it is meant for.
pub(super) struct InputMapper<M> {
    patterns: Vec<String>,
    /// The files and folders that they name.
    roots: OnceLock<Result<HashSet<PathBuf>>>,
    pub mapper: M,
}

impl<M> InputMapper<M> {
    pub fn new(patterns: Vec<String>, mapper: M) -> Self {
        Self {
            patterns,
            roots: OnceLock::new(),
            mapper,
        }
    }

    fn is_meant_for(&self, file: &Path, namespace: &Namespace) -> Result<bool> {
        let roots = self.roots.get_or_init(|| self.find_roots(namespace));
        let roots = roots.as_ref().map_err(Error::clone)?;
        Ok(file.ancestors().any(|path| roots.contains(path)))
    }

    fn find_roots(&self, namespace: &Namespace) -> Result<HashSet<PathBuf>> {
        let mut roots = HashSet::new();
        for pattern in &self.patterns {
            let place = namespace.place(pattern)?;
            roots.insert(place.path());
            roots.extend(storage::expand(&place)?);
        }
        Ok(roots)
    }
}

/// The one mapper that is meant for a file.
pub(super) fn mapper_for<'m, M>(
    mappers: &'m [InputMapper<M>],
    file: &Path,
    namespace: &Namespace,
) -> Result<&'m M> {
    let file = namespace.real_name(file);
    let mut fitting = Vec::new();
    for candidate in mappers {
        if candidate.is_meant_for(&file, namespace)? {
            fitting.push(&candidate.mapper);
        }
    }
    if let [mapper] = fitting[..] {
        return Ok(mapper);
    }
    let file = show_path(&file);
    if fitting.is_empty() {
        let message = format!("{file} is in none of the inputs that have a mapper");
        return Err(Error::new(Cause::BadInput, message).advise("name it in the job's arguments"));
    }
    let message = format!("{file} is in the inputs of {} mappers", fitting.len());
    let advice =
        "keep the inputs apart; to join a file with itself, emit both sides from one mapper";
    Err(Error::new(Cause::BadInput, message).advise(advice))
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
