//! Finds out what became of a job once its client has ended, and why. The job can outlive the
//! client.

use std::path::Path;
use std::process::ExitStatus;

use super::client_log::{ClientLog, FailedAttempt, Stage};
use super::plan::SubmitPlan;
use super::{detached, task_logs};
use crate::base::error::{Cause, Error, Result};
use crate::base::id::TaskId;
use crate::base::shell_quote::posix_word;
use crate::engine::history::{JobFolder, State};
use crate::engine::{LoadedChain, Session};
use crate::hadoop::storage;
use crate::mapreduce::task::{log_file, tail_lines};

/// What a node says of a program that was built for another system.
const SIGNS_OF_FOREIGN_BINARY: [&str; 3] = ["GLIBC_", "Exec format error", "cannot execute binary"];

/// The state of a job that `mr` has stopped following, and what went wrong, if anything did.
pub struct ClusterEnding {
    pub state: State,
    pub error: Option<Error>,
}

impl ClusterEnding {
    fn well(state: State) -> Self {
        Self { state, error: None }
    }

    fn badly(state: State, error: Error) -> Self {
        Self {
            state,
            error: Some(error),
        }
    }
}

/// A job of Hadoop's local mode runs inside the client, and ends with it.
fn is_local(id: &str) -> bool {
    id.starts_with("job_local")
}

/// An error that gives the cluster's reason, and then the client's last words.
fn with_reason(cause: Cause, what: &str, log: &ClientLog) -> Error {
    let mut error = match log.reason.first() {
        Some(reason) => Error::new(cause, format!("{what}: {reason}")),
        None => Error::new(cause, what),
    };
    for line in log.reason.iter().skip(1).chain(log.last_lines()) {
        error = error.detail(line);
    }
    error
}

/// What it takes to find out how a submitted job ended.
pub struct Inquiry<'a> {
    pub loaded: &'a LoadedChain,
    pub plan: &'a SubmitPlan,
    pub session: &'a Session<'a>,
    /// Whether the job is a jar, which may start any number of jobs.
    pub is_jar: bool,
}

