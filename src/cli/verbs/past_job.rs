//! Sets up a past job so that `mr replay` and `mr trace` can run its tasks again.

use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::cli::context::Cli;
use crate::engine::history::JobFolder;
use crate::engine::schedule::JobRun;
use crate::engine::stage::split_files;
use crate::engine::{ChainStep, LoadedChain};
use crate::tools::rerun::{Sandbox, TaskFiling};

/// Restores the job in `folder` and gives it to `work`. With `staged`, its tasks see the shipped
/// files as they were staged.
pub fn with_past_job<T>(
    cli: &Cli,
    folder: &JobFolder,
    staged: bool,
    work: impl FnOnce(&ChainStep, &JobRun) -> Result<T>,
) -> Result<T> {
    if folder.record()?.cluster.is_some() {
        let error = Error::new(Cause::Refused, format!("{} ran on a cluster", folder.id));
        return Err(error.advise("run it here with mr run, and replay that"));
    }
    let session = &cli.session;
    let mut loaded = LoadedChain::restore(session.programs, &folder.path, &Reporter::muted())?;
    loaded.invocation.isolate |= cli.options.isolate;
    cli.console.keep_secret(&loaded.secrets);
    cli.catch_signals()?;
    let step = session.step(&loaded, loaded.invocation.step)?;
    let splits = split_files::read(&folder.path, step.namespace())?;
    let sandbox = if staged {
        Sandbox::new(session, &step, TaskFiling::Staged(&folder.path))?
    } else {
        Sandbox::new(session, &step, TaskFiling::AsRun)
            .map_err(|error| error.advise("--staged uses the copies that the job ran with"))?
    };
    let context = step.context(folder.id, sandbox.dirs.clone());
    let run = JobRun::new(&step.job, &splits, context, &session.resources);
    work(&step, &run)
}
