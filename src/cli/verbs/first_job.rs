//! Runs a Java program as far as its first job, for the verbs that look at a job and do not run it.

use parking_lot::Mutex;

use super::java::{JavaCommand, watch_java};
use crate::base::error::{Error, Result};
use crate::cli::context::Cli;
use crate::engine::{LoadedChain, Session};
use crate::hadoop::config::Secrets;
use crate::runtime::jvm::{Admission, JobWatcher};

/// Whether the job's output format may be asked to check its output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputCheck {
    Always,
    /// Another format's check may connect to a database, or create a table.
    OnlyOfFiles,
}

/// Gives the first job to `take`, and stops the driver.
struct FirstJobTaker<'a, T, F> {
    cli: &'a Cli<'a>,
    output_check: OutputCheck,
    take: F,
    outcome: Mutex<Option<Result<T>>>,
}

impl<T, F> JobWatcher for FirstJobTaker<'_, T, F>
where
    T: Send,
    F: Fn(&Session, &LoadedChain) -> Result<T> + Sync,
{
    fn allows_only_files(&self) -> bool {
        self.output_check == OutputCheck::OnlyOfFiles
    }

    fn found_secrets(&self, secrets: &Secrets) {
        self.cli.console.keep_secret(secrets);
    }

    fn submitted(&self, session: &Session, job: &LoadedChain) -> Result<Admission> {
        // A driver may submit several jobs at once.
        let mut outcome = self.outcome.lock();
        if outcome.is_none() {
            *outcome = Some((self.take)(session, job));
        }
        Ok(Admission::StopDriver)
    }
}

/// Returns what `take` makes of the program's first job. It is an error if there is none.
pub fn take_first_job<T: Send>(
    cli: &Cli,
    command: JavaCommand,
    output_check: OutputCheck,
    take: impl Fn(&Session, &LoadedChain) -> Result<T> + Sync,
) -> Result<T> {
    let taker = FirstJobTaker {
        cli,
        output_check,
        take,
        outcome: Mutex::new(None),
    };
    let ending = watch_java(cli, command, &taker)?;
    match taker.outcome.into_inner() {
        Some(outcome) => outcome,
        None => Err(no_job(ending.exit_code, ending.error)),
    }
}

fn no_job(exit_code: u8, reason: Option<Error>) -> Error {
    let Some(reason) = reason else {
        let message = format!("the program submitted no job, and ended with code {exit_code}");
        return Error::usage(message).advise("give it the arguments that mr run would take");
    };
    let mut error = Error::usage(format!("the program submitted no job: {reason}"));
    for detail in reason.details() {
        error = error.detail(detail);
    }
    for advice in reason.next_steps() {
        error = error.advise(advice);
    }
    error
}
