//! `mr check`: looks for what would go wrong on a cluster, and prints the findings.

use clap::Args;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::java::{JavaCommand, JavaOrigin, watch_java};
use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::finding::Finding;
use crate::base::rule::Severity;
use crate::base::shell_quote::shell_words;
use crate::base::units::count;
use crate::cli::checking::outer::DriverCheck;
use crate::cli::console::{BAD, GOOD};
use crate::cli::context::Cli;
use crate::cli::findings::{FindingText, add_commands, add_mended_commands, rules_named};
use crate::cli::launch::print_job_help;
use crate::cli::options::parse_positive_size;
use crate::cli::route::{JobRequest, Routed};
use crate::cli::script::script_command;
use crate::engine::{LoadedChain, Session};
use crate::hadoop::config::Secrets;
use crate::runtime::jvm::{Admission, JobWatcher};
use crate::tools::check::driver::{DriverReport, JobEntry, JobFate};
use crate::tools::check::{CheckReport, DEFAULT_SAMPLE, check as check_chain};

/// The arguments of `mr check`.
#[derive(Args)]
pub struct CheckArgs {
    /// The job's name, generic options and arguments; or a jar or .java files, or `script` and a
    /// command, after which every word is that program's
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

/// What a check has found, with the jobs of a driver if it has checked one.
struct Checked {
    report: CheckReport,
    jobs: Vec<JobEntry>,
}

pub fn check(cli: &Cli, args: &CheckArgs) -> Result<u8> {
    let script = script_command(&args.job, cli.session.programs)?;
    let request = JobRequest::local(cli, args.job.clone())?;
    if script.is_none() && request.java.is_none() && print_job_help(cli, &args.job)? {
        return Ok(0);
    }
    let allowed_rules = rules_named(&args.allow)?;
    let only_rules = rules_named(args.only.as_slice())?;
    let mut checked = match script {
        Some(command) => check_driver(cli, args, |check| check.of_script(command))?,
        None => check_request(cli, request, args)?,
    };
    let mut findings = std::mem::take(&mut checked.report.findings);
    if !only_rules.is_empty() {
        findings.retain(|finding| only_rules.contains(&finding.rule));
    }
    let (allowed, findings): (Vec<_>, Vec<_>) = findings
        .into_iter()
        .partition(|finding| allowed_rules.contains(&finding.rule));
    if cli.options.json {
        let mut document = json!({
            "findings": findings,
            "allowed": allowed,
            "input": checked.report.samples,
            "runs": checked.report.runs,
        });
        if !checked.jobs.is_empty() {
            document["jobs"] = checked.jobs.iter().map(job_document).collect();
        }
        cli.console.document(document);
    } else {
        print_findings(cli, &findings, allowed.len(), &basis(&checked));
    }
    Ok(u8::from(count_faults(&findings) > 0))
}

fn check_request(cli: &Cli, request: JobRequest, args: &CheckArgs) -> Result<Checked> {
    // Warnings become findings, so they are not printed as they arise.
    let reporter = Reporter::muted();
    let routed = request.route(cli, &reporter, |loaded| {
        cli.catch_signals()?;
        check_loaded(cli, &cli.session, &loaded, &reporter, args)
    })?;
    let report = match routed {
        Routed::Own(report) => report,
        Routed::Java(command) if matches!(command.origin, JavaOrigin::Streaming) => {
            check_java_streaming(cli, *command, args)?
        }
        Routed::Java(command) => return check_driver(cli, args, |check| check.of_java(*command)),
    };
    Ok(Checked {
        report,
        jobs: Vec::new(),
    })
}

fn check_driver(
    cli: &Cli,
    args: &CheckArgs,
    run: impl FnOnce(DriverCheck) -> Result<DriverReport>,
) -> Result<Checked> {
    let sample_bytes = args.sample.unwrap_or(DEFAULT_SAMPLE);
    let DriverReport { mut total, jobs } = run(DriverCheck::begin(cli, sample_bytes)?)?;
    let typed = shell_words(Secrets::of_words(&args.job).mask_words(&args.job));
    add_commands(cli, &mut total.findings, &typed, args.sample);
    Ok(Checked {
        report: total,
        jobs,
    })
}

fn job_document(job: &JobEntry) -> Value {
    json!({
        "number": job.label.number,
        "name": job.label.name,
        "repeats": job.repeats,
        "state": job.fate,
        "input": job.samples,
        "runs": job.runs,
    })
}

/// The end of the line of totals, which says how much was checked.
fn basis(checked: &Checked) -> String {
    let Some(sample) = checked.report.samples.first() else {
        return String::new();
    };
    let runs = count(checked.report.runs as u64, "task run");
    let mut text = format!(", after {runs} on {sample}");
    if checked.jobs.len() > 1 {
        text = format!(
            ", after {runs} in {}",
            count(checked.jobs.len() as u64, "job")
        );
        for job in &checked.jobs {
            if let Some(sample) = job.samples.first() {
                text += &format!("\n  {}: {sample}", job.label);
            }
        }
        let repeats = checked
            .jobs
            .iter()
            .filter(|job| job.repeats.is_some())
            .count();
        if repeats > 0 {
            text += &format!(
                "\n  {} only run, as a loop's job is checked once",
                count(repeats as u64, "repeat")
            );
        }
    }
    if let Some(job) = checked.jobs.iter().find(|job| job.fate == JobFate::NotRun) {
        text += &format!(
            "\nchecking stopped at {}, whose output does not go to files",
            job.label
        );
    }
    text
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
    add_commands(cli, &mut report.findings, &loaded.command(), args.sample);
    add_mended_commands(cli, &mut report.findings, loaded, args.sample);
    Ok(report)
}

/// Checks the one job of Hadoop's streaming jar, which nothing needs the output of.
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

fn check_java_streaming(cli: &Cli, command: JavaCommand, args: &CheckArgs) -> Result<CheckReport> {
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
    report.ok_or_else(|| Error::usage("streaming submitted no job; its message is above"))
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
