//! What a job declares. The typed API and streaming both end in this.

use std::path::Path;
use std::sync::Arc;

use super::Planning;
use crate::config::Shipment;
use crate::error::Result;
use crate::record::{Kind, Kinds, Order, Partitioner};
use crate::split::{Api, Method};
use crate::task::{Identity, Mapper, Reducer};
use crate::{read, write};

/// Runs once the splits are known, and may choose the partitioner.
pub type Planner = Arc<dyn Fn(&Planning) -> Result<Partitioner> + Send + Sync>;

pub type KeyHash = Arc<dyn Fn(&[u8]) -> i32 + Send + Sync>;

/// Reads a finished output folder, and returns the line to print.
pub type Conclusion = Box<dyn Fn(&Path) -> Result<String> + Send + Sync>;

#[derive(Clone)]
pub struct JobSpec {
    pub api: Api,
    /// Paths or patterns. A later job of a chain reads the output of the one before instead.
    pub inputs: Vec<String>,
    pub method: Method,
    pub input_format: read::Format,
    /// The classes that the mapper expects.
    pub input_kinds: Kinds,
    pub repair_utf8: bool,
    pub mapper: Arc<dyn Mapper>,
    pub map_kinds: Kinds,
    pub combiner: Option<Arc<dyn Reducer>>,
    pub order: Order,
    pub partitioner: Option<Partitioner>,
    /// For a partitioner that works by a hash: what it is called, and the hash of a key.
    pub partition_hash: Option<(String, KeyHash)>,
    pub planner: Option<Planner>,
    pub reducer: Arc<dyn Reducer>,
    pub output: String,
    pub output_format: write::Format,
    pub output_kinds: Kinds,
    pub lazy_output: bool,
    /// Whether the output must reach the disk before the job succeeds, even under `--no-sync`.
    pub durable: bool,
    /// Settings of this job alone, which outrank the user's.
    pub settings: Vec<(String, String)>,
    /// Lists of `path[#name]` to ship, beside those of the generic options.
    pub ships: Vec<(Shipment, String)>,
}

impl JobSpec {
    /// A job that sorts lines by their offsets.
    pub fn new(api: Api) -> Self {
        Self {
            api,
            inputs: Vec::new(),
            method: Method::TEXT,
            input_format: read::Format::Lines,
            input_kinds: (Kind::Long, Kind::Text),
            repair_utf8: false,
            mapper: Arc::new(Identity),
            map_kinds: (Kind::Long, Kind::Text),
            combiner: None,
            order: Order::default(),
            partitioner: None,
            partition_hash: None,
            planner: None,
            reducer: Arc::new(Identity),
            output: String::new(),
            output_format: write::Format::Text,
            output_kinds: (Kind::Long, Kind::Text),
            lazy_output: false,
            durable: false,
            settings: Vec::new(),
            ships: Vec::new(),
        }
    }
}

/// One or more jobs, each reading the output of the one before.
#[must_use]
pub struct Chain {
    pub(crate) jobs: Vec<JobSpec>,
    pub(crate) conclusion: Option<Conclusion>,
}

impl Chain {
    pub(crate) fn of(job: JobSpec) -> Self {
        Self { jobs: vec![job], conclusion: None }
    }

    /// Runs `next` on this job's output, which `mr` keeps in a place of its own: the paths in between are unused.
    pub fn then(mut self, next: Self) -> Self {
        self.jobs.extend(next.jobs);
        Self { jobs: self.jobs, conclusion: next.conclusion }
    }

    /// After the last job, prints the line that `conclude` makes from the output folder.
    pub fn conclude(self, conclude: impl Fn(&Path) -> Result<String> + Send + Sync + 'static) -> Self {
        Self { conclusion: Some(Box::new(conclude)), ..self }
    }
}
