//! Makes one report of a driver's jobs, and judges what the driver made of their failures.

use super::journal::{DriverEntry, JobEntry, JobFate, Journal};
use crate::base::error::{Cause, Error, Result};
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::units::count;
use crate::tools::check::CheckReport;
use crate::tools::check::settle::settle;

/// A fault under one of these rules says why a job fails, so its real run has nothing to add.
const EXPLAINS_FAILURE: [Rule; 19] = [
    Rule::TaskFails,
    Rule::BadInput,
    Rule::CannotStart,
    Rule::CrlfShebang,
    Rule::UnshippedFile,
    Rule::UnreadInput,
    Rule::TooManyCounters,
    Rule::UnshippedClass,
    Rule::ShadowedClass,
    Rule::CannotConstruct,
    Rule::WrongClasses,
    Rule::OverridesNothing,
    Rule::LateSetting,
    Rule::IllegalPartition,
    Rule::BrokenComparator,
    Rule::BrokenWritable,
    Rule::WrongFileSystem,
    Rule::ClosedFileSystem,
    Rule::CombinerChangesKeys,
];

/// What the check of a driver has found.
pub struct DriverReport {
    /// The findings and figures of all jobs.
    pub total: CheckReport,
    pub jobs: Vec<JobEntry>,
}

/// Reads the journal of a driver that has ended as `outer` says, or that the check has stopped.
pub fn verdict(journal: &Journal, outer: DriverEntry) -> Result<DriverReport> {
    let jobs = journal.jobs()?;
    let mut drivers = journal.drivers()?;
    if jobs
        .iter()
        .all(|job| job.fate == JobFate::Refused && job.runs == 0)
    {
        return Err(no_job(&outer, &drivers, &jobs));
    }
    let mut total = CheckReport::default();
    let was_stopped = jobs.iter().any(|job| job.fate == JobFate::NotRun);
    if !was_stopped {
        drivers.push(outer);
        total.findings.extend(jobs.iter().filter_map(cut_short));
    }
    for job in &jobs {
        total.runs += job.runs;
        total.samples.extend_from_slice(&job.samples);
        if job.repeats.is_none() {
            add_new(&mut total.findings, findings_of_rounds(job, &jobs));
        }
    }
    for driver in &drivers {
        if let Some(mut finding) = judge_driver(driver, &jobs, &total.findings) {
            // Advice that has foreseen the fault names the line to blame.
            let rule = finding.rule;
            let foresees = |advice: &mut Finding| advice.rule == rule && !advice.is_fault();
            for advice in total.findings.extract_if(.., foresees) {
                finding.evidence.extend(advice.evidence);
            }
            total.findings.push(finding);
        }
    }
    total.findings.sort_by_key(|finding| finding.severity);
    Ok(DriverReport { total, jobs })
}

/// The finding for a job whose process was ended, as by `timeout`, before its check was over.
fn cut_short(job: &JobEntry) -> Option<Finding> {
    let was_checked = job.repeats.is_some() || job.runs > 0 || !job.findings.is_empty();
    if job.fate != JobFate::Unfinished || was_checked {
        return None;
    }
    let summary = "this job was ended before its check was over";
    let mut finding = Finding::new(Rule::Unchecked, summary).fault_if(true);
    finding.cause = "a job takes longer to start under a check, which runs it many times".into();
    finding.job = Some(job.label.clone());
    Some(finding.with_fix("let the driver wait for the job, or lower --sample"))
}

/// The findings of a job and of its repeats, each once.
fn findings_of_rounds(first: &JobEntry, jobs: &[JobEntry]) -> Vec<Finding> {
    let number = first.label.number;
    let mut findings: Vec<Finding> = Vec::new();
    for round in jobs {
        if round.label.number != number && round.repeats != Some(number) {
            continue;
        }
        let known = findings.len();
        findings.extend_from_slice(&round.findings);
        if let Some(failure) = &round.failure
            && !is_explained(round, &findings, jobs)
        {
            findings.push(failure.clone());
        }
        for finding in &mut findings[known..] {
            finding.job = Some(round.label.clone());
        }
    }
    settle(&mut findings);
    findings
}

