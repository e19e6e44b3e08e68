//! The names of the settings that several parts read.

pub const DEFAULT_FS: &str = "fs.defaultFS";
pub const LOCAL_BLOCK_SIZE: &str = "fs.local.block.size";
pub const DFS_BLOCK_SIZE: &str = "dfs.blocksize";
pub const MIN_BLOCK_SIZE: &str = "dfs.namenode.fs-limits.min-block-size";
pub const BYTES_PER_CHECKSUM: &str = "dfs.bytes-per-checksum";
pub const FRAMEWORK: &str = "mapreduce.framework.name";
pub const TRACKER: &str = "mapreduce.jobtracker.address";
pub const JOB_NAME: &str = "mapreduce.job.name";
pub const JOB_JAR: &str = "mapreduce.job.jar";
pub const QUEUE: &str = "mapreduce.job.queuename";
pub const MAPS: &str = "mapreduce.job.maps";
pub const MAX_MAPS: &str = "mapreduce.job.max.map";
pub const REDUCES: &str = "mapreduce.job.reduces";
pub const MAX_COUNTERS: &str = "mapreduce.job.counters.max";
pub const TIMEOUT: &str = "mapreduce.task.timeout";
pub const MAP_ATTEMPTS: &str = "mapreduce.map.maxattempts";
pub const REDUCE_ATTEMPTS: &str = "mapreduce.reduce.maxattempts";
pub const CACHE_FILES: &str = "mapreduce.job.cache.files";
pub const CACHE_ARCHIVES: &str = "mapreduce.job.cache.archives";
pub const INPUT_CODECS: &str = "io.compression.codecs";
pub const INPUT_DIR: &str = "mapreduce.input.fileinputformat.inputdir";
pub const RECURSIVE: &str = "mapreduce.input.fileinputformat.input.dir.recursive";
pub const IGNORE_SUBDIRS: &str =
    "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs";
pub const MIN_SIZE: &str = "mapreduce.input.fileinputformat.split.minsize";
pub const MAX_SIZE: &str = "mapreduce.input.fileinputformat.split.maxsize";
pub const MIN_PER_NODE: &str = "mapreduce.input.fileinputformat.split.minsize.per.node";
pub const MIN_PER_RACK: &str = "mapreduce.input.fileinputformat.split.minsize.per.rack";
pub const LINES_PER_MAP: &str = "mapreduce.input.lineinputformat.linespermap";
pub const LINE_LIMIT: &str = "mapreduce.input.linerecordreader.line.maxlength";
pub const DELIMITER: &str = "textinputformat.record.delimiter";
pub const KEY_VALUE_SEPARATOR: &str =
    "mapreduce.input.keyvaluelinerecordreader.key.value.separator";
pub const OUTPUT_DIR: &str = "mapreduce.output.fileoutputformat.outputdir";
pub const OUTPUT_BASENAME: &str = "mapreduce.output.basename";
pub const OUTPUT_SEPARATOR: &str = "mapreduce.output.textoutputformat.separator";
pub const COMPRESS: &str = "mapreduce.output.fileoutputformat.compress";
pub const CODEC: &str = "mapreduce.output.fileoutputformat.compress.codec";
pub const COMPRESS_TYPE: &str = "mapreduce.output.fileoutputformat.compress.type";
pub const MARK_SUCCESS: &str = "mapreduce.fileoutputcommitter.marksuccessfuljobs";
pub const COMPARATOR: &str = "mapreduce.job.output.key.comparator.class";
pub const COMPARATOR_OPTIONS: &str = "mapreduce.partition.keycomparator.options";
pub const PARTITIONER_OPTIONS: &str = "mapreduce.partition.keypartitioner.options";
pub const PARTITION_FIELDS: &str = "num.key.fields.for.partition";
pub const KEY_FIELD_SEPARATOR: &str = "mapreduce.map.output.key.field.separator";
pub const MAP_KEY_CLASS: &str = "mapreduce.map.output.key.class";
pub const MAP_VALUE_CLASS: &str = "mapreduce.map.output.value.class";
pub const KEY_CLASS: &str = "mapreduce.job.output.key.class";
pub const VALUE_CLASS: &str = "mapreduce.job.output.value.class";

/// Holds the job's command line in `job.xml`, the only stored file that may hold secrets. Tasks
/// never see it.
pub const INVOCATION: &str = "mr.job.invocation";
