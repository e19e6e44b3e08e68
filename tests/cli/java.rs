//! Java jobs that fail, are stopped, or meet `mr`'s options. `tests/java.rs` compares with Hadoop.

use std::fs;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Outcome, Sandbox, java_cache, project, skips_java, wait_until};

const COUNTS: &str = "a\t2\nb\t2\nbad\t1\nc\t2\nd\t1\n";
const FIRST_NAMES: [&str; 2] = ["Trial.java", "in"];

/// A sandbox with `Trial.java` and two input files, or nothing if there is no JDK.
pub fn trial() -> Option<Sandbox> {
    if skips_java() {
        return None;
    }
    let sandbox = Sandbox::with(&[("in/1", "a b\nb bad c\n"), ("in/2", "a c\nd\n")]);
    let source = fs::read(project("testdata/java/trials/Trial.java")).unwrap();
    sandbox.write("Trial.java", source);
    Some(sandbox)
}

/// All tests share one cache, so that Hadoop is set up once.
fn shell(sandbox: &Sandbox, line: &str) -> Command {
    let mut command = sandbox.command("bash");
    command.args(["-c", line]);
    command.env("MR_CACHE", java_cache());
    command.env_remove("HADOOP_CLASSPATH");
    command
}

pub fn sh(sandbox: &Sandbox, line: &str) -> Outcome {
    Outcome::of(&mut shell(sandbox, line))
}

/// An `mr` whose first mapper is asleep.
struct HangingJob {
    mr: Child,
    jvm_id: String,
}

impl HangingJob {
    fn start(sandbox: &Sandbox) -> Self {
        // The first Java job may take minutes to fetch Hadoop, which is too long for `wait_until`.
        sh(sandbox, "mr classpath").ok();
        let pid_file = sandbox.work.with_file_name("jvm-id");
        let line = "exec mr run Trial.java -files 'in/2#link' hang in out";
        let mut command = shell(sandbox, line);
        command.env("PID_FILE", &pid_file);
        command.stdout(Stdio::null()).stderr(Stdio::piped());
        let mr = command.spawn().unwrap();
        let read_id = || fs::read_to_string(&pid_file).unwrap_or_default();
        wait_until("the mapper sleeps", || read_id().ends_with('\n'));
        Self {
            mr,
            jvm_id: read_id().trim().to_owned(),
        }
    }

    /// Sends `mr` the signal, waits until the JVM has gone too, and returns the standard error.
    fn stop(self, signal: Signal) -> String {
        kill_process(Pid::from_child(&self.mr), signal).unwrap();
        wait_until("the JVM ends", || !is_running(&self.jvm_id));
        let ending = self.mr.wait_with_output().unwrap();
        assert!(!ending.status.success());
        String::from_utf8_lossy(&ending.stderr).into_owned()
    }
}

/// A process that has ended is listed with the state Z until its parent collects it.
fn is_running(id: &str) -> bool {
    let listing = Outcome::of(Command::new("ps").args(["-o", "stat=", "-p", id]));
    let state = listing.stdout.trim();
    !state.is_empty() && !state.starts_with('Z')
}

#[test]
fn an_exception_names_the_task_the_record_and_the_users_line() {
    let Some(sandbox) = trial() else { return };
    sh(&sandbox, "mr run Trial.java map in out")
        .exits(1)
        .says(&["m_000000", "mapper threw java.lang.NumberFormatException"])
        .says(&["record 2 of in/1", "b bad c", "at Trial.misbehave("])
        .says(&["next: look at line", "succeeded: false"])
        .omits("at java.lang.");
    sh(&sandbox, "mr run Trial.java reduce in out")
        .exits(1)
        .says(&["r_000000", "reducer threw", "key \"bad\""]);
    sh(&sandbox, "mr run Trial.java combine in out")
        .exits(1)
        .says(&["combiner threw", "key \"bad\""]);
    sh(&sandbox, "mr run Trial.java compare in out")
        .exits(1)
        .says(&["broken compare", "at Trial$BrokenOrder.compare("]);
    assert_eq!(sandbox.names("."), FIRST_NAMES);
}

#[test]
fn a_jvm_that_ends_or_runs_out_of_heap_fails_the_job() {
    let Some(sandbox) = trial() else { return };
    sh(&sandbox, "mr run Trial.java exit in out")
        .exits(1)
        .says(&["the JVM ended", "System.exit"]);
    sh(&sandbox, "mr run --memory 256M Trial.java heap in out")
        .exits(1)
        .says(&["OutOfMemoryError", "--memory"]);
    assert_eq!(sandbox.names("."), FIRST_NAMES);
}

#[test]
fn a_program_that_cannot_start_gets_a_cause_and_a_next_step() {
    let Some(sandbox) = trial() else { return };
    sandbox.write("Broken.java", "class Broken { int number = }");
    sh(&sandbox, "mr run Broken.java").exits(1).says(&[
        "does not compile",
        "Broken.java:1",
        "next:",
    ]);
    let without_java = "mr=$(command -v mr); JAVA_HOME= PATH=/nowhere \"$mr\" run Trial.java";
    sh(&sandbox, without_java)
        .exits(1)
        .says(&["needs Java", "install a JDK"]);
    sh(&sandbox, "mr run Trial.java ok absent out")
        .exits(1)
        .says(&["Input path does not exist", "absent", "next:"]);
}

#[test]
fn an_interrupted_job_leaves_nothing_and_says_so_once() {
    let Some(sandbox) = trial() else { return };
    let stderr = HangingJob::start(&sandbox).stop(Signal::TERM);
    assert_eq!(sandbox.names("."), FIRST_NAMES);
    assert_eq!(stderr.matches("the job was stopped").count(), 1, "{stderr}");
}

