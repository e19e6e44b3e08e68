//! Runs `mr check` on each faulty job under `testdata/check`, and on its correct twin.
//!
//! A case has `files`, an optional `setup` shell line, the `job`, and the `rule` and `severity`
//! that it must get. Each `[[twin]]` replaces `old` by `new` `in` the job, the setup or a file.
//!
//! These fields are optional:
//! - `environment` has shell assignments, which stand before `mr check`.
//! - `blames` lists texts that the finding must contain, such as a class, a field or a method.
//! - `also` lists the other faults that the job may get. Any fault beyond them fails the case.
//! - `mechanical = true` says that the finding has an exact fix. That is applied as it is printed,
//!   and must remove the finding without bringing another fault.

mod support;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;

use libtest_mimic::{Arguments, Trial};
use serde::Deserialize;
use serde_json::Value;
use support::{Outcome, Sandbox, java_cache, project, skips_java};

/// The Java cases whose finding is shown again by its command. A JVM is slow, so the other Java
/// cases skip that, and run only under `--ignored`.
const REPEATED_JAVA_CASES: [&str; 2] = ["library-not-shipped", "reducer-keeps-values"];

/// A faulty job, the finding that it must get, and the changes that mend it.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    about: String,
    #[serde(default)]
    setup: String,
    #[serde(default)]
    environment: String,
    job: String,
    rule: String,
    severity: String,
    #[serde(default)]
    blames: Vec<String>,
    #[serde(default)]
    also: Vec<String>,
    #[serde(default)]
    mechanical: bool,
    files: std::collections::BTreeMap<String, String>,
    twin: Vec<Replacement>,
}

/// One change that turns a faulty job into its twin.
#[derive(Clone, Deserialize)]
struct Replacement {
    #[serde(rename = "in")]
    place: String,
    old: String,
    new: String,
}

impl Case {
    fn is_java(&self) -> bool {
        self.files.keys().any(|name| name.ends_with(".java"))
    }

    fn mended(&self) -> Self {
        let mut twin = self.clone();
        for Replacement { place, old, new } in &self.twin {
            let text = match place.as_str() {
                "job" => &mut twin.job,
                "setup" => &mut twin.setup,
                file => twin.files.get_mut(file).unwrap(),
            };
            assert!(text.contains(old), "{old:?} is not in {place}");
            *text = text.replace(old, new);
        }
        twin
    }

    fn check(&self) -> (Sandbox, Outcome) {
        let sandbox = Sandbox::new();
        for (name, text) in &self.files {
            sandbox.write(name, text);
        }
        sh(&sandbox, &self.setup).ok();
        let before = sandbox.names(".");
        let line = format!("{} mr check --json {}", self.environment, self.job);
        let outcome = sh(&sandbox, &line);
        assert_eq!(
            sandbox.names("."),
            before,
            "check must leave nothing behind"
        );
        (sandbox, outcome)
    }
}

fn sh(sandbox: &Sandbox, line: &str) -> Outcome {
    let mut command = sandbox.command("bash");
    command.args(["-c", line]);
    command.env("MR_CACHE", java_cache());
    command.env_remove("HADOOP_CLASSPATH");
    Outcome::of(&mut command)
}

fn findings(outcome: &Outcome) -> Vec<Value> {
    outcome.json()["findings"]
        .as_array()
        .unwrap_or_else(|| panic!("{}", outcome.stdout))
        .clone()
}

/// Whether a finding says this text. Its command does not count, since that repeats the job.
fn says(finding: &Value, text: &str) -> bool {
    let parts = ["summary", "evidence", "cause", "fix"];
    parts
        .iter()
        .any(|part| finding[part].to_string().contains(text))
}

fn assert_twin_passes(case: &Case) {
    let (_, twin) = case.mended().check();
    let is_alarm = |finding: &Value| {
        finding["severity"] == "fault" || finding["rule"] == case.rule && case.severity == "advice"
    };
    assert!(
        !findings(&twin).iter().any(is_alarm),
        "false alarm: {}\n{}",
        case.about,
        twin.stdout
    );
    twin.ok();
}

/// The finding that has the case's rule and severity, and names all that is to blame.
fn wanted_finding(case: &Case, faulty: &Outcome) -> Value {
    for finding in findings(faulty) {
        let has_rule = finding["rule"] == case.rule && finding["severity"] == case.severity;
        if has_rule && case.blames.iter().all(|text| says(&finding, text)) {
            return finding;
        }
    }
    panic!(
        "missed {} {:?}: {}\n{}",
        case.rule, case.blames, case.about, faulty.stdout
    );
}

/// The rules of the findings that are faults.
fn faults(outcome: &Outcome) -> Vec<String> {
    let mut rules = Vec::new();
    for finding in findings(outcome) {
        if finding["severity"] == "fault" {
            rules.push(finding["rule"].as_str().unwrap().to_owned());
        }
    }
    rules
}

