//! Builds the bridge, whose source is part of this binary, against the user's Hadoop.

use std::fs;
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, File, include_dir};

use super::defaults::write_short_copies;
use super::fingerprint::Fingerprint;
use super::hadoop_jars::{DEFAULT_VERSION, HadoopJars};
use super::javac::{self, Compilation, JavaSource};
use super::jdk::Jdk;
use super::pack::publish_jar;
use super::shelf::Shelf;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::event::{Event, Reporter};
use crate::base::text::show;
use crate::base::way_in::OptionStep;
use crate::hadoop::storage;

static BRIDGE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/runtime/jvm/bridge");

/// The bridge's jar for this Java and this Hadoop, in a folder of its own.
pub fn find_or_build(jdk: &Jdk, hadoop: &HadoopJars, reporter: &Reporter) -> Result<PathBuf> {
    let shelf = Shelf::open("bridge")?;
    let entry = shelf.entry(&fingerprint(jdk, hadoop).name());
    let jar = entry.join("mr-bridge.jar");
    if jar.is_file() {
        return Ok(jar);
    }
    let _lock = shelf.lock()?;
    // Another process may have built it while this one waited.
    if jar.is_file() {
        return Ok(jar);
    }
    let note = format!(
        "preparing for Hadoop {} on Java {} (once)",
        show(&hadoop.version),
        jdk.version
    );
    reporter.emit(Event::Note(note));
    // A class-data archive that is left from an earlier jar would not fit the new one.
    let _ = storage::remove_tree(&entry);
    shelf.prune();
    build(jdk, hadoop, shelf.workbench()?.path(), &jar)?;
    Ok(jar)
}

fn fingerprint(jdk: &Jdk, hadoop: &HadoopJars) -> Fingerprint {
    let mut fingerprint = Fingerprint::default();
    fingerprint.add_file(&jdk.java());
    // This file holds Java's own classes, so every update changes it.
    fingerprint.add_file(&jdk.home.join("lib/modules"));
    for jar in &hadoop.jars {
        fingerprint.add_file(jar);
    }
    for file in files_in(&BRIDGE) {
        fingerprint.add(file.path());
        fingerprint.add(file.contents());
    }
    fingerprint
}

fn build(jdk: &Jdk, hadoop: &HadoopJars, workbench: &Path, jar: &Path) -> Result<()> {
    let mut sources = Vec::new();
    let mut resources = Vec::new();
    for file in files_in(&BRIDGE) {
        if file
            .path()
            .extension()
            .is_some_and(|ending| ending == "java")
        {
            sources.push(JavaSource {
                path: file.path().to_owned(),
                text: String::from_utf8_lossy(file.contents()).into_owned(),
            });
        } else {
            resources.push(file);
        }
    }
    let classes = match javac::compile(jdk, &sources, &hadoop.jars, None, workbench)? {
        Compilation::Classes(folder) => folder,
        Compilation::Rejected(messages) => return Err(misfit(hadoop, &messages)),
    };
    for resource in resources {
        let copy = classes.join(resource.path());
        fs::create_dir_all(copy.with_file_name("")).at("create", &copy)?;
        fs::write(&copy, resource.contents()).at("write", &copy)?;
    }
    write_short_copies(&hadoop.jars, &classes)?;
    publish_jar(&classes, jar)
}

fn misfit(hadoop: &HadoopJars, messages: &[String]) -> Error {
    let version = show(&hadoop.version);
    let message = format!("mr's own Java classes do not compile against Hadoop {version}");
    let mut error = Error::new(Cause::Unsupported, message);
    for line in messages {
        error = error.detail(format!("| {line}"));
    }
    error.advise(OptionStep {
        action: "choose a version, as in",
        option: "hadoop",
        rest: &format!(" {DEFAULT_VERSION}"),
        otherwise: "unset HADOOP_HOME",
    })
}

fn files_in<'a>(folder: &Dir<'a>) -> Vec<&'a File<'a>> {
    let mut files = Vec::new();
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => files.extend(files_in(inner)),
            DirEntry::File(file) => files.push(file),
        }
    }
    files
}
