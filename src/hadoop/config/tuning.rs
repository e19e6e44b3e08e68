//! Says so when a setting tunes a part of Hadoop's shuffle that `mr` does not have.
//!
//! Such a setting cannot change the output. But a lesson changes it to watch the counters move,
//! and here they would stand still.

use super::settings::Config;
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::way_in::OptionStep;

/// The settings of Hadoop's sort and merge buffers, each with its default.
const BUFFER_SETTINGS: [(&str, f64); 9] = [
    ("mapreduce.task.io.sort.mb", 100.0),
    ("mapreduce.task.io.sort.factor", 10.0),
    ("mapreduce.map.sort.spill.percent", 0.8),
    ("mapreduce.map.combine.minspills", 3.0),
    ("mapreduce.reduce.merge.inmem.threshold", 1000.0),
    ("mapreduce.reduce.shuffle.merge.percent", 0.66),
    ("mapreduce.reduce.shuffle.input.buffer.percent", 0.7),
    ("mapreduce.reduce.shuffle.memory.limit.percent", 0.25),
    ("mapreduce.reduce.input.buffer.percent", 0.0),
];

const COMPRESS_MAP_OUTPUT: &str = "mapreduce.map.output.compress";

/// Goes by the values and not by their origin, since a Java driver submits every default too.
pub fn warn_of_idle_tuning(config: &Config, reporter: &Reporter) -> Result<()> {
    let mut changed = Vec::new();
    for (name, default) in BUFFER_SETTINGS {
        if let Some(value) = config.get(name)?
            && value.trim().parse() != Ok(default)
        {
            changed.push(name);
        }
    }
    if !changed.is_empty() {
        reporter.warn_each(Rule::IgnoredSetting, no_spill_message(&changed));
    }
    if config.flag(COMPRESS_MAP_OUTPUT, false)? {
        let message = format!(
            "{COMPRESS_MAP_OUTPUT} shrinks nothing here, since no map's output crosses a network"
        );
        reporter.warn_each(Rule::IgnoredSetting, message);
    }
    Ok(())
}

fn no_spill_message(names: &[&str]) -> String {
    let verb = if names.len() == 1 { "causes" } else { "cause" };
    let step = String::from(OptionStep {
        action: "to see spills, add",
        option: "memory",
        rest: " 1M",
        otherwise: "run the job on Hadoop",
    });
    format!(
        "{} {verb} no spill or merge here: mr spills only what does not fit in its one memory \
         budget; {step}",
        names.join(" and ")
    )
}
