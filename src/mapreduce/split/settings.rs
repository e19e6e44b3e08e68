//! Reads the rules for splits from a job's settings, and notes where each number came from.

use super::ignored::ignored_settings;
use super::rules::{Api, Bound, Method, Model, SplitRules};
use crate::base::error::Result;
use crate::base::units::{MIB, parse_size};
use crate::hadoop::config::{Config, keys};
use crate::hadoop::storage::Descent;

const CLUSTER_BLOCK_SIZE: u64 = 128 * MIB as u64;
const LOCAL_BLOCK_SIZE: u64 = 32 * MIB as u64;
const CLUSTER_HINT: u64 = 2;
const LOCAL_HINT: u64 = 1;

const BY_DEFAULT: &str = "the default";
const BY_CLUSTER: &str = "a cluster's default";
const BY_LOCAL_MODE: &str = "local mode's default";

impl SplitRules {
    pub fn new(api: Api, method: Method, model: Model, config: &Config) -> Result<Self> {
        if method == Method::NLine && config.get(keys::DELIMITER)?.is_some() {
            let problem = "NLineInputFormat ignores when it counts lines, losing records";
            let error = config.wrong(keys::DELIMITER, problem);
            return Err(error.advise("leave it out, or use TextInputFormat"));
        }
        let mut rules = Self {
            api,
            method,
            model,
            block: block_size(model, config)?,
            hint: hint(model, config)?,
            min: min_size(method, config)?,
            descent: descent(config)?,
            max: max_size(api, method, config)?,
            lines_per_map: positive_setting(config, keys::LINES_PER_MAP)?
                .unwrap_or(Bound::new(1, BY_DEFAULT)),
            min_per_node: config.number(keys::MIN_PER_NODE)?.unwrap_or(0),
            min_per_rack: config.number(keys::MIN_PER_RACK)?.unwrap_or(0),
            ignored: Vec::new(),
        };
        rules.ignored = ignored_settings(&rules, config);
        Ok(rules)
    }
}

fn block_size(model: Model, config: &Config) -> Result<Bound> {
    if let Some(size) = model.block_size {
        return Ok(Bound::new(size, "--block-size"));
    }
    if !model.cluster {
        let given = positive_setting(config, keys::LOCAL_BLOCK_SIZE)?;
        return Ok(given.unwrap_or(Bound::new(LOCAL_BLOCK_SIZE, BY_LOCAL_MODE)));
    }
    let name = keys::DFS_BLOCK_SIZE;
    let Some(text) = config.get(name)? else {
        return Ok(Bound::new(CLUSTER_BLOCK_SIZE, BY_CLUSTER));
    };
    match parse_size(text.trim()) {
        Ok(0) => Err(config.wrong(name, "must be at least 1")),
        Ok(size) => Ok(with_origin(config, name, size)),
        Err(_) => Err(config.wrong(name, "is not a size")),
    }
}

fn hint(model: Model, config: &Config) -> Result<Bound> {
    if let Some(maps) = model.maps {
        return Ok(Bound::new(maps, "--maps"));
    }
    if (model.cluster || model.obeys_hint)
        && let Some(given) = setting(config, keys::MAPS)?
    {
        return Ok(given);
    }
    if model.cluster {
        Ok(Bound::new(CLUSTER_HINT, BY_CLUSTER))
    } else {
        Ok(Bound::new(LOCAL_HINT, BY_LOCAL_MODE))
    }
}

fn min_size(method: Method, config: &Config) -> Result<Bound> {
    let floor = method.floor();
    // Hadoop accepts a negative minimum, which loses to the floor.
    let given: Option<i64> = config.number(keys::MIN_SIZE)?;
    Ok(match given {
        Some(min) if min >= floor as i64 => with_origin(config, keys::MIN_SIZE, min as u64),
        _ if floor > 1 => Bound::new(floor, "the SequenceFile formats' floor"),
        _ => Bound::new(floor, BY_DEFAULT),
    })
}

fn max_size(api: Api, method: Method, config: &Config) -> Result<Option<Bound>> {
    let given = setting(config, keys::MAX_SIZE);
    if method == Method::Combine || api == Api::New {
        return given;
    }
    // This job never reads the setting, so a bad value does it no harm.
    Ok(given.unwrap_or(None))
}

fn descent(config: &Config) -> Result<Descent> {
    let is_recursive = config.flag(keys::RECURSIVE, false)?;
    let skips_folders = config.flag(keys::IGNORE_SUBDIRS, false)?;
    if is_recursive {
        Ok(Descent::Enter)
    } else if skips_folders {
        Ok(Descent::Skip)
    } else {
        Ok(Descent::Refuse)
    }
}

fn setting(config: &Config, name: &str) -> Result<Option<Bound>> {
    let value = config.number(name)?;
    Ok(value.map(|value| with_origin(config, name, value)))
}

fn positive_setting(config: &Config, name: &str) -> Result<Option<Bound>> {
    match setting(config, name)? {
        Some(Bound { value: 0, .. }) => Err(config.wrong(name, "must be at least 1")),
        found => Ok(found),
    }
}

fn with_origin(config: &Config, name: &str, value: u64) -> Bound {
    match config.user_origin(name) {
        Some("-D") => Bound::new(value, format!("-D {name}")),
        Some(option) if option.starts_with("--") => Bound::new(value, option),
        Some(file) => Bound::new(value, format!("{name} in {file}")),
        None => Bound::new(value, format!("{name} in the job")),
    }
}
