//! Holds the layout to `docs/architecture.md`.

use std::fs;
use std::path::Path;

/// Each source file's top-level module and its code, without tests and comments.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let source = |entry: walkdir::DirEntry| {
        let module = entry
            .path()
            .strip_prefix(&root)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_string_lossy()
            .replace(".rs", "");
        let text = fs::read_to_string(entry.path()).unwrap();
        let code = text
            .split("#[cfg(test)]")
            .next()
            .unwrap()
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        (module, code.collect::<Vec<_>>().join("\n"))
    };
    files.map(source).collect()
}

/// The modules in the order in which `lib.rs` declares them.
fn layers() -> Vec<&'static str> {
    include_str!("../src/lib.rs")
        .lines()
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
        .collect()
}

#[test]
fn a_module_uses_only_those_declared_before_it() {
    let layers = layers();
    for (module, code) in sources() {
        let Some(own) = layers.iter().position(|layer| *layer == module) else {
            continue;
        };
        for later in &layers[own + 1..] {
            assert!(
                !code.contains(&format!("crate::{later}::")),
                "{module} uses {later}"
            );
        }
    }
}

#[test]
fn the_built_in_jobs_use_only_the_public_api() {
    for (_, code) in sources().iter().filter(|(module, _)| module == "examples") {
        layers().iter().for_each(|layer| {
            assert!(
                !code.contains(&format!("crate::{layer}::")),
                "a job uses {layer}"
            )
        });
    }
}

#[test]
fn only_the_command_line_prints() {
    for (module, code) in sources().iter().filter(|(module, _)| module != "cli") {
        assert!(
            !code.contains("println!") && !code.contains("process::exit"),
            "{module} prints or exits"
        );
    }
}

#[test]
fn the_repository_has_one_package_as_cargo_install_from_git_needs() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let tracked = std::process::Command::new("git")
        .args(["ls-files", "*Cargo.toml"])
        .current_dir(root)
        .output();
    let Some(tracked) = tracked.ok().filter(|output| output.status.success()) else {
        return eprintln!("skipped: this is not a git checkout");
    };
    assert_eq!(String::from_utf8_lossy(&tracked.stdout), "Cargo.toml\n");
}
