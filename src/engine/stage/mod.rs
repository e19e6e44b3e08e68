//! Staging: what Hadoop's `JobSubmitter` does before any task runs.
//!
//! It checks the output, computes the splits, and fills a new job folder with the shipped files,
//! `job.split` and `job.xml`. A staged job can start at once, or later by `mr job start`.

mod admission;
mod fill;
mod input_format;
mod job_xml;
mod report;
pub mod split_files;

use std::path::{Path, PathBuf};

use tempfile::TempDir;

pub use admission::check_admission;
pub use fill::JOB_JAR;
pub use input_format::input_format_class;
pub use job_xml::{new_record, write_job_xml};
pub use report::{NameSource, StagingReport};

use super::history::{JobFolder, JobRecord, State};
use super::session::Session;
use super::step::ChainStep;
use crate::base::counters::names;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Event;
use crate::mapreduce::commit::{self, Overwrite};
use crate::mapreduce::split::{Split, input_files};

/// A job in its folder, ready to start.
pub struct StagedJob<'a> {
    pub step: ChainStep<'a>,
    pub folder: JobFolder,
    pub record: JobRecord,
    pub(super) splits: Vec<Split>,
    /// Whether an earlier command staged it, so that its files may have changed since.
    pub(super) is_restored: bool,
    /// Holds the folder if the real home cannot be written.
    pub(super) temporary_home: Option<TempDir>,
}

/// Stages one job of a chain. A later job reads the `earlier_output` of the one before.
pub fn stage<'a>(
    session: &Session,
    mut step: ChainStep<'a>,
    earlier_output: Option<&Path>,
) -> Result<(StagedJob<'a>, StagingReport)> {
    let ignored_cluster = admission::warn_of_named_cluster(&step)?;
    let final_output = step.final_output()?;
    if step.has_new_output() && !step.invocation().overwrite {
        // As in Hadoop, an output that is in the way is reported before a missing input.
        commit::check(&step.namespace().for_reading(&final_output)?, None)?;
    }
    let plan = step.plan(earlier_output, session.resources.threads)?;
    if step.has_new_output() {
        let overwrite = overwrite(session, &step, &plan.splits, &final_output);
        commit::check(
            &step.namespace().for_reading(&final_output)?,
            overwrite.as_ref(),
        )?;
    }

    let filled = session.in_new_folder(&step.reporter, |folder| {
        fill::fill_folder(&step, folder, &plan, &output_of(&step, folder)?)
    })?;
    let (config, mut report) = filled.result;
    report.ignored_cluster = ignored_cluster;
    step.job = step.job.with_config(config);

    let mut record = new_record(&step, &filled.folder, &report.output, State::Staged)?;
    record.maps = report.maps;
    record
        .statistics
        .counters
        .add_framework(names::SPLIT_BYTES, report.split_bytes);
    step.reporter.emit(Event::JobSubmitted {
        id: record.id,
        maps: report.maps,
        files: report.input_files,
    });
    let staged = StagedJob {
        step,
        folder: filled.folder,
        record,
        splits: plan.splits,
        is_restored: false,
        temporary_home: filled.temporary_home,
    };
    Ok((staged, report))
}

impl<'a> StagedJob<'a> {
    /// Picks up a job that an earlier command staged. This process must have claimed its folder.
    pub fn restore(step: ChainStep<'a>, folder: JobFolder, record: JobRecord) -> Result<Self> {
        let splits = split_files::read(&folder.path, step.namespace())?;
        Ok(Self {
            step,
            folder,
            record,
            splits,
            is_restored: true,
            temporary_home: None,
        })
    }

    /// Leaves the job for `mr job start`.
    pub fn keep(self) -> Result<JobRecord> {
        if self.temporary_home.is_some() {
            let error = Error::new(Cause::Io, "a staged job needs a home that can be written");
            return Err(error.advise("set MR_HOME to a folder of yours"));
        }
        self.folder.save(&self.record)?;
        Ok(self.record)
    }
}

/// Where a job's output goes. Only the last job of a chain writes outside its own folder.
pub(super) fn output_of(step: &ChainStep, folder: &JobFolder) -> Result<PathBuf> {
    if step.is_last() {
        return step.final_output();
    }
    Ok(folder.path.join("output"))
}

/// What `--overwrite` needs to know to decide whether it may replace `output`, if it was given.
pub(super) fn overwrite(
    session: &Session,
    step: &ChainStep,
    splits: &[Split],
    output: &Path,
) -> Option<Overwrite> {
    if !step.invocation().overwrite || !step.has_new_output() {
        return None;
    }
    let mut overwrite = Overwrite::default();
    for file in input_files(splits) {
        overwrite.inputs.push(file.path.clone());
    }
    for item in &step.invocation().shipped {
        overwrite.inputs.push(item.path.clone());
    }
    // Reading the history is slow, and only an output with side files needs it.
    let old = step.namespace().for_reading(output);
    if old.is_ok_and(|old| !Overwrite::side_files_in(&old).is_empty()) {
        let newest_first = session.home.jobs().into_iter().rev();
        let mut records = newest_first.filter_map(|folder| folder.summary().ok());
        if let Some(writer) =
            records.find(|record| record.output == output && record.state == State::Succeeded)
        {
            overwrite.side_files.extend(writer.side_files);
        }
    }
    Some(overwrite)
}
