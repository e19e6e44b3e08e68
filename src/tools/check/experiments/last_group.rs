//! Does the reducer forget to write the result for its last key?
//!
//! A streaming reducer writes a key's result when the next key arrives, and must do so once more at
//! the end of its input. If it does not, a key gives a result only when another key follows it.

use bstr::ByteSlice;

use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::quote;
use crate::hadoop::record::Kind;
use crate::mapreduce::task::Parallelism;
use crate::tools::check::baseline::Baseline;
use crate::tools::check::compare::{Difference, Lines};
use crate::tools::check::groups::{first_mentioned, groups, leading_fields};
use crate::tools::check::lab::{Lab, job_outcome};
use crate::tools::check::records::Record;

/// The group under test is followed by each of so many others in turn.
const FOLLOWERS: usize = 2;

/// The group under test is chosen among so many.
const MAX_CANDIDATES: usize = 500;

pub fn run(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    if lab.reducers() == 0 || lab.spec.reducer.parallelism() == Parallelism::Stateless {
        return Ok(None);
    }
    let groups = likely_groups(lab, &baseline.records())?;
    match &groups[..] {
        [] => Ok(None),
        [only] => one_group(lab, baseline, only),
        _ => several_groups(lab, baseline, &groups),
    }
}

/// A reducer may group by the key's first field or by the whole key. The first field is tried,
/// unless all keys share it.
fn likely_groups<'r>(lab: &Lab, records: &[Record<'r>]) -> Result<Vec<Vec<Record<'r>>>> {
    let by_key = groups(lab, records)?;
    let by_field: Vec<_> = by_key
        .chunk_by(|group, next| name(lab, group) == name(lab, next))
        .map(|groups| groups.concat())
        .collect();
    Ok(if by_field.len() > 1 { by_field } else { by_key })
}

fn name(lab: &Lab, group: &[Record]) -> Vec<u8> {
    leading_fields(lab, group[0].key, 1)
}

/// Feeds the reducer one group alone, and then followed by others.
fn several_groups(
    lab: &Lab,
    baseline: &Baseline,
    groups: &[Vec<Record>],
) -> Result<Option<Finding>> {
    // A group that shows in the job's output is best, because the reducer does not filter it out.
    let candidates = groups
        .len()
        .saturating_sub(FOLLOWERS)
        .clamp(1, MAX_CANDIDATES);
    let first_field = |key: &[u8]| leading_fields(lab, key, 1);
    let index =
        first_mentioned(&groups[..candidates], &[&baseline.output], first_field).unwrap_or(0);
    let group = &groups[index];
    let Ok(alone) = job_outcome(lab.reduce_alone(group))? else {
        return Ok(None);
    };

    // A group's own result cannot depend on which group follows it.
    let mut withheld = Lines::default();
    for (turn, next) in groups[index + 1..].iter().take(FOLLOWERS).enumerate() {
        let mut gained = gained_when_followed(lab, group, &alone, next)?;
        if turn > 0 {
            gained.sorted.retain(|line| withheld.sorted.contains(line));
        }
        if gained.is_empty() {
            return Ok(None);
        }
        withheld = gained;
    }

    let title = lab.title(Role::Reducer);
    let last = quote(name(lab, &groups[groups.len() - 1]));
    let summary = format!("{title} writes no result for its last key, such as {last}");
    let label = format!("the key {} alone", quote(name(lab, group)));
    Ok(Some(finding(summary, &label, alone, withheld)))
}

/// The lines about `group` that the reducer adds to its output for the group `alone`, once `next`
/// follows. There are none if the reducer fails, or takes a line back.
fn gained_when_followed(
    lab: &Lab,
    group: &[Record],
    alone: &Lines,
    next: &[Record],
) -> Result<Lines> {
    let Ok(followed) = job_outcome(lab.reduce_alone(&[group, next].concat()))? else {
        return Ok(Lines::default());
    };
    let mut gained = match alone.difference(&followed) {
        Some(difference) if difference.only_in_first.is_empty() => difference.only_in_second,
        _ => return Ok(Lines::default()),
    };
    if alone.is_empty() {
        return Ok(gained);
    }

    // The reducer does write something for a last group, so some new lines may belong to `next`.
    let next_alone = output_or_nothing(lab, next)?;
    let own_name = name(lab, group);
    let next_name = name(lab, next);
    gained.sorted.retain(|line| {
        let is_about_group = line.contains_str(&own_name) && !line.contains_str(&next_name);
        is_about_group && !next_alone.sorted.contains(line)
    });
    Ok(gained)
}

/// For a job with one key and no output, tries whether a made-up later key brings the result out.
fn one_group(lab: &Lab, baseline: &Baseline, group: &[Record]) -> Result<Option<Finding>> {
    if !baseline.output.is_empty() || lab.spec.map_output_type.key != Kind::Text {
        return Ok(None);
    }
    let Record { key, value } = group[0];
    let followed_by = |suffix: &[u8]| {
        let later_key = [key, suffix].concat();
        let mut records = group.to_vec();
        records.push(Record {
            key: &later_key,
            value,
        });
        output_or_nothing(lab, &records)
    };
    let withheld = followed_by(b"0")?;
    if withheld.is_empty() {
        return Ok(None);
    }
    // The output must come from the change of key: not from one more record, nor from the new key.
    if !followed_by(b"")?.is_empty() || followed_by(b"1")? != withheld {
        return Ok(None);
    }
    let title = lab.title(Role::Reducer);
    let summary = format!("{title} writes no result for its only key, {}", quote(key));
    Ok(Some(finding(
        summary,
        "the key alone",
        Lines::default(),
        withheld,
    )))
}

fn output_or_nothing(lab: &Lab, records: &[Record]) -> Result<Lines> {
    Ok(job_outcome(lab.reduce_alone(records))?.unwrap_or_default())
}

fn finding(summary: String, alone_label: &str, alone: Lines, withheld: Lines) -> Finding {
    let difference = Difference {
        only_in_first: alone,
        only_in_second: withheld,
    };
    let evidence = difference.evidence(alone_label, "once another follows");
    Finding::new(Rule::DropsLastGroup, summary).with(evidence)
}
