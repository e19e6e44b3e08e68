//! `mr check`: runs a job under the conditions that a cluster is free to choose, and compares the
//! results.
//!
//! Each job of a chain goes through these steps:
//!
//! 1. `statics` looks at the code, the input and the settings, and runs nothing.
//! 2. `sample` chooses the input, and `lab` runs the job's own tasks on any part of it.
//! 3. `establish` runs the job as it stands, for a `baseline`. If that fails, `diagnose` tells why.
//! 4. `experiments` each change one condition, and `compare` holds the result against the baseline.
//! 5. `health` looks at the baseline for skew, stray lines, and limits that a cluster sets.
//! 6. `rehearsal` runs the whole job on the sample, just as `mr run` would.
//! 7. `whole_input` runs it on all of its input, if that takes only a few seconds.
//!
//! A Java job goes through `java` too. It skips the last two steps, since its driver then runs it.
//!
//! At the end, `settle` makes one finding of each cause.

mod baseline;
mod compare;
mod crash;
mod diagnose;
pub mod driver;
mod establish;
mod evidence;
mod experiments;
mod groups;
mod health;
mod java;
mod lab;
mod node;
mod numbers;
mod pairing;
mod records;
mod rehearsal;
mod remedies;
mod room;
mod sample;
mod scatter;
mod settle;
mod statics;
mod stray;
mod twice;
mod unshipped;
mod whole_input;

use std::path::Path;
use std::thread;

use establish::establish;
use experiments::EXPERIMENTS;
use lab::{Lab, job_outcome};
pub use remedies::prescribe;
pub use sample::DEFAULT_SAMPLE;
use sample::{Sample, SampleLimits};
pub use statics::{suspicions, without_running};
use whole_input::{WholeRun, run_whole};

use super::rerun::{Sandbox, TaskFiling};
use crate::base::error::{Cause, Result};
use crate::base::event::Reporter;
use crate::base::finding::Finding;
use crate::base::id::JobId;
use crate::base::parallel;
use crate::base::rule::Rule;
use crate::engine::schedule::JobRun;
use crate::engine::{ChainStep, LoadedChain, Session};
use crate::runtime::jvm::JavaStudy;

/// What a check has found, and on how much.
#[derive(Default)]
pub struct CheckReport {
    pub findings: Vec<Finding>,
    /// For each job of the chain, how much of its input was used.
    pub samples: Vec<String>,
    /// How many tasks were run.
    pub runs: usize,
}

impl CheckReport {
    fn has_fault(&self) -> bool {
        self.findings.iter().any(Finding::is_fault)
    }

    fn add_whole_run(&mut self, outcome: WholeRun) {
        let account = match outcome {
            WholeRun::Succeeded { tasks } => {
                self.runs += tasks;
                ". The job also ran once on all of its input"
            }
            WholeRun::Failed(finding) => {
                self.findings.push(*finding);
                ". The job was then started on all of its input"
            }
            WholeRun::TooSlow => {
                ". The rest would take too long, so a record there may still crash the job"
            }
        };
        if let Some(sample) = self.samples.last_mut() {
            sample.push_str(account);
        }
    }
}

/// Checks each job of a chain. `reporter` has loaded the chain, and its warnings become findings.
pub fn check(
    session: &Session,
    loaded: &LoadedChain,
    reporter: &Reporter,
    sample_bytes: u64,
) -> Result<CheckReport> {
    let mut report = CheckReport::default();
    // This holds what the job before has made of its sample, which is the next job's input.
    let mut earlier: Option<Sandbox> = None;
    for number in 0..loaded.chain.jobs.len() {
        let mut step = ChainStep::new(loaded, number, reporter, &session.cancel)?;
        JavaStudy::prepare(&mut step.job);
        let earlier_output = earlier
            .as_ref()
            .map(|sandbox| sandbox.dirs.pending.as_path());
        let limits = SampleLimits::of_size(sample_bytes);
        let linked = check_job(session, &step, earlier_output, limits, &mut report)?;
        if report.has_fault() {
            break;
        }
        earlier = Some(linked);
    }
    report
        .findings
        .extend(reporter.warnings().iter().map(Finding::of_warning));
    prescribe(loaded, &mut report.findings)?;
    settle::settle(&mut report.findings);
    Ok(report)
}

