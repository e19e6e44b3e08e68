//! What staging did, as facts. `mr stage` and `--verbose` put them into words.

use std::path::PathBuf;

use crate::base::id::JobId;
use crate::hadoop::config::Shipped;
use crate::mapreduce::split::{Api, Split};

/// The outcome of each step of staging one job.
pub struct StagingReport {
    pub api: Api,
    /// Whether the splits are a cluster's, and not those of Hadoop's local mode.
    pub plays_cluster: bool,
    /// A cluster that the settings name, though the job runs here.
    pub ignored_cluster: Option<String>,
    pub id: JobId,
    pub folder: PathBuf,
    pub user: String,
    pub host: String,
    pub shipped: Vec<ShippedCopy>,
    /// The jar that was copied to `job.jar`.
    pub jar: Option<PathBuf>,
    pub name: String,
    pub name_source: NameSource,
    pub working_uri: String,
    pub output: PathBuf,
    pub output_exists: bool,
    /// Whether the output is a folder that the job makes.
    pub has_new_output: bool,
    /// The class of the input format, for a Java job alone.
    pub java_format: Option<String>,
    pub input_files: usize,
    pub input_bytes: u64,
    pub maps: usize,
    /// The first few splits, which are the largest.
    pub first_splits: Vec<Split>,
    /// The size of the splits' entries in `job.split`.
    pub split_bytes: u64,
    pub reducers: usize,
    pub queue: String,
    pub queue_admins: String,
    /// How many settings `job.xml` holds.
    pub settings: usize,
}

/// A shipped file that was copied into the job's folder.
pub struct ShippedCopy {
    pub item: Shipped,
    pub size: u64,
}

/// What a job is named after.
#[derive(Clone, Copy)]
pub enum NameSource {
    Setting,
    Jar,
    Program,
}
