//! Runs the commands of a plan: the uploads, each job in turn, and the fetch.

use std::mem;
use std::path::Path;
use std::process::ExitStatus;

use walkdir::WalkDir;

use super::client_log::ClientLog;
use super::detached::Handover;
use super::ending::Inquiry;
use super::plan::SubmitPlan;
use super::target::JAR_JOB;
use super::{carry, process};
use crate::base::error::{Error, Result};
use crate::base::event::{Event, Reporter};
use crate::base::text::{show, show_path};
use crate::engine::history::{ClusterJob, JobFolder, JobRecord, State, now};
use crate::engine::stage::{new_record, write_job_xml};
use crate::engine::{ChainStep, LoadedChain, Session};
use crate::mapreduce::commit;
use crate::mapreduce::commit::{Overwrite, PendingOutput};

/// A job in the history whose course is being read from the client's log.
struct FollowedJob {
    folder: JobFolder,
    record: JobRecord,
    log: ClientLog,
}

/// A chain of jobs on its way through a cluster.
pub struct Submission<'a> {
    pub loaded: &'a LoadedChain,
    pub plan: SubmitPlan,
    pub session: &'a Session<'a>,
}

impl Submission<'_> {
    /// Returns the record of each job that was started. A chain ends at its first failure.
    pub fn run(&self) -> Result<Vec<JobRecord>> {
        let overwrite = self.overwrite();
        if let Some(local) = &self.plan.fetch_to {
            commit::check(local, overwrite.as_ref())?;
        }
        let records = self.upload().and_then(|()| self.run_jobs());
        let last_state = records
            .as_ref()
            .ok()
            .and_then(|records| records.last())
            .map(|record| record.state);
        let mut fetched = Ok(());
        if let Some(local) = &self.plan.fetch_to
            && last_state == Some(State::Succeeded)
        {
            fetched = self.fetch(local, overwrite.as_ref());
        }
        self.clean_up(last_state == Some(State::Detached));
        fetched.and(records)
    }

    fn is_jar(&self) -> bool {
        self.loaded.invocation.words[0] == JAR_JOB
    }

    /// What `--overwrite` must spare when the output is fetched.
    fn overwrite(&self) -> Option<Overwrite> {
        let invocation = &self.loaded.invocation;
        if !invocation.overwrite {
            return None;
        }
        let sent = self
            .plan
            .sources
            .iter()
            .chain(invocation.shipped.iter().map(|item| &item.path));
        let inputs = sent
            .flat_map(WalkDir::new)
            .flatten()
            .map(|entry| entry.into_path())
            .collect();
        Some(Overwrite {
            inputs,
            ..Overwrite::default()
        })
    }

    fn upload(&self) -> Result<()> {
        let reporter = &self.session.reporter;
        if !self.plan.uploads.is_empty() {
            reporter.emit(Event::Note("uploading the input".to_owned()));
        }
        for words in &self.plan.uploads {
            self.plan
                .cluster
                .call(words, "upload the input", Some(&self.session.cancel))?;
        }
        Ok(())
    }

    fn run_jobs(&self) -> Result<Vec<JobRecord>> {
        let mut records = Vec::new();
        for number in 0..self.plan.jobs.len() {
            self.session.cancel.check()?;
            records.extend(self.run_client(number)?);
            if records
                .last()
                .is_some_and(|last| last.state != State::Succeeded)
            {
                break;
            }
        }
        Ok(records)
    }

    /// Runs one command, and keeps the user and the history up to date. A jar's command may give
    /// several jobs.
    fn run_client(&self, number: usize) -> Result<Vec<JobRecord>> {
        let mut command = self.plan.cluster.client.command(&self.plan.jobs[number]);
        // The job's id and its end are logged at INFO, which the user's environment may have turned
        // off.
        command.env("HADOOP_ROOT_LOGGER", "INFO,console");
        let mut records = Vec::new();
        let mut job = self.begin_job(number)?;
        let status = process::run(command, Some(&self.session.cancel), |line| {
            // If the history has no room for another entry, the present one goes on.
            if self.is_jar()
                && job.log.is_followed_by_job(line)
                && let Ok(next) = self.begin_job(number)
            {
                let ended = mem::replace(&mut job, next);
                records.push(self.end_job(ended, Ok(ExitStatus::default())));
            }
            self.take_line(&mut job, line);
        });
        records.push(self.end_job(job, status));
        Ok(records)
    }

    fn begin_job(&self, number: usize) -> Result<FollowedJob> {
        let step = ChainStep::new(
            self.loaded,
            number,
            &Reporter::muted(),
            &self.session.cancel,
        )?;
        let handover = Handover {
            client: self.plan.cluster.client.clone(),
            scratch: self.plan.scratch.clone(),
        };
        let filled = self
            .session
            .in_new_folder(&self.session.reporter, |folder| {
                write_job_xml(&step, step.config(), folder)?;
                handover.save(folder)
            })?;
        let folder = filled.folder;
        // Only its driver knows where each job of a jar writes.
        let output = if self.is_jar() { "" } else { &self.plan.output };
        let mut record = new_record(&step, &folder, output.as_ref(), State::Running)?;
        record.started = Some(now());
        record.cluster = Some(ClusterJob::default());
        let _ = folder.save(&record);
        Ok(FollowedJob {
            folder,
            record,
            log: ClientLog::default(),
        })
    }

    fn end_job(&self, job: FollowedJob, status: Result<ExitStatus>) -> JobRecord {
        let FollowedJob {
            folder,
            mut record,
            log,
        } = job;
        let inquiry = Inquiry {
            loaded: self.loaded,
            plan: &self.plan,
            session: self.session,
            is_jar: self.is_jar(),
        };
        let ending = inquiry.ending(status, &log, &folder);

        record.maps = log.maps;
        record.statistics.counters = log.counters;
        record.state = ending.state;
        record.error = ending
            .error
            .map(|error| error.rewrite(|text| self.loaded.secrets.mask(text)));
        if record.state != State::Detached {
            record.finished = Some(now());
        }
        let _ = folder.save(&record);
        self.session.home.prune(&folder);
        record
    }

    fn take_line(&self, job: &mut FollowedJob, line: &str) {
        let reporter = &self.session.reporter;
        if let Some(note) = job.log.take(line) {
            job.record.cluster = Some(job.log.job.clone());
            let _ = job.folder.save(&job.record);
            reporter.emit(Event::Note(note));
        } else if self.is_jar() && ClientLog::is_printed(line) {
            reporter.emit(Event::Printed(line.to_owned()));
        }
    }

    fn clean_up(&self, job_may_run: bool) {
        let Some(scratch) = &self.plan.scratch else {
            return;
        };
        let secrets = &self.loaded.secrets;
        let reporter = &self.session.reporter;
        if job_may_run {
            self.plan.cluster.warn_of_scratch(
                scratch,
                "the job may still need it",
                secrets,
                reporter,
            );
        } else {
            self.plan.cluster.remove_scratch(scratch, secrets, reporter);
        }
    }

    /// Copies the output here, and prints what the job's program makes of it.
    fn fetch(&self, local: &Path, overwrite: Option<&Overwrite>) -> Result<()> {
        self.copy_output(local, overwrite)
            .map_err(|error| self.unfetched(&error))?;
        if let Some(conclude) = &self.loaded.chain.conclusion {
            self.session.reporter.emit(Event::Printed(conclude(local)?));
        }
        Ok(())
    }

    fn copy_output(&self, local: &Path, overwrite: Option<&Overwrite>) -> Result<()> {
        let reporter = &self.session.reporter;
        let building = PendingOutput::begin(local)?;
        let parts = format!("{}/*", self.plan.output_pattern().trim_end_matches('/'));
        let words = self
            .plan
            .cluster
            .words("fs", &["-get", &parts, &carry::local_uri(&building.folder)]);
        self.plan
            .cluster
            .call(&words, "copy the output", Some(&self.session.cancel))?;
        building.commit(&commit::Commit {
            parts: &[],
            mark_success: false,
            sync: true,
            overwrite,
        })?;
        reporter.emit(Event::Note(format!(
            "fetched the output into {}",
            show_path(local)
        )));
        Ok(())
    }

    /// Makes clear that it is the fetch that failed or was stopped, and not the job.
    fn unfetched(&self, reason: &Error) -> Error {
        let output = show(&self.plan.output);
        let message = format!(
            "the job succeeded, and its output is in {output} on the cluster, but it was not fetched"
        );
        let mut error = Error::new(reason.cause(), message);
        if self.session.cancel.signal().is_none() {
            error = error.detail(reason.message());
        }
        for detail in reason.details() {
            error = error.detail(detail);
        }
        for advice in reason.next_steps() {
            error = error.advise(advice);
        }
        error
    }
}
