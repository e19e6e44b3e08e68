//! One process runs many jobs through the library, some of them at once.
//!
//! This file has one test, because the panic hook and `MR_HOME` belong to the whole process.

use std::path::Path;
use std::process::ExitCode;
use std::sync::{Condvar, Mutex};
use std::time::Duration;
use std::{env, fs, panic, thread};

use mr::{Arguments, Chain, Emit, Input, Output, Program, Text};
use serde_json::Value;

/// A job that waits this long for another gives up, so that a fault does not hang the test.
const MAX_WAIT: Duration = Duration::from_secs(120);

/// Something that happens once, and that other threads can wait for.
struct Milestone {
    reached: Mutex<bool>,
    changed: Condvar,
}

impl Milestone {
    const fn new() -> Self {
        Self {
            reached: Mutex::new(false),
            changed: Condvar::new(),
        }
    }

    fn reach(&self) {
        *self.reached.lock().unwrap() = true;
        self.changed.notify_all();
    }

    fn wait(&self) {
        let reached = self.reached.lock().unwrap();
        let waited = self
            .changed
            .wait_timeout_while(reached, MAX_WAIT, |reached| !*reached);
        let (reached, _) = waited.unwrap();
        assert!(*reached, "the other job never came");
    }
}

static PATIENT_JOB_IS_MAPPING: Milestone = Milestone::new();
static DOOMED_JOB_HAS_ENDED: Milestone = Milestone::new();

/// The messages of the panics that have reached the process's own hook.
static REPORTED_PANICS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// A word count in which some words are commands.
fn count(arguments: &mut Arguments) -> mr::Result<Chain> {
    let (inputs, output) = arguments.inputs_and_output()?;
    Ok(Input::lines(inputs)
        .map_words(|word, out: &mut Emit<Text, i64>| match word {
            b"WARN" => out.warn(
                "asked",
                format!("in {}", out.input_file().unwrap().display()),
            ),
            b"PANIC" => panic!("inside a job"),
            b"WAIT" => {
                PATIENT_JOB_IS_MAPPING.reach();
                DOOMED_JOB_HAS_ENDED.wait();
            }
            _ => out.emit(word, 1),
        })
        .fold(|a, b| a + b)
        .sorted()
        .write(Output::text(output)))
}

/// Counts the words of `text`, from the file `NAME.txt` into the folder `NAME`.
fn run(name: &str, text: &str) -> ExitCode {
    let input = format!("{name}.txt");
    fs::write(&input, text).unwrap();
    let programs = [Program::new("count", "IN OUT", "Counts each word", count)];
    mr::main_with(programs, ["mr", "run", "count", &input, name])
}

fn output_of(name: &str) -> String {
    fs::read_to_string(Path::new(name).join("part-r-00000")).unwrap()
}

/// What history says of the job that wrote to the folder `name`.
fn record_of(name: &str) -> Value {
    for folder in fs::read_dir("home/staging").unwrap() {
        let json = fs::read(folder.unwrap().path().join("job.json")).unwrap();
        let record: Value = serde_json::from_slice(&json).unwrap();
        if Path::new(record["output"].as_str().unwrap()).ends_with(name) {
            return record;
        }
    }
    panic!("history has no job for {name}");
}

fn assert_warned_only_of_itself(name: &str) {
    let record = record_of(name);
    let warnings = record["warnings"].as_array().unwrap();
    assert_eq!(warnings.len(), 1, "{warnings:?}");
    let message = warnings[0]["message"].as_str().unwrap();
    assert!(message.ends_with(&format!("{name}.txt")), "{message}");
}

/// The doomed job starts, warns and fails while the patient job is in the middle of its map.
fn a_failure_leaves_a_running_job_alone() {
    let patient = thread::spawn(|| run("patient", "a WAIT b a\n"));
    PATIENT_JOB_IS_MAPPING.wait();
    let doomed = run("doomed", "a WARN PANIC\n");
    DOOMED_JOB_HAS_ENDED.reach();

    assert_eq!(doomed, ExitCode::FAILURE);
    assert!(!Path::new("doomed").exists());
    assert_eq!(record_of("doomed")["state"], "failed");
    assert_warned_only_of_itself("doomed");

    assert_eq!(patient.join().unwrap(), ExitCode::SUCCESS);
    assert_eq!(output_of("patient"), "a\t2\nb\t1\n");
    assert_eq!(record_of("patient")["warnings"], Value::Array(Vec::new()));
}

/// Each of these jobs gives the warning that the doomed job has already given.
fn later_jobs_run_at_once() {
    let names = ["first", "second", "third", "fourth"];
    thread::scope(|scope| {
        for name in names {
            scope.spawn(move || {
                let text = format!("{name} WARN {name}\n");
                assert_eq!(run(name, &text), ExitCode::SUCCESS);
            });
        }
    });
    for name in names {
        assert_eq!(output_of(name), format!("{name}\t2\n"));
        assert_warned_only_of_itself(name);
    }
}

fn only_a_panic_outside_a_job_reaches_the_hook() {
    // This thread has run a job, and so shows that a job leaves no state behind on its thread.
    let caught = panic::catch_unwind(|| panic!("outside any job"));
    assert!(caught.is_err());
    let reported = REPORTED_PANICS.lock().unwrap().clone();
    assert_eq!(reported, ["outside any job"]);
}

#[test]
fn one_process_runs_many_jobs() {
    let folder = tempfile::tempdir().unwrap();
    env::set_current_dir(&folder).unwrap();
    // SAFETY: This is the process's only test, and it has not started a thread yet.
    unsafe { env::set_var("MR_HOME", folder.path().join("home")) };
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let message = panic.payload_as_str().unwrap_or_default();
        REPORTED_PANICS.lock().unwrap().push(message.to_owned());
        print_panic(panic);
    }));

    a_failure_leaves_a_running_job_alone();
    later_jobs_run_at_once();
    only_a_panic_outside_a_job_reaches_the_hook();
}
