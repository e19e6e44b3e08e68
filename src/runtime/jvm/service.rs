//! Runs the jobs that a driver submits, as a cluster would.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::classes::UserClasses;
use super::hosts::DriverJvm;
use super::job::JavaJob;
use super::program::JavaProgram;
use super::records::shuffled_type;
use super::statics::plan_statics;
use super::submission::JavaSubmission;
use super::task::JavaCode;
use super::wire::{Connection, Message, Tag, out_of_step};
use crate::base::cancel::Cancel;
use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::os_text::to_text;
use crate::base::rule::Rule;
use crate::engine::history::{JobRecord, State};
use crate::engine::stage::{StagingReport, stage};
use crate::engine::{Chain, ChainStep, Invocation, LoadedChain, Session, run_chain};
use crate::hadoop::cache;
use crate::hadoop::config::Secrets;
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::write::OutputFormat;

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
    pub program: &'a JavaProgram,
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
        let loaded = self.load(submission, &reporter)?;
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
    fn load(&self, submission: JavaSubmission, reporter: &Reporter) -> Result<LoadedChain> {
        let config = submission.config();
        let mut invocation = self.invocation.clone();
        let shipped = submission.shipped.iter().map(|cached| cached.item.clone());
        invocation.shipped = cache::check_names(shipped.collect())?;

        let with_shipped_jars = self.classes_with_shipped_jars(&submission)?;
        let classes = with_shipped_jars.as_ref().unwrap_or(&self.program.classes);
        let main_class = &self.program.main_class;
        let statics = plan_statics(
            &submission,
            classes,
            main_class,
            invocation.isolate,
            reporter,
        );
        let job = JavaJob::new(submission, statics, Arc::clone(&self.driver));
        let chain = Chain::of(spec_of(Arc::new(job)));
        Ok(LoadedChain::assemble(invocation, config, chain))
    }

    /// The program's classes together with those that the job ships, if it ships any.
    fn classes_with_shipped_jars(
        &self,
        submission: &JavaSubmission,
    ) -> Result<Option<UserClasses>> {
        let mut entries = self.driver.class_path.clone();
        for cached in &submission.shipped {
            if cached.is_on_class_path {
                entries.push(cached.item.path.clone());
            }
        }
        if entries.len() == self.driver.class_path.len() {
            return Ok(None);
        }
        Ok(Some(UserClasses::open(&entries)?))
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

fn spec_of(job: Arc<JavaJob>) -> JobSpec {
    let submission = &job.submission;
    let code = Arc::new(JavaCode {
        job: Arc::clone(&job),
    });
    let mut spec = JobSpec::new(submission.api());
    spec.mapper = code.clone();
    spec.map_output_type = shuffled_type(submission.known_key);
    spec.order.prepared = job.prepared;
    if submission.has_combiner() {
        spec.combiner = Some(code.clone());
    }
    spec.reducer = code;
    if !submission.output.as_os_str().is_empty() {
        spec.output = format!("file:{}", to_text(&submission.output));
    }
    // The job's own output format writes the parts.
    spec.output_format = OutputFormat::Null;
    spec.own_formats = Some(job);
    spec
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
