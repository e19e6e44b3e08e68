//! `mr run script`, and `mr check` of scripts and Java drivers.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::{Value, json};

use crate::support::{MR, Sandbox, project, skips_java, wait_until};

/// Defines the shell function `job INPUT OUTPUT OPTIONS...`, for a job without reducers.
const JOB: &str = "job() { from=$1 to=$2; shift 2
    mapred streaming -input $from -output $to -numReduceTasks 0 \"$@\"; }";

/// The files of `testdata/drivers`, with `text` in the private HDFS.
fn drivers() -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = project("testdata/drivers");
    let copy = format!("cp '{}'/* . && mr fs -put words.txt text", folder.display());
    sandbox.sh(&copy).ok();
    sandbox
}

fn with_script(lines: &str) -> Sandbox {
    let sandbox = drivers();
    sandbox.write("steps.sh", format!("#!/bin/bash\n{JOB}\n{lines}\n"));
    sandbox
}

/// The names and checksums of all files in the folder and in `MR_HOME`.
fn snapshot(sandbox: &Sandbox) -> String {
    let list =
        "find . $MR_HOME ! -name staging | sort; find . $MR_HOME -type f -exec cksum {} + | sort";
    sandbox.sh(list).ok().stdout
}

/// Checks a driver, which must leave no trace.
#[track_caller]
fn check(sandbox: &Sandbox, words: &str, code: i32) -> Value {
    let before = snapshot(sandbox);
    let report = sandbox
        .sh(&format!("mr check --json {words}"))
        .exits(code)
        .json();
    assert_eq!(snapshot(sandbox), before);
    report
}

/// Each fault as its rule and the number of its job.
fn faults(report: &Value) -> Vec<String> {
    let mut faults = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        if finding["severity"] == "fault" {
            let rule = finding["rule"].as_str().unwrap();
            faults.push(format!("{rule} {}", finding["job"]["number"]));
        }
    }
    faults
}

fn of_each(list: &Value, field: &str) -> Value {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item[field].clone()).collect()
}

#[test]
fn a_pipeline_runs_and_its_jobs_are_shown_together() {
    let sandbox = with_script(
        "job text a -mapper cat; MR_SCRIPT= mr run wordcount words.txt w; mr run wordcount words.txt v",
    );
    let run = sandbox.sh("mr run script ./pipeline.sh").ok();
    assert!(run.stdout.ends_with("1\t2.0\n2\t1.5\n3\t2.0\n4\t1.0\n"));
    let run = sandbox.sh("mr run --json script ./steps.sh").ok().json();
    assert_eq!(run["driver"]["position"], 2);
    assert_eq!(run["earlier_jobs"][0]["driver"]["id"], run["driver"]["id"]);

    let list = sandbox.sh("mr job list --json").ok().json();
    let places = of_each(&of_each(&list["jobs"], "driver"), "position");
    assert_eq!(places, json!([1, 2, null, 1, 2]));
    sandbox
        .sh("mr job list")
        .says(&["(job 2 of ./pipeline.sh)"]);
    let first = run["earlier_jobs"][0]["job"].as_str().unwrap();
    sandbox
        .sh("mr job show")
        .says(&["Jobs of this driver", first]);
    sandbox
        .sh("mr job report --html r.html && cat r.html")
        .says(&[first]);
}

#[test]
fn a_script_keeps_its_words_its_input_and_its_exit_code() {
    let sandbox = Sandbox::new();
    let line = "echo in | mr run script sh -c 'cat; echo $0 $1; echo $HADOOP_HOME > home; exit 7' --json --help";
    assert_eq!(sandbox.sh(line).exits(7).stdout, "in\n--json --help\n");
    assert!(!fs::exists(sandbox.read("home").trim()).unwrap());
    sandbox.sh("mr run script sh -c 'kill -TERM $$'").exits(143);
    sandbox
        .sh("mr run script")
        .exits(2)
        .says(&["needs a command"]);
    sandbox.sh("mr run script home").exits(2).says(&["./home"]);
    sandbox.sh("mr check script --help").ok().says(&["java.io"]);
}

