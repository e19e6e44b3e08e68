//! Runs a Java program's `main`, and serves it until its JVM ends.

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::{self, Scope};

use super::exception::Exception;
use super::hosts::{DriverJvm, TaskHost};
use super::process::{Jvm, JvmNews, JvmOptions, JvmWork};
use super::program::JavaProgram;
use super::service::{JobLedger, JobService, JobWatcher};
use super::setup::Toolchain;
use super::wire::Connection;
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;
use crate::base::parallel::guarded;
use crate::base::units::MIB;
use crate::base::way_in::{self, OptionStep};
use crate::engine::history::JobRecord;
use crate::engine::{Invocation, Session};
use crate::hadoop::config::{Config, keys, xml};
use crate::hadoop::storage::Namespace;
use crate::hadoop::{cache, storage};

/// The block size of a default cluster.
const CLUSTER_BLOCK_BYTES: u64 = 128 * MIB as u64;

/// Tells `PrivateHdfs.java` that `--block-size` outranks the block sizes of the files.
const ONE_BLOCK_SIZE: &str = "mr.blocksize.given";

/// How a Java program is to be run.
pub struct Launch {
    pub toolchain: Toolchain,
    /// What each of its jobs is recorded as, with `mr`'s options.
    pub invocation: Invocation,
    /// The settings of the user's site files.
    pub site: Config,
    pub reducers: Option<u32>,
    pub heap_bytes: usize,
    /// Gives the program's standard output.
    pub stdout: fn() -> Stdio,
    /// Where the JVM is to write a class-data archive, instead of reading one.
    pub new_archive: Option<PathBuf>,
}

/// How a Java program has ended.
pub struct DriverEnding {
    pub exit_code: u8,
    /// Why it did not end by its own choice. The errors of its jobs are in their records.
    pub error: Option<Error>,
    /// Whether the watcher has ended it at a submission.
    pub was_stopped: bool,
    pub records: Vec<JobRecord>,
}

pub fn run_driver(
    session: &Session,
    program: &JavaProgram,
    launch: &Launch,
    watcher: &dyn JobWatcher,
) -> Result<DriverEnding> {
    // A Java task may open any name, and must not find a killed job's file under it.
    cache::remove_dead_links(&launch.invocation.namespace.working_folder);
    let options = jvm_options(session, launch, watcher.allows_only_files())?;
    let mut words = vec![program.main_class.clone()];
    words.extend_from_slice(&program.arguments);
    let work = JvmWork {
        class_path: &program.class_path,
        words: &words,
        folder: &launch.invocation.namespace.working_folder,
        stdin: Stdio::inherit(),
        stdout: (launch.stdout)(),
    };
    let mut jvm = Jvm::start(&options, work)?;
    let lifeline = jvm.await_lifeline(&session.cancel)?;
    let service = JobService {
        session,
        invocation: &launch.invocation,
        reducers: launch.reducers,
        driver: Arc::new(DriverJvm {
            options,
            host: Some(TaskHost::new(jvm.task_socket())),
            program: program.clone(),
            is_isolated: launch.invocation.isolate,
            stdout: launch.stdout,
        }),
        watcher,
        ledger: Default::default(),
    };
    let thrown = thread::scope(|scope| {
        let served = serve(scope, &service, &jvm, lifeline);
        if served.is_err() || service.ledger.lock().stop.is_some() {
            // The jobs' threads end once their JVM has.
            jvm.kill();
        }
        served
    })?;
    let status = jvm.wait()?;
    session.cancel.check()?;
    let mut ending = ending(status, thrown, service.ledger.into_inner());
    let namespace = &launch.invocation.namespace;
    ending.error = ending
        .error
        .map(|error| with_local_input(error, program, namespace));
    Ok(ending)
}

/// If an input is missing from HDFS, an argument that names a local file is probably the one.
fn with_local_input(error: Error, program: &JavaProgram, namespace: &Namespace) -> Error {
    if error.cause() != Cause::MissingInput {
        return error;
    }
    let mut arguments = program.arguments.iter();
    match arguments.find(|word| storage::is_only_local(word, namespace)) {
        Some(path) => error.advise(way_in::reach_local_path(path)),
        None => error,
    }
}

