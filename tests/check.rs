//! Runs `mr check` on each faulty job under `testdata/check`, and on its correct twin.
//!
//! A case has `files`, an optional `setup` shell line, the `job`, and the `rule` and `severity`
//! that it must get. Each `[[twin]]` replaces `old` by `new` `in` the job, the setup or a file.

mod support;

use std::fs;
use std::path::Path;

use libtest_mimic::{Arguments, Trial};
use serde::Deserialize;
use serde_json::Value;
use support::{Outcome, Sandbox, project};

/// A faulty job, the finding that it must get, and the changes that mend it.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    about: String,
    #[serde(default)]
    setup: String,
    job: String,
    rule: String,
    severity: String,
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
        sandbox.sh(&self.setup).ok();
        let before = sandbox.names(".");
        let outcome = sandbox.sh(&format!("mr check --json {}", self.job));
        assert_eq!(
            sandbox.names("."),
            before,
            "check must leave nothing behind"
        );
        (sandbox, outcome)
    }
}

fn findings(outcome: &Outcome) -> Vec<Value> {
    outcome.json()["findings"]
        .as_array()
        .unwrap_or_else(|| panic!("{}", outcome.stdout))
        .clone()
}

fn run_case(path: &Path) {
    let case: Case = toml::from_str(&fs::read_to_string(path).unwrap()).unwrap();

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

    let (sandbox, faulty) = case.check();
    let finding = findings(&faulty)
        .into_iter()
        .find(|finding| finding["rule"] == case.rule && finding["severity"] == case.severity)
        .unwrap_or_else(|| panic!("missed {}: {}\n{}", case.rule, case.about, faulty.stdout));
    let code = i32::from(case.severity == "fault");
    faulty.exits(code);
    sandbox
        .sh(finding["command"].as_str().unwrap())
        .exits(code)
        .says(&[&case.rule]);
}

fn main() {
    let files = walkdir::WalkDir::new(project("testdata/check"))
        .min_depth(1)
        .sort_by_file_name();
    let trials = files.into_iter().map(|entry| {
        let path = entry.unwrap().into_path();
        Trial::test(
            path.file_stem().unwrap().to_string_lossy().into_owned(),
            move || {
                run_case(&path);
                Ok(())
            },
        )
    });
    // Some cases mostly wait for a child, so twice as many run at once as there are cores.
    let mut arguments = Arguments::from_args();
    let cores = std::thread::available_parallelism().unwrap().get();
    arguments.test_threads.get_or_insert(2 * cores);
    libtest_mimic::run(&arguments, trials.collect()).exit();
}
