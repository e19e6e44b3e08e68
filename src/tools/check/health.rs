//! What the job's own run shows without any experiment: stray lines, skew, silence, memory and counters.

use std::collections::HashMap;

use super::baseline::Baseline;
use super::compare::Lines;
use super::lab::{Lab, records};
use crate::base::counters::HADOOPS_OWN_COUNTERS;
use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::id::Phase;
use crate::base::rule::Rule;
use crate::base::text::quote;
use crate::base::units;
use crate::base::units::{MIB, grouped};
use crate::hadoop::config::keys;
use crate::hadoop::record::RecordType;
use crate::hadoop::record::{Batch, Kind};

/// What a streaming task's JVM takes of its container.
const JVM_BYTES: u64 = 200 * MIB as u64;
const MIN_SKEWED_RECORDS: usize = 100;

fn looks_like_a_message(line: &[u8]) -> bool {
    let start = line.trim_ascii_start().strip_prefix(b"[").unwrap_or(line);
    [
        "DEBUG",
        "debug:",
        "TRACE ",
        "INFO:",
        "WARNING:",
        "Traceback ",
    ]
    .iter()
    .any(|word| start.starts_with(word.as_bytes()))
}

/// The lines of a command's output that have no value, and how many lines there are in all.
pub fn stray_lines(lab: &Lab, maps: &[Batch]) -> Option<(Lines, usize)> {
    if !lab.spec.mapper.prints_its_records()
        || lab.spec.map_output_type != RecordType::new(Kind::Text, Kind::Text)
    {
        return None;
    }
    let all = records(maps);
    let stray: Vec<_> = all
        .iter()
        .filter(|(key, value)| value.is_empty() || looks_like_a_message(key))
        .map(|(key, _)| key.to_vec())
        .collect();
    (!stray.is_empty()).then_some((Lines(stray), all.len()))
}

fn stray_output(lab: &Lab, baseline: &Baseline) -> Option<Finding> {
    let is_odd = |stray: &Lines, all: usize| {
        stray.0.len() * 5 <= all || stray.0.iter().any(|line| looks_like_a_message(line))
    };
    let found = |title: String, stray: Lines, all: usize| {
        Finding::new(
            Rule::StrayOutput,
            format!(
                "{} of the {} lines of {title} look like messages, not records",
                grouped(stray.0.len() as u64),
                grouped(all as u64)
            ),
        )
        .with([stray.shown()])
    };
    match stray_lines(lab, &baseline.maps) {
        Some((stray, all)) if is_odd(&stray, all) => {
            return Some(found(lab.title(Role::Mapper), stray, all));
        }
        Some((stray, all))
            if stray.0.len() == all
                && lab.reducers() > 0
                && stray.0.iter().all(|line| {
                    line.iter().any(|byte| b" ,".contains(byte)) && !line.contains(&b'\t')
                }) =>
        {
            return Some(
                Finding::new(
                    Rule::NoSeparator,
                    "no line of the mapper has a separator, so whole lines are keys, and gain a tab",
                )
                .with([stray.shown()]),
            );
        }
        _ => {}
    }
    if lab.reducers() == 0 || !lab.spec.reducer.prints_its_records() {
        return None;
    }
    let lines = &baseline.output.0;
    let stray = Lines(
        lines
            .iter()
            .filter(|line| line.ends_with(b"\t") || looks_like_a_message(line))
            .cloned()
            .collect(),
    );
    (!stray.0.is_empty() && is_odd(&stray, lines.len()))
        .then(|| found(lab.title(Role::Reducer), stray, lines.len()))
}

fn skew(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let (records, reducers) = (baseline.records(), lab.reducers());
    let is_thinned = lab.spec.combiner.is_some()
        || lab.spec.mapper.parallelism() == crate::mapreduce::task::Parallelism::Folding;
    let Some(shuffle) = lab
        .shuffle
        .as_ref()
        .filter(|_| reducers > 1 && !is_thinned && records.len() >= MIN_SKEWED_RECORDS)
    else {
        return Ok(None);
    };
    let partitions = Lab::partitioned(&records, |key| shuffle.partition_of(key))?;
    let Some((partition, heaviest)) = partitions.iter().max_by_key(|(_, records)| records.len())
    else {
        return Ok(None);
    };
    let share = |count: usize| 100 * count / records.len();
    if share(heaviest.len()) < (300 / reducers).clamp(10, 75) {
        return Ok(None);
    }
    let mut counts = HashMap::<_, usize>::new();
    heaviest
        .iter()
        .for_each(|record| *counts.entry(record.0).or_default() += 1);
    let (count, key) = counts
        .into_iter()
        .map(|(key, count)| (count, key))
        .max()
        .unwrap_or_default();
    let outlook = if 2 * count > heaviest.len() {
        "; more reducers will not help"
    } else {
        ""
    };
    let summary = format!(
        "reducer {partition} of {reducers} gets {}% of the records",
        share(heaviest.len())
    );
    Ok(Some(Finding::new(Rule::Skew, summary).with([format!(
        "the key {} alone has {}%{outlook}",
        quote(lab.spec.map_output_type.key.text(key)),
        share(count)
    )])))
}

pub fn review(lab: &Lab, baseline: &Baseline) -> Result<Vec<Finding>> {
    let (config, observed) = (&lab.run.job.config, &baseline.observed);
    let mut findings: Vec<_> = stray_output(lab, baseline)
        .into_iter()
        .chain(skew(lab, baseline)?)
        .collect();
    let timeout = config.number::<i64>(keys::TIMEOUT)?.unwrap_or(600_000) as f64 / 1000.0;
    for phase in Phase::BOTH {
        let name = phase.name();
        let silence = observed.child_usage[phase].longest_silence.as_secs_f64();
        let memory = observed.child_usage[phase].peak_memory;
        if timeout > 0.0 && silence > timeout / 2.0 {
            let summary = format!(
                "a {name} task was silent for {}, and the time-out is {}",
                units::duration(silence),
                units::duration(timeout)
            );
            findings.push(Finding::new(Rule::NearTimeout, summary));
        }
        let container = config
            .number::<i64>(&format!("mapreduce.{name}.memory.mb"))?
            .filter(|size| *size > 0)
            .unwrap_or(1024) as u64
            * MIB as u64;
        if memory > 0 && memory + JVM_BYTES.min(container / 4) > container {
            let summary = format!(
                "a {name} task's child held {}, in a container of {}",
                units::size(memory),
                units::size(container)
            );
            findings
                .push(Finding::new(Rule::ContainerMemory, summary).fault_if(memory > container));
        }
    }
    let (counters, most) = (
        observed.counters.user_count(),
        lab.run.job.limits.max_counters,
    );
    if counters + HADOOPS_OWN_COUNTERS > most {
        let summary = format!(
            "the job has {counters} counters beside Hadoop's own {HADOOPS_OWN_COUNTERS} or so, and a cluster allows {most}"
        );
        findings.push(Finding::new(Rule::TooManyCounters, summary).fault_if(counters > most));
    }
    Ok(findings)
}
