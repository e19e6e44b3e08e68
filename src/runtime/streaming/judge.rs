//! Decides by Hadoop's rules whether a child that has ended has succeeded.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use signal_hook::low_level::signal_name;

use super::command::StreamCommand;
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;
use crate::base::rule::Rule;
use crate::base::units::{self, grouped};
use crate::hadoop::config::keys;
use crate::mapreduce::task::Context;
use crate::runtime::process::child::ChildEnding;

/// What is needed to judge one child, and to explain its failure.
pub struct EndingJudge<'a> {
    pub command: &'a StreamCommand,
    /// How messages name the child, as in "the mapper `cat`".
    pub title: String,
    /// Whether an exit code other than 0 fails the task.
    pub exit_code_counts: bool,
    pub context: &'a Context,
}

impl EndingJudge<'_> {
    pub fn judge(&self, ending: &ChildEnding) -> Result<()> {
        if let Some(timeout) = self.context.limits.timeout
            && ending.timed_out
        {
            return Err(self.timed_out(timeout));
        }
        if !ending.status.success() && self.exit_code_counts {
            return Err(self.exited_badly(ending.status));
        }
        if ending.unread > 0 {
            self.judge_unread_input(ending)?;
        }
        if ending.left_writer {
            let title = &self.title;
            self.context.reporter.warn(Rule::BackgroundProcess, || {
                format!("{title} left a process that held its stdout; mr ended it")
            });
        }
        Ok(())
    }

    fn timed_out(&self, timeout: Duration) -> Error {
        let silence = units::duration(timeout.as_secs_f64());
        let words = format!("timed out: it did not read, write or report for {silence}");
        self.failure(How::TimedOut, &words).advise(format!(
            "print reporter:status:... to stderr while it works, or raise {}",
            keys::TIMEOUT
        ))
    }

    fn exited_badly(&self, status: ExitStatus) -> Error {
        let (how, words) = describe_exit(status);
        let mut error = match self.command.start_fault(&self.context.dirs.work.path) {
            Some(fault) => fault.detail(format!("it {words}")),
            None => self.failure(how, &words),
        };
        for hint in self.command.hints(status.code()) {
            error = error.advise(hint);
        }
        error
    }

    fn judge_unread_input(&self, ending: &ChildEnding) -> Result<()> {
        let read = grouped(ending.written - ending.unread);
        let words = format!("stopped reading after {read} bytes of its input");
        if ending.broke_pipe() {
            let error = self.failure(How::StoppedReading, &words);
            return Err(
                error.advise("read stdin to its end, as in sh -c 'head -1; cat >/dev/null'")
            );
        }
        self.context.reporter.warn(Rule::UnreadInput, || {
            format!(
                "{} {words}; on larger input that fails the task",
                self.title
            )
        });
        Ok(())
    }

    fn failure(&self, how: How, words: &str) -> Error {
        Error::new(Cause::TaskFailed, format!("{} {words}", self.title)).with_how(how)
    }
}

/// How a child ended, as a fact and in words.
fn describe_exit(status: ExitStatus) -> (How, String) {
    if let Some(signal) = status.signal() {
        let name = signal_name(signal).unwrap_or("unknown");
        let words = format!("was killed by signal {signal} ({name})");
        return (How::Signalled(signal), words);
    }
    let code = status.code().unwrap_or_default();
    (How::Exited(code), format!("exited with code {code}"))
}
