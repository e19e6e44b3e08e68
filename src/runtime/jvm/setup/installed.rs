//! The jars of a Hadoop distribution that the user has unpacked.

use std::collections::HashSet;
use std::fs;
use std::path::{self, Path, PathBuf};

use super::shelf::path_variable;

/// The folders under `share/hadoop` that Hadoop's own scripts put on the class path, in order.
const JAR_FOLDERS: [&str; 8] = [
    "common/lib",
    "common",
    "hdfs/lib",
    "hdfs",
    "mapreduce/lib",
    "mapreduce",
    "yarn/lib",
    "yarn",
];

const TOOL_FOLDERS: [&str; 2] = ["mapreduce", "tools/lib"];

/// A real Hadoop distribution.
#[derive(Clone, Debug)]
pub struct InstalledHadoop {
    /// Its `share/hadoop` folder.
    share: PathBuf,
    pub version: String,
}

impl InstalledHadoop {
    /// The Hadoop in `HADOOP_HOME`. The stand-in that `mr` lays out is none, since it has no
    /// `hadoop-common` jar.
    pub fn find() -> Option<Self> {
        let home = path::absolute(path_variable("HADOOP_HOME")?).ok()?;
        let share = home.join("share/hadoop");
        for name in jar_names(&share.join("common")) {
            if let Some(rest) = name.strip_prefix("hadoop-common-")
                && let Some(version) = rest.strip_suffix(".jar")
            {
                let version = version.to_owned();
                return Some(Self { share, version });
            }
        }
        None
    }

    /// The framework's jars, each once, though several folders hold copies of a library.
    pub fn jars(&self) -> Vec<PathBuf> {
        let mut seen = HashSet::new();
        let mut jars = Vec::new();
        for folder in JAR_FOLDERS {
            let folder = self.share.join(folder);
            for name in jar_names(&folder) {
                // The examples would hide a user's edited copy of one of them.
                let is_examples = name.starts_with("hadoop-mapreduce-examples-");
                if !is_examples && seen.insert(name.clone()) {
                    jars.push(folder.join(name));
                }
            }
        }
        jars
    }

    /// The jar of a tool such as `hadoop-streaming`.
    pub fn tool_jar(&self, artifact: &str) -> Option<PathBuf> {
        let name = format!("{artifact}-{}.jar", self.version);
        let places = TOOL_FOLDERS.map(|folder| self.share.join(folder).join(&name));
        places.into_iter().find(|jar| jar.is_file())
    }
}

/// The sorted names of a folder's jars, without those of Hadoop's own tests.
fn jar_names(folder: &Path) -> Vec<String> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut names = Vec::new();
    for entry in entries.flatten() {
        if let Ok(name) = entry.file_name().into_string()
            && name.ends_with(".jar")
            && !name.ends_with("-tests.jar")
        {
            names.push(name);
        }
    }
    names.sort();
    names
}
