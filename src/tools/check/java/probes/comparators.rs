//! Do the job's comparators order and group its keys?

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::slice;

use super::contract::{self, find_pair, find_triple, is_in_order};
use super::trial::KeyTrial;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::runtime::jvm::study::probes::{ComparatorUse, Comparisons, IDENTICAL_KEYS, SignTable};
use crate::runtime::jvm::study::vary;
use crate::tools::check::compare::Lines;
use crate::tools::check::lab::job_outcome;

/// One of the job's comparators, and what it says of the chosen keys.
struct TriedComparator<'a> {
    trial: &'a KeyTrial<'a>,
    purpose: ComparatorUse,
    measured: Comparisons,
}

/// The first fault of the comparators, or else the first advice.
pub fn examine(trial: &KeyTrial) -> Result<Option<Finding>> {
    let Some(sorting) = TriedComparator::new(trial, ComparatorUse::Sorting)? else {
        return Ok(None);
    };
    let grouping = TriedComparator::new(trial, ComparatorUse::Grouping)?;
    let combining = TriedComparator::new(trial, ComparatorUse::CombinerGrouping)?;

    let mut findings = Vec::new();
    let all = [Some(&sorting), grouping.as_ref(), combining.as_ref()];
    for comparator in all.into_iter().flatten() {
        findings.extend(comparator.broken_law());
    }
    if let Some(grouping) = &grouping {
        findings.extend(grouping.interrupted_group(&sorting));
    }
    if !findings.iter().any(Finding::is_fault) {
        findings.extend(grouping.as_ref().unwrap_or(&sorting).ungrouped_copies()?);
        findings.extend(sorting.never_equal().map(|found| found.fault_if(false)));
    }
    Ok(findings.into_iter().min_by_key(|finding| finding.severity))
}

impl<'a> TriedComparator<'a> {
    /// `None` if the job has no such comparator, or if it cannot be made.
    fn new(trial: &'a KeyTrial<'a>, purpose: ComparatorUse) -> Result<Option<Self>> {
        let is_used = match purpose {
            ComparatorUse::Sorting => true,
            ComparatorUse::Grouping => trial.study.comparator_for(purpose).is_some(),
            ComparatorUse::CombinerGrouping => {
                trial.study.comparator_for(purpose).is_some() && trial.lab.spec.combiner.is_some()
            }
        };
        if !is_used {
            return Ok(None);
        }
        let keys: Vec<&[u8]> = trial.chosen.iter().map(|record| record.key).collect();
        let context = &trial.conditions.context;
        let outcome = job_outcome(trial.study.compare_keys(context, purpose, &keys))?;
        Ok(outcome.ok().map(|measured| Self {
            trial,
            purpose,
            measured,
        }))
    }

    /// The form that Hadoop calls. The old API groups by comparing objects.
    fn table(&self) -> &SignTable {
        if self.purpose != ComparatorUse::Sorting && self.trial.study.has_old_api() {
            &self.measured.objects
        } else {
            &self.measured.raw
        }
    }

    /// The method to blame.
    fn method(&self) -> String {
        if self.measured.class == "org.apache.hadoop.io.WritableComparator" {
            format!("{}.compareTo", show(self.trial.key_class()))
        } else {
            format!("{}.compare", show(&self.measured.class))
        }
    }

    fn finding(&self, what: &str) -> Finding {
        Finding::new(Rule::BrokenComparator, format!("{} {what}", self.method()))
    }

    /// Such as `"a" < "b"`.
    fn verdict(&self, table: &SignTable, first: usize, second: usize) -> String {
        let sign = match table.sign(first, second) {
            Some(Ordering::Less) => "<",
            Some(Ordering::Equal) => "=",
            Some(Ordering::Greater) => ">",
            None => "cannot be compared with",
        };
        let trial = self.trial;
        format!("{} {sign} {}", trial.shown(first), trial.shown(second))
    }

    fn says(&self, pairs: &[[usize; 2]]) -> Vec<String> {
        let line = |&[a, b]: &[usize; 2]| format!("it says {}", self.verdict(self.table(), a, b));
        pairs.iter().map(line).collect()
    }

    fn broken_law(&self) -> Option<Finding> {
        let of_purpose = || match self.purpose {
            ComparatorUse::Sorting => self.broken_order(),
            _ => self.broken_equality(),
        };
        self.exception()
            .or_else(|| self.disagreeing_forms())
            .or_else(of_purpose)
    }

    fn exception(&self) -> Option<Finding> {
        let table = self.table();
        let pair = find_pair(table.size, |a, b| table.sign(a, b).is_none())?;
        let fix = if self.measured.overrides_raw {
            "make it read the keys exactly as their write method stores them"
        } else {
            "make it work for every key; a WritableComparator that compares objects needs \
             super(TheKey.class, true) in its constructor"
        };
        let finding = self.finding(&format!("throws {}", show(&table.exception)));
        Some(finding.with(self.says(&[pair])).with_fix(fix))
    }

