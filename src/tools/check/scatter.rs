//! Finds out why a job works with one reducer and not with several.
//!
//! Either the reducer treats several keys as one group, and the partitioner scatters them, or the
//! reducer needs to see every key. In the first case, keeping the groups together cures the job.

use std::collections::{HashMap, HashSet};

use super::compare::Lines;
use super::groups::{field_separator, leading_fields};
use super::lab::{Lab, job_outcome};
use super::records::{Partition, Record, partitioned};
use super::remedies::partition_by;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::parallel;
use crate::base::remedy::Remedy;
use crate::base::rule::Rule;
use crate::base::text::quote;
use crate::hadoop::config::keys;
use crate::hadoop::java::fold_hash;
use crate::hadoop::record::{KeyEncoder, hash_partition};
use crate::mapreduce::shuffle::Shuffle;

/// The bytes with which users commonly join the fields of a key.
const PUNCTUATION: &[u8] = b",:|#;_ /-";

/// A way in which a reducer may tell which group a key belongs to.
enum GroupBy {
    /// The grouping that the job declares.
    Declared(KeyEncoder),
    /// So many fields at the start of the key.
    LeadingFields(usize),
    /// All that comes before the key's first punctuation.
    FirstWord,
}

impl GroupBy {
    /// The ways that are worth trying for this job.
    fn candidates(lab: &Lab, records: &[Record]) -> Result<Vec<Self>> {
        let mut candidates = Vec::new();
        if let Some(write_group) = lab.order_of(&lab.conditions(), records)?.group {
            candidates.push(Self::Declared(write_group));
        }
        if lab.spec.order.group.is_none() {
            candidates.extend([
                Self::LeadingFields(1),
                Self::LeadingFields(2),
                Self::FirstWord,
            ]);
        }
        Ok(candidates)
    }

    /// The options that keep such groups together, if Hadoop's own partitioner can do that.
    fn remedy(&self, lab: &Lab, records: &[Record]) -> Result<Option<Remedy>> {
        let config = &lab.run.job.config;
        // The comparator shares the partitioner's separator, so it must then stay as it is.
        let sorts_by_fields = config.user_origin(keys::COMPARATOR_OPTIONS).is_some();
        let changes = match self {
            Self::LeadingFields(fields) => partition_by(config, *fields, &field_separator(lab))?,
            Self::FirstWord if !sorts_by_fields => match common_punctuation(lab, records) {
                Some(separator) => partition_by(config, 1, &separator.to_string())?,
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        Ok(Some(Remedy::new(
            "partition by the group's fields alone",
            changes,
        )))
    }

    fn group_of(&self, lab: &Lab, key: &[u8]) -> Vec<u8> {
        match self {
            Self::Declared(write_group) => {
                let mut group = Vec::new();
                write_group(key, &mut group);
                group
            }
            Self::LeadingFields(fields) => leading_fields(lab, key, *fields),
            Self::FirstWord => {
                let text = lab.key_text(key).into_iter();
                text.take_while(|byte| !PUNCTUATION.contains(byte))
                    .collect()
            }
        }
    }
}

/// The punctuation that ends the first word, if it is the same in all keys that have any.
fn common_punctuation(lab: &Lab, records: &[Record]) -> Option<char> {
    let mut marks = HashSet::new();
    for record in records {
        let text = lab.key_text(record.key);
        if let Some(&mark) = text.iter().find(|byte| PUNCTUATION.contains(byte)) {
            marks.insert(char::from(mark));
        }
    }
    if marks.len() > 1 {
        return None;
    }
    marks.into_iter().next()
}

/// A key, and the partition that the job gives it.
#[derive(Clone, Copy)]
struct PlacedKey<'a> {
    key: &'a [u8],
    partition: usize,
}

impl PlacedKey<'_> {
    fn describe(&self, lab: &Lab) -> String {
        let key = quote(lab.key_text(self.key));
        format!("{key} goes to reducer {}", self.partition)
    }
}

/// Names the reason why so many `reducers` do not give the `expected` output of a single one.
pub fn blame_partitioning(
    lab: &Lab,
    records: &[Record],
    expected: &Lines,
    reducers: usize,
) -> Result<Finding> {
    if let Some(own) = &lab.shuffle {
        let shuffle = own.with_partitions(reducers);
        for group_by in &GroupBy::candidates(lab, records)? {
            if let Some([first, second]) = parted_keys(lab, records, group_by, &shuffle)?
                && is_cured_by_whole_groups(lab, records, group_by, expected)?
            {
                let summary = format!(
                    "keys that the reducer treats as one group are parted: {}, and {}",
                    first.describe(lab),
                    second.describe(lab)
                );
                let remedy = group_by.remedy(lab, records)?;
                return Ok(Finding::new(Rule::ScatteredGroup, summary).with_remedy(remedy));
            }
        }
    }
    let summary = format!("the result with {reducers} reducers is not the result with one");
    Ok(Finding::new(Rule::NeedsOneReducer, summary))
}

/// The first two keys of one group that the shuffle sends to different reducers.
fn parted_keys<'r>(
    lab: &Lab,
    records: &[Record<'r>],
    group_by: &GroupBy,
    shuffle: &Shuffle,
) -> Result<Option<[PlacedKey<'r>; 2]>> {
    let mut first_of_group = HashMap::new();
    for &Record { key, .. } in records {
        let partition = parallel::guarded(|| shuffle.partition_of(key))?;
        let placed = PlacedKey { key, partition };
        let group = group_by.group_of(lab, key);
        let first = *first_of_group.entry(group).or_insert(placed);
        if first.partition != partition {
            return Ok(Some([first, placed]));
        }
    }
    Ok(None)
}

fn is_cured_by_whole_groups(
    lab: &Lab,
    records: &[Record],
    group_by: &GroupBy,
    expected: &Lines,
) -> Result<bool> {
    let Some(partitions) = partitioned_by_group(lab, records, group_by)? else {
        return Ok(false);
    };
    let outcome = job_outcome(lab.reduce_parts(&lab.conditions(), &partitions))?;
    Ok(outcome.is_ok_and(|parts| Lines::of(&parts).is_same_as(expected)))
}

/// Spreads whole groups over several partitions. A single partition would cure any job, so it is
/// accepted only if there is a single group.
fn partitioned_by_group<'r>(
    lab: &Lab,
    records: &[Record<'r>],
    group_by: &GroupBy,
) -> Result<Option<Vec<Partition<'r>>>> {
    let groups: HashSet<Vec<u8>> = records
        .iter()
        .map(|record| group_by.group_of(lab, record.key))
        .collect();
    for reducers in [2, 3, 5, 7] {
        let partitions = partitioned(records, |key| {
            let hash = fold_hash(1, &group_by.group_of(lab, key));
            Ok(hash_partition(hash, reducers))
        })?;
        if partitions.len() > 1 || groups.len() <= 1 {
            return Ok(Some(partitions));
        }
    }
    Ok(None)
}
