//! Inspections of small classes that `javac` compiles against stand-ins for Hadoop's.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use super::tests::run_javac;
use super::{
    UserClasses, callers_of, drops_job_result, explain_shadowed, explain_wrong_classes,
    inspect_jar, inspect_job, keepers, opens_local_files,
};
use crate::base::id::Phase;
use crate::hadoop::config::Config;

const MAPPER: &str = "mapreduce.job.map.class";
const REDUCER: &str = "mapreduce.job.reduce.class";
const VALUE: &str = "mapreduce.map.output.value.class";
const SORT: &str = "mapreduce.job.output.key.comparator.class";
const OVERRIDES: &str = "overrides-nothing";
const CONSTRUCT: &str = "cannot-construct";

/// The package, the name and the declaration of each stand-in.
#[rustfmt::skip]
const HADOOP: [[&str; 3]; 8] = [
    ["io", "Writable", "interface Writable {}"],
    ["io", "Text", "class Text { public byte[] getBytes() { return null; } }"],
    ["io", "WritableComparator", "class WritableComparator { public WritableComparator() {}
        public WritableComparator(Class<?> key, boolean makesKeys) {} }"],
    ["mapred", "MapReduceBase", "class MapReduceBase { public void close() {} }"],
    ["mapreduce", "Job", "class Job { public boolean waitForCompletion(boolean b) { return b; } }"],
    ["mapreduce", "Mapper", "class Mapper<A, B, C, D> { public class Context {}
        protected void map(A a, B b, Context c) {}
        protected void setup(Context c) {} public void run(Context c) {} }"],
    ["mapreduce", "Reducer", "class Reducer<A, B, C, D> { public class Context {}
        protected void reduce(A a, Iterable<B> b, Context c) {} }"],
    ["util", "Old", "class Old {}"],
];

/// The setting that names a class, the class with `X` for its name, and the rule that it breaks.
#[rustfmt::skip]
const CASES: [[&str; 3]; 20] = [
    [REDUCER, "static class X extends R { void reduce(Text k, Iterator<Text> v, Context c) {} }", OVERRIDES],
    [REDUCER, "static class X extends R { void Reduce(Text k, Iterable<Text> v, Context c) {} }", OVERRIDES],
    [REDUCER, "static class X extends R { public void reduce(Text k, Iterable<Text> v, Context c) {} }", ""],
    [REDUCER, "static class X extends Keeper { void reduce(Text k, Context c) {} }", ""],
    [MAPPER, "static class X extends Mapper { void map(Text k, Text v, Context c) {} }", OVERRIDES],
    [MAPPER, "static class X extends M { int n; void setUp(Context c) { n = 1; } }", OVERRIDES],
    [MAPPER, "static class X extends M { void setUp(Context c) {} }", ""],
    [MAPPER, "static class X extends M { void map(Text v, Context c) {} public void run(Context c) { map(null, c); } }", ""],
    [MAPPER, "static class X extends M { void map(Text v, Context c) {} public void run(Context c) { super.run(c); } }", OVERRIDES],
    [MAPPER, "static class X extends M { int n; void setup() { n = 1; } X() { setup(); } }", ""],
    [MAPPER, "static class X extends MapReduceBase { void cleanup() { new Text().getBytes(); } }", OVERRIDES],
    [MAPPER, "class X extends M {}", CONSTRUCT],
    [MAPPER, "abstract static class X extends M {}", CONSTRUCT],
    [MAPPER, "static class X extends M { private X() {} }", ""],
    [VALUE, "static class X implements Writable { X(int n) {} }", CONSTRUCT],
    [VALUE, "static class X implements java.io.Serializable { X(int n) {} }", ""],
    ["mapreduce.job.partitioner.class", "class X {}", ""],
    [SORT, "static class X extends WritableComparator {}", CONSTRUCT],
    [SORT, "static class X extends WritableComparator { X() { super(Text.class, true); } }", ""],
    [SORT, "static class X extends WritableComparator { public int compare(byte[] a, int b, int c, byte[] d, int e, int f) { return 0; } }", ""],
];

