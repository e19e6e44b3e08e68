//! What an `mr` inside a checked script does around each job.

use std::thread;
use std::time::{Duration, Instant};

use super::watcher::check_program;
use crate::base::error::{Cause, Error, Result};
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::cli::context::Cli;
use crate::cli::launch::{RanChain, stage_and_run};
use crate::cli::route::{JobRequest, Routed};
use crate::cli::verbs::java::JavaCommand;
use crate::hadoop::config::Secrets;
use crate::runtime::jvm::DriverEnding;
use crate::tools::check::driver::{DriverEntry, JobChecker};

const PAUSE: Duration = Duration::from_millis(20);

/// How long a process of a stopped check waits to be ended.
const MAX_WAIT_FOR_END: Duration = Duration::from_secs(10);

/// Does some `work` on jobs, which the outer `mr` waits for and can stop.
pub fn take_part<T>(
    cli: &Cli,
    checker: &JobChecker,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let journal = &checker.journal;
    let attendance = journal.attend()?;
    let watched = journal.clone();
    let cancel = cli.session.cancel.clone();
    thread::spawn(move || {
        while !watched.is_stopped() {
            thread::sleep(PAUSE);
        }
        cancel.cancel();
    });
    let mut outcome = Err(Error::interrupted());
    if !journal.is_stopped() {
        outcome = work();
    }
    drop(attendance);
    if !journal.is_stopped() {
        return outcome;
    }
    // If this process ended now, the script would go on with its next command.
    let start = Instant::now();
    while cli.session.cancel.signal().is_none() && start.elapsed() < MAX_WAIT_FOR_END {
        thread::sleep(PAUSE);
    }
    Err(Error::interrupted())
}

/// Checks and runs a job of `mr`'s own. A Java program is handed back.
pub fn check_and_run(
    cli: &Cli,
    checker: &JobChecker,
    request: JobRequest,
) -> Result<Routed<RanChain>> {
    cli.catch_signals()?;
    let mut secrets = Secrets::of_words(&request.words);
    let mut entry = None;
    let routed = request.route(cli, &cli.session.reporter, |loaded| {
        secrets = loaded.secrets.clone();
        let job = entry.insert(checker.enter(&loaded)?);
        checker.examine(&cli.session, &loaded, job)?;
        stage_and_run(cli, &loaded)
    });
    match (&routed, entry) {
        (Ok(Routed::Own(ran)), Some(job)) => checker.ran(job, &ran.records)?,
        (Ok(Routed::Java(_)), Some(job)) => checker.withdraw(&job)?,
        (Ok(_), None) => {}
        (Err(error), job) => checker.refused(job, error, &secrets)?,
    }
    routed
}

/// Runs a Java program whose jobs are checked, and notes how it has ended.
pub fn check_and_run_java(
    cli: &Cli,
    checker: &JobChecker,
    command: JavaCommand,
) -> Result<DriverEnding> {
    let title = show(&command.words[0]);
    let program = match check_program(cli, checker, command, &|_| {}) {
        Ok(program) => program,
        Err(error) => {
            if error.cause() != Cause::Interrupted {
                checker.journal.add_driver(&DriverEntry {
                    title,
                    jobs: Vec::new(),
                    exit_code: 1,
                    failure: Some(Finding::of_error(Rule::DriverFails, &error)),
                })?;
            }
            return Err(error);
        }
    };
    let is_at_last_job = program.ending.was_stopped && program.ending.error.is_none();
    if is_at_last_job {
        checker.journal.stop()?;
    } else {
        checker.journal.add_driver(&program.entry)?;
    }
    Ok(program.ending)
}
