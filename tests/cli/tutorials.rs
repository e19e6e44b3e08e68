//! A student's first week: the steps of Hadoop's tutorials, in a folder from `mr hadoop-home`.

use std::fs;

use crate::java::sh;
use crate::support::{Outcome, Sandbox, project, skips_java};

const EXAMPLES: &str = "bin/hadoop jar share/hadoop/mapreduce/hadoop-mapreduce-examples-3.5.0.jar";
const SMALL_BLOCKS: &str = "-D dfs.namenode.fs-limits.min-block-size=512";

/// Lays out the folder `hadoop`, with these options.
fn installed(options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("mr hadoop-home {options} hadoop")).ok();
    sandbox
}

/// Runs steps from inside the folder, with nothing exported. The first failure ends them.
fn steps(sandbox: &Sandbox, script: &str) -> Outcome {
    let script = format!("set -e; export USER=me; cd hadoop; {script}");
    sh(sandbox, &script)
}

fn configure(sandbox: &Sandbox, file: &str, name: &str, value: &str) {
    let property = format!("<property><name>{name}</name><value>{value}</value></property>");
    sandbox.write(
        &format!("hadoop/etc/hadoop/{file}-site.xml"),
        format!("<configuration>{property}</configuration>"),
    );
}

/// The number of splits of each job in a log.
fn split_counts(log: &str) -> Vec<&str> {
    let lines = log.lines();
    let found = lines.filter_map(|line| line.split_once("number of splits:"));
    found.map(|(_, count)| count).collect()
}

