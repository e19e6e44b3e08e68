//! `mr check`: looks for what would go wrong on a cluster, and prints the findings.

use clap::Args;
use parking_lot::Mutex;
use serde_json::json;

use super::java::{JavaCommand, watch_java};
use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::finding::Finding;
use crate::base::rule::Severity;
use crate::base::units::count;
use crate::cli::console::{BAD, GOOD};
use crate::cli::context::Cli;
use crate::cli::findings::{FindingText, add_commands, rules_named};
use crate::cli::launch::print_job_help;
use crate::cli::options::parse_positive_size;
use crate::cli::route::{JobRequest, Routed};
use crate::engine::{LoadedChain, Session};
use crate::hadoop::config::Secrets;
use crate::runtime::jvm::{Admission, JobWatcher};
use crate::tools::check::{CheckReport, DEFAULT_SAMPLE, check as check_chain};

/// The arguments of `mr check`.
#[derive(Args)]
pub struct CheckArgs {
    /// The job's name, generic options and arguments
    job: Vec<String>,
    /// Accept the findings of this rule; repeatable
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,
    /// Show only the findings of this rule
    #[arg(long, value_name = "RULE")]
    only: Option<String>,
    /// How much of a large input to use [default: 4M]
    #[arg(long, value_name = "SIZE", value_parser = parse_positive_size)]
    sample: Option<u64>,
}

pub fn check(cli: &Cli, args: &CheckArgs) -> Result<u8> {
    let request = JobRequest::local(cli, args.job.clone())?;
    if request.java.is_none() && print_job_help(cli, &args.job)? {
        return Ok(0);
    }
    let allowed_rules = rules_named(&args.allow)?;
    let only_rules = rules_named(args.only.as_slice())?;
    // Warnings become findings, so they are not printed as they arise.
    let reporter = Reporter::muted();
    let routed = request.route(cli, &reporter, |loaded| {
        cli.catch_signals()?;
        check_loaded(cli, &cli.session, &loaded, &reporter, args)
    })?;
    let mut report = match routed {
        Routed::Own(report) => report,
        Routed::Java(command) => check_java(cli, *command, args)?,
    };
    if !only_rules.is_empty() {
        report
            .findings
            .retain(|finding| only_rules.contains(&finding.rule));
    }
    let (allowed, findings): (Vec<_>, Vec<_>) = report
        .findings
        .into_iter()
        .partition(|finding| allowed_rules.contains(&finding.rule));
    if cli.options.json {
        cli.console.document(json!({
            "findings": findings,
            "allowed": allowed,
            "input": report.samples,
            "runs": report.runs,
        }));
    } else {
        let basis = match report.samples.first() {
            Some(sample) => format!(
                ", after {} on {sample}",
                count(report.runs as u64, "task run")
            ),
            None => String::new(),
        };
        print_findings(cli, &findings, allowed.len(), &basis);
    }
    Ok(u8::from(count_faults(&findings) > 0))
}

fn check_loaded(
    cli: &Cli,
    session: &Session,
    loaded: &LoadedChain,
    reporter: &Reporter,
    args: &CheckArgs,
) -> Result<CheckReport> {
    let sample_bytes = args.sample.unwrap_or(DEFAULT_SAMPLE);
    let mut report = check_chain(session, loaded, reporter, sample_bytes)?;
    add_commands(cli, &mut report.findings, loaded, args.sample);
    Ok(report)
}

/// Checks the first job that a Java program submits.
struct JavaChecker<'a> {
    cli: &'a Cli<'a>,
    args: &'a CheckArgs,
    report: Mutex<Option<CheckReport>>,
}

impl JobWatcher for JavaChecker<'_> {
    fn allows_only_files(&self) -> bool {
        true
    }

    fn found_secrets(&self, secrets: &Secrets) {
        self.cli.console.keep_secret(secrets);
    }

    fn submitted(&self, session: &Session, job: &LoadedChain) -> Result<Admission> {
        let report = check_loaded(self.cli, session, job, &Reporter::muted(), self.args)?;
        *self.report.lock() = Some(report);
        Ok(Admission::StopDriver)
    }
}

fn check_java(cli: &Cli, command: JavaCommand, args: &CheckArgs) -> Result<CheckReport> {
    let checker = JavaChecker {
        cli,
        args,
        report: Mutex::default(),
    };
    let ending = watch_java(cli, command, &checker)?;
    if let Some(error) = ending.error {
        return Err(error);
    }
    let report = checker.report.into_inner();
    report.ok_or_else(|| Error::usage("the program submitted no job"))
}

fn count_faults(findings: &[Finding]) -> usize {
    findings
        .iter()
        .filter(|finding| finding.severity == Severity::Fault)
        .count()
}

/// Prints each finding, and then a line of totals that ends with `basis`.
fn print_findings(cli: &Cli, findings: &[Finding], allowed: usize, basis: &str) {
    for finding in findings {
        let text = FindingText::of(finding);
        cli.console.out_labelled(text.style, &text.label, text.body);
    }
    let faults = count_faults(findings);
    let advice = findings.len() - faults;
    let mut totals = String::new();
    if advice > 0 {
        totals += &format!(", {} as advice", count(advice as u64, "finding"));
    }
    if allowed > 0 {
        totals += &format!(", {} allowed", count(allowed as u64, "finding"));
    }
    totals += basis;
    if faults > 0 {
        cli.console
            .out_labelled(BAD, &count(faults as u64, "fault"), totals);
    } else {
        cli.console.out_labelled(GOOD, "no faults", totals);
    }
}