#[test]
fn options_reach_the_jobs_of_a_script() {
    let sandbox = with_script("mapred streaming -input text -output out -mapper 'cat words.txt -'");
    sandbox.sh("mr run --isolate script ./steps.sh").exits(1);
    let run = sandbox
        .sh("mr run script --reducers 3 --json ./steps.sh")
        .ok();
    assert_eq!(run.json()["reducers"], 3);
}

#[test]
fn a_bug_in_the_second_step_is_found_even_after_a_real_run() {
    let sandbox = drivers();
    let report = check(&sandbox, "script ./pipeline.sh -combiner mean.py", 1);
    assert_eq!(faults(&report), ["combiner-changes-answer 2"]);

    sandbox.sh("mr run script ./pipeline.sh").ok();
    let again = report["findings"][0]["command"].as_str().unwrap();
    sandbox
        .sh(again)
        .exits(1)
        .says(&["checking job 1", "in: job 2 (by_length.py"]);
    let report = check(&sandbox, "script ./pipeline.sh", 0);
    assert_eq!(report["findings"], json!([]));
}

#[test]
fn a_loops_job_is_checked_once() {
    let sandbox = with_script(
        "hadoop fs -cp text round0
        for n in 1 2 3; do job round$((n - 1)) round$n -mapper cat -cmdenv ROUND=$n -jobconf mapred.job.name=r$n; done
        job text left -mapper 'cat -u' & job text right -mapper rev & wait",
    );
    let report = check(&sandbox, "script ./steps.sh", 0);
    assert_eq!(
        of_each(&report["jobs"], "repeats"),
        json!([null, 1, 1, null, null])
    );
}

#[test]
fn an_earlier_output_is_no_fault_but_one_folder_for_two_jobs_is() {
    let sandbox = with_script("set -e; for to in \"$@\"; do job text $to -mapper cat; done");
    sandbox.sh("mr run script ./steps.sh out").ok();
    check(&sandbox, "script ./steps.sh out", 0);
    let report = check(&sandbox, "script ./steps.sh out out", 1);
    assert_eq!(faults(&report), ["job-refused 2"]);
}

#[test]
fn a_failure_is_found_once_and_must_not_be_ignored() {
    let sandbox = with_script("job text a -mapper false 2> /dev/null; job a b -mapper cat; true");
    let report = check(&sandbox, "script ./steps.sh", 1);
    assert_eq!(faults(&report), ["task-fails 1", "ignored-failure 1"]);
    check(
        &sandbox,
        "--allow task-fails,ignored-failure script ./steps.sh",
        0,
    );
}

#[test]
fn a_job_that_is_run_again_with_success_is_not_ignored() {
    let sandbox = with_script(
        "job text a -mapper cat
        job text a -mapper rev || { hadoop fs -rm -r a; job text a -mapper rev; }",
    );
    assert_eq!(
        faults(&check(&sandbox, "script ./steps.sh", 1)),
        ["job-refused 2"]
    );
}

#[test]
fn a_record_outside_the_sample_is_found() {
    let sandbox = with_script(
        "{ seq 20000; echo bad; } | hadoop fs -put - numbers
        job numbers out -mapper \"awk '/bad/ { exit 3 } { print }'\"",
    );
    let report = check(&sandbox, "--sample 1K script ./steps.sh", 1);
    assert_eq!(faults(&report), ["task-fails 1"]);
    assert!(report.to_string().contains("line 20001"), "{report}");
    assert!(!report.to_string().contains("mr replay"));
}

