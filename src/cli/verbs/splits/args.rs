//! The command line of `mr splits`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::base::units;
use crate::cli::options::{parse_path, parse_positive_size};

/// An input format that `--format` can name.
#[derive(Clone, Copy, ValueEnum)]
pub enum FormatName {
    Text,
    Nline,
    Combine,
}

/// The arguments of `mr splits`.
#[derive(Args)]
pub struct SplitsArgs {
    /// Paths, with -D and -conf if you like; or a whole job, as for `mr run`
    #[arg(value_name = "PATH|JOB")]
    pub job: Vec<String>,
    /// Whose formula to use [default: old, or the job's]
    #[arg(long, value_parser = ["old", "new"])]
    pub api: Option<String>,
    /// The input format [default: text, or the job's]
    #[arg(long)]
    pub format: Option<FormatName>,
    /// The minimum split size
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    pub min_size: Option<u64>,
    /// The maximum split size
    #[arg(long, value_name = "SIZE", value_parser = parse_positive_size)]
    pub max_size: Option<u64>,
    /// Add a file that need not exist, such as 1T or big.gz=300M; repeatable
    #[arg(long, value_name = "[NAME=]SIZE")]
    pub size: Vec<String>,
    /// Take the files from saved `hdfs dfs -ls -R` or `hdfs fsck -files -blocks -racks` output
    #[arg(long, value_name = "FILE", value_parser = parse_path)]
    pub listing: Option<PathBuf>,
    /// Show where each split's lines lie, and which cross a border
    #[arg(long, conflicts_with_all = ["size", "listing"])]
    pub records: bool,
    /// Set the two APIs side by side
    #[arg(long, conflicts_with_all = ["want", "records"])]
    pub compare: bool,
    /// Find settings that give this many maps
    #[arg(long, value_name = "N")]
    pub want: Option<u64>,
    /// Show every file and every map
    #[arg(long)]
    pub all: bool,
    /// Also write a page with sliders
    #[arg(long, value_name = "FILE", value_parser = parse_path)]
    pub html: Option<PathBuf>,
}
