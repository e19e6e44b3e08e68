//! Does the reducer lean on the order of values, lose its last key, or fail without any?

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use bstr::ByteSlice;

use super::baseline::{Baseline, brief};
use super::compare::{Difference, Lines};
use super::lab::{Lab, Record, job_outcome};
use super::partitioning::leading_fields;
use crate::base::error::{Error, Result};
use crate::base::failure::How;
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::quote;
use crate::hadoop::record::Kind;
use crate::mapreduce::task::Parallelism;

/// The records under each sort key, in the job's order.
fn groups<'r>(lab: &Lab, records: &[Record<'r>]) -> Vec<Vec<Record<'r>>> {
    let (mut groups, mut sort_key) = (BTreeMap::<Vec<u8>, Vec<_>>::new(), Vec::new());
    for record in records {
        lab.spec
            .order
            .sort_key(lab.spec.map_output_type.key, record.0, &mut sort_key);
        match groups.get_mut(&sort_key) {
            Some(group) => group.push(*record),
            None => drop(groups.insert(sort_key.clone(), vec![*record])),
        }
    }
    groups.into_values().collect()
}

fn is_mixed(group: &[Record]) -> bool {
    group.iter().any(|record| *record != group[0])
}

/// The smallest group whose key shows in a difference.
pub fn smallest_group<'r>(
    lab: &Lab,
    records: &[Record<'r>],
    difference: &Difference,
) -> Option<Vec<Record<'r>>> {
    let mut groups = groups(lab, records);
    groups.sort_by_key(|group| (group.len() < 2, group.len()));
    let shows = |at_start| {
        groups.iter().position(|group| {
            difference.mentions(&lab.spec.map_output_type.key.text(group[0].0), at_start)
        })
    };
    shows(true)
        .or_else(|| shows(false))
        .map(|index| groups.swap_remove(index))
}

pub fn shown_values(lab: &Lab, group: &[Record]) -> String {
    let values: Vec<_> = group
        .iter()
        .take(6)
        .map(|record| quote(lab.spec.map_output_type.value.text(record.1)))
        .collect();
    values.join(", ")
        + &if group.len() > values.len() {
            format!(" and {} more", group.len() - values.len())
        } else {
            String::new()
        }
}

fn reversed<'r>(records: &[Record<'r>]) -> Vec<Record<'r>> {
    records.iter().rev().copied().collect()
}

fn shuffled<'r>(records: &[Record<'r>]) -> Vec<Record<'r>> {
    let mut numbered: Vec<_> = records.iter().copied().enumerate().collect();
    numbered.sort_by_cached_key(|(index, _)| {
        foldhash::quality::FixedState::with_seed(1).hash_one(index)
    });
    numbered.into_iter().map(|(_, record)| record).collect()
}

type Reorder = for<'r> fn(&[Record<'r>]) -> Vec<Record<'r>>;

/// One key, a few of its values in both orders, and both results.
fn one_key_evidence(lab: &Lab, group: &[Record], reorder: Reorder) -> Result<Option<Vec<String>>> {
    let result = |records: &[Record]| {
        Ok(job_outcome(lab.reduce_alone(records))?
            .map_err(|error| brief(&error).pop().unwrap_or_default()))
    };
    for length in [2, 3, group.len()]
        .into_iter()
        .filter(|length| *length <= group.len() && is_mixed(&group[..*length]))
    {
        let orders = [group[..length].to_vec(), reorder(&group[..length])];
        let results: [Result<Lines, String>; 2] = [result(&orders[0])?, result(&orders[1])?];
        if !matches!(&results, [Ok(a), Ok(b)] if a.difference(b).is_none_or(|difference| length < group.len() && difference.is_reordered_lists(a)))
            && results[0].is_ok()
        {
            let shown = |result: &Result<Lines, String>| {
                result
                    .as_ref()
                    .map_or_else(|failure| format!("a failure: {failure}"), Lines::shown)
            };
            let lines = orders.iter().zip(&results).map(|(order, result)| {
                format!("{} give {}", shown_values(lab, order), shown(result))
            });
            return Ok(Some(
                [format!(
                    "for the key {}, the values",
                    quote(lab.spec.map_output_type.key.text(group[0].0))
                )]
                .into_iter()
                .chain(lines)
                .collect(),
            ));
        }
    }
    Ok(None)
}

