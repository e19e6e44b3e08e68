//! Finds the parts of the user's Hadoop client.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use crate::base::error::{Cause, Error, Result};
use crate::hadoop::storage::first_bytes;

/// Set for the client, so that a stand-in which was taken for one refuses to play along.
pub const SUBMITTING: &str = "MR_SUBMITTING";

/// The second line of a stand-in's `version`.
pub const STAND_IN_LINE: &str = "This is mr, which stands in for Hadoop and runs no Java";

pub const SITE_FOLDER_VARIABLE: &str = "HADOOP_CONF_DIR";

/// A piece of Hadoop that Bigtop and EMR install in a folder of its own.
struct HadoopComponent {
    launcher: &'static str,
    home_variable: &'static str,
    folder: &'static str,
}

const MAPREDUCE: HadoopComponent = HadoopComponent {
    launcher: "mapred",
    home_variable: "HADOOP_MAPRED_HOME",
    folder: "hadoop-mapreduce",
};
const YARN: HadoopComponent = HadoopComponent {
    launcher: "yarn",
    home_variable: "HADOOP_YARN_HOME",
    folder: "hadoop-yarn",
};

/// An installation of Hadoop, and the site files that it is told to use.
#[derive(Clone, Serialize, Deserialize)]
pub struct Client {
    hadoop: PathBuf,
    /// The value of `HADOOP_CONF_DIR`.
    site_folder: Option<PathBuf>,
}

/// Hadoop's launcher is a script. A binary of that name is asked who it is.
fn is_stand_in(candidate: &Path) -> bool {
    let is_script = first_bytes(candidate, 2).is_ok_and(|start| start == b"#!");
    if is_script {
        return false;
    }
    let version = Command::new(candidate)
        .arg("version")
        .env_remove(SUBMITTING)
        .stdin(Stdio::null())
        .output();
    version.is_ok_and(|answer| String::from_utf8_lossy(&answer.stdout).contains(STAND_IN_LINE))
}

/// The first of the folders, and then of those on `PATH`, that has Hadoop's own launcher of this
/// name.
fn find_launcher(name: &str, mut folders: Vec<PathBuf>) -> Option<PathBuf> {
    folders.extend(std::env::split_paths(
        &std::env::var_os("PATH").unwrap_or_default(),
    ));
    let mut candidates = folders.iter().map(|folder| folder.join(name));
    let found = candidates.find(|launcher| launcher.is_file() && !is_stand_in(launcher))?;
    std::path::absolute(found).ok()
}

fn folder_in_variable(name: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(name)?).ok()
}

fn streaming_jar_in(folder: &Path) -> Option<PathBuf> {
    let entries = std::fs::read_dir(folder).ok()?.flatten();
    let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let jars = names.filter(|name| name.starts_with("hadoop-streaming") && name.ends_with(".jar"));
    // The jars of its sources and its tests have longer names.
    Some(folder.join(jars.min_by_key(String::len)?))
}

impl Client {
    /// Under `HADOOP_HOME`, or else on `PATH`.
    pub fn find() -> Result<Self> {
        let homes = ["HADOOP_HOME", "HADOOP_PREFIX", "HADOOP_INSTALL"]
            .into_iter()
            .filter_map(folder_in_variable);
        let Some(hadoop) = find_launcher("hadoop", homes.map(|home| home.join("bin")).collect())
        else {
            let message =
                "there is no Hadoop client under HADOOP_HOME or on PATH, other than mr itself";
            return Err(Error::new(Cause::Refused, message).advise(
                "submit from a machine that has your cluster's client, or set HADOOP_HOME",
            ));
        };
        Ok(Self {
            hadoop,
            site_folder: folder_in_variable(SITE_FOLDER_VARIABLE),
        })
    }

    /// For showing commands where no client is installed.
    pub fn unknown() -> Self {
        Self {
            hadoop: "hadoop".into(),
            site_folder: None,
        }
    }

    pub(super) fn is_installed(&self) -> bool {
        self.hadoop.is_file()
    }