impl Inquiry<'_> {
    pub(super) fn ending(
        &self,
        status: Result<ExitStatus>,
        log: &ClientLog,
        folder: &JobFolder,
    ) -> ClusterEnding {
        let client_succeeded = match status {
            Ok(status) => status.success(),
            Err(error) if error.cause() == Cause::Interrupted => return self.stop(log, folder),
            Err(error) => return ClusterEnding::badly(State::Failed, error),
        };
        match self.state_after_client(client_succeeded, log) {
            State::Succeeded if client_succeeded => ClusterEnding::well(State::Succeeded),
            State::Succeeded => {
                let what = "the job succeeded on the cluster, but Hadoop's client then failed";
                ClusterEnding::badly(State::Failed, with_reason(Cause::Refused, what, log))
            }
            State::Killed => ClusterEnding::badly(
                State::Killed,
                with_reason(Cause::Interrupted, "the job was killed on the cluster", log),
            ),
            State::Failed => ClusterEnding::badly(State::Failed, self.failure(log, folder)),
            _ if client_succeeded => ClusterEnding::well(State::Detached),
            _ => {
                let what = "Hadoop's client failed, and the job may still run on the cluster";
                self.left_running(with_reason(Cause::Refused, what, log), folder)
            }
        }
    }

    /// Goes by the client's log where that settles it, and asks the cluster where it does not.
    fn state_after_client(&self, client_succeeded: bool, log: &ClientLog) -> State {
        if let Some(state) = log.ending {
            return state;
        }
        if client_succeeded && self.plan.in_background {
            return State::Detached;
        }
        let is_in_doubt = if client_succeeded {
            // A jar may submit its job and leave.
            self.is_jar && log.stage == Stage::Accepted
        } else {
            log.stage >= Stage::Accepted
        };
        match &log.job.id {
            Some(id) if is_in_doubt && !is_local(id) => {
                self.plan.cluster.state_of(id).unwrap_or(State::Detached)
            }
            _ if client_succeeded => State::Succeeded,
            _ => State::Failed,
        }
    }

    /// Kills on the cluster what the client had started before a signal ended it.
    fn stop(&self, log: &ClientLog, folder: &JobFolder) -> ClusterEnding {
        if log.job.id.is_none() {
            return ClusterEnding::badly(
                State::Detached,
                detached::unnamed(&self.plan.cluster, &self.loaded.secrets),
            );
        }
        let mut state = log.ending.unwrap_or(State::Killed);
        let mut failure = None;
        for id in log.open_jobs.iter().filter(|id| !is_local(id)) {
            match self.plan.cluster.kill(id) {
                Ok(ended) => state = ended,
                Err(refusal) => failure = Some(detached::may_still_run(id, &refusal)),
            }
        }
        if let Some(error) = failure {
            return self.left_running(error, folder);
        }
        match state {
            // A jar may have had more to do.
            State::Succeeded if !self.is_jar => ClusterEnding::well(state),
            State::Failed => ClusterEnding::badly(state, self.failure(log, folder)),
            _ => ClusterEnding::badly(State::Killed, Error::interrupted()),
        }
    }

    fn left_running(&self, error: Error, folder: &JobFolder) -> ClusterEnding {
        let advice = format!(
            "to end it, run {} job kill {}",
            self.session.name, folder.id
        );
        ClusterEnding::badly(State::Detached, error.advise(advice))
    }

    /// Says why the job failed.
    fn failure(&self, log: &ClientLog, folder: &JobFolder) -> Error {
        // An attempt that failed may have been tried again, and the job have failed for another
        // reason.
        if let Some(attempt) = &log.failed_attempt
            && (log.blames_task || log.reason.is_empty())
        {
            return self.task_failure(attempt, log, folder);
        }
        let error = with_reason(Cause::Refused, "Hadoop did not complete the job", log);
        let inputs = &self.loaded.chain.jobs[0].inputs;
        let input_is_here =
            self.plan.uploads.is_empty() && inputs.iter().all(|input| Path::new(input).exists());
        if input_is_here && log.last_lines().any(|line| line.contains("does not exist")) {
            return error.advise("the paths are the cluster's; --upload sends your local input");
        }
        error
    }

    /// The error of a failed task, with its stderr, which also goes into the history.
    fn task_failure(&self, attempt: &FailedAttempt, log: &ClientLog, folder: &JobFolder) -> Error {
        let task = TaskId::parse(&attempt.id).unwrap_or(TaskId::map(0));
        let reason = attempt
            .reason
            .as_deref()
            .unwrap_or("the client gives no reason");
        let message = format!("{} failed on the cluster: {reason}", attempt.id);
        let mut error = Error::new(Cause::TaskFailed, message).in_task(task);
        for line in &log.reason {
            error = error.detail(line);
        }

        let job_id = log.job.id.as_deref().unwrap_or_default();
        let application = job_id.replacen("job_", "application_", 1);
        let stderr = task_logs::failed_stderr(
            &self.plan.cluster,
            &application,
            &attempt.id,
            &self.session.cancel,
        );
        let Some(stderr) = stderr else {
            let command = format!("yarn logs -applicationId {}", posix_word(&application));
            return error.advise(format!(
                "its stderr could not be had; try {command}, or the job's link"
            ));
        };
        let stderr = self.loaded.secrets.mask(&stderr);
        if storage::private_folder(&folder.logs()).is_ok() {
            let _ = std::fs::write(log_file(&folder.logs(), task), &stderr);
        }
        let is_foreign = SIGNS_OF_FOREIGN_BINARY
            .iter()
            .any(|sign| stderr.contains(sign) || reason.contains(sign));
        let advice = if is_foreign {
            "the nodes cannot run this binary; ship a static build for them with --binary PATH"
        } else {
            "mr check, on a sample here, finds the record or the missing file"
        };
        error
            .with_stderr_tail(tail_lines(stderr.as_bytes()))
            .advise(advice)
    }
}
