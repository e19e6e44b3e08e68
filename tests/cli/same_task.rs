//! Every verb runs the same task, so what fails under one fails under all.

use std::os::unix::fs::MetadataExt;

use serde_json::Value;

use crate::support::{Outcome, Sandbox};

const LIB: &str = "org.apache.hadoop.mapred.lib";
const STREAMING: &str = "streaming -input in -output out";

/// The hash of this record's key overflows, so the partitioner of `secondarysort` fails on it.
const BAD_PAIR: &str = "-2147483648 5";

fn with_four_lines() -> Sandbox {
    Sandbox::with(&[("in", "a b\nb c\nc d\nd e\n")])
}

/// The first fault that a failed `mr check --json` reports.
#[track_caller]
fn fault(checked: Outcome) -> Value {
    let finding = checked.exits(1).json()["findings"][0].clone();
    assert_eq!(finding["severity"], "fault", "{finding}");
    finding
}

/// Asserts that `run`, `replay` and `check` all fail in this task, and with these words.
#[track_caller]
fn fails_under_every_verb(sandbox: &Sandbox, job: &str, task: &str, words: &str) {
    let ran = sandbox.sh(&format!("mr run --json {job}")).exits(1);
    assert_eq!(ran.json()["error"]["task"], task, "{}", ran.stdout);
    ran.says(&[words]);

    let replayed = sandbox.sh(&format!("mr replay --json {task}")).exits(1);
    assert_eq!(replayed.json()["error"]["task"], task);
    replayed.says(&[words]);

    let finding = fault(sandbox.sh(&format!("mr check --json {job}"))).to_string();
    assert!(finding.contains(words), "{finding}");
}

#[test]
fn map_output_of_the_wrong_classes_fails_under_every_verb() {
    let job = format!("{STREAMING} -mapper {LIB}.TokenCountMapper -reducer cat");
    fails_under_every_verb(&with_four_lines(), &job, "m_000000", "(Text, LongWritable)");
}

#[test]
fn output_that_the_format_refuses_fails_under_every_verb() {
    let format = "org.apache.hadoop.mapred.SequenceFileOutputFormat";
    let job = format!("{STREAMING} -mapper cat -outputformat {format}");
    fails_under_every_verb(&with_four_lines(), &job, "r_000000", "LongWritable");
}

#[test]
fn a_combiners_text_is_never_read_as_a_number() {
    let sandbox = with_four_lines();
    let job = format!(
        "streaming -D mapreduce.map.output.key.class=org.apache.hadoop.io.Text \
         -D mapreduce.map.output.value.class=org.apache.hadoop.io.LongWritable \
         -input in -output out -mapper {LIB}.TokenCountMapper -combiner cat \
         -reducer {LIB}.LongSumReducer"
    );
    fails_under_every_verb(&sandbox, &job, "m_000000", "(Text, LongWritable)");
    let checked = sandbox.sh(&format!("mr check {job}"));
    checked.exits(1).omits("-158");
}

#[test]
fn replay_reports_an_input_that_it_cannot_read() {
    let sandbox = with_four_lines();
    sandbox.sh(&format!("mr run {STREAMING} -mapper cat")).ok();
    sandbox.set_mode("in", 0o000);

    // Root may read any file, until it gives up these capabilities.
    let is_root = sandbox.path("in").metadata().unwrap().uid() == 0;
    let prefix = if is_root {
        "setpriv --bounding-set -dac_override,-dac_read_search"
    } else {
        ""
    };
    for words in ["m0", "r0", "m0 --bisect", "m0 --json"] {
        let replayed = sandbox.sh(&format!("{prefix} mr replay {words}"));
        replayed.exits(1).says(&["ermission denied"]);
    }
}

#[test]
fn a_partitioners_failure_has_a_task_and_a_record() {
    let bad = format!("1 2\n{BAD_PAIR}\n3 4\n");
    let longer = "1 2\n".repeat(20);
    let alone = [("nums/b", bad.as_str())];
    // The largest file gets the first map.
    let among_others = [("nums/a", &*longer), ("nums/b", &*bad), ("nums/c", "7 8\n")];

    for (files, task) in [(&alone[..], "m_000000"), (&among_others[..], "m_000001")] {
        for threads in [1, 4] {
            let sandbox = Sandbox::with(files);
            let job = format!("--threads {threads} --reducers 3 secondarysort nums out");
            fails_under_every_verb(&sandbox, &job, task, "partition");

            let ran = sandbox.sh(&format!("mr run {job}"));
            ran.exits(1).says(&["mr replay", "--bisect"]);
            let bisected = sandbox.sh(&format!("mr replay {task} --bisect"));
            bisected.exits(1).says(&["this record alone", BAD_PAIR]);
            let checked = sandbox.sh(&format!("mr check {job}"));
            checked.exits(1).says(&["this record alone", BAD_PAIR]);
        }
    }
}

#[test]
fn only_the_attempt_that_succeeds_leaves_side_files() {
    let sandbox = with_four_lines();
    let mapper = "#!/bin/sh\ntouch \"${mapreduce_task_output_dir#file:}/side-$mapreduce_task_attempt_id\"\ncat\n";
    let combiner = "#!/bin/sh\ncat\ncase $mapreduce_task_attempt_id in *_0) exit 1;; esac\n";
    sandbox.write("map.sh", mapper);
    sandbox.write("combine.sh", combiner);
    let job = "streaming -D mapreduce.map.maxattempts=2 -D mapreduce.job.maps=1 \
               -files map.sh,combine.sh -input in -output out \
               -mapper map.sh -combiner combine.sh -reducer cat";
    sandbox.sh(&format!("mr run {job}")).ok();

    let mut side_files = sandbox.names("out");
    side_files.retain(|name| name.starts_with("side-"));
    assert_eq!(side_files.len(), 1, "{side_files:?}");
    assert!(side_files[0].ends_with("_m_000000_1"), "{side_files:?}");
}

#[test]
fn the_words_of_a_command_do_not_change_the_diagnosis() {
    let sandbox = with_four_lines();
    for words in [
        "timed off",
        "timed out",
        "stopped reading after",
        "counters",
        "(CRLF)",
        "does not exist",
    ] {
        let mapper = format!("awk '/{words}/ {{n++}} /c d/ {{exit 3}} {{print}}'");
        let line = format!("mr check --json {STREAMING} -numReduceTasks 0 -mapper \"{mapper}\"");
        let finding = fault(sandbox.sh(&line));
        assert_eq!(finding["rule"], "task-fails", "{finding}");
        let evidence = finding["evidence"].to_string();
        assert!(evidence.contains("in line 3"), "{finding}");
    }
}

#[test]
fn a_sample_bounds_every_job_of_a_chain() {
    let lines: String = (0..20_000).map(|number| format!("w{number}\n")).collect();
    let sandbox = Sandbox::with(&[("in", &lines)]);
    let checked = sandbox.sh("mr check --json --sample 1k grep in out 'w[0-9]+0$'");
    let document = checked.ok().json();

    // The first job reads 227 words, of which 22 match. In the whole input, 1,999 do.
    let first = document["input"][0].as_str().unwrap();
    assert!(first.starts_with("a sample of 227 records"), "{first}");
    let second = &document["input"][1];
    assert_eq!(second, "the whole input, 22 records in 1 split");
}
