//! Does it matter how often, and on what, the combiner runs?
//!
//! A cluster may run it once, once for each spill, again on its own output, or not at all. The
//! baseline is the result without it.

use std::collections::HashSet;

use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::shell_quote::posix_word;
use crate::base::text::quote;
use crate::hadoop::record::Batch;
use crate::tools::check::baseline::Baseline;
use crate::tools::check::evidence::brief;
use crate::tools::check::groups::smallest_group;
use crate::tools::check::lab::{Lab, job_outcome};
use crate::tools::check::records::{Record, all_records, records_of, reversed};
use crate::tools::check::remedies::without_combiner;

// These complete the sentence "the result changes when the combiner runs ...".
const ONCE: &str = "once for each map";
const ON_SPILLS: &str = "on two spills";
const ON_SOME: &str = "on only some of the records";
const AGAIN: &str = "again on its own output";

/// Two settings that say how a line is cut into key and value, one for each phase.
struct CuttingSettings {
    map: &'static str,
    reduce: &'static str,
    default: &'static str,
}

const CUTTING_SETTINGS: [CuttingSettings; 2] = [
    CuttingSettings {
        map: "stream.num.map.output.key.fields",
        reduce: "stream.num.reduce.output.key.fields",
        default: "1",
    },
    CuttingSettings {
        map: "stream.map.output.field.separator",
        reduce: "stream.reduce.output.field.separator",
        default: "\t",
    },
];

/// The combiner's output when the records are spilled in two halves.
struct CombinedSpills {
    /// Its output for each spill.
    each: Vec<Batch>,
    /// Its output for both of those together.
    merged: Batch,
}

pub fn run(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let emits_nothing = baseline.maps.iter().all(Batch::is_empty);
    if lab.spec.combiner.is_none() || lab.reducers() == 0 || emits_nothing {
        return Ok(None);
    }
    let once = lab.combine_each(&lab.conditions(), &baseline.maps)?;
    let mut new_key = None;
    for (map, combined) in baseline.maps.iter().zip(&once) {
        let given = records_of(map);
        let combined = records_of(combined);
        new_key = new_key.or_else(|| made_up_key(lab, &given, &combined));
        if let Some(problem) = misplaced_key(lab, &given, &combined)? {
            return Ok(Some(changes_keys(lab, &new_key.unwrap_or(problem))?));
        }
    }
    // A new key that stays in its place is a fault only if the result changes.
    let finding = if baseline.needs_combiner() {
        None
    } else {
        vary_passes(lab, baseline, &once, new_key.is_some())?
    };
    match (new_key, finding) {
        (Some(problem), Some(finding)) => {
            Ok(Some(changes_keys(lab, &problem)?.with(finding.evidence)))
        }
        (Some(problem), None) if baseline.needs_combiner() => {
            Ok(Some(changes_keys(lab, &problem)?))
        }
        (_, finding) => Ok(finding),
    }
}

/// `once` is what the combiner makes of each map's output.
fn vary_passes(
    lab: &Lab,
    baseline: &Baseline,
    once: &[Batch],
    changes_keys: bool,
) -> Result<Option<Finding>> {
    let records = all_records(&baseline.maps);
    if let Some(finding) = compare_result(lab, baseline, ONCE, once)? {
        return Ok(Some(finding));
    }
    let spills = match job_outcome(combine_in_spills(lab, &records))? {
        Ok(spills) => spills,
        Err(error) => return Ok(Some(fails(AGAIN, &error))),
    };
    if let Some(finding) = compare_result(lab, baseline, ON_SPILLS, &spills.each)? {
        return Ok(Some(finding));
    }
    if changes_keys && let Some(finding) = mix_spills(lab, baseline, &records)? {
        return Ok(Some(finding));
    }
    compare_result(lab, baseline, AGAIN, &[spills.merged])
}

/// New keys may sort otherwise among the keys of another spill, combined or not. Where they are
/// equal, either spill may come first.
fn mix_spills(lab: &Lab, baseline: &Baseline, records: &[Record]) -> Result<Option<Finding>> {
    let empty = Batch::new(lab.spec.map_output_type, Batch::SMALL);
    let mut spills = [empty.clone(), empty];
    for (index, record) in records.iter().enumerate() {
        spills[index % 2].push(record.key, record.value);
    }
    let combined = lab.combine_each(&lab.conditions(), &spills)?;
    let swapped = [combined[1].clone(), combined[0].clone()];
    if let Some(finding) = compare_result(lab, baseline, ON_SPILLS, &swapped)? {
        return Ok(Some(finding));
    }
    let mixed = [combined[0].clone(), spills[1].clone()];
    compare_result(lab, baseline, ON_SOME, &mixed)
}

/// Describes a key that the combiner has made up.
fn made_up_key(lab: &Lab, given: &[Record], combined: &[Record]) -> Option<String> {
    let text = |record: &Record| lab.key_text(record.key);
    let known: HashSet<Vec<u8>> = given.iter().map(text).collect();
    let made = combined.iter().map(text).find(|key| !known.contains(key))?;
    let is_alike = |key: &Vec<u8>| key.starts_with(&made) || made.starts_with(key);
    let alike = given.iter().map(text).find(is_alike);
    Some(format!(
        "emits the key {}, but was given keys like {}",
        quote(&made),
        quote(alike.unwrap_or_else(|| text(&given[0])))
    ))
}

