//! Findings, and the catalogue of their rules. A rule's name never changes.

use serde::Serialize;

use crate::error::Error;
use crate::event::Warning;
use Severity::{Advice, Fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Fault,
    Advice,
}

/// A name, the usual severity, the likely cause and the fix.
pub struct Rule(pub &'static str, Severity, &'static str, &'static str);

const AS_SAID: &str = "change the command line as the finding says";

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule("task-fails", Fault, "a record, or the start-up, crashes the job's code", "mend the code, or skip and count such records"),
    Rule("bad-input", Fault, "the file is damaged, or is not in the job's format", "replace the file"),
    Rule("cannot-start", Fault, "the program or its #! line is wrong", "mend the command or the script's first line"),
    Rule("crlf-shebang", Fault, "the script was saved with Windows line ends", "convert it with dos2unix"),
    Rule("unshipped-file", Fault, "a cluster's task finds only the files that the job ships", "add it to -files, and open it by its base name"),
    Rule("python-import-path", Advice, "on a cluster each shipped file is a link into a folder of its own, and Python looks for modules beside the link's target", "add -cmdenv PYTHONPATH=., or put sys.path.insert(0, '.') before the import"),
    Rule("nondeterministic", Fault, "the code uses random numbers, the clock or its process id, and a cluster repeats tasks", "derive such values from the record, or seed them with it"),
    Rule("split-dependent", Fault, "the mapper skips a header by position or keeps state across lines, and a cluster cuts even a small file in two", "know a header by its content, and make each line stand alone; or keep files whole with a large mapreduce.input.fileinputformat.split.minsize"),
    Rule("empty-split", Advice, "an empty file, or a split in which no line starts, gives a mapper no input", "handle input with no records"),
    Rule("combiner-changes-answer", Fault, "a cluster runs the combiner any number of times, on any share of a key's values", "make its output look like its input and combine the same way again (a sum and a count, not a mean), or drop it"),
    Rule("combiner-changes-keys", Fault, "a combiner's output is neither sorted nor partitioned again", "emit the keys that it was given, in their order"),
    Rule("value-order", Fault, "Hadoop sorts keys only, where a shell's sort orders whole lines", "sort the values in the reducer, or move that field into the key: -D stream.num.map.output.key.fields=2 -D mapreduce.partition.keypartitioner.options=-k1,1 -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner"),
    Rule("needs-one-reducer", Fault, "the reducer ranks, numbers or totals across keys, and each reducer sees only some", "use -numReduceTasks 1, or add a step that merges the parts"),
    Rule("scattered-group", Fault, "the partitioner looks at more of the key than the reducer groups by", "partition by the group's fields alone, as with -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner -D mapreduce.partition.keypartitioner.options=-k1,1"),
    Rule("drops-last-group", Fault, "the reducer writes a key's result only when the next key arrives", "write the last result after the loop"),
    Rule("empty-partition", Fault, "a reducer that gets no key still runs", "write the last result only if there was a key"),
    Rule("stray-output", Advice, "everything on stdout is a record", "print messages to stderr"),
    Rule("no-separator", Advice, "the mapper parts key and value with something other than the job's separator", "write a tab between them, or set stream.map.output.field.separator"),
    Rule("skew", Advice, "one reducer does most of the work", "add a combiner, or spread the heavy key over several keys and merge them in a second step"),
    Rule("near-timeout", Advice, "a cluster kills a task that neither reads, writes nor reports for mapreduce.task.timeout", "print reporter:status:... to stderr while it works"),
    Rule("too-many-counters", Advice, "counters are named after the data", "count in the output instead"),
    Rule("container-memory", Fault, "a cluster kills a task whose JVM and child together outgrow its container", "hold less, or raise mapreduce.map.memory.mb or mapreduce.reduce.memory.mb"),
    Rule("many-small-files", Advice, "each file gets a map, and each map costs a cluster seconds to start", "join the files, or use -inputformat org.apache.hadoop.mapred.lib.CombineTextInputFormat"),
    Rule("huge-unsplittable-file", Advice, "its codec cannot be split, so one map reads all of it", "store it as several files, as bzip2 or as a SequenceFile"),
    Rule("utf-16-input", Fault, "Hadoop reads bytes, and expects UTF-8", "convert it: iconv -f UTF-16 -t UTF-8"),
    Rule("invalid-utf8", Fault, "the text is in another encoding, which Java's classes garble", "convert it, as with iconv -f LATIN1 -t UTF-8"),
    Rule("content-belies-name", Advice, "the extension alone picks the codec", "rename the file, or name its input format"),
    Rule("colon-in-name", Fault, "HDFS allows no : in a name", "rename the file"),
    Rule("compressed-multifile-input", Fault, "Hadoop's multifilewc has no codecs", "use wordcount"),
    Rule("byte-order-mark", Advice, "an editor put a mark before the text", "save the file without it"),
    Rule("input-read-twice", Advice, "two inputs match the same file", "name it once"),
    Rule("dangling-link", Advice, "the link's target is gone", "mend or remove the link"),
    Rule("line-skipped", Advice, "the job limits the length of lines", "raise the limit if those lines matter"),
    Rule("unreadable-setting", Fault, "settings travel in XML, which has no control characters but tab and line ends", "use a tab or a printable character there, and have the mapper or the reducer translate it, as with tr"),
    Rule("misspelt-setting", Advice, "Hadoop takes any name without a word", "correct the name"),
    Rule("ignored-setting", Advice, "the setting plays no part in this job", AS_SAID),
    Rule("ignored-option", Advice, "Hadoop passes over it without a word", AS_SAID),
    Rule("final-setting", Advice, "an earlier file made it final", "change that file; -D outranks a final only in a -conf file"),
    Rule("shell-syntax", Advice, "no shell runs a streaming command", "wrap the command in sh -c"),
    Rule("offsets-only", Advice, "the key of text input is the line's offset", "set stream.map.input=text"),
    Rule("empty-selection", Advice, "N- is ignored among the keys", "list the fields"),
    Rule("long-key-separator", Advice, "Hadoop miscounts fields after a separator of several bytes", "use a separator of one byte"),
    Rule("odd-number", Advice, "Hadoop's numeric comparison is sound only on plain decimals", "write plain decimals, or pad them all alike and drop the n"),
    Rule("split-group", Fault, "keys that compare equal are not sorted among themselves", "add a last -k that covers the whole key"),
    Rule("lone-cr", Advice, "Hadoop ends a line at a CR too", "strip or escape CRs in the output"),
    Rule("bad-reporter-line", Advice, "a counter needs three fields without other commas", "correct the line"),
    Rule("unread-input", Fault, "Hadoop forgives a broken pipe only on the last 128 KiB", "read stdin to its end"),
    Rule("background-process", Advice, "the task waits for whatever holds its stdout", "redirect that process's output"),
    Rule("side-file-replaced", Advice, "tasks share one output folder", "put the task's number in the name"),
    Rule("task-files-kept", Advice, "a cluster's shipped files are read-only", "write to the folder in mapreduce_task_output_dir"),
    Rule("task-files-discarded", Advice, "a cluster discards a task's folder", "write to the folder in mapreduce_task_output_dir"),
    Rule("empty-partition-output", Advice, "Hadoop drops what a reducer without keys writes", "do not rely on it"),
];

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    pub summary: String,
    pub evidence: Vec<String>,
    pub cause: String,
    pub fix: String,
    /// Shows this finding again.
    pub command: String,
}

