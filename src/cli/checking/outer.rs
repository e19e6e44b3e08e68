//! Runs a driver under a scratch layer, and gathers what the checks of its jobs have found.

use std::io;
use std::thread;
use std::time::{Duration, Instant};

use super::watcher::check_program;
use crate::base::error::{At, Result};
use crate::base::event::{Event, Reporter};
use crate::cli::context::Cli;
use crate::cli::script::{RunningScript, ScriptContext, command_with_stand_in};
use crate::cli::verbs::java::JavaCommand;
use crate::engine::Session;
use crate::hadoop::storage::{LAYER_VARIABLE, ScratchLayer};
use crate::mapreduce::commit::PendingOutput;
use crate::runtime::process::watchdog::{TOKEN_VARIABLE, Watchdog};
use crate::tools::check::driver::{
    DriverEntry, DriverReport, JobChecker, JobEntry, Journal, verdict,
};
use crate::tools::rerun::private_root;

const PAUSE: Duration = Duration::from_millis(10);

/// How long a stopped script and its jobs may take to clean up.
const MAX_CLEAN_UP: Duration = Duration::from_secs(3);

/// The check of one driver. Dropping it throws away all that the driver's jobs have written.
pub struct DriverCheck<'a> {
    /// The user's context, with a history of its own and without the jobs' messages.
    cli: Cli<'a>,
    checker: JobChecker,
    layer: ScratchLayer,
    root: PendingOutput,
}

impl<'a> DriverCheck<'a> {
    pub fn begin(cli: &Cli<'a>, sample_bytes: u64) -> Result<Self> {
        let root = private_root(&cli.session)?;
        let users_reporter = cli.session.reporter.clone();
        let session = Session {
            home: cli.session.home.with_history(root.folder.join("history")),
            // Warnings become findings. Notes tell of waits, as for Hadoop's jars.
            reporter: Reporter::new(move |event| {
                if let Event::Note(text) = event {
                    users_reporter.emit(Event::Note(text.clone()));
                }
            }),
            ..cli.session.clone()
        };
        Ok(Self {
            cli: Cli {
                session,
                options: cli.options.clone(),
                console: cli.console,
                script: None,
            },
            checker: JobChecker {
                journal: Journal::create(root.folder.join("journal"))?,
                sample_bytes,
            },
            layer: ScratchLayer::new(root.folder.join("layer"), cli.namespace()?.layer.as_ref()),
            root,
        })
    }

    pub fn of_java(self, mut command: JavaCommand) -> Result<DriverReport> {
        command.namespace.layer = Some(self.layer.clone());
        let program = check_program(&self.cli, &self.checker, command, &|job| self.announce(job))?;
        if program.ending.was_stopped
            && let Some(error) = program.ending.error
        {
            return Err(error);
        }
        verdict(&self.checker.journal, program.entry)
    }

    pub fn of_script(self, words: &[String]) -> Result<DriverReport> {
        let session = &self.cli.session;
        let journal = &self.checker.journal;
        let mut context = ScriptContext::new(&self.root.folder, words, &self.cli.options)?;
        context.checker = Some(self.checker.clone());
        context.history = Some(session.home.staging());
        self.cli.catch_signals()?;
        let watchdog = Watchdog::start().at("start", "/bin/sh")?;
        let mut command = command_with_stand_in(&context, words, &session.name)?;
        command
            .env(LAYER_VARIABLE, self.layer.root())
            .env(TOKEN_VARIABLE, &watchdog.token)
            .stdout(io::stderr());

        let mut script = RunningScript::start(command)?;
        let exit_code = self.follow(&mut script)?;
        journal.stop()?;
        self.await_clean_up(&mut script)?;
        drop(script);
        // This ends whatever else the script has started.
        drop(watchdog);
        session.cancel.check()?;

        let entry = DriverEntry {
            title: "the script".to_owned(),
            jobs: journal.jobs()?.iter().map(|job| job.label.number).collect(),
            exit_code: exit_code.unwrap_or(1),
            failure: None,
        };
        verdict(journal, entry)
    }

    /// Announces the script's jobs until it and they have ended, or the check is stopped. Returns
    /// the script's exit code if it has one.
    fn follow(&self, script: &mut RunningScript) -> Result<Option<u8>> {
        let journal = &self.checker.journal;
        let mut announced = 0;
        loop {
            let exit_code = script.poll()?;
            let has_ended = exit_code.is_some() && !journal.is_attended();
            while let Some(job) = journal.job(announced + 1) {
                self.announce(&job);
                announced += 1;
            }
            if has_ended || journal.is_stopped() || self.cli.session.cancel.check().is_err() {
                return Ok(exit_code);
            }
            if exit_code.is_some() {
                thread::sleep(PAUSE);
            }
        }
    }

    /// Waits until the jobs have stopped. After a signal, the script may clean up too.
    fn await_clean_up(&self, script: &mut RunningScript) -> Result<()> {
        let is_signalled = self.cli.session.cancel.signal().is_some();
        let start = Instant::now();
        while start.elapsed() < MAX_CLEAN_UP {
            let script_is_busy = is_signalled && script.poll()?.is_none();
            if !script_is_busy && !self.checker.journal.is_attended() {
                break;
            }
            thread::sleep(PAUSE);
        }
        Ok(())
    }

    fn announce(&self, job: &JobEntry) {
        if self.cli.options.quiet {
            return;
        }
        let line = match job.repeats {
            Some(number) => format!("running {}, which repeats job {number}", job.label),
            None => format!("checking {}", job.label),
        };
        self.cli.console.err(line);
    }
}
