//! `mr submit`: runs a job on a cluster, through the user's own Hadoop client.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::submit_java::{define_jar_job, jar_findings};
use crate::base::error::{Cause, Error, Result};
use crate::base::event::{Event, Reporter};
use crate::base::finding::Finding;
use crate::base::rule::{Rule, Severity};
use crate::base::shell_quote::shell_words;
use crate::cli::context::Cli;
use crate::cli::findings::{FindingText, add_commands, rules_named};
use crate::cli::launch::{conclude, print_chain_document, print_job_help};
use crate::cli::options::parse_path;
use crate::engine::history::{JobRecord, State};
use crate::engine::{ChainStep, Invocation, LoadedChain, Program};
use crate::hadoop::config::Config;
use crate::hadoop::storage::{Listing, Namespace};
use crate::runtime::jvm::names_java_program;
use crate::runtime::streaming;
use crate::tools::check;
use crate::tools::cluster::{Choices, Client, Submission, SubmitPlan};

/// The arguments of `mr submit`.
#[derive(Args)]
pub struct SubmitArgs {
    /// The job, as for `mr run`. Its paths are the cluster's
    job: Vec<String>,
    /// Copy the input from this machine first, and remove the copy afterwards
    #[arg(long)]
    upload: bool,
    /// Copy the output to this machine afterwards, under the same name
    #[arg(long)]
    fetch: bool,
    /// Print the commands, and run none
    #[arg(long)]
    dry_run: bool,
    /// Ship this build of the program, made for the cluster's nodes
    #[arg(long, value_name = "PATH", value_parser = parse_path)]
    binary: Option<PathBuf>,
    /// Submit in spite of this rule's faults; repeatable
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,
}

pub fn submit(cli: &Cli, args: &SubmitArgs) -> Result<u8> {
    if !is_java(args) && print_job_help(cli, &args.job)? {
        return Ok(0);
    }
    if cli.options.overwrite && !args.fetch {
        let message =
            "mr submit deletes nothing of yours on a cluster; --overwrite goes only with --fetch";
        return Err(Error::usage(message).advise("use hadoop fs -rm -r"));
    }
    let reporter = Reporter::muted();
    let loaded = define_for_cluster(cli, args.job.clone(), &reporter)?;
    cli.console.keep_secret(&loaded.secrets);
    check_before_sending(cli, &loaded, args, &reporter)?;
    let client = match Client::find() {
        Err(_) if args.dry_run => Client::unknown(),
        found => found?,
    };
    let plan = SubmitPlan::new(&loaded, client, &choices(cli, args))?;
    for sentence in &plan.assumptions {
        cli.session.reporter.emit(Event::Note(sentence.clone()));
    }
    if args.dry_run {
        print_commands(cli, &plan, &loaded);
        return Ok(0);
    }
    cli.catch_signals()?;
    let submission = Submission {
        loaded: &loaded,
        plan,
        session: &cli.session,
    };
    let records = submission.run()?;
    match records.last() {
        Some(last) if last.state == State::Detached && last.error.is_none() => {
            report_detached(cli, last);
            Ok(0)
        }
        _ => {
            let code = conclude(cli, &records);
            // A driver may go on after a job has failed.
            let has_failure = records.iter().any(|record| record.error.is_some());
            Ok(code.max(u8::from(has_failure)))
        }
    }
}

fn is_java(args: &SubmitArgs) -> bool {
    args.job
        .first()
        .is_some_and(|name| names_java_program(name))
}

/// Defines the job. One that only the cluster can run is defined just as far as its paths.
fn define_for_cluster(cli: &Cli, words: Vec<String>, reporter: &Reporter) -> Result<LoadedChain> {
    let namespace = Namespace {
        allows_remote: true,
        ..Namespace::local()?
    };
    let define_as = |program: Program, words| {
        let invocation = Invocation {
            overwrite: cli.options.overwrite,
            ..Invocation::new(words, namespace.clone(), cli.model())
        };
        LoadedChain::new(&[program], invocation, Config::new(), |_| {}, reporter)
    };
    if names_java_program(&words[0]) {
        return define_jar_job(cli, &words, namespace, reporter);
    }
    match cli.define_in(words.clone(), namespace.clone(), Config::new(), reporter) {
        Err(error) if words[0] == streaming::NAME && error.cause() == Cause::Unsupported => {
            cli.session.reporter.warn(Rule::Unchecked, || {
                format!("{}, so the job goes unchecked", error.message())
            });
            define_as(streaming::paths_only(), words)
        }
        loaded => loaded,
    }
}

/// Prints the findings that need no run, and fails on a fault.
fn check_before_sending(
    cli: &Cli,
    loaded: &LoadedChain,
    args: &SubmitArgs,
    reporter: &Reporter,
) -> Result<()> {
    let allowed_rules = rules_named(&args.allow)?;
    let step = ChainStep::new(loaded, 0, reporter, &cli.session.cancel)?;
    let listing = if args.upload && !is_java(args) {
        step.list(None, cli.session.resources.threads)?
    } else {
        Listing::default()
    };
    let mut findings = check::without_running(&step, &listing);
    findings.extend(check::suspicions(&step));
    if is_java(args) {
        findings.extend(jar_findings(cli, loaded)?);
    }
    findings.extend(reporter.warnings().iter().map(Finding::of_warning));
    check::prescribe(loaded, &mut findings)?;
    findings.retain(|finding| !allowed_rules.contains(&finding.rule));
    // A Java program is checked by the words that were typed, and not by those for the client.
    let typed = shell_words(loaded.secrets.mask_words(&args.job));
    add_commands(cli, &mut findings, &typed, None);
    for finding in &findings {
        let text = FindingText::of(finding);
        cli.console.err_labelled(text.style, &text.label, text.body);
    }
    let Some(fault) = findings
        .iter()
        .find(|finding| finding.severity == Severity::Fault)
    else {
        return Ok(());
    };
    let message = format!("the job was not sent: {}", fault.summary);
    let advice = format!("mend that, or add --allow {}", fault.rule);
    Err(Error::new(Cause::Refused, message).advise(advice))
}

fn choices(cli: &Cli, args: &SubmitArgs) -> Choices {
    Choices {
        upload: args.upload,
        fetch: args.fetch,
        binary: args.binary.clone(),
        reducers: cli.options.reducers.map(u64::from),
        maps: cli.options.maps,
        block_size: cli.options.block_size,
    }
}

fn print_commands(cli: &Cli, plan: &SubmitPlan, loaded: &LoadedChain) {
    if cli.options.json {
        cli.console.document(json!({ "commands": plan.commands() }));
        return;
    }
    for command in plan.commands() {
        cli.console
            .out(shell_words(loaded.secrets.mask_words(&command)));
    }
}

/// Reports on a job that the client handed over without waiting for it.
fn report_detached(cli: &Cli, record: &JobRecord) {
    if cli.options.json {
        print_chain_document(cli, record, &[]);
    }
    if !cli.options.quiet {
        let id = record.id;
        cli.console.err(format!(
            "submitted: {id} goes on in the background, where mr does not follow it"
        ));
        cli.console
            .err(format!("  {} job kill {id} stops it", cli.session.name));
    }
}
