//! The numbers that decide a job's splits, and where each came from.

use serde::{Deserialize, Serialize};

use crate::hadoop::storage::Descent;

/// Which of Hadoop's two Java APIs a job imitates. It decides the split formula and the
/// names of the output files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// `org.apache.hadoop.mapred`, which streaming uses.
    Old,
    /// `org.apache.hadoop.mapreduce`.
    New,
}

/// How an input format cuts its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Each file is cut by size, as `FileInputFormat` does.
    Files {
        /// The format's least split size.
        floor: u64,
        /// Whether a file's extension names its codec.
        codecs: bool,
    },
    /// Each file is one split.
    WholeFiles,
    /// Each file is cut after every so many lines.
    NLine,
    /// Ranges of many files are packed together.
    Combine,
    /// This many numbered rows, shared among the maps.
    Rows(u64),
}

impl Method {
    pub const TEXT: Self = Self::Files {
        floor: 1,
        codecs: true,
    };

    /// The least split size, whatever the settings say.
    pub fn floor(self) -> u64 {
        if let Self::Files { floor, .. } = self {
            floor
        } else {
            1
        }
    }
}

/// What `mr`'s own options say about the place where the job runs.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Model {
    /// Whether a cluster's defaults apply, in place of local mode's.
    pub cluster: bool,
    pub maps: Option<u64>,
    pub block_size: Option<u64>,
    /// `mr splits PATH` obeys `mapreduce.job.maps`, which the local runner would overwrite.
    #[serde(skip)]
    pub obeys_hint: bool,
}

/// A number that bounds the splits, and where it came from, such as `--block-size`.
#[derive(Clone, Debug, Serialize)]
pub struct Bound {
    pub value: u64,
    pub origin: String,
}

impl Bound {
    pub fn new(value: u64, origin: impl Into<String>) -> Self {
        Self {
            value,
            origin: origin.into(),
        }
    }
}

/// Everything that decides a job's splits, apart from its files.
#[derive(Clone)]
pub struct SplitRules {
    pub api: Api,
    pub method: Method,
    pub model: Model,
    pub descent: Descent,
    /// The block size, in bytes. `min` and `max` bound the split size, in bytes too.
    pub block: Bound,
    pub min: Bound,
    pub max: Option<Bound>,
    /// The number of maps that the user would like.
    pub hint: Bound,
    pub lines_per_map: Bound,
    /// The fewest bytes for which a combining format gives a host a split, or 0 if not set.
    pub min_per_node: u64,
    /// The same for a rack.
    pub min_per_rack: u64,
    /// A sentence for each setting that was given and plays no part.
    pub ignored: Vec<String>,
}

impl SplitRules {
    /// The maximum split size, which is `u64::MAX` if none is set.
    pub fn max_size(&self) -> u64 {
        self.max.as_ref().map_or(u64::MAX, |max| max.value)
    }

    pub fn uses_hint(&self) -> bool {
        match self.method {
            Method::Files { .. } => self.api == Api::Old,
            Method::Rows(_) => true,
            Method::WholeFiles | Method::NLine | Method::Combine => false,
        }
    }
}
