//! Makes a stored Java job ready to run again. Its driver's `main` is never called.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::driver::{Launch, jvm_options};
use super::hosts::DriverJvm;
use super::job::JavaJob;
use super::program::JavaProgram;
use super::submission::JavaSubmission;
use super::task::spec_of;
use crate::base::error::{Cause, Error, Result};
use crate::base::os_text::to_text;
use crate::engine::stage::{JOB_JAR, split_files};
use crate::engine::{Chain, JavaFacts, LoadedChain, Session};
use crate::hadoop::config::{Config, keys};

/// Which version of the user's classes a stored job is to run with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClassVersion {
    /// The jar or the sources as they are now, so that a fix can be tried.
    Current,
    Staged,
}

/// The job in `folder`, whose `job.xml` has given `launch.invocation` and `config`.
pub fn restore(
    session: &Session,
    launch: Launch,
    mut config: Config,
    folder: &Path,
    version: ClassVersion,
) -> Result<LoadedChain> {
    let invocation = &launch.invocation;
    let facts = invocation.java.as_ref().ok_or_else(stored_too_little)?;
    let program = JavaProgram::of_facts(facts, staged_jar(folder, version), &launch.toolchain)?;
    use_program_as_job_jar(facts, &program, version, &mut config);
    if version == ClassVersion::Current {
        for [name, value] in &facts.cache_lists {
            config.set(name, value);
        }
    }
    let splits = split_files::read(folder, &invocation.namespace)?;
    let submission = JavaSubmission::restore(facts, &config, &invocation.shipped, splits);

    let driver = DriverJvm {
        options: jvm_options(session, &launch, false)?,
        host: None,
        program,
        is_isolated: invocation.isolate,
        stdout: launch.stdout,
    };
    let job = JavaJob::new(submission, Arc::new(driver))?;
    let chain = Chain::of(spec_of(job));
    Ok(LoadedChain::assemble(launch.invocation, config, chain))
}

fn staged_jar(folder: &Path, version: ClassVersion) -> Option<PathBuf> {
    let jar = folder.join(JOB_JAR);
    let is_wanted = version == ClassVersion::Staged && jar.is_file();
    if is_wanted { Some(jar) } else { None }
}

/// The stored setting names the staged copy, which an isolated task would otherwise get.
fn use_program_as_job_jar(
    facts: &JavaFacts,
    program: &JavaProgram,
    version: ClassVersion,
    config: &mut Config,
) {
    if version == ClassVersion::Current
        && facts.ships_own_jar
        && let Some(jar) = &program.jar
    {
        config.set(keys::JOB_JAR, format!("file:{}", to_text(jar)));
    }
}

fn stored_too_little() -> Error {
    let message = "the release that ran this Java job did not store where its classes are";
    Error::new(Cause::Unsupported, message).advise("run the job again, and use the new one")
}