impl Finding {
    pub fn new(rule: &str, summary: impl Into<String>) -> Self {
        let known = RULES.iter().find(|known| known.0 == rule);
        let Rule(_, severity, cause, fix) =
            known.unwrap_or(&Rule("", Advice, "the job itself says so", "see the job's own notes"));
        let (rule, summary, evidence, command) = (rule.to_owned(), summary.into(), Vec::new(), String::new());
        Self {
            rule,
            severity: *severity,
            summary,
            evidence,
            cause: (*cause).to_owned(),
            fix: (*fix).to_owned(),
            command,
        }
    }

    pub fn of_warning(warning: &Warning) -> Self {
        Self::new(&warning.rule, &warning.message)
    }

    pub fn of_error(rule: &str, error: &Error) -> Self {
        let finding = Self::new(rule, error.message()).with(error.details().iter().cloned());
        Self { fix: error.next_steps().first().cloned().unwrap_or(finding.fix), ..finding }
    }

    pub fn with(mut self, evidence: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(evidence);
        self
    }

    pub fn fault_if(self, is_fault: bool) -> Self {
        Self { severity: if is_fault { Fault } else { Advice }, ..self }
    }
}

/// Drops repeats and the findings that another one explains, and puts the faults first.
pub fn settle(findings: &mut Vec<Finding>) {
    let has = |rule: &str| findings.iter().any(|finding| finding.rule == rule);
    let causes = [
        ("drops-last-group", "needs-one-reducer"),
        ("drops-last-group", "scattered-group"),
        ("combiner-changes-keys", "combiner-changes-answer"),
    ];
    let explained: Vec<_> = causes.into_iter().filter(|(cause, _)| has(cause)).map(|(_, effect)| effect).collect();
    // A job that is meant for one reducer never meets an empty partition, unless its input is empty.
    let is_global = findings.iter().any(|finding| finding.rule == "needs-one-reducer" && finding.severity == Advice);
    findings
        .iter_mut()
        .filter(|finding| is_global && finding.rule == "empty-partition")
        .for_each(|finding| finding.severity = Advice);
    findings.sort_by_key(|finding| finding.severity);
    let mut seen = std::collections::HashSet::new();
    let is_repeatable =
        |rule: &str| rule.ends_with("-setting") || rule.ends_with("-option") || rule == "unshipped-file";
    findings.retain(|finding| {
        !explained.contains(&&*finding.rule)
            && seen.insert((finding.rule.clone(), is_repeatable(&finding.rule).then(|| finding.summary.clone())))
    });
}
