//! `mr check`: runs a job under the conditions that a cluster is free to choose, and compares the results.
//!
//! Every experiment changes one thing and keeps the order of values, so each fault gets one name. A difference
//! counts only if it shows in the job's final output.

mod baseline;
mod combiner;
mod compare;
mod finding;
mod health;
mod lab;
mod mapper;
mod partitioning;
mod reducer;
mod room;
mod sample;
mod statics;

use std::path::PathBuf;

pub use finding::{Finding, RULES, Severity};
pub use sample::DEFAULT_SAMPLE;
pub use statics::without_running;

use crate::debug::{Bench, Folder};
use crate::engine::{Defined, Runner, Session};
use crate::error::{Cause, Result};
use crate::event::JobId;
use crate::parallel;
use baseline::Baseline;
use lab::Lab;
use sample::{Limits, Sample};

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// For each job of the chain, how much of its input was used.
    pub samples: Vec<String>,
    /// How often the job's mapper, combiner or reducer was run.
    pub runs: usize,
}

type Experiment = fn(&Lab, &Baseline) -> Result<Vec<Finding>>;

const EXPERIMENTS: [Experiment; 6] = [
    mapper::splits,
    combiner::passes,
    partitioning::reducer_count,
    reducer::value_order,
    reducer::last_group,
    reducer::empty_partition,
];

/// `defined` reports to an event stream of its own, whose warnings become findings.
pub fn check(session: &Session, defined: &Defined, sample_bytes: u64) -> Result<Report> {
    let events = defined.config.events();
    let threads = session.resources.threads;
    let (mut report, mut earlier): (_, Option<(PathBuf, Bench)>) = (Report::default(), None);
    for step in 0..defined.chain.jobs.len() {
        let mut job = defined.prepare(step, threads, events)?;
        let plan = job.plan(earlier.as_ref().map(|(output, _)| &**output), threads)?;
        job.share_threads(&plan.splits, session.resources);
        report.findings.extend(without_running(&job, &plan.listing));
        let [isolated, linked] = [Folder::Isolated, Folder::Linked].map(|folder| Bench::new(session, &job, folder));
        let (isolated, linked) = (isolated?, linked?);
        let runner =
            Runner::new(JobId { minute: 0, number: 1 }, &job, &plan.splits, linked.places.clone(), session.resources)?;
        examine(&runner, &isolated, Limits::of_size(sample_bytes), &mut report)?;
        if job.is_last() || report.findings.iter().any(|finding| finding.severity == Severity::Fault) {
            break;
        }
        runner.run()?;
        earlier = Some((linked.places.building.clone(), linked));
    }
    report.findings.extend(events.warnings().iter().map(Finding::of_warning));
    finding::settle(&mut report.findings);
    Ok(report)
}

/// Adds the findings on the largest sample within `limits` whose experiments fit in memory.
fn examine(runner: &Runner, isolated: &Bench, mut limits: Limits, report: &mut Report) -> Result<()> {
    loop {
        let sample = match Sample::take(runner.job, runner.splits, limits) {
            Err(error) if error.cause() == Cause::BadInput => {
                report.findings.push(Finding::of_error("bad-input", &error));
                return Ok(());
            }
            sample => sample?,
        };
        let mut lab = Lab::new(runner, sample, isolated.places.work.clone())?;
        let findings = run_experiments(&mut lab);
        if lab.room.is_outgrown() {
            limits = lab.sample.halved().ok_or_else(room::too_small)?;
            continue;
        }
        report.findings.extend(findings?);
        report.samples.push(lab.sample.describe(runner.splits));
        report.runs += lab.runs();
        return Ok(());
    }
}

fn run_experiments(lab: &mut Lab) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    if let Some(baseline) = Baseline::establish(lab, &mut findings)? {
        let lanes = lab.room.lanes(lab.runner.resources.threads);
        let found = parallel::map(lanes, EXPERIMENTS, |experiment| experiment(lab, &baseline))?;
        findings.extend(found.into_iter().flatten());
        findings.extend(health::review(lab, &baseline)?);
    }
    Ok(findings)
}
