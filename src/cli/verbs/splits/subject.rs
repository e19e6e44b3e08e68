//! Finds out what is to be split, and by which rules: a job's input, some paths, or a what-if.

use std::path::Path;
use std::sync::Arc;

use super::args::{FormatName, SplitsArgs};
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::text::nearest;
use crate::base::units;
use crate::base::way_in;
use crate::cli::context::Cli;
use crate::engine::LoadedChain;
use crate::hadoop::config::{self, Config, keys};
use crate::hadoop::storage::{self, InputFile, Listing};
use crate::mapreduce::read::FileFormat;
use crate::mapreduce::split::{Api, Method, Model, SplitRules};
use crate::runtime::jvm::names_java_program;
use crate::tools::explain::{self, JavaSplits, KnownFormat};

/// What the split rules are made from, so that they can be made again for another API or model.
pub struct SplitSubject {
    pub api: Api,
    pub method: Method,
    pub model: Model,
    pub config: Config,
    pub inputs: Vec<String>,
    pub format: FileFormat,
    /// Whether this is the first of several jobs in a chain.
    pub has_later_jobs: bool,
    /// Set for a Java job, whose own input format has listed the files.
    pub java: Option<JavaSplits>,
}

impl SplitSubject {
    /// Applies the options that change the numbers of the rule.
    pub fn with_options(mut self, cli: &Cli, args: &SplitsArgs) -> Result<Self> {
        self.model.cluster = cli.options.cluster || args.listing.is_some();
        if let Some(size) = args.min_size {
            self.config.set_from(keys::MIN_SIZE, size, "--min-size");
        }
        if let Some(size) = args.max_size {
            self.config.set_from(keys::MAX_SIZE, size, "--max-size");
        }
        if self.method == Method::NLine && has_imagined_files(args) {
            return Err(Error::usage(
                "the nline format counts lines, so it needs real files",
            ));
        }
        Ok(self)
    }

    pub fn rules(&self, api: Api, cluster: bool) -> Result<SplitRules> {
        let model = Model {
            cluster,
            ..self.model
        };
        SplitRules::new(api, self.method, model, &self.config)
    }

    pub fn of_job(cli: &Cli, loaded: &LoadedChain) -> Result<Self> {
        let job = cli.session.step(loaded, 0)?.job;
        Ok(Self {
            api: job.spec.api,
            method: job.spec.method,
            model: cli.model(),
            config: job.config,
            inputs: job.spec.inputs,
            format: job.spec.input_format,
            has_later_jobs: loaded.chain.jobs.len() > 1,
            java: None,
        })
    }

    pub fn of_java(job: JavaSplits, format: KnownFormat) -> Self {
        Self {
            api: job.api,
            method: format.method,
            model: job.model,
            config: job.config.clone(),
            inputs: Vec::new(),
            format: format.records,
            has_later_jobs: false,
            java: Some(job),
        }
    }

    pub fn of_paths(cli: &Cli, args: &SplitsArgs) -> Result<Self> {
        let mut config = Config::new();
        let paths = read_paths(cli, &args.job, &mut config)?;
        config::refuse_lacking(&config, config::JobCode::Streaming)?;
        let mut inputs = config.given_inputs()?;
        inputs.extend(paths);
        config::review(&config, &cli.session.reporter)?;
        if inputs.is_empty() && !has_imagined_files(args) {
            return Err(Error::usage("there is nothing to split").advise(format!(
                "name a path or a job, or try: {}",
                way_in::command("splits --size 1G")
            )));
        }
        let method = match args.format {
            None | Some(FormatName::Text) => Method::TEXT,
            Some(FormatName::Nline) => Method::NLine,
            Some(FormatName::Combine) => Method::Combine,
        };
        let api = match args.api.as_deref() {
            Some("new") => Api::New,
            _ => Api::Old,
        };
        Ok(Self {
            api,
            method,
            model: Model {
                obeys_hint: true,
                ..cli.model()
            },
            config,
            inputs,
            format: FileFormat::Lines,
            java: None,
            has_later_jobs: false,
        })
    }

