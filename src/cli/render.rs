//! Counters and job records as text and JSON, in the forms that several verbs print.

use serde_json::{Value, json};

use crate::base::counters::{Counters, FRAMEWORK, names};
use crate::base::text::show_path;
use crate::base::units::{self, count, grouped};
use crate::engine::history::JobRecord;

/// The framework's counters that a summary shows.
const HEADLINE: [&str; 4] = [
    names::MAP_INPUT,
    names::MAP_OUTPUT,
    names::REDUCE_GROUPS,
    names::REDUCE_OUTPUT,
];

/// Counters as aligned lines under their groups: `all` of them, or the headline and the user's.
pub fn counter_lines(counters: &Counters, all: bool) -> Vec<String> {
    let mut lines = Vec::new();
    // The headline counters stand under no heading.
    let mut last_group = if all { "" } else { FRAMEWORK };
    for (group, name, value) in counters.iter() {
        let is_headline = group == FRAMEWORK && HEADLINE.contains(&name);
        if !(all || is_headline || Counters::is_users(group)) {
            continue;
        }
        if group != last_group {
            lines.push(format!("  {group}"));
            last_group = group;
        }
        let indent = if all || group != FRAMEWORK { "  " } else { "" };
        let label = format!("{indent}{name}");
        lines.push(format!("  {label:<32} {:>15}", grouped(value)));
    }
    lines
}

/// One line about a job that has succeeded. Only the last job of a chain has a lasting output.
pub fn job_summary(record: &JobRecord, is_last: bool) -> String {
    let id = record.id;
    let time = units::duration(record.seconds().unwrap_or_default());
    // We do not know the output or the tasks of a jar that was submitted.
    if record.output.as_os_str().is_empty() {
        return format!("{id} in {time}");
    }
    let maps = count(record.maps as u64, "map");
    let reducers = count(record.reducers as u64, "reducer");
    let counters = &record.statistics.counters;
    let written = units::size(counters.get(names::OUTPUT_GROUP, "Bytes Written") as u64);
    let place = if is_last {
        show_path(&record.output)
    } else {
        "the next job".to_owned()
    };
    format!("{id} in {time}, {maps}, {reducers}, {written} to {place}")
}

pub fn job_document(record: &JobRecord) -> Value {
    let mut document = json!({
        "job": record.id,
        "name": record.name,
        "state": record.state,
        "maps": record.maps,
        "reducers": record.reducers,
        "output": record.output.to_string_lossy(),
        "seconds": record.seconds(),
        "counters": record.statistics.counters,
        "warnings": record.warnings,
        "kept_files": record.kept_files,
        "cluster": record.cluster,
    });
    if let Some(driver) = &record.driver {
        document["driver"] = json!(driver);
    }
    if let Some(error) = &record.error {
        document["error"] = json!(error);
    }
    document
}
