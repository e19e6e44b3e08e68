//! `mr submit`, and the hidden `serve` that it has a cluster's nodes run.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Cli;
use super::check::rules_named;
use super::run::job_document;
use crate::base::counters::Counters;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::finding::Finding;
use crate::base::id::Phase;
use crate::base::memory::Resources;
use crate::base::rule::{Rule, Severity};
use crate::base::shell_quote::shell_words;
use crate::base::units::MIB;
use crate::engine::ChainStep;
use crate::engine::history::{Home, JobRecord, State};
use crate::engine::{Chain, Invocation, LoadedChain, Program, Session};
use crate::hadoop::config::Config;
use crate::hadoop::storage::{Listing, Namespace};
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::split::Api;
use crate::runtime::streaming;
use crate::tools::cluster::{Choices, Client, JAR_JOB, Plan, Submission};
use crate::tools::{check, cluster};

/// A node's child shares a container of about 1 GiB with a JVM.
const NODE_MEMORY: usize = 256 * MIB;

// The options of `mr submit`. As a doc comment, this line would become the verb's help.
#[derive(Args)]
pub struct SubmitArgs {
    /// The job, as for `mr run`; or a jar and its arguments. Its paths are the cluster's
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
    #[arg(long, value_name = "PATH", value_parser = super::args::path)]
    binary: Option<PathBuf>,
    /// Submit in spite of this rule's faults; repeatable
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,
}

impl Cli<'_> {
    /// A job that only the cluster can run is defined as far as its paths.
    fn define_for_cluster(
        &self,
        mut words: Vec<String>,
        reporter: &Reporter,
    ) -> Result<LoadedChain> {
        let namespace = Namespace {
            allows_remote: true,
            ..Namespace::local()?
        };
        let as_program = |program: Program, words| {
            let invocation = Invocation {
                overwrite: self.options.overwrite,
                ..Invocation::new(words, namespace.clone(), self.model())
            };
            LoadedChain::new(&[program], invocation, Config::new(), |_| {}, reporter)
        };
        if words[0].ends_with(".jar") {
            words.insert(0, JAR_JOB.to_owned());
            return as_program(
                Program::new(JAR_JOB, "", "", |_| Ok(Chain::of(JobSpec::new(Api::New))))
                    .with_raw_arguments(),
                words,
            );
        }
        match self.define_in(words.clone(), namespace.clone(), Config::new(), reporter) {
            Err(error) if words[0] == streaming::NAME && error.cause() == Cause::Unsupported => {
                self.session.reporter.warn(Rule::Unchecked, || {
                    format!("{}, so the job goes unchecked", error.message())
                });
                as_program(streaming::paths_only(), words)
            }
            loaded => loaded,
        }
    }

    /// Prints the findings that need no run, and fails on a fault.
    fn check_before_sending(
        &self,
        loaded: &LoadedChain,
        args: &SubmitArgs,
        reporter: &Reporter,
    ) -> Result<()> {
        let allowed_rules = rules_named(&args.allow)?;
        let job = ChainStep::new(loaded, 0, reporter, &self.session.cancel)?;
        let listing = if args.upload {
            job.list(None, self.session.resources.threads)?
        } else {
            Listing::default()
        };
        let mut findings = check::without_running(&job, &listing);
        findings.extend(reporter.warnings().iter().map(Finding::of_warning));
        findings.retain(|finding| !allowed_rules.contains(&finding.rule));
        self.complete_findings(&mut findings, loaded, None);
        for finding in &findings {
            let (style, label, text) = Self::finding_text(finding);
            self.console.err_labelled(style, &label, text);
        }
        match findings
            .iter()
            .find(|finding| finding.severity == Severity::Fault)
        {
            Some(Finding { rule, summary, .. }) => Err(Error::new(
                Cause::Refused,
                format!("the job was not sent: {summary}"),
            )
            .advise(format!("mend that, or add --allow {rule}"))),
            None => Ok(()),
        }
    }

    pub(super) fn submit(&self, args: &SubmitArgs) -> Result<u8> {
        if self.print_job_help(&args.job)? {
            return Ok(0);
        }
        let options = &self.options;
        if options.overwrite && !args.fetch {
            return Err(Error::usage(
                "mr submit deletes nothing of yours on a cluster; --overwrite goes only with --fetch",
            )
            .advise("use hadoop fs -rm -r"));
        }
        let reporter = Reporter::muted();
        let loaded = self.define_for_cluster(args.job.clone(), &reporter)?;
        self.console.keep_secret(&loaded.secrets);
        self.check_before_sending(&loaded, args, &reporter)?;
        let client = match Client::find() {
            Err(_) if args.dry_run => Client::unknown(),
            found => found?,
        };
        let plan = Plan::new(&loaded, client, &self.choices(args))?;
        if args.dry_run {
            self.print_commands(&plan, &loaded);
            return Ok(0);
        }
        self.catch_signals()?;
        let records = Submission {
            loaded: &loaded,
            plan,
            session: &self.session,
        }
        .run()?;
        match records.last() {
            Some(last) if last.state == State::Detached && last.error.is_none() => {
                self.report_detached(last);
                Ok(0)
            }
            _ => Ok(self.conclude(&records)),
        }
    }

    fn choices(&self, args: &SubmitArgs) -> Choices {
        Choices {
            upload: args.upload,
            fetch: args.fetch,
            binary: args.binary.clone(),
            reducers: self.options.reducers.map(u64::from),
            maps: self.options.maps,
            block_size: self.options.block_size,
        }
    }

    fn print_commands(&self, plan: &Plan, loaded: &LoadedChain) {
        if self.options.json {
            return self
                .console
                .document(json!({ "commands": plan.commands() }));
        }
        for command in plan.commands() {
            self.console
                .out(shell_words(loaded.secrets.mask_words(&command)));
        }
    }

    /// Reports on a job that the client handed over without waiting for it.
    fn report_detached(&self, record: &JobRecord) {
        if self.options.json {
            let mut document = job_document(record);
            document["printed"] = json!(self.console.take_printed());
            document["earlier_jobs"] = json!([]);
            self.console.document(document);
        }
        if !self.options.quiet {
            let id = record.id;
            self.console.err(format!(
                "submitted: {id} goes on in the background, where mr does not follow it"
            ));
            self.console
                .err(format!("  {} job kill {id} stops it", self.session.name));
        }
    }

    pub(super) fn serve(&self, role: &str, step: usize, words: &[String]) -> Result<u8> {
        let own = &self.session;
        // Hadoop points TMPDIR into the container, which is cleared when the task ends.
        let folder =
            tempfile::TempDir::with_prefix("mr-").at("create a folder in", std::env::temp_dir())?;
        let home = Home {
            root: folder.path().to_owned(),
        };
        let resources = Resources::new(Some(1), Some(NODE_MEMORY));
        let session = Session {
            name: own.name.clone(),
            programs: own.programs,
            home,
            reporter: own.reporter.clone(),
            cancel: own.cancel.clone(),
            resources,
            scratch: None,
        };
        let phase = if role == "map" {
            Phase::Map
        } else {
            Phase::Reduce
        };
        let input = std::io::BufReader::with_capacity(1 << 16, std::io::stdin());
        let counters = cluster::serve(&session, phase, step, words, input, std::io::stdout())?;
        for (group, name, value) in counters.iter() {
            if Counters::is_users(group) {
                // Commas part the fields of the line.
                let group = group.replace(',', ";");
                let name = name.replace(',', ";");
                self.console
                    .err(format!("reporter:counter:{group},{name},{value}"));
            }
        }
        Ok(0)
    }
}
