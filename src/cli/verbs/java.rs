//! Runs a Java program, for `mr run`, `mr jar` and the stand-in's `hadoop jar`.

use std::env;
use std::io;
use std::process::Stdio;

use serde_json::json;

use crate::base::error::{Cause, Error, Result};
use crate::base::memory::Resources;
use crate::base::os_text::to_text;
use crate::base::units::MIB;
use crate::cli::context::Cli;
use crate::cli::launch::{tell_ending, tell_staging};
use crate::cli::render::job_document;
use crate::engine::history::JobRecord;
use crate::engine::stage::StagingReport;
use crate::engine::{Driver, Invocation, JavaFacts, Session};
use crate::hadoop::config::{Config, Secrets};
use crate::hadoop::storage::Namespace;
use crate::runtime::jvm::setup::Toolchain;
use crate::runtime::jvm::{self, DriverEnding, JavaProgram, JobWatcher, Launch};

/// The bridge and Hadoop's classes need this much, whatever `--memory` says.
const MIN_HEAP_BYTES: usize = 128 * MIB;

/// Where a Java program's classes come from.
#[derive(Clone, Copy)]
pub enum JavaOrigin {
    /// The first words are a jar or sources.
    User,
    /// The first word is a program of Hadoop's examples jar.
    Examples,
    /// The first word is `streaming`.
    Streaming,
    /// The first word is a class of Hadoop's, or one in `HADOOP_CLASSPATH`.
    Hadoop,
}

/// A Java program with its words, and the place where it is to run.
pub struct JavaCommand {
    pub origin: JavaOrigin,
    pub words: Vec<String>,
    pub namespace: Namespace,
    pub site: Config,
}

/// Who tells the user how each job has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Narration {
    Own,
    /// Hadoop's client log does, so `mr`'s own lines would repeat it.
    ClientLog,
}

/// Tells the user of each job.
struct Teller<'a> {
    cli: &'a Cli<'a>,
    narration: Narration,
}

impl JobWatcher for Teller<'_> {
    fn found_secrets(&self, secrets: &Secrets) {
        self.cli.console.keep_secret(secrets);
    }

    fn staged(&self, report: &StagingReport) {
        tell_staging(self.cli, report);
    }

    fn ended(&self, record: &JobRecord) {
        // A signal ends the whole command, which then says so once.
        let is_signalled = self.cli.session.cancel.signal().is_some();
        if self.narration == Narration::Own && !is_signalled {
            tell_ending(self.cli, record, true);
        }
    }
}

/// Returns the program's own exit code.
pub fn run_java(cli: &Cli, command: JavaCommand, narration: Narration) -> Result<u8> {
    let teller = Teller { cli, narration };
    let ending = watch_java(cli, command, &teller)?;
    Ok(tell_program_end(cli, &ending))
}

/// Prints what is left to say of a program that has ended, and returns its exit code.
pub fn tell_program_end(cli: &Cli, ending: &DriverEnding) -> u8 {
    if cli.options.json {
        print_driver_document(
            cli,
            &ending.records,
            ending.exit_code,
            ending.error.as_ref(),
        );
    }
    if let Some(error) = &ending.error {
        cli.console.explain(error);
    }
    ending.exit_code
}

/// Runs the program, and lets `watcher` decide on each of its jobs.
pub fn watch_java(
    cli: &Cli,
    command: JavaCommand,
    watcher: &dyn JobWatcher,
) -> Result<DriverEnding> {
    if matches!(command.origin, JavaOrigin::User) {
        JavaProgram::check_files(&command.words)?;
    }
    cli.catch_signals()?;
    let toolchain = jvm::prepare(&cli.session, cli.options.hadoop.as_deref())?;
    let program = find_program(cli, &command, &toolchain)?;

    let session = java_session(cli);
    let mut invocation = Invocation {
        is_java: true,
        java: Some(JavaFacts {
            hadoop_version: cli.options.hadoop.clone(),
            ..JavaFacts::default()
        }),
        ..cli.invocation(command.words, command.namespace)
    };
    if invocation.driver.is_none() && !matches!(command.origin, JavaOrigin::Streaming) {
        invocation.driver = Some(Driver::in_process(&invocation.words));
    }
    let mut launch = launch_of(cli, &session, toolchain, invocation, command.site);
    // A script may read what its Java program prints, whether or not it is being checked.
    if watcher.allows_only_files() && cli.checker().is_none() {
        launch.stdout = to_stderr;
    }
    jvm::run_driver(&session, &program, &launch, watcher)
}

/// The JVM and the shuffle share a budget that the user has given.
pub fn java_session<'a>(cli: &Cli<'a>) -> Session<'a> {
    let memory = match cli.options.memory {
        Some(budget) => budget / 2,
        None => cli.session.resources.memory,
    };
    Session {
        resources: Resources::new(cli.options.threads, Some(memory)),
        ..cli.session.clone()
    }
}

pub fn launch_of(
    cli: &Cli,
    session: &Session,
    toolchain: Toolchain,
    invocation: Invocation,
    site: Config,
) -> Launch {
    Launch {
        toolchain,
        invocation,
        site,
        reducers: cli.options.reducers,
        heap_bytes: session.resources.memory.max(MIN_HEAP_BYTES),
        stdout: if cli.options.json {
            to_stderr
        } else {
            Stdio::inherit
        },
        new_archive: None,
    }
}

fn to_stderr() -> Stdio {
    io::stderr().into()
}

fn find_program(cli: &Cli, command: &JavaCommand, toolchain: &Toolchain) -> Result<JavaProgram> {
    let reporter = &cli.session.reporter;
    let words = &command.words;
    match command.origin {
        JavaOrigin::User => JavaProgram::of_words(words, toolchain, reporter),
        JavaOrigin::Examples => {
            let jar = toolchain.examples_jar(reporter)?;
            JavaProgram::of_jar(&jar, words, toolchain, reporter)
        }
        JavaOrigin::Streaming => {
            let jar = toolchain.streaming_jar(reporter)?;
            JavaProgram::of_jar(&jar, &words[1..], toolchain, reporter)
        }
        JavaOrigin::Hadoop => JavaProgram::of_any_class(words, toolchain, reporter),
    }
}

/// The document is the last job's, as for a chain, with the program's exit code.
pub fn print_driver_document(
    cli: &Cli,
    records: &[JobRecord],
    exit_code: u8,
    error: Option<&Error>,
) {
    let mut document = json!({ "earlier_jobs": [] });
    if let Some((last, earlier)) = records.split_last() {
        document = job_document(last);
        document["earlier_jobs"] = earlier.iter().map(job_document).collect();
    }
    document["exit_code"] = json!(exit_code);
    if let Some(error) = error {
        document["error"] = json!(error);
    }
    cli.console.document(document);
}

/// `mr classpath`: prints the jars that a job is compiled against.
pub fn classpath(cli: &Cli) -> Result<u8> {
    let version = cli.options.hadoop.as_deref();
    let toolchain = Toolchain::prepare(version, &cli.session.reporter)?;
    // The first is the bridge, which is no part of Hadoop.
    let joined = env::join_paths(&toolchain.class_path[1..])
        .map_err(|error| Error::new(Cause::Io, format!("cannot list Hadoop's jars: {error}")))?;
    cli.console.out(to_text(joined));
    Ok(0)
}
