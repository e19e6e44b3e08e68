//! `mr submit` against a stand-in for the cluster's client.

use std::fs::File;
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{MR, Outcome, Sandbox, wait_until};

/// Notes its words in `calls`, and does what the script named for its tool or action says, such as `on-kill`.
const CLIENT: &str = r#"#!/bin/sh
echo "${0##*/} $*" >> "$MOCK/calls"
action=$1
for word; do
  case $word in -kill | -status | -get) action=${word#-} ;; esac
done
[ ! -e "$MOCK/on-$action" ] || . "$MOCK/on-$action"
"#;

const ID: &str = "job_1700000000000_0007";
const RUNNING: &str = "echo '1 INFO mapreduce.Job: Running job: job_1700000000000_0007'";
const HANG: &str = "touch started; sleep 60";
const JOB: &str = "-input in -output out -mapper cat";

const SITE: &str =
    "<configuration><property><name>a</name><value>b</value></property></configuration>";
const OPTIONS: &str = "-conf site.xml -fs hdfs://other -jt rm:8032 -D my.password=hunter2";

/// A sandbox with a client whose jobs do what `job` says.
fn cluster(job: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("in", "a\n"), ("site.xml", SITE), ("on-jar", job)]);
    for launcher in ["hadoop", "mapred", "yarn"] {
        sandbox.write(&format!("client/bin/{launcher}"), CLIENT);
    }
    sandbox.write("client/share/hadoop/tools/lib/hadoop-streaming-3.jar", "");
    sandbox
}

fn sh(sandbox: &Sandbox, line: &str) -> Outcome {
    sandbox.sh(&format!("export MOCK=$PWD HADOOP_HOME=client; {line}"))
}

/// Starts `mr submit`, whose stderr goes to `log`, and returns once the job hangs.
fn start(sandbox: &Sandbox, words: &str) -> Child {
    let mut command = sandbox.command(MR);
    command
        .arg("submit")
        .args(words.split(' '))
        .env("MOCK", &sandbox.work)
        .env("HADOOP_HOME", "client");
    let submit = command
        .stderr(File::create(sandbox.path("log")).unwrap())
        .spawn()
        .unwrap();
    wait_until("the job runs", || sandbox.path("started").exists());
    submit
}

/// Returns what `mr submit` said.
fn interrupt(sandbox: &Sandbox, words: &str) -> String {
    let mut submit = start(sandbox, words);
    kill_process(Pid::from_child(&submit), Signal::INT).unwrap();
    assert_eq!(submit.wait().unwrap().code(), Some(130));
    sandbox.read("log")
}

fn abandon(sandbox: &Sandbox, words: &str) {
    let mut submit = start(sandbox, words);
    wait_until("the job has its id", || sandbox.read("log").contains(ID));
    submit.kill().unwrap();
    submit.wait().unwrap();
}

