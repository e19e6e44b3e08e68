//! Runs each case under `testdata/java/cases` as its own test, against what real Hadoop did.
//! `tests/hadoop/README.md` describes the cases and the variables that this file reads.

mod support;

use std::collections::BTreeMap;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use bstr::BString;
use libtest_mimic::{Arguments, Trial};
use serde::Deserialize;
use serde_json::Value;
use support::{MR, Outcome, Sandbox, java_cache, project, skips_java};
use walkdir::WalkDir;

/// The jar whose cases need Avro, Parquet and the like. They run only when they are asked for.
const LIBRARIES_JAR: &str = "libraries.jar";
const EXAMPLES_JAR: &str = "examples.jar";

static JOBS: LazyLock<PathBuf> = LazyLock::new(|| build("jobs"));
static LIBRARIES: LazyLock<PathBuf> = LazyLock::new(|| build("libraries"));
static EXAMPLES: LazyLock<PathBuf> = LazyLock::new(find_examples);

/// A job's counters, by group and name.
type Counters = BTreeMap<String, BTreeMap<String, i64>>;

/// One file under `testdata/java/cases`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    about: String,
    args: Vec<String>,
    hadoop_classpath: Option<String>,
    #[serde(default)]
    compare: Compare,
    #[serde(default)]
    cat_options: Vec<String>,
    #[serde(default)]
    varying_lines: Vec<String>,
    expect: Expect,
}

/// How closely the output files must match Hadoop's.
#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Compare {
    #[default]
    Records,
    Names,
}

/// What real Hadoop did.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expect {
    exit_code: i32,
    stdout: String,
    failed_jobs: usize,
    output: BTreeMap<String, String>,
    /// The jobs that succeeded.
    #[serde(default)]
    jobs: Vec<Counters>,
}

impl Case {
    /// The jar, the source file or the built-in job that follows `run`.
    fn program(&self) -> &str {
        &self.args[1]
    }
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// The binary under test.
fn mr(sandbox: &Sandbox) -> Command {
    let binary = env::var_os("MR_BINARY").unwrap_or(MR.into());
    let mut command = sandbox.command(std::path::absolute(binary).unwrap());
    command.env("MR_CACHE", java_cache());
    command.env_remove("HADOOP_CLASSPATH");
    command
}

/// Builds one set of jars, and returns their folder.
fn build(set: &str) -> PathBuf {
    let sandbox = Sandbox::new();
    let classpath = Outcome::of(mr(&sandbox).arg("classpath")).ok().stdout;
    let folder = scratch("java-jars").join(set);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir_all(&folder).unwrap();

    let mut script = Command::new(project("tests/hadoop/build_java.sh"));
    script.args([set, classpath.trim()]).arg(&folder);
    Outcome::of(&mut script).ok();
    folder
}

/// Hadoop's examples are not among its client's jars, so the reference's copy is used.
fn find_examples() -> PathBuf {
    let mut script = Command::new(project("tests/hadoop/classpath.sh"));
    let classpath = Outcome::of(&mut script).ok().stdout;
    let mut jars = classpath.trim().split(':');
    let examples = jars.find(|jar| jar.contains("hadoop-mapreduce-examples"));
    PathBuf::from(examples.unwrap())
}

/// The files at any depth in a folder, by their names within it. A missing folder has none.
fn files_under(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    if !folder.exists() {
        return files;
    }
    for entry in WalkDir::new(folder) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let name = path.strip_prefix(folder).unwrap().display().to_string();
            files.insert(name, fs::read(&path).unwrap());
        }
    }
    files
}

fn copy_into(sandbox: &Sandbox, folder: &Path) {
    for (name, content) in files_under(folder) {
        sandbox.write(&name, content);
    }
}

fn lay_out(case: &Case) -> Sandbox {
    let sandbox = Sandbox::new();
    copy_into(&sandbox, &project("testdata/java/input"));
    match case.program() {
        LIBRARIES_JAR => copy_into(&sandbox, &LIBRARIES),
        EXAMPLES_JAR => sandbox.write(EXAMPLES_JAR, fs::read(&*EXAMPLES).unwrap()),
        source if source.ends_with(".java") => {
            let original = project("testdata/java/src").join(source);
            sandbox.write(source, fs::read(original).unwrap());
        }
        _ => copy_into(&sandbox, &JOBS),
    }
    sandbox
}

