//! Does the result depend on which keys share a reducer?

use bstr::ByteSlice;

use super::baseline::{Baseline, brief};
use super::compare::Lines;
use super::lab::{Lab, Record, job_outcome};
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::quote;
use crate::hadoop::config::keys;
use crate::hadoop::java::fold_hash;
use crate::hadoop::record::hash_partition;

/// The text of a key up to the end of so many fields.
pub fn leading_fields(lab: &Lab, key: &[u8], fields: usize) -> Vec<u8> {
    let (mut text, config) = (lab.spec.map_output_type.key.text(key), &lab.run.job.config);
    let configured = [
        keys::KEY_FIELD_SEPARATOR,
        "stream.map.output.field.separator",
    ]
    .into_iter()
    .find_map(|name| config.get(name).ok().flatten());
    let end = text
        .find_iter(configured.as_deref().unwrap_or("\t"))
        .nth(fields - 1);
    text.truncate(end.unwrap_or(text.len()));
    text
}

/// Ways to tell a key's group: the job's own, its leading fields, or what comes before other punctuation.
fn group_of(lab: &Lab, key: &[u8], way: usize) -> Vec<u8> {
    let mut text = Vec::new();
    match (&lab.spec.order.group, way) {
        (Some(group), _) => group(key, &mut text),
        (None, 1 | 2) => text = leading_fields(lab, key, way),
        (None, _) => {
            text = lab
                .spec
                .map_output_type
                .key
                .text(key)
                .split(|byte| b",:|#;_ /-".contains(byte))
                .next()
                .unwrap_or_default()
                .to_vec()
        }
    }
    text
}

/// Names the cause of a dependence on partitioning. If keeping groups together restores `expected`, they were scattered.
pub fn blame(lab: &Lab, records: &[Record], expected: &Lines, reducers: usize) -> Result<Finding> {
    for way in 1..=if lab.spec.order.group.is_some() { 1 } else { 3 } {
        let Some(shuffle) = lab
            .shuffle
            .as_ref()
            .map(|own| own.with_partitions(reducers))
        else {
            break;
        };
        let mut homes = std::collections::HashMap::new();
        let mut apart = None;
        for (key, _) in records {
            let (group, partition) = (
                group_of(lab, key, way),
                crate::base::parallel::guarded(|| shuffle.partition_of(key))?,
            );
            let (first_key, home) = *homes.entry(group).or_insert((*key, partition));
            apart = apart.or((home != partition).then_some([(first_key, home), (*key, partition)]));
        }
        let Some(apart) = apart else { continue };
        let spread = |reducers| {
            Lab::partitioned(records, |key| {
                Ok(hash_partition(
                    fold_hash(1, &group_of(lab, key, way)),
                    reducers,
                ))
            })
        };
        let together = [2, 3, 5, 7]
            .into_iter()
            .map(spread)
            .find(|partitions| !matches!(partitions, Ok(one) if one.len() < 2 && homes.len() > 1));
        let Some(together) = together.transpose()? else {
            continue;
        };
        if job_outcome(lab.reduce_parts(&lab.conditions(), &together))?
            .is_ok_and(|parts| Lines::of(&parts).difference(expected).is_none())
        {
            let [first, second] = apart.map(|(key, partition)| {
                format!(
                    "{} goes to reducer {partition}",
                    quote(lab.spec.map_output_type.key.text(key))
                )
            });
            return Ok(Finding::new(
                Rule::ScatteredGroup,
                format!(
                    "keys that the reducer treats as one group are parted: {first}, and {second}"
                ),
            ));
        }
    }
    Ok(Finding::new(
        Rule::NeedsOneReducer,
        format!("the result with {reducers} reducers is not the result with one"),
    ))
}

