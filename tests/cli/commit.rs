//! Output is whole or absent, and `--overwrite` is safe.

use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{MR, Sandbox, wait_until};

fn hidden(sandbox: &Sandbox) -> usize {
    sandbox.names(".").iter().filter(|name| name.starts_with('.')).count()
}

/// A job that runs for as long as a test needs, and writes nothing to speak of.
fn start_long_job(sandbox: &Sandbox, output: &str) -> Child {
    let arguments = ["run", "--block-size", "1T", "teravalidate", "sparse", output];
    std::fs::File::create(sandbox.path("sparse")).unwrap().set_len(1_000_000_000_000).unwrap();
    let child = sandbox.command(MR).args(arguments).stderr(Stdio::null()).spawn().unwrap();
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
    sandbox.sh("mr run --reducers 3 wordcount a out && touch out/.part-r-00000.crc").ok();
    let before = sandbox.files("out");
    sandbox.sh("mr run --overwrite wordcount bad.gz out").exits(1);
    assert_eq!(sandbox.files("out"), before);
    sandbox.sh("mr run wordcount b out --overwrite").ok();
    assert_eq!(sandbox.names("out"), ["_SUCCESS", "part-r-00000"]);
    assert_eq!((sandbox.read("out/part-r-00000"), hidden(&sandbox)), ("b\t1\n".to_owned(), 0));
}

#[test]
fn overwrite_refuses_anything_but_a_jobs_own_folder() {
    let sandbox = Sandbox::with(&[("in", "a\n"), ("mine/thesis.txt", "x"), ("old/part-00000", "y\n"), ("file", "z")]);
    sandbox.sh("mr run --overwrite wordcount in mine").exits(1).says(&["thesis.txt"]);
    sandbox.sh("mr run --overwrite wordcount in file").exits(1).says(&["not a folder"]);
    sandbox.sh("ln -s old link && mr run --overwrite wordcount in link").exits(1).says(&["not a folder"]);
    sandbox.sh("mr run --overwrite wordcount link old").exits(1).says(&["holds the input"]);
    assert_eq!(
        [sandbox.read("mine/thesis.txt"), sandbox.read("old/part-00000"), sandbox.read("file")],
        ["x", "y\n", "z"]
    );
}

#[test]
fn of_jobs_that_race_for_one_output_exactly_one_wins() {
    let sandbox = Sandbox::with(&[("in", "a\n")]);
    let outcome = sandbox.sh("for n in $(seq 12); do mr run wordcount in out & done; wait");
    assert_eq!((outcome.stderr.matches("done: ").count(), outcome.stderr.matches("already exists").count()), (1, 11));
    assert_eq!(sandbox.names("."), ["in", "out"]);
}

#[test]
fn a_home_that_cannot_be_written_does_not_fail_the_job() {
    let sandbox = Sandbox::with(&[("in", "a\n")]);
    sandbox.sh("MR_HOME=$PWD/in/home mr run wordcount in out").ok().says(&["staged in a temporary folder"]);
    assert_eq!(sandbox.read("out/part-r-00000"), "a\t1\n");
}