/// Checks one job. Returns the sandbox that holds its output for the sample.
fn check_job(
    session: &Session,
    step: &ChainStep,
    earlier_output: Option<&Path>,
    limits: SampleLimits,
    report: &mut CheckReport,
) -> Result<Sandbox> {
    let plan = step.plan(earlier_output, session.resources.threads)?;
    report.findings.extend(without_running(step, &plan.listing));

    let study = JavaStudy::of(&step.job);
    // The driver's JVM is in the user's folder, and cannot leave it.
    let users_filing = match study {
        Some(_) => TaskFiling::AsRun,
        None => TaskFiling::Linked,
    };
    let isolated = Sandbox::new(session, step, TaskFiling::Isolated)?;
    let linked = Sandbox::new(session, step, users_filing)?;
    let context = step.context(JobId::UNSTAGED, linked.dirs.clone());
    let run = JobRun::new(&step.job, &plan.splits, context, &session.resources);

    if let Some(study) = study {
        examine_java(&study, step, &run, &isolated, limits, report)?;
        return Ok(linked);
    }
    let Some(examined) = examine(step, &run, &isolated, limits, report)? else {
        return Ok(linked);
    };
    if examined.job_works && !report.has_fault() {
        match job_outcome(rehearsal::rehearse(&run, &examined.sample, step.is_last()))? {
            Ok(tasks) => report.runs += tasks,
            Err(error) => report.findings.push(Finding::of_failure(&error)),
        }
    }
    if !examined.sample.is_whole && !report.has_fault() {
        report.add_whole_run(run_whole(session, step, &plan.splits)?);
    }
    Ok(linked)
}

fn examine_java(
    study: &JavaStudy,
    step: &ChainStep,
    run: &JobRun,
    isolated: &Sandbox,
    limits: SampleLimits,
    report: &mut CheckReport,
) -> Result<()> {
    let mut on_node = run.context.clone();
    on_node.dirs.work = isolated.dirs.work.clone();
    thread::scope(|scope| {
        scope.spawn(|| study.warm_up(&on_node));
        report.findings.extend(java::inspect_classes(study, step));
        examine(step, run, isolated, limits, report)
    })?;
    for finding in &mut report.findings {
        java::reword(study, finding);
    }
    java::excuse_generator(run, &mut report.findings);
    java::blame_properties(study, step, &mut report.findings);
    Ok(())
}

/// The sample on which the experiments were made.
struct Examined {
    sample: Sample,
    /// Whether the job as it stands gets through it.
    job_works: bool,
}

/// Makes the experiments on the largest sample within `limits` for which they fit in memory.
/// Returns `None` if the input cannot be read.
fn examine(
    step: &ChainStep,
    run: &JobRun,
    isolated: &Sandbox,
    mut limits: SampleLimits,
    report: &mut CheckReport,
) -> Result<Option<Examined>> {
    loop {
        let sample = match Sample::take(&run.reader, run.splits, limits) {
            Err(error) if matches!(error.cause(), Cause::BadInput | Cause::TaskFailed) => {
                report.findings.push(Finding::of_failure(&error));
                return Ok(None);
            }
            sample => sample?,
        };
        let mut lab = Lab::new(step, run, sample, isolated.dirs.work.clone())?;
        let mut findings = Vec::new();
        let job_works = run_experiments(&mut lab, &mut findings);
        if lab.room.is_outgrown() {
            if lab.java.is_some() && lab.sample.halved().is_none() {
                report.findings.push(java::too_large_to_try());
                return Ok(None);
            }
            limits = lab.sample.halved().ok_or_else(room::too_small)?;
            continue;
        }
        report.findings.extend(findings);
        report.samples.push(lab.sample.describe(run.splits));
        report.runs += lab.task_runs();
        return Ok(Some(Examined {
            job_works: job_works?,
            sample: lab.sample,
        }));
    }
}

/// Returns whether the job as it stands gets through the sample.
fn run_experiments(lab: &mut Lab, findings: &mut Vec<Finding>) -> Result<bool> {
    findings.extend(java::probe_classes(lab)?);
    if findings.iter().any(Finding::is_fault) {
        return Ok(false);
    }
    let Some(baseline) = establish(lab, findings)? else {
        return Ok(false);
    };
    let workers = lab.room.workers(lab.run.resources.threads);
    let mut experiments = EXPERIMENTS.to_vec();
    if lab.java.is_some() {
        experiments.extend(java::JAVA_EXPERIMENTS);
    }
    let found = parallel::map(workers, experiments, |experiment| {
        experiment(lab, &baseline)
    })?;
    let found: Vec<Finding> = found.into_iter().flatten().collect();
    // The baseline can only guess which file a task lacks.
    if found.iter().any(|new| new.rule == Rule::UnshippedFile) {
        findings.retain(|guess| guess.rule != Rule::UnshippedFile);
    }
    findings.extend(found);
    findings.extend(health::review(lab, &baseline)?);
    Ok(true)
}
