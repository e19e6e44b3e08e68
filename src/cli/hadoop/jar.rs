//! Decides what `hadoop jar` runs: one of `mr`'s own jobs, or a Java program.

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::os_text::to_os;
use crate::cli::verbs::java::JavaOrigin;
use crate::engine::Program;
use crate::runtime::jvm::classes::JarContents;
use crate::runtime::jvm::is_users_jar;
use crate::runtime::streaming::NAME as STREAMING;

/// The programs of Hadoop's examples jar that `mr` has no job of its own for.
const JAVA_EXAMPLES: [&str; 11] = [
    "aggregatewordcount",
    "aggregatewordhist",
    "bbp",
    "dbcount",
    "distbbp",
    "join",
    "pentomino",
    "pi",
    "randomtextwriter",
    "randomwriter",
    "sudoku",
];

/// What a jar and its arguments mean.
pub struct JarJob {
    /// `None` for a job that `mr` has itself.
    pub java: Option<JavaOrigin>,
    pub words: Vec<String>,
}

/// Whether this is Hadoop's streaming or examples jar. Neither has to exist.
pub fn is_hadoops_jar(jar: &str) -> bool {
    let name = file_name(jar);
    (name.contains("streaming") || name.contains("examples")) && !is_users_jar(jar)
}

fn file_name(jar: &str) -> &str {
    jar.rsplit('/').next().unwrap_or(jar)
}

pub fn job_in_jar(words: &[String], programs: &[Program]) -> Result<JarJob> {
    let Some((jar, arguments)) = words.split_first() else {
        return Err(Error::usage("jar needs the path of a jar"));
    };
    let as_it_is = JarJob {
        java: Some(JavaOrigin::User),
        words: words.to_vec(),
    };
    if !is_hadoops_jar(jar) {
        return Ok(as_it_is);
    }
    if file_name(jar).contains("streaming") {
        return Ok(streaming_job(arguments));
    }
    let mut example = JarJob {
        java: None,
        words: arguments.to_vec(),
    };
    let Some(name) = arguments.first() else {
        return Ok(example);
    };
    if programs.iter().any(|program| program.name == name) {
        return Ok(example);
    }
    if JarContents::read(Path::new(&to_os(jar))).is_ok() {
        return Ok(as_it_is);
    }
    if JAVA_EXAMPLES.contains(&name.as_str()) {
        example.java = Some(JavaOrigin::Examples);
    }
    Ok(example)
}

pub fn streaming_job(arguments: &[String]) -> JarJob {
    let mut words = vec![STREAMING.to_owned()];
    words.extend_from_slice(arguments);
    JarJob { java: None, words }
}