fn order_finding(lab: &Lab) -> Finding {
    match lab.spec.mapper.parallelism() {
        Parallelism::Folding => Finding::new(
            Rule::CombinerChangesAnswer,
            "the fold is not associative and commutative",
        ),
        _ => Finding::new(
            Rule::ValueOrder,
            format!(
                "{} depends on the order of a key's values",
                lab.title(Role::Reducer)
            ),
        ),
    }
}

pub fn value_order(lab: &Lab, baseline: &Baseline) -> Result<Vec<Finding>> {
    let records = baseline.records();
    let mut mixed = if lab.reducers() > 0 {
        groups(lab, &records)
    } else {
        Vec::new()
    };
    mixed.retain(|group| is_mixed(group));
    mixed.sort_by_key(Vec::len);
    let mut found = Vec::new();
    for reorder in [reversed as Reorder, shuffled]
        .into_iter()
        .filter(|_| !mixed.is_empty())
    {
        let (evidence, group, is_list) =
            match job_outcome(lab.finish(&lab.conditions(), &reorder(&records)))?
                .map(|output| baseline.output.difference(&output))
            {
                Ok(None) => continue,
                Ok(Some(difference)) => {
                    let is_list = difference.is_reordered_lists(&baseline.output);
                    (
                        difference.evidence("in one order", "in another").into(),
                        smallest_group(lab, &mixed.concat(), &difference),
                        is_list,
                    )
                }
                Err(error) => (brief(&error), None, false),
            };
        if is_list && !found.is_empty() {
            break;
        }
        let narrowed = one_key_evidence(lab, group.as_ref().unwrap_or(&mixed[0]), reorder)?;
        found = vec![
            order_finding(lab)
                .with(narrowed.unwrap_or(evidence))
                .fault_if(!is_list),
        ];
        if !is_list {
            break;
        }
        found[0].summary =
            "the reducer's lists come in another order when the values do; that is fine if any order will do"
                .to_owned();
    }
    Ok(found)
}

/// Explains a reducer that fails on the job as it stands. A shell's `sort` may have hidden the fault.
pub fn failed(lab: &Lab, records: &[Record], error: &Error) -> Result<Finding> {
    let failure = Finding::of_failure(error);
    if failure.rule != Rule::TaskFails || error.how() == Some(&How::TimedOut) {
        return Ok(failure);
    }
    let mut sorted = records.to_vec();
    sorted.sort_unstable();
    for order in [sorted, reversed(records)]
        .iter()
        .filter(|order| *order != records)
    {
        if job_outcome(lab.finish(&lab.conditions(), order))?.is_ok() {
            return Ok(order_finding(lab)
                .with([format!(
                    "it works on values in one order, but in another {}",
                    failure.summary
                )])
                .with(failure.evidence));
        }
    }
    if lab.reducers() > 1
        && let Ok(alone) = job_outcome(lab.reduce_alone(records))?
    {
        return Ok(
            super::partitioning::blame(lab, records, &alone, lab.reducers())?
                .with([failure.summary])
                .with(failure.evidence),
        );
    }
    if error.how() == Some(&How::WrongClasses) {
        return Ok(failure);
    }
    // A sample may lack the other side of a join.
    let note = (!lab.sample.is_whole).then(|| {
        format!(
            "the input was sampled, which may be the cause; try a larger {}",
            lab.sample.limiting_option()
        )
    });
    Ok(failure.with(note).fault_if(lab.sample.is_whole))
}

/// A job with one key and no output: does a made-up later key bring the result out?
fn only_group(lab: &Lab, baseline: &Baseline, group: &[Record]) -> Result<Vec<Finding>> {
    let (key, value) = group[0];
    if !baseline.output.0.is_empty() || lab.spec.map_output_type.key != Kind::Text {
        return Ok(Vec::new());
    }
    let followed_by = |suffix: &[u8]| {
        let later = [key, suffix].concat();
        Ok::<_, Error>(
            job_outcome(lab.reduce_alone(&[group, &[(&later[..], value)]].concat()))?
                .unwrap_or_default(),
        )
    };
    // A reducer that only filters would write nothing for a second copy of the value under the same key either.
    let (withheld, under_same_key) = (followed_by(b"0")?, followed_by(b"")?);
    if withheld.0.is_empty() || !under_same_key.0.is_empty() || withheld != followed_by(b"1")? {
        return Ok(Vec::new());
    }
    let title = lab.title(Role::Reducer);
    let finding = Finding::new(
        Rule::DropsLastGroup,
        format!("{title} writes no result for its only key, {}", quote(key)),
    );
    Ok(vec![finding.with(
        Difference(Lines::default(), withheld).evidence("the key alone", "once another follows"),
    )])
}

