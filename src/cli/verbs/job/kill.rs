//! `mr job kill`: stops a running job, or gives up a staged one.

use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show;
use crate::base::way_in;
use crate::cli::context::Cli;
use crate::cli::render::job_document;
use crate::engine::history::{JobFolder, JobRecord, State, now};
use crate::hadoop::storage::host_name;
use crate::tools::cluster;

const MAX_WAIT_FOR_STOP: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub fn kill(cli: &Cli, id: Option<&str>) -> Result<()> {
    let may_run = |record: &JobRecord| matches!(record.state, State::Running | State::Detached);
    let folder = match cli.session.home.find(id, may_run) {
        Err(_) if id.is_none() => {
            let error = Error::new(Cause::Refused, "no job is running");
            return Err(error.advise("to give up a staged one, name it"));
        }
        found => found?,
    };
    let record = end_job(cli, folder)?;
    let text = match record.state {
        State::Killed => format!("{} is now killed", record.id),
        other => format!("{} has already {}", record.id, other.name()),
    };
    cli.answer(job_document(&record), text);
    Ok(())
}

/// Returns the job's record once it has ended, which need not be by this kill. It fails if the job
/// may still be running.
pub fn end_job(cli: &Cli, mut folder: JobFolder) -> Result<JobRecord> {
    let record = folder.record()?;
    if record.state == State::Running {
        stop_process(&folder, &record)?;
    } else if record.state == State::Staged {
        // Another process may have started the job just before our claim.
        if folder.claim() && folder.record()?.state == State::Staged {
            folder.save(&JobRecord {
                state: State::Killed,
                finished: Some(now()),
                ..record
            })?;
        }
    }
    if folder.record()?.state == State::Detached {
        cluster::kill_detached(&folder, &cli.session.reporter)?;
    }
    folder.record()
}

/// Asks the process of a running job to stop, and waits for it.
fn stop_process(folder: &JobFolder, record: &JobRecord) -> Result<()> {
    if record.host != host_name() {
        let message = format!("{} runs on {}", record.id, show(&record.host));
        return Err(Error::new(Cause::Refused, message).advise("kill it there"));
    }
    // The folder's lock proves that the process id is still the job's.
    if let Some(pid) = Pid::from_raw(record.pid as i32)
        && folder.is_live()
    {
        kill_process(pid, Signal::TERM).at("signal the process of", record.id.to_string())?;
    }
    let start = Instant::now();
    while folder.is_live() {
        if start.elapsed() > MAX_WAIT_FOR_STOP {
            let message = format!("{} was asked to stop, and still runs", record.id);
            let error = Error::new(Cause::Refused, message);
            return Err(error.advise(format!(
                "{} shows when it has ended",
                way_in::command("job list")
            )));
        }
        thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}