#[test]
fn a_failure_that_no_experiment_meets_comes_from_the_real_run() {
    // Only a job that is really run has an id with a date in it.
    let sandbox = with_script(
        "job text out -mapper \"awk 'ENVIRON[\\\"mapreduce_job_id\\\"] !~ /^job_0_/ { exit 3 } { print }'\"",
    );
    let report = check(&sandbox, "script ./steps.sh", 1);
    assert_eq!(faults(&report), ["task-fails 1"]);
    assert!(report.to_string().contains("in the real run"));
    assert!(!report.to_string().contains("mr replay"));
}

#[test]
fn a_script_that_fails_or_submits_nothing_never_passes() {
    let sandbox = with_script("job text a -mapper 'tee side-file'; exit 4");
    assert_eq!(
        faults(&check(&sandbox, "script ./steps.sh", 1)),
        ["driver-fails null"]
    );
    let nothing = sandbox.sh("mr check script hadoop fs -ls").exits(2);
    nothing
        .says(&["submitted no job", "exited with 0"])
        .omits("no faults");
    let refused =
        "mr check script mapred streaming -input absent -output a -mapper cat 2>&1 | tail -4";
    sandbox
        .sh(refused)
        .says(&["no job that could start", "absent"]);
}

#[test]
fn a_signal_ends_a_check_and_all_that_it_has_started() {
    let sandbox =
        with_script("job text a -mapper \"sh -c 'echo \\$\\$ > $PWD/../task; exec sleep 600'\"");
    let before = snapshot(&sandbox);
    let mut command = sandbox.command(MR);
    command
        .args(["check", "script", "./steps.sh"])
        .stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let task_id = || fs::read_to_string(sandbox.path("../task")).unwrap_or_default();
    wait_until("the task runs", || task_id().ends_with('\n'));
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(143));
    sandbox.sh(&format!("kill -0 {}", task_id())).exits(1);
    assert_eq!(snapshot(&sandbox), before);
}

#[test]
fn ctrl_c_ends_the_whole_script() {
    let sandbox =
        with_script("job text a -mapper \"sh -c 'touch started; sleep 600'\"; touch went-on");
    let mut command = sandbox.command(MR);
    command.args(["run", "script", "./steps.sh"]);
    let mut child = command
        .process_group(0)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the task runs", || sandbox.path("started").exists());
    kill_process_group(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(!sandbox.path("went-on").exists());
}

#[test]
fn a_job_that_is_cut_short_does_not_pass() {
    let sandbox = with_script(
        "mapred streaming -input text -output a -mapper \"sh -c 'touch $PWD/../task; sleep 600'\" &
        until [ -e ../task ]; do sleep 0.01; done
        kill $!; wait; true",
    );
    assert_eq!(
        faults(&check(&sandbox, "script ./steps.sh", 1)),
        ["unchecked 1"]
    );
}

#[test]
fn a_java_driver_is_checked_job_by_job() {
    if skips_java() {
        return;
    }
    let sandbox = drivers();
    sandbox.sh("mr run Steps.java count count").ok();
    sandbox
        .sh("mr job list")
        .says(&["(job 2 of Steps.java count count)"]);
    let report = check(&sandbox, "Steps.java count count crash", 1);
    assert_eq!(of_each(&report["jobs"], "repeats"), json!([null, 1, null]));
    assert_eq!(faults(&report), ["task-fails 3", "ignored-failure 3"]);
    sandbox
        .sh("mr check Steps.java dance")
        .exits(2)
        .says(&["submitted no job", "no step dance"]);
}

#[test]
fn a_check_stops_at_a_job_that_writes_no_files() {
    if skips_java() {
        return;
    }
    let sandbox = with_script(
        "export DATABASE=$PWD/database
        job text a -mapper cat
        (mr run Steps.java database count; touch went-on); touch went-on",
    );
    let report = check(&sandbox, "script ./steps.sh", 0);
    assert_eq!(
        of_each(&report["jobs"], "state"),
        json!(["succeeded", "not-run"])
    );
    assert!(
        report["findings"]
            .to_string()
            .contains("checking stops here")
    );
}
