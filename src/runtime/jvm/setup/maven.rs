//! Fetches jars through the user's Maven, which knows their mirrors and proxies.

use std::env;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::fingerprint::Fingerprint;
use super::jdk::Jdk;
use super::shelf::{self, Shelf};
use crate::base::error::{At, Cause, Error, Result};
use crate::base::event::{Event, Reporter};
use crate::base::text::{os_reason, show};

/// The file in which Maven lists the jars, as a class path.
const LIST: &str = "jars.classpath";

const MAX_SHOWN_LINES: usize = 4;

const USE_A_DISTRIBUTION: &str = "or unpack a Hadoop distribution, and set HADOOP_HOME to it";

/// Some jars to ask Maven for.
pub struct MavenOrder {
    /// What the user is told is being fetched, such as `Hadoop 3.5.0`.
    pub title: String,
    pub pom: &'static str,
    /// Values for the pom's properties, each as `name=value`.
    pub properties: Vec<String>,
}

impl MavenOrder {
    /// The jars that an earlier fetch brought, if all of them are still there.
    pub fn fetched(&self, shelf: &Shelf) -> Option<Vec<PathBuf>> {
        read_list(&self.list(shelf))
    }

    /// The jars, which are fetched unless that was done before.
    pub fn fetch(&self, shelf: &Shelf, jdk: &Jdk, reporter: &Reporter) -> Result<Vec<PathBuf>> {
        if let Some(jars) = self.fetched(shelf) {
            return Ok(jars);
        }
        let _lock = shelf.lock()?;
        // Another process may have fetched them while this one waited.
        if let Some(jars) = self.fetched(shelf) {
            return Ok(jars);
        }
        reporter.emit(Event::Note(format!(
            "fetching {} with Maven (once)",
            self.title
        )));
        let workbench = shelf.workbench()?;
        let pom = workbench.path().join("pom.xml");
        fs::write(&pom, self.pom).at("write", &pom)?;
        self.run_maven(workbench.path(), jdk, reporter)?;
        let list = workbench.path().join(LIST);
        let Some(jars) = read_list(&list) else {
            return Err(self.failure(&["Maven ended well, but listed no jars".to_owned()]));
        };
        shelf::publish(&list, &self.list(shelf))?;
        Ok(jars)
    }

    fn list(&self, shelf: &Shelf) -> PathBuf {
        let mut fingerprint = Fingerprint::default();
        fingerprint.add(self.pom);
        fingerprint.add(&self.properties);
        shelf.entry(&fingerprint.name()).join(LIST)
    }

    fn run_maven(&self, folder: &Path, jdk: &Jdk, reporter: &Reporter) -> Result<()> {
        let (output, output_end) = io::pipe().at("make a pipe for", "mvn")?;
        let mut command = self.command(folder, jdk);
        command.stderr(output_end.try_clone().at("make a pipe for", "mvn")?);
        command.stdout(output_end);
        let mut maven = command.spawn().map_err(|error| self.cannot_start(&error))?;
        // The command holds the pipe open, so reading would never reach the end.
        drop(command);
        let mut log = Vec::new();
        for line in BufReader::new(output)
            .split(b'\n')
            .map_while(io::Result::ok)
        {
            let line = show(line.trim_ascii());
            if let Some(jar) = downloaded_jar(&line) {
                reporter.emit(Event::Note(format!("  fetched {jar}")));
            }
            log.push(line);
        }
        if maven.wait().at("wait for", "mvn")?.success() {
            Ok(())
        } else {
            Err(self.failure(&log))
        }
    }

    fn command(&self, folder: &Path, jdk: &Jdk) -> Command {
        let mut command = Command::new("mvn");
        command
            .current_dir(folder)
            .env("JAVA_HOME", &jdk.home)
            .stdin(Stdio::null());
        // Without the second option, Maven remembers a failed download for a day.
        command.args(["--batch-mode", "--update-snapshots"]);
        for property in &self.properties {
            command.arg(format!("-D{property}"));
        }
        command
            .arg("-DincludeScope=runtime")
            .arg("-DoutputEncoding=UTF-8");
        command.arg(format!("-Dmdep.outputFile={LIST}"));
        command.arg("dependency:build-classpath");
        command
    }

    fn cannot_start(&self, error: &io::Error) -> Error {
        let reason = match error.kind() {
            ErrorKind::NotFound => "mvn is not on PATH".to_owned(),
            _ => format!("mvn does not start: {}", os_reason(error)),
        };
        let message = format!("Maven is needed to fetch {}, but {reason}", self.title);
        Error::new(Cause::CannotStart, message)
            .advise("install Maven (apt install maven, or brew install maven)")
            .advise(USE_A_DISTRIBUTION)
    }

    fn failure(&self, log: &[String]) -> Error {
        let message = format!("Maven could not fetch {}", self.title);
        let mut error = Error::new(Cause::CannotStart, message);
        for line in cause_in(log) {
            error = error.detail(format!("| {line}"));
        }
        error
            .advise("check the version, the network, and any proxy or mirror in ~/.m2/settings.xml")
            .advise(USE_A_DISTRIBUTION)
    }
}

/// The jars in a list, unless it or one of them is missing.
fn read_list(list: &Path) -> Option<Vec<PathBuf>> {
    let text = fs::read(list).ok()?;
    let jars: Vec<PathBuf> = env::split_paths(OsStr::from_bytes(text.trim_ascii())).collect();
    if jars.iter().all(|jar| jar.is_file()) {
        Some(jars)
    } else {
        None
    }
}

/// The jar's name in a line such as `[INFO] Downloaded from central: ADDRESS (4 MB at 9 MB/s)`.
fn downloaded_jar(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once("Downloaded from ")?;
    let address = rest.split(' ').find(|word| word.ends_with(".jar"))?;
    address.rsplit('/').next()
}

/// Maven's first errors, without its standing advice. If it logged none, its last lines.
fn cause_in(log: &[String]) -> Vec<&str> {
    let mut errors = Vec::new();
    for line in log {
        let Some((_, text)) = line.rsplit_once("[ERROR]") else {
            continue;
        };
        let text = text.trim_end_matches("-> [Help 1]").trim();
        // An empty line parts the cause from the advice.
        if line.ends_with("[ERROR]") && !errors.is_empty() {
            break;
        }
        if !text.is_empty() && errors.len() < MAX_SHOWN_LINES {
            errors.push(text);
        }
    }
    if !errors.is_empty() {
        return errors;
    }
    let last_lines = &log[log.len().saturating_sub(MAX_SHOWN_LINES)..];
    last_lines.iter().map(String::as_str).collect()
}
