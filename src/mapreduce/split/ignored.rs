//! Finds the settings that the user gave and that play no part in this job's splits.

use super::rules::{Api, Method, SplitRules};
use crate::base::way_in::OptionStep;
use crate::hadoop::config::{Config, keys};

const NOT_BY_THIS_FORMAT: &str = "this input format does not use it";

/// A sentence for each such setting.
pub fn ignored_settings(rules: &SplitRules, config: &Config) -> Vec<String> {
    let mut sentences = Vec::new();
    let mut ignore = |name: &str, reason: &str| {
        sentences.push(format!("{name} is ignored: {reason}"));
    };
    let is_given = |name: &str| config.user_origin(name).is_some();
    let by_size = matches!(rules.method, Method::Files { .. });
    let model = rules.model;

    if !rules.uses_hint() {
        let reason = if by_size {
            "the new API takes no hint; set a maximum split size"
        } else {
            NOT_BY_THIS_FORMAT
        };
        if is_given(keys::MAPS) {
            ignore(keys::MAPS, reason);
        }
        if model.maps.is_some() {
            ignore("--maps", reason);
        }
    } else if is_given(keys::MAPS) && !model.cluster && !model.obeys_hint {
        let step = String::from(OptionStep {
            action: "add",
            option: "maps",
            rest: " N to set the hint as a cluster would",
            otherwise: "leave it out",
        });
        ignore(
            keys::MAPS,
            &format!("local mode overwrites it with 1; {step}"),
        );
    }
    if is_given(keys::MAX_SIZE) && by_size && rules.api == Api::Old {
        ignore(keys::MAX_SIZE, "the old API has no maximum");
    }
    if is_given(keys::MAX_SIZE) && !by_size && rules.method != Method::Combine {
        ignore(keys::MAX_SIZE, NOT_BY_THIS_FORMAT);
    }
    if is_given(keys::MIN_SIZE) && !by_size {
        ignore(keys::MIN_SIZE, NOT_BY_THIS_FORMAT);
    }
    if is_given(keys::LINES_PER_MAP) && rules.method != Method::NLine {
        ignore(keys::LINES_PER_MAP, NOT_BY_THIS_FORMAT);
    }
    if asks_for_input_blocks(rules, config) && !model.cluster {
        let step = String::from(OptionStep {
            action: "add",
            option: "block-size",
            rest: " SIZE to set the size here",
            otherwise: "leave it out",
        });
        let reason = format!(
            "for splits it counts only under --cluster, since a file in HDFS keeps the block size \
             that it was written with; {step}"
        );
        ignore(keys::DFS_BLOCK_SIZE, &reason);
    }
    if is_given(keys::LOCAL_BLOCK_SIZE) && model.cluster {
        ignore(keys::LOCAL_BLOCK_SIZE, "a cluster uses dfs.blocksize");
    }
    sentences
}

/// Whether `dfs.blocksize` may be meant for the input. In HDFS's own site file, and for a job that
/// reads no file, it is meant for the files that are written.
fn asks_for_input_blocks(rules: &SplitRules, config: &Config) -> bool {
    let Some(origin) = config.user_origin(keys::DFS_BLOCK_SIZE) else {
        return false;
    };
    !origin.ends_with("hdfs-site.xml") && !matches!(rules.method, Method::Rows(_))
}