const PROGRAM: &str = "import java.util.*; import org.apache.hadoop.io.*;
    import org.apache.hadoop.mapreduce.*; import org.apache.hadoop.mapred.*; public class J {
    public static void main(String[] words) { new Job().waitForCompletion(true); }
    static class Keeper extends R { public void reduce(Text k, Iterable<Text> values, Context c) {
        List<Object> kept = new ArrayList<>();
        for (Text value : values) { kept.add(value.getBytes());
            kept.add(value); } } }
    static class Base<K extends Object & Comparable<K>, V> extends Mapper<Object, Text, V, K> {}
    static class Opener extends Base<String, Text> { Object file = new java.io.File(\"a\"); }
    static class M extends Mapper<Object, Text, Text, Text> {}
    static class R extends Reducer<Text, Text, Text, Text> {}
";

/// It is false if there is no JDK.
fn compile(folder: &Path) -> bool {
    fs::create_dir(folder.join("stubs")).unwrap();
    let mut javac = Command::new("javac");
    javac
        .current_dir(folder)
        .args(["--release", "11", "-d", ".", "J.java"]);
    for [package, name, source] in HADOOP {
        let file = format!("stubs/{name}.java");
        let source = format!("package org.apache.hadoop.{package}; public {source}");
        fs::write(folder.join(&file), source).unwrap();
        javac.arg(file);
    }
    let mut program = PROGRAM.to_owned();
    for (number, [_, class, _]) in CASES.iter().enumerate() {
        program += &class.replace('X', &format!("C{number}"));
        program.push('\n');
    }
    fs::write(folder.join("J.java"), program + "}").unwrap();
    run_javac(javac)
}

fn config_with(setting: &str, class: &str) -> Config {
    let mut config = Config::new();
    config.set(setting, class);
    config
}

#[test]
fn compiled_classes_get_their_findings() {
    let folder = tempfile::tempdir().unwrap();
    if !compile(folder.path()) {
        writeln!(
            std::io::stderr(),
            "skipped the inspection of classes: no JDK"
        )
        .unwrap();
        return;
    }
    let classes = UserClasses::open(&[folder.path().into()]).unwrap();
    for (number, [setting, class, rule]) in CASES.into_iter().enumerate() {
        let findings = inspect_job(&classes, &config_with(setting, &format!("J$C{number}")));
        let rules: Vec<&str> = findings.iter().map(|finding| finding.rule.name()).collect();
        assert_eq!(rules.join(" "), rule, "{class}");
    }
    let findings = inspect_job(&classes, &config_with(REDUCER, "J$C0"));
    let signatures = [
        "written: reduce(Text, Iterator, Context)",
        "needed:  reduce(Text key, Iterable<Text> values, Context context)",
    ];
    assert_eq!(findings[0].evidence, signatures);
    check_types(&classes);
    check_blame(&classes);
    check_linking(&classes);
}

fn check_types(classes: &UserClasses) {
    let mut config = config_with(MAPPER, "J$Opener");
    let fix = explain_wrong_classes(classes, &config).unwrap().fix;
    assert_eq!(
        fix,
        "in the driver, call job.setMapOutputKeyClass(Text.class)"
    );
    config.set(
        "mapreduce.job.output.key.class",
        "org.apache.hadoop.io.Text",
    );
    config.set(VALUE, "java.lang.String");
    assert!(explain_wrong_classes(classes, &config).is_none());
    config.set(REDUCER, "J$Keeper");
    let summary = explain_wrong_classes(classes, &config).unwrap().summary;
    assert!(
        summary.contains("J$Keeper (J.java) takes Text as its value"),
        "{summary}"
    );
}

fn check_blame(classes: &UserClasses) {
    let config = config_with(REDUCER, "J$Keeper");
    let callers = |phase| {
        callers_of(
            classes,
            &config,
            phase,
            &["org.apache.hadoop.io.Text"],
            "getBytes",
        )
    };
    assert_eq!(callers(Phase::Reduce), ["J$Keeper.reduce (J.java:6)"]);
    assert!(callers(Phase::Map).is_empty());
    assert_eq!(
        keepers(classes, &config, Phase::Reduce),
        ["J$Keeper.reduce (J.java:7)"]
    );
    assert!(!opens_local_files(classes, &config));
    assert!(opens_local_files(classes, &config_with(MAPPER, "J$Opener")));
    assert_eq!(drops_job_result(classes, "J"), ["J.main (J.java:3)"]);
}

fn check_linking(classes: &UserClasses) {
    assert!(inspect_jar(classes, None).is_empty());
    assert!(inspect_jar(classes, Some(11)).is_empty());
    let findings = inspect_jar(classes, Some(8));
    assert_eq!(
        findings[0].summary,
        "J was compiled for Java 11, and the cluster has Java 8"
    );

    let hadoop = tempfile::tempdir().unwrap();
    let package = hadoop.path().join("org/apache/hadoop/util");
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Old.class"), "another version").unwrap();
    let jars = [hadoop.path().to_owned()];
    assert!(explain_shadowed(classes, &jars, "'void org.apache.hadoop.util.Old.f(int)'").is_some());
    assert!(explain_shadowed(classes, &jars, "'void J.f(int)'").is_none());
}
