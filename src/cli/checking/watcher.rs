//! Checks each job that a Java program submits, before it runs.

use std::collections::HashMap;
use std::thread::{self, ThreadId};

use parking_lot::Mutex;

use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::text::show;
use crate::cli::context::Cli;
use crate::cli::verbs::java::{JavaCommand, watch_java};
use crate::engine::history::JobRecord;
use crate::engine::{LoadedChain, Session};
use crate::hadoop::config::Secrets;
use crate::runtime::jvm::{Admission, DriverEnding, JobWatcher};
use crate::tools::check::driver::{DriverEntry, JobChecker, JobEntry, JobFate};

/// A Java program that has run under a check.
pub struct CheckedProgram {
    pub ending: DriverEnding,
    pub entry: DriverEntry,
}

/// Gives each job to the checker.
struct CheckingWatcher<'a> {
    cli: &'a Cli<'a>,
    checker: &'a JobChecker,
    announce: &'a (dyn Fn(&JobEntry) + Sync),
    seen: Mutex<SeenJobs>,
}

/// What a program has submitted so far.
#[derive(Default)]
struct SeenJobs {
    numbers: Vec<usize>,
    /// The jobs that have not ended. Each is served by one thread from start to end.
    running: HashMap<ThreadId, JobEntry>,
    secrets: Secrets,
    /// Why the journal lacks the end of a job.
    error: Option<Error>,
}

/// Runs a Java program, and tells `announce` of each job that it submits.
pub fn check_program(
    cli: &Cli,
    checker: &JobChecker,
    command: JavaCommand,
    announce: &(dyn Fn(&JobEntry) + Sync),
) -> Result<CheckedProgram> {
    let title = show(&command.words[0]);
    let watcher = CheckingWatcher {
        cli,
        checker,
        announce,
        seen: Mutex::new(SeenJobs {
            secrets: Secrets::of_words(&command.words),
            ..SeenJobs::default()
        }),
    };
    let ending = watch_java(cli, command, &watcher)?;
    let seen = watcher.seen.into_inner();
    if let Some(error) = seen.error {
        return Err(error);
    }
    let mut failure = ending.error.as_ref().map(Finding::of_failure);
    if let Some(finding) = &mut failure {
        finding.rewrite(|text| seen.secrets.mask(text));
    }
    let entry = DriverEntry {
        title,
        jobs: seen.numbers,
        exit_code: ending.exit_code,
        failure,
    };
    Ok(CheckedProgram { ending, entry })
}

impl JobWatcher for CheckingWatcher<'_> {
    fn allows_only_files(&self) -> bool {
        true
    }

    fn found_secrets(&self, secrets: &Secrets) {
        self.cli.console.keep_secret(secrets);
        self.seen.lock().secrets = secrets.clone();
    }

    fn submitted(&self, session: &Session, loaded: &LoadedChain) -> Result<Admission> {
        let mut job = self.checker.enter(loaded)?;
        self.seen.lock().numbers.push(job.label.number);
        (self.announce)(&job);
        self.checker.examine(session, loaded, &mut job)?;
        if job.fate == JobFate::NotRun {
            return Ok(Admission::StopDriver);
        }
        self.seen.lock().running.insert(thread::current().id(), job);
        Ok(Admission::Run)
    }

    fn refused(&self, error: &Error) {
        let mut seen = self.seen.lock();
        let Some(job) = seen.running.remove(&thread::current().id()) else {
            return;
        };
        if let Err(error) = self.checker.refused(Some(job), error, &seen.secrets) {
            seen.error = Some(error);
        }
    }

    fn ended(&self, record: &JobRecord) {
        let mut seen = self.seen.lock();
        let Some(job) = seen.running.remove(&thread::current().id()) else {
            return;
        };
        if let Err(error) = self.checker.ran(job, std::slice::from_ref(record)) {
            seen.error = Some(error);
        }
    }
}