    fn disagreeing_forms(&self) -> Option<Finding> {
        let Comparisons { raw, objects, .. } = &self.measured;
        // Only the comparator that is registered for the key class has to follow `compareTo`.
        let is_registered = self.trial.study.comparator_for(self.purpose).is_none();
        let has_both =
            self.measured.overrides_raw && (self.measured.overrides_objects || is_registered);
        // A form that Hadoop never calls may be a stub.
        let is_stub = |table: &SignTable| {
            table.signs.contains(&None) || table.signs.iter().all(|sign| *sign == table.signs[0])
        };
        let is_raw_unused =
            self.purpose != ComparatorUse::Sorting && self.trial.study.has_old_api();
        if !has_both || is_stub(objects) || (is_raw_unused && is_stub(raw)) {
            return None;
        }
        let objects_with_ties = contract::with_ties_as_equal(objects);
        let raw_with_ties = contract::with_ties_as_equal(raw);
        let [a, b] = find_pair(raw.size, |a, b| match self.purpose {
            ComparatorUse::Sorting => raw_with_ties.sign(a, b) != objects_with_ties.sign(a, b),
            _ => raw.is_equal(a, b) != objects.is_equal(a, b),
        })?;
        let other = if self.measured.overrides_objects {
            "its form for objects".to_owned()
        } else {
            format!("{}.compareTo", show(self.trial.key_class()))
        };
        let evidence = [
            format!("on bytes, {}", self.verdict(raw, a, b)),
            format!("on objects, {}", self.verdict(objects, a, b)),
        ];
        let fix = "make the raw form decode each field, as with readInt, and compare it as the \
                   objects do; or drop the raw form";
        let finding = self.finding(&format!("on stored keys disagrees with {other}"));
        Some(finding.with(evidence).with_fix(fix))
    }

    fn broken_order(&self) -> Option<Finding> {
        let table = contract::with_ties_as_equal(self.table());
        let fix = "compare field by field with Integer.compare, Long.compare or Double.compare; \
                   a subtraction can overflow, and a cast to int cuts it off";
        if let Some([a, b]) = contract::asymmetric(&table) {
            let finding = self.finding("contradicts itself when two keys change places");
            return Some(finding.with(self.says(&[[a, b], [b, a]])));
        }
        let [a, b, c] = contract::intransitive(&table)?;
        let finding = self.finding("is not transitive, so no order of the keys satisfies it");
        let evidence = self.says(&[[a, b], [b, c], [a, c]]);
        Some(finding.with(evidence).with_fix(fix))
    }

    /// Grouping only asks whether two keys are equal, so the signs do not matter.
    fn broken_equality(&self) -> Option<Finding> {
        let table = self.table();
        let one_way = find_pair(table.size, |a, b| {
            table.is_equal(a, b) && !table.is_equal(b, a)
        });
        let pairs = match one_way {
            Some([a, b]) => vec![[a, b], [b, a]],
            None => {
                let [a, b, c] = contract::intransitive_equality(table)?;
                vec![[a, b], [b, c], [a, c]]
            }
        };
        // Joining each key to a near neighbour is a known way to find sessions.
        let finding = self.finding("forms groups that depend on which keys are neighbours");
        Some(finding.with(self.says(&pairs)).fault_if(false))
    }

    /// Finds a key that the sort puts between two keys of another group, at the same reducer.
    fn interrupted_group(&self, sorting: &Self) -> Option<Finding> {
        let groups = self.table();
        if contract::intransitive_equality(groups).is_some() {
            return None;
        }
        let order = contract::with_ties_as_equal(sorting.table());
        let shuffle = self.trial.lab.shuffle.as_ref()?;
        let mut partitions = Vec::new();
        for record in &self.trial.chosen {
            partitions.push(shuffle.partition_of(record.key).ok()?);
        }
        let [a, b, c] = find_triple(groups.size, |a, b, c| {
            let is_other_group = a != c && groups.is_equal(a, c) && !groups.is_equal(a, b);
            let is_between = is_in_order(&order, a, b) && is_in_order(&order, b, c);
            let meet = partitions[a] == partitions[b] && partitions[b] == partitions[c];
            is_other_group && is_between && meet
        })?;
        let what = format!(
            "groups keys that {} does not keep together",
            sorting.method()
        );
        let [first, between, last] = [a, b, c].map(|key| self.trial.shown(key));
        let evidence = [
            format!("{first} and {last} are one group"),
            format!("the sort can put {between} between them, and then reduce is called for each"),
        ];
        let fix = "sort first by the fields that form the group, and then by the others";
        Some(self.finding(&what).with(evidence).with_fix(fix))
    }

    fn never_equal(&self) -> Option<Finding> {
        let key = contract::unequal_to_copy(self.table())?;
        let finding = self.finding("does not return 0 for equal keys");
        Some(finding.with(self.says(&[[key, key]])))
    }

    /// Keeping equal keys apart may be meant. It is a fault if grouping them gives other lines.
    fn ungrouped_copies(&self) -> Result<Option<Finding>> {
        let Some(finding) = self.never_equal() else {
            return Ok(None);
        };
        let trial = self.trial;
        let mut grouping = trial.lab.conditions();
        grouping.context = trial.conditions.context.clone();
        let setting = ComparatorUse::Grouping.setting();
        vary(&mut grouping.context, setting, IDENTICAL_KEYS);
        let all = slice::from_ref(&trial.records);
        if let Some(apart) = trial.reduce(&trial.conditions, all)?
            && let Some(grouped) = trial.reduce(&grouping, all)?
            && distinct(&apart) != distinct(&grouped)
            && let Some(difference) = apart.real_difference(&grouped)
        {
            let evidence = difference.evidence("as it is", "with equal keys grouped");
            return Ok(Some(finding.with(evidence)));
        }
        Ok(Some(finding.fault_if(false)))
    }
}

fn distinct(lines: &Lines) -> BTreeSet<&Vec<u8>> {
    lines.sorted.iter().collect()
}
