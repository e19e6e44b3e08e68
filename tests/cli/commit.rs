//! Output is whole or absent, and `--overwrite` is safe.

use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{MR, Sandbox, wait_until};

fn hidden(sandbox: &Sandbox) -> usize {
    sandbox
        .names(".")
        .iter()
        .filter(|name| name.starts_with('.'))
        .count()
}

/// A job that runs for as long as a test needs, and writes nothing to speak of.
fn start_long_job(sandbox: &Sandbox, output: &str) -> Child {
    let arguments = [
        "run",
        "--block-size",
        "1T",
        "teravalidate",
        "sparse",
        output,
    ];
    std::fs::File::create(sandbox.path("sparse"))
        .unwrap()
        .set_len(1_000_000_000_000)
        .unwrap();
    let child = sandbox
        .command(MR)
        .args(arguments)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the job builds its output", || hidden(sandbox) == 1);
    child
}

#[test]
fn a_signal_leaves_nothing_behind() {
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let sandbox = Sandbox::new();
        let mut job = start_long_job(&sandbox, "new/out");
        kill_process(Pid::from_child(&job), signal).unwrap();
        assert_eq!(job.wait().unwrap().code(), Some(code));
        assert_eq!(sandbox.names("."), ["sparse"]);
    }
}

#[test]
fn the_next_run_sweeps_after_a_kill_but_spares_a_live_job() {
    let sandbox = Sandbox::with(&[("in", "a\n")]);
    let mut job = start_long_job(&sandbox, "out");
    sandbox.sh("mr run wordcount in other").ok();
    assert_eq!(hidden(&sandbox), 1);
    job.kill().unwrap();
    job.wait().unwrap();
    sandbox.sh("mr run wordcount in out").ok();
    assert_eq!(sandbox.names("."), ["in", "other", "out", "sparse"]);
}

#[test]
fn overwrite_replaces_an_earlier_output_only_on_success() {
    let sandbox = Sandbox::with(&[("a", "a\n"), ("b", "b\n"), ("bad.gz", "x")]);
    sandbox
        .sh("mr run --reducers 3 wordcount a out && touch out/.part-r-00000.crc")
        .ok();
    let before = sandbox.files("out");
    sandbox
        .sh("mr run --overwrite wordcount bad.gz out")
        .exits(1);
    assert_eq!(sandbox.files("out"), before);
    sandbox.sh("mr run wordcount b out --overwrite").ok();
    assert_eq!(sandbox.names("out"), ["_SUCCESS", "part-r-00000"]);
    assert_eq!(
        (sandbox.read("out/part-r-00000"), hidden(&sandbox)),
        ("b\t1\n".to_owned(), 0)
    );
}

#[test]
fn overwrite_refuses_anything_but_a_jobs_own_folder() {
    let sandbox = Sandbox::with(&[
        ("in", "a\n"),
        ("mine/thesis.txt", "x"),
        ("old/part-00000", "y\n"),
        ("file", "z"),
    ]);
    sandbox
        .sh("mr run --overwrite wordcount in mine")
        .exits(1)
        .says(&["thesis.txt"]);
    sandbox
        .sh("mr run --overwrite wordcount in file")
        .exits(1)
        .says(&["not a folder"]);
    sandbox
        .sh("ln -s old link && mr run --overwrite wordcount in link")
        .exits(1)
        .says(&["not a folder"]);
    sandbox
        .sh("mr run --overwrite wordcount link old")
        .exits(1)
        .says(&["holds the input"]);
    assert_eq!(
        [
            sandbox.read("mine/thesis.txt"),
            sandbox.read("old/part-00000"),
            sandbox.read("file")
        ],
        ["x", "y\n", "z"]
    );
}

#[test]
fn of_jobs_that_race_for_one_output_exactly_one_wins() {
    let sandbox = Sandbox::with(&[("in", "a\n")]);
    let outcome = sandbox.sh("for n in $(seq 12); do mr run wordcount in out & done; wait");
    assert_eq!(
        (
            outcome.stderr.matches("done: ").count(),
            outcome.stderr.matches("already exists").count()
        ),
        (1, 11)
    );
    assert_eq!(sandbox.names("."), ["in", "out"]);
}

