//! Counters. Tasks count locally, and their sums meet when they end.

mod hadoop_names;

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::error::{Cause, Error, Result};
use super::failure::How;

/// Hadoop's default for `mapreduce.job.counters.max`.
pub const MAX_COUNTERS: usize = 120;

/// About how many counters a job on a cluster has before it adds any.
pub const HADOOPS_OWN_COUNTERS: usize = 54;

pub fn check_counter_limit(counters: &Counters, most: usize) -> Result<()> {
    if counters.user_count() <= most {
        return Ok(());
    }
    Err(Error::new(
        Cause::Limit,
        format!("the job has more counters than the limit of {most}"),
    )
    .with_how(How::TooManyCounters)
    .advise(
        "count in the output instead, or raise mapreduce.job.counters.max, here and on the cluster",
    ))
}

pub const FRAMEWORK: &str = "Map-Reduce Framework";

/// The names of Hadoop's own counters.
pub mod names {
    pub const INPUT_GROUP: &str = "File Input Format Counters";
    pub const OUTPUT_GROUP: &str = "File Output Format Counters";
    pub const JOB_GROUP: &str = "Job Counters";
    pub const FILE_SYSTEM_GROUP: &str = "File System Counters";
    pub const SHUFFLE_ERRORS_GROUP: &str = "Shuffle Errors";

    pub const MAP_INPUT: &str = "Map input records";
    pub const MAP_OUTPUT: &str = "Map output records";
    pub const MAP_OUTPUT_BYTES: &str = "Map output bytes";
    pub const MATERIALIZED: &str = "Map output materialized bytes";
    pub const SPLIT_BYTES: &str = "Input split bytes";
    pub const COMBINE_INPUT: &str = "Combine input records";
    pub const COMBINE_OUTPUT: &str = "Combine output records";
    pub const REDUCE_GROUPS: &str = "Reduce input groups";
    pub const SHUFFLE_BYTES: &str = "Reduce shuffle bytes";
    pub const REDUCE_INPUT: &str = "Reduce input records";
    pub const REDUCE_OUTPUT: &str = "Reduce output records";
    pub const SPILLED: &str = "Spilled Records";

    /// In the order of Hadoop's log.
    pub const ALL: [&str; 12] = [
        MAP_INPUT,
        MAP_OUTPUT,
        MAP_OUTPUT_BYTES,
        MATERIALIZED,
        SPLIT_BYTES,
        COMBINE_INPUT,
        COMBINE_OUTPUT,
        REDUCE_GROUPS,
        SHUFFLE_BYTES,
        REDUCE_INPUT,
        REDUCE_OUTPUT,
        SPILLED,
    ];
}

/// Named sums in named groups.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Counters(BTreeMap<String, BTreeMap<String, i64>>);

impl Counters {
    /// Adds to a counter, wrapping as Java's `long` does. Allocates only for a new name.
    pub fn add(&mut self, group: &str, name: &str, amount: i64) {
        match self.0.get_mut(group).and_then(|group| group.get_mut(name)) {
            Some(value) => *value = value.wrapping_add(amount),
            None => {
                let counters = self.0.entry(group.to_owned()).or_default();
                counters.insert(name.to_owned(), amount);
            }
        }
    }

    /// A counter's value; 0 if it was never touched.
    pub fn get(&self, group: &str, name: &str) -> i64 {
        self.0
            .get(group)
            .and_then(|group| group.get(name))
            .copied()
            .unwrap_or(0)
    }

    /// Every counter as group, name and value: the framework's first, in Hadoop's order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, i64)> {
        let mut all = Vec::new();
        for (group, counters) in &self.0 {
            all.extend(
                counters
                    .iter()
                    .map(|(name, value)| (group.as_str(), name.as_str(), *value)),
            );
        }
        all.sort_by_key(|&(group, name, _)| Self::rank(group, name));
        all.into_iter()
    }

    /// A counter's place in a listing. Counters of equal rank stay in the order of their names.
    fn rank(group: &str, name: &str) -> usize {
        if group != FRAMEWORK {
            return usize::MAX;
        }
        names::ALL
            .iter()
            .position(|known| *known == name)
            .map_or(0, |place| place + 1)
    }

    pub(crate) fn is_users(group: &str) -> bool {
        let hadoops = [
            FRAMEWORK,
            names::INPUT_GROUP,
            names::OUTPUT_GROUP,
            names::JOB_GROUP,
            names::FILE_SYSTEM_GROUP,
            names::SHUFFLE_ERRORS_GROUP,
        ];
        !hadoops.contains(&group)
    }

    /// How many counters the job's own code has made.
    pub(crate) fn user_count(&self) -> usize {
        self.0
            .iter()
            .filter(|(group, _)| Self::is_users(group))
            .map(|(_, counters)| counters.len())
            .sum()
    }

    pub(crate) fn framework(&self, name: &str) -> u64 {
        self.get(FRAMEWORK, name) as u64
    }

    pub(crate) fn add_framework(&mut self, name: &str, amount: u64) {
        self.add(FRAMEWORK, name, amount as i64);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        for (group, counters) in &other.0 {
            for (name, value) in counters {
                self.add(group, name, *value);
            }
        }
    }
}

/// The records that passed through one task, or a piece of it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub groups: u64,
    pub records_in: u64,
    pub records_out: u64,
    /// The output as Hadoop would serialise it.
    pub bytes_out: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.groups += other.groups;
        self.records_in += other.records_in;
        self.records_out += other.records_out;
        self.bytes_out += other.bytes_out;
    }
}