fn run_program(case: &Case, sandbox: &Sandbox) -> Outcome {
    let mut command = mr(sandbox);
    command.arg(&case.args[0]);
    if let Ok(version) = env::var("MR_TEST_HADOOP") {
        command.args(["--hadoop", &version]);
    }
    command.args(&case.args[1..]);
    if let Some(classpath) = &case.hadoop_classpath {
        command.env("HADOOP_CLASSPATH", classpath);
    }
    Outcome::of(&mut command)
}

fn check_stdout(case: &Case, outcome: &Outcome) {
    let mut certain = String::new();
    for line in outcome.stdout.split_inclusive('\n') {
        let mut starts = case.varying_lines.iter();
        if !starts.any(|start| line.starts_with(start)) {
            certain.push_str(line);
        }
    }
    assert_eq!(certain, case.expect.stdout, "\n{}", outcome.stderr);
}

/// What is compared of one output file. Sync markers and compressed bytes differ from Hadoop's.
fn comparable(case: &Case, sandbox: &Sandbox, name: &str, content: Vec<u8>) -> Vec<u8> {
    if case.compare == Compare::Names {
        return Vec::new();
    }
    let encoded = name.ends_with(".gz") || name.ends_with(".bz2") || content.starts_with(b"SEQ");
    if !encoded {
        return content;
    }
    let mut cat = mr(sandbox);
    cat.arg("cat").args(&case.cat_options);
    cat.arg(format!("out/{name}"));
    Outcome::of(&mut cat).ok().bytes
}

fn check_output(case: &Case, sandbox: &Sandbox) {
    let mut found = BTreeMap::new();
    for (name, content) in files_under(&sandbox.path("out")) {
        if !name.ends_with(".crc") {
            let records = comparable(case, sandbox, &name, content);
            found.insert(name, BString::from(records));
        }
    }
    let mut wanted = BTreeMap::new();
    for (name, records) in &case.expect.output {
        wanted.insert(name.clone(), BString::from(records.as_str()));
    }
    assert_eq!(found, wanted);
}

fn has_counters(job: &Value, wanted: &Counters) -> bool {
    for (group, counters) in wanted {
        for (name, value) in counters {
            if job["counters"][group][name].as_i64().unwrap_or(0) != *value {
                return false;
            }
        }
    }
    true
}

/// Jobs that run at once have no order, so each recorded job may match any one in the history.
fn check_history(case: &Case, sandbox: &Sandbox) {
    let history = Outcome::of(mr(sandbox).args(["--json", "job", "list"]));
    let history = history.ok().json();
    let jobs = history["jobs"].as_array().unwrap();
    let failed = jobs.iter().filter(|job| job["state"] == "failed");
    assert_eq!(failed.count(), case.expect.failed_jobs, "{history:#}");

    let succeeded = jobs.iter().filter(|job| job["state"] == "succeeded");
    let mut unmatched: Vec<&Value> = succeeded.collect();
    assert_eq!(unmatched.len(), case.expect.jobs.len(), "{history:#}");
    for wanted in &case.expect.jobs {
        let Some(index) = unmatched.iter().position(|job| has_counters(job, wanted)) else {
            panic!("no job has the counters {wanted:#?}\n{history:#}");
        };
        unmatched.remove(index);
    }
}

fn run_case(case: &Case) {
    let sandbox = lay_out(case);
    let before = sandbox.names(".");
    let outcome = run_program(case, &sandbox);
    assert_eq!(
        outcome.code, case.expect.exit_code,
        "{}\n{}\n{}",
        case.about, outcome.stdout, outcome.stderr
    );
    check_stdout(case, &outcome);
    check_output(case, &sandbox);
    check_history(case, &sandbox);

    let mut after = sandbox.names(".");
    after.retain(|name| name != "out");
    assert_eq!(after, before, "links and hidden folders must be removed");
}

fn main() {
    let skip_all = skips_java();
    let mut trials = Vec::new();
    for (file, content) in files_under(&project("testdata/java/cases")) {
        let case: Case =
            toml::from_slice(&content).unwrap_or_else(|error| panic!("{file}: {error}"));
        let ignored = skip_all || case.program() == LIBRARIES_JAR;
        let trial = Trial::test(file.trim_end_matches(".toml"), move || {
            run_case(&case);
            Ok(())
        });
        trials.push(trial.with_ignored_flag(ignored));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