#[test]
fn a_home_that_cannot_be_written_does_not_fail_the_job() {
    let sandbox = Sandbox::with(&[("in", "a\n")]);
    sandbox
        .sh("MR_HOME=$PWD/in/home mr run wordcount in out")
        .ok()
        .says(&["staged in a temporary folder"]);
    assert_eq!(sandbox.read("out/part-r-00000"), "a\t1\n");
}

#[test]
fn a_file_managers_note_does_not_block_overwrite() {
    let sandbox = Sandbox::with(&[("in", "a\n")]);
    sandbox
        .sh("mr run wordcount in out && touch out/.DS_Store out/._part-r-00000")
        .ok();
    sandbox.sh("mr run --overwrite wordcount in out").ok();
}

#[test]
fn a_part_or_folder_that_vanishes_fails_the_job() {
    for victim in [".mr-building-*", ".mr-building-*/part-00000"] {
        let mapper =
            format!("#!/bin/sh\n[ $mapreduce_task_partition = 1 ] && rm -r {victim}\ncat\n");
        let sandbox = Sandbox::with(&[
            ("in/1", "a\n"),
            ("in/2", "b\n"),
            ("in/3", "c\n"),
            ("map.sh", &mapper),
        ]);
        let job =
            "mr run --threads 1 streaming -input in -output out -mapper map.sh -numReduceTasks 0";
        sandbox
            .sh(job)
            .exits(1)
            .says(&["was removed while the job built out"]);
        assert_eq!(sandbox.names("."), ["in", "map.sh"]);
    }
}

#[test]
fn an_input_that_changes_under_the_job_fails_it() {
    let changes = [
        ("cp -p new next && mv next in", "was replaced"),
        ("cat new > in", "was changed"),
        (
            "touch -r in time && cat new > in && touch -r time in",
            "was changed",
        ),
        ("echo more >> in", "changed size"),
    ];
    for (change, message) in changes {
        let mapper = format!("#!/bin/sh\ncat\nsleep 0.02\n{change}\n");
        let sandbox = Sandbox::with(&[("in", "old\n"), ("new", "new\n"), ("map.sh", &mapper)]);
        sandbox
            .sh("mr run streaming -input in -output out -mapper map.sh")
            .exits(1)
            .says(&[message]);
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn the_hidden_folder_of_another_host_is_not_swept() {
    let sandbox = Sandbox::with(&[
        ("in", "a\n"),
        (".mr-building-00000000-abcdef/part-r-00000", "theirs\n"),
    ]);
    sandbox.sh("mr run wordcount in out").ok();
    assert_eq!(hidden(&sandbox), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn parts_and_their_folder_are_synced_before_the_rename_unless_that_is_waived() {
    let sandbox = Sandbox::with(&[("in", "a b\n")]);
    if sandbox.sh("strace -o /dev/null true").code != 0 {
        return eprintln!("skipped: strace cannot run here");
    }
    let calls_of = |options: &str| {
        let trace = "strace -f -y -o calls -e trace=fsync,fdatasync,renameat2";
        sandbox
            .sh(&format!(
                "rm -rf out; {trace} mr run --reducers 2 {options} wordcount in out"
            ))
            .ok();
        sandbox.read("calls")
    };
    let calls = calls_of("");
    let (before, after) = calls.split_once("RENAME_NOREPLACE").unwrap();
    let folder = regex::Regex::new(r"fsync\(\d+<[^>]*/\.mr-building-[^/>]*>").unwrap();
    assert!(
        before.contains("part-r-00000>")
            && before.contains("part-r-00001>")
            && folder.is_match(before),
        "{calls}"
    );
    assert!(after.contains("/work>"), "{calls}");
    assert!(!calls_of("--no-sync").contains("sync("));
}
