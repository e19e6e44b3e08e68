//! Runs a staged job, commits its output, and records how it ended.

use std::path::Path;

use super::history::{JobRecord, RecordedWarning, State, now};
use super::schedule::{JobRun, run_job};
use super::session::Session;
use super::stage::{self, StagedJob, StagingReport};
use super::step::{ChainStep, check_unchanged};
use crate::base::counters::names;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::event::Event;
use crate::base::parallel::guarded;
use crate::base::rule::Rule;
use crate::base::text::show_path;
use crate::base::units::MIB;
use crate::hadoop::cache;
use crate::hadoop::config::keys;
use crate::hadoop::storage;
use crate::mapreduce::commit::{self, Commit, Overwrite, PendingOutput};
use crate::mapreduce::task::JobDirs;

/// A chain's output between two jobs is kept for `mr replay` and `mr trace` up to this size.
const MAX_KEPT_BETWEEN: u64 = 64 * MIB as u64;

/// Runs a staged job and then the rest of its chain, telling `on_staged` of each later job.
/// Returns the record of each job that ran. Only the last can have failed.
pub fn run_chain(
    session: &Session,
    mut staged: StagedJob,
    on_staged: impl Fn(&StagingReport),
) -> Result<Vec<JobRecord>> {
    // Earlier jobs stay locked, so that their output is not pruned while it is read.
    let mut earlier = Vec::new();
    run_and_record(session, &mut staged);
    while staged.record.error.is_none() && !staged.step.is_last() {
        let step = &staged.step;
        let next = ChainStep::new(
            step.loaded,
            step.number + 1,
            &step.reporter.for_job(),
            &session.cancel,
        )?;
        let (next, report) = stage::stage(session, next, Some(&staged.record.output))?;
        on_staged(&report);
        earlier.push(std::mem::replace(&mut staged, next));
        run_and_record(session, &mut staged);
    }
    if staged.record.error.is_none() {
        for job in &earlier {
            remove_if_large(&job.record.output);
        }
        if let Some(conclude) = &staged.step.loaded.chain.conclusion {
            let output = staged.step.namespace().for_reading(&staged.record.output)?;
            let line = guarded(|| conclude(&output))?;
            staged.step.reporter.emit(Event::Printed(line));
        }
    }
    earlier.push(staged);
    Ok(earlier.into_iter().map(|job| job.record).collect())
}

fn remove_if_large(output: &Path) {
    if storage::tree_size(output) > MAX_KEPT_BETWEEN {
        let _ = storage::remove_tree(output);
    }
}

/// Runs one job. How it went is in its record afterwards.
fn run_and_record(session: &Session, staged: &mut StagedJob) {
    staged.record.state = State::Running;
    staged.record.started = Some(now());
    staged.record.pid = std::process::id();
    save(staged);

    let error = run_and_commit(session, staged).err();
    let error = error.map(|error| with_next_step(session, staged, error));
    let record = &mut staged.record;
    record.end(error);
    record.warnings = RecordedWarning::all_of(&staged.step.reporter);
    record.mask(&staged.step.loaded.secrets);

    let id = record.id;
    staged.step.reporter.emit(match &record.error {
        None => Event::JobSucceeded {
            id,
            counters: record.statistics.counters.clone(),
        },
        Some(error) => Event::JobFailed {
            id,
            error: error.clone(),
        },
    });
    save(staged);
    if let Some(home) = &mut staged.temporary_home {
        home.disable_cleanup(!staged.record.kept_files.is_empty());
    }
    session.home.prune(&staged.folder);
}