/// The lines of some parts, with a first line that all of them share taken for a header and kept once.
fn under_one_header(parts: &[crate::hadoop::record::Batch]) -> Lines {
    let mut lines = Lines::of(parts);
    let firsts: Vec<_> = parts
        .iter()
        .map(|part| {
            crate::mapreduce::write::lines_of(part)
                .lines()
                .next()
                .filter(|_| part.len() > 1)
                .map(<[u8]>::to_vec)
        })
        .collect();
    if let [Some(header), rest @ ..] = &firsts[..]
        && rest.iter().all(|first| first.as_ref() == Some(header))
        && let Some(at) = lines.0.iter().position(|line| line == header)
    {
        lines.0.drain(at..at + rest.len());
    }
    lines
}

pub fn reducer_count(lab: &Lab, baseline: &Baseline) -> Result<Vec<Finding>> {
    let (records, own) = (baseline.records(), lab.reducers());
    let Some(shuffle) = lab
        .shuffle
        .as_ref()
        .filter(|_| !records.is_empty() && (own > 1 || lab.spec.planner.is_none()))
    else {
        return Ok(Vec::new());
    };
    // The job's own count, unless that leaves the sample's keys together.
    let (mut reducers, mut partitions) = (own, lab.own_partitions(&records)?);
    for other in [3, 2, 5, 7]
        .into_iter()
        .filter(|_| lab.spec.planner.is_none())
    {
        if partitions.len() < 2 {
            let spread = shuffle.with_partitions(other);
            let Ok(found) =
                job_outcome(Lab::partitioned(&records, |key| spread.partition_of(key)))?
            else {
                break;
            };
            (reducers, partitions) = (other, found);
        }
    }
    let single = if own == 1 {
        Ok(baseline.output.clone())
    } else {
        job_outcome(lab.reduce_alone(&records))?
    };
    let Some(single) = single.ok().filter(|_| partitions.len() > 1) else {
        return Ok(Vec::new());
    };
    let evidence = match job_outcome(lab.reduce_parts(&lab.conditions(), &partitions))? {
        Ok(parts) => {
            match single
                .difference(&Lines::of(&parts))
                .and_then(|_| single.difference(&under_one_header(&parts)))
            {
                Some(difference) if !difference.is_reordered_lists(&single) => difference
                    .evidence("with 1 reducer", &format!("with {reducers}"))
                    .into(),
                _ => return Ok(Vec::new()),
            }
        }
        Err(error) => brief(&error),
    };
    let mut finding = blame(lab, &records, &single, reducers)?
        .with(evidence)
        .fault_if(own > 1);
    if finding.rule == Rule::NeedsOneReducer
        && is_cured_by_sorted_values(lab, &records, &partitions)?
    {
        return Ok(Vec::new());
    } else if own == 1 {
        finding.summary += "; the job has one, so keep it so";
    } else if finding.rule == Rule::NeedsOneReducer && reads_its_number(lab, &partitions[0].1)? {
        finding.summary += "; the reducer uses its task's number, so that may be meant";
        finding = finding.fault_if(false);
    }
    Ok(vec![finding])
}

/// State that leaks from key to key only while values are out of order is the fault of their order.
fn is_cured_by_sorted_values(
    lab: &Lab,
    records: &[Record],
    partitions: &[(usize, Vec<Record>)],
) -> Result<bool> {
    let (mut sorted, mut partitions) = (records.to_vec(), partitions.to_vec());
    sorted.sort_unstable();
    partitions
        .iter_mut()
        .for_each(|(_, records)| records.sort_unstable());
    let Ok(single) = job_outcome(lab.reduce_alone(&sorted))? else {
        return Ok(false);
    };
    Ok(
        job_outcome(lab.reduce_parts(&lab.conditions(), &partitions))?
            .is_ok_and(|parts| single.difference(&Lines::of(&parts)).is_none()),
    )
}

/// Whether the same records give other output under another task number, as they do where ids are made from it.
fn reads_its_number(lab: &Lab, records: &[Record]) -> Result<bool> {
    let twice = [0, 1].map(|number| (number, records.to_vec()));
    Ok(
        job_outcome(lab.reduce_parts(&lab.conditions(), &twice))?.is_ok_and(|parts| {
            let first = Lines::of(&parts[..1]);
            first
                .difference(&Lines::of(&parts[1..]))
                .is_some_and(|difference| !difference.is_reordered_lists(&first))
        }),
    )
}
