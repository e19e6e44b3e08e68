//! Does the result depend on the order of a key's values? A cluster delivers them in any order.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::text::quote;
use crate::tools::check::baseline::Baseline;
use crate::tools::check::diagnose::depends_on_order;
use crate::tools::check::evidence::brief;
use crate::tools::check::groups::{groups, smallest_group};
use crate::tools::check::lab::{Lab, job_outcome};
use crate::tools::check::records::{Record, reversed};

/// Puts records in another order.
type Reorder = for<'r> fn(&[Record<'r>]) -> Vec<Record<'r>>;

const REORDERINGS: [Reorder; 2] = [reversed, shuffled];

/// What another order of the values does to the job's result.
struct OrderEffect<'r> {
    evidence: Vec<String>,
    /// The smallest group whose result changes, if that can be told.
    group: Option<Vec<Record<'r>>>,
    is_only_in_lists: bool,
}

pub fn run(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    if lab.reducers() == 0 {
        return Ok(None);
    }
    let mut mixed = groups(lab, &baseline.records())?;
    mixed.retain(|group| is_mixed(group));
    mixed.sort_by_key(Vec::len);
    if mixed.is_empty() {
        return Ok(None);
    }

    // Reordered lists are only advice, so the search for a real fault goes on after them.
    let mut advice = None;
    for reorder in REORDERINGS {
        let Some(effect) = effect_of(lab, baseline, &mixed, reorder)? else {
            continue;
        };
        if effect.is_only_in_lists && advice.is_some() {
            continue;
        }
        let group = effect.group.as_ref().unwrap_or(&mixed[0]);
        let evidence = one_key_evidence(lab, group, reorder)?.unwrap_or(effect.evidence);
        let mut finding = depends_on_order(lab).with(evidence);
        if !effect.is_only_in_lists {
            return Ok(Some(finding.fault_if(true)));
        }
        finding.summary = "the reducer's lists come in another order when the values do; \
                           that is fine if any order will do"
            .to_owned();
        advice = Some(finding.fault_if(false));
    }
    Ok(advice)
}

/// Whether the records differ, so that their order could matter.
fn is_mixed(group: &[Record]) -> bool {
    group.iter().any(|record| *record != group[0])
}

/// The records in an order that looks random, and is the same in every check.
fn shuffled<'r>(records: &[Record<'r>]) -> Vec<Record<'r>> {
    let hasher = FixedState::with_seed(1);
    let mut indices: Vec<usize> = (0..records.len()).collect();
    indices.sort_by_cached_key(|index| hasher.hash_one(index));
    indices.into_iter().map(|index| records[index]).collect()
}

/// Reduces all records in another order. Returns `None` if the result stays the same.
fn effect_of<'r>(
    lab: &Lab,
    baseline: &Baseline,
    mixed: &[Vec<Record<'r>>],
    reorder: Reorder,
) -> Result<Option<OrderEffect<'r>>> {
    let reordered = reorder(&baseline.records());
    let output = match job_outcome(lab.finish(&lab.conditions(), &reordered))? {
        Ok(output) => output,
        Err(error) => {
            return Ok(Some(OrderEffect {
                evidence: brief(&error),
                group: None,
                is_only_in_lists: false,
            }));
        }
    };
    let Some(difference) = baseline.output.difference(&output) else {
        return Ok(None);
    };
    Ok(Some(OrderEffect {
        evidence: difference.evidence("in one order", "in another"),
        group: smallest_group(lab, &mixed.concat(), &difference.sides())?,
        is_only_in_lists: difference.is_reordered_lists(&baseline.output),
    }))
}

/// Shows one key, as few of its values as will do in both orders, and both results.
fn one_key_evidence(lab: &Lab, group: &[Record], reorder: Reorder) -> Result<Option<Vec<String>>> {
    for length in [2, 3, group.len()] {
        if length > group.len() || !is_mixed(&group[..length]) {
            continue;
        }
        let values = &group[..length];
        let Ok(output) = job_outcome(lab.reduce_alone(values))? else {
            continue;
        };
        let reordered = reorder(values);
        let other_result = match job_outcome(lab.reduce_alone(&reordered))? {
            Ok(other) => {
                // More values may show more than a reordered list, while there are more to try.
                let difference = if length < group.len() {
                    output.real_difference(&other)
                } else {
                    output.difference(&other)
                };
                if difference.is_none() {
                    continue;
                }
                other.shown()
            }
            Err(error) => format!("a failure: {}", brief(&error).pop().unwrap_or_default()),
        };
        return Ok(Some(vec![
            format!(
                "for the key {}, the values",
                quote(lab.key_text(group[0].key))
            ),
            format!("{} give {}", lab.shown_values(values), output.shown()),
            format!("{} give {other_result}", lab.shown_values(&reordered)),
        ]));
    }
    Ok(None)
}