/// Whether a job's failure is the effect of something that has a finding already.
fn is_explained(job: &JobEntry, findings: &[Finding], jobs: &[JobEntry]) -> bool {
    if job.fate == JobFate::Refused {
        let mut earlier = jobs
            .iter()
            .filter(|other| other.label.number < job.label.number);
        return job.cause == Some(Cause::MissingInput)
            && earlier.any(|other| has_failed_for_good(other, jobs));
    }
    let mut faults = findings.iter().filter(|finding| finding.is_fault());
    faults.any(|fault| EXPLAINS_FAILURE.contains(&fault.rule))
}

/// Leaves out the advice that an earlier job has given word for word, as about a shared setting.
fn add_new(all: &mut Vec<Finding>, findings: Vec<Finding>) {
    for finding in findings {
        let is_known = all
            .iter()
            .any(|known| known.summary == finding.summary && known.evidence == finding.evidence);
        if finding.is_fault() || !is_known {
            all.push(finding);
        }
    }
}

/// Whether a job failed, and the driver did not run it again with success. A job that succeeds in
/// the next round of a loop writes elsewhere, and so mends nothing.
fn has_failed_for_good(job: &JobEntry, jobs: &[JobEntry]) -> bool {
    let mends = |other: &JobEntry| {
        other.label.number > job.label.number
            && other.identity == job.identity
            && (other.inputs == job.inputs || other.output == job.output)
            && other.fate == JobFate::Succeeded
    };
    job.failure.is_some() && !jobs.iter().any(mends)
}

/// Finds a driver that hides a job's failure, or that fails although its jobs do not.
fn judge_driver(driver: &DriverEntry, jobs: &[JobEntry], known: &[Finding]) -> Option<Finding> {
    let mut own_jobs = jobs
        .iter()
        .filter(|job| driver.jobs.contains(&job.label.number));
    let title = &driver.title;
    if let Some(failed) = own_jobs.find(|job| has_failed_for_good(job, jobs)) {
        let is_known = known.iter().any(|finding| {
            let is_of_job = finding.job.as_ref() == Some(&failed.label);
            finding.rule == Rule::IgnoredFailure && finding.is_fault() && is_of_job
        });
        if driver.exit_code != 0 || is_known {
            return None;
        }
        let summary = format!("this job fails, and {title} still exits with 0");
        let mut finding = Finding::new(Rule::IgnoredFailure, summary);
        finding.job = Some(failed.label.clone());
        return Some(finding.with(failed.failure.iter().map(|cause| cause.summary.clone())));
    }
    let after = format!("after {}", count(driver.jobs.len() as u64, "job"));
    if let Some(failure) = &driver.failure {
        return Some(
            failure
                .clone()
                .with([format!("this ended {title}, {after}")]),
        );
    }
    // A script passes on the exit code of a Java driver, and only drivers' findings lack a job.
    let is_known = known.iter().any(|finding| finding.job.is_none());
    if driver.exit_code == 0 || driver.jobs.is_empty() || is_known {
        return None;
    }
    let summary = format!("{title} exits with {} {after}", driver.exit_code);
    let hint = "a file that a job or hadoop fs has written under check lies in the scratch layer, \
                where other commands do not see it";
    Some(Finding::new(Rule::DriverFails, summary).with([hint.to_owned()]))
}

/// The error for a driver that gave the check nothing to do. It shows what happened instead.
fn no_job(outer: &DriverEntry, inner: &[DriverEntry], refused: &[JobEntry]) -> Error {
    let what = if refused.is_empty() {
        "no job"
    } else {
        "no job that could start"
    };
    let message = format!("{} submitted {what}, so nothing was checked", outer.title);
    let mut error = Error::usage(message).detail(format!("it exited with {}", outer.exit_code));
    let of_jobs = refused.iter().flat_map(|job| &job.failure);
    let of_drivers = inner
        .iter()
        .chain([outer])
        .flat_map(|driver| &driver.failure);
    let Some(failure) = of_jobs.chain(of_drivers).next() else {
        return error.advise(
            "check its arguments: mrjob needs -r hadoop, luigi skips a task whose output exists, \
             and a script must find hadoop through PATH or HADOOP_HOME",
        );
    };
    error = error.detail(&failure.summary);
    for line in &failure.evidence {
        error = error.detail(line);
    }
    error.advise(&failure.fix)
}
