//! Do equal keys reach the same reducer, whichever object holds them and whichever JVM asks?

use std::collections::HashMap;
use std::slice;

use super::trial::KeyTrial;
use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::{quote, show};
use crate::runtime::jvm::study::probes::{ComparatorUse, Placements};
use crate::runtime::jvm::study::{hash_of, stored_key};
use crate::tools::check::lab::{Conditions, job_outcome};
use crate::tools::check::records::Record;

pub fn examine(trial: &KeyTrial) -> Result<Option<Finding>> {
    let Some(here) = placements(trial, &trial.conditions)? else {
        return Ok(None);
    };
    if !here.is_repeatable {
        return Ok(None);
    }
    let Some(instability) = instability(trial, &here)? else {
        return Ok(None);
    };
    let finding = blame(trial, &here, instability);
    if trial.lab.reducers() == 1 {
        let note = "the job has one reducer, which hides this".to_owned();
        return Ok(Some(finding.with([note]).fault_if(false)));
    }
    Ok(Some(match effect_of_parting(trial)? {
        Some(evidence) => finding.with(evidence),
        None => {
            let note = "parting equal keys does not change the sample's result".to_owned();
            finding.with([note]).fault_if(false)
        }
    }))
}

fn placements(trial: &KeyTrial, conditions: &Conditions) -> Result<Option<Placements>> {
    let chosen = trial.chosen.iter();
    let records: Vec<_> = chosen.map(|record| (record.key, record.value)).collect();
    Ok(job_outcome(trial.study.place_keys(&conditions.context, &records))?.ok())
}

/// A line of evidence that equal keys can get different partitions.
fn instability(trial: &KeyTrial, here: &Placements) -> Result<Option<String>> {
    let mut copies = here.partitions.iter();
    if let Some(key) = copies.position(|[first, second]| first != second) {
        let key = trial.shown(key);
        return Ok(Some(format!(
            "two objects that both hold {key} can go to different reducers"
        )));
    }
    // Without a hash of that kind, another JVM can differ only for reasons that have other rules.
    let may_differ = !trial.study.carries_statics() || !here.identity_fields.is_empty();
    if may_differ && let Some(there) = placements(trial, &trial.lab.conditions())? {
        let mut in_both = here.partitions.iter().zip(&there.partitions);
        if let Some(key) = in_both.position(|(first, second)| first != second) {
            let key = trial.shown(key);
            return Ok(Some(format!(
                "maps in two JVMs can send {key} to different reducers"
            )));
        }
    }
    Ok(equal_keys_with_other_hashes(trial))
}

/// Looks at the hashes of the very objects that the mappers have emitted.
fn equal_keys_with_other_hashes(trial: &KeyTrial) -> Option<String> {
    if !trial.study.partitions_by_hash() {
        return None;
    }
    let order = trial.order.as_ref()?;
    // `hashCode` has to follow `compareTo`, but knows nothing of a comparator that a job names.
    let follows_compare_to = trial.study.comparator_for(ComparatorUse::Sorting).is_none();
    let mut first_of_its_kind = HashMap::new();
    for &Record { key, .. } in &trial.records {
        let kind = if follows_compare_to {
            trial.lab.sort_key(order, key)
        } else {
            stored_key(key).to_vec()
        };
        let first = *first_of_its_kind.entry(kind).or_insert(key);
        if hash_of(first) != hash_of(key) {
            let [one, other] = [first, key].map(|key| quote(trial.lab.key_text(key)));
            return Some(format!(
                "{one} and {other} compare as equal, but their hashes are {} and {}",
                hash_of(first),
                hash_of(key)
            ));
        }
    }
    None
}

fn blame(trial: &KeyTrial, here: &Placements, instability: String) -> Finding {
    let class = show(trial.key_class());
    let summary = match trial.study.class_of(Role::Partitioner) {
        Some(own) if !trial.study.partitions_by_hash() => format!(
            "{}.getPartition uses a hashCode that differs for equal keys of {class}",
            show(own)
        ),
        _ if here.lacks_hash_code => format!("the key class {class} has no hashCode"),
        _ => format!("{class}.hashCode differs for equal keys"),
    };
    let mut finding = Finding::new(Rule::UnstableHash, summary).with([instability]);
    if here.lacks_hash_code && trial.study.partitions_by_hash() {
        if let Some(grouping) = trial.study.comparator_for(ComparatorUse::Grouping) {
            let grouping = show(grouping);
            finding.fix = format!("override hashCode, from the fields that {grouping} looks at");
        }
        return finding;
    }
    for field in &here.identity_fields {
        let field = show(field);
        let line = format!("the field {field} is hashed by its identity, and not by its value");
        finding.evidence.push(line);
        finding.fix = "hash values: ordinal() of an enum, Arrays.hashCode of an array, getName() \
                       of a class; and give each class of a field its own hashCode"
            .to_owned();
    }
    finding
}

/// Evidence that the result changes when the records of each group go to two reducers.
fn effect_of_parting(trial: &KeyTrial) -> Result<Option<Vec<String>>> {
    let Some(write_group) = trial.order.as_ref().and_then(|order| order.group.as_ref()) else {
        return Ok(None);
    };
    let mut groups: HashMap<Vec<u8>, GroupSoFar> = HashMap::new();
    let mut parted = [Vec::new(), Vec::new()];
    let mut whole = [Vec::new(), Vec::new()];
    for &record in &trial.records {
        let mut name = Vec::new();
        write_group(record.key, &mut name);
        let number = groups.len();
        let group = groups.entry(name).or_insert(GroupSoFar { number, size: 0 });
        whole[group.number % 2].push(record);
        parted[group.size % 2].push(record);
        group.size += 1;
    }
    if parted[1].is_empty() {
        return Ok(None);
    }
    let conditions = &trial.conditions;
    let Some(alone) = trial.reduce(conditions, slice::from_ref(&trial.records))? else {
        return Ok(None);
    };
    let Some(parted) = trial.reduce(conditions, &parted)? else {
        let line = "the reducer fails when it gets only a part of a key's values".to_owned();
        return Ok(Some(vec![line]));
    };
    // A second reducer may change the result by itself, as by writing a second header.
    let whole = trial.reduce(conditions, &whole)?;
    if whole.is_some_and(|whole| whole.real_difference(&parted).is_none()) {
        return Ok(None);
    }
    let difference = alone.real_difference(&parted);
    Ok(difference.map(|found| found.evidence("with equal keys together", "parted")))
}

/// A group, while its records are dealt out.
struct GroupSoFar {
    number: usize,
    size: usize,
}
