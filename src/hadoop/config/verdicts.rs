//! What becomes of each setting that Hadoop's client and tasks read.
//!
//! The table uses current names; `renamed.txt` leads to them from the old ones. `prefix.*` is a
//! whole family, and a name that is spelt out outranks its family. Hadoop reads no other job
//! setting, so any other name is the user's own.

use JobCode::{Rust, Streaming};
use SettingVerdict::{Harmless, Refused, RefusedIn, Replaced, WorksInClient, WorksInTasks};

/// What a job's mapper and reducer are, which decides some verdicts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JobCode {
    Streaming,
    /// A built-in job, or one written on the library.
    Rust,
}

/// What `mr` does with a setting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SettingVerdict {
    /// It works. Hadoop reads it while the job is submitted.
    WorksInClient,
    /// It works. Hadoop reads it from `job.xml`, after the site files.
    WorksInTasks,
    /// Hadoop puts a value of its own in its place. The user's gets a warning.
    Replaced,
    /// It cannot change what a job writes, and is accepted quietly.
    Harmless,
    /// It would change the result, so it stops the job, unless it has one of these values.
    Refused { unless: &'static [&'static str] },
    /// The same, for one kind of job.
    RefusedIn {
        job: JobCode,
        unless: &'static [&'static str],
    },
}

/// Settings that share a verdict and its reason.
pub struct VerdictRow {
    pub verdict: SettingVerdict,
    pub why: &'static str,
    names: &'static str,
}

impl VerdictRow {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.names.split_ascii_whitespace()
    }
}

/// The first row that spells out this name.
pub fn find(name: &str) -> Option<&'static VerdictRow> {
    TABLE
        .iter()
        .find(|row| row.names().any(|listed| listed == name))
}

pub fn is_in_family(name: &str) -> bool {
    let mut prefixes = TABLE
        .iter()
        .flat_map(VerdictRow::names)
        .filter_map(|listed| listed.strip_suffix('*'));
    prefixes.any(|prefix| name.starts_with(prefix))
}

/// Whether the value that counts is the client's, which a site file's `final` does not hold against
/// `-D`.
pub fn is_settled_by_client(name: &str) -> bool {
    find(name).is_some_and(|row| row.verdict == WorksInClient)
}

const ALWAYS: SettingVerdict = Refused { unless: &[] };

