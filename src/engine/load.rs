//! Turns a command line, or a staged job's `job.xml`, into a chain of jobs with their settings.

use std::path::Path;

use super::chain::Chain;
use super::history::JOB_XML;
use super::invocation::Invocation;
use super::program::{Arguments, Program};
use crate::base::error::{At, Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::shell_quote::shell_words;
use crate::base::text::show;
use crate::hadoop::cache;
use crate::hadoop::config::{self, Config, JobCode, Secrets, Shipped, keys};
use crate::hadoop::storage::Namespace;
use crate::mapreduce::split::Api;

/// A chain with the settings and the shipped files that its jobs share.
pub struct LoadedChain {
    pub invocation: Invocation,
    pub config: Config,
    pub secrets: Secrets,
    pub chain: Chain,
}

impl LoadedChain {
    /// `config` holds the settings that come before the generic options. `apply_options` sets those
    /// that outrank both the generic options and the program.
    pub fn new(
        programs: &[Program],
        mut invocation: Invocation,
        mut config: Config,
        apply_options: impl Fn(&mut Config),
        reporter: &Reporter,
    ) -> Result<Self> {
        let Some((name, rest)) = invocation.words.split_first() else {
            return Err(Error::usage("no job is named"));
        };
        let program = Program::find(programs, name)?;
        let (shipped, own_words) =
            config::parse_generic_options(rest, &mut config, &invocation.namespace, reporter)?;
        invocation.own = own_words.len();

        // The program may read what the options set, and may then set it again.
        apply_options(&mut config);
        let mut arguments = Arguments {
            words: own_words.to_vec(),
            config,
            reporter: reporter.clone(),
        };
        let mut chain = program.describe(&mut arguments)?;
        let mut config = arguments.config;
        apply_options(&mut config);

        config::review(&config, reporter)?;
        if !is_run_by_hadoop(&chain, &invocation.namespace) {
            let code = if chain.jobs[0].api == Api::Old {
                JobCode::Streaming
            } else {
                JobCode::Rust
            };
            config::refuse_lacking(&config, code)?;
            add_inputs_of_setting(
                program,
                &mut chain,
                &config,
                &invocation.namespace,
                reporter,
            )?;
        }
        if config.has_local_default_fs()? {
            invocation.namespace.bare_is_hdfs = false;
        } else {
            warn_of_remote_default_fs(&config, &invocation.namespace, reporter);
        }
        invocation.shipped =
            all_shipped(shipped, &chain, &config, &invocation.namespace, reporter)?;
        invocation.isolate |= invocation.unpacks_over_own_files();
        Ok(Self::assemble(invocation, config, chain))
    }

    /// The chain of a staged job, from what [`read_stored`] has read.
    pub fn restore(
        programs: &[Program],
        invocation: Invocation,
        mut config: Config,
        reporter: &Reporter,
    ) -> Result<Self> {
        for [name, value, origin] in &invocation.overridden {
            config.set_from(name, value, origin);
        }
        let program = Program::find(programs, invocation.name())
            .map_err(|error| error.advise("use the binary that ran the job"))?;
        let mut arguments = Arguments {
            words: invocation.own_words().to_vec(),
            config: config.clone(),
            reporter: reporter.clone(),
        };
        let chain = program.describe(&mut arguments)?;
        if invocation.step >= chain.jobs.len() {
            let message = format!(
                "{} has fewer steps than when it was staged",
                show(invocation.name())
            );
            return Err(Error::new(Cause::Refused, message));
        }
        Ok(Self::assemble(invocation, config, chain))
    }

    /// A chain whose settings and shipped files are known in full.
    pub fn assemble(invocation: Invocation, config: Config, chain: Chain) -> Self {
        let secrets = Secrets::of_words(&invocation.words).with_settings(&config);
        Self {
            invocation,
            config,
            secrets,
            chain,
        }
    }

    /// The job as it was typed, with secrets masked.
    pub fn command(&self) -> String {
        shell_words(self.secrets.mask_words(&self.invocation.words))
    }
}

/// The invocation and the settings in the `job.xml` of a job's folder.
pub fn read_stored(folder: &Path) -> Result<(Invocation, Config)> {
    let path = folder.join(JOB_XML);
    let mut config = Config::new();
    config::xml::load_staged(&mut config, &path)?;
    let stored = config
        .entry(keys::INVOCATION)
        .map_or("", |entry| &entry.value);
    let invocation = serde_json::from_str(stored).at("read", &path)?;
    config.set(keys::INVOCATION, "");
    Ok((invocation, config))
}

/// Whether this is a submitted streaming job, for which Hadoop itself reads every setting.
fn is_run_by_hadoop(chain: &Chain, namespace: &Namespace) -> bool {
    namespace.allows_remote && chain.jobs[0].api == Api::Old
}

/// Puts the inputs that a setting names before the job's own, as Hadoop's `addInputPath` does.
fn add_inputs_of_setting(
    program: &Program,
    chain: &mut Chain,
    config: &Config,
    namespace: &Namespace,
    reporter: &Reporter,
) -> Result<()> {
    let given = config.given_inputs()?;
    if given.is_empty() {
        return Ok(());
    }
    if namespace.allows_remote {
        // Hadoop would add them to every step of a Rust job.
        let error = config.wrong(keys::INPUT_DIR, "cannot go to a cluster with this job");
        return Err(error.advise("name those inputs in the job's arguments"));
    }
    if program.replaces_input_setting {
        let message = format!(
            "{} is ignored: {} takes its input from its arguments",
            keys::INPUT_DIR,
            program.name
        );
        reporter.warn_each(Rule::IgnoredSetting, message);
    } else {
        chain.jobs[0].inputs.splice(0..0, given);
    }
    Ok(())
}

/// Under `mr run` a bare path is a file on this machine, whichever cluster the settings name.
fn warn_of_remote_default_fs(config: &Config, namespace: &Namespace, reporter: &Reporter) {
    if let Some(origin) = config.user_origin(keys::DEFAULT_FS)
        && !namespace.bare_is_hdfs
        && !namespace.allows_remote
    {
        let setting = format!("{} (from {})", keys::DEFAULT_FS, show(origin));
        let message = format!(
            "{setting} names a cluster, but the job reads and writes here; mr submit sends it there"
        );
        reporter.warn_each(Rule::IgnoredSetting, message);
    }
}

/// Adds what the settings and the jobs themselves ship to what the generic options ship.
fn all_shipped(
    mut shipped: Vec<Shipped>,
    chain: &Chain,
    config: &Config,
    namespace: &Namespace,
    reporter: &Reporter,
) -> Result<Vec<Shipped>> {
    config::add_shipped_by_settings(&mut shipped, config, namespace, reporter)?;
    let local = namespace.with_local_default();
    for job in &chain.jobs {
        for (how, list) in &job.ships {
            shipped.extend(Shipped::parse_list(*how, list, &local)?);
        }
    }
    cache::check_names(shipped)
}
