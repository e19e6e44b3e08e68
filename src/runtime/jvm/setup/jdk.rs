//! Finds the user's Java, and tells how to get one if it is missing or too old.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::shelf::path_variable;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;

const MIN_JAVA_VERSION: u32 = 17;

const GET_A_JDK: &str = "install a JDK of version 17 or later (apt install openjdk-17-jdk, \
    or brew install --cask temurin@17), and set JAVA_HOME to its folder";

/// An installed Java.
#[derive(Clone, Debug)]
pub struct Jdk {
    pub home: PathBuf,
    /// The first number of its version, such as 17.
    pub version: u32,
}

impl Jdk {
    /// The Java in `JAVA_HOME`, or else the one on `PATH`.
    pub fn find() -> Result<Self> {
        let java = find_java()?;
        let java = fs::canonicalize(&java).at("find", &java)?;
        let jdk = match Self::from_release_file(&java) {
            Some(jdk) => jdk,
            None => Self::from_launcher(&java)?,
        };
        if jdk.version < MIN_JAVA_VERSION {
            let message = format!(
                "Java jobs need Java {MIN_JAVA_VERSION} or later, and {} is Java {}",
                show_path(&java),
                jdk.version
            );
            return Err(no_jdk(message));
        }
        Ok(jdk)
    }

    pub fn java(&self) -> PathBuf {
        self.home.join("bin/java")
    }

    /// The compiler, which a Java that only runs programs lacks.
    pub fn javac(&self) -> Result<PathBuf> {
        let javac = self.home.join("bin/javac");
        if !javac.is_file() {
            let home = show_path(&self.home);
            return Err(no_jdk(format!(
                "the Java in {home} has no compiler (javac)"
            )));
        }
        Ok(javac)
    }

    /// Reads the version from the file beside the `bin` folder, which spares starting a JVM.
    fn from_release_file(java: &Path) -> Option<Self> {
        let home = java.parent()?.parent()?;
        let release = fs::read_to_string(home.join("release")).ok()?;
        Some(Self {
            home: home.to_owned(),
            version: major_version(property(&release, "JAVA_VERSION")?)?,
        })
    }

    /// Asks a `java` that only passes the call on, as macOS's does and version managers' do.
    fn from_launcher(java: &Path) -> Result<Self> {
        let mut command = Command::new(java);
        command.args(["-XshowSettings:properties", "-version"]);
        let output = command.output().at("run", java);
        let output = output.map_err(|error| error.advise(GET_A_JDK))?;
        let settings = String::from_utf8_lossy(&output.stderr);
        let version = property(&settings, "java.version").and_then(major_version);
        match (property(&settings, "java.home"), version) {
            (Some(home), Some(version)) => Ok(Self {
                home: PathBuf::from(home),
                version,
            }),
            _ => Err(no_jdk(format!("{} starts no Java", show_path(java)))),
        }
    }
}

fn find_java() -> Result<PathBuf> {
    if let Some(home) = path_variable("JAVA_HOME") {
        let java = home.join("bin/java");
        if !java.is_file() {
            let home = show_path(&home);
            return Err(no_jdk(format!(
                "JAVA_HOME is {home}, which has no bin/java"
            )));
        }
        return Ok(java);
    }
    for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
        let java = folder.join("java");
        if java.is_file() {
            return Ok(java);
        }
    }
    Err(no_jdk(
        "this job needs Java, but JAVA_HOME is not set and java is not on PATH",
    ))
}

fn no_jdk(message: impl Into<String>) -> Error {
    Error::new(Cause::CannotStart, message).advise(GET_A_JDK)
}

/// The value in a line such as `NAME="value"` or `name = value`.
fn property<'a>(text: &'a str, wanted: &str) -> Option<&'a str> {
    for line in text.lines() {
        if let Some((name, value)) = line.split_once('=')
            && name.trim() == wanted
        {
            return Some(value.trim().trim_matches('"'));
        }
    }
    None
}

/// 17 for `17.0.15`, and 8 for `1.8.0_402`, as versions were once written.
fn major_version(version: &str) -> Option<u32> {
    let version = version.strip_prefix("1.").unwrap_or(version);
    let digits = version
        .split(|letter: char| !letter.is_ascii_digit())
        .next()?;
    digits.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_of_every_form_give_their_first_number() {
        let release = "JAVA_VERSION_DATE=\"2025-04-15\"\nJAVA_VERSION=\"17.0.15\"\n";
        assert_eq!(property(release, "JAVA_VERSION"), Some("17.0.15"));
        assert_eq!(major_version("17.0.15"), Some(17));
        assert_eq!(major_version("1.8.0_402"), Some(8));
        assert_eq!(major_version("25-ea"), Some(25));
        assert_eq!(major_version(""), None);
    }
}
