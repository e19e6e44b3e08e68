//! Holds the source to the layout in `docs/architecture.md`. Test code is exempt.

mod circles;
mod made_up;
mod module;
mod resolve;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use resolve::{Crate, Target};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

static SOURCE: LazyLock<Crate> = LazyLock::new(|| {
    let src = Path::new(REPOSITORY).join("src");
    Crate::load(&|file| fs::read_to_string(src.join(file)).ok())
});

const PRINTING_MACROS: [&str; 5] = ["print", "println", "eprint", "eprintln", "dbg"];

/// The functions that reach the process's own output, or end the process.
const OUTPUT_FUNCTIONS: [&str; 8] = [
    "std::io::stdout",
    "std::io::stderr",
    "anstream::stdout",
    "anstream::stderr",
    "std::process::exit",
    "std::process::abort",
    "libc::exit",
    "libc::_exit",
];

/// This file prints nothing of its own. It compares a path that the user gave, such as
/// `/dev/stdout`, with the process's streams, so it may name them.
const COMPARES_STREAMS: &str = "hadoop/storage/writing.rs";

/// The files of the one map task and the one reduce task.
const TASK_FILES: [&str; 3] = [
    "mapreduce/map.rs",
    "mapreduce/combine.rs",
    "mapreduce/reduce.rs",
];

#[track_caller]
fn assert_none(rule: &str, breaches: impl IntoIterator<Item = String>) {
    let breaches: BTreeSet<String> = breaches.into_iter().collect();
    let lines = Vec::from_iter(breaches).join("\n  ");
    assert!(lines.is_empty(), "{rule}:\n  {lines}\n");
}

/// The place of a file's or a module's top folder among the `mod` lines of `lib.rs`.
fn layer_of(file: &str) -> Option<usize> {
    let folder = file.split(['/', '.']).next()?;
    let layers = &SOURCE.modules[&Vec::new()].children;
    layers.iter().position(|layer| layer == folder)
}

/// The ways in which a module prints or exits.
fn outputs_of(source: &Crate, path: &[String]) -> Vec<String> {
    let module = &source.modules[path];
    let mut outputs = Vec::new();
    for name in PRINTING_MACROS {
        if module.macros.contains(name) {
            outputs.push(format!("{name}!"));
        }
    }
    for mention in &module.mentions {
        if let Target::Outside(full_path) = source.resolve(path, mention)
            && OUTPUT_FUNCTIONS.contains(&full_path.join("::").as_str())
        {
            outputs.push(full_path.join("::"));
        }
    }
    outputs
}

fn unsafe_files(source: &Crate) -> Vec<String> {
    let modules = source.modules.values().filter(|module| module.has_unsafe);
    modules.map(|module| module.file.clone()).collect()
}

#[test]
fn a_folder_uses_only_those_declared_before_it() {
    let mut breaches = Vec::new();
    for (path, module) in &SOURCE.modules {
        let Some(own_layer) = layer_of(&module.file) else {
            continue;
        };
        for mention in &module.mentions {
            let mut reached = SOURCE.folders_named(path, mention);
            if let Target::Item { file } = SOURCE.resolve(path, mention) {
                reached.insert(file);
            }
            for place in reached {
                if layer_of(&place) > Some(own_layer) {
                    breaches.push(format!("{} uses {place}", module.file));
                }
            }
        }
    }
    assert_none("a folder may use only those above it in lib.rs", breaches);
}

#[test]
fn no_files_form_a_circle() {
    assert_none(
        "move what these files share into a file of its own",
        circles::circles(&SOURCE.uses()),
    );
}

/// The public API is what `lib.rs` re-exports, so a built-in job names no other folder.
#[test]
fn the_built_in_jobs_use_only_the_public_api() {
    let mut breaches = Vec::new();
    for (path, module) in &SOURCE.modules {
        if !module.file.starts_with("examples/") {
            continue;
        }
        for mention in &module.mentions {
            let folders = SOURCE.folders_named(path, mention);
            if folders.iter().any(|folder| folder != "examples") {
                breaches.push(format!("{} uses {}", module.file, mention.join("::")));
            }
        }
    }
    assert_none("a built-in job may use only the public API", breaches);
}

#[test]
fn only_the_command_line_prints_or_exits() {
    let mut breaches = Vec::new();
    for (path, module) in &SOURCE.modules {
        if module.file.starts_with("cli/") {
            continue;
        }
        for output in outputs_of(&SOURCE, path) {
            let is_allowed = module.file == COMPARES_STREAMS && output.starts_with("std::io::");
            if !is_allowed {
                breaches.push(format!("{} uses {output}", module.file));
            }
        }
    }
    assert_none("only src/cli may print or exit", breaches);
}

#[test]
fn unsafe_code_is_in_one_folder() {
    let mut files = unsafe_files(&SOURCE);
    files.retain(|file| !file.starts_with("base/sys/"));
    assert_none("only src/base/sys may hold unsafe code", files);
}

#[test]
fn every_type_says_what_it_is() {
    let mut breaches = Vec::new();
    for module in SOURCE.modules.values() {
        for definition in &module.types {
            if !definition.has_doc {
                breaches.push(format!("{} in {}", definition.name, module.file));
            }
        }
    }
    assert_none("these types need a doc comment", breaches);
}

#[test]
fn no_two_types_share_a_name() {
    let mut files_by_name: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for module in SOURCE.modules.values() {
        for definition in &module.types {
            let files = files_by_name.entry(&definition.name).or_default();
            files.push(&module.file);
        }
    }
    let mut breaches = Vec::new();
    for (name, files) in files_by_name {
        if files.len() > 1 {
            breaches.push(format!("{name} in {}", files.join(", ")));
        }
    }
    assert_none("these types need names of their own", breaches);
}

/// `RawMapper::map` and `RawReducer::reduce` take three arguments, which tells them from the
/// standard library's methods. So do the public `Mapper` and `Reducer`, which only `runtime/rust`
/// calls, so there the test sees only a call that names the raw trait.
#[test]
fn only_the_tasks_call_a_mapper_or_a_reducer() {
    let mut breaches = Vec::new();
    for module in SOURCE.modules.values() {
        let file = module.file.as_str();
        if TASK_FILES.contains(&file) {
            continue;
        }
        for call in &module.method_calls {
            let looks_raw = matches!(call.name.as_str(), "map" | "reduce") && call.arguments == 3;
            if looks_raw && !file.starts_with("runtime/rust/") {
                breaches.push(format!("{file} calls {}", call.name));
            }
        }
        for mention in &module.mentions {
            let written = mention.join("::");
            if written.ends_with("RawMapper::map") || written.ends_with("RawReducer::reduce") {
                breaches.push(format!("{file} calls {written}"));
            }
        }
    }
    assert_none("call run_map, combine or run_reduce instead", breaches);
}

#[test]
fn the_repository_has_one_package_with_a_binary_as_cargo_install_from_git_needs() {
    let tracked = Command::new("git")
        .args(["ls-files", "*Cargo.toml"])
        .current_dir(REPOSITORY)
        .output();
    let Some(tracked) = tracked.ok().filter(|output| output.status.success()) else {
        return eprintln!("skipped: this is not a git checkout");
    };
    let manifests = String::from_utf8_lossy(&tracked.stdout);
    assert_eq!(manifests, "Cargo.toml\nderive/Cargo.toml\n");
    for binaries in ["derive/src/main.rs", "derive/src/bin", "derive/examples"] {
        assert!(!Path::new(REPOSITORY).join(binaries).exists());
    }
}
