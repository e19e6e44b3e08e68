//! The numbers that decide a job's splits, and where each came from.

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::units;
use crate::base::units::MIB;
use crate::hadoop::config::{Config, keys};
use crate::hadoop::storage::Descent;

/// Which of Hadoop's two Java APIs a job imitates. It decides the split formula and the parts' names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// `org.apache.hadoop.mapred`, which streaming uses.
    Old,
    /// `org.apache.hadoop.mapreduce`.
    New,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// `FileInputFormat`, with the format's least split size and whether extensions name codecs.
    Files {
        floor: u64,
        codecs: bool,
    },
    WholeFiles,
    NLine,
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
    pub cluster: bool,
    pub maps: Option<u64>,
    pub block_size: Option<u64>,
    /// `mr splits PATH` obeys `mapreduce.job.maps`, which the local runner would overwrite.
    #[serde(skip)]
    pub obeys_hint: bool,
}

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

#[derive(Clone)]
pub struct SplitRules {
    pub api: Api,
    pub method: Method,
    pub model: Model,
    pub descent: Descent,
    pub block: Bound,
    pub min: Bound,
    pub max: Option<Bound>,
    pub hint: Bound,
    pub lines_per_map: Bound,
    pub min_per_node: u64,
    pub min_per_rack: u64,
    /// A sentence for each setting that was given and plays no part.
    pub ignored: Vec<String>,
}

impl SplitRules {
    pub fn new(api: Api, method: Method, model: Model, config: &Config) -> Result<Self> {
        let bound = |name: &str, value: u64| match config.user_origin(name) {
            Some("-D") => Bound::new(value, format!("-D {name}")),
            Some(option) if option.starts_with("--") => Bound::new(value, option),
            origin => Bound::new(value, format!("{name} in {}", origin.unwrap_or("the job"))),
        };
        let setting = |name: &str| Ok(config.number(name)?.map(|value| bound(name, value)));
        let positive = |name: &str, found: Option<Bound>| match found {
            Some(Bound { value: 0, .. }) => Err(config.wrong(name, "must be at least 1")),
            found => Ok(found),
        };
        let place = if model.cluster {
            "a cluster's default"
        } else {
            "local mode's default"
        };
        let block = match model.block_size {
            Some(size) => Some(Bound::new(size, "--block-size")),
            None if model.cluster => {
                let name = keys::DFS_BLOCK_SIZE;
                let size = config.get(name)?.map(|text| units::parse_size(text.trim()));
                let size = size
                    .transpose()
                    .map_err(|_| config.wrong(name, "is not a size"))?;
                positive(name, size.map(|size| bound(name, size)))?
            }
            None => positive(keys::LOCAL_BLOCK_SIZE, setting(keys::LOCAL_BLOCK_SIZE)?)?,
        };
        let hint = match model.maps {
            Some(maps) => Some(Bound::new(maps, "--maps")),
            None if model.cluster || model.obeys_hint => setting(keys::MAPS)?,
            None => None,
        };
        let floor = method.floor();
        let least = Bound::new(
            floor,
            if floor > 1 {
                "the SequenceFile formats' floor"
            } else {
                "the default"
            },
        );
        let min: Option<i64> = config.number(keys::MIN_SIZE)?;
        let descent = match (
            config.flag(keys::RECURSIVE, false)?,
            config.flag(keys::IGNORE_SUBDIRS, false)?,
        ) {
            (true, _) => Descent::Enter,
            (_, true) => Descent::Skip,
            _ => Descent::Refuse,
        };
        if method == Method::NLine && config.get(keys::DELIMITER)?.is_some() {
            return Err(config
                .wrong(
                    keys::DELIMITER,
                    "NLineInputFormat ignores when it counts lines, losing records",
                )
                .advise("leave it out, or use TextInputFormat"));
        }
        let uses_max = method == Method::Combine || api == Api::New;
        let mut rules = Self {
            api,
            method,
            model,
            descent,
            block: block.unwrap_or(Bound::new(
                if model.cluster { 128 } else { 32 } * MIB as u64,
                place,
            )),
            min: min
                .filter(|min| *min >= floor as i64)
                .map_or(least, |min| bound(keys::MIN_SIZE, min as u64)),
            max: if uses_max {
                setting(keys::MAX_SIZE)?
            } else {
                setting(keys::MAX_SIZE).unwrap_or(None)
            },
            hint: hint.unwrap_or(Bound::new(if model.cluster { 2 } else { 1 }, place)),
            lines_per_map: positive(keys::LINES_PER_MAP, setting(keys::LINES_PER_MAP)?)?
                .unwrap_or(Bound::new(1, "the default")),
            min_per_node: config.number(keys::MIN_PER_NODE)?.unwrap_or(0),
            min_per_rack: config.number(keys::MIN_PER_RACK)?.unwrap_or(0),
            ignored: Vec::new(),
        };
        rules.ignored = rules.ignored_settings(config);
        Ok(rules)
    }

    pub fn uses_hint(&self) -> bool {
        matches!(
            (self.method, self.api),
            (Method::Files { .. }, Api::Old) | (Method::Rows(_), _)
        )
    }

    fn ignored_settings(&self, config: &Config) -> Vec<String> {
        let given = |name: &str| config.user_origin(name).is_some();
        let by_size = matches!(self.method, Method::Files { .. });
        let (model, by_format) = (self.model, "this input format does not use it");
        let no_hint = if by_size {
            "the new API takes no hint; set a maximum split size"
        } else {
            by_format
        };
        let candidates = [
            (keys::MAPS, given(keys::MAPS) && !self.uses_hint(), no_hint),
            ("--maps", model.maps.is_some() && !self.uses_hint(), no_hint),
            (
                keys::MAPS,
                given(keys::MAPS) && self.uses_hint() && !model.cluster && !model.obeys_hint,
                "local mode overwrites it with 1; --maps N sets the hint as a cluster would",
            ),
            (
                keys::MAX_SIZE,
                given(keys::MAX_SIZE) && by_size && self.api == Api::Old,
                "the old API has no maximum",
            ),
            (
                keys::MAX_SIZE,
                given(keys::MAX_SIZE) && !by_size && self.method != Method::Combine,
                by_format,
            ),
            (keys::MIN_SIZE, given(keys::MIN_SIZE) && !by_size, by_format),
            (
                keys::LINES_PER_MAP,
                given(keys::LINES_PER_MAP) && self.method != Method::NLine,
                by_format,
            ),
            (
                keys::DFS_BLOCK_SIZE,
                given(keys::DFS_BLOCK_SIZE) && !model.cluster,
                "it counts only under --cluster; --block-size sets the size here",
            ),
            (
                keys::LOCAL_BLOCK_SIZE,
                given(keys::LOCAL_BLOCK_SIZE) && model.cluster,
                "a cluster uses dfs.blocksize",
            ),
        ];
        let ignored = candidates.into_iter().filter(|(_, applies, _)| *applies);
        ignored
            .map(|(name, _, reason)| format!("{name} is ignored: {reason}"))
            .collect()
    }
}
