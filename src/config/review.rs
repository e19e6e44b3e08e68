//! Looks over the user's settings for those that `mr` cannot honour, and for slips of the keyboard.

use super::{Config, keys, names};
use crate::error::{Result, show};

/// Settings that would change the result, with the values that change nothing.
const LACKING: &[(&str, &[&str])] = &[
    ("mapreduce.job.map.class", &[]),
    ("mapreduce.job.combine.class", &[]),
    ("mapreduce.job.reduce.class", &[]),
    ("mapreduce.job.inputformat.class", &["org.apache.hadoop.mapreduce.lib.input.TextInputFormat"]),
    ("mapreduce.job.outputformat.class", &["org.apache.hadoop.mapreduce.lib.output.TextOutputFormat"]),
    ("mapreduce.job.partitioner.class", &["org.apache.hadoop.mapreduce.lib.partition.HashPartitioner"]),
    ("mapreduce.job.output.group.comparator.class", &[]),
    ("mapreduce.job.combiner.group.comparator.class", &[]),
    ("mapreduce.input.pathFilter.class", &[]),
    ("mapreduce.map.failures.maxpercent", &["0"]),
    ("mapreduce.reduce.failures.maxpercent", &["0"]),
    ("mapreduce.map.skip.maxrecords", &["0"]),
    ("mapreduce.reduce.skip.maxgroups", &["0"]),
    ("mapred.output.committer.class", &["org.apache.hadoop.mapred.FileOutputCommitter"]),
    ("stream.io.identifier.resolver.class", &[]),
];

/// Settings that one part reads by name, and common ones of the cluster's, which are accepted quietly.
const OTHERS: &str = "dfs.replication io.compression.codecs io.file.buffer.size mapred.child.env mapred.child.java.opts
    mapred.combiner.class mapred.input.format.class mapred.mapper.class mapred.output.format.class
    mapred.partitioner.class mapred.queue.names mapred.reducer.class mapreduce.job.cache.local.files
    mapreduce.job.reduce.slowstart.completedmaps mapreduce.job.tags mapreduce.job.jvm.numtasks
    mapreduce.local.map.tasks.maximum mapreduce.local.reduce.tasks.maximum mapreduce.map.cpu.vcores mapreduce.map.env
    mapreduce.map.java.opts mapreduce.map.log.level mapreduce.map.sort.spill.percent mapreduce.reduce.cpu.vcores
    mapreduce.reduce.env mapreduce.reduce.java.opts mapreduce.reduce.log.level mapreduce.terasort.final.sync
    mapreduce.terasort.num.partitions mapreduce.terasort.partitions.sample mapreduce.terasort.simplepartitioner
    mapreduce.terasort.use.terascheduler stream.jobconf.truncate.limit stream.map.input
    stream.map.input.field.separator stream.map.input.ignoreKey stream.map.output stream.map.output.field.separator
    stream.non.zero.exit.is.failure stream.num.map.output.key.fields stream.num.reduce.output.key.fields
    stream.reduce.input stream.reduce.input.field.separator stream.reduce.output stream.reduce.output.field.separator
    stream.stderr.reporter.prefix yarn.scheduler.maximum-allocation-mb yarn.scheduler.minimum-allocation-mb";

/// The candidate within a slip or two of `word`.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_ascii_lowercase();
    let allowed = (word.len() / 4).clamp(1, 2) + usize::from(word.len() > 24);
    let close = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed);
    let distances = close.map(|candidate| (strsim::osa_distance(&word, &candidate.to_ascii_lowercase()), candidate));
    distances.min().filter(|(distance, _)| *distance <= allowed).map(|(_, candidate)| candidate)
}

/// Fails on a setting that would change the result, and that `mr` does not have.
pub fn refuse_lacking(config: &Config) -> Result<()> {
    for (name, harmless) in LACKING {
        if config.get(name)?.is_some_and(|value| !harmless.contains(&value.trim())) {
            let advice = "leave it out, or run the job on Hadoop";
            return Err(config.wrong(name, "would change the result, and mr does not have it").advise(advice));
        }
    }
    Ok(())
}

pub fn warn_of_slips(config: &Config) {
    let renamed = names::RENAMED.iter().flat_map(|(old, new)| [*old, *new]);
    let known = keys::ALL.iter().copied().chain(renamed).chain(LACKING.iter().map(|(name, _)| *name));
    let known = known.chain(OTHERS.split_ascii_whitespace());
    for (name, _) in config.entries().filter(|(name, _)| config.user_origin(name).is_some()) {
        if known.clone().any(|known| known == name) {
            continue;
        }
        // People also mix the prefixes of the two generations.
        let mixed = [name.replacen("mapreduce.", "mapred.", 1), name.replacen("mapred.", "mapreduce.", 1)];
        let meant =
            nearest(name, known.clone()).or_else(|| known.clone().find(|known| mixed.iter().any(|m| m == known)));
        if let Some(meant) = meant {
            let message = format!("Hadoop has no setting {}; did you mean {}?", show(name), names::current(meant));
            config.events().warn_each("misspelt-setting", message);
        }
    }
}