#[test]
fn the_jvm_ends_with_a_killed_mr_and_the_next_run_sweeps() {
    let Some(sandbox) = trial() else { return };
    HangingJob::start(&sandbox).stop(Signal::KILL);
    assert!(!sandbox.path("out").exists());
    sh(&sandbox, "mr run Trial.java ok in out").ok();
    assert_eq!(sandbox.names("."), ["Trial.java", "in", "out"]);
}

#[test]
fn output_is_replaced_only_on_request_and_only_by_a_job_that_succeeds() {
    let Some(sandbox) = trial() else { return };
    sh(&sandbox, "mr run Trial.java ok in out").ok();
    sh(&sandbox, "mr run Trial.java ok in out")
        .exits(1)
        .says(&["already exists", "--overwrite"]);
    sh(&sandbox, "mr run --overwrite Trial.java map in out").exits(1);
    assert_eq!(sandbox.read("out/part-r-00000"), COUNTS);
    sh(&sandbox, "mr run --overwrite Trial.java ok in/2 out").ok();
    assert_eq!(sandbox.read("out/part-r-00000"), "a\t1\nc\t1\nd\t1\n");
}

#[test]
fn later_words_standard_streams_and_the_exit_code_are_the_programs() {
    let Some(sandbox) = trial() else { return };
    let line = "echo typed | mr run Trial.java echo --json --help 'a b'";
    let outcome = sh(&sandbox, line).exits(7);
    assert_eq!(outcome.stdout, "echo|--json|--help|a b\ntyped\n");
}

#[test]
fn a_java_job_has_a_json_report_and_a_history_without_secrets() {
    let Some(sandbox) = trial() else { return };
    let line = "mr run --json Trial.java -D my.password=hunter2x print in out";
    let outcome = sh(&sandbox, line).ok().omits("hunter2x");
    assert!(outcome.stderr.contains("task-stdout"), "{}", outcome.stderr);
    let report = outcome.json();
    assert_eq!(report["state"], "succeeded");

    let job = report["job"].as_str().unwrap();
    sh(&sandbox, &format!("mr job show {job}"))
        .ok()
        .says(&["my.password"])
        .omits("hunter2x");
    sh(&sandbox, &format!("mr job logs {job}"))
        .ok()
        .says(&["m_000000", "task-stderr"]);
    sh(&sandbox, &format!("mr replay {job} m0"))
        .ok()
        .says(&["| task-stderr", "2 records in, 5 out"]);
}

#[test]
fn a_tasks_own_static_field_starts_fresh() {
    let Some(sandbox) = trial() else { return };
    sh(&sandbox, "mr run --threads 1 Trial.java static in out")
        .ok()
        .says(&["Trial$Numbers.seen"]);
    assert_eq!(sandbox.read("out/part-r-00000"), "line1\t2\nline2\t2\n");
}

#[test]
fn isolated_tasks_see_only_the_jar_that_the_driver_names() {
    let Some(sandbox) = trial() else { return };
    sh(&sandbox, "mr run --isolate Trial.java no-jar in out")
        .exits(1)
        .says(&["ClassNotFoundException", "setJarByClass"]);
    sh(&sandbox, "mr run --isolate Trial.java ok in out").ok();
    assert_eq!(sandbox.read("out/part-r-00000"), COUNTS);
}

#[test]
fn the_stand_in_runs_a_users_jar_of_any_name_in_the_private_hdfs() {
    let Some(sandbox) = trial() else { return };
    let set_up = r#"set -e
        tools=${JAVA_HOME:+$JAVA_HOME/bin/}
        "${tools}javac" -proc:none -cp "$(mr classpath)" -d classes Trial.java
        "${tools}jar" cf my-streaming.jar -C classes .
        mr hadoop-home hadoop
        mr fs -put in /in"#;
    sh(&sandbox, set_up).ok();
    sh(&sandbox, "mr jar my-streaming.jar Trail ok /in /out")
        .exits(2)
        .says(&["did you mean Trial?"]);
    let line = "hadoop/bin/hadoop jar my-streaming.jar Trial ok /in counts";
    sh(&sandbox, line).ok();
    assert!(!sandbox.path("counts").exists());
    assert_eq!(sh(&sandbox, "mr fs -cat 'counts/p*'").ok().stdout, COUNTS);
}

#[test]
fn paths_may_hold_any_letters_in_the_c_locale() {
    let Some(sandbox) = trial() else { return };
    fs::rename(sandbox.path("in"), sandbox.path("é in")).unwrap();
    sh(&sandbox, "LC_ALL=C mr run Trial.java ok 'é in' 'ö out'").ok();
    assert_eq!(sandbox.read("ö out/part-r-00000"), COUNTS);
}

#[test]
fn streaming_takes_a_mapper_class_without_a_package() {
    let Some(sandbox) = trial() else { return };
    let source =
        "public class Swap<K, V> extends org.apache.hadoop.mapred.lib.InverseMapper<K, V> {}";
    sandbox.write("Swap.java", source);
    let build = "javac -cp \"$(mr classpath)\" Swap.java && jar cf swap.jar Swap.class";
    sh(&sandbox, build).ok();
    let line =
        "mr run streaming -libjars swap.jar -mapper Swap -reducer NONE -input in/2 -output out";
    sh(&sandbox, line).ok();
    assert_eq!(sandbox.read("out/part-00000"), "a c\t0\nd\t4\n");
}
