//! The catalogue of rules. Every warning of a run and every finding of `mr check` has one.
//!
//! A rule's name is public, so it never changes.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Whether a finding makes `mr check` fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The job would fail, or give another answer, on a cluster.
    Fault,
    /// The job works, but something about it deserves a look.
    Advice,
}

/// What is usually true of a rule's findings.
pub struct About {
    pub name: &'static str,
    pub severity: Severity,
    pub cause: &'static str,
    pub fix: &'static str,
}

/// Declares [`Rule`] from the table below, so that each rule is written down once.
macro_rules! rules {
    ($($rule:ident { name: $name:literal, severity: $severity:ident, cause: $cause:literal, fix: $fix:literal, })*) => {
        /// One kind of thing that can be wrong with a job.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Rule {
            $($rule,)*
            /// A rule that a Rust job has made up, with `Emit::warn`.
            Custom(&'static str),
        }

        impl Rule {
            /// Every rule but the custom ones.
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            pub fn about(self) -> About {
                match self {
                    $(Self::$rule => About {
                        name: $name,
                        severity: Severity::$severity,
                        cause: $cause,
                        fix: $fix,
                    },)*
                    Self::Custom(name) => About {
                        name,
                        severity: Severity::Advice,
                        cause: "the job itself says so",
                        fix: "see the job's own notes",
                    },
                }
            }
        }
    };
}

impl Rule {
    /// The rule in the catalogue that has this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }

    /// The rule whose name was stored. A custom rule's name stays in memory from then on.
    pub fn of_stored_name(name: &str) -> Self {
        Self::named(name).unwrap_or_else(|| Self::Custom(name.to_owned().leak()))
    }

    pub fn name(self) -> &'static str {
        self.about().name
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::of_stored_name(&String::deserialize(deserializer)?))
    }
}

