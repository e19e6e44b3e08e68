//! The options that several verbs share, and which verb takes which.

use std::path::PathBuf;

use clap::Parser;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::memory::{MAX_THREADS, MIN_MEMORY};
use crate::base::{os_text, units};

/// The shared options as they were given.
#[derive(Clone, Parser, Default, Serialize, Deserialize)]
#[command(name = "mr", args_override_self = true, disable_help_flag = true)]
pub struct SharedOptions {
    /// Threads, and streaming children at once [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub threads: Option<usize>,
    /// The memory budget [default: a quarter of the machine's]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    pub memory: Option<usize>,
    /// The maps hint, as a cluster would take it
    #[arg(long, value_name = "N")]
    pub maps: Option<u64>,
    /// The number of reducers
    #[arg(long, value_name = "N")]
    pub reducers: Option<u32>,
    /// The block size [default: 32M, or 128M with --cluster]
    #[arg(long, value_name = "SIZE", value_parser = parse_positive_size)]
    pub block_size: Option<u64>,
    /// Split as a default cluster does: a hint of 2, and 128M blocks
    #[arg(long)]
    pub cluster: bool,
    /// Replace an earlier job's output once the new job has succeeded
    #[arg(long)]
    pub overwrite: bool,
    /// Let the output appear before it has reached the disk: faster, but a power cut may lose it
    #[arg(long)]
    pub no_sync: bool,
    /// Run tasks in a folder that holds only the shipped files
    #[arg(long)]
    pub isolate: bool,
    /// Where spills go [default: under MR_HOME]
    #[arg(long, value_name = "DIR", value_parser = parse_path)]
    #[serde(with = "os_text::optional_path")]
    pub scratch: Option<PathBuf>,
    /// The Hadoop that Java jobs run on [default: HADOOP_HOME's, or 3.5.0]
    #[arg(long, value_name = "VERSION")]
    pub hadoop: Option<String>,
    /// The Java version of the cluster's nodes, against which class files are judged
    #[arg(long, value_name = "N", value_parser = parse_java_version)]
    pub cluster_java: Option<u32>,
    /// Print only warnings and errors
    #[arg(long)]
    pub quiet: bool,
    /// Show the details that are otherwise left out
    #[arg(long)]
    pub verbose: bool,
    /// Print one JSON document on standard output
    #[arg(long)]
    pub json: bool,
}

impl SharedOptions {
    /// Adds the options of the `mr` whose script has started this one. What is printed stays as
    /// the script asks, since the script may read it.
    pub fn inherit(&mut self, outer: &Self) {
        self.threads = self.threads.or(outer.threads);
        self.memory = self.memory.or(outer.memory);
        self.maps = self.maps.or(outer.maps);
        self.reducers = self.reducers.or(outer.reducers);
        self.block_size = self.block_size.or(outer.block_size);
        self.scratch = self.scratch.take().or(outer.scratch.clone());
        self.hadoop = self.hadoop.take().or(outer.hadoop.clone());
        self.cluster |= outer.cluster;
        self.overwrite |= outer.overwrite;
        self.no_sync |= outer.no_sync;
        self.isolate |= outer.isolate;
        self.verbose |= outer.verbose;
    }
}