/// Describes a key that is out of order, or that belongs to another reducer than the one whose
/// records it was made from. Hadoop neither sorts nor partitions a combiner's output again.
fn misplaced_key(lab: &Lab, given: &[Record], combined: &[Record]) -> Result<Option<String>> {
    if let Some(problem) = key_out_of_order(lab, combined)? {
        return Ok(Some(problem));
    }
    if lab.reducers() == 1 || made_up_key(lab, given, combined).is_none() {
        return Ok(None);
    }
    for partition in lab.own_partitions(given)? {
        let output = lab.combine(&lab.conditions(), &partition.records)?;
        let placed = lab.own_partitions(&records_of(&output))?;
        if let Some(other) = placed.iter().find(|other| other.number != partition.number) {
            let key = quote(lab.key_text(other.records[0].key));
            return Ok(Some(format!("emits the key {key} for the wrong reducer")));
        }
    }
    Ok(None)
}

fn key_out_of_order(lab: &Lab, combined: &[Record]) -> Result<Option<String>> {
    let text = |record: &Record| lab.key_text(record.key);
    let order = lab.order_of(&lab.conditions(), combined)?;
    let sort_key = |record: &Record| lab.sort_key(&order, record.key);
    let mut neighbours = combined.windows(2);
    let Some(pair) = neighbours.find(|pair| sort_key(&pair[0]) > sort_key(&pair[1])) else {
        return Ok(None);
    };
    Ok(Some(format!(
        "emits the key {} after {}, out of order",
        quote(text(&pair[1])),
        quote(text(&pair[0]))
    )))
}

/// The finding for changed keys. It blames the job's settings if they cut the combiner's lines
/// otherwise than the mapper's.
fn changes_keys(lab: &Lab, problem: &str) -> Result<Finding> {
    let mut finding = Finding::new(Rule::CombinerChangesKeys, format!("the combiner {problem}"));
    let config = &lab.run.job.config;
    for CuttingSettings {
        map,
        reduce,
        default,
    } in CUTTING_SETTINGS
    {
        let wanted = config.text(map, default)?;
        if wanted != config.text(reduce, default)? {
            finding.cause =
                format!("a combiner's output is cut into key and value by {reduce}, not by {map}");
            let setting = posix_word(&format!("{reduce}={wanted}"));
            finding.fix = format!("add -D {setting}, or drop the combiner");
        }
    }
    Ok(finding)
}

/// Spills each key's first value apart from its others. The spills are uneven on purpose, because a
/// mean of means is right for spills of equal size.
fn combine_in_spills(lab: &Lab, records: &[Record]) -> Result<CombinedSpills> {
    let mut seen = HashSet::new();
    let mut firsts = Vec::new();
    let mut others = Vec::new();
    for &record in records {
        if seen.insert(record.key) {
            firsts.push(record);
        } else {
            others.push(record);
        }
    }
    let conditions = lab.conditions();
    let each = vec![
        lab.combine(&conditions, &firsts)?,
        lab.combine(&conditions, &others)?,
    ];
    let merged = lab.combine(&conditions, &all_records(&each))?;
    Ok(CombinedSpills { each, merged })
}

/// Reduces the combiner's output, and reports if the result is not the baseline's.
fn compare_result(
    lab: &Lab,
    baseline: &Baseline,
    how: &str,
    combined: &[Batch],
) -> Result<Option<Finding>> {
    let output = match job_outcome(lab.finish(&lab.conditions(), &all_records(combined)))? {
        Ok(output) => output,
        Err(error) => return Ok(Some(fails(how, &error))),
    };
    let Some(mut difference) = baseline.output.difference(&output) else {
        return Ok(None);
    };
    if difference.is_reordered_lists(&baseline.output) && !orders_its_lists(lab, baseline)? {
        return Ok(None);
    }
    let mut evidence = Vec::new();
    if let Some(group) = smallest_group(lab, &all_records(&baseline.maps), &difference.sides())? {
        let key = lab.key_text(group[0].key);
        let values = lab.shown_values(&group);
        evidence.push(format!("the key {} has the values {values}", quote(&key)));
        difference.narrow_to(&key);
    }
    evidence.extend(difference.evidence("without the combiner", "with it"));
    Ok(Some(changes_answer(how).with(evidence)))
}

/// Whether the job's lists come in one order however the values do, as after a secondary sort.
fn orders_its_lists(lab: &Lab, baseline: &Baseline) -> Result<bool> {
    let outcome = lab.finish(&lab.conditions(), &reversed(&baseline.records()));
    Ok(job_outcome(outcome)?.is_ok_and(|output| output.is_same_as(&baseline.output)))
}

fn fails(how: &str, error: &Error) -> Finding {
    changes_answer(how).with(brief(error))
}

fn changes_answer(how: &str) -> Finding {
    let summary = format!("the result changes when the combiner runs {how}");
    Finding::new(Rule::CombinerChangesAnswer, summary).with_remedy(without_combiner())
}
