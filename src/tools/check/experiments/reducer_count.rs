//! Does the result depend on which keys share a reducer?

use bstr::ByteSlice;

use crate::base::error::Result;
use crate::base::failure::How;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::quote;
use crate::hadoop::record::Batch;
use crate::mapreduce::write::lines_of;
use crate::tools::check::baseline::Baseline;
use crate::tools::check::compare::Lines;
use crate::tools::check::evidence::brief;
use crate::tools::check::lab::{Lab, job_outcome};
use crate::tools::check::records::{Partition, Record, partitioned, sorted};
use crate::tools::check::scatter::blame_partitioning;

/// The numbers of reducers to try, if the job's own number leaves all keys together.
const OTHER_COUNTS: [usize; 4] = [3, 2, 5, 7];

/// The sample's records, divided among several reducers.
struct Division<'r> {
    reducers: usize,
    /// The partitions that have records. There are at least two.
    partitions: Vec<Partition<'r>>,
}

pub fn run(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let records = baseline.records();
    if let Some(finding) = negative_partition(lab, &records) {
        return Ok(Some(finding));
    }
    let Some(division) = divide(lab, &records)? else {
        return Ok(None);
    };
    let has_one_reducer = lab.reducers() == 1;
    let single = if has_one_reducer {
        Ok(baseline.output.clone())
    } else {
        job_outcome(lab.reduce_alone(&records))?
    };
    let Ok(single) = single else {
        return Ok(None);
    };
    let Some(evidence) = effect_of(lab, &division, &single)? else {
        return Ok(None);
    };

    let mut finding = blame_partitioning(lab, &records, &single, division.reducers)?.with(evidence);
    let needs_one_reducer = finding.rule == Rule::NeedsOneReducer;
    if needs_one_reducer && is_cured_by_sorted_values(lab, &records, &division.partitions)? {
        return Ok(None);
    }
    if has_one_reducer {
        finding.summary += "; the job has one, so keep it so";
        return Ok(Some(finding.fault_if(false)));
    }
    if needs_one_reducer && reads_its_number(lab, &division.partitions[0].records)? {
        finding.summary += "; the reducer uses its task's number, so that may be meant";
        return Ok(Some(finding.fault_if(false)));
    }
    Ok(Some(finding.fault_if(true)))
}

/// Hadoop never calls the partitioner of a job with one reducer, which hides a negative result.
fn negative_partition(lab: &Lab, records: &[Record]) -> Option<Finding> {
    if lab.reducers() != 1 {
        return None;
    }
    let reducers = OTHER_COUNTS[0];
    let shuffle = lab.shuffle.as_ref()?.with_partitions(reducers);
    let is_negative = |record: &&Record| {
        let partition = shuffle.partition_of(record.key);
        partition.is_err_and(|error| error.how() == Some(&How::NegativePartition))
    };
    let key = quote(lab.key_text(records.iter().find(is_negative)?.key));
    let summary = format!(
        "with {reducers} reducers the partitioner would give the key {key} a negative number"
    );
    Some(Finding::new(Rule::IllegalPartition, summary).fault_if(false))
}

/// Finds a number of reducers for which the job's partitioner separates some of the keys.
fn divide<'r>(lab: &Lab, records: &[Record<'r>]) -> Result<Option<Division<'r>>> {
    let Some(own) = &lab.shuffle else {
        return Ok(None);
    };
    let partitions = lab.own_partitions(records)?;
    if partitions.len() > 1 {
        let reducers = lab.reducers();
        return Ok(Some(Division {
            reducers,
            partitions,
        }));
    }
    // A planned partitioner, such as a total order's, works only for the job's own number.
    if lab.spec.planner.is_some() {
        return Ok(None);
    }
    for reducers in OTHER_COUNTS {
        let shuffle = own.with_partitions(reducers);
        let outcome = job_outcome(partitioned(records, |key| shuffle.partition_of(key)))?;
        let Ok(partitions) = outcome else {
            return Ok(None);
        };
        if partitions.len() > 1 {
            return Ok(Some(Division {
                reducers,
                partitions,
            }));
        }
    }
    Ok(None)
}

/// Evidence that several reducers do not give the output of a `single` one.
fn effect_of(lab: &Lab, division: &Division, single: &Lines) -> Result<Option<Vec<String>>> {
    let parts = match job_outcome(lab.reduce_parts(&lab.conditions(), &division.partitions))? {
        Ok(parts) => parts,
        Err(error) => return Ok(Some(brief(&error))),
    };
    if single.is_same_as(&Lines::of(&parts)) {
        return Ok(None);
    }
    let Some(difference) = single.real_difference(&under_one_header(&parts)) else {
        return Ok(None);
    };
    let label = format!("with {}", division.reducers);
    Ok(Some(difference.evidence("with 1 reducer", &label)))
}

/// The lines of some parts. A first line that all of them share is a header, and is kept once.
fn under_one_header(parts: &[Batch]) -> Lines {
    let mut lines = Lines::of(parts);
    if let Some(header) = possible_header(&parts[0])
        && parts
            .iter()
            .all(|part| possible_header(part).as_ref() == Some(&header))
        && let Some(first) = lines.sorted.iter().position(|line| *line == header)
    {
        let repeats = parts.len() - 1;
        lines.sorted.drain(first..first + repeats);
    }
    lines
}

/// A part's first line, if more records follow it.
fn possible_header(part: &Batch) -> Option<Vec<u8>> {
    if part.len() < 2 {
        return None;
    }
    lines_of(part).lines().next().map(<[u8]>::to_vec)
}

/// Whether the number of reducers stops mattering once each key's values are sorted. The fault then
/// lies in the order of values, which has an experiment of its own.
fn is_cured_by_sorted_values(
    lab: &Lab,
    records: &[Record],
    partitions: &[Partition],
) -> Result<bool> {
    let Ok(single) = job_outcome(lab.reduce_alone(&sorted(records)))? else {
        return Ok(false);
    };
    let mut partitions = partitions.to_vec();
    for partition in &mut partitions {
        partition.records.sort_unstable();
    }
    let outcome = job_outcome(lab.reduce_parts(&lab.conditions(), &partitions))?;
    Ok(outcome.is_ok_and(|parts| single.is_same_as(&Lines::of(&parts))))
}

/// Whether the same records give other output under another task number, as they do if the reducer
/// makes ids from that number.
fn reads_its_number(lab: &Lab, records: &[Record]) -> Result<bool> {
    let given_to = |number| Partition {
        number,
        records: records.to_vec(),
    };
    let outcome = lab.reduce_parts(&lab.conditions(), &[given_to(0), given_to(1)]);
    let Ok(parts) = job_outcome(outcome)? else {
        return Ok(false);
    };
    let first = Lines::of(&parts[..1]);
    let second = Lines::of(&parts[1..]);
    Ok(first.real_difference(&second).is_some())
}
