//! Hands a job to the user's own Hadoop client, so that their cluster's settings and login apply.
//!
//! `plan` works out the commands, this file runs them, and `ending` finds out what became of each job.

mod carry;
mod client;
mod client_log;
mod cluster;
mod detached;
mod ending;
mod generic;
mod node;
mod plan;
mod process;
mod task_logs;

use std::path::Path;
use std::process::ExitStatus;

use walkdir::WalkDir;

pub use client::{Client, STAND_IN_LINE, SUBMITTING};
pub use detached::kill_detached;
pub use node::serve;
pub use plan::{Choices, Plan};

use crate::commit::{self, Building, Overwrite};
use crate::engine::{Defined, Session};
use crate::error::{Error, Result, show, show_path};
use crate::event::Event;
use crate::history::{ClusterJob, JobFolder, Record, State, now};
use client_log::ClientLog;
use detached::Handover;

/// The job that stands for `JAR ARGUMENTS…`, which goes to `hadoop jar` as it is.
pub const JAR_JOB: &str = "jar";

/// A chain of jobs on its way through a cluster.
pub struct Submission<'a> {
    pub defined: &'a Defined,
    pub plan: Plan,
    pub session: &'a Session<'a>,
}

impl Submission<'_> {
    /// Returns the record of each job that was started; all but the last have succeeded.
    pub fn run(&self) -> Result<Vec<Record>> {
        let overwrite = self.overwrite();
        if let Some(local) = &self.plan.fetch_to {
            commit::check(local, overwrite.as_ref())?;
        }
        let records = self.upload().and_then(|()| self.run_jobs());
        let last_state = records.as_ref().ok().and_then(|records| records.last()).map(|record| record.state);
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
        self.defined.request.words[0] == JAR_JOB
    }

    /// What `--overwrite` must spare when the output is fetched.
    fn overwrite(&self) -> Option<Overwrite> {
        let request = &self.defined.request;
        if !request.overwrite {
            return None;
        }
        let sent = self.plan.sources.iter().chain(request.shipped.iter().map(|item| &item.path));
        let inputs = sent.flat_map(WalkDir::new).flatten().map(|entry| entry.into_path()).collect();
        Some(Overwrite { inputs, ..Overwrite::default() })
    }

    fn upload(&self) -> Result<()> {
        let events = &self.session.events;
        if !self.plan.uploads.is_empty() {
            events.emit(Event::Note("uploading the input".to_owned()));
        }
        for words in &self.plan.uploads {
            self.plan.cluster.call(words, "upload the input", Some(events))?;
        }
        Ok(())
    }

    fn run_jobs(&self) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        for step in 0..self.plan.jobs.len() {
            self.session.events.proceed()?;
            records.push(self.run_job(step)?);
            if records[step].state != State::Succeeded {
                break;
            }
        }
        Ok(records)
    }

    fn run_job(&self, step: usize) -> Result<Record> {
        let job = self.defined.prepare(step, 1, &self.session.events.muted())?;
        let handover = Handover { client: self.plan.cluster.client.clone(), scratch: self.plan.scratch.clone() };
        let (folder, _, _temporary_home) = self.session.in_new_folder(|folder| {
            job.write_job_xml(folder)?;
            handover.save(folder)
        })?;
        let mut record = job.new_record(&folder, self.plan.output.as_ref(), State::Running)?;
        record.started = Some(now());
        record.cluster = Some(ClusterJob::default());
        let _ = folder.save(&record);

        let mut log = ClientLog::default();
        let status = self.follow(&self.plan.jobs[step], &mut log, &mut record, &folder);
        let ending = self.ending(status, &log, &folder);

        record.maps = log.maps;
        record.statistics.counters = log.counters;
        record.state = ending.state;
        record.error = ending.error.map(|error| error.rewrite(|text| self.defined.secrets.mask(text)));
        if record.state != State::Detached {
            record.finished = Some(now());
        }
        let _ = folder.save(&record);
        self.session.home.prune(&folder);
        Ok(record)
    }

    /// Runs the job's client, and keeps the user and the history up to date.
    fn follow(
        &self,
        words: &[String],
        log: &mut ClientLog,
        record: &mut Record,
        folder: &JobFolder,
    ) -> Result<ExitStatus> {
        let events = &self.session.events;
        let mut command = self.plan.cluster.client.command(words);
        // The job's id and its end are logged at INFO, which the user's environment may have turned off.
        command.env("HADOOP_ROOT_LOGGER", "INFO,console");
        process::run(command, Some(events), |line| {
            if let Some(note) = log.take(line) {
                record.cluster = Some(log.job.clone());
                let _ = folder.save(record);
                events.emit(Event::Note(note));
            } else if self.is_jar() && ClientLog::is_printed(line) {
                events.emit(Event::Printed(line.to_owned()));
            }
        })
    }

    fn clean_up(&self, job_may_run: bool) {
        let Some(scratch) = &self.plan.scratch else { return };
        let secrets = &self.defined.secrets;
        let events = &self.session.events;
        if job_may_run {
            self.plan.cluster.warn_of_scratch(scratch, "the job may still need it", secrets, events);
        } else {
            self.plan.cluster.remove_scratch(scratch, secrets, events);
        }
    }

    /// Copies the output here, and prints what the job's program makes of it.
    fn fetch(&self, local: &Path, overwrite: Option<&Overwrite>) -> Result<()> {
        self.copy_output(local, overwrite).map_err(|error| self.unfetched(&error))?;
        if let Some(conclude) = &self.defined.chain.conclusion {
            self.session.events.emit(Event::Printed(conclude(local)?));
        }
        Ok(())
    }

    fn copy_output(&self, local: &Path, overwrite: Option<&Overwrite>) -> Result<()> {
        let events = &self.session.events;
        let building = Building::begin(local)?;
        let parts = format!("{}/*", self.plan.output_pattern().trim_end_matches('/'));
        let words = self.plan.cluster.words("fs", &["-get", &parts, &carry::local_uri(&building.folder)]);
        self.plan.cluster.call(&words, "copy the output", Some(events))?;
        building.commit(&commit::Commit { parts: &[], mark_success: false, sync: true, overwrite })?;
        events.emit(Event::Note(format!("fetched the output into {}", show_path(local))));
        Ok(())
    }

    /// Makes clear that it is the fetch that failed or was stopped, and not the job.
    fn unfetched(&self, reason: &Error) -> Error {
        let output = show(&self.plan.output);
        let message =
            format!("the job succeeded, and its output is in {output} on the cluster, but it was not fetched");
        let mut error = Error::new(reason.cause(), message);
        if self.session.events.signal().is_none() {
            error = error.detail(reason.message());
        }
        error = reason.details().iter().fold(error, Error::detail);
        reason.next_steps().iter().fold(error, Error::advise)
    }
}
