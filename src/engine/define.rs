//! Turns a command line, or a staged job's `job.xml`, into a chain of jobs.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Chain;
use crate::config::{self, Config, JobCode, Secrets, Shipped, keys};
use crate::error::{At, Cause, Error, Result, show};
use crate::event::Events;
use crate::split::{Api, Model};
use crate::stage;
use crate::storage::Namespace;

type Definition = dyn Fn(&mut Arguments) -> Result<Chain> + Send + Sync;

/// A job that the command line can name.
#[derive(Clone)]
pub struct Program {
    pub(crate) name: &'static str,
    pub(crate) usage: &'static str,
    pub(crate) about: &'static str,
    pub(crate) help: &'static str,
    takes_raw_arguments: bool,
    replaces_input_setting: bool,
    define: Arc<Definition>,
}

impl Program {
    /// `usage` shows the job's own arguments, such as `IN OUT`. `define` only describes the work, since every
    /// verb calls it, and `mr replay` calls it again later.
    pub fn new(
        name: &'static str,
        usage: &'static str,
        about: &'static str,
        define: impl Fn(&mut Arguments) -> Result<Chain> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            usage,
            about,
            help: "",
            takes_raw_arguments: false,
            replaces_input_setting: false,
            define: Arc::new(define),
        }
    }

    /// Adds text for `mr run JOB --help`, such as a list of the job's options.
    #[must_use]
    pub fn with_help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    /// For a program that reads generic options itself, wherever they stand.
    pub(crate) fn with_raw_arguments(self) -> Self {
        Self { takes_raw_arguments: true, ..self }
    }

    /// For a program whose arguments replace the inputs that a setting names (`setInputPaths`), where most add to them.
    pub(crate) fn replacing_input_setting(self) -> Self {
        Self { replaces_input_setting: true, ..self }
    }

    /// Puts the inputs that a setting names before the job's own.
    fn add_given_inputs(&self, chain: &mut Chain, config: &Config, namespace: &Namespace) -> Result<()> {
        let given = config.given_inputs()?;
        if given.is_empty() {
            return Ok(());
        }
        if namespace.allows_remote {
            // Hadoop adds them itself, but it would do so in every step of a Rust job.
            if self.is_run_by_hadoop(chain, namespace) {
                return Ok(());
            }
            let error = config.wrong(keys::INPUT_DIR, "cannot go to a cluster with this job");
            return Err(error.advise("name those inputs in the job's arguments"));
        }
        if self.replaces_input_setting {
            let message = format!("{} is ignored: {} takes its input from its arguments", keys::INPUT_DIR, self.name);
            config.events().warn_each("ignored-setting", message);
        } else {
            chain.jobs[0].inputs.splice(0..0, given);
        }
        Ok(())
    }

    /// Whether this is a submitted jar or streaming job, for which Hadoop's own classes read every setting.
    fn is_run_by_hadoop(&self, chain: &Chain, namespace: &Namespace) -> bool {
        namespace.allows_remote && (self.takes_raw_arguments || chain.jobs[0].api == Api::Old)
    }

    pub(crate) fn find<'a>(programs: &'a [Self], name: &str) -> Result<&'a Self> {
        programs.iter().find(|program| program.name == name).ok_or_else(|| {
            let names = || programs.iter().map(|program| program.name);
            let advice = match config::nearest(name, names()) {
                _ if name.ends_with(".jar") => {
                    "mr does not run Java classes; mr submit hands a jar to Hadoop, which will".to_owned()
                }
                Some(meant) => format!("did you mean {meant}?"),
                None => format!("the jobs are {}", names().collect::<Vec<_>>().join(", ")),
            };
            Error::usage(format!("there is no job named {}", show(name))).advise(advice)
        })
    }

    fn call(&self, words: &[String], config: Config) -> Result<(Chain, Config)> {
        let mut arguments = Arguments { words: words.to_vec(), config };
        if let Some(late) = words.iter().find(|word| config::is_generic_option(word) && !self.takes_raw_arguments) {
            return Err(config::late_generic_option(late));
        }
        let chain =
            crate::parallel::guarded(|| (self.define)(&mut arguments)).map_err(|error| match error.cause() {
                Cause::Usage => error.advise(format!("usage: mr run {} [GENERIC OPTIONS] {}", self.name, self.usage)),
                _ => error,
            })?;
        Ok((chain, arguments.config))
    }
}

/// What follows a job's generic options, and the settings that those options made.
pub struct Arguments {
    /// The job's own arguments.
    pub words: Vec<String>,
    /// The settings, which the job may read and change.
    pub config: Config,
}

impl Arguments {
    /// The arguments, if there are exactly `N`.
    pub fn exactly<const N: usize>(&self) -> Result<[String; N]> {
        self.words.clone().try_into().map_err(|_| self.wrong_count(&N.to_string()))
    }

    /// The last argument and the ones before it, of which there is at least one: `IN... OUT`.
    pub fn inputs_and_output(&self) -> Result<(Vec<String>, String)> {
        let split = self.words.split_last().filter(|(_, inputs)| !inputs.is_empty());
        let (output, inputs) = split.ok_or_else(|| self.wrong_count("at least 2"))?;
        match self.words.iter().find(|word| word.starts_with('-')) {
            Some(option) => Err(Error::usage(format!("{} is not an option of mr or of this job", show(option)))),
            None => Ok((inputs.to_vec(), output.clone())),
        }
    }

