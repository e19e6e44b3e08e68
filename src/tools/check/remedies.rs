//! Makes the mechanical fixes exact for the streaming job at hand.

use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::remedy::{JobChange, Remedy};
use crate::base::rule::Rule;
use crate::engine::LoadedChain;
use crate::hadoop::config::{Config, keys};
use crate::runtime::streaming;

pub const MAP_SEPARATOR: &str = "stream.map.output.field.separator";
pub const REDUCE_SEPARATOR: &str = "stream.reduce.input.field.separator";
const KEY_FIELDS: &str = "stream.num.map.output.key.fields";
const FIELD_PARTITIONER: &str = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";

/// More key fields than any line has, in the sample or beyond it, so that each line is all key.
const ALL_FIELDS: usize = 9999;

/// Words the remedy of each finding that has one. Only a streaming job's command can be mended.
pub fn prescribe(loaded: &LoadedChain, findings: &mut [Finding]) -> Result<()> {
    let invocation = &loaded.invocation;
    let is_streaming = invocation
        .words
        .first()
        .is_some_and(|name| name == streaming::NAME);
    for finding in findings {
        let mut remedy = finding.remedy.take();
        if remedy.is_none() && is_streaming {
            remedy = from_settings(finding, loaded)?;
        }
        let Some(remedy) = remedy else {
            continue;
        };
        if is_streaming || !remedy.changes.iter().any(JobChange::edits_command_line) {
            finding.fix = remedy.to_string();
            finding.changes = remedy.changes;
        }
    }
    Ok(())
}

/// The remedies that follow from the rule and the job's settings alone.
fn from_settings(finding: &Finding, loaded: &LoadedChain) -> Result<Option<Remedy>> {
    Ok(match finding.rule {
        Rule::ValueOrder => sort_whole_lines(loaded)?,
        Rule::NeedsOneReducer if finding.is_fault() => Some(Remedy::new(
            "add a step that merges the parts, or use one reducer",
            [JobChange::option("-numReduceTasks", 1)],
        )),
        Rule::PythonImportPath => Some(Remedy::new(
            "let Python look in the task's folder",
            [JobChange::Export {
                assignment: "PYTHONPATH=.".to_owned(),
            }],
        )),
        _ => None,
    })
}

pub fn without_combiner() -> Remedy {
    let purpose = "make its output look like its input and combine the same way again (a sum and \
                   a count, not a mean); or, if the reducer can do all the work";
    let option = "-combiner".to_owned();
    Remedy::new(purpose, [JobChange::Drop { option }])
}

/// A secondary sort that hands the reducer the same lines as before, in the order of `sort`.
fn sort_whole_lines(loaded: &LoadedChain) -> Result<Option<Remedy>> {
    let config = &loaded.config;
    let separator = config.text(MAP_SEPARATOR, "\t")?;
    let has_own_order = config.user_origin(keys::COMPARATOR_OPTIONS).is_some();
    let has_own_protocol = config.user_origin("stream.reduce.input").is_some();
    let words = loaded.invocation.own_words();
    let has_option = |option: &str| words.iter().any(|word| word == option);
    if has_own_order
        || has_own_protocol
        || has_option("-io")
        || has_option("-combiner")
        || separator != config.text(REDUCE_SEPARATOR, "\t")?
    {
        return Ok(None);
    }
    // Without keyonlytext, a line that is all key would reach the reducer with one more tab.
    let mut changes = vec![
        JobChange::set(KEY_FIELDS, ALL_FIELDS),
        JobChange::set("stream.reduce.input", "keyonlytext"),
    ];
    let names_fields = config.user_origin(keys::PARTITIONER_OPTIONS).is_some()
        || config.user_origin(keys::PARTITION_FIELDS).is_some();
    if !(names_fields && has_option("-partitioner")) {
        let fields = config.number(KEY_FIELDS)?.unwrap_or(1);
        changes.extend(partition_by(config, fields, &separator)?);
    }
    let purpose = "sort the values in the reducer; or have whole lines sorted as text, as a \
                   shell's sort does (10 comes before 9)";
    Ok(Some(Remedy::new(purpose, changes)))
}

/// The changes that make so many leading fields of the key pick its reducer.
pub fn partition_by(config: &Config, fields: usize, separator: &str) -> Result<Vec<JobChange>> {
    let mut changes = Vec::new();
    if config.text(keys::KEY_FIELD_SEPARATOR, "\t")? != separator {
        changes.push(JobChange::set(keys::KEY_FIELD_SEPARATOR, separator));
    }
    // This older setting outranks the partitioner's options.
    if config.user_origin(keys::PARTITION_FIELDS).is_some() {
        changes.push(JobChange::set(keys::PARTITION_FIELDS, fields));
    } else {
        changes.push(JobChange::set(
            keys::PARTITIONER_OPTIONS,
            format!("-k1,{fields}"),
        ));
    }
    changes.push(JobChange::option("-partitioner", FIELD_PARTITIONER));
    Ok(changes)
}
