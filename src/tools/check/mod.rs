//! `mr check`: runs a job under the conditions that a cluster is free to choose, and compares the results.
//!
//! Every experiment changes one thing and keeps the order of values, so each fault gets one name. A difference
//! counts only if it shows in the job's final output.

mod baseline;
mod combiner;
mod compare;
mod health;
mod lab;
mod mapper;
mod partitioning;
mod reducer;
mod rehearsal;
mod room;
mod sample;
mod settle;
mod statics;

use baseline::Baseline;
use lab::{Lab, job_outcome};
pub use sample::DEFAULT_SAMPLE;
use sample::{Sample, SampleLimits};
pub use statics::without_running;

use super::rerun::{Sandbox, TaskFiling};
use crate::base::error::{Cause, Result};
use crate::base::event::Reporter;
use crate::base::finding::Finding;
use crate::base::id::JobId;
use crate::base::parallel;
use crate::engine::schedule::JobRun;
use crate::engine::{ChainStep, LoadedChain, Session};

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
}

/// Asks one question of a job that is known to work.
type Experiment = fn(&Lab, &Baseline) -> Result<Vec<Finding>>;

const EXPERIMENTS: [Experiment; 6] = [
    mapper::splits,
    combiner::passes,
    partitioning::reducer_count,
    reducer::value_order,
    reducer::last_group,
    reducer::empty_partition,
];

/// Checks each job of a chain. The warnings that reach `reporter`, which loaded it, become findings.
pub fn check(
    session: &Session,
    loaded: &LoadedChain,
    reporter: &Reporter,
    sample_bytes: u64,
) -> Result<CheckReport> {
    let mut report = CheckReport::default();
    // Holds the output of the job before, for the sample.
    let mut earlier: Option<Sandbox> = None;
    for number in 0..loaded.chain.jobs.len() {
        let step = ChainStep::new(loaded, number, reporter, &session.cancel)?;
        let earlier_output = earlier
            .as_ref()
            .map(|sandbox| sandbox.dirs.pending.as_path());
        let plan = step.plan(earlier_output, session.resources.threads)?;
        report
            .findings
            .extend(without_running(&step, &plan.listing));

        let isolated = Sandbox::new(session, &step, TaskFiling::Isolated)?;
        let linked = Sandbox::new(session, &step, TaskFiling::Linked)?;
        let context = step.context(JobId::UNSTAGED, linked.dirs.clone());
        let run = JobRun::new(&step.job, &plan.splits, context, &session.resources);
        if let Some(sample) = examine(
            &step,
            &run,
            &isolated,
            SampleLimits::of_size(sample_bytes),
            &mut report,
        )? && !report.has_fault()
        {
            match job_outcome(rehearsal::rehearse(&run, &sample, step.is_last()))? {
                Ok(tasks) => report.runs += tasks,
                Err(error) => report.findings.push(Finding::of_failure(&error)),
            }
        }
        if report.has_fault() {
            break;
        }
        earlier = Some(linked);
    }
    report
        .findings
        .extend(reporter.warnings().iter().map(Finding::of_warning));
    settle::settle(&mut report.findings);
    Ok(report)
}

/// Makes the experiments on the largest sample within `limits` for which they fit in memory.
/// Returns that sample, unless the job does not get through it.
fn examine(
    step: &ChainStep,
    run: &JobRun,
    isolated: &Sandbox,
    mut limits: SampleLimits,
    report: &mut CheckReport,
) -> Result<Option<Sample>> {
    loop {
        let sample = match Sample::take(&run.reader, run.splits, limits) {
            Err(error) if error.cause() == Cause::BadInput => {
                report.findings.push(Finding::of_failure(&error));
                return Ok(None);
            }
            sample => sample?,
        };
        let mut lab = Lab::new(step, run, sample, isolated.dirs.work.clone())?;
        let mut findings = Vec::new();
        let job_works = run_experiments(&mut lab, &mut findings);
        if lab.room.is_outgrown() {
            limits = lab.sample.halved().ok_or_else(room::too_small)?;
            continue;
        }
        report.findings.extend(findings);
        report.samples.push(lab.sample.describe(run.splits));
        report.runs += lab.task_runs();
        return Ok(if job_works? { Some(lab.sample) } else { None });
    }
}

/// Returns whether the job as it stands gets through the sample.
fn run_experiments(lab: &mut Lab, findings: &mut Vec<Finding>) -> Result<bool> {
    let Some(baseline) = Baseline::establish(lab, findings)? else {
        return Ok(false);
    };
    let workers = lab.room.workers(lab.run.resources.threads);
    let found = parallel::map(workers, EXPERIMENTS, |experiment| {
        experiment(lab, &baseline)
    })?;
    findings.extend(found.into_iter().flatten());
    findings.extend(health::review(lab, &baseline)?);
    Ok(true)
}
