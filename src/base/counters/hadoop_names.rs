//! Hadoop has two names for each of its own counters. Scripts ask for the one in Java, such as
//! `MAP_INPUT_RECORDS`, and its log shows the other, such as "Map input records".

use super::names::{self, FRAMEWORK};

/// One of Hadoop's groups of counters.
pub(super) struct CounterGroup {
    /// The name in the log.
    pub shown: &'static str,
    /// The Java enum, and what earlier releases called it.
    classes: &'static [&'static str],
    /// Each constant of the enum, with its name in the log.
    counters: &'static [(&'static str, &'static str)],
}

static GROUPS: [CounterGroup; 5] = [
    CounterGroup {
        shown: FRAMEWORK,
        classes: &[
            "org.apache.hadoop.mapreduce.TaskCounter",
            "org.apache.hadoop.mapred.Task$Counter",
        ],
        counters: &[
            ("MAP_INPUT_RECORDS", names::MAP_INPUT),
            ("MAP_OUTPUT_RECORDS", names::MAP_OUTPUT),
            ("MAP_OUTPUT_BYTES", names::MAP_OUTPUT_BYTES),
            ("MAP_OUTPUT_MATERIALIZED_BYTES", names::MATERIALIZED),
            ("MAP_SKIPPED_RECORDS", "Map skipped records"),
            ("COMBINE_INPUT_RECORDS", names::COMBINE_INPUT),
            ("COMBINE_OUTPUT_RECORDS", names::COMBINE_OUTPUT),
            ("REDUCE_INPUT_GROUPS", names::REDUCE_GROUPS),
            ("REDUCE_SHUFFLE_BYTES", names::SHUFFLE_BYTES),
            ("REDUCE_INPUT_RECORDS", names::REDUCE_INPUT),
            ("REDUCE_OUTPUT_RECORDS", names::REDUCE_OUTPUT),
            ("REDUCE_SKIPPED_RECORDS", "Reduce skipped records"),
            ("REDUCE_SKIPPED_GROUPS", "Reduce skipped groups"),
            ("SPLIT_RAW_BYTES", names::SPLIT_BYTES),
            ("SPILLED_RECORDS", names::SPILLED),
            ("SHUFFLED_MAPS", "Shuffled Maps "),
            ("FAILED_SHUFFLE", "Failed Shuffles"),
            ("MERGED_MAP_OUTPUTS", "Merged Map outputs"),
            ("GC_TIME_MILLIS", "GC time elapsed (ms)"),
            ("COMMITTED_HEAP_BYTES", "Total committed heap usage (bytes)"),
            ("CPU_MILLISECONDS", "CPU time spent (ms)"),
            ("PHYSICAL_MEMORY_BYTES", "Physical memory (bytes) snapshot"),
            ("VIRTUAL_MEMORY_BYTES", "Virtual memory (bytes) snapshot"),
            (
                "MAP_PHYSICAL_MEMORY_BYTES_MAX",
                "Peak Map Physical memory (bytes)",
            ),
            (
                "MAP_VIRTUAL_MEMORY_BYTES_MAX",
                "Peak Map Virtual memory (bytes)",
            ),
            (
                "REDUCE_PHYSICAL_MEMORY_BYTES_MAX",
                "Peak Reduce Physical memory (bytes)",
            ),
            (
                "REDUCE_VIRTUAL_MEMORY_BYTES_MAX",
                "Peak Reduce Virtual memory (bytes)",
            ),
        ],
    },
    CounterGroup {
        shown: names::JOB_GROUP,
        classes: &[
            "org.apache.hadoop.mapreduce.JobCounter",
            "org.apache.hadoop.mapred.JobInProgress$Counter",
        ],
        counters: &[
            ("NUM_FAILED_MAPS", "Failed map tasks"),
            ("NUM_FAILED_REDUCES", "Failed reduce tasks"),
            ("NUM_KILLED_MAPS", "Killed map tasks"),
            ("NUM_KILLED_REDUCES", "Killed reduce tasks"),
            ("TOTAL_LAUNCHED_MAPS", "Launched map tasks"),
            ("TOTAL_LAUNCHED_REDUCES", "Launched reduce tasks"),
            ("OTHER_LOCAL_MAPS", "Other local map tasks"),
            ("DATA_LOCAL_MAPS", "Data-local map tasks"),
            ("RACK_LOCAL_MAPS", "Rack-local map tasks"),
            (
                "SLOTS_MILLIS_MAPS",
                "Total time spent by all maps in occupied slots (ms)",
            ),
            (
                "SLOTS_MILLIS_REDUCES",
                "Total time spent by all reduces in occupied slots (ms)",
            ),
            ("MILLIS_MAPS", "Total time spent by all map tasks (ms)"),
            (
                "MILLIS_REDUCES",
                "Total time spent by all reduce tasks (ms)",
            ),
            (
                "MB_MILLIS_MAPS",
                "Total megabyte-milliseconds taken by all map tasks",
            ),
            (
                "MB_MILLIS_REDUCES",
                "Total megabyte-milliseconds taken by all reduce tasks",
            ),
            (
                "VCORES_MILLIS_MAPS",
                "Total vcore-milliseconds taken by all map tasks",
            ),
            (
                "VCORES_MILLIS_REDUCES",
                "Total vcore-milliseconds taken by all reduce tasks",
            ),
            (
                "FALLOW_SLOTS_MILLIS_MAPS",
                "Total time spent by all maps waiting after reserving slots (ms)",
            ),
            (
                "FALLOW_SLOTS_MILLIS_REDUCES",
                "Total time spent by all reduces waiting after reserving slots (ms)",
            ),
            ("TASKS_REQ_PREEMPT", "Tasks that have been asked to preempt"),
            ("CHECKPOINTS", "Number of checkpoints reported"),
            ("CHECKPOINT_BYTES", "Total amount of bytes in checkpoints"),
            ("CHECKPOINT_TIME", "Total time spent checkpointing (ms)"),
        ],
    },
    CounterGroup {
        shown: names::FILE_SYSTEM_GROUP,
        classes: &[
            "org.apache.hadoop.mapreduce.FileSystemCounter",
            "FileSystemCounters",
        ],
        counters: &[
            ("BYTES_READ", "Number of bytes read"),
            ("BYTES_WRITTEN", "Number of bytes written"),
            ("READ_OPS", "Number of read operations"),
            ("LARGE_READ_OPS", "Number of large read operations"),
            ("WRITE_OPS", "Number of write operations"),
            ("BYTES_READ_EC", "Number of bytes read erasure-coded"),
        ],
    },
    CounterGroup {
        shown: names::INPUT_GROUP,
        classes: &["org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter"],
        counters: &[("BYTES_READ", "Bytes Read")],
    },
    CounterGroup {
        shown: names::OUTPUT_GROUP,
        classes: &["org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter"],
        counters: &[("BYTES_WRITTEN", "Bytes Written")],
    },
];

