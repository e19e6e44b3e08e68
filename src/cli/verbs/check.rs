//! `mr check`: looks for what would go wrong on a cluster, and prints the findings.

use clap::Args;
use serde_json::json;

use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::finding::Finding;
use crate::base::rule::Severity;
use crate::base::units::count;
use crate::cli::console::{BAD, GOOD};
use crate::cli::context::Cli;
use crate::cli::findings::{FindingText, add_commands, rules_named};
use crate::cli::launch::print_job_help;
use crate::cli::options::parse_positive_size;
use crate::hadoop::config::Config;
use crate::tools::check::{DEFAULT_SAMPLE, check as check_chain};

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
    if print_job_help(cli, &args.job)? {
        return Ok(0);
    }
    let allowed_rules = rules_named(&args.allow)?;
    let only_rules = rules_named(args.only.as_slice())?;
    // Warnings become findings, so they are not printed as they arise.
    let reporter = Reporter::muted();
    let loaded = cli.define_in(args.job.clone(), cli.namespace()?, Config::new(), &reporter)?;
    cli.catch_signals()?;
    let sample_bytes = args.sample.unwrap_or(DEFAULT_SAMPLE);
    let mut report = check_chain(&cli.session, &loaded, &reporter, sample_bytes)?;

    add_commands(cli, &mut report.findings, &loaded, args.sample);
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
