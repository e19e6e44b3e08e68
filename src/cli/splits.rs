//! `mr splits`: gathers the files and the rules, from a job, from paths or from a what-if, and explains them.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use serde::Serialize;
use serde_json::json;

use super::Cli;
use super::args::positive_size;
use crate::base::error::{Cause, Error, Result};
use crate::base::text::nearest;
use crate::base::text::{relative, show_path};
use crate::base::units;
use crate::base::units::count;
use crate::hadoop::config::{Config, keys};
use crate::hadoop::storage::{InputFile, Listing, Namespace};
use crate::hadoop::{config, storage};
use crate::mapreduce::read;
use crate::mapreduce::read::{FileFormat, InputReader};
use crate::mapreduce::split::{Api, MAX_SPLITS, Method, Model, SplitRules};
use crate::tools::explain;
use crate::tools::explain::{Explanation, OwnedLines, TextOptions, Wanted};

/// Past this many splits, the text shows their lengths and not each one.
const MAX_SPLITS_IN_TEXT: u64 = 200_000;

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Text,
    Nline,
    Combine,
}

#[derive(Args)]
pub struct SplitsArgs {
    /// Paths, with -D and -conf if you like; or a whole job, as for `mr run`
    #[arg(value_name = "PATH|JOB")]
    job: Vec<String>,
    /// Whose formula to use [default: old, or the job's]
    #[arg(long, value_parser = ["old", "new"])]
    api: Option<String>,
    /// The input format [default: text, or the job's]
    #[arg(long)]
    format: Option<FormatName>,
    /// The minimum split size
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    min_size: Option<u64>,
    /// The maximum split size
    #[arg(long, value_name = "SIZE", value_parser = positive_size)]
    max_size: Option<u64>,
    /// Add a file that need not exist, such as 1T or big.gz=300M; repeatable
    #[arg(long, value_name = "[NAME=]SIZE")]
    size: Vec<String>,
    /// Take the files from saved `hdfs dfs -ls -R` or `hdfs fsck -files -blocks -racks` output
    #[arg(long, value_name = "FILE", value_parser = super::args::path)]
    listing: Option<PathBuf>,
    /// Show where each split's lines lie, and which cross a border
    #[arg(long, conflicts_with_all = ["size", "listing"])]
    records: bool,
    /// Set the two APIs side by side
    #[arg(long, conflicts_with_all = ["want", "records"])]
    compare: bool,
    /// Find settings that give this many maps
    #[arg(long, value_name = "N")]
    want: Option<u64>,
    /// Show every file and every map
    #[arg(long)]
    all: bool,
    /// Also write a page with sliders
    #[arg(long, value_name = "FILE", value_parser = super::args::path)]
    html: Option<PathBuf>,
}

/// What the rules are made from, so that they can be made again for the other API or model.
struct Subject {
    api: Api,
    method: Method,
    model: Model,
    config: Config,
    inputs: Vec<String>,
    format: FileFormat,
    later_jobs: usize,
}

impl Subject {
    fn rules(&self, api: Api, cluster: bool) -> Result<SplitRules> {
        SplitRules::new(
            api,
            self.method,
            Model {
                cluster,
                ..self.model
            },
            &self.config,
        )
    }
}

#[derive(Serialize)]
struct PartDocument<'a> {
    path: std::borrow::Cow<'a, str>,
    start: u64,
    length: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    records: Option<OwnedLines>,
}

#[derive(Serialize)]
struct SplitDocument<'a> {
    parts: Vec<PartDocument<'a>>,
    hosts: &'a [String],
}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    summary: serde_json::Value,
    /// `null` past the limit on splits.
    splits: Option<Vec<SplitDocument<'a>>>,
}

fn summary(explanation: &Explanation) -> serde_json::Value {
    let Explanation {
        rules,
        listing,
        maps,
        ..
    } = explanation;
    json!({
        "maps": maps,
        "api": rules.api,
        "model": if rules.model.cluster { "cluster" } else { "local" },
        "files": listing.files.len(),
        "bytes": listing.bytes(),
        "split_size": explanation.sizing().map(|sizing| sizing.size),
        "winner": explanation.sizing().map(|sizing| sizing.winner),
        "formula": explanation.ingredients(),
        "ignored": rules.ignored,
        "hidden": listing.hidden.iter().map(|path| relative(path).to_string_lossy()).collect::<Vec<_>>(),
    })
}

