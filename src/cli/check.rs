//! `mr check`: prints the findings.

use clap::Args;
use serde_json::json;

use super::Cli;
use super::console::{BAD, DOUBTFUL, GOOD};
use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::rule::Severity;
use crate::base::text::nearest;
use crate::base::text::{show, wrapped};
use crate::base::units::count;
use crate::engine::LoadedChain;
use crate::hadoop::config::Config;
use crate::hadoop::storage::Namespace;
use crate::tools::check;
use crate::tools::check::DEFAULT_SAMPLE;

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
    #[arg(long, value_name = "SIZE", value_parser = super::args::positive_size)]
    sample: Option<u64>,
}

/// The rules with these names.
pub fn rules_named(names: &[String]) -> Result<Vec<Rule>> {
    let unknown = |name: &str| {
        let advice = match nearest(name, Rule::ALL.iter().map(|rule| rule.name())) {
            Some(meant) => format!("did you mean {meant}?"),
            None => "a finding shows its rule in brackets".to_owned(),
        };
        Error::usage(format!("there is no rule {}", show(name))).advise(advice)
    };
    names
        .iter()
        .map(|name| Rule::named(name).ok_or_else(|| unknown(name)))
        .collect()
}

impl Cli<'_> {
    /// The options of ours that shape the job, as they would be typed again.
    fn shaping_options(&self, sample: Option<u64>) -> String {
        let options = &self.options;
        let numbers = [
            ("maps", options.maps),
            ("reducers", options.reducers.map(u64::from)),
            ("block-size", options.block_size),
            ("sample", sample),
        ];
        let given = numbers
            .into_iter()
            .filter_map(|(name, value)| Some(format!(" --{name} {}", value?)));
        given
            .chain(options.cluster.then(|| " --cluster".to_owned()))
            .collect()
    }

    /// Gives each finding the command that shows it again.
    pub(super) fn complete_findings(
        &self,
        findings: &mut [Finding],
        loaded: &LoadedChain,
        sample: Option<u64>,
    ) {
        for finding in findings {
            finding.command = format!(
                "{} check --only {}{} {}",
                self.session.name,
                finding.rule,
                self.shaping_options(sample),
                loaded.command()
            );
        }
    }

    /// The label and the text of a finding.
    pub(super) fn finding_text(finding: &Finding) -> (anstyle::Style, String, String) {
        let (style, severity) = if finding.severity == Severity::Fault {
            (BAD, "fault")
        } else {
            (DOUBTFUL, "advice")
        };
        let evidence = finding.evidence.iter().map(|line| format!("    {line}"));
        let remedy = [
            format!("  cause: {}", finding.cause),
            format!("  fix: {}", finding.fix),
        ]
        .into_iter()
        .flat_map(|line| wrapped(&line));
        let lines: Vec<_> = [finding.summary.clone()]
            .into_iter()
            .chain(evidence)
            .chain(remedy)
            .chain([format!("  again: {}\n", finding.command)])
            .collect();
        (
            style,
            format!("{severity} [{}]: ", finding.rule),
            lines.join("\n"),
        )
    }

    pub(super) fn check(&self, args: CheckArgs) -> Result<u8> {
        if self.print_job_help(&args.job)? {
            return Ok(0);
        }
        let allowed_rules = rules_named(&args.allow)?;
        let only_rules = rules_named(args.only.as_slice())?;
        let reporter = Reporter::muted();
        let loaded = self.define_in(args.job, Namespace::local()?, Config::new(), &reporter)?;
        self.catch_signals()?;
        let mut report = check::check(
            &self.session,
            &loaded,
            &reporter,
            args.sample.unwrap_or(DEFAULT_SAMPLE),
        )?;
        self.complete_findings(&mut report.findings, &loaded, args.sample);
        report
            .findings
            .retain(|finding| only_rules.is_empty() || only_rules.contains(&finding.rule));
        let (allowed, findings): (Vec<_>, Vec<_>) = report
            .findings
            .into_iter()
            .partition(|finding| allowed_rules.contains(&finding.rule));
        let faults = findings
            .iter()
            .filter(|finding| finding.severity == Severity::Fault)
            .count();
        if self.options.json {
            self.console.document(
                json!({ "findings": findings, "allowed": allowed, "input": report.samples, "runs": report.runs }),
            );
            return Ok(u8::from(faults > 0));
        }
        for (style, label, text) in findings.iter().map(Self::finding_text) {
            self.console.out_labelled(style, &label, text);
        }
        let others = [
            (findings.len() - faults, "as advice"),
            (allowed.len(), "allowed"),
        ]
        .into_iter()
        .filter(|(number, _)| *number > 0);
        let others: String = others
            .map(|(number, how)| format!(", {} {how}", count(number as u64, "finding")))
            .collect();
        let (style, label) = if faults > 0 {
            (BAD, count(faults as u64, "fault"))
        } else {
            (GOOD, "no faults".to_owned())
        };
        let basis = report.samples.first().map(|sample| {
            format!(
                ", after {} on {sample}",
                count(report.runs as u64, "task run")
            )
        });
        self.console
            .out_labelled(style, &label, others + &basis.unwrap_or_default());
        Ok(u8::from(faults > 0))
    }
}
