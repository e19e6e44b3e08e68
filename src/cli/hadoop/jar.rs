//! Decides what `hadoop jar` runs: one of `mr`'s own jobs, or a Java program.

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::os_text::to_os;
use crate::cli::verbs::java::JavaOrigin;
use crate::engine::Program;
use crate::runtime::jvm::classes::JarContents;
use crate::runtime::jvm::is_users_jar;
use crate::runtime::streaming::NAME as STREAMING;

/// The programs of Hadoop's examples jar. Java runs those that `mr` has no job of its own for.
const JAVA_EXAMPLES: [&str; 22] = [
    "aggregatewordcount",
    "aggregatewordhist",
    "bbp",
    "dbcount",
    "distbbp",
    "grep",
    "join",
    "multifilewc",
    "pentomino",
    "pi",
    "randomtextwriter",
    "randomwriter",
    "secondarysort",
    "sort",
    "sudoku",
    "teragen",
    "terasort",
    "teravalidate",
    "wordcount",
    "wordmean",
    "wordmedian",
    "wordstandarddeviation",
];

/// The streaming jar's tools that turn files into typed bytes, and typed bytes into a file.
const TYPED_BYTES_TOOLS: [&str; 2] = ["dumptb", "loadtb"];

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

/// The examples that only Java can run.
pub fn java_examples(programs: &[Program]) -> Vec<&'static str> {
    let mut names = JAVA_EXAMPLES.to_vec();
    names.retain(|name| programs.iter().all(|program| program.name != *name));
    names
}

pub fn streaming_job(mut arguments: &[String]) -> JarJob {
    let tool = arguments.first().map(|word| word.to_lowercase());
    let tool = tool.unwrap_or_default();
    if tool == "streamjob" {
        arguments = &arguments[1..];
    }
    let mut job = JarJob {
        java: None,
        words: vec![STREAMING.to_owned()],
    };
    job.words.extend_from_slice(arguments);
    if TYPED_BYTES_TOOLS.contains(&tool.as_str()) {
        job.java = Some(JavaOrigin::Streaming);
    }
    job
}