impl Cli<'_> {
    fn subject(&self, args: &SplitsArgs) -> Result<Subject> {
        let cluster = self.options.cluster || args.listing.is_some();
        let is_job = |name: &String| {
            self.session
                .programs
                .iter()
                .any(|program| program.name == name)
                && (args.job.len() > 1 || !std::path::Path::new(name).exists())
        };
        let mut subject = if args.job.first().is_some_and(is_job) {
            if args.api.is_some() || args.format.is_some() {
                return Err(Error::usage("a job has its own API and format")
                    .advise("drop --api and --format, or name only the paths"));
            }
            let loaded = self.define(args.job.clone())?;
            let job = self.session.step(&loaded, 0)?.job;
            let (spec, later_jobs) = (job.spec, loaded.chain.jobs.len() - 1);
            Subject {
                api: spec.api,
                method: spec.method,
                model: self.model(),
                config: job.config,
                inputs: spec.inputs,
                format: spec.input_format,
                later_jobs,
            }
        } else {
            let (mut config, mut words, mut inputs) = (Config::new(), &args.job[..], Vec::new());
            while let [path, rest @ ..] = config::parse_generic_options(
                words,
                &mut config,
                &Namespace::local()?,
                &self.session.reporter,
            )?
            .1
            {
                if path.starts_with("--") {
                    return Err(
                        Error::usage(format!("{path} is not an option of mr splits"))
                            .advise("mr splits --help lists them"),
                    );
                }
                inputs.extend(storage::split_list(path).into_iter().map(str::to_owned));
                words = rest;
            }
            config::refuse_lacking(&config, config::JobCode::Streaming)?;
            inputs.splice(0..0, config.given_inputs()?);
            config::review(&config, &self.session.reporter)?;
            if inputs.is_empty() && args.size.is_empty() && args.listing.is_none() {
                return Err(Error::usage("there is nothing to split")
                    .advise("name a path or a job, or try: mr splits --size 1G"));
            }
            let method = args.format.map_or(Method::TEXT, |format| {
                [Method::TEXT, Method::NLine, Method::Combine][format as usize]
            });
            let api = if args.api.as_deref() == Some("new") {
                Api::New
            } else {
                Api::Old
            };
            Subject {
                api,
                method,
                model: Model {
                    obeys_hint: true,
                    ..self.model()
                },
                config,
                inputs,
                format: FileFormat::Lines,
                later_jobs: 0,
            }
        };
        subject.model.cluster = cluster;
        for (name, value, option) in [
            (keys::MIN_SIZE, args.min_size, "--min-size"),
            (keys::MAX_SIZE, args.max_size, "--max-size"),
        ] {
            value
                .into_iter()
                .for_each(|value| subject.config.set_from(name, value, option));
        }
        if subject.method == Method::NLine && (!args.size.is_empty() || args.listing.is_some()) {
            return Err(Error::usage(
                "the nline format counts lines, so it needs real files",
            ));
        }
        Ok(subject)
    }

    fn files(&self, args: &SplitsArgs, subject: &Subject, rules: &SplitRules) -> Result<Listing> {
        let (reporter, threads) = (&self.session.reporter, self.session.resources.threads);
        let mut listing = match &args.listing {
            Some(saved) => explain::read_cluster_listing(saved, &subject.inputs, rules.descent)?,
            None => {
                let listing = storage::list(
                    &subject.inputs,
                    &Namespace::local()?,
                    rules.descent,
                    threads,
                    reporter,
                    &self.session.cancel,
                )?;
                config::refuse_lacking_codecs(&subject.config, &listing.files)?;
                listing
            }
        };
        for (number, given) in args.size.iter().enumerate() {
            let named = given
                .rsplit_once('=')
                .filter(|(name, _)| !name.is_empty())
                .map(|(name, size)| (name.to_owned(), size));
            let (name, size) = named.unwrap_or((format!("file{}", number + 1), given));
            let file = InputFile::sized(name, units::parse_size(size).map_err(Error::usage)?);
            if storage::is_hidden(&file.path) {
                listing.hidden.push(file.path)
            } else {
                listing.files.push(Arc::new(file))
            }
        }
        Ok(listing)
    }

    /// A missing first path may be a job's name with a slip in it.
    fn with_meant_job(&self, error: Error, words: &[String]) -> Error {
        let missing = words.first().filter(|word| {
            error.cause() == Cause::MissingInput && !std::path::Path::new(word).exists()
        });
        let names = self.session.programs.iter().map(|program| program.name);
        match missing.and_then(|word| nearest(word, names).filter(|name| name != word)) {
            Some(name) => error.advise(format!("did you mean the job {name}?")),
            None => error,
        }
    }

    pub(super) fn splits(&self, args: &SplitsArgs) -> Result<u8> {
        if !args.job.is_empty() && self.print_job_help(&args.job)? {
            return Ok(0);
        }
        let subject = self.subject(args)?;
        let (cluster, mut rules) = (
            subject.model.cluster,
            subject.rules(subject.api, subject.model.cluster)?,
        );
        let listing = &self
            .files(args, &subject, &rules)
            .map_err(|error| self.with_meant_job(error, &args.job))?;
        if self.options.block_size.is_some() && listing.has_blocks() {
            rules.ignored.push(
                "--block-size is ignored for files whose blocks the listing gives".to_owned(),
            );
        }
        let wanted = args
            .want
            .map(|maps| explain::want(&rules, listing, maps))
            .transpose()?;
        rules = wanted.as_ref().map_or(rules, |wanted| wanted.rules.clone());
        if let Some(page) = &args.html {
            crate::tools::html::save(page, &explain::splits_page(&rules, listing)?)?;
            self.console.err(format!("wrote {}", show_path(page)));
        }
        let explanation = Explanation::new(
            rules,
            listing,
            if self.options.json || args.all {
                MAX_SPLITS
            } else {
                MAX_SPLITS_IN_TEXT
            },
        )?;
        let mut reader = None;
        if args.records {
            let session = &self.session;
            let text = read::TextOptions::new(&subject.format, false, &subject.config)?;
            let reader = reader.insert(InputReader::new(
                subject.format.clone(),
                text,
                &session.reporter,
                &session.cancel,
            ));
            let threads = read::decoding_threads(&session.resources);
            reader.share_threads(threads, 1, threads);
        }
        let both = args.compare.then(|| {
            [Api::Old, Api::New]
                .map(|api| Explanation::new(subject.rules(api, cluster)?, listing, 0))
        });
        let both = both
            .map(|[old, new]| Ok::<_, Error>([old?, new?]))
            .transpose()?;
        if self.options.json {
            return self
                .print_splits(
                    &explanation,
                    reader.as_ref(),
                    wanted.as_ref(),
                    both.as_ref(),
                )
                .map(|()| 0);
        } else if let Some(both) = &both {
            self.console
                .out(explain::compare_lines(both.each_ref(), args.all).join("\n"));
            return Ok(0);
        }

        let mut closing = Vec::new();
        if args.listing.is_none() && wanted.is_none() && subject.method != Method::NLine {
            let place = if cluster {
                "In local mode (without --cluster)"
            } else {
                "On a default cluster (--cluster)"
            };
            closing.extend(
                subject
                    .rules(subject.api, !cluster)
                    .and_then(|other| other.count(listing))
                    .ok()
                    .map(|maps| match maps {
                        same if same == explanation.maps => {
                            format!("{place} there would be {} too.", count(maps, "map"))
                        }
                        _ => format!("{place} there would be {}.", count(maps, "map")),
                    }),
            );
        }
        closing.extend((subject.later_jobs > 0).then(|| {
            "This is the first job of a chain; the next one reads its output.".to_owned()
        }));
        self.console.out(
            explanation
                .lines(
                    &TextOptions {
                        all: args.all,
                        reader: reader.as_ref(),
                    },
                    closing,
                )?
                .join("\n"),
        );
        match wanted {
            Some(Wanted {
                options: Some(options),
                maps,
                ..
            }) if !options.is_empty() => {
                self.console
                    .out(format!("\nFor {}, add:", count(maps, "map")));
                options
                    .chunks(2)
                    .for_each(|option| self.console.out(format!("  {}", option.join(" "))));
            }
            Some(wanted) => self.console.out(format!(
                "\n{}.",
                crate::base::text::wrapped(&wanted.sentence).join("\n")
            )),
            None => {}
        }
        Ok(0)
    }

    fn print_splits(
        &self,
        explanation: &Explanation,
        reader: Option<&InputReader>,
        wanted: Option<&Wanted>,
        both: Option<&[Explanation; 2]>,
    ) -> Result<()> {
        let mut summary = summary(explanation);
        wanted
            .into_iter()
            .for_each(|wanted| summary["want"] = json!(wanted));
        both.into_iter().for_each(|[old, new]| {
            summary["compare"] = json!({ "old": self::summary(old), "new": self::summary(new) })
        });
        let mut splits = explanation.splits.as_ref().map(|_| Vec::new());
        for split in explanation.splits.iter().flatten() {
            let parts = split.ranges.iter().map(|part| {
                let records = reader
                    .map(|reader| OwnedLines::of(part, reader))
                    .transpose()?;
                Ok(PartDocument {
                    path: relative(&part.file.path).to_string_lossy(),
                    start: part.start,
                    length: part.length,
                    records,
                })
            });
            splits.get_or_insert_default().push(SplitDocument {
                parts: parts.collect::<Result<_>>()?,
                hosts: &split.hosts,
            });
        }
        let document = Document { summary, splits };
        // Records may hold secrets.
        if reader.is_some() {
            self.console.document(json!(document));
        } else {
            self.console.json(&document);
        }
        Ok(())
    }
}