rules! {
    TaskFails {
        name: "task-fails",
        severity: Fault,
        cause: "a record, or the start-up, crashes the job's code",
        fix: "mend the code, or skip and count such records",
    }
    BadInput {
        name: "bad-input",
        severity: Fault,
        cause: "the file is damaged, or is not in the job's format",
        fix: "replace the file",
    }
    CannotStart {
        name: "cannot-start",
        severity: Fault,
        cause: "the program or its #! line is wrong",
        fix: "mend the command or the script's first line",
    }
    CrlfShebang {
        name: "crlf-shebang",
        severity: Fault,
        cause: "the script was saved with Windows line ends",
        fix: "convert it with dos2unix",
    }
    UnshippedFile {
        name: "unshipped-file",
        severity: Fault,
        cause: "a cluster's task finds only the files that the job ships",
        fix: "add it to -files, and open it by its base name",
    }
    UnshippedPackage {
        name: "unshipped-package",
        severity: Fault,
        cause: "a node's Python has only the packages that were installed on that node",
        fix: "install it on every node, or ship it with the job",
    }
    ShellVariable {
        name: "shell-variable",
        severity: Fault,
        cause: "a cluster's task inherits no variable from the shell that launched the job",
        fix: "pass it with -cmdenv",
    }
    PythonImportPath {
        name: "python-import-path",
        severity: Advice,
        cause: "on a cluster each shipped file is a link into a folder of its own, and Python looks for modules beside the link's target",
        fix: "add -cmdenv PYTHONPATH=., or put sys.path.insert(0, '.') before the import",
    }
    Nondeterministic {
        name: "nondeterministic",
        severity: Fault,
        cause: "the code uses random numbers, the clock or its process id, and a cluster repeats tasks",
        fix: "derive such values from the record, or seed them with it",
    }
    SplitDependent {
        name: "split-dependent",
        severity: Fault,
        cause: "the mapper skips a header by position or keeps state across lines, and a cluster cuts even a small file in two",
        fix: "know a header by its content, and make each line stand alone; or keep files whole with a large mapreduce.input.fileinputformat.split.minsize",
    }
    EmptySplit {
        name: "empty-split",
        severity: Advice,
        cause: "an empty file, or a split in which no line starts, gives a mapper no input",
        fix: "handle input with no records",
    }
    CombinerChangesAnswer {
        name: "combiner-changes-answer",
        severity: Fault,
        cause: "a cluster runs the combiner any number of times, on any share of a key's values",
        fix: "make its output look like its input and combine the same way again (a sum and a count, not a mean), or drop it",
    }
    CombinerChangesKeys {
        name: "combiner-changes-keys",
        severity: Fault,
        cause: "a combiner's output is neither sorted nor partitioned again",
        fix: "emit the keys that it was given, in their order",
    }
    ValueOrder {
        name: "value-order",
        severity: Fault,
        cause: "Hadoop sorts keys only, where a shell's sort orders whole lines",
        fix: "sort the values in the reducer, or move that field into the key: -D stream.num.map.output.key.fields=2 -D mapreduce.partition.keypartitioner.options=-k1,1 -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner",
    }
    NeedsOneReducer {
        name: "needs-one-reducer",
        severity: Fault,
        cause: "the reducer ranks, numbers or totals across keys, and each reducer sees only some",
        fix: "use -numReduceTasks 1, or add a step that merges the parts",
    }
    ScatteredGroup {
        name: "scattered-group",
        severity: Fault,
        cause: "the partitioner looks at more of the key than the reducer groups by",
        fix: "partition by the group's fields alone, as with -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner -D mapreduce.partition.keypartitioner.options=-k1,1",
    }
    DropsLastGroup {
        name: "drops-last-group",
        severity: Fault,
        cause: "the reducer writes a key's result only when the next key arrives",
        fix: "write the last result after the loop",
    }
    EmptyPartition {
        name: "empty-partition",
        severity: Fault,
        cause: "a reducer that gets no key still runs",
        fix: "write the last result only if there was a key",
    }
    StrayOutput {
        name: "stray-output",
        severity: Advice,
        cause: "everything on stdout is a record",
        fix: "print messages to stderr",
    }
    NoSeparator {
        name: "no-separator",
        severity: Advice,
        cause: "the mapper parts key and value with something other than the job's separator",
        fix: "write a tab between them, or set stream.map.output.field.separator",
    }
    Skew {
        name: "skew",
        severity: Advice,
        cause: "one reducer does most of the work",
        fix: "add a combiner, or spread the heavy key over several keys and merge them in a second step",
    }
    NearTimeout {
        name: "near-timeout",
        severity: Advice,
        cause: "a cluster kills a task that neither reads, writes nor reports for mapreduce.task.timeout",
        fix: "print reporter:status:... to stderr while it works",
    }
    TooManyCounters {
        name: "too-many-counters",
        severity: Advice,
        cause: "counters are named after the data",
        fix: "count in the output instead",
    }
    ContainerMemory {
        name: "container-memory",
        severity: Fault,
        cause: "a cluster kills a task whose JVM and child together outgrow its container",
        fix: "hold less, or raise mapreduce.map.memory.mb or mapreduce.reduce.memory.mb",
    }
    ManySmallFiles {
        name: "many-small-files",
        severity: Advice,
        cause: "each file gets a map, and each map costs a cluster seconds to start",
        fix: "join the files, or use -inputformat org.apache.hadoop.mapred.lib.CombineTextInputFormat",
    }
    HugeUnsplittableFile {
        name: "huge-unsplittable-file",
        severity: Advice,
        cause: "its codec cannot be split, so one map reads all of it",
        fix: "store it as several files, as bzip2 or as a SequenceFile",
    }
    Utf16Input {
        name: "utf-16-input",
        severity: Fault,
        cause: "Hadoop reads bytes, and expects UTF-8",
        fix: "convert it: iconv -f UTF-16 -t UTF-8",
    }
    InvalidUtf8 {
        name: "invalid-utf8",
        severity: Fault,
        cause: "the text is in another encoding, which Java's classes garble",
        fix: "convert it, as with iconv -f LATIN1 -t UTF-8",
    }
    ContentBeliesName {
        name: "content-belies-name",
        severity: Advice,
        cause: "the extension alone picks the codec",
        fix: "rename the file, or name its input format",
    }
    ColonInName {
        name: "colon-in-name",
        severity: Fault,
        cause: "HDFS allows no : in a name",
        fix: "rename the file",
    }
    CompressedMultifileInput {
        name: "compressed-multifile-input",
        severity: Fault,
        cause: "Hadoop's multifilewc has no codecs",
        fix: "use wordcount",
    }
    ByteOrderMark {
        name: "byte-order-mark",
        severity: Advice,
        cause: "an editor put a mark before the text",
        fix: "save the file without it",
    }
    InputReadTwice {
        name: "input-read-twice",
        severity: Advice,
        cause: "two inputs match the same file",
        fix: "name it once",
    }
    DanglingLink {
        name: "dangling-link",
        severity: Advice,
        cause: "the link's target is gone",
        fix: "mend or remove the link",
    }
    LineSkipped {
        name: "line-skipped",
        severity: Advice,
        cause: "the job limits the length of lines",
        fix: "raise the limit if those lines matter",
    }
    UnreadableSetting {
        name: "unreadable-setting",
        severity: Fault,
        cause: "settings travel in XML, which has no control characters but tab and line ends",
        fix: "use a tab or a printable character there, and have the mapper or the reducer translate it, as with tr",
    }
    MisspeltSetting {
        name: "misspelt-setting",
        severity: Advice,
        cause: "Hadoop takes any name without a word",
        fix: "correct the name",
    }
    IgnoredSetting {
        name: "ignored-setting",
        severity: Advice,
        cause: "the setting plays no part in this job",
        fix: "change the command line as the finding says",
    }
    IgnoredOption {
        name: "ignored-option",
        severity: Advice,
        cause: "Hadoop passes over it without a word",
        fix: "change the command line as the finding says",
    }
    FinalSetting {
        name: "final-setting",
        severity: Advice,
        cause: "an earlier file made it final",
        fix: "change that file; -D outranks a final only in a -conf file",
    }
    ShellSyntax {
        name: "shell-syntax",
        severity: Advice,
        cause: "no shell runs a streaming command",
        fix: "wrap the command in sh -c",
    }
    OffsetsOnly {
        name: "offsets-only",
        severity: Advice,
        cause: "the key of text input is the line's offset",
        fix: "leave out -io, and name keyonlytext for one direction, as with \
              -D stream.reduce.output=keyonlytext",
    }
    EmptySelection {
        name: "empty-selection",
        severity: Advice,
        cause: "N- is ignored among the keys",
        fix: "list the fields",
    }
    LongKeySeparator {
        name: "long-key-separator",
        severity: Advice,
        cause: "Hadoop miscounts fields after a separator of several bytes",
        fix: "use a separator of one byte",
    }
    OddNumber {
        name: "odd-number",
        severity: Advice,
        cause: "Hadoop's numeric comparison is sound only on plain decimals",
        fix: "write plain decimals, or pad them all alike and drop the n",
    }
    SplitGroup {
        name: "split-group",
        severity: Fault,
        cause: "keys that compare equal are not sorted among themselves",
        fix: "add a last -k that covers the whole key",
    }
    LoneCr {
        name: "lone-cr",
        severity: Advice,
        cause: "Hadoop ends a line at a CR too",
        fix: "strip or escape CRs in the output",
    }
    BadReporterLine {
        name: "bad-reporter-line",
        severity: Advice,
        cause: "a counter needs three fields without other commas",
        fix: "correct the line",
    }
    UnreadInput {
        name: "unread-input",
        severity: Fault,
        cause: "Hadoop forgives a broken pipe only on the last 128 KiB",
        fix: "read stdin to its end",
    }
    BackgroundProcess {
        name: "background-process",
        severity: Advice,
        cause: "the task waits for whatever holds its stdout",
        fix: "redirect that process's output",
    }
    SideFileReplaced {
        name: "side-file-replaced",
        severity: Advice,
        cause: "tasks share one output folder",
        fix: "put the task's number in the name",
    }
    TaskFilesKept {
        name: "task-files-kept",
        severity: Advice,
        cause: "a cluster's shipped files are read-only",
        fix: "write to the folder in mapreduce_task_output_dir",
    }
    TaskFilesDiscarded {
        name: "task-files-discarded",
        severity: Advice,
        cause: "a cluster discards a task's folder",
        fix: "write to the folder in mapreduce_task_output_dir",
    }
    EmptyPartitionOutput {
        name: "empty-partition-output",
        severity: Advice,
        cause: "Hadoop drops what a reducer without keys writes",
        fix: "do not rely on it",
    }
    UnshippedClass {
        name: "unshipped-class",
        severity: Fault,
        cause: "a cluster's task finds only Hadoop's classes and the jars that the job ships",
        fix: "call job.setJarByClass, and name each library in -libjars or put it in the jar's lib/",
    }
    ShadowedClass {
        name: "shadowed-class",
        severity: Fault,
        cause: "Hadoop has its own version of this library, and its jars come first",
        fix: "use Hadoop's version, or move the library to another package when you build the jar",
    }
    ClassVersion {
        name: "class-version",
        severity: Fault,
        cause: "a JVM refuses classes that were compiled for a later Java",
        fix: "compile with javac --release for the cluster's Java",
    }
    CannotConstruct {
        name: "cannot-construct",
        severity: Fault,
        cause: "Hadoop makes the job's classes by reflection, with no arguments",
        fix: "give the class a constructor without arguments, and declare a nested class static",
    }
    WrongClasses {
        name: "wrong-classes",
        severity: Fault,
        cause: "Hadoop checks each record against the classes that the driver declares",
        fix: "declare the mapper's classes with setMapOutputKeyClass and setMapOutputValueClass",
    }
    OverridesNothing {
        name: "overrides-nothing",
        severity: Fault,
        cause: "the method's name or parameters differ from Hadoop's, so Hadoop's own method runs instead",
        fix: "add @Override, and mend the signature until it compiles",
    }
    LateSetting {
        name: "late-setting",
        severity: Fault,
        cause: "a Job copies its Configuration when it is made, and does not see later changes",
        fix: "set it before Job.getInstance, or on job.getConfiguration()",
    }
    UnstableHash {
        name: "unstable-hash",
        severity: Fault,
        cause: "the hash of a key picks its reducer, and each map computes it in a JVM of its own",
        fix: "override hashCode, from the values of the fields that compareTo looks at",
    }
    IllegalPartition {
        name: "illegal-partition",
        severity: Fault,
        cause: "a hash can be negative, and so can its remainder",
        fix: "return (hash & Integer.MAX_VALUE) % numPartitions",
    }
    BrokenComparator {
        name: "broken-comparator",
        severity: Fault,
        cause: "the shuffle sorts and groups keys only as well as their comparator orders them",
        fix: "compare field by field with Integer.compare and the like, and return 0 for equal keys",
    }
    BrokenWritable {
        name: "broken-writable",
        severity: Fault,
        cause: "Hadoop reads every record into the same object, from the bytes that write has left",
        fix: "make readFields clear the object, and then read what write writes, in the same order",
    }
    ReusedObject {
        name: "reused-object",
        severity: Fault,
        cause: "Hadoop fills the same key and value objects again for every record",
        fix: "keep a copy, such as new Text(value), and not the object itself",
    }
    ValuesReadTwice {
        name: "values-read-twice",
        severity: Fault,
        cause: "a key's values stream past once, so a second loop over them is empty",
        fix: "do both things in one loop, or copy the values into a list",
    }
    StaleBytes {
        name: "stale-bytes",
        severity: Fault,
        cause: "getBytes returns the whole buffer, which holds the ends of earlier records after getLength",
        fix: "use copyBytes or toString, or pass getLength along with getBytes",
    }
    BrokenReader {
        name: "broken-reader",
        severity: Fault,
        cause: "a cluster cuts a file at any byte, even inside a record, and gives each piece to a reader of its own",
        fix: "read each record that starts in the split to its end, and no other; or let isSplitable return false",
    }
    WrongFileSystem {
        name: "wrong-file-system",
        severity: Fault,
        cause: "FileSystem.get(conf) is the cluster's default file system, and refuses the paths of any other",
        fix: "ask the path for its own: path.getFileSystem(conf)",
    }
    ClosedFileSystem {
        name: "closed-file-system",
        severity: Fault,
        cause: "FileSystem.get returns the object through which the task itself reads and writes",
        fix: "close the streams, and leave the FileSystem open",
    }
    UnsafeSideFile {
        name: "unsafe-side-file",
        severity: Fault,
        cause: "a cluster may run a task twice, and throws away only what lies in the attempt's own folder",
        fix: "write under FileOutputFormat.getWorkOutputPath(context), or use MultipleOutputs",
    }
    UnclosedOutput {
        name: "unclosed-output",
        severity: Fault,
        cause: "what a task has not closed by its end may never be written",
        fix: "close it in cleanup",
    }
    JobRefused {
        name: "job-refused",
        severity: Fault,
        cause: "the driver submits a job that cannot start",
        fix: "mend the job's paths or options",
    }
    DriverFails {
        name: "driver-fails",
        severity: Fault,
        cause: "the driver's own code fails, so any job that it would submit later is unchecked",
        fix: "read the driver's output above; if it only misses such a file, add --allow driver-fails",
    }
    IgnoredFailure {
        name: "ignored-failure",
        severity: Fault,
        cause: "a failed job throws no exception, so whatever comes next takes it for a success",
        fix: "exit with 1 unless the job succeeds",
    }
    SharedStatic {
        name: "shared-static",
        severity: Fault,
        cause: "on a cluster the driver and each task have a JVM, and so static fields, of their own",
        fix: "pass the value in the job's Configuration, in a counter or in a file",
    }
    CarriedStatic {
        name: "carried-static",
        severity: Advice,
        cause: "Hadoop's local mode lets a static field pass from task to task, and a cluster does not",
        fix: "make it a field of the instance, or use a counter for a total over all tasks",
    }
    NoHistory {
        name: "no-history",
        severity: Advice,
        cause: "MR_HOME cannot be written",
        fix: "set MR_HOME to a folder of yours",
    }
    LeftOnCluster {
        name: "left-on-cluster",
        severity: Advice,
        cause: "the cluster did not let mr remove its scratch folder",
        fix: "remove it with hadoop fs -rm -r",
    }
    MaskedInput {
        name: "masked-input",
        severity: Advice,
        cause: "a saved task may hold no secret",
        fix: "put the secret back into the saved input if the task needs it",
    }
    Unchecked {
        name: "unchecked",
        severity: Advice,
        cause: "the job has parts that only the cluster can load",
        fix: "check a sample of it there",
    }
}