pub const TABLE: &[VerdictRow] = &[
    // These work.
    VerdictRow {
        verdict: WorksInClient,
        why: "it says where the job runs, and whether it may",
        names: "fs.defaultFS mapreduce.framework.name mapreduce.jobtracker.address mapreduce.job.name mapreduce.job.jar
            mapreduce.job.queuename mapred.queue.names yarn.scheduler.capacity.root.queues mapreduce.job.max.map
            mapreduce.jobtracker.maxmapmemory.mb mapreduce.jobtracker.maxreducememory.mb
            yarn.scheduler.maximum-allocation-mb",
    },
    VerdictRow {
        verdict: WorksInClient,
        why: "it ships files",
        names: "tmpfiles tmparchives tmpjars mapreduce.job.cache.files mapreduce.job.cache.archives
            mapreduce.job.cache.sharedcache.files mapreduce.job.cache.sharedcache.archives
            mapreduce.job.cache.sharedcache.files.addtoclasspath",
    },
    VerdictRow {
        verdict: WorksInClient,
        why: "it chooses the input files and their splits",
        names: "mapreduce.input.fileinputformat.inputdir mapreduce.input.fileinputformat.input.dir.recursive
            mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs
            mapreduce.input.fileinputformat.split.minsize mapreduce.input.fileinputformat.split.maxsize
            mapreduce.input.fileinputformat.split.minsize.per.node mapreduce.input.fileinputformat.split.minsize.per.rack
            mapreduce.input.lineinputformat.linespermap mapreduce.job.maps fs.local.block.size dfs.blocksize",
    },
    VerdictRow {
        verdict: WorksInClient,
        why: "the job's program reads it",
        names: "stream.map.input stream.map.output stream.reduce.input stream.reduce.output mapreduce.sort.reducesperhost
            mapreduce.terasort.num.partitions mapreduce.terasort.partitions.sample mapreduce.terasort.simplepartitioner
            mapreduce.terasort.use.terascheduler",
    },
    VerdictRow {
        verdict: WorksInTasks,
        why: "it says how records are read",
        names: "textinputformat.record.delimiter mapreduce.input.linerecordreader.line.maxlength io.compression.codecs
            io.compress.passthrough.extension mapreduce.input.keyvaluelinerecordreader.key.value.separator
            stream.recordreader.class stream.recordreader.begin stream.recordreader.end stream.recordreader.slowmatch",
    },
    VerdictRow {
        verdict: WorksInTasks,
        why: "it says how records are partitioned and ordered",
        names: "mapreduce.job.reduces mapreduce.partition.keycomparator.options num.key.fields.for.partition
            mapreduce.partition.keypartitioner.options mapreduce.map.output.key.field.separator
            mapreduce.map.output.key.class mapreduce.map.output.value.class",
    },
    VerdictRow {
        verdict: WorksInTasks,
        why: "it says how records are written",
        names: "mapreduce.output.basename mapreduce.output.textoutputformat.separator
            mapreduce.output.fileoutputformat.compress mapreduce.output.fileoutputformat.compress.codec
            mapreduce.output.fileoutputformat.compress.type mapreduce.fileoutputcommitter.marksuccessfuljobs
            mapreduce.job.output.key.class mapreduce.job.output.value.class mapreduce.terasort.final.sync",
    },
    VerdictRow {
        verdict: WorksInTasks,
        why: "it says how a task runs",
        names: "mapreduce.task.timeout mapreduce.map.maxattempts mapreduce.reduce.maxattempts mapreduce.job.counters.max
            mapreduce.map.memory.mb mapreduce.reduce.memory.mb mapreduce.admin.user.env mapreduce.admin.user.env.*
            mapred.child.env mapred.child.env.* mapreduce.map.env mapreduce.map.env.*
            mapreduce.reduce.env mapreduce.reduce.env.*",
    },
    VerdictRow {
        verdict: WorksInTasks,
        why: "streaming or one of its library classes reads it",
        names: "stream.jobconf.truncate.limit stream.non.zero.exit.is.failure stream.stderr.reporter.prefix
            stream.map.input.ignoreKey stream.map.input.field.separator stream.map.output.field.separator
            stream.reduce.input.field.separator stream.reduce.output.field.separator stream.num.map.output.key.fields
            stream.num.reduce.output.key.fields mapreduce.fieldsel.data.field.separator
            mapreduce.fieldsel.map.output.key.value.fields.spec mapreduce.fieldsel.reduce.output.key.value.fields.spec
            mapreduce.mapper.regex mapreduce.mapper.regexmapper..group",
    },
    // These are refused.
    VerdictRow {
        verdict: RefusedIn { job: Rust, unless: &[] },
        why: "only a streaming job takes a class by this setting",
        names: "mapred.mapper.class mapred.combiner.class mapred.reducer.class mapred.partitioner.class
            mapred.input.format.class mapred.output.format.class mapreduce.job.output.key.comparator.class",
    },
    VerdictRow {
        verdict: RefusedIn { job: Streaming, unless: &[] },
        why: "streaming would look for relative paths there; write them in full instead",
        names: "mapreduce.job.working.dir",
    },
    VerdictRow {
        verdict: RefusedIn { job: Streaming, unless: &["false"] },
        why: "streaming is written on the old API",
        names: "mapred.mapper.new-api mapred.reducer.new-api",
    },
    VerdictRow {
        verdict: RefusedIn { job: Rust, unless: &["true"] },
        why: "this job follows the new API",
        names: "mapred.mapper.new-api mapred.reducer.new-api",
    },
    VerdictRow {
        verdict: RefusedIn { job: Streaming, unless: &["0"] },
        why: "the descriptors of aggregate are Java classes",
        names: "aggregator.descriptor.num",
    },
    VerdictRow {
        verdict: ALWAYS,
        why: "it names a Java class",
        names: "mapreduce.job.map.class mapreduce.job.combine.class mapreduce.job.reduce.class
            mapreduce.job.output.group.comparator.class mapreduce.job.combiner.group.comparator.class
            mapreduce.input.pathFilter.class",
    },
    VerdictRow {
        verdict: Refused { unless: &["org.apache.hadoop.mapreduce.lib.input.TextInputFormat"] },
        why: "the job's program chooses the input format",
        names: "mapreduce.job.inputformat.class",
    },
    VerdictRow {
        verdict: Refused { unless: &["org.apache.hadoop.mapreduce.lib.output.TextOutputFormat"] },
        why: "the job's program chooses the output format",
        names: "mapreduce.job.outputformat.class",
    },
    VerdictRow {
        verdict: Refused { unless: &["org.apache.hadoop.mapreduce.lib.partition.HashPartitioner"] },
        why: "the job's program chooses the partitioner",
        names: "mapreduce.job.partitioner.class",
    },
    VerdictRow {
        verdict: Refused {
            unless: &[
                "org.apache.hadoop.mapred.FileOutputCommitter",
                "org.apache.hadoop.mapred.DirectFileOutputCommitter",
                "org.apache.hadoop.mapreduce.lib.output.FileOutputCommitterFactory",
            ],
        },
        why: "another committer may leave other files",
        names: "mapred.output.committer.class mapreduce.outputcommitter.factory.class
            mapreduce.outputcommitter.factory.scheme.file mapreduce.outputcommitter.factory.scheme.hdfs",
    },
    VerdictRow {
        verdict: Refused {
            unless: &[
                "org.apache.hadoop.mapred.MapRunner",
                "org.apache.hadoop.streaming.PipeMapRunner",
                "org.apache.hadoop.streaming.io.IdentifierResolver",
                "org.apache.hadoop.util.QuickSort",
                "org.apache.hadoop.util.HeapSort",
                "org.apache.hadoop.mapred.MapTask$MapOutputBuffer",
                "org.apache.hadoop.mapred.nativetask.NativeMapOutputCollectorDelegator",
                "org.apache.hadoop.mapreduce.task.reduce.Shuffle",
            ],
        },
        why: "it puts a Java class in the place of a part of Hadoop",
        names: "mapred.map.runner.class stream.io.identifier.resolver.class map.sort.class
            mapreduce.job.map.output.collector.class mapreduce.job.reduce.shuffle.consumer.plugin.class",
    },
    VerdictRow {
        verdict: Refused { unless: &["0"] },
        why: "it lets a job succeed without some of its records",
        names: "mapreduce.map.failures.maxpercent mapreduce.reduce.failures.maxpercent mapreduce.map.skip.maxrecords
            mapreduce.reduce.skip.maxgroups",
    },
    // Hadoop overwrites these.
    VerdictRow {
        verdict: Replaced,
        why: "the job's own arguments name its output",
        names: "mapreduce.output.fileoutputformat.outputdir",
    },
    VerdictRow {
        verdict: Replaced,
        why: "streaming sets it from -cmdenv",
        names: "stream.addenvironment",
    },
    VerdictRow {
        verdict: Replaced,
        why: "streaming sets it from -io",
        names: "stream.map.input.writer.class stream.map.output.reader.class stream.reduce.input.writer.class
            stream.reduce.output.reader.class",
    },
    VerdictRow {
        verdict: Replaced,
        why: "teragen sets it from its first argument",
        names: "mapreduce.terasort.num-rows",
    },
    VerdictRow {
        verdict: Replaced,
        why: "Hadoop fills it in for each job or task",
        names: "mapreduce.job.id mapreduce.job.dir mapreduce.job.submithostname mapreduce.job.submithostaddress
            mapreduce.task.id mapreduce.task.attempt.id mapreduce.task.ismap mapreduce.task.partition
            mapreduce.task.output.dir mapreduce.map.input.file mapreduce.map.input.start mapreduce.map.input.length
            mapreduce.input.fileinputformat.numinputfiles mapreduce.job.cache.local.files
            mapreduce.job.cache.local.archives",
    },
    // These cannot change what a job writes.
    VerdictRow {
        verdict: Harmless,
        why: "it tunes buffers, spills and the shuffle",
        names: "mapreduce.task.io.sort.mb mapreduce.task.io.sort.factor mapreduce.map.sort.spill.percent
            mapreduce.map.combine.minspills mapreduce.map.output.compress mapreduce.map.output.compress.codec
            mapreduce.reduce.shuffle.* mapreduce.reduce.merge.* mapreduce.reduce.markreset.* mapreduce.shuffle.*
            mapreduce.reduce.input.buffer.percent mapreduce.reduce.memory.totalbytes mapreduce.ifile.*
            mapreduce.task.index.cache.limit.bytes mapreduce.task.local.output.class mapreduce.job.shuffle.*
            mapreduce.input.fileinputformat.list-status.num-threads mapreduce.job.input.file.* io.file.buffer.size
            stream.recordreader.maxrec stream.recordreader.lookahead stream.joindelay.milli seq.io.*",
    },
    VerdictRow {
        verdict: Harmless,
        why: "it changes the compressed bytes, and not what they decode to",
        names: "zlib.compress.level zlib.compress.strategy bzip2.compress.blocksize bzip2.compress.workfactor
            io.compression.codec.* io.seqfile.compress.blocksize",
    },
    VerdictRow {
        verdict: Harmless,
        why: "it says when and where tasks run",
        names: "mapreduce.map.speculative mapreduce.reduce.speculative mapreduce.job.speculative.*
            mapreduce.map.cpu.vcores mapreduce.reduce.cpu.vcores mapreduce.map.resource.* mapreduce.reduce.resource.*
            mapreduce.job.priority mapreduce.job.reduce.slowstart.completedmaps mapreduce.job.reducer.*
            mapreduce.job.running.* mapreduce.job.ubertask.* mapreduce.job.jvm.numtasks mapreduce.job.preemption
            mapreduce.local.map.tasks.maximum mapreduce.local.reduce.tasks.maximum mapreduce.job.reservation.id
            mapreduce.job.node-label-expression mapreduce.map.node-label-expression mapreduce.job.am.* mapreduce.am.*
            mapreduce.reduce.node-label-expression mapreduce.job.max.split.locations mapreduce.job.am-access-disabled
            mapreduce.job.maxtaskfailures.per.tracker mapreduce.job.num-opportunistic-maps-percent
            mapreduce.job.finish-when-all-reducers-done mapreduce.job.restart.recover mapreduce.job.net.*
            mapreduce.job.application.attempt.id mapreduce.task.uberized mapreduce.am.max-attempts",
    },
    VerdictRow {
        verdict: Harmless,
        why: "it sets up Java",
        names: "mapred.child.java.opts mapreduce.map.java.opts mapreduce.reduce.java.opts mapreduce.admin.*
            mapreduce.jvm.* mapreduce.job.heap.memory-mb.ratio mapreduce.application.* mapreduce.job.classpath.*
            mapreduce.job.classloader mapreduce.job.classloader.system.classes mapreduce.job.user.classpath.first
            mapreduce.job.jar.unpack.pattern mapreduce.app-submission.cross-platform io.serializations
            stream.shipped.hadoopstreaming stream.tmpdir",
    },
    VerdictRow {
        verdict: Harmless,
        why: "it concerns logs, reports and the names of counters",
        names: "mapreduce.map.log.level mapreduce.reduce.log.level mapreduce.job.log4j-properties-file mapreduce.job.tags
            mapreduce.task.userlog.limit.kb mapreduce.task.log.* mapreduce.task.profile mapreduce.task.profile.*
            mapreduce.map.debug.script mapreduce.reduce.debug.script mapreduce.task.debugout.lines
            mapreduce.task.files.preserve.* mapreduce.task.max.status.length mapreduce.task.progress-report.interval
            mapreduce.task.merge.progress.records mapreduce.task.combine.progress.records mapreduce.job.counters.*
            mapreduce.job.end-notification.* mapreduce.job.emit-timeline-data mapreduce.job.redacted-properties
            mapreduce.job.process-tree.class mapreduce.client.* mapreduce.jobclient.*",
    },
    VerdictRow {
        verdict: Harmless,
        why: "it is a limit of the cluster's, which can only stop a job there",
        names: "mapreduce.job.cache.limit.* mapreduce.job.local-fs.* mapreduce.task.local-fs.* mapreduce.job.dfs.*
            mapreduce.job.split.metainfo.maxsize mapreduce.task.spill.files.count.limit mapreduce.task.stuck.timeout-ms
            mapreduce.task.exit.* mapreduce.task.timeout.check-interval-ms mapreduce.task.ping-for-liveliness-check.enabled
            mapred.child.ulimit mapreduce.map.ulimit mapreduce.reduce.ulimit mapred.task.maxvmem mapred.task.maxpmem
            mapred.task.default.maxvmem mapred.task.limit.maxvmem",
    },
    VerdictRow {
        verdict: Harmless,
        why: "it says how files are staged and committed, and not what they hold",
        names: "mapreduce.fileoutputcommitter.* mapreduce.job.committer.* mapreduce.outputcommitter.*
            mapreduce.manifest.committer.* mapreduce.job.cache.* mapreduce.job.sharedcache.mode mapreduce.job.jobjar.*
            mapreduce.job.local.dir mapreduce.job.splitfile mapreduce.terasort.output.replication
            mapreduce.outputcommitter.factory.scheme.s3a mapreduce.outputcommitter.factory.scheme.abfs
            mapreduce.outputcommitter.factory.scheme.gs",
    },
    VerdictRow {
        verdict: Harmless,
        why: "it concerns users and security",
        names: "mapreduce.job.user.name mapreduce.job.acl-view-job mapreduce.job.acl-modify-job mapreduce.job.token.*
            mapreduce.job.credentials.* mapreduce.job.hdfs-servers mapreduce.job.hdfs-servers.token-renewal.exclude
            mapreduce.job.complete.cancel.delegation.tokens mapreduce.job.send-token-conf mapreduce.job.kerberos.*
            mapreduce.job.encrypted-intermediate-data* mapreduce.shuffle-key-length mapred.queue.* security.*",
    },
    VerdictRow {
        verdict: Harmless,
        why: "only a class or a mode reads it that is refused where it is named",
        names: "mapreduce.job.skiprecords mapreduce.job.skip.outdir mapreduce.task.skip.* mapreduce.map.skip.*
            mapreduce.reduce.skip.* stream.minRecWrittenToEnableSkip_ stream.map.streamprocessor
            stream.combine.streamprocessor stream.reduce.streamprocessor fixedlengthinputformat.record.length
            mapreduce.input.multipleinputs.* mapreduce.input.sequencefileinputfilter.* mapreduce.multipleoutputs* mo.*
            mapreduce.output.lazyoutputformat.outputformat mapreduce.output.seqbinaryoutputformat.* chain.*
            mapred.outputformat.numOfTrailingLegs mapreduce.partition.binarypartitioner.* mapreduce.join.*
            mapreduce.totalorderpartitioner.* mapreduce.mapper.multithreadedmapper.* mapreduce.pipes.* mapreduce.jdbc.*
            mapreduce.aggregate.* aggregate.max.num.unique.values aggregator.descriptor.* io.map.* io.mapfile.*
            io.seqfile.* io.skip.checksum.errors mapreduce.randomwriter.* mapreduce.randomtextwriter.*
            mapreduce.jobcontrol.* mapreduce.multiple-outputs-close-threads user.jar.file avro.reflect.pkgs",
    },
    VerdictRow {
        verdict: Harmless,
        why: "it belongs to the cluster's daemons and file systems",
        names: "dfs.replication yarn.scheduler.minimum-allocation-mb yarn.* dfs.* fs.* file.* hadoop.* ipc.* net.* ha.*
            io.erasurecode.* mapreduce.cluster.* mapreduce.jobhistory.* mapreduce.jobtracker.* mapreduce.tasktracker.*
            mapreduce.webapp.* mapreduce.minicluster.* ftp.* nfs.*",
    },
];