    /// The folder above `bin`: as the launcher was found, and with its links followed.
    fn homes(&self) -> Vec<PathBuf> {
        let mut launchers = vec![self.hadoop.clone()];
        if let Ok(real) = self.hadoop.canonicalize() {
            launchers.push(real);
        }
        launchers
            .iter()
            .filter_map(|launcher| launcher.ancestors().nth(2))
            .map(Path::to_owned)
            .collect()
    }

    fn homes_of(&self, component: &HadoopComponent) -> Vec<PathBuf> {
        let mut homes = self.homes();
        if let Some(home) = folder_in_variable(component.home_variable) {
            homes.push(home);
        }
        for home in self.homes() {
            // The launcher is /usr/lib/hadoop/bin/hadoop, or its wrapper /usr/bin/hadoop.
            homes.push(home.with_file_name(component.folder));
            homes.push(home.join("lib").join(component.folder));
        }
        homes
    }

    fn launcher_of(&self, component: &HadoopComponent) -> Option<PathBuf> {
        let mut folders = Vec::new();
        if let Some(beside_hadoop) = self.hadoop.parent() {
            folders.push(beside_hadoop.to_owned());
        }
        folders.extend(self.homes_of(component).iter().map(|home| home.join("bin")));
        find_launcher(component.launcher, folders)
    }

    fn streaming_jar(&self) -> Option<PathBuf> {
        if let Some(jar) = std::env::var_os("HADOOP_STREAMING_JAR") {
            return Some(jar.into());
        }
        for home in self.homes_of(&MAPREDUCE) {
            for folder in [
                home.join("share/hadoop/tools/lib"),
                home.join("contrib/streaming"),
                home,
            ] {
                if let Some(jar) = streaming_jar_in(&folder) {
                    return Some(jar);
                }
            }
        }
        None
    }

    /// The folder of the site files that `yarn` reads.
    pub(super) fn yarn_site_folder(&self) -> Option<PathBuf> {
        let mut folders = Vec::new();
        if let Some(folder) = folder_in_variable("YARN_CONF_DIR") {
            folders.push(folder);
        }
        if let Some(folder) = &self.site_folder {
            folders.push(folder.clone());
        }
        folders.extend(self.homes().iter().map(|home| home.join("etc/hadoop")));
        folders.push("/etc/hadoop/conf".into());
        folders.into_iter().find(|folder| folder.is_dir())
    }

    /// The words that start a streaming job.
    pub(super) fn streaming(&self) -> Vec<String> {
        match self.streaming_jar() {
            Some(jar) => vec!["jar".to_owned(), jar.to_string_lossy().into_owned()],
            None => vec!["streaming".to_owned()],
        }
    }

    /// The one of Hadoop's launchers that takes these words.
    fn launcher(&self, words: &[String]) -> PathBuf {
        let beside_hadoop =
            |component: &HadoopComponent| self.hadoop.with_file_name(component.launcher);
        match words.first().map(String::as_str) {
            Some("streaming") => self
                .launcher_of(&MAPREDUCE)
                .unwrap_or(beside_hadoop(&MAPREDUCE)),
            Some("job") => self.launcher_of(&MAPREDUCE).unwrap_or(self.hadoop.clone()),
            Some("logs") => self.launcher_of(&YARN).unwrap_or(beside_hadoop(&YARN)),
            _ => self.hadoop.clone(),
        }
    }

    /// The words as a user would type them, with their launcher.
    pub(super) fn command_line(&self, words: &[String]) -> Vec<String> {
        let mut line = vec![self.launcher(words).to_string_lossy().into_owned()];
        line.extend_from_slice(words);
        line
    }

    pub(super) fn command(&self, words: &[String]) -> Command {
        let mut command = Command::new(self.launcher(words));
        command.args(words).env(SUBMITTING, "1");
        match &self.site_folder {
            Some(folder) => command.env(SITE_FOLDER_VARIABLE, folder),
            None => command.env_remove(SITE_FOLDER_VARIABLE),
        };
        command
    }
}
