//! Makes one finding of each cause.

use std::collections::HashSet;

use crate::base::finding::Finding;
use crate::base::rule::{Rule, Severity};

/// Causes, each with an effect that needs no finding of its own once the cause has one.
const CAUSES: &[(Rule, Rule)] = &[
    (Rule::OverridesNothing, Rule::WrongClasses),
    (Rule::CannotConstruct, Rule::TaskFails),
    (Rule::CarriedStatic, Rule::SplitDependent),
    (Rule::CarriedStatic, Rule::NeedsOneReducer),
    (Rule::SharedStatic, Rule::SplitDependent),
    (Rule::SharedStatic, Rule::NeedsOneReducer),
    (Rule::StaleBytes, Rule::ReusedObject),
    (Rule::BrokenWritable, Rule::ReusedObject),
    (Rule::DropsLastGroup, Rule::NeedsOneReducer),
    (Rule::DropsLastGroup, Rule::ScatteredGroup),
    (Rule::CombinerChangesKeys, Rule::CombinerChangesAnswer),
];

/// Causes that make a result depend on which records come before which.
const ORDER_CAUSES: [Rule; 3] = [Rule::ReusedObject, Rule::StaleBytes, Rule::ValuesReadTwice];

/// What the experiments that rearrange records then find.
const ORDER_EFFECTS: [Rule; 7] = [
    Rule::ValueOrder,
    Rule::SplitDependent,
    Rule::CombinerChangesAnswer,
    Rule::CombinerChangesKeys,
    Rule::NeedsOneReducer,
    Rule::ScatteredGroup,
    Rule::DropsLastGroup,
];

/// The rules that one job can break in several unrelated places.
const REPEATABLE: [Rule; 9] = [
    Rule::UnshippedPackage,
    Rule::ShellVariable,
    Rule::OverridesNothing,
    Rule::UnshippedFile,
    Rule::UnreadableSetting,
    Rule::MisspeltSetting,
    Rule::IgnoredSetting,
    Rule::FinalSetting,
    Rule::IgnoredOption,
];

/// Drops repeats and the findings that another one explains, and puts the faults first.
pub fn settle(findings: &mut Vec<Finding>) {
    for &(cause, effect) in CAUSES {
        if findings.iter().any(|finding| finding.rule == cause) {
            findings.retain(|finding| finding.rule != effect);
        }
    }

    if findings
        .iter()
        .any(|finding| ORDER_CAUSES.contains(&finding.rule))
    {
        findings.retain(|finding| !ORDER_EFFECTS.contains(&finding.rule));
    }

    // Advice about a key's hash already says what more reducers would do.
    if findings
        .iter()
        .any(|found| found.rule == Rule::UnstableHash)
    {
        let effects = [Rule::NeedsOneReducer, Rule::ScatteredGroup];
        findings.retain(|finding| finding.is_fault() || !effects.contains(&finding.rule));
    }

    // A job that is meant for one reducer meets an empty partition only if its input is empty.
    let wants_one_reducer = findings
        .iter()
        .any(|finding| finding.rule == Rule::NeedsOneReducer && !finding.is_fault());
    for finding in findings.iter_mut() {
        if wants_one_reducer && finding.rule == Rule::EmptyPartition {
            finding.severity = Severity::Advice;
        }
    }

    // Lists that change order from run to run also do so when the values are reordered.
    if findings
        .iter()
        .any(|found| found.rule == Rule::Nondeterministic)
    {
        findings.retain(|finding| finding.is_fault() || finding.rule != Rule::ValueOrder);
    }

    merge_missing_separator(findings);
    findings.sort_by_key(|finding| finding.severity);
    drop_mended_along(findings);
    let mut seen = HashSet::new();
    findings.retain(|finding| {
        let place = if REPEATABLE.contains(&finding.rule) {
            finding.summary.as_str()
        } else {
            ""
        };
        seen.insert((finding.rule, place.to_owned()))
    });
}

/// A mapper that writes no separator makes whole lines keys, which is what scatters its groups.
fn merge_missing_separator(findings: &mut Vec<Finding>) {
    let position = |rule| findings.iter().position(|finding| finding.rule == rule);
    let Some(cause) = position(Rule::NoSeparator) else {
        return;
    };
    let Some(effect) = position(Rule::ScatteredGroup) else {
        return;
    };
    if !findings[effect].is_fault() {
        findings.remove(effect);
        return;
    }
    let missing = findings[cause].clone();
    let fault = &mut findings[effect];
    fault.cause = missing.cause;
    fault.fix = missing.fix;
    fault.changes = missing.changes;
    findings.remove(cause);
}

/// Drops the advice whose changes are all part of a fault's fix.
fn drop_mended_along(findings: &mut Vec<Finding>) {
    let mut needed = Vec::new();
    for fault in findings.iter().filter(|finding| finding.is_fault()) {
        needed.extend(fault.changes.iter().cloned());
    }
    findings.retain(|finding| {
        let is_covered = finding.changes.iter().all(|change| needed.contains(change));
        finding.is_fault() || finding.changes.is_empty() || !is_covered
    });
}
