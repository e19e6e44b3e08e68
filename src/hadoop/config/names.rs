//! Hadoop's old and new setting names, and the defaults that tasks can see.

use std::collections::BTreeMap;
use std::sync::LazyLock;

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

/// The current name for each old one.
pub static RENAMED: LazyLock<BTreeMap<&str, &str>> = LazyLock::new(|| {
    let rows = include_str!("renamed.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    rows.filter_map(|row| row.split_once(' ')).collect()
});

/// A setting's current name.
pub fn current(name: &str) -> &str {
    let name = name.trim();
    RENAMED.get(name).copied().unwrap_or(name)
}

pub fn old_name(name: &str) -> Option<&'static str> {
    RENAMED
        .iter()
        .find(|(_, new)| **new == name)
        .map(|(old, _)| *old)
}
