//! Hides the output that an earlier real run has left, so that a driver can be checked after a run.

use std::fs;
use std::path::Path;

use crate::base::error::{At, Result};
use crate::engine::LoadedChain;
use crate::hadoop::storage::WriteIntent;
use crate::mapreduce::commit::is_written_by_jobs;

/// Removes a job's output folder from the scratch layer, if it is a real one that some job wrote.
/// A folder that this driver has made stays, and so is in the job's way as on a cluster.
pub fn hide_earlier_output(loaded: &LoadedChain) -> Result<()> {
    let namespace = &loaded.invocation.namespace;
    let last = &loaded.chain.jobs[loaded.chain.jobs.len() - 1];
    let formats = last.own_formats.as_ref();
    let needs_new_folder = formats.is_none_or(|formats| formats.has_new_output());
    if namespace.layer.is_none() || !needs_new_folder {
        return Ok(());
    }
    let output = namespace.real_name(&namespace.path(&last.output)?);
    if !holds_job_output(&output) || holds_input(&output, loaded) {
        return Ok(());
    }
    let entry = namespace.for_writing(&output, WriteIntent::Entry)?;
    // In the layer, a real folder that nobody has touched is a link to itself.
    let is_untouched = fs::read_link(&entry).is_ok_and(|real| real == namespace.real_name(&entry));
    if is_untouched {
        fs::remove_file(&entry).at("hide", &output)?;
    }
    Ok(())
}

fn holds_job_output(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| is_written_by_jobs(&entry.file_name().to_string_lossy()))
}

/// A job that reads its own output folder can never run, whoever made that folder.
fn holds_input(output: &Path, loaded: &LoadedChain) -> bool {
    let namespace = &loaded.invocation.namespace;
    let first = &loaded.chain.jobs[0];
    let mut inputs = Vec::new();
    for input in &first.inputs {
        if let Ok(place) = namespace.place(input) {
            inputs.push(place.path());
        }
    }
    if let Some(formats) = &first.own_formats {
        for split in formats.splits() {
            inputs.extend(split.ranges.iter().map(|range| range.file.path.clone()));
        }
    }
    inputs
        .iter()
        .any(|input| namespace.real_name(input).starts_with(output))
}
