//! The names of Hadoop's own counters and of their groups, as its log shows them.

pub const FRAMEWORK: &str = "Map-Reduce Framework";
pub const INPUT_GROUP: &str = "File Input Format Counters";
pub const OUTPUT_GROUP: &str = "File Output Format Counters";
pub const JOB_GROUP: &str = "Job Counters";
pub const FILE_SYSTEM_GROUP: &str = "File System Counters";
pub const SHUFFLE_ERRORS_GROUP: &str = "Shuffle Errors";

pub const MAP_INPUT: &str = "Map input records";
pub const MAP_OUTPUT: &str = "Map output records";
pub const MAP_OUTPUT_BYTES: &str = "Map output bytes";
pub const MATERIALIZED: &str = "Map output materialized bytes";
pub const SPLIT_BYTES: &str = "Input split bytes";
pub const COMBINE_INPUT: &str = "Combine input records";
pub const COMBINE_OUTPUT: &str = "Combine output records";
pub const REDUCE_GROUPS: &str = "Reduce input groups";
pub const SHUFFLE_BYTES: &str = "Reduce shuffle bytes";
pub const REDUCE_INPUT: &str = "Reduce input records";
pub const REDUCE_OUTPUT: &str = "Reduce output records";
pub const SPILLED: &str = "Spilled Records";

/// The counters of the group [`FRAMEWORK`], in the order of Hadoop's log.
pub const ALL: [&str; 12] = [
    MAP_INPUT,
    MAP_OUTPUT,
    MAP_OUTPUT_BYTES,
    MATERIALIZED,
    SPLIT_BYTES,
    COMBINE_INPUT,
    COMBINE_OUTPUT,
    REDUCE_GROUPS,
    SHUFFLE_BYTES,
    REDUCE_INPUT,
    REDUCE_OUTPUT,
    SPILLED,
];
