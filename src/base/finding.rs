//! A finding: one thing that is wrong with a job, with its evidence and its fix.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::error::{Cause, Error};
use super::event::Warning;
use super::failure::{How, StartFault};
use super::remedy::{JobChange, Remedy};
use super::rule::{Rule, Severity};

/// Names one of a driver's jobs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobLabel {
    /// Its place in the order of submission, from 1.
    pub number: usize,
    pub name: String,
}

impl fmt::Display for JobLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "job {}", self.number)?;
        if self.name.is_empty() {
            return Ok(());
        }
        write!(f, " ({})", self.name)
    }
}

/// What `mr check` reports. The cause and the fix start as the rule's general ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub summary: String,
    pub evidence: Vec<String>,
    pub cause: String,
    pub fix: String,
    /// What the fix changes, if it takes no judgement.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<JobChange>,
    /// The command that checks the job with those changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mended: Option<String>,
    /// What becomes the fix and its changes, if the job is of a kind that can take them.
    #[serde(skip)]
    pub remedy: Option<Remedy>,
    /// The command that shows this finding again.
    pub command: String,
    /// The job that it belongs to, if a driver has submitted that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<JobLabel>,
}

impl Finding {
    pub fn new(rule: Rule, summary: impl Into<String>) -> Self {
        let about = rule.about();
        Self {
            rule,
            severity: about.severity,
            summary: summary.into(),
            evidence: Vec::new(),
            cause: about.cause.to_owned(),
            fix: about.fix.to_owned(),
            changes: Vec::new(),
            mended: None,
            remedy: None,
            command: String::new(),
            job: None,
        }
    }

    pub fn of_warning(warning: &Warning) -> Self {
        Self::new(warning.rule, &warning.message).with_remedy(warning.remedy.clone())
    }

    /// The error's details become the evidence, and its first next step becomes the fix.
    pub fn of_error(rule: Rule, error: &Error) -> Self {
        let finding = Self::new(rule, error.message()).with(error.details().iter().cloned());
        match error.next_steps().first() {
            Some(step) => finding.with_fix(step),
            None => finding,
        }
    }

    /// The finding for a task that has failed, under the rule that fits how it did.
    pub fn of_failure(error: &Error) -> Self {
        let rule = match (error.how(), error.cause()) {
            (Some(How::CannotStart(StartFault::WindowsLineEnds)), _) => Rule::CrlfShebang,
            (Some(How::TooManyCounters), _) => Rule::TooManyCounters,
            (Some(How::StoppedReading), _) => Rule::UnreadInput,
            (Some(How::Threw { rule, .. }), _) => *rule,
            (_, Cause::CannotStart) => Rule::CannotStart,
            (_, Cause::BadInput) => Rule::BadInput,
            _ => Rule::TaskFails,
        };
        Self::of_error(rule, error).fault_if(true)
    }

    /// Adds lines of evidence.
    pub fn with(mut self, evidence: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(evidence);
        self
    }

    pub fn with_fix(mut self, fix: impl Into<String>) -> Self {
        self.fix = fix.into();
        self
    }

    pub fn with_remedy(mut self, remedy: impl Into<Option<Remedy>>) -> Self {
        self.remedy = remedy.into();
        self
    }

    /// Makes it a fault or advice, whatever its rule usually is.
    pub fn fault_if(mut self, is_fault: bool) -> Self {
        self.severity = if is_fault {
            Severity::Fault
        } else {
            Severity::Advice
        };
        self
    }

    /// Passes every text through `edit`, as masking secrets needs.
    pub fn rewrite(&mut self, edit: impl Fn(&str) -> String) {
        for text in [&mut self.summary, &mut self.cause, &mut self.fix] {
            *text = edit(text);
        }
        for line in &mut self.evidence {
            *line = edit(line);
        }
    }

    pub fn is_fault(&self) -> bool {
        self.severity == Severity::Fault
    }
}
