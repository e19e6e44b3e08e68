//! The names of the settings that several parts read.

macro_rules! keys {
    ($($constant:ident = $name:literal,)*) => {
        $(pub const $constant: &str = $name;)*
        pub const ALL: &[&str] = &[$($name),*];
    };
}

keys! {
    DEFAULT_FS = "fs.defaultFS",
    LOCAL_BLOCK_SIZE = "fs.local.block.size",
    DFS_BLOCK_SIZE = "dfs.blocksize",
    FRAMEWORK = "mapreduce.framework.name",
    TRACKER = "mapreduce.jobtracker.address",
    JOB_NAME = "mapreduce.job.name",
    JOB_JAR = "mapreduce.job.jar",
    QUEUE = "mapreduce.job.queuename",
    MAPS = "mapreduce.job.maps",
    MOST_MAPS = "mapreduce.job.max.map",
    REDUCES = "mapreduce.job.reduces",
    MOST_COUNTERS = "mapreduce.job.counters.max",
    TIMEOUT = "mapreduce.task.timeout",
    MAP_ATTEMPTS = "mapreduce.map.maxattempts",
    REDUCE_ATTEMPTS = "mapreduce.reduce.maxattempts",
    CACHE_FILES = "mapreduce.job.cache.files",
    CACHE_ARCHIVES = "mapreduce.job.cache.archives",
    INPUT_DIR = "mapreduce.input.fileinputformat.inputdir",
    RECURSIVE = "mapreduce.input.fileinputformat.input.dir.recursive",
    IGNORE_SUBDIRS = "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs",
    MIN_SIZE = "mapreduce.input.fileinputformat.split.minsize",
    MAX_SIZE = "mapreduce.input.fileinputformat.split.maxsize",
    MIN_PER_NODE = "mapreduce.input.fileinputformat.split.minsize.per.node",
    MIN_PER_RACK = "mapreduce.input.fileinputformat.split.minsize.per.rack",
    LINES_PER_MAP = "mapreduce.input.lineinputformat.linespermap",
    LINE_LIMIT = "mapreduce.input.linerecordreader.line.maxlength",
    DELIMITER = "textinputformat.record.delimiter",
    KEY_VALUE_SEPARATOR = "mapreduce.input.keyvaluelinerecordreader.key.value.separator",
    OUTPUT_DIR = "mapreduce.output.fileoutputformat.outputdir",
    OUTPUT_BASENAME = "mapreduce.output.basename",
    OUTPUT_SEPARATOR = "mapreduce.output.textoutputformat.separator",
    COMPRESS = "mapreduce.output.fileoutputformat.compress",
    CODEC = "mapreduce.output.fileoutputformat.compress.codec",
    COMPRESS_TYPE = "mapreduce.output.fileoutputformat.compress.type",
    MARK_SUCCESS = "mapreduce.fileoutputcommitter.marksuccessfuljobs",
    COMPARATOR = "mapreduce.job.output.key.comparator.class",
    COMPARATOR_OPTIONS = "mapreduce.partition.keycomparator.options",
    PARTITIONER_OPTIONS = "mapreduce.partition.keypartitioner.options",
    PARTITION_FIELDS = "num.key.fields.for.partition",
    KEY_FIELD_SEPARATOR = "mapreduce.map.output.key.field.separator",
    MAP_KEY_CLASS = "mapreduce.map.output.key.class",
    MAP_VALUE_CLASS = "mapreduce.map.output.value.class",
    KEY_CLASS = "mapreduce.job.output.key.class",
    VALUE_CLASS = "mapreduce.job.output.value.class",
}

/// Holds the job's command line in `job.xml`, the only stored file that may hold secrets. Tasks never see it.
pub const INVOCATION: &str = "mr.job.invocation";