fn run_case(name: &str, case: &Case) {
    assert_twin_passes(case);

    let (sandbox, faulty) = case.check();
    let finding = wanted_finding(case, &faulty);
    let mut has_fault = case.severity == "fault";
    for rule in faults(&faulty) {
        let is_expected = rule == case.rule || case.also.contains(&rule);
        assert!(is_expected, "extra fault {rule}\n{}", faulty.stdout);
        has_fault = true;
    }
    let code = i32::from(has_fault);
    faulty.exits(code);

    if !case.is_java() || REPEATED_JAVA_CASES.contains(&name) {
        let command = finding["command"].as_str().unwrap();
        let again = sh(&sandbox, &format!("{} {command}", case.environment));
        let again = again.exits(code).says(&[&case.rule]);
        assert_eq!(
            finding["changes"].is_array(),
            case.mechanical,
            "mechanical: {finding}"
        );
        if case.mechanical {
            assert_fix_works(case, &sandbox, &again.stdout);
        }
    }
}

/// The rest of the first line that has this label.
fn labelled<'t>(printed: &'t str, label: &str) -> Option<&'t str> {
    printed
        .lines()
        .find_map(|line| line.trim_start().strip_prefix(label))
}

/// Does what the printed finding says, as a user who pastes it would.
fn assert_fix_works(case: &Case, sandbox: &Sandbox, printed: &str) {
    let command = match labelled(printed, "mended: ") {
        Some(mended) => mended.to_owned(),
        None => {
            let (_, repair) = labelled(printed, "fix: ")
                .unwrap()
                .split_once(": ")
                .unwrap();
            sh(sandbox, repair).ok();
            format!("mr check {}", case.job)
        }
    };
    let after = sh(sandbox, &format!("{} {command} --json", case.environment));
    for finding in findings(&after) {
        let rule = finding["rule"].as_str().unwrap().to_owned();
        let is_fault = finding["severity"] == "fault";
        // A job that is now meant for one reducer is told to keep it so.
        let is_reminder = rule == "needs-one-reducer" && !is_fault;
        let stays = rule == case.rule && !is_reminder;
        let is_new_fault = is_fault && !case.also.contains(&rule);
        assert!(!stays && !is_new_fault, "{printed}\nleaves {finding:#}");
    }
}

/// Each rule of the manual has a case whose fix is applied, or is listed as needing a person.
fn assert_rules_are_sorted_out(mechanical: &BTreeSet<String>) {
    let list = fs::read_to_string(project("testdata/check/needs-a-person.txt")).unwrap();
    let mut sorted_out = mechanical.clone();
    for line in list.lines().filter(|line| !line.starts_with('#')) {
        for rule in line.split_whitespace() {
            assert!(sorted_out.insert(rule.to_owned()), "{rule} is there twice");
        }
    }
    let manual = fs::read_to_string(project("docs/rules.md")).unwrap();
    let headings = manual.lines().filter_map(|line| line.strip_prefix("### "));
    let rules: BTreeSet<String> = headings.map(|heading| heading.replace('`', "")).collect();
    let unmatched: Vec<_> = rules.symmetric_difference(&sorted_out).collect();
    assert!(
        unmatched.is_empty(),
        "{unmatched:?} need a mechanical case, or a place in needs-a-person.txt"
    );
}

fn main() {
    let skips_java = skips_java();
    let mut trials = Vec::new();
    let mut mechanical = BTreeSet::new();
    for entry in walkdir::WalkDir::new(project("testdata/check")).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension() != Some(OsStr::new("toml")) {
            continue;
        }
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        let case: Case = toml::from_str(&fs::read_to_string(&path).unwrap())
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        if case.mechanical {
            mechanical.insert(case.rule.clone());
        }
        if case.is_java() && skips_java {
            continue;
        }
        let ignored = case.is_java() && !REPEATED_JAVA_CASES.contains(&name.as_str());
        let prefix = if case.is_java() { "java/" } else { "" };
        let trial = Trial::test(format!("{prefix}{name}"), move || {
            run_case(&name, &case);
            Ok(())
        });
        trials.push(trial.with_ignored_flag(ignored));
    }
    trials.push(Trial::test("every-rule-is-sorted-out", move || {
        assert_rules_are_sorted_out(&mechanical);
        Ok(())
    }));
    // Some cases mostly wait for a child, so twice as many run at once as there are cores.
    let mut arguments = Arguments::from_args();
    let cores = std::thread::available_parallelism().unwrap().get();
    arguments.test_threads.get_or_insert(2 * cores);
    libtest_mimic::run(&arguments, trials).exit();
}
