//! `mr` under Hadoop's names, and `mr submit` as far as it goes without a cluster.

use crate::support::{Outcome, Sandbox};

const STREAMING: &str = "hadoop jar $HADOOP_HOME/share/hadoop/tools/lib/hadoop-streaming-*.jar";

fn as_hadoop(sandbox: &Sandbox, script: &str) -> Outcome {
    sandbox.sh(&format!(
        "export USER=me; eval \"$(mr hadoop-home ../hadoop)\"; {script}"
    ))
}

#[test]
fn a_job_script_runs_unchanged() {
    let sandbox = Sandbox::with(&[
        ("books/a.txt", "b a\n"),
        ("books/b.txt", "a\n"),
        ("input/mine", "precious"),
    ]);
    let script = format!(
        "set -e; hadoop version | head -1
        hdfs dfs -rm -r -f input /output; hdfs dfs -mkdir -p input; hadoop fs -put books/*.txt input
        yarn jar /opt/hadoop-mapreduce-examples.jar wordcount hdfs://namenode.invalid:8020/user/me/input /output
        {STREAMING} -input '/output/part*' -output hdfs:///second -mapper \"sh -c 'cat; echo reporter:counter:G,n,2 >&2'\"
        hadoop fs -cat '/second/part*'; hadoop fs -getmerge /output merged; hadoop fs -ls /second | cut -c1-10,60-
        hadoop fs -du input; hadoop fs -rm -r input; mapred job -list all | head -1"
    );
    let outcome = as_hadoop(&sandbox, &script).ok();
    let outcome = outcome.says(&[
        "INFO mapreduce.Job: Running job: job_",
        " map 100% reduce 100%",
        "\n\tG\n\t\tn=2\n",
        "Output directory: hdfs:///second",
    ]);
    assert!(
        outcome
            .stdout
            .starts_with("Hadoop 3.5.0\na\t2\nb\t1\nFound 2 it\n-rw-r--r--"),
        "{}",
        outcome.stdout
    );
    assert!(
        outcome
            .stdout
            .ends_with("4  4  input/a.txt\n2  2  input/b.txt\nDeleted input\nTotal jobs:2\n"),
        "{}",
        outcome.stdout
    );
    assert_eq!(
        [sandbox.read("merged"), sandbox.read("input/mine")],
        ["a\t2\nb\t1\n", "precious"]
    );
    sandbox
        .sh("mr job clean && mr fs -test -e /second/_SUCCESS")
        .ok();
}

#[test]
fn fs_has_hadoops_messages_and_exit_codes() {
    let sandbox = Sandbox::with(&[("a", "text\n"), ("tree/sub/b", "")]);
    sandbox.sh("mr fs -mkdir /d && mr fs -put a tree /d && mr fs -cp /d/a /d/c && mr fs -mv /d/c /d/tree && mr fs -touchz /d/z").ok();
    for (command, code, stderr) in [
        ("-ls /none", 1, "ls: `/none': No such file or directory\n"),
        ("-rm /none", 1, "rm: `/none': No such file or directory\n"),
        ("-rm -f /none", 0, ""),
        ("-mkdir /d", 1, "mkdir: `/d': File exists\n"),
        (
            "-mkdir /x/y",
            1,
            "mkdir: `hdfs:///x': No such file or directory\n",
        ),
        ("-put a /d", 1, "put: `/d/a': File exists\n"),
        ("-put -f a /d", 0, ""),
        ("-get /d/a", 1, "get: `a': File exists\n"),
        ("-rm /d", 1, "rm: `/d': Is a directory\n"),
        ("-rmdir /d", 1, "rmdir: `/d': Directory is not empty\n"),
        (
            "-cp /d /d/tree",
            1,
            "cp: `/d' to `/d/tree/d': is a subdirectory of itself\n",
        ),
        ("-test -e /none", 1, ""),
        ("-test -z /d/z", 0, ""),
    ] {
        assert_eq!(
            sandbox.sh(&format!("mr fs {command}")).exits(code).stderr,
            stderr,
            "{command}"
        );
    }
    sandbox
        .sh("mr fs -x")
        .exits(255)
        .says(&["-x: Unknown command"]);
    assert_eq!(
        sandbox.sh("mr fs -ls -R -C 'hdfs://h:1/d/t*'").stdout,
        "hdfs://h:1/d/tree/c\nhdfs://h:1/d/tree/sub\nhdfs://h:1/d/tree/sub/b\n"
    );
    assert_eq!(
        sandbox
            .sh("gzip -c a | mr fs -put - /z.gz && mr fs -text /z.gz")
            .stdout,
        "text\n"
    );
}

#[test]
fn nothing_leads_out_of_the_private_folder() {
    let sandbox = Sandbox::with(&[("real/secret", "x\n")]);
    sandbox
        .sh("mr fs -mkdir /d && ln -s $PWD/real $MR_HOME/hdfs/d/link")
        .ok();
    for command in [
        "fs -cat /d/link/secret",
        "fs -rm -r /d/link/secret",
        "fs -get /d copy",
        "fs -put real/secret /d/link/new",
        "streaming -input /d/link -output o",
        "jar examples.jar teragen 1 /d/link/o",
    ] {
        sandbox
            .sh(&format!("mr {command}"))
            .exits(1)
            .says(&["leads out"]);
    }
    for escape in [
        "/../../work/real",
        "../../../../work/real",
        "/{../..,x/y}/work/real",
        r"/\.\./\.\./work/real",
    ] {
        sandbox.sh(&format!("mr fs -rm -r '{escape}'")).exits(1);
    }
    sandbox.sh("mr fs -rm -r /d").ok();
    assert_eq!(sandbox.names("real"), ["secret"]);
}

#[test]
fn a_local_default_file_system_means_real_files() {
    let site = "<configuration><property><name>fs.default.name</name><value>file:///</value></property></configuration>";
    let sandbox = Sandbox::with(&[("in", "a\n"), ("conf/core-site.xml", site)]);
    let script = "export HADOOP_CONF_DIR=conf; mapred streaming -input in -output out -mapper cat && hadoop fs -cat out/part-00000";
    assert_eq!(
        [
            as_hadoop(&sandbox, script).ok().stdout,
            sandbox.read("out/part-00000")
        ],
        ["a\t\n", "a\t\n"]
    );
}

#[test]
fn jobs_end_with_hadoops_exit_codes() {
    let sandbox = Sandbox::with(&[("in", "a\n"), ("full/file", "")]);
    let streaming = |options: &str| {
        as_hadoop(
            &sandbox,
            &format!("hadoop fs -put -f in; {STREAMING} {options}"),
        )
        .says(&["Streaming Command Failed!"])
    };
    streaming("-input none -output o").exits(5);
    streaming("-input in -output in").exits(5);
    streaming("-input in -output o -wrong").exits(1);
    streaming("-input in -output o -mapper false")
        .exits(1)
        .says(&["_m_000000_0, Status : FAILED\nError: the mapper `false` exited"]);
    as_hadoop(&sandbox, "hadoop jar hadoop-examples.jar wordcount in").exits(2);
    as_hadoop(&sandbox, "hadoop jar mine.jar Main")
        .exits(1)
        .says(&["there is no file mine.jar"]);
    sandbox
        .sh("mr hadoop-home full")
        .exits(1)
        .says(&["not empty"]);
}

#[test]
fn submit_skips_mr_itself_and_refuses_what_cannot_work() {
    let sandbox = Sandbox::with(&[("in", "a\n"), ("map.py", "#!/usr/bin/env python3\n")]);
    as_hadoop(
        &sandbox,
        "MR=$(which mr); PATH=$HADOOP_HOME/bin $MR submit wordcount in out",
    )
    .exits(1)
    .says(&["other than mr itself"]);
    let dry_run = |job: &str| sandbox.sh(&format!("mr submit --dry-run {job}"));
    dry_run("terasort in out")
        .exits(1)
        .says(&["cannot carry", "fixed length"]);
    dry_run("--binary map.py wordcount in out")
        .exits(1)
        .says(&["not a Linux program"]);
    dry_run("streaming -input in -output out -mapper map.py")
        .exits(1)
        .says(&["unshipped-file", "was not sent"]);
    let job = "streaming -D my.token=hunter2 -files hdfs:///list -input in -output out -mapper 'grep -v x'";
    assert!(dry_run(job).ok().stdout.ends_with(&format!(
        "{}\n",
        job.replace("my.token=hunter2", "'my.token=******'").trim_start_matches("streaming")
    )));
    dry_run("streaming -input in -output out -mapper org.example.Mine")
        .ok()
        .says(&["goes unchecked"]);
    dry_run("mine.jar Main -D a=b")
        .ok()
        .says(&["hadoop jar mine.jar Main -D a=b\n"]);
    sandbox
        .sh("mr run wordcount -D mapreduce.framework.name=yarn in out")
        .ok()
        .says(&["mr submit"]);
}

/// Runs the streaming jobs that carry a Rust job, with `mr` in Hadoop's place.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_carried_job_gives_the_same_parts() {
    use crate::{library::READINGS, support::example};

    let sandbox = Sandbox::with(&[
        ("readings", READINGS),
        ("pairs", "5 2\n-3 1\n5 -7\n0\n9 9\n"),
        ("stop.txt", ""),
    ]);
    sandbox.write("text", b"b a\xff a\0 b\nc b a\0\n");
    let readings = example("readings").display().to_string();
    for (program, job) in [
        ("mr", "wordcount --reducers 3 text"),
        ("mr", "wordcount --reducers 0 text"),
        ("mr", "secondarysort --reducers 4 pairs"),
        (
            &readings,
            "highest -D readings.kept=1 --reducers 2 readings",
        ),
        (&readings, "mean readings"),
    ] {
        sandbox.sh(&format!("rm -rf here there; {program} run {job} here && {program} submit --dry-run {job} there | sed 's/^[^ ]*mapred/mr run/' | bash")).ok();
        assert!(
            sandbox
                .files("here")
                .into_values()
                .eq(sandbox.files("there").into_values()),
            "{job}"
        );
    }
}

/// A client that logs its commands, and whose jobs print a result or, while `hang` exists, never end.
fn with_mock_client() -> Sandbox {
    let client = "#!/bin/sh\necho \"$*\" >> calls\n[ \"$1\" = jar ] || exit 0\n\
        echo '1 INFO mapreduce.Job: Running job: job_1_0001'\necho 'Pi is 3.14'\nwhile [ -e hang ]; do sleep 0.1; done\n";
    let sandbox = Sandbox::with(&[("client/bin/hadoop", client), ("res/part-00000", "a\n")]);
    sandbox.set_mode("client/bin/hadoop", 0o755);
    sandbox
}

#[test]
fn submit_shows_what_a_jar_prints_and_never_fetches_over_its_input() {
    let sandbox = with_mock_client();
    sandbox
        .sh("HADOOP_HOME=client mr submit mine.jar pi")
        .ok()
        .says(&["Pi is 3.14"])
        .omits("reducer");
    sandbox
        .sh("HADOOP_HOME=client mr submit --upload --fetch --overwrite streaming -input res -output res -mapper cat")
        .exits(1)
        .says(&["holds the input"]);
    sandbox
        .sh("mr submit --dry-run --reducers 3 streaming -input a -output b -mapper cat -jobconf mapred.reduce.tasks=1")
        .ok()
        .omits("-jobconf");
}

#[test]
fn a_job_outlives_a_killed_submit_until_job_kill() {
    let sandbox = with_mock_client();
    let script = "export HADOOP_HOME=client; touch hang; mr submit mine.jar 2> log & \
        until grep -qs job_1_0001 log; do sleep 0.05; done; kill -9 $!; wait; mr job kill";
    sandbox.sh(script).ok().says(&["is now killed"]);
    assert!(sandbox.read("calls").ends_with("job -kill job_1_0001\n"));
}

#[test]
fn fs_loses_nothing_to_a_link_or_to_mixed_sources() {
    let sandbox = Sandbox::with(&[("a/x", "kept\n")]);
    sandbox
        .sh("ln -s a b; mr fs -moveFromLocal -f a/x file://$PWD/b/x")
        .exits(1)
        .says(&["identical"]);
    assert_eq!(sandbox.read("a/x"), "kept\n");
    sandbox
        .sh("echo more | mr fs -appendToFile a/x - joined")
        .exits(1)
        .says(&["sole input"]);
    sandbox
        .sh("mr streaming -input a -output out -mapper cat")
        .says(&["in the private HDFS", "mr fs -put"]);
}
