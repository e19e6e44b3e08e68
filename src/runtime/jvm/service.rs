//! Runs the jobs that a driver submits, as a cluster would.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::hosts::DriverJvm;
use super::job::JavaJob;
use super::submission::JavaSubmission;
use super::task::spec_of;
use super::wire::{Connection, Message, Tag, out_of_step};
use crate::base::cancel::Cancel;
use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::engine::history::{JobRecord, State};
use crate::engine::stage::{StagingReport, stage};
use crate::engine::{Chain, ChainStep, Invocation, LoadedChain, Session, run_chain};
use crate::hadoop::cache;
use crate::hadoop::config::Secrets;

/// Is told of each job that a driver submits.
pub trait JobWatcher: Sync {
    /// Whether an output format that does not write files is never to be made or called. The
    /// watcher must then stop the driver at such a job.
    fn allows_only_files(&self) -> bool {
        false
    }

    fn found_secrets(&self, _secrets: &Secrets) {}

    /// Comes before the job is staged, while the driver waits. An error ends the driver too.
    fn submitted(&self, _session: &Session, _job: &LoadedChain) -> Result<Admission> {
        Ok(Admission::Run)
    }

    /// Comes if the job cannot be staged. All calls for one job come from one thread.
    fn refused(&self, _error: &Error) {}

    fn staged(&self, _report: &StagingReport) {}

    fn ended(&self, _record: &JobRecord) {}
}

/// What is to become of a job that a driver has submitted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Admission {
    Run,
    /// The job is not run, and the driver is ended where it stands.
    StopDriver,
}

/// Answers the connections of one driver. Each has a thread, so jobs can run at once.
pub struct JobService<'a> {
    pub session: &'a Session<'a>,
    pub invocation: &'a Invocation,
    /// The number of reducers that the user's option asks for.
    pub reducers: Option<u32>,
    pub driver: Arc<DriverJvm>,
    pub watcher: &'a dyn JobWatcher,
    pub ledger: Mutex<JobLedger>,
}

/// What has become of a driver's jobs so far.
#[derive(Default)]
pub struct JobLedger {
    /// The way to stop each running job, by its token.
    running: HashMap<u64, Cancel>,
    pub records: Vec<JobRecord>,
    /// Why the latest job that could not be staged was refused.
    pub refusal: Option<Error>,
    /// Set once the watcher has asked for the driver to end, or has failed.
    pub stop: Option<Stop>,
}

/// Why `mr` is ending a driver.
pub struct Stop {
    pub error: Option<Error>,
    /// It stays open, so that the driver never gets to handle a failure of its submission.
    _unanswered: Connection,
}

/// How far a submitted job has come.
enum Handled {
    Ran,
    Stopped(Option<Error>),
}

impl JobService<'_> {
    /// Does what the driver asks for on a new connection.
    pub fn answer(&self, mut connection: Connection) -> Result<()> {
        match connection.receive(&self.session.cancel)? {
            Tag::Submit => {
                let submission = JavaSubmission::read(connection.fields())?;
                let token = submission.token;
                let outcome = self.run(submission, &connection);
                self.ledger.lock().running.remove(&token);
                match outcome {
                    Ok(Handled::Ran) => Ok(()),
                    Ok(Handled::Stopped(error)) => {
                        self.stop_driver(error, connection);
                        Ok(())
                    }
                    Err(error) => {
                        self.watcher.refused(&error);
                        let refusal = Message::new(Tag::Refused).bytes(error.message());
                        self.ledger.lock().refusal = Some(error);
                        connection.send(&refusal)
                    }
                }
            }
            Tag::Kill => {
                let token = connection.fields().number()?;
                if let Some(cancel) = self.ledger.lock().running.get(&token) {
                    cancel.cancel();
                }
                Ok(())
            }
            _ => Err(out_of_step()),
        }
    }

    fn stop_driver(&self, error: Option<Error>, connection: Connection) {
        self.ledger.lock().stop.get_or_insert(Stop {
            error,
            _unanswered: connection,
        });
    }

    /// Stages and runs one job. An error means that it could not be staged.
    fn run(&self, submission: JavaSubmission, connection: &Connection) -> Result<Handled> {
        let token = submission.token;
        let reporter = self.session.reporter.for_job();
        let loaded = self.load(submission)?;
        self.watcher.found_secrets(&loaded.secrets);
        match self.watcher.submitted(self.session, &loaded) {
            Ok(Admission::Run) => {}
            Ok(Admission::StopDriver) => return Ok(Handled::Stopped(None)),
            Err(error) => return Ok(Handled::Stopped(Some(error))),
        }
        let step = ChainStep::new(&loaded, 0, &reporter, &self.session.cancel)?;
        self.warn_of_other_reducers(step.job.reducers, &reporter);
        let cancel = step.cancel.clone();
        self.ledger.lock().running.insert(token, cancel);

        let (staged, report) = stage(self.session, step, None)?;
        self.watcher.staged(&report);
        let answer = Message::new(Tag::Staged)
            .bytes(report.id.to_string())
            .path(&report.folder.join("job.xml"));
        // If the JVM has ended, running the job reports that and records it.
        let _ = connection.send(&answer);
        for record in run_chain(self.session, staged, |_| {})? {
            self.watcher.ended(&record);
            let ending = ending_of(&record);
            self.ledger.lock().records.push(record);
            let _ = connection.send(&ending);
        }
        Ok(Handled::Ran)
    }

    /// Describes a submitted job as `mr` describes its own.
    fn load(&self, submission: JavaSubmission) -> Result<LoadedChain> {
        let config = submission.config();
        let mut invocation = self.invocation.clone();
        let shipped = submission.shipped.iter().map(|cached| cached.item.clone());
        invocation.shipped = cache::check_names(shipped.collect())?;
        let facts = invocation.java.get_or_insert_default();
        self.driver.program.describe(facts);
        submission.describe(facts);

        let job = JavaJob::new(submission, Arc::clone(&self.driver))?;
        let chain = Chain::of(spec_of(job));
        Ok(LoadedChain::assemble(invocation, config, chain))
    }

    fn warn_of_other_reducers(&self, reducers: usize, reporter: &Reporter) {
        if self
            .reducers
            .is_some_and(|asked| asked as usize != reducers)
        {
            let message = format!("--reducers is ignored: the driver sets {reducers} for this job");
            reporter.warn_each(Rule::IgnoredOption, message);
        }
    }
}

/// Tells the driver how a job has ended, and its counters.
fn ending_of(record: &JobRecord) -> Message {
    let state = match record.state {
        State::Succeeded => "SUCCEEDED",
        State::Killed => "KILLED",
        _ => "FAILED",
    };
    let failure = record.error.as_ref().map(Error::to_string);
    let mut fields = Vec::new();
    for (group, name, value) in record.statistics.counters.with_java_names().iter() {
        fields.extend([group.to_owned(), name.to_owned(), value.to_string()]);
    }
    Message::new(Tag::Ended)
        .bytes(state)
        .bytes(failure.unwrap_or_default())
        .texts(&fields)
}
