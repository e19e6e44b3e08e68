//! The two files that describe a job in its folder: `job.xml` and the first `job.json`.

use std::path::Path;

use crate::base::error::{At, Result};
use crate::engine::history::{JOB_XML, JobFolder, JobRecord, State, Statistics, now};
use crate::engine::step::ChainStep;
use crate::hadoop::config::{self, Config, keys};
use crate::hadoop::storage;

/// Writes these settings with the invocation. Returns the number of settings written.
pub fn write_job_xml(step: &ChainStep, config: &Config, folder: &JobFolder) -> Result<usize> {
    let mut invocation = step.invocation().clone();
    invocation.step = step.number;
    // The chain's later jobs must not inherit what this one set for itself.
    invocation.overridden.clear();
    let own_settings = step.job.spec.settings.iter().map(|(name, _)| name.as_str());
    for name in own_settings.chain([keys::MAPS]) {
        invocation
            .overridden
            .push(match step.loaded.config.entry(name) {
                Some(entry) => [name.to_owned(), entry.value.clone(), entry.origin.clone()],
                None => [name.to_owned(), String::new(), String::new()],
            });
    }

    let path = folder.path.join(JOB_XML);
    let mut stored = config.clone();
    stored.set(
        keys::INVOCATION,
        serde_json::to_string(&invocation).at("write", &path)?,
    );
    std::fs::write(&path, config::xml::to_xml(&stored)).at("write", &path)?;
    Ok(stored.entries().count())
}

/// The record of a job that has just been given its folder.
pub fn new_record(
    step: &ChainStep,
    folder: &JobFolder,
    output: &Path,
    state: State,
) -> Result<JobRecord> {
    let name = step
        .config()
        .text(keys::JOB_NAME, step.invocation().name())?;
    let mut driver = None;
    if let Some(submitter) = &step.invocation().driver {
        driver = Some(submitter.next_place(&step.loaded.secrets)?);
    }
    Ok(JobRecord {
        version: JobRecord::VERSION,
        id: folder.id,
        name: step.loaded.secrets.mask(&name),
        command: step.loaded.command(),
        step: step.number,
        user: storage::user_name(),
        host: storage::host_name(),
        queue: step.config().text(keys::QUEUE, "default")?,
        state,
        pid: std::process::id(),
        submitted: now(),
        started: None,
        finished: None,
        maps: 0,
        reducers: step.job.reducers,
        output: output.to_owned(),
        side_files: Vec::new(),
        kept_files: Vec::new(),
        statistics: Statistics::default(),
        warnings: Vec::new(),
        error: None,
        cluster: None,
        driver,
    })
}