#[test]
fn one_node_goes_from_standalone_to_hdfs_to_yarn() {
    let sandbox = installed("--standalone");
    steps(&sandbox, "bin/hadoop").ok().says(&["Usage: hadoop"]);
    let grep = format!("{EXAMPLES} grep input output 'dfs[a-z.]+'");
    let standalone = format!("mkdir input; cp etc/hadoop/*.xml input; {grep}; cat output/*");
    assert_eq!(steps(&sandbox, &standalone).ok().stdout, "1\tdfsadmin\n");

    configure(&sandbox, "core", "fs.defaultFS", "hdfs://localhost:9000");
    configure(&sandbox, "hdfs", "dfs.replication", "1");
    for daemon_step in ["bin/hdfs namenode -format", "sbin/start-dfs.sh"] {
        steps(&sandbox, daemon_step)
            .ok()
            .says(&["no daemon is needed"]);
    }
    let in_hdfs = format!(
        "bin/hdfs dfs -mkdir /user; bin/hdfs dfs -mkdir /user/me; bin/hdfs dfs -mkdir input
        bin/hdfs dfs -put etc/hadoop/*.xml input; {grep}; bin/hdfs dfs -cat output/*"
    );
    // Hadoop promises no order for matches with equal counts.
    let found = "1\tdfs.replication\n1\tdfsadmin\n";
    assert_eq!(steps(&sandbox, &in_hdfs).ok().stdout, found);
    steps(&sandbox, "bin/hdfs dfs -mkdir /user").exits(1);
    steps(
        &sandbox,
        "bin/hadoop org.apache.hadoop.fs.FsShell -test -d input",
    )
    .ok();

    configure(&sandbox, "mapred", "mapreduce.framework.name", "yarn");
    let on_yarn = format!(
        "bin/hdfs namenode -format; sbin/start-yarn.sh; bin/hdfs dfs -rm -r output; {grep}
        bin/hdfs dfs -get output fetched; sbin/stop-yarn.sh; sbin/stop-dfs.sh"
    );
    steps(&sandbox, &on_yarn).ok().omits("WARN");
    assert_eq!(sandbox.read("hadoop/fetched/part-r-00000"), found);
}

#[test]
fn a_local_path_that_hdfs_lacks_leads_to_standalone_mode() {
    let sandbox = installed("");
    sandbox.write("hadoop/input/a", "a\n");
    let job = format!("{EXAMPLES} wordcount input output");
    steps(&sandbox, &job)
        .exits(255)
        .says(&["hadoop-home --standalone"]);
    steps(&sandbox, "bin/hadoop fs -ls input")
        .exits(1)
        .says(&["hadoop-home --standalone"]);
    steps(&sandbox, "bin/hadoop fs -ls other")
        .exits(1)
        .omits("standalone");
    steps(&sandbox, &format!("mr hadoop-home --standalone .; {job}")).ok();
    assert_eq!(sandbox.read("hadoop/output/part-r-00000"), "a\t1\n");
}

#[test]
fn the_folders_settings_are_found_and_kept() {
    let sandbox = installed("");
    configure(&sandbox, "core", "fs.defaultFS", "hdfs://${env.PLACE}");
    sandbox.write("hadoop/etc/hadoop/hadoop-env.sh", "export PLACE=there\n");
    let script = "mr hadoop-home --standalone . || true; eval \"$(mr hadoop-home .)\"; cd ..
        ln -s hadoop/bin/hdfs hdfs; ./hdfs getconf -confKey fs.defaultFS
        hdfs getconf -confKey fs.default.name; HADOOP_CONF_DIR=. hdfs getconf -confKey fs.defaultFS
        hdfs getconf -confKey dfs.blocksize; hdfs dfsadmin -safemode get";
    let outcome = steps(&sandbox, script).ok().says(&["has been edited"]);
    assert_eq!(
        outcome.stdout,
        "hdfs://there\nhdfs://there\nhdfs:///\n134217728\nSafe mode is OFF\n"
    );
    steps(&sandbox, "bin/hdfs getconf -confKey none").exits(255);
    steps(&sandbox, "bin/hdfs dfsadmin -safemode enter").says(&["stays OFF"]);

    // A folder need have no more than its links.
    let bare =
        "rm -r etc/hadoop/* sbin; echo text | bin/hdfs dfs -put - a; bin/hdfs dfsadmin -report";
    steps(&sandbox, bare).ok().says(&["DFS Used: 5 (5 B)"]);
}

#[test]
fn a_block_size_follows_its_file() {
    let sandbox = installed("");
    sandbox.write("hadoop/a", "word\n".repeat(500));
    let script = format!(
        "fs() {{ bin/hdfs dfs {SMALL_BLOCKS} \"$@\"; }}
        fs -mkdir d; fs -D dfs.blocksize=1k -put a d/put; fs -D dfs.blocksize=1k -put a d/again
        fs -D dfs.blocksize=2k -appendToFile a d/put; fs -D dfs.blocksize=2k -appendToFile a d/new
        fs -cp -p d/put d/copy; fs -D dfs.blocksize=512 -cp d/put d/small; fs -put -f a d/again
        fs -D dfs.blocksize=4k -put a d/gone; fs -rm d/gone > /dev/null; fs -touchz d/gone
        fs -mv d e; fs -stat '%n %o' 'e/*'"
    );
    let sizes = "again 134217728\ncopy 134217728\ngone 134217728\nnew 2048\nput 1024\nsmall 512\n";
    sandbox.write("hadoop/moves.sh", &script);
    steps(&sandbox, "mr check script bash moves.sh || true").says(&[sizes]);
    assert_eq!(steps(&sandbox, &script).ok().stdout, sizes);

    let grown = "bin/hdfs dfs -appendToFile a e/new; bin/hdfs dfs -stat 'kept %o' e/new";
    steps(
        &sandbox,
        &format!("mr check script bash -c \"{grown}\" || true"),
    )
    .says(&["kept 2048"]);
    steps(&sandbox, "bin/hdfs fsck e/new -files -blocks")
        .ok()
        .says(&[
            "/user/me/e/new 2500 bytes, replicated: replication=1, 2 block(s):  OK",
            "_0 len=2048",
            "_1 len=452",
            "is HEALTHY",
        ]);
}

#[test]
fn jobs_split_each_file_by_its_own_block_size() {
    let sandbox = installed("");
    sandbox.write("hadoop/a", "word\n".repeat(500));
    configure(
        &sandbox,
        "hdfs",
        "dfs.namenode.fs-limits.min-block-size",
        "0",
    );
    let script = format!(
        "bin/hdfs dfs -mkdir in; bin/hdfs dfs -D dfs.blocksize=1k -put a in; bin/hdfs dfs -put a in/b
        {EXAMPLES} wordcount in counts; bin/hdfs dfs -cat 'counts/*'
        bin/mapred streaming -D dfs.blocksize=512 -input in -output copy -mapper cat
        bin/hdfs dfs -stat %o copy/part-00000
        MR_OPTIONS='--block-size 1M' {EXAMPLES} wordcount in whole"
    );
    let outcome = steps(&sandbox, &script).ok();
    assert_eq!(split_counts(&outcome.stderr), ["4", "4", "2"]);
    assert_eq!(outcome.stdout, "word\t1000\n512\n");
    steps(&sandbox, "mr splits hdfs:///user/me/in/a")
        .ok()
        .says(&["3 blocks", "3 splits"]);
}

#[test]
fn a_block_size_must_be_one_that_hdfs_takes() {
    let sandbox = installed("");
    let put = |size: &str| {
        let line = format!("bin/hdfs dfs -D dfs.blocksize={size} -put etc/hadoop/core-site.xml a");
        steps(&sandbox, &line)
    };
    put("1024").exits(1).says(&["1024 < 1048576", SMALL_BLOCKS]);
    put("2000000")
        .exits(255)
        .says(&["(=512) must divide block size (=2000000)", "2000384"]);
    put("large").exits(1).says(&["is not a size"]);
    put("1m").ok();
}

#[test]
fn the_sort_buffer_says_what_causes_spills_here() {
    let sandbox = installed("--standalone");
    sandbox.write("hadoop/a", "a\n");
    let job = "wordcount -D mapreduce.task.io.sort.mb=1 a";
    let advice = ["mapreduce.task.io.sort.mb causes no spill", "--memory 1M"];
    steps(&sandbox, &format!("{EXAMPLES} {job} one"))
        .ok()
        .says(&advice)
        .says(&["MR_OPTIONS"]);
    steps(&sandbox, &format!("mr run {job} two"))
        .ok()
        .says(&advice)
        .omits("MR_OPTIONS");
}

#[test]
fn streaming_takes_an_archive_from_hdfs_and_a_shipped_script() {
    let sandbox = installed("");
    sandbox.write("hadoop/notes/first", "pear\napple\npear\n");
    sandbox.write(
        "hadoop/tally.sh",
        "#!/bin/sh\nxargs cat | sed 's/.*/LongValueSum:&\t1/'\n",
    );
    let script = "tar czf notes.tgz -C notes .; bin/hdfs dfs -put notes.tgz
        echo unpacked/first | bin/hdfs dfs -put - names
        bin/mapred streaming -archives hdfs://localhost:9000/user/me/notes.tgz#unpacked \
            -input names -output out -mapper tally.sh -reducer aggregate -file tally.sh
        bin/hdfs dfs -cat out/part-00000";
    assert_eq!(steps(&sandbox, script).ok().stdout, "apple\t1\npear\t2\n");
}

