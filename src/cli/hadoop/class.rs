//! `hadoop CLASSNAME`, which runs any class with Hadoop's jars on the class path.

use std::env;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::jar::JarJob;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::os_text::to_os;
use crate::base::text::show;
use crate::cli::context::Cli;
use crate::cli::verbs::java::JavaOrigin;
use crate::runtime::jvm::classes::UserClasses;
use crate::runtime::jvm::hadoop_class_path;
use crate::runtime::jvm::setup::Toolchain;

/// The class of the Java compiler.
pub const COMPILER: &str = "com.sun.tools.javac.Main";

/// The class that `hadoop fs` is short for.
pub const FILE_SHELL: &str = "org.apache.hadoop.fs.FsShell";

/// Becomes `javac`, with Hadoop's jars and `HADOOP_CLASSPATH` as its class path.
pub fn compile(cli: &Cli, words: &[String]) -> Result<u8> {
    let toolchain = Toolchain::prepare(cli.options.hadoop.as_deref(), &cli.session.reporter)?;
    let javac = toolchain.javac()?;
    // The first is the bridge, which is no part of Hadoop.
    let mut entries = toolchain.class_path[1..].to_vec();
    entries.extend(hadoop_class_path());
    let class_path = env::join_paths(entries).map_err(io::Error::other);
    let failure = Command::new(&javac)
        .arg("-J-XX:TieredStopAtLevel=1")
        .args(words.iter().map(|word| to_os(word)))
        .env("CLASSPATH", class_path.at("start", &javac)?)
        .exec();
    Err(Error::io("start", &javac, failure))
}

/// The program that the first word names, or `None` if that word is not meant as a class.
pub fn program_of_class(words: &[String]) -> Result<Option<JarJob>> {
    let class = &words[0];
    let is_name = |part: &str| {
        part.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && part
                .chars()
                .all(|c| c.is_alphanumeric() || "_$".contains(c))
    };
    if !class.split('.').all(is_name) {
        return Ok(None);
    }
    // Only the JVM knows what the jars of Hadoop and of Java hold. All of that has a package.
    if class.contains('.') || UserClasses::open(&hadoop_class_path())?.contains(class) {
        return Ok(Some(JarJob {
            java: Some(JavaOrigin::Hadoop),
            words: words.to_vec(),
        }));
    }
    if !class.starts_with(char::is_uppercase) {
        return Ok(None);
    }
    let message = format!("Could not find or load main class {}", show(class));
    Err(Error::new(Cause::MissingInput, message)
        .advise("name its jar or folder in HADOOP_CLASSPATH, as in export HADOOP_CLASSPATH=."))
}
