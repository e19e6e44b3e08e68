//! What a job declares. A Rust job's builder and streaming's options both end in this.

use std::sync::Arc;

use super::own_formats::OwnFormats;
use super::planning::Planning;
use crate::base::error::Result;
use crate::hadoop::config::Shipment;
use crate::hadoop::record::{Grouping, KeyEncoder, Kind, Order, Partitioner, RecordType};
use crate::mapreduce::read::FileFormat;
use crate::mapreduce::split::{Api, Method};
use crate::mapreduce::task::{Identity, RawMapper, RawReducer};
use crate::mapreduce::write::OutputFormat;

/// Runs once the splits are known, and chooses the partitioner.
pub type Planner = Arc<dyn Fn(&Planning) -> Result<Partitioner> + Send + Sync>;

/// Gives the hash of a key.
pub type KeyHash = Arc<dyn Fn(&[u8]) -> i32 + Send + Sync>;

/// How a partitioner that works by a hash explains itself to `mr trace`.
#[derive(Clone)]
pub struct PartitionHash {
    /// What is hashed, such as "the hash of the first field".
    pub name: String,
    pub hash: KeyHash,
}

/// A job's code and formats. The fields stand in the order in which a record meets them.
#[derive(Clone)]
pub struct JobSpec {
    /// Which of Hadoop's two APIs the job behaves as. That decides its splits and its parts' names.
    pub api: Api,

    /// Paths or patterns. A later job of a chain reads the output of the one before instead.
    pub inputs: Vec<String>,
    /// How the input is cut into splits.
    pub method: Method,
    pub input_format: FileFormat,
    /// The classes that the mapper expects.
    pub input_type: RecordType,
    /// Whether invalid UTF-8 in lines becomes U+FFFD, as when Java makes a string of them.
    pub repair_utf8: bool,

    pub mapper: Arc<dyn RawMapper>,
    /// Whether that mapper picks one of several by the file that it is given.
    pub has_several_mappers: bool,
    /// The classes that the mapper and the combiner must emit.
    pub map_output_type: RecordType,

    /// Without a partitioner or a planner, Hadoop's hash of the key picks the reducer.
    pub partitioner: Option<Partitioner>,
    pub partition_hash: Option<PartitionHash>,
    /// The text of the fields that the partitioner looks at, if it looks at some only.
    pub partition_fields: Option<KeyEncoder>,
    pub planner: Option<Planner>,
    pub order: Order,
    pub combiner: Option<Arc<dyn RawReducer>>,

    pub reducer: Arc<dyn RawReducer>,
    /// The classes that the job declares for its output.
    pub output_type: RecordType,

    pub output: String,
    pub output_format: OutputFormat,
    /// Whether a part appears only with its first record.
    pub lazy_output: bool,
    /// Whether the output must reach the disk before the job succeeds, even under `--no-sync`.
    pub durable: bool,

    /// If set, it stands in for the fields above that describe the input and the output's form.
    pub own_formats: Option<Arc<dyn OwnFormats>>,
    /// Names and values of settings of this job alone, which outrank the user's.
    pub settings: Vec<(String, String)>,
    /// Lists of `path[#name]` to ship, beside those of the generic options.
    pub ships: Vec<(Shipment, String)>,
}

impl JobSpec {
    /// Hadoop's default job, which sorts lines by their offsets.
    pub fn new(api: Api) -> Self {
        let lines = RecordType::new(Kind::Long, Kind::Text);
        Self {
            api,
            inputs: Vec::new(),
            method: Method::TEXT,
            input_format: FileFormat::Lines,
            input_type: lines,
            repair_utf8: false,
            mapper: Arc::new(Identity),
            has_several_mappers: false,
            map_output_type: lines,
            partitioner: None,
            partition_hash: None,
            partition_fields: None,
            planner: None,
            order: Order::default(),
            combiner: None,
            reducer: Arc::new(Identity),
            output_type: lines,
            output: String::new(),
            output_format: OutputFormat::Text,
            lazy_output: false,
            durable: false,
            own_formats: None,
            settings: Vec::new(),
            ships: Vec::new(),
        }
    }

    /// What makes a group of different keys, if anything does outside a JVM.
    ///
    /// A streaming reducer forms its groups by itself, from the fields that are partitioned by.
    pub fn grouping(&self) -> Option<Grouping> {
        if let Some(fields) = &self.partition_fields {
            return Some(Grouping {
                encode: fields.clone(),
                is_text: true,
            });
        }
        if self.order.groups_identical_keys {
            return None;
        }
        let encode = self.order.group.as_ref().or(self.order.within.as_ref())?;
        Some(Grouping {
            encode: encode.clone(),
            is_text: false,
        })
    }
}
