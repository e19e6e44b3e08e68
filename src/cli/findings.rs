//! Findings as `mr check` and `mr submit` print them.

use anstyle::Style;

use super::console::{BAD, DOUBTFUL};
use super::context::Cli;
use super::mending::StreamingWords;
use super::options::SharedOptions;
use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::remedy::JobChange;
use crate::base::rule::{Rule, Severity};
use crate::base::shell_quote::shell_words;
use crate::base::text::{nearest, show, wrapped};
use crate::engine::LoadedChain;

/// A finding that is ready for the console.
pub struct FindingText {
    pub style: Style,
    pub label: String,
    pub body: String,
}

impl FindingText {
    pub fn of(finding: &Finding) -> Self {
        let mut lines = vec![finding.summary.clone()];
        if let Some(job) = &finding.job {
            lines.push(format!("  in: {job}"));
        }
        for line in &finding.evidence {
            lines.push(format!("    {line}"));
        }
        lines.extend(wrapped(&format!("  cause: {}", finding.cause)));
        let fix = format!("  fix: {}", finding.fix);
        if finding.changes.is_empty() {
            lines.extend(wrapped(&fix));
        } else {
            // What is to be pasted stays on one line.
            lines.push(fix);
        }
        if let Some(mended) = &finding.mended {
            lines.push(format!("  mended: {mended}"));
        }
        lines.push(format!("  again: {}\n", finding.command));
        let is_fault = finding.severity == Severity::Fault;
        let severity = if is_fault { "fault" } else { "advice" };
        Self {
            style: if is_fault { BAD } else { DOUBTFUL },
            label: format!("{severity} [{}]: ", finding.rule),
            body: lines.join("\n"),
        }
    }
}

/// The rules with these names. An unknown name is a usage error.
pub fn rules_named(names: &[String]) -> Result<Vec<Rule>> {
    names
        .iter()
        .map(|name| Rule::named(name).ok_or_else(|| unknown_rule(name)))
        .collect()
}

fn unknown_rule(name: &str) -> Error {
    let advice = match nearest(name, Rule::ALL.iter().map(|rule| rule.name())) {
        Some(meant) => format!("did you mean {meant}?"),
        None => "a finding shows its rule in brackets".to_owned(),
    };
    Error::usage(format!("there is no rule {}", show(name))).advise(advice)
}

/// Gives each finding the command that shows it again. `job` is the job as it was typed.
pub fn add_commands(cli: &Cli, findings: &mut [Finding], job: &str, sample: Option<u64>) {
    let name = &cli.session.name;
    let options = shaping_options(&cli.options, sample);
    for finding in findings {
        finding.command = format!("{name} check --only {}{options} {job}", finding.rule);
    }
}

/// Gives each finding whose fix changes the command line the command that checks the mended job.
pub fn add_mended_commands(
    cli: &Cli,
    findings: &mut [Finding],
    loaded: &LoadedChain,
    sample: Option<u64>,
) {
    let typed = loaded.secrets.mask_words(&loaded.invocation.words);
    for finding in findings {
        if !finding.changes.iter().any(JobChange::edits_command_line) {
            continue;
        }
        let mut words = StreamingWords::new(&typed, loaded.invocation.own);
        for change in &finding.changes {
            words.apply(change);
        }
        let mut options = cli.options.clone();
        if finding.rule == Rule::NeedsOneReducer {
            options.reducers = None;
        }
        let options = shaping_options(&options, sample);
        let job = shell_words(words.into_words());
        finding.mended = Some(format!("{} check{options} {job}", cli.session.name));
    }
}

/// The options that shape the job, as they would be typed again, each after a space.
fn shaping_options(options: &SharedOptions, sample: Option<u64>) -> String {
    let numbers = [
        ("maps", options.maps),
        ("reducers", options.reducers.map(u64::from)),
        ("block-size", options.block_size),
        ("cluster-java", options.cluster_java.map(u64::from)),
        ("sample", sample),
    ];
    let mut text = String::new();
    for (name, value) in numbers {
        if let Some(value) = value {
            text += &format!(" --{name} {value}");
        }
    }
    if options.cluster {
        text += " --cluster";
    }
    if options.isolate {
        text += " --isolate";
    }
    if let Some(version) = &options.hadoop {
        text += &format!(" --hadoop {}", shell_words([version]));
    }
    text
}
