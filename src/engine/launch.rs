//! A job's life: staged, run, committed and recorded.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Defined, Places, Prepared, Program, Runner};
use crate::commit::{self, Building, Commit, Overwrite};
use crate::config::keys;
use crate::error::{At, Cause, Error, Result, show_path};
use crate::event::{Event, Events};
use crate::history::{Home, JobFolder, Record, State, now};
use crate::memory::Resources;
use crate::split::Split;
use crate::stage::{self, TaskFiles, WorkFolder, split_files};
use crate::storage;
use crate::units::MIB;

/// A chain's output between two jobs is kept for `mr replay` and `mr trace` up to this size.
const MOST_KEPT_BETWEEN: u64 = 64 * MIB as u64;

/// What a process brings to every job that it runs.
pub struct Session<'a> {
    /// The program as the user typed it, for commands that we suggest.
    pub name: String,
    pub programs: &'a [Program],
    pub home: Home,
    pub events: Events,
    pub resources: Resources,
    pub scratch: Option<PathBuf>,
}

/// A job in its folder, ready to start.
pub struct Staged<'a> {
    pub folder: JobFolder,
    pub record: Record,
    job: Prepared<'a>,
    splits: Vec<Split>,
    /// Whether the shipped files may have changed since they were copied.
    is_restored: bool,
    /// Stands in for a home that cannot be written.
    temporary_home: Option<TempDir>,
}

