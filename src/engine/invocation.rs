//! What the user asked for.

use serde::{Deserialize, Serialize};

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
    /// Which job of the chain was staged.
    pub step: usize,
    /// For each setting that the staged job changed for itself: its name, and the chain's value
    /// and origin.
    pub overridden: Vec<[String; 3]>,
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

    pub fn own_words(&self) -> &[String] {
        &self.words[self.words.len().saturating_sub(self.own)..]
    }
}
