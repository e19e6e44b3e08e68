//! Hadoop's old and new setting names, and the defaults that tasks can see.

use super::keys::*;

pub const DEFAULTS: &[(&str, &str)] = &[
    (DEFAULT_FS, "file:///"),
    (FRAMEWORK, "local"),
    (QUEUE, "default"),
    (REDUCES, "1"),
    (COMPRESS, "false"),
    (CODEC, "org.apache.hadoop.io.compress.DefaultCodec"),
    (COMPRESS_TYPE, "RECORD"),
    ("hadoop.tmp.dir", "/tmp/hadoop-${user.name}"),
    ("mapreduce.task.io.sort.mb", "100"),
    ("mapreduce.task.io.sort.factor", "10"),
];

/// Old name, new name.
pub const RENAMED: &[(&str, &str)] = &[
    ("fs.default.name", DEFAULT_FS),
    ("dfs.block.size", DFS_BLOCK_SIZE),
    ("io.sort.mb", "mapreduce.task.io.sort.mb"),
    ("io.sort.factor", "mapreduce.task.io.sort.factor"),
    ("key.value.separator.in.input.line", KEY_VALUE_SEPARATOR),
    ("map.input.file", "mapreduce.map.input.file"),
    ("map.input.start", "mapreduce.map.input.start"),
    ("map.input.length", "mapreduce.map.input.length"),
    ("map.output.key.field.separator", KEY_FIELD_SEPARATOR),
    ("map.output.key.value.fields.spec", "mapreduce.fieldsel.map.output.key.value.fields.spec"),
    ("reduce.output.key.value.fields.spec", "mapreduce.fieldsel.reduce.output.key.value.fields.spec"),
    ("mapred.data.field.separator", "mapreduce.fieldsel.data.field.separator"),
    ("mapred.cache.archives", CACHE_ARCHIVES),
    ("mapred.cache.files", CACHE_FILES),
    ("mapred.compress.map.output", "mapreduce.map.output.compress"),
    ("mapred.input.dir", INPUT_DIR),
    ("mapred.input.dir.recursive", RECURSIVE),
    ("mapred.input.pathFilter.class", "mapreduce.input.pathFilter.class"),
    ("mapred.jar", JOB_JAR),
    ("mapred.job.id", "mapreduce.job.id"),
    ("mapred.job.map.memory.mb", "mapreduce.map.memory.mb"),
    ("mapred.job.reduce.memory.mb", "mapreduce.reduce.memory.mb"),
    ("mapred.job.name", JOB_NAME),
    ("mapred.job.priority", "mapreduce.job.priority"),
    ("mapred.job.queue.name", QUEUE),
    ("mapred.job.tracker", TRACKER),
    ("mapred.line.input.format.linespermap", LINES_PER_MAP),
    ("mapred.linerecordreader.maxlength", LINE_LIMIT),
    ("mapred.map.max.attempts", MAP_ATTEMPTS),
    ("mapred.reduce.max.attempts", REDUCE_ATTEMPTS),
    ("mapred.map.output.compression.codec", "mapreduce.map.output.compress.codec"),
    ("mapred.map.tasks", MAPS),
    ("mapred.reduce.tasks", REDUCES),
    ("mapred.map.tasks.speculative.execution", "mapreduce.map.speculative"),
    ("mapred.reduce.tasks.speculative.execution", "mapreduce.reduce.speculative"),
    ("mapred.mapoutput.key.class", MAP_KEY_CLASS),
    ("mapred.mapoutput.value.class", MAP_VALUE_CLASS),
    ("mapred.mapper.regex", "mapreduce.mapper.regex"),
    ("mapred.mapper.regex.group", "mapreduce.mapper.regexmapper..group"),
    ("mapred.max.map.failures.percent", "mapreduce.map.failures.maxpercent"),
    ("mapred.max.reduce.failures.percent", "mapreduce.reduce.failures.maxpercent"),
    ("mapred.max.split.size", MAX_SIZE),
    ("mapred.min.split.size", MIN_SIZE),
    ("mapred.min.split.size.per.node", MIN_PER_NODE),
    ("mapred.min.split.size.per.rack", MIN_PER_RACK),
    ("mapred.output.compress", COMPRESS),
    ("mapred.output.compression.codec", CODEC),
    ("mapred.output.compression.type", COMPRESS_TYPE),
    ("mapred.output.dir", OUTPUT_DIR),
    ("mapred.output.key.class", KEY_CLASS),
    ("mapred.output.value.class", VALUE_CLASS),
    ("mapred.output.key.comparator.class", COMPARATOR),
    ("mapred.output.value.groupfn.class", "mapreduce.job.output.group.comparator.class"),
    ("mapred.skip.map.max.skip.records", "mapreduce.map.skip.maxrecords"),
    ("mapred.skip.reduce.max.skip.groups", "mapreduce.reduce.skip.maxgroups"),
    ("mapred.task.id", "mapreduce.task.attempt.id"),
    ("mapred.task.is.map", "mapreduce.task.ismap"),
    ("mapred.task.partition", "mapreduce.task.partition"),
    ("mapred.task.timeout", TIMEOUT),
    ("mapred.text.key.comparator.options", COMPARATOR_OPTIONS),
    ("mapred.text.key.partitioner.options", PARTITIONER_OPTIONS),
    ("mapred.textoutputformat.separator", OUTPUT_SEPARATOR),
    ("mapred.tip.id", "mapreduce.task.id"),
    ("mapred.work.output.dir", "mapreduce.task.output.dir"),
    ("mapred.working.dir", "mapreduce.job.working.dir"),
    ("mapreduce.combine.class", "mapreduce.job.combine.class"),
    ("mapreduce.inputformat.class", "mapreduce.job.inputformat.class"),
    ("mapreduce.job.counters.limit", MOST_COUNTERS),
    ("mapreduce.outputformat.class", "mapreduce.job.outputformat.class"),
    ("mapreduce.partitioner.class", "mapreduce.job.partitioner.class"),
];

/// A setting's current name.
pub fn current(name: &str) -> &str {
    let name = name.trim();
    RENAMED.iter().find(|(old, _)| *old == name).map_or(name, |(_, new)| new)
}

pub fn old_name(name: &str) -> Option<&'static str> {
    RENAMED.iter().find(|(_, new)| *new == name).map(|(old, _)| *old)
}