/// Each verb, with the shared options that have an effect on it. Other verbs take none.
#[rustfmt::skip]
const OPTIONS_OF_VERBS: &[(&str, &[&str])] = &[
    ("run", EVERY_OPTION),
    ("jar", EVERY_OPTION),
    ("streaming", EVERY_OPTION),
    ("check", &["threads", "memory", "scratch", "maps", "reducers", "block-size", "cluster",
                "cluster-java", "isolate", "hadoop", "quiet", "json"]),
    ("stage", &["threads", "maps", "reducers", "block-size", "cluster", "overwrite", "no-sync",
                "isolate", "quiet", "verbose", "json", "hadoop"]),
    ("splits", &["threads", "memory", "maps", "reducers", "block-size", "cluster", "quiet",
                 "json", "hadoop"]),
    ("submit", &["threads", "maps", "reducers", "block-size", "cluster", "overwrite", "quiet",
                 "cluster-java", "verbose", "json", "hadoop"]),
    ("replay", &["threads", "memory", "scratch", "isolate", "quiet", "json"]),
    ("trace", &["threads", "memory", "scratch", "isolate", "quiet", "json"]),
    ("diff", &["threads", "memory", "scratch", "quiet", "json"]),
    ("cat", &["threads", "memory", "hadoop"]),
    ("classpath", &["hadoop"]),
    ("job start", &["threads", "memory", "scratch", "overwrite", "no-sync", "isolate", "quiet",
                    "verbose", "json"]),
    ("job show", &["verbose", "json"]),
    ("job kill", &["quiet", "json"]),
    ("job", &["json"]),
    ("job list", &["json"]),
    ("job logs", &["json"]),
    ("job report", &["json"]),
    ("job clean", &["json"]),
];

#[rustfmt::skip]
const EVERY_OPTION: &[&str] = &[
    "threads", "memory", "scratch", "maps", "reducers", "block-size", "cluster", "overwrite",
    "no-sync", "isolate", "hadoop", "quiet", "verbose", "json",
];

/// The names of the verbs that take a shared option. The option is named without its dashes.
pub fn verbs_taking(option: &str) -> Vec<&'static str> {
    let mut verbs = Vec::new();
    for (verb, options) in OPTIONS_OF_VERBS {
        if options.contains(&option) {
            verbs.push(*verb);
        }
    }
    verbs
}

/// The shared options that a verb takes, without their dashes.
pub fn options_of(verb: &str) -> &'static [&'static str] {
    let row = OPTIONS_OF_VERBS.iter().find(|(name, _)| *name == verb);
    row.map_or(&[], |(_, options)| options)
}

/// Fails if the verb would ignore the option.
pub fn check_taken(verb: &str, option: &str) -> Result<()> {
    let verbs = verbs_taking(option);
    if verbs.contains(&verb) {
        return Ok(());
    }
    // A script that runs its jobs with `MR="mr --no-sync"` also reads their output with `$MR cat`.
    if matches!(verb, "cat" | "diff") && option == "no-sync" {
        return Ok(());
    }
    Err(Error::usage(format!("mr {verb} does not take --{option}"))
        .detail(format!("These commands take it: {}.", verbs.join(", ")))
        .advise(format!("leave --{option} out")))
}

pub fn parse_path(text: &str) -> Result<PathBuf, String> {
    if text.is_empty() {
        return Err("a path cannot be empty".into());
    }
    Ok(os_text::to_os(text).into())
}

pub fn parse_positive_size(text: &str) -> Result<u64, String> {
    let size = units::parse_size(text)?;
    if size == 0 {
        return Err("the least is 1 byte".into());
    }
    Ok(size)
}

fn parse_threads(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(threads) if (1..=MAX_THREADS).contains(&threads) => Ok(threads),
        _ => Err(format!("write a number from 1 to {MAX_THREADS}")),
    }
}

/// Reads `17`, and also what `java -version` prints, such as `1.8.0_402` or `11.0.22`.
fn parse_java_version(text: &str) -> Result<u32, String> {
    let modern = text.strip_prefix("1.").unwrap_or(text);
    let major = modern.split_once('.').map_or(modern, |(major, _)| major);
    match major.parse() {
        Ok(version) if (5..=99).contains(&version) => Ok(version),
        _ => Err("write a version of Java, such as 8, 11 or 17".into()),
    }
}

fn parse_memory(text: &str) -> Result<usize, String> {
    let size = units::parse_size(text)? as usize;
    if size < MIN_MEMORY {
        return Err("the least is 1M".into());
    }
    Ok(size)
}
