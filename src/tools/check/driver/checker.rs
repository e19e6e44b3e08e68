//! Checks one job of a driver as it is submitted, and notes how its real run ends.

use serde::{Deserialize, Serialize};

use super::identity::identity;
use super::journal::{JobEntry, JobFate, Journal};
use super::leftover::hide_earlier_output;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::engine::history::{JobRecord, State};
use crate::engine::{LoadedChain, Session};
use crate::hadoop::config::{Secrets, keys};
use crate::tools::check::check;

/// A command in a job's label keeps this many characters of its end, where its arguments are.
const MAX_COMMAND_LETTERS: usize = 40;

/// The warnings of a run that make no finding. A run only suspects a static field, while the check
/// has tried it, and it is the check that gives the tasks folders of their own.
const UNREPORTED: [Rule; 3] = [
    Rule::SharedStatic,
    Rule::CarriedStatic,
    Rule::TaskFilesDiscarded,
];

/// What any process needs to take part in the check of a driver.
#[derive(Clone, Serialize, Deserialize)]
pub struct JobChecker {
    pub journal: Journal,
    pub sample_bytes: u64,
}

impl JobChecker {
    /// Numbers a submitted job, and finds out whether it repeats an earlier one.
    pub fn enter(&self, loaded: &LoadedChain) -> Result<JobEntry> {
        let identity = identity(loaded);
        let jobs = &loaded.chain.jobs;
        let mut job = JobEntry {
            inputs: jobs[0].inputs.clone(),
            output: jobs[jobs.len() - 1].output.clone(),
            ..JobEntry::default()
        };
        if let Some(entry) = loaded.config.entry(keys::INPUT_DIR) {
            job.inputs.push(entry.value.clone());
        }
        job.label.name = name_of(loaded);
        self.journal.add_job(&mut job)?;
        job.identity = Some(identity);
        job.repeats = self.journal.claim(identity, job.label.number)?;
        self.journal.update_job(&job)?;
        Ok(job)
    }

    /// Checks a job unless it is a repeat. Afterwards it must be run, unless its fate is `NotRun`.
    pub fn examine(
        &self,
        session: &Session,
        loaded: &LoadedChain,
        job: &mut JobEntry,
    ) -> Result<()> {
        let formats = loaded.chain.jobs[0].own_formats.as_ref();
        let writes_files = formats.is_none_or(|formats| formats.writes_files());
        if writes_files {
            hide_earlier_output(loaded)?;
        }
        if job.repeats.is_none() {
            self.make_experiments(session, loaded, job)?;
        }
        if !writes_files {
            job.fate = JobFate::NotRun;
            job.findings.push(not_run());
        }
        self.journal.update_job(job)
    }

    fn make_experiments(
        &self,
        session: &Session,
        loaded: &LoadedChain,
        job: &mut JobEntry,
    ) -> Result<()> {
        match check(session, loaded, &Reporter::muted(), self.sample_bytes) {
            Ok(report) => {
                job.findings = report.findings;
                job.samples = report.samples;
                job.runs = report.runs;
            }
            Err(error) if error.cause() == Cause::Interrupted => return Err(error),
            Err(error) => {
                // The run will most likely be refused for the same reason, which replaces this.
                let mut finding = Finding::of_error(Rule::Unchecked, &error).fault_if(true);
                finding.cause = "the check of this job could not be made".to_owned();
                job.findings.push(finding);
            }
        }
        for finding in &mut job.findings {
            finding.rewrite(|text| loaded.secrets.mask(text));
        }
        Ok(())
    }

    /// Notes how the real run has ended. A chain has several records.
    pub fn ran(&self, mut job: JobEntry, records: &[JobRecord]) -> Result<()> {
        for record in records {
            for warning in &record.warnings {
                let rule = Rule::of_stored_name(&warning.rule);
                if !UNREPORTED.contains(&rule) {
                    job.findings.push(Finding::new(rule, &warning.message));
                }
            }
            job.fate = match record.state {
                State::Succeeded => JobFate::Succeeded,
                State::Failed => JobFate::Failed,
                _ => JobFate::Unfinished,
            };
            if job.fate == JobFate::Failed {
                job.failure = record.error.as_ref().map(failure_of_run);
            }
        }
        self.journal.update_job(&job)
    }

    /// Notes that a job could not start. It has no entry if its words could not be understood.
    pub fn refused(&self, job: Option<JobEntry>, error: &Error, secrets: &Secrets) -> Result<()> {
        if error.cause() == Cause::Interrupted {
            return Ok(());
        }
        let mut job = job.unwrap_or_default();
        if job.identity.is_none() {
            self.journal.add_job(&mut job)?;
        }
        if job.runs == 0 {
            self.give_up_claim(&job);
            job.findings
                .retain(|finding| finding.rule != Rule::Unchecked);
        }
        let mut failure = Finding::of_error(Rule::JobRefused, error);
        failure.rewrite(|text| secrets.mask(text));
        if error.cause() == Cause::OutputExists {
            failure.fix = "give each job a new output folder, or remove the old one first".into();
        }
        job.fate = JobFate::Refused;
        job.failure = Some(failure);
        job.cause = Some(error.cause());
        self.journal.update_job(&job)
    }

    /// Forgets a job that is about to be submitted again in another form.
    pub fn withdraw(&self, job: &JobEntry) -> Result<()> {
        self.give_up_claim(job);
        self.journal.remove_job(job.label.number)
    }

    fn give_up_claim(&self, job: &JobEntry) {
        if let Some(identity) = job.identity
            && job.repeats.is_none()
        {
            self.journal.give_up_claim(identity);
        }
    }
}

fn failure_of_run(error: &Error) -> Finding {
    let finding = Finding::of_failure(error);
    finding.with(["this happened in the real run, on the whole input".to_owned()])
}

fn not_run() -> Finding {
    let summary = "checking stops here, because this job's output does not go to files";
    let evidence = "it was checked without its output format and was not run, and any later job \
                    is unchecked";
    let mut finding = Finding::new(Rule::Unchecked, summary).with([evidence.to_owned()]);
    finding.cause = "a check cannot take back what such an output format writes".to_owned();
    finding.with_fix("to check the later jobs, give this one a file output format for the check")
}

/// The commands in a streaming job's words, in the order in which a record meets them.
fn commands(words: &[String]) -> Vec<&str> {
    let mut commands = Vec::new();
    for option in ["-mapper", "-combiner", "-reducer"] {
        if let Some(pair) = words.windows(2).find(|pair| pair[0] == option) {
            commands.push(pair[1].as_str());
        }
    }
    commands
}

/// The name that the user gave the job, or else its commands, or else its program's name.
fn name_of(loaded: &LoadedChain) -> String {
    if let Some(entry) = loaded.config.entry(keys::JOB_NAME) {
        return show(loaded.secrets.mask(&entry.value));
    }
    let mut parts = Vec::new();
    for command in commands(&loaded.invocation.words) {
        let letters: Vec<char> = loaded.secrets.mask(command).chars().collect();
        let start = letters.len().saturating_sub(MAX_COMMAND_LETTERS);
        let ellipsis = if start > 0 { "…" } else { "" };
        parts.push(format!(
            "{ellipsis}{}",
            String::from_iter(&letters[start..])
        ));
    }
    if parts.is_empty() {
        return show(loaded.invocation.name());
    }
    show(parts.join(" | "))
}
