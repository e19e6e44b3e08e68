//! Runs each case under `testdata/cases` as its own test, against the result that real Hadoop gave.

mod support;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use libtest_mimic::{Arguments, Trial};
use support::{Outcome, Sandbox, fixture, project};
use toml::{Table, Value};

fn content(spec: &Value) -> Vec<u8> {
    let field = |name| spec.get(name).and_then(Value::as_str);
    let bytes = match (field("fixture"), field("base64")) {
        (Some(name), _) => fixture(name),
        (_, Some(encoded)) => base64::prelude::BASE64_STANDARD.decode(encoded).unwrap(),
        _ => spec.as_str().or(field("text")).unwrap().into(),
    };
    bytes.repeat(spec.get("repeat").and_then(Value::as_integer).unwrap_or(1) as usize)
}

fn entries(value: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    value.and_then(Value::as_table).into_iter().flatten()
}

fn lay_out(case: &Table) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, spec) in entries(case.get("files")) {
        let path = sandbox.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if spec.get("dir").is_some() {
            fs::create_dir_all(path).unwrap();
        } else if let Some(target) = spec.get("link") {
            std::os::unix::fs::symlink(target.as_str().unwrap(), path).unwrap();
        } else if let Some(size) = spec.get("size") {
            fs::File::create(path)
                .unwrap()
                .set_len(size.as_integer().unwrap() as u64)
                .unwrap();
        } else {
            sandbox.write(name, content(spec));
            sandbox.set_mode(
                name,
                if spec.get("executable").is_some() {
                    0o755
                } else {
                    0o644
                },
            );
        }
    }
    sandbox
}

/// Hadoop promises no order among lines with the same first field.
fn any_value_order(bytes: &[u8]) -> Vec<u8> {
    let mut lines: Vec<_> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
    let key = |line: &[u8]| {
        line.split(|byte| matches!(byte, b'\t' | b'\n'))
            .next()
            .map(<[u8]>::to_vec)
    };
    lines
        .chunk_by_mut(|a, b| key(a) == key(b))
        .for_each(<[_]>::sort_unstable);
    lines.concat()
}

/// Splits without their order, since Hadoop's follows a local disk's listing.
fn split_set(rows: impl Iterator<Item = (i64, String, i64, i64)>) -> Vec<Vec<(String, i64, i64)>> {
    let mut splits: BTreeMap<_, Vec<_>> = BTreeMap::new();
    rows.for_each(|(split, path, start, length)| {
        splits.entry(split).or_default().push((path, start, length))
    });
    let mut splits: Vec<_> = splits.into_values().collect();
    splits.iter_mut().for_each(|parts| parts.sort());
    splits.sort();
    splits
}

fn check_splits(expected: &[Value], outcome: &Outcome) {
    let number = |row: &Value, index: usize| row[index].as_integer().unwrap();
    let wanted = expected.iter().map(|row| {
        (
            number(row, 0),
            row[1].as_str().unwrap().to_owned(),
            number(row, 2),
            number(row, 3),
        )
    });
    let document = outcome.json();
    let found = document["splits"]
        .as_array()
        .unwrap()
        .iter()
        .zip(0..)
        .flat_map(|(split, number)| {
            split["parts"].as_array().unwrap().iter().map(move |part| {
                (
                    number,
                    part["path"].as_str().unwrap().to_owned(),
                    part["start"].as_i64().unwrap(),
                    part["length"].as_i64().unwrap(),
                )
            })
        });
    assert_eq!(split_set(found), split_set(wanted));
}

fn check_job(case: &Table, sandbox: &Sandbox, output: &str, outcome: &Outcome) {
    let (expect, document, compare) = (
        &case["expect"],
        outcome.json(),
        case.get("compare").and_then(Value::as_str),
    );
    if let Some(maps) = expect.get("maps") {
        assert_eq!(document["maps"].as_i64(), maps.as_integer(), "maps");
    }
    for (group, counters) in entries(expect.get("counters")) {
        for (name, value) in entries(Some(counters)) {
            assert_eq!(
                Some(document["counters"][group][name].as_i64().unwrap_or(0)),
                value.as_integer(),
                "{group}: {name}"
            );
        }
    }
    let comparable = |bytes: Vec<u8>| {
        bstr::BString::from(if compare == Some("any-value-order") {
            any_value_order(&bytes)
        } else {
            bytes
        })
    };
    let found = sandbox.files(output).into_iter().map(|(name, bytes)| {
        let decode = compare == Some("decoded") && !bytes.is_empty();
        let bytes = if decode {
            sandbox
                .run(&["cat", &format!("{output}/{name}")])
                .ok()
                .bytes
        } else {
            bytes
        };
        (name, comparable(bytes))
    });
    let wanted =
        entries(expect.get("output")).map(|(name, spec)| (name.clone(), comparable(content(spec))));
    assert_eq!(found.collect::<BTreeMap<_, _>>(), wanted.collect());
}