    /// The error for a wrong number of arguments.
    pub fn wrong_count(&self, wanted: &str) -> Error {
        Error::usage(format!("this job takes {wanted} arguments, but got {}", self.words.len()))
    }
}

/// What the user asked for, as `job.xml` keeps it. A field that a stored job lacks takes its default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    /// The job's name, its generic options and its own arguments.
    pub words: Vec<String>,
    /// How many of the words are the job's own.
    pub own: usize,
    pub shipped: Vec<Shipped>,
    pub namespace: Namespace,
    pub model: Model,
    pub isolate: bool,
    pub overwrite: bool,
    /// Whether the output may appear before it has reached the disk.
    pub no_sync: bool,
    /// Which job of the chain this is.
    pub step: usize,
    /// The chain's name, value and origin for each setting that this job changed for itself.
    pub overridden: Vec<[String; 3]>,
}

impl Request {
    pub fn new(words: Vec<String>, namespace: Namespace, model: Model) -> Self {
        Self { words, namespace, model, ..Self::default() }
    }

    pub fn own_words(&self) -> &[String] {
        &self.words[self.words.len().saturating_sub(self.own)..]
    }
}

/// Under `mr run` a bare path is a file on this machine, whichever cluster the settings name.
fn warn_of_remote_default_fs(config: &Config, namespace: &Namespace) {
    if let Some(origin) = config.user_origin(keys::DEFAULT_FS)
        && namespace.hdfs_root.is_none()
        && !namespace.allows_remote
    {
        let setting = format!("{} (from {})", keys::DEFAULT_FS, show(origin));
        let message = format!("{setting} names a cluster, but the job reads and writes here; mr submit sends it there");
        config.events().warn_each("ignored-setting", message);
    }
}

/// A chain with its settings.
pub struct Defined {
    pub request: Request,
    pub config: Config,
    pub secrets: Secrets,
    pub chain: Chain,
}

impl Defined {
    /// `config` holds what comes before the generic options, and `last` sets what outranks them and the job's own options.
    pub fn new(
        programs: &[Program],
        mut request: Request,
        mut config: Config,
        last: impl Fn(&mut Config),
    ) -> Result<Self> {
        let (name, rest) = request.words.split_first().ok_or_else(|| Error::usage("no job is named"))?;
        let program = Program::find(programs, name)?;
        let (mut shipped, own) = config::parse_generic_options(rest, &mut config, &request.namespace)?;
        last(&mut config);
        let (mut chain, mut config) = program.call(own, config)?;
        last(&mut config);
        config::warn_of_slips(&config);
        if !program.is_run_by_hadoop(&chain, &request.namespace) {
            let code = if chain.jobs[0].api == Api::Old { JobCode::Streaming } else { JobCode::Rust };
            config::refuse_lacking(&config, code)?;
        }
        program.add_given_inputs(&mut chain, &config, &request.namespace)?;
        if config.has_local_default_fs()? {
            request.namespace.bare_is_hdfs = false;
        } else {
            warn_of_remote_default_fs(&config, &request.namespace);
        }
        config::add_shipped_by_settings(&mut shipped, &config, &request.namespace)?;
        let local = request.namespace.with_local_default();
        for (how, list) in chain.jobs.iter().flat_map(|job| &job.ships) {
            shipped.extend(Shipped::parse_list(*how, list, &local)?);
        }
        (request.own, request.shipped) = (own.len(), stage::check_names(shipped)?);
        Ok(Self::with(request, config, chain))
    }

    /// The job that was staged in `folder`.
    pub fn restore(programs: &[Program], folder: &Path, events: &Events) -> Result<Self> {
        let (request, mut config) = Self::stored(folder, events)?;
        request.overridden.iter().for_each(|[name, value, origin]| config.set_from(name, value, origin));
        let name = request.words.first().map_or("", String::as_str);
        let program = Program::find(programs, name).map_err(|error| error.advise("use the binary that ran the job"))?;
        let (chain, _) = program.call(request.own_words(), config.clone())?;
        if request.step >= chain.jobs.len() {
            return Err(Error::new(Cause::Refused, format!("{} has fewer steps than when it was staged", show(name))));
        }
        Ok(Self::with(request, config, chain))
    }

    /// The request and the settings in a staged `job.xml`.
    pub fn stored(folder: &Path, events: &Events) -> Result<(Request, Config)> {
        let (path, mut config) = (folder.join(stage::JOB_XML), Config::new(events));
        config::xml::load_staged(&mut config, &path)?;
        let request = serde_json::from_str(config.entry(keys::INVOCATION).map_or("", |entry| &entry.value));
        config.set(keys::INVOCATION, "");
        Ok((request.at("read", &path)?, config))
    }

    fn with(request: Request, config: Config, chain: Chain) -> Self {
        Self { secrets: Secrets::of_words(&request.words).with_settings(&config), request, config, chain }
    }

    /// The job as it was typed, with secrets masked.
    pub fn command(&self) -> String {
        crate::error::shell_words(self.secrets.mask_words(&self.request.words))
    }
}