impl Session<'_> {
    fn overwrite(&self, job: &Prepared, splits: &[Split], output: &Path) -> Option<Overwrite> {
        let request = &job.defined.request;
        if !request.overwrite {
            return None;
        }
        let files = splits
            .iter()
            .flat_map(|split| &split.parts)
            .filter(|part| part.start == 0)
            .map(|part| part.file.path.clone());
        let mut overwrite = Overwrite {
            inputs: files.chain(request.shipped.iter().map(|item| item.path.clone())).collect(),
            ..Overwrite::default()
        };
        if !Overwrite::side_files_in(output).is_empty() {
            let records = self.home.jobs().into_iter().rev().filter_map(|folder| folder.record().ok());
            let last = records.into_iter().find(|record| record.output == output && record.state == State::Succeeded);
            overwrite.side_files = last.into_iter().flat_map(|record| record.side_files).collect();
        }
        Some(overwrite)
    }

    /// Makes a job's folder and has `fill` write to it. A home that fails gives way to a temporary one.
    pub fn in_new_folder<T>(
        &self,
        mut fill: impl FnMut(&JobFolder) -> Result<T>,
    ) -> Result<(JobFolder, T, Option<TempDir>)> {
        let mut fill_in = |home: &Home| {
            let mut folder = home.create_job()?;
            let filled = fill(&folder).inspect_err(|_| drop(folder.remove()))?;
            Ok::<_, Error>((folder, filled))
        };
        fill_in(&self.home).map(|(folder, filled)| (folder, filled, None)).or_else(|error| {
            let temporary = TempDir::with_prefix("mr-").map_err(|_| error.clone())?;
            let (folder, filled) = fill_in(&Home { root: temporary.path().to_owned() })?;
            self.events.warn("no-history", || {
                format!("{error}; the job is staged in a temporary folder, and leaves no history")
            });
            Ok((folder, filled, Some(temporary)))
        })
    }

    /// Submits one job of a chain, up to the moment when it could start.
    pub fn stage<'d>(&self, defined: &'d Defined, step: usize, earlier_output: Option<&Path>) -> Result<Staged<'d>> {
        let mut job = defined.prepare(step, self.resources.threads, &self.events)?;
        job.report_connection()?;
        let final_output = job.final_output()?;
        if !defined.request.overwrite {
            commit::check(&final_output, None)?;
        }
        let plan = job.plan(earlier_output, self.resources.threads)?;
        commit::check(&final_output, self.overwrite(&job, &plan.splits, &final_output).as_ref())?;

        let (folder, record, temporary_home) = self.in_new_folder(|folder| {
            let output = if job.is_last() { final_output.clone() } else { folder.path.join("output") };
            job.stage_in(folder, &plan, &output)
        })?;
        self.events.emit(Event::JobSubmitted {
            id: folder.id,
            maps: plan.splits.len(),
            files: plan.listing.files.len(),
        });
        Ok(Staged { folder, record, job, splits: plan.splits, is_restored: false, temporary_home })
    }

    /// Picks up a staged job whose folder this process has claimed.
    pub fn restore<'d>(&self, defined: &'d Defined, folder: JobFolder, record: Record) -> Result<Staged<'d>> {
        let job = defined.prepare(defined.request.step, self.resources.threads, &self.events)?;
        let splits = split_files::read(&folder.path, job.namespace())?;
        Ok(Staged { folder, record, job, splits, is_restored: true, temporary_home: None })
    }

    /// Runs a staged job and the rest of its chain. Returns the record of each; only the last can have failed.
    pub fn run(&self, first: Staged) -> Result<Vec<Record>> {
        let defined = first.job.defined;
        // Earlier jobs stay locked, so that their output is not pruned while it is read.
        let mut done = vec![self.run_one(first)];
        while let Some(last) = done.last().filter(|last| last.record.error.is_none() && !last.job.is_last()) {
            let next = self.stage(defined, last.job.step + 1, Some(&last.record.output))?;
            done.push(self.run_one(next));
        }
        if let [earlier @ .., last] = &done[..]
            && last.record.error.is_none()
        {
            let large = earlier
                .iter()
                .map(|job| &job.record.output)
                .filter(|output| storage::tree_size(output) > MOST_KEPT_BETWEEN);
            large.for_each(|output| drop(storage::remove_tree(output)));
            if let Some(conclude) = &defined.chain.conclusion {
                self.events.emit(Event::Printed(crate::parallel::guarded(|| conclude(&last.record.output))?));
            }
        }
        Ok(done.into_iter().map(|job| job.record).collect())
    }

    fn save(&self, staged: &Staged) {
        if let Err(error) = staged.folder.save(&staged.record) {
            self.events.warn("no-history", || format!("{error}; the job goes on without its history"));
        }
    }

    fn run_one<'d>(&self, mut staged: Staged<'d>) -> Staged<'d> {
        let record = &mut staged.record;
        (record.state, record.started, record.pid) = (State::Running, Some(now()), std::process::id());
        self.save(&staged);
        let outcome = self.execute(&mut staged);

        let (id, secrets, record) = (staged.folder.id, &staged.job.defined.secrets, &mut staged.record);
        let error = outcome.err().map(|error| {
            let error = if self.events.signal().is_some() { Error::interrupted() } else { error };
            let can_replay =
                matches!(error.cause(), Cause::TaskFailed | Cause::CannotStart) && staged.temporary_home.is_none();
            match error.task().filter(|_| can_replay).map(str::to_owned) {
                Some(task) if error.cause() == Cause::TaskFailed => {
                    error.advise(format!("find the record: {} replay {id} {task} --bisect", self.name))
                }
                Some(task) => error.advise(format!("run this task alone: {} replay {id} {task}", self.name)),
                None => error,
            }
            .rewrite(|text| secrets.mask(text))
        });
        record.end(error);
        record.warnings = self.events.warnings();
        record.warnings.iter_mut().for_each(|warning| warning.message = secrets.mask(&warning.message));
        record.statistics.heaviest_keys.0.iter_mut().for_each(|(key, _)| *key = secrets.mask(key));
        record.statistics.counters = secrets.mask_counters(&record.statistics.counters);
        self.events.emit(match &record.error {
            None => Event::JobSucceeded { id, counters: record.statistics.counters.clone() },
            Some(error) => Event::JobFailed { id, error: error.clone() },
        });
        self.save(&staged);
        if !staged.record.kept_files.is_empty() {
            staged.temporary_home.iter_mut().for_each(|home| home.disable_cleanup(true));
        }
        self.home.prune(&staged.folder);
        staged
    }

    /// The folder for spills: the user's, or else `fallback`.
    pub fn scratch(&self, fallback: &Path) -> Result<PathBuf> {
        let Some(scratch) = &self.scratch else { return Ok(fallback.to_owned()) };
        std::fs::create_dir_all(scratch).at("use the scratch folder", scratch)?;
        Ok(scratch.clone())
    }

    fn execute(&self, staged: &mut Staged) -> Result<()> {
        let Staged { folder, record, job, splits, is_restored, .. } = staged;
        job.share_threads(splits, self.resources);
        let request = &job.defined.request;
        let output = if job.is_last() { job.final_output()? } else { folder.path.join("output") };
        let overwrite = self.overwrite(job, splits, &output);
        if *is_restored {
            commit::check(&output, overwrite.as_ref())?;
            super::plan::check_unchanged(splits)?;
        }
        let staged_files = is_restored.then_some(&*folder.path);
        let mut work = job.work_folder(folder.path.join(stage::WORK), staged_files, &self.events)?;
        // Only the last job of a chain writes for the user.
        let sync = job.spec.durable || job.is_last() && !request.no_sync;
        let (scratch, building) = (self.scratch(&folder.path)?, Building::begin(&output)?);
        let places = Places {
            work: work.task_folder(),
            logs: folder.logs(),
            scratch,
            building: building.folder.clone(),
            output,
            will_sync: sync,
        };
        let runner = Runner::new(folder.id, job, splits, places, self.resources)?;
        let outcome = runner.run();

        let submitted = std::mem::replace(&mut record.statistics, runner.statistics());
        record.statistics.counters.merge(&submitted.counters);
        record.kept_files = work.close().iter().map(|path| show_path(path)).collect();
        // If the folder has gone, that is the cause of whatever else failed.
        building.check_intact().and(outcome)?;
        self.events.proceed()?;
        record.side_files = Overwrite::side_files_in(&building.folder);
        building.commit(&Commit {
            parts: &runner.finished_parts.lock(),
            mark_success: job.config.flag(keys::MARK_SUCCESS, true)?,
            sync,
            overwrite: overwrite.as_ref(),
        })
    }
}

impl Prepared<'_> {
    pub fn task_files<'f>(&'f self, staged: Option<&'f Path>) -> TaskFiles<'f> {
        let request = &self.defined.request;
        TaskFiles { launch: &request.namespace.working_folder, shipped: &request.shipped, staged }
    }

    /// The folder in which `mr run` runs this job's tasks. `root` is a private place for copies.
    pub fn work_folder(&self, root: PathBuf, staged: Option<&Path>, events: &Events) -> Result<WorkFolder> {
        let files = self.task_files(staged);
        if self.defined.request.isolate {
            return WorkFolder::separate(root, files, true, events);
        }
        let mut scripts = self.spec.mapper.started_scripts();
        scripts.extend(self.spec.reducer.started_scripts());
        if let Some(combiner) = &self.spec.combiner {
            scripts.extend(combiner.started_scripts());
        }
        WorkFolder::in_launch(root, files, &scripts, events)
    }
}

impl Staged<'_> {
    /// Leaves the job for `mr job start`.
    pub fn keep(self) -> Result<Record> {
        if self.temporary_home.is_some() {
            return Err(Error::new(Cause::Io, "a staged job needs a home that can be written")
                .advise("set MR_HOME to a folder of yours"));
        }
        self.folder.save(&self.record).map(|()| self.record)
    }
}