#[test]
fn a_word_count_is_compiled_packed_and_run() {
    if skips_java() {
        return;
    }
    let sandbox = installed("");
    let source = fs::read(project("examples/WordCount.java")).unwrap();
    sandbox.write("hadoop/WordCount.java", source);
    sandbox.write("hadoop/text", "deer bear\n".repeat(250));
    configure(&sandbox, "core", "fs.defaultFS", "hdfs://localhost:9000");
    let script = format!(
        "export HADOOP_CLASSPATH=$JAVA_HOME/lib/tools.jar
        bin/hadoop com.sun.tools.javac.Main WordCount.java; jar cf wc.jar WordCount*.class
        bin/hadoop fs {SMALL_BLOCKS} -D dfs.blocksize=1k -put text in
        bin/hadoop jar wc.jar WordCount in out; bin/hadoop fs -cat out/part-r-00000"
    );
    let outcome = steps(&sandbox, &script).ok();
    assert_eq!(outcome.stdout, "bear\t250\ndeer\t250\n");
    assert_eq!(split_counts(&outcome.stderr), ["3"]);

    let by_name = "bin/hadoop WordCount text again";
    steps(&sandbox, by_name).says(&["Could not find or load main class WordCount"]);
    steps(&sandbox, &format!("HADOOP_CLASSPATH=. {by_name}"))
        .exits(1)
        .says(&["hadoop-home --standalone"]);
}

#[test]
fn typed_bytes_go_out_of_a_file_and_into_another() {
    if skips_java() {
        return;
    }
    let sandbox = installed("");
    let script = "printf 'deer\\nbear\\n' | bin/hadoop fs -put - in
        bin/hadoop jar hadoop-streaming.jar dumptb in > bytes
        bin/mapred streaming loadtb -D dfs.blocksize=2m stored < bytes
        bin/hadoop fs -text stored; bin/hadoop fs -stat %o stored";
    assert_eq!(
        steps(&sandbox, script).ok().stdout,
        "0\tdeer\n5\tbear\n2097152\n"
    );
}