fn run_and_commit(session: &Session, staged: &mut StagedJob) -> Result<()> {
    let StagedJob {
        step,
        folder,
        record,
        splits,
        is_restored,
        ..
    } = staged;
    let output = stage::output_of(step, folder)?;
    let overwrite = stage::overwrite(session, step, splits, &output);
    let mut staged_files = None;
    if *is_restored {
        // Anything may have happened since the job was staged.
        commit::check(&step.namespace().for_reading(&output)?, overwrite.as_ref())?;
        check_unchanged(splits)?;
        staged_files = Some(folder.path.as_path());
    }

    let block_size = step.output_block_size(&output)?;
    let mut work = step.work_folder(folder.path.join(cache::WORK), staged_files)?;
    let scratch = session.scratch(&folder.path)?;
    let pending = begin_output(step, &folder.path, &output)?;
    // Only the last job of a chain writes for the user.
    let sync = step.job.spec.durable || (step.is_last() && !step.invocation().no_sync);
    // A scratch layer is thrown away, so nothing in it is worth a wait for the disk.
    let sync = sync && step.namespace().layer.is_none();
    let dirs = JobDirs {
        work: work.task_folder(),
        logs: folder.logs(),
        scratch,
        pending: pending.folder.clone(),
        output,
        will_sync: sync,
        keeps_side_files: true,
    };
    let mut context = step.context(folder.id, dirs);
    context.may_fork_children = true;
    let run = JobRun::new(&step.job, splits, context, &session.resources);
    let outcome = run_job(&run);

    let of_staging = std::mem::replace(&mut record.statistics, run.stats.snapshot());
    record.statistics.counters.merge(&of_staging.counters);
    record.kept_files = work.close().iter().map(|path| show_path(path)).collect();
    // If the pending folder has gone, that is the cause of whatever else failed.
    pending.check_intact()?;
    outcome?;
    step.cancel.check()?;
    let mut mark_success = step.config().flag(keys::MARK_SUCCESS, true)?;
    if let Some(formats) = &step.job.spec.own_formats {
        if !formats.leaves_output(&pending.folder) {
            return Ok(());
        }
        // The job's own committer has written the parts, and has marked its success.
        let written = storage::tree_size(&pending.folder) as i64;
        let counters = &mut record.statistics.counters;
        counters.add(names::OUTPUT_GROUP, "Bytes Written", written);
        mark_success = false;
    }
    record.side_files = Overwrite::side_files_in(&pending.folder);
    if let Some(size) = block_size {
        storage::block_size::give_to_tree(&pending.folder, size).at("write", &record.output)?;
    }
    pending.commit(&Commit {
        parts: &run.stats.finished_parts(),
        mark_success,
        sync,
        overwrite: overwrite.as_ref(),
    })
}

fn begin_output(step: &ChainStep, job_folder: &Path, output: &Path) -> Result<PendingOutput> {
    if !step.has_new_output() {
        return PendingOutput::begin(&job_folder.join("output"));
    }
    match &step.namespace().layer {
        Some(layer) if step.is_last() => PendingOutput::begin_in_layer(output, layer),
        _ => PendingOutput::begin(output),
    }
}

/// Adds the command that looks into a failed task.
fn with_next_step(session: &Session, staged: &StagedJob, error: Error) -> Error {
    if staged.step.cancel.check().is_err() {
        return Error::interrupted();
    }
    let Some(task) = error.task_id() else {
        return error;
    };
    // Under a scratch layer, the job's history is thrown away too.
    if staged.temporary_home.is_some() || staged.step.namespace().layer.is_some() {
        return error;
    }
    let replay = format!("{} replay {} {task}", session.name, staged.folder.id);
    match error.cause() {
        Cause::TaskFailed => error
            .advise(format!("stop in a debugger: {replay} --bisect --debug"))
            .advise(format!("find the record: {replay} --bisect")),
        Cause::CannotStart => error.advise(format!("run this task alone: {replay}")),
        _ => error,
    }
}

fn save(staged: &StagedJob) {
    if let Err(error) = staged.folder.save(&staged.record) {
        staged.step.reporter.warn(Rule::NoHistory, || {
            format!("{error}; the job goes on without its history")
        });
    }
}
