//! What the user asked for.

use serde::{Deserialize, Serialize};

use super::driver::Driver;
use crate::hadoop::config::Shipped;
use crate::hadoop::storage::Namespace;
use crate::mapreduce::split::Model;

/// A job as it was typed. `job.xml` stores it, so that the job can be started or replayed later.
///
/// The fields' names are part of that stored format. One that a stored job lacks takes its default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Invocation {
    /// The job's name, its generic options and its own arguments.
    pub words: Vec<String>,
    /// How many of the words, counted from the end, are the job's own arguments.
    pub own: usize,
    pub shipped: Vec<Shipped>,
    pub namespace: Namespace,
    pub model: Model,
    /// Whether each task gets a folder with the shipped files alone.
    pub isolate: bool,
    /// Whether an earlier job's output may be replaced.
    pub overwrite: bool,
    /// Whether the output may appear before it has reached the disk.
    pub no_sync: bool,
    /// Whether a Java program submitted the job. `words` are then that program's.
    pub is_java: bool,
    /// The Java version of the cluster, if class files are to be judged against it.
    #[serde(skip)]
    pub cluster_java: Option<u32>,
    /// What it takes to run a Java job's tasks without its driver.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub java: Option<JavaFacts>,
    /// The program that submits the job. The job's record keeps it.
    #[serde(skip)]
    pub driver: Option<Driver>,
    /// Which job of the chain was staged.
    pub step: usize,
    /// For each setting that the staged job changed for itself: its name, and the chain's value
    /// and origin.
    pub overridden: Vec<[String; 3]>,
}

/// What a Java job's settings and splits do not tell. Paths are absolute.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct JavaFacts {
    /// The version that the user has asked for.
    pub hadoop_version: Option<String>,
    pub main_class: String,
    pub jar: Option<String>,
    /// The files from which `mr` has compiled the jar, if it has.
    pub sources: Vec<String>,
    /// What `HADOOP_CLASSPATH` has added.
    pub libraries: Vec<String>,
    /// Whether the jar that the job ships is the program's.
    pub ships_own_jar: bool,
    /// The shipped files that are on the tasks' class path.
    pub shipped_jars: Vec<String>,
    /// The names and values of the settings that list the shipped files, before staging.
    pub cache_lists: Vec<[String; 2]>,
    /// The class of the map's keys, if `mr` can sort them.
    pub known_key: Option<String>,
    /// The output folder, which is empty if the job names none.
    pub output: String,
    pub is_output_new: bool,
    pub writes_files: bool,
}

impl Invocation {
    pub fn new(words: Vec<String>, namespace: Namespace, model: Model) -> Self {
        Self {
            words,
            namespace,
            model,
            ..Self::default()
        }
    }

    /// The name of the program that the user asked for.
    pub fn name(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    /// Whether luigi has made the job. Its tasks unpack the user's code into their folder, where it
    /// would overwrite the originals while other tasks read them.
    pub fn unpacks_over_own_files(&self) -> bool {
        let ships = |name: &str| self.shipped.iter().any(|item| item.name == name);
        ships("packages.tar") && ships("job-instance.pickle")
    }

    pub fn own_words(&self) -> &[String] {
        &self.words[self.words.len().saturating_sub(self.own)..]
    }
}
