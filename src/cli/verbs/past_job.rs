//! Sets up a stored job, so that `mr job start`, `mr replay` and `mr trace` can run its tasks.

use super::java::{java_session, launch_of};
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::way_in;
use crate::cli::context::Cli;
use crate::engine::history::JobFolder;
use crate::engine::schedule::JobRun;
use crate::engine::stage::split_files;
use crate::engine::{ChainStep, LoadedChain, read_stored};
use crate::hadoop::config::Config;
use crate::runtime::jvm::{self, ClassVersion, JavaStudy};
use crate::tools::rerun::{Sandbox, TaskFiling};

/// The chain of the job in `folder`, with the options of this command added to its own.
pub fn restore_job(
    cli: &Cli,
    folder: &JobFolder,
    version: ClassVersion,
    reporter: &Reporter,
) -> Result<LoadedChain> {
    cli.catch_signals()?;
    let (mut invocation, config) = read_stored(&folder.path)?;
    invocation.overwrite |= cli.options.overwrite;
    invocation.no_sync |= cli.options.no_sync;
    invocation.isolate |= cli.options.isolate;
    let loaded = if invocation.is_java {
        let facts = invocation.java.as_ref();
        let hadoop_version = facts.and_then(|facts| facts.hadoop_version.as_deref());
        let toolchain = jvm::prepare(&cli.session, hadoop_version)?;
        let session = java_session(cli);
        let launch = launch_of(cli, &session, toolchain, invocation, Config::new());
        jvm::restore(&session, launch, config, &folder.path, version)?
    } else {
        LoadedChain::restore(cli.session.programs, invocation, config, reporter)?
    };
    cli.console.keep_secret(&loaded.secrets);
    Ok(loaded)
}

/// Restores the job in `folder` and gives it to `work`. With `staged`, its tasks see the shipped
/// files as they were staged.
pub fn with_past_job<T>(
    cli: &Cli,
    folder: &JobFolder,
    staged: bool,
    work: impl FnOnce(&ChainStep, &mut JobRun) -> Result<T>,
) -> Result<T> {
    if folder.record()?.cluster.is_some() {
        let error = Error::new(Cause::Refused, format!("{} ran on a cluster", folder.id));
        return Err(error.advise(format!(
            "run it here with {}, and replay that",
            way_in::command("run")
        )));
    }
    let session = &cli.session;
    let version = if staged {
        ClassVersion::Staged
    } else {
        ClassVersion::Current
    };
    let loaded = restore_job(cli, folder, version, &Reporter::muted())?;
    let mut step = session.step(&loaded, loaded.invocation.step)?;
    let splits = split_files::read(&folder.path, step.namespace())?;
    let sandbox = if staged {
        Sandbox::new(session, &step, TaskFiling::Staged(&folder.path))?
    } else {
        Sandbox::new(session, &step, TaskFiling::AsRun)
            .map_err(|error| error.advise("--staged uses the copies that the job ran with"))?
    };
    JavaStudy::prepare(&mut step.job);
    if let Some(study) = JavaStudy::of(&step.job) {
        study.warn_of_statics(&step.reporter);
    }
    let mut context = step.context(folder.id, sandbox.dirs.clone());
    context.may_fork_children = true;
    let mut run = JobRun::new(&step.job, &splits, context, &session.resources);
    work(&step, &mut run)
}