    /// The real files or those of a saved listing, and then those that `--size` adds.
    pub fn files(&self, cli: &Cli, args: &SplitsArgs, rules: &SplitRules) -> Result<Listing> {
        let listed = match &args.listing {
            Some(saved) => explain::read_cluster_listing(saved, &self.inputs, rules.descent),
            None => self.real_files(cli, rules),
        };
        let mut listing = listed.map_err(|error| suggest_job(cli, error, &args.job))?;
        for (index, given) in args.size.iter().enumerate() {
            let file = imagined_file(given, index + 1)?;
            if storage::is_hidden(&file.path) {
                listing.hidden.push(file.path);
            } else {
                listing.files.push(Arc::new(file));
            }
        }
        Ok(listing)
    }

    /// The files that the job's format has split, with those that it has passed over.
    fn files_of_java(&self, cli: &Cli, job: &JavaSplits, rules: &SplitRules) -> Result<Listing> {
        let mut listing = job.listing();
        let whole = storage::list(
            &self.config.given_inputs()?,
            &cli.namespace()?,
            rules.descent,
            cli.session.resources.threads,
            &Reporter::muted(),
            &cli.session.cancel,
        );
        // A driver's own filter may make a listing succeed where ours fails.
        if let Ok(whole) = whole {
            listing.hidden = whole.hidden;
            listing.skipped_folders = whole.skipped_folders;
        }
        Ok(listing)
    }

    fn real_files(&self, cli: &Cli, rules: &SplitRules) -> Result<Listing> {
        if let Some(job) = &self.java {
            return self.files_of_java(cli, job, rules);
        }
        let session = &cli.session;
        let listing = storage::list(
            &self.inputs,
            &cli.namespace()?,
            rules.descent,
            session.resources.threads,
            &session.reporter,
            &session.cancel,
        )?;
        config::refuse_lacking_codecs(&self.config, &listing.files)?;
        Ok(listing)
    }
}

/// Whether the first word names a job. A lone word that is also a file's name means the file,
/// unless it is a jar or a Java source.
pub fn names_job(cli: &Cli, words: &[String]) -> bool {
    let Some(first) = words.first() else {
        return false;
    };
    if names_java_program(first) {
        return true;
    }
    let is_known = cli.session.programs.iter().any(|job| job.name == first);
    is_known && (words.len() > 1 || !Path::new(first).exists())
}

pub fn has_imagined_files(args: &SplitsArgs) -> bool {
    !args.size.is_empty() || args.listing.is_some()
}

/// Returns the paths among the words, and puts the generic options between them into `config`.
fn read_paths(cli: &Cli, mut words: &[String], config: &mut Config) -> Result<Vec<String>> {
    let namespace = cli.namespace()?;
    let reporter = &cli.session.reporter;
    let mut paths = Vec::new();
    loop {
        let (_, after_options) =
            config::parse_generic_options(words, config, &namespace, reporter)?;
        let Some((path, rest)) = after_options.split_first() else {
            return Ok(paths);
        };
        if path.starts_with("--") {
            let error = Error::usage(format!("{path} is not an option of mr splits"));
            return Err(error.advise(format!("{} lists them", way_in::command("splits --help"))));
        }
        paths.extend(storage::split_list(path).into_iter().map(str::to_owned));
        words = rest;
    }
}

/// The file that `--size [NAME=]SIZE` describes. One without a name is named after its `number`.
fn imagined_file(given: &str, number: usize) -> Result<InputFile> {
    let parse = |size| units::parse_size(size).map_err(Error::usage);
    match given.rsplit_once('=') {
        Some((name, size)) if !name.is_empty() => {
            Ok(InputFile::sized(name.to_owned(), parse(size)?))
        }
        _ => Ok(InputFile::sized(format!("file{number}"), parse(given)?)),
    }
}

/// Adds a hint if the first path is missing and may be a misspelt job's name.
fn suggest_job(cli: &Cli, error: Error, words: &[String]) -> Error {
    let Some(first) = words.first() else {
        return error;
    };
    if error.cause() != Cause::MissingInput || Path::new(first).exists() {
        return error;
    }
    let names = cli.session.programs.iter().map(|program| program.name);
    match nearest(first, names) {
        Some(name) if name != first => error.advise(format!("did you mean the job {name}?")),
        _ => error,
    }
}
