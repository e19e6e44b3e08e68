//! Finds calls on `FileSystem.get(conf)` that work only because it is a local disk here.

use super::bytecode::Operation;
use super::path_flow::refused_calls;
use super::place::place_in;
use super::reached_code::{MethodCode, ReachedCode};
use super::user_classes::UserClasses;
use crate::base::finding::Finding;
use crate::base::id::Phase;
use crate::base::rule::Rule;
use crate::hadoop::config::Config;

/// A program that mentions one of these may choose its default file system, or test which it has.
const DEFAULT_SETTINGS: [&str; 3] = [
    "fs.defaultFS",
    "fs.default.name",
    "fs.hdfs.impl.disable.cache",
];

/// Looks at the driver with these arguments, and at the job's tasks.
pub fn inspect_default_files(
    classes: &UserClasses,
    config: &Config,
    main_class: &str,
    arguments: &[String],
) -> Vec<Finding> {
    let mut methods = ReachedCode::of_driver(classes, main_class).methods;
    for phase in Phase::BOTH {
        methods.extend(ReachedCode::of_phase(classes, config, phase).methods);
    }
    let chooses_default = |word: &String| word == "-fs" || word.contains("fs.default");
    if methods.iter().any(mentions_default) || arguments.iter().any(chooses_default) {
        return Vec::new();
    }
    let are_local = are_local_paths(arguments);
    let mut findings = Vec::new();
    for method in &methods {
        let refused = refused_calls(method, are_local);
        for offset in refused.with_local_path {
            let place = place_in(classes, &method.id, offset);
            let summary = format!("{place} gives a file: path to FileSystem.get(conf)");
            let line = "that is HDFS on a cluster, and throws \"Wrong FS\"";
            findings.push(Finding::new(Rule::WrongFileSystem, summary).with([line.to_owned()]));
        }
        for offset in refused.after_close {
            let place = place_in(classes, &method.id, offset);
            let summary = format!("{place} uses a FileSystem that it has closed");
            let line = "HDFS then throws \"Filesystem closed\"";
            findings.push(Finding::new(Rule::ClosedFileSystem, summary).with([line.to_owned()]));
        }
    }
    findings
}

fn mentions_default(method: &MethodCode) -> bool {
    method
        .operations
        .iter()
        .any(|placed| match &placed.operation {
            Operation::StringLiteral(text) => DEFAULT_SETTINGS.contains(&&**text),
            _ => false,
        })
}

/// Whether every argument that could be a path starts with `file:`.
fn are_local_paths(arguments: &[String]) -> bool {
    let is_local = |word: &String| word.starts_with("file:");
    let is_number = |word: &String| word.parse::<f64>().is_ok();
    arguments.iter().any(is_local)
        && arguments
            .iter()
            .all(|word| is_local(word) || is_number(word))
}