/// The recorded cases hold at least this many failures in a task.
const MIN_TASK_FAILURES: usize = 15;

fn read_case(path: &Path) -> Table {
    fs::read_to_string(path).unwrap().parse().unwrap()
}

fn must_fail(case: &Table) -> bool {
    case["expect"]["success"].as_bool() == Some(false)
}

/// The case's command line, with `--json` before it.
fn arguments(case: &Table) -> Vec<&str> {
    let mut arguments = vec!["--json"];
    for word in case["args"].as_array().unwrap() {
        arguments.push(word.as_str().unwrap());
    }
    arguments
}

fn run_case(path: &Path, name: &str, causes: &Table) {
    let case = read_case(path);
    let sandbox = lay_out(&case);
    let before = sandbox.names(".");
    let outcome = sandbox.run(&arguments(&case));
    if must_fail(&case) {
        // Hadoop's record cannot tell one failure from another, so `causes.toml` says which it is.
        let cause = causes[name][0].as_str().unwrap();
        let words = causes[name][1].as_str().unwrap();
        let error = &outcome.json()["error"];
        assert_eq!(error["cause"], cause, "{}", outcome.stderr);
        let code = if cause == "usage" { 2 } else { 1 };
        outcome.exits(code).says(&[words]);
        let after = sandbox.names(".");
        assert_eq!(after, before, "a failure must leave nothing behind");
        if let Some(task) = error["task"].as_str() {
            fails_under_replay_and_check(&case, &sandbox, task, cause);
        }
    } else if let Some(splits) = case["expect"].get("splits") {
        check_splits(splits.as_array().unwrap(), &outcome.ok());
    } else {
        let output = case.get("output").and_then(Value::as_str).unwrap_or("out");
        check_job(&case, &sandbox, output, &outcome.ok());
    }
}

/// Every verb runs the same task, so a task that has failed under `run` fails under the others.
fn fails_under_replay_and_check(case: &Table, sandbox: &Sandbox, task: &str, cause: &str) {
    let replayed = sandbox.run(&["--json", "replay", task]).exits(1).json();
    assert_eq!(replayed["error"]["cause"], cause, "{replayed}");

    let mut arguments = arguments(case);
    let verb = arguments.iter().position(|word| *word == "run").unwrap();
    arguments[verb] = "check";
    let checked = sandbox.run(&arguments).exits(1).json();
    assert_eq!(checked["findings"][0]["severity"], "fault", "{checked}");
}

/// Without this, `fails_under_replay_and_check` would pass unseen if errors lost their tasks.
fn many_cases_fail_in_a_task(paths: &[PathBuf]) {
    let mut task_failures = 0;
    for path in paths {
        let case = read_case(path);
        if must_fail(&case) {
            let outcome = lay_out(&case).run(&arguments(&case));
            if outcome.json()["error"]["task"].is_string() {
                task_failures += 1;
            }
        }
    }
    assert!(task_failures >= MIN_TASK_FAILURES, "only {task_failures}");
}

fn main() {
    let causes = read_case(&project("testdata/causes.toml"));
    let paths: Vec<PathBuf> = walkdir::WalkDir::new(project("testdata/cases"))
        .min_depth(2)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .collect();

    let mut trials = Vec::new();
    for path in paths.clone() {
        let causes = causes.clone();
        let folder = path.parent().unwrap().file_name().unwrap().display();
        let name = path.file_stem().unwrap().display().to_string();
        trials.push(Trial::test(format!("{folder}::{name}"), move || {
            run_case(&path, &name, &causes);
            Ok(())
        }));
    }
    trials.push(Trial::test("many_cases_fail_in_a_task", move || {
        many_cases_fail_in_a_task(&paths);
        Ok(())
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
