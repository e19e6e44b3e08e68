//! A Java, a Hadoop, and the bridge that was built for the two.

use std::path::PathBuf;

use super::hadoop_jars::{EXAMPLES, HadoopJars, STREAMING};
use super::jdk::Jdk;
use super::{bridge_jar, shelf, user_jar};
use crate::base::error::Result;
use crate::base::event::Reporter;

/// Everything that is needed to start a JVM for a job.
#[derive(Clone, Debug)]
pub struct Toolchain {
    /// The `java` program.
    pub java: PathBuf,
    /// The first number of Java's version, such as 17.
    pub java_version: u32,
    /// The Java that the user's sources are compiled for, if it is to be older than the JDK.
    pub release: Option<u32>,
    pub hadoop_version: String,
    /// The bridge's jar, and then Hadoop's. A class-data archive allows no folders here.
    pub class_path: Vec<PathBuf>,
    /// Where the class-data archive for this class path belongs. It may not exist yet.
    pub archive: PathBuf,
    jdk: Jdk,
}

impl Toolchain {
    /// Finds the pieces, and fetches or builds those that the cache lacks.
    pub fn prepare(hadoop_version: Option<&str>, reporter: &Reporter) -> Result<Self> {
        let jdk = Jdk::find()?;
        let hadoop = HadoopJars::find(hadoop_version, &jdk, reporter)?;
        let bridge = bridge_jar::find_or_build(&jdk, &hadoop, reporter)?;
        let archive = bridge.with_file_name("classes.jsa");
        let mut class_path = vec![bridge];
        class_path.extend(hadoop.jars);
        Ok(Self {
            java: jdk.java(),
            java_version: jdk.version,
            release: None,
            hadoop_version: hadoop.version,
            class_path,
            archive,
            jdk,
        })
    }

    /// A cached jar of the sources' classes. A library is a jar or a folder of classes.
    pub fn compile(&self, sources: &[PathBuf], libraries: &[PathBuf]) -> Result<PathBuf> {
        let mut class_path = self.class_path.clone();
        class_path.extend_from_slice(libraries);
        let release = self.release.filter(|release| *release < self.java_version);
        user_jar::find_or_build(&self.jdk, sources, &class_path, release)
    }

    pub fn javac(&self) -> Result<PathBuf> {
        self.jdk.javac()
    }

    /// The jar of Hadoop's example programs.
    pub fn examples_jar(&self, reporter: &Reporter) -> Result<PathBuf> {
        EXAMPLES.jar(&self.hadoop_version, &self.jdk, reporter)
    }

    /// The jar of Hadoop Streaming.
    pub fn streaming_jar(&self, reporter: &Reporter) -> Result<PathBuf> {
        STREAMING.jar(&self.hadoop_version, &self.jdk, reporter)
    }

    /// Waits until no other process is making the archive, and keeps others waiting until the
    /// result is dropped. The other methods can be called meanwhile.
    pub fn lock(&self) -> Result<impl Sized + use<>> {
        shelf::lock_folder(&self.archive.with_file_name(""))
    }
}