impl CounterGroup {
    /// Finds a group by any of its names. `Shuffle Errors` and a job's own groups have only one
    /// name, and are not listed.
    pub fn named(name: &str) -> Option<&'static Self> {
        GROUPS
            .iter()
            .find(|group| group.shown == name || group.classes.contains(&name))
    }

    /// The log's name for a constant of the enum.
    pub fn shown_name(&self, constant: &str) -> Option<String> {
        if self.shown != names::FILE_SYSTEM_GROUP {
            return self.look_up(constant).map(str::to_owned);
        }
        // These are kept for each file system, as in HDFS_BYTES_READ.
        let (scheme, constant) = constant.split_once('_')?;
        Some(format!(
            "{}: {}",
            scheme.to_uppercase(),
            self.look_up(constant)?
        ))
    }

    /// The name of the Java enum.
    pub fn class(&self) -> &'static str {
        self.classes[0]
    }

    /// The constant of the enum for a name in the log.
    pub fn constant(&self, shown_name: &str) -> Option<&'static str> {
        let (constant, _) = self
            .counters
            .iter()
            .find(|(_, shown)| *shown == shown_name)?;
        Some(constant)
    }

    fn look_up(&self, constant: &str) -> Option<&'static str> {
        let (_, shown) = self.counters.iter().find(|(known, _)| *known == constant)?;
        Some(shown)
    }
}
