//! Runs the Java compiler on sources that are held in memory.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::jdk::Jdk;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::{show, show_path};

const OPTIONS: [&str; 12] = [
    "-proc:none",
    "-g",
    "-encoding",
    "UTF-8",
    "-nowarn",
    "-XDsuppressNotes",
    "-Xmaxerrs",
    "20",
    // The compiler's own JVM lives for a second or two, so it should start fast.
    "-J-XX:TieredStopAtLevel=1",
    "-J-XX:+UseSerialGC",
    // Its messages quote the source, whatever the locale. Java 17 heeds the first of these.
    "-J-Dfile.encoding=UTF-8",
    "-J-Dstderr.encoding=UTF-8",
];

/// One file of Java source.
pub struct JavaSource {
    /// The path by which messages name it.
    pub path: PathBuf,
    pub text: String,
}

/// What the compiler made of the sources.
pub enum Compilation {
    /// The folder of the class files.
    Classes(PathBuf),
    /// The compiler's messages, which are safe to show.
    Rejected(Vec<String>),
}

/// Compiles copies of the sources, inside the folder `workbench`.
pub fn compile(
    jdk: &Jdk,
    sources: &[JavaSource],
    class_path: &[PathBuf],
    release: Option<u32>,
    workbench: &Path,
) -> Result<Compilation> {
    let javac = jdk.javac()?;
    let classes = workbench.join("classes");
    fs::create_dir(&classes).at("create", &classes)?;
    let copies = write_copies(sources, workbench)?;
    let mut command = Command::new(&javac);
    command.args(OPTIONS).arg("-d").arg(&classes);
    if let Some(release) = release {
        command.arg("--release").arg(release.to_string());
    }
    command.arg("-classpath").arg(joined(class_path)?);
    // A folder without sources, or javac would also compile any that it finds in a library.
    command.arg("-sourcepath").arg(&classes);
    let output = command.args(&copies).output().at("run", &javac)?;
    if output.status.success() {
        return Ok(Compilation::Classes(classes));
    }
    let mut messages =
        String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    if messages.trim().is_empty() {
        let message = format!("{} ended with {}", show_path(&javac), output.status);
        return Err(Error::new(Cause::CannotStart, message).advise("run the job again"));
    }
    for (copy, source) in copies.iter().zip(sources) {
        messages = messages.replace(&*copy.to_string_lossy(), &show_path(&source.path));
    }
    // javac counts a tab as one column when it puts a caret under a line.
    let lines = messages.lines().map(|line| show(line.replace('\t', " ")));
    Ok(Compilation::Rejected(lines.collect()))
}

/// Each copy keeps its name, which javac checks, and gets its own folder, since names may repeat.
fn write_copies(sources: &[JavaSource], workbench: &Path) -> Result<Vec<PathBuf>> {
    let mut copies = Vec::new();
    for (number, source) in sources.iter().enumerate() {
        let folder = workbench.join(number.to_string());
        fs::create_dir(&folder).at("create", &folder)?;
        let copy = folder.join(source.path.file_name().unwrap_or_default());
        fs::write(&copy, &source.text).at("write", &copy)?;
        copies.push(copy);
    }
    Ok(copies)
}

fn joined(class_path: &[PathBuf]) -> Result<OsString> {
    for entry in class_path {
        if env::join_paths([entry]).is_err() {
            let message = format!(
                "Java cannot use {}, whose path has a colon",
                show_path(entry)
            );
            return Err(Error::usage(message).advise("move or rename it"));
        }
    }
    Ok(env::join_paths(class_path).unwrap_or_default())
}