/// Feeds the reducer one group alone, and then followed by each of two others.
pub fn last_group(lab: &Lab, baseline: &Baseline) -> Result<Vec<Finding>> {
    let records = baseline.records();
    if lab.reducers() == 0 || lab.spec.reducer.parallelism() == Parallelism::Stateless {
        return Ok(Vec::new());
    }
    // The reducer may group by the key's first field, or by the whole key.
    let whole_keys = groups(lab, &records);
    let by_field: Vec<_> = whole_keys
        .chunk_by(|a, b| leading_fields(lab, a[0].0, 1) == leading_fields(lab, b[0].0, 1))
        .map(<[_]>::concat)
        .collect();
    let groups = if by_field.len() > 1 {
        by_field
    } else {
        whole_keys
    };
    if let [only] = &groups[..] {
        return only_group(lab, baseline, only);
    }
    let name = |group: &[Record]| leading_fields(lab, group[0].0, 1);
    let written = Difference(baseline.output.clone(), Lines::default());
    let candidates = &groups[..groups
        .len()
        .saturating_sub(2)
        .clamp(1, 500)
        .min(groups.len().saturating_sub(1))];
    let shows = |at_start| {
        candidates
            .iter()
            .position(|group| written.mentions(&name(group), at_start))
    };
    let Some(index) = shows(true)
        .or_else(|| shows(false))
        .or((!candidates.is_empty()).then_some(0))
    else {
        return Ok(Vec::new());
    };
    let first = &groups[index];
    let Ok(alone) = job_outcome(lab.reduce_alone(first))? else {
        return Ok(Vec::new());
    };
    let mut withheld: Option<Lines> = None;
    for next in groups[index + 1..].iter().take(2) {
        let Ok(followed) = job_outcome(lab.reduce_alone(&[&first[..], next].concat()))? else {
            return Ok(Vec::new());
        };
        let Some(Difference(_, mut gained)) = alone
            .difference(&followed)
            .filter(|difference| difference.0.0.is_empty())
        else {
            return Ok(Vec::new());
        };
        // What the first key yields cannot depend on which key follows it, nor be that key's own output.
        let own = if alone.0.is_empty() {
            Lines::default()
        } else {
            job_outcome(lab.reduce_alone(next))?.unwrap_or_default()
        };
        gained.0.retain(|line| {
            let is_about_first = alone.0.is_empty()
                || line.contains_str(name(first)) && !line.contains_str(name(next));
            is_about_first
                && !own.0.contains(line)
                && withheld
                    .as_ref()
                    .is_none_or(|before| before.0.contains(line))
        });
        if gained.0.is_empty() {
            return Ok(Vec::new());
        }
        withheld = Some(gained);
    }
    let (title, last) = (
        lab.title(Role::Reducer),
        quote(name(&groups[groups.len() - 1])),
    );
    let evidence = Difference(alone, withheld.unwrap_or_default()).evidence(
        &format!("the key {} alone", quote(name(first))),
        "once another follows",
    );
    Ok(vec![
        Finding::new(
            Rule::DropsLastGroup,
            format!("{title} writes no result for its last key, such as {last}"),
        )
        .with(evidence),
    ])
}

pub fn empty_partition(lab: &Lab, baseline: &Baseline) -> Result<Vec<Finding>> {
    let Some(Err(error)) = (lab.reducers() > 0)
        .then(|| job_outcome(lab.reduce_alone(&[])))
        .transpose()?
    else {
        return Ok(Vec::new());
    };
    let finding = Finding::new(
        Rule::EmptyPartition,
        format!("{} fails when it gets no key", lab.title(Role::Reducer)),
    );
    // Nobody would give a second reducer to a job that has one key.
    let records = baseline.records();
    let may_get_more =
        !lab.reducers_are_chosen() && records.iter().any(|record| record.0 != records[0].0);
    Ok(vec![finding.with(brief(&error)).fault_if(
        lab.reducers() > 1 || records.is_empty() || may_get_more,
    )])
}
