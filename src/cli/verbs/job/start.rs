//! `mr job start`: runs a job that `mr stage` has staged.

use crate::base::error::Result;
use crate::cli::context::Cli;
use crate::cli::launch::{conclude, tell_staging};
use crate::cli::render::job_document;
use crate::cli::verbs::past_job::restore_job;
use crate::engine::history::{JobRecord, State};
use crate::engine::run_chain;
use crate::engine::stage::StagedJob;
use crate::runtime::jvm::ClassVersion;

/// A job runs only once. Like Hadoop's tracker, this answers a second start with the job's state.
pub fn start(cli: &Cli, id: Option<&str>) -> Result<u8> {
    let session = &cli.session;
    let mut folder = session
        .home
        .find(id, |record| record.state == State::Staged)
        .or_else(|_| session.home.find(id, |_| true))?;
    // Our own claim makes a job whose process has died look alive, so we also read it beforehand.
    let before_claim = folder.record()?;
    let is_claimed = folder.claim();
    if is_claimed && before_claim.state != State::Staged {
        return Ok(report_started_before(cli, &before_claim));
    }
    let record = folder.record()?;
    if !is_claimed || record.state != State::Staged {
        return Ok(report_started_before(cli, &record));
    }

    let loaded = restore_job(cli, &folder, ClassVersion::Staged, &session.reporter)?;
    let step = session.step(&loaded, loaded.invocation.step)?;
    let staged = StagedJob::restore(step, folder, record)?;
    let records = run_chain(session, staged, |report| tell_staging(cli, report))?;
    Ok(conclude(cli, &records))
}

/// Returns the exit code, which is 1 if the job failed or was killed.
fn report_started_before(cli: &Cli, record: &JobRecord) -> u8 {
    let state = record.state.name();
    let text = format!("{} was started before; its state is {state}", record.id);
    cli.answer(job_document(record), text);
    u8::from(matches!(record.state, State::Failed | State::Killed))
}
