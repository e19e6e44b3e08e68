//! Does it matter how often, and on what, the combiner runs?

use std::collections::HashSet;

use super::baseline::{Baseline, brief, combine_each};
use super::lab::{Lab, Record, job_outcome, records};
use super::reducer::{shown_values, smallest_group};
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::quote;
use crate::hadoop::record::Batch;

/// Whether the combiner makes up keys, or leaves them out of order.
fn changed_keys(lab: &Lab, given: &[Record], combined: &Batch) -> Result<Option<Finding>> {
    let (kind, known): (_, HashSet<_>) = (
        lab.spec.map_output_type.key,
        given.iter().map(|record| record.0).collect(),
    );
    let sort_key = |key: &[u8]| {
        let mut bytes = Vec::new();
        lab.spec.order.sort_key(kind, key, &mut bytes);
        bytes
    };
    let made: Vec<_> = combined.iter().map(|record| record.0).collect();
    let problem = match (
        made.iter().find(|key| !known.contains(*key)),
        made.windows(2)
            .find(|pair| sort_key(pair[0]) > sort_key(pair[1])),
    ) {
        (Some(key), _) => {
            let like = given
                .iter()
                .map(|record| record.0)
                .find(|known| known.starts_with(key) || key.starts_with(known))
                .unwrap_or(given[0].0);
            format!(
                "emits the key {}, but was given keys like {}",
                quote(kind.text(key)),
                quote(kind.text(like))
            )
        }
        (_, Some(pair)) => {
            format!(
                "emits the key {} after {}, out of order",
                quote(kind.text(pair[1])),
                quote(kind.text(pair[0]))
            )
        }
        _ => return Ok(None),
    };
    let mut finding = Finding::new(Rule::CombinerChangesKeys, format!("the combiner {problem}"));
    let config = &lab.run.job.config;
    for (name, default) in [
        ("stream.num.{}.output.key.fields", "1"),
        ("stream.{}.output.field.separator", "\t"),
    ] {
        let [map, reduce] = ["map", "reduce"].map(|side| name.replace("{}", side));
        let wanted = config.text(&map, default)?;
        if wanted != config.text(&reduce, default)? {
            finding.cause =
                format!("a combiner's output is cut into key and value by {reduce}, not by {map}");
            let setting = crate::base::shell_quote::posix_word(&format!("{reduce}={wanted}"));
            finding.fix = format!("add -D {setting}, or drop the combiner");
        }
    }
    Ok(Some(finding))
}

/// The combiner's output when each key's first value was spilled apart from the rest, and when that is combined again.
fn in_spills(lab: &Lab, all: &[Record]) -> Result<(Vec<Batch>, Batch)> {
    let (mut seen, conditions) = (HashSet::new(), lab.conditions());
    let (first, rest): (Vec<Record>, Vec<Record>) =
        all.iter().partition(|record| seen.insert(record.0));
    let spills = vec![
        lab.combine(&conditions, &first)?,
        lab.combine(&conditions, &rest)?,
    ];
    let merged = lab.combine(&conditions, &records(&spills))?;
    Ok((spills, merged))
}

pub fn passes(lab: &Lab, baseline: &Baseline) -> Result<Vec<Finding>> {
    let all = records(&baseline.maps);
    if lab.spec.combiner.is_none() || lab.reducers() == 0 || all.is_empty() {
        return Ok(Vec::new());
    }
    let differs = |how: &str| {
        Finding::new(
            Rule::CombinerChangesAnswer,
            format!("the result changes when the combiner runs {how}"),
        )
    };
    let once = combine_each(lab, &lab.conditions(), &baseline.maps)?;
    for (map, combined) in baseline.maps.iter().zip(&once) {
        if let Some(finding) = changed_keys(lab, &map.iter().collect::<Vec<_>>(), combined)? {
            return Ok(vec![finding]);
        }
    }
    if baseline.needs_combiner() {
        return Ok(Vec::new());
    }
    let mut variants = vec![("once for each map", Ok(once))];
    match job_outcome(in_spills(lab, &all))? {
        Ok((spills, merged)) => variants.extend([
            ("on two spills", Ok(spills)),
            ("again on its own output", Ok(vec![merged])),
        ]),
        Err(error) => variants.push(("again on its own output", Err(error))),
    }
    for (how, combined) in variants {
        let output = job_outcome(
            combined.and_then(|combined| lab.finish(&lab.conditions(), &records(&combined))),
        )?;
        let difference = match output.map(|output| baseline.output.difference(&output)) {
            Ok(Some(difference)) if !difference.is_reordered_lists(&baseline.output) => difference,
            Ok(_) => continue,
            Err(error) => return Ok(vec![differs(how).with(brief(&error))]),
        };
        let mut finding = differs(how);
        let mut shown = difference;
        if let Some(group) = smallest_group(lab, &all, &shown) {
            let key = lab.spec.map_output_type.key.text(group[0].0);
            finding.evidence.push(format!(
                "the key {} has the values {}",
                quote(&key),
                shown_values(lab, &group)
            ));
            shown = shown.about(&key);
        }
        return Ok(vec![
            finding.with(shown.evidence("without the combiner", "with it")),
        ]);
    }
    Ok(Vec::new())
}