fn state(sandbox: &Sandbox) -> String {
    sandbox.sh("mr job show --json").json()["state"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn calls_with(sandbox: &Sandbox, word: &str) -> Vec<String> {
    let calls = sandbox.read("calls");
    calls
        .lines()
        .filter(|call| call.split(' ').any(|other| other == word))
        .map(str::to_owned)
        .collect()
}

fn failing(reason: &str) -> String {
    format!(
        "{RUNNING}; printf '1 INFO mapreduce.Job: Job {ID} failed with state {reason}\\n'; exit 1"
    )
}

#[test]
fn every_command_goes_to_the_cluster_that_the_job_names() {
    let sandbox = cluster(RUNNING);
    let spelt_otherwise =
        "--conf site.xml -files in -fs hdfs://other -jt rm:8032 -Dmy.password=hunter2";
    let job = format!("mr submit --upload --fetch streaming {spelt_otherwise} {JOB} -jobconf x=y");
    sh(&sandbox, &job).ok().says(&["done: "]).omits("hunter2");
    for action in ["-mkdir", "-put", "-get", "-rm"] {
        let call = &calls_with(&sandbox, action)[0];
        assert!(
            call.starts_with(&format!("hadoop fs {OPTIONS} -D x=y {action} ")),
            "{call}"
        );
    }
}

#[test]
fn ctrl_c_kills_the_job_on_its_own_cluster() {
    for job in [
        format!("streaming {OPTIONS} {JOB}"),
        format!("mine.jar Main {OPTIONS} in out"),
    ] {
        let sandbox = cluster(&format!("{RUNNING}; {HANG}"));
        assert!(interrupt(&sandbox, &job).contains("the job was stopped"));
        assert_eq!(
            calls_with(&sandbox, "-kill"),
            [format!("mapred job {OPTIONS} -kill {ID}")]
        );
        assert_eq!(state(&sandbox), "killed");
    }
}

#[test]
fn a_later_kill_finds_the_cluster_from_anywhere() {
    let by_stand_in =
        format!("mr hadoop-home ../stand-in > /dev/null; ../stand-in/bin/hadoop job -kill {ID}");
    for (kill, answer) in [
        ("mr job kill", "is now killed"),
        (&by_stand_in, "Killed job"),
    ] {
        let sandbox = cluster(&format!("{RUNNING}; {HANG}"));
        abandon(&sandbox, &format!("--upload streaming {OPTIONS} {JOB}"));
        assert_eq!(state(&sandbox), "detached");
        sandbox
            .sh("! grep -r --include='*.json' hunter2 $MR_HOME")
            .ok();

        sandbox
            .sh(&format!("export MOCK=$PWD; cd client; {kill}"))
            .ok()
            .says(&[answer]);
        let options = OPTIONS.replace("site.xml", sandbox.path("site.xml").to_str().unwrap());
        assert_eq!(
            calls_with(&sandbox, "-kill"),
            [format!("mapred job {options} -kill {ID}")]
        );
        assert!(calls_with(&sandbox, "-rm")[0].contains(&options));
        assert_eq!(state(&sandbox), "killed");
    }
}

#[test]
fn a_later_kill_says_what_came_of_it() {
    let sandbox = cluster(&format!("{RUNNING}; {HANG}"));
    abandon(&sandbox, &format!("streaming {OPTIONS} {JOB}"));
    sh(&sandbox, "mv site.xml aside; mr job kill")
        .exits(1)
        .says(&["site.xml is gone"]);
    sandbox.write("on-kill", "echo 'hunter2 is not allowed'; exit 255");
    sh(&sandbox, "mv aside site.xml; mr job kill")
        .exits(1)
        .says(&["may still run", "not allowed"])
        .omits("hunter2");
    sandbox.write("on-status", "echo 'Job state: SUCCEEDED'");
    sh(&sandbox, "mr job kill")
        .ok()
        .says(&["has already succeeded"]);
    assert_eq!(state(&sandbox), "succeeded");
}

#[test]
fn a_job_that_was_not_killed_is_not_called_stopped_and_keeps_its_input() {
    for job in [HANG.to_owned(), format!("{RUNNING}; {HANG}")] {
        let sandbox = cluster(&job);
        sandbox.write("on-kill", "exit 255");
        let said = interrupt(&sandbox, &format!("--upload streaming {JOB}"));
        assert!(
            said.contains("may still run") && !said.contains("stopped"),
            "{said}"
        );
        assert_eq!(state(&sandbox), "detached");
        assert!(calls_with(&sandbox, "-rm").is_empty());
        sh(&sandbox, "mr job kill")
            .exits(1)
            .says(&["may still run"]);
    }
}

#[test]
fn a_job_in_the_background_is_not_done_and_keeps_its_input() {
    let sandbox = cluster(
        "echo '1 INFO impl.YarnClientImpl: Submitted application application_1700000000000_0007'",
    );
    let job = format!("--upload streaming {JOB} -background");
    sh(&sandbox, &format!("mr submit --fetch {job}"))
        .exits(2)
        .says(&["-background does not wait"]);
    sh(&sandbox, &format!("mr submit --dry-run {job}"))
        .ok()
        .omits("-rm");
    sh(&sandbox, &format!("mr submit {job}"))
        .ok()
        .says(&["submitted: ", "is left on the cluster"])
        .omits("done");
    assert!(calls_with(&sandbox, "-rm").is_empty());
    assert_eq!(state(&sandbox), "detached");
    sh(&sandbox, "mr job kill").ok();
    assert_eq!(
        calls_with(&sandbox, "-kill"),
        [format!("mapred job -kill {ID}")]
    );
    assert_eq!(calls_with(&sandbox, "-rm").len(), 1);

    sandbox.write("on-status", "echo 'Job state: RUNNING'");
    assert_eq!(
        sh(&sandbox, "mr submit --json leaves.jar").ok().json()["state"],
        "detached"
    );
}

#[test]
fn the_end_of_the_client_is_not_taken_for_the_end_of_the_job() {
    let sandbox = cluster(&format!(
        "{RUNNING}; echo 'java.io.IOException: Connection reset'; exit 5"
    ));
    sh(&sandbox, &format!("mr submit --upload streaming {JOB}"))
        .exits(1)
        .says(&["may still run", "Connection reset"]);
    assert!(calls_with(&sandbox, "-rm").is_empty());

    sandbox.write(
        "on-jar",
        failing("FAILED due to: no room").replace("exit 1", "exit 0"),
    );
    sh(&sandbox, "mr submit careless.jar")
        .exits(1)
        .says(&["no room"])
        .omits("done");
}

#[test]
fn the_clusters_reason_is_given() {
    for (logged, ending) in [("KILLED", "killed"), ("FAILED", "failed")] {
        let retried =
            "echo '1 INFO mapreduce.Job: Task Id : attempt_1_0007_m_000000_0, Status : FAILED'";
        let job = failing(&format!(
            "{logged} due to: Queue was drained\\nby the admin"
        ));
        let sandbox = cluster(&format!("{RUNNING}; {retried}; {job}"));
        sh(&sandbox, &format!("mr submit --upload streaming {JOB}"))
            .exits(1)
            .says(&["was drained", "by the admin"]);
        assert_eq!(state(&sandbox), ending);
        assert_eq!(calls_with(&sandbox, "-rm").len(), 1);
    }
}

#[test]
fn a_failed_tasks_stderr_is_found_in_any_order_and_on_the_jobs_cluster() {
    let file = |container: &str, name: &str, text: &str| {
        format!(
            "Container: {container} on node\nLogType:{name}\nLogContents:\n{text}\nEnd of LogType:{name}\n\n"
        )
    };
    let mut files = [
        file("container_1", "stderr", "all is well"),
        file("container_2", "syslog", "Exception running child"),
        file("container_3", "stderr", "all is well"),
        file("container_2", "stderr", "KeyError: 7"),
    ];
    let sandbox = cluster(&failing("FAILED due to: Task failed task_1_0007_m_000001"));
    sandbox.write("client/etc/hadoop/core-site.xml", SITE);
    sandbox.write(
        "on-logs",
        "cat logs; cat \"$HADOOP_CONF_DIR\"/*-site.xml > seen",
    );
    for _ in 0..files.len() {
        files.rotate_left(1);
        sandbox.write("logs", files.concat());
        sh(&sandbox, &format!("mr submit streaming {OPTIONS} {JOB}"))
            .exits(1)
            .says(&["KeyError: 7"])
            .omits("is well");
    }
    sandbox
        .sh("cat seen")
        .says(&[SITE, "/site.xml\"/>", "hdfs://other", "rm:8032"]);
}

#[test]
fn uploaded_files_of_one_name_do_not_collide() {
    let sandbox = cluster(RUNNING);
    for name in ["d/1/a.txt", "d/1/log.txt", "d/2/log.txt"] {
        sandbox.write(name, "a\n");
    }
    sh(
        &sandbox,
        "mr submit --upload streaming -input 'd/*/*.txt' -output out -mapper cat",
    )
    .ok();
    let puts = calls_with(&sandbox, "-put");
    assert_eq!(
        puts.iter()
            .map(|put| put.matches(".txt").count())
            .collect::<Vec<_>>(),
        [2, 1]
    );
    let folders: Vec<_> = puts
        .iter()
        .map(|put| put.rsplit(' ').next().unwrap())
        .collect();
    assert_ne!(folders[0], folders[1]);
    assert!(calls_with(&sandbox, "-mkdir")[0].ends_with(&folders.join(" ")));
    assert!(
        calls_with(&sandbox, "jar")[0]
            .contains(&format!("-input {}/* -input {}/*", folders[0], folders[1]))
    );
}

#[test]
fn a_fetch_takes_the_outputs_name_as_it_is_and_does_not_blame_the_job() {
    let sandbox = cluster(RUNNING);
    sandbox.write("on-get", "echo 'get: no live nodes'; exit 1");
    let failed = sh(
        &sandbox,
        "mr submit --fetch streaming -input in -output 'out[1]' -mapper cat",
    );
    failed
        .exits(1)
        .says(&["the job succeeded", "no live nodes"]);
    assert!(sandbox.read("calls").contains(r"-get out\[1\]/* "));
    assert!(!sandbox.path("out[1]").exists());
}

#[test]
fn bigtops_layout_is_known() {
    let sandbox = cluster(&format!("{RUNNING}; {HANG}"));
    for launcher in [
        "bin/hadoop",
        "lib/hadoop/bin/hadoop",
        "lib/hadoop-mapreduce/bin/mapred",
    ] {
        sandbox.write(&format!("usr/{launcher}"), CLIENT);
    }
    sandbox.write("usr/lib/hadoop-yarn/bin/yarn", CLIENT);
    sandbox.write(
        "usr/lib/hadoop-mapreduce/hadoop-streaming-3-sources.jar",
        "",
    );
    sandbox.write("usr/lib/hadoop-mapreduce/hadoop-streaming.jar", "");
    sandbox.write(
        "on-logs",
        "printf 'LogType:syslog\\nLogContents:\\nException running child\\n'",
    );
    for home in ["usr", "usr/lib/hadoop"] {
        let submit = format!("rm -f calls; export HADOOP_HOME={home}; mr submit streaming {JOB}");
        sandbox.write("on-jar", RUNNING);
        sh(
            &sandbox,
            &format!("{submit} -background; mr job kill; cat calls"),
        )
        .says(&[
            "usr/lib/hadoop-mapreduce/hadoop-streaming.jar",
            "mapred job -kill",
        ]);
        sandbox.write(
            "on-jar",
            failing("FAILED due to: Task failed task_1_0007_m_000001"),
        );
        sh(&sandbox, &format!("{submit}; cat calls")).says(&["yarn logs -applicationId"]);
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_maximum_split_size_asks_for_no_more_maps_than_a_client_can_list() {
    let job = "mr submit --dry-run wordcount -D mapreduce.input.fileinputformat.split.maxsize=1000 in out";
    sh(&cluster(""), job)
        .ok()
        .says(&["mapreduce.job.maps=1000000 ", "split.minsize=1000 "]);
}

#[test]
fn printed_commands_mean_the_same_in_every_shell() {
    let words = [
        "a\tb'; touch RAN #",
        "-\x1b[2J%s\\n!x",
        "\n\n",
        "a\nb\r\n",
        "=ls",
        "",
        "é\u{202e}$(id)`id`\"",
        "~",
    ];
    let sandbox = cluster("shift 2; printf '%s\\0' \"$@\"");
    let mut submit = sandbox.command(MR);
    submit
        .args(["submit", "--dry-run", "mine.jar", "Main"])
        .args(words)
        .env("HADOOP_HOME", "client");
    let printed = Outcome::of(&mut submit).ok().stdout;
    assert!(
        printed
            .bytes()
            .all(|byte| byte == b'\n' || (b' '..=b'~').contains(&byte)),
        "{printed}"
    );
    sandbox.write("go.sh", &printed);
    let installed = sandbox.sh("command -v sh dash bash zsh").stdout;
    assert!(installed.contains("bash"));
    for shell in installed.lines() {
        let ran = sh(&sandbox, &format!("{shell} go.sh")).ok();
        assert_eq!(
            ran.stdout,
            format!("Main\0{}\0", words.join("\0")),
            "{shell}"
        );
    }
}

#[test]
fn counters_answer_to_their_names_in_java() {
    let listed = "1 INFO mapred.Task: Final Counters for attempt_1: Counters: 1\n\tMine\n\t\tMAP_INPUT_RECORDS=16\n\
        1 INFO mapreduce.Job: Counters: 5\n\tFile System Counters\n\t\tHDFS: Number of bytes read=11\n\
        \tJob Counters \n\t\tLaunched map tasks=12\n\tMap-Reduce Framework\n\t\tMap input records=13\n\
        \t\tShuffled Maps =14\n\tFile Output Format Counters \n\t\tBytes Written=15\n\tMine\n\t\tMAP_INPUT_RECORDS=16\n";
    let sandbox = cluster(&format!("{RUNNING}; cat counters"));
    sandbox.write("counters", listed);
    sh(&sandbox, "mr submit mine.jar; mr hadoop-home stand-in").ok();
    for (counter, value) in [
        (
            "org.apache.hadoop.mapreduce.FileSystemCounter HDFS_BYTES_READ",
            "11",
        ),
        (
            "org.apache.hadoop.mapreduce.JobCounter TOTAL_LAUNCHED_MAPS",
            "12",
        ),
        (
            "org.apache.hadoop.mapreduce.TaskCounter MAP_INPUT_RECORDS",
            "13",
        ),
        ("'Map-Reduce Framework' 'Map input records'", "13"),
        (
            "'org.apache.hadoop.mapred.Task$Counter' SHUFFLED_MAPS",
            "14",
        ),
        (
            "org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter BYTES_WRITTEN",
            "15",
        ),
        ("Mine MAP_INPUT_RECORDS", "16"),
    ] {
        assert_eq!(
            sandbox
                .sh(&format!("stand-in/bin/hadoop job -counter {ID} {counter}"))
                .ok()
                .stdout
                .trim(),
            value
        );
    }
}

#[test]
fn each_job_of_a_driver_gets_its_own_entry_and_a_failed_one_counts() {
    let job = |number: u32, ending: &str| {
        format!(
            "echo '1 INFO x: number of splits:{number}'; echo '1 INFO x: Running job: job_1_{number}'
             echo '1 INFO x: Job job_1_{number} {ending}'
             printf '1 INFO x: Counters: 1\\n\\tMine\\n\\t\\tSeen={number}\\n'\n"
        )
    };
    let well = "completed successfully";
    let sandbox = cluster(&(job(2, well) + &job(3, well)));
    let last = sh(&sandbox, "mr submit --json two.jar Main").ok().json();
    for (record, number) in [(&last["earlier_jobs"][0], 2), (&last, 3)] {
        assert_eq!(record["state"], "succeeded");
        assert_eq!(record["cluster"]["id"], format!("job_1_{number}"));
        assert_eq!(record["maps"], number);
        assert_eq!(record["counters"]["Mine"]["Seen"], number);
        assert_eq!(record["driver"]["position"], number - 1);
    }

    let failed = job(2, "failed with state FAILED due to: no room");
    sandbox.write("on-jar", failed + &job(3, well));
    sh(&sandbox, "mr submit two.jar Main")
        .exits(1)
        .says(&["no room", "done: "]);
}
