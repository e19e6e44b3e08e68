//! What the baseline shows without any experiment: stray lines, skew, silence, memory and counters.

use std::collections::{HashMap, HashSet};

use super::baseline::Baseline;
use super::lab::{Lab, Observed};
use super::records::{Record, partitioned};
use super::stray::stray_output;
use crate::base::counters::HADOOPS_OWN_COUNTERS;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::id::Phase;
use crate::base::remedy::{JobChange, Remedy};
use crate::base::rule::Rule;
use crate::base::text::quote;
use crate::base::units::{self, MIB};
use crate::hadoop::config::keys;
use crate::mapreduce::task::Parallelism;

/// What a streaming task's JVM takes of its container.
const JVM_BYTES: u64 = 200 * MIB as u64;

const DEFAULT_CONTAINER_MIB: u64 = 1024;
const DEFAULT_TIMEOUT_MILLIS: i64 = 600_000;

/// Fewer records than this say nothing about skew.
const MIN_SKEWED_RECORDS: usize = 100;

/// A reducer is overloaded if it gets this many times its fair share, within the two bounds below.
const SKEW_FACTOR: usize = 3;
const MIN_SKEW_PERCENT: usize = 10;
const MAX_SKEW_PERCENT: usize = 75;

/// The findings about a job that gets through the sample.
pub fn review(lab: &Lab, baseline: &Baseline) -> Result<Vec<Finding>> {
    let observed = &baseline.observed;
    let mut answers = vec![
        stray_output(lab, &baseline.maps, &baseline.output),
        skew(lab, &baseline.records())?,
    ];
    for phase in Phase::BOTH {
        answers.push(long_silence(lab, observed, phase)?);
        answers.push(full_container(lab, observed, phase)?);
    }
    answers.push(too_many_counters(lab, observed));
    Ok(answers.into_iter().flatten().collect())
}

fn skew(lab: &Lab, records: &[Record]) -> Result<Option<Finding>> {
    let Some(shuffle) = &lab.shuffle else {
        return Ok(None);
    };
    let reducers = lab.reducers();
    // A combiner or a fold shrinks a frequent key before it reaches its reducer.
    let is_combined =
        lab.spec.combiner.is_some() || lab.spec.mapper.parallelism() == Parallelism::Folding;
    if reducers < 2 || is_combined || records.len() < MIN_SKEWED_RECORDS {
        return Ok(None);
    }

    let partitions = partitioned(records, |key| shuffle.partition_of(key))?;
    let Some(heaviest) = partitions
        .iter()
        .max_by_key(|partition| partition.records.len())
    else {
        return Ok(None);
    };
    let percent = |count: usize| 100 * count / records.len();
    let share = percent(heaviest.records.len());
    if share < (SKEW_FACTOR * 100 / reducers).clamp(MIN_SKEW_PERCENT, MAX_SKEW_PERCENT) {
        return Ok(None);
    }

    let (key, count) = commonest_key(&heaviest.records);
    let key = quote(lab.key_text(key));
    let number = heaviest.number;
    let summary = format!("reducer {number} of {reducers} gets {share}% of the records");
    let finding = Finding::new(Rule::Skew, summary);
    if 2 * count > heaviest.records.len() {
        let percent = percent(count);
        let evidence = format!("the key {key} alone has {percent}%; more reducers will not help");
        return Ok(Some(finding.with([evidence])));
    }
    let keys: HashSet<&[u8]> = heaviest.records.iter().map(|record| record.key).collect();
    let keys = units::count(keys.len() as u64, "different key");
    let mut finding = finding.with([format!("the partitioner sends {keys} there, such as {key}")]);
    if shuffle.partitioner.is_some() {
        finding.cause = "the part of the key that the partitioner looks at has few values".into();
        finding.fix = "partition by more fields, if the reducer's groups allow it".into();
    } else {
        finding.cause = "the job has few keys, and their hashes meet in one partition".into();
        finding.fix = "try another number of reducers".into();
    }
    Ok(Some(finding))
}

/// The key with the most records, and how many it has.
fn commonest_key<'a>(records: &[Record<'a>]) -> (&'a [u8], usize) {
    let mut counts: HashMap<&[u8], usize> = HashMap::new();
    for record in records {
        *counts.entry(record.key).or_default() += 1;
    }
    // A tie goes to the greater key, so that every check names the same one.
    let commonest = counts.into_iter().max_by_key(|&(key, count)| (count, key));
    commonest.unwrap_or_default()
}

/// Reports a task that was silent for more than half of the time-out.
fn long_silence(lab: &Lab, observed: &Observed, phase: Phase) -> Result<Option<Finding>> {
    let millis = lab.run.job.config.number::<i64>(keys::TIMEOUT)?;
    let timeout = millis.unwrap_or(DEFAULT_TIMEOUT_MILLIS) as f64 / 1000.0;
    let silence = observed.child_usage[phase].longest_silence.as_secs_f64();
    if timeout <= 0.0 || silence <= timeout / 2.0 {
        return Ok(None);
    }
    let summary = format!(
        "a {} task was silent for {}, and the time-out is {}",
        phase.name(),
        units::duration(silence),
        units::duration(timeout)
    );
    Ok(Some(Finding::new(Rule::NearTimeout, summary)))
}

/// Reports a child that leaves too little of its container for the task's JVM.
fn full_container(lab: &Lab, observed: &Observed, phase: Phase) -> Result<Option<Finding>> {
    let setting = format!("mapreduce.{}.memory.mb", phase.name());
    let mebibytes = match lab.run.job.config.number::<i64>(&setting)? {
        Some(size) if size > 0 => size as u64,
        _ => DEFAULT_CONTAINER_MIB,
    };
    let container = mebibytes.saturating_mul(MIB as u64);
    let jvm = JVM_BYTES.min(container / 4);
    let child = observed.child_usage[phase].peak_memory;
    if child + jvm <= container {
        return Ok(None);
    }
    let summary = format!(
        "a {} task's child held {}, in a container of {}",
        phase.name(),
        units::size(child),
        units::size(container)
    );
    // A quarter is added, since the whole input may need more than the sample.
    let enough = (child + child / 4 + JVM_BYTES)
        .div_ceil(MIB as u64)
        .next_multiple_of(512);
    let remedy = Remedy::new(
        "hold less, or ask for more",
        [JobChange::set(&setting, enough)],
    );
    let finding = Finding::new(Rule::ContainerMemory, summary).with_remedy(remedy);
    Ok(Some(finding.fault_if(child > container)))
}

fn too_many_counters(lab: &Lab, observed: &Observed) -> Option<Finding> {
    let counters = observed.counters.user_count();
    let max = lab.run.job.limits.max_counters;
    if counters + HADOOPS_OWN_COUNTERS <= max {
        return None;
    }
    let summary = format!(
        "the job has {counters} counters beside Hadoop's own {HADOOPS_OWN_COUNTERS} or so, \
         and a cluster allows {max}"
    );
    Some(Finding::new(Rule::TooManyCounters, summary).fault_if(counters > max))
}