/// Answers the JVM until it ends. Returns the exception that `main` has thrown, if it has.
fn serve<'s>(
    scope: &'s Scope<'s, '_>,
    service: &'s JobService,
    jvm: &Jvm,
    mut lifeline: Connection,
) -> Result<Option<Exception>> {
    let cancel = &service.session.cancel;
    let mut thrown = None;
    loop {
        cancel.check()?;
        if service.ledger.lock().stop.is_some() {
            return Ok(None);
        }
        match jvm.await_news(Some(&lifeline))? {
            JvmNews::Connected(connection) => {
                // A failure here closes the connection, which the driver sees as an exception.
                scope.spawn(move || guarded(|| service.answer(connection)));
            }
            JvmNews::Lifeline => match lifeline.receive(cancel) {
                Ok(_) => thrown = Some(Exception::read(lifeline.fields())?),
                Err(error) if error.how() == Some(&How::JvmEnded) => return Ok(thrown),
                Err(error) => return Err(error),
            },
            JvmNews::Nothing => {}
        }
    }
}

fn ending(status: ExitStatus, thrown: Option<Exception>, ledger: JobLedger) -> DriverEnding {
    if let Some(stop) = ledger.stop {
        return DriverEnding {
            exit_code: u8::from(stop.error.is_some()),
            error: stop.error,
            was_stopped: true,
            records: ledger.records,
        };
    }
    let mut exit_code = status.code().unwrap_or(1) as u8;
    let mut error = match thrown {
        Some(exception) if exception.is_refusal() => ledger.refusal,
        Some(exception) => Some(exception.into_driver_error()),
        None => None,
    };
    if let Some(signal) = status.signal() {
        let message = format!("the JVM was killed by signal {signal}");
        let advice = if signal == libc::SIGKILL {
            String::from(OptionStep {
                action: "memory may have run out: lower",
                option: "memory",
                rest: "",
                otherwise: "close other programs",
            })
        } else {
            "if it crashed, it has left a file hs_err_pid*.log that says where".to_owned()
        };
        error = Some(Error::new(Cause::TaskFailed, message).advise(advice));
    }
    // A job that was cut off must not pass for a success, whatever code the JVM ended with.
    let errors = ledger.records.iter().flat_map(|record| &record.error);
    if errors
        .map(Error::how)
        .any(|how| how == Some(&How::JvmEnded))
    {
        exit_code = exit_code.max(1);
    }
    DriverEnding {
        exit_code,
        error,
        was_stopped: false,
        records: ledger.records,
    }
}

pub(super) fn jvm_options(
    session: &Session,
    launch: &Launch,
    files_only: bool,
) -> Result<JvmOptions> {
    let model = launch.invocation.model;
    // Hadoop's local mode replaces every job's hint with 1.
    let maps_hint = match model.maps {
        None if !model.cluster => Some(1),
        maps => maps,
    };
    let hdfs_root = session.home.hdfs();
    let namespace = &launch.invocation.namespace;
    // If it cannot be made, a program that uses it will say so.
    if let Ok(folder) = namespace.for_writing(&hdfs_root, storage::WriteIntent::Entry) {
        let _ = storage::private_folder(&folder);
    }
    Ok(JvmOptions {
        toolchain: launch.toolchain.clone(),
        heap_bytes: launch.heap_bytes,
        hdfs_root,
        layer: namespace.layer.clone(),
        site_xml: xml::to_xml(&site_settings(launch)?),
        maps_hint,
        overwrite: launch.invocation.overwrite,
        files_only,
        new_archive: launch.new_archive.clone(),
        debugger: None,
    })
}

/// Half of all drivers never read `-D`, so `mr`'s options reach them as a site file.
fn site_settings(launch: &Launch) -> Result<Config> {
    let mut site = launch.site.clone();
    let invocation = &launch.invocation;
    if !invocation.namespace.bare_is_hdfs || site.has_local_default_fs()? {
        site.set(keys::DEFAULT_FS, "file:///");
    } else if !site.text(keys::DEFAULT_FS, "")?.starts_with("hdfs://") {
        site.set(keys::DEFAULT_FS, "hdfs:///");
    }
    if let Some(reducers) = launch.reducers {
        site.set(keys::REDUCES, reducers);
    }
    if let Some(bytes) = invocation.model.block_size {
        site.set(keys::LOCAL_BLOCK_SIZE, bytes);
        site.set(ONE_BLOCK_SIZE, true);
    } else if invocation.model.cluster {
        site.set(keys::LOCAL_BLOCK_SIZE, CLUSTER_BLOCK_BYTES);
    }
    Ok(site.without_defaults())
}
