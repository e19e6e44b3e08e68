//! Chooses a version of Hadoop, and where its jars come from.

use std::path::{Path, PathBuf};

use super::installed::InstalledHadoop;
use super::jdk::Jdk;
use super::maven::MavenOrder;
use super::shelf::Shelf;
use crate::base::error::{Error, Result};
use crate::base::event::{Event, Reporter};
use crate::base::text::quote;

pub const DEFAULT_VERSION: &str = "3.5.0";

/// One release of each series that `mr` supports. A version such as `3.4` stands for it.
const KNOWN_RELEASES: [&str; 3] = ["3.3.6", "3.4.1", DEFAULT_VERSION];

/// The JVM opens jars in order until it finds a class, so those that every job uses come first.
const MOST_USED_JARS: [&str; 5] = [
    "hadoop-common-",
    "hadoop-mapreduce-client-core-",
    "hadoop-mapreduce-client-common-",
    "slf4j-",
    "reload4j-",
];

const SHELF: &str = "hadoop";

/// One of the programs that come with Hadoop in a jar of their own.
pub struct HadoopTool {
    artifact: &'static str,
    /// A release that runs on every supported Hadoop, for a repository that lacks the exact one.
    known_good_version: &'static str,
}

pub const EXAMPLES: HadoopTool = HadoopTool {
    artifact: "hadoop-mapreduce-examples",
    known_good_version: "3.3.6",
};

pub const STREAMING: HadoopTool = HadoopTool {
    artifact: "hadoop-streaming",
    known_good_version: "3.2.0",
};

/// The jars of one version of Hadoop.
pub struct HadoopJars {
    pub version: String,
    pub jars: Vec<PathBuf>,
}

impl HadoopJars {
    /// The jars in `HADOOP_HOME` unless another version is asked for, or else Maven's.
    pub fn find(asked: Option<&str>, jdk: &Jdk, reporter: &Reporter) -> Result<Self> {
        let mut found = match InstalledHadoop::find() {
            Some(hadoop) if asked.is_none_or(|asked| is_meant(asked, &hadoop.version)) => Self {
                jars: hadoop.jars(),
                version: hadoop.version,
            },
            _ => Self::fetch(release(asked.unwrap_or(DEFAULT_VERSION))?, jdk, reporter)?,
        };
        found.jars.sort_by_cached_key(|jar| rank(jar));
        Ok(found)
    }

    fn fetch(version: &str, jdk: &Jdk, reporter: &Reporter) -> Result<Self> {
        let order = MavenOrder {
            title: format!("Hadoop {version}"),
            pom: include_str!("client.pom.xml"),
            properties: vec![format!("hadoop.release={version}")],
        };
        Ok(Self {
            version: version.to_owned(),
            jars: order.fetch(&Shelf::open(SHELF)?, jdk, reporter)?,
        })
    }
}

impl HadoopTool {
    /// The tool's jar of this version if it can be had, or else the known good one.
    pub fn jar(&self, version: &str, jdk: &Jdk, reporter: &Reporter) -> Result<PathBuf> {
        if let Some(hadoop) = InstalledHadoop::find()
            && hadoop.version == version
            && let Some(jar) = hadoop.tool_jar(self.artifact)
        {
            return Ok(jar);
        }
        let shelf = Shelf::open(SHELF)?;
        let exact = self.order(version);
        let mut substitute = self.order(self.known_good_version);
        // The pom ignores this property. It makes the cache remember, for this version alone,
        // that the exact jar could not be had.
        substitute.properties.push(format!("instead.of={version}"));
        if let Some(mut jars) = exact.fetched(&shelf).or_else(|| substitute.fetched(&shelf)) {
            return Ok(jars.remove(0));
        }
        let mut jars = match exact.fetch(&shelf, jdk, reporter) {
            Ok(jars) => jars,
            Err(error) if version == self.known_good_version => return Err(error),
            Err(error) => {
                let note = format!("{error}, so {} is tried", substitute.title);
                reporter.emit(Event::Note(note));
                substitute.fetch(&shelf, jdk, reporter)?
            }
        };
        Ok(jars.remove(0))
    }

    fn order(&self, version: &str) -> MavenOrder {
        MavenOrder {
            title: format!("{} {version}", self.artifact),
            pom: include_str!("tool.pom.xml"),
            properties: vec![
                format!("hadoop.tool={}", self.artifact),
                format!("hadoop.release={version}"),
            ],
        }
    }
}

/// The supported release that the user's words name.
fn release(asked: &str) -> Result<&str> {
    for known in KNOWN_RELEASES {
        if asked == series(known) {
            return Ok(known);
        }
        if let Some((asked_series, patch)) = asked.rsplit_once('.')
            && asked_series == series(known)
            && !patch.is_empty()
            && patch.bytes().all(|byte| byte.is_ascii_digit())
        {
            return Ok(asked);
        }
    }
    let message = format!(
        "{} is not a version of Hadoop that mr supports",
        quote(asked)
    );
    let advice = format!("name a release of 3.3, 3.4 or 3.5, as in --hadoop {DEFAULT_VERSION}");
    Err(Error::usage(message).advise(advice))
}

fn is_meant(asked: &str, version: &str) -> bool {
    asked == version || asked == series(version)
}

/// `3.4` for `3.4.1`.
fn series(version: &str) -> &str {
    version
        .rsplit_once('.')
        .map_or(version, |(series, _)| series)
}

fn rank(jar: &Path) -> usize {
    let name = jar.file_name().unwrap_or_default().to_string_lossy();
    let place = MOST_USED_JARS
        .iter()
        .position(|start| name.starts_with(start));
    place.unwrap_or(MOST_USED_JARS.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_supported_releases_reach_maven() {
        assert_eq!(release("3.4").unwrap(), "3.4.1");
        assert_eq!(release("3.3.4").unwrap(), "3.3.4");
        for wrong in ["", "3", "3.5.", "2.10.2", "3.50.0", "3.5.0 -X", "3.5.${x}"] {
            assert!(release(wrong).is_err(), "{wrong}");
        }
    }
}
