//! Decides whether a command line names a job of `mr`'s own, or one that needs a JVM.

use super::context::Cli;
use super::verbs::java::{JavaCommand, JavaOrigin};
use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::failure::How;
use crate::engine::LoadedChain;
use crate::hadoop::config::Config;
use crate::hadoop::storage::Namespace;
use crate::runtime::{jvm, streaming};

/// A job's words, with the place where it is to run.
#[derive(Clone)]
pub struct JobRequest {
    /// Set if the words are known to name a Java program.
    pub java: Option<JavaOrigin>,
    pub words: Vec<String>,
    pub namespace: Namespace,
    /// The settings that the job starts from.
    pub site: Config,
}

/// Where a request has gone.
pub enum Routed<T> {
    /// It was a job of `mr`'s own, and this is what came of it.
    Own(T),
    /// It is still to be run, by this Java program.
    Java(Box<JavaCommand>),
}

impl JobRequest {
    /// A job as `mr run` takes it, on this machine's own files.
    pub fn local(cli: &Cli, words: Vec<String>) -> Result<Self> {
        let first_word = words.first().map_or("", String::as_str);
        let mut java = None;
        if jvm::names_java_program(first_word) {
            java = Some(JavaOrigin::User);
        }
        Ok(Self {
            java,
            words,
            namespace: cli.namespace()?,
            site: Config::new(),
        })
    }

    /// Gives a job of `mr`'s own to `use_own`. A streaming job goes to Java after all if it turns
    /// out, here or in `use_own`, to need a class that only a JVM has.
    pub fn route<T>(
        self,
        cli: &Cli,
        reporter: &Reporter,
        use_own: impl FnOnce(LoadedChain) -> Result<T>,
    ) -> Result<Routed<T>> {
        if let Some(origin) = self.java {
            return Ok(self.into_java(origin));
        }
        if self.is_streaming() && jvm::names_own_class(&self.words) {
            return Ok(self.into_java(JavaOrigin::Streaming));
        }
        let copy = self.clone();
        // This calls the program's function, such as `word_count`, which only describes the job.
        let loaded = cli.define_in(copy.words, copy.namespace, copy.site, reporter);
        match loaded.and_then(use_own) {
            Ok(outcome) => Ok(Routed::Own(outcome)),
            Err(error) if self.lacks_java_class(&error) => {
                Ok(self.into_java(JavaOrigin::Streaming))
            }
            Err(error) => Err(error),
        }
    }

    fn into_java<T>(self, origin: JavaOrigin) -> Routed<T> {
        Routed::Java(Box::new(JavaCommand {
            origin,
            words: self.words,
            namespace: self.namespace,
            site: self.site,
        }))
    }

    fn is_streaming(&self) -> bool {
        let name = self.words.first();
        name.is_some_and(|name| name == streaming::NAME)
    }

    /// Whether a streaming job was refused only for want of a class that a JVM may have.
    fn lacks_java_class(&self, error: &Error) -> bool {
        let Some(How::LacksClass { class }) = error.how() else {
            return false;
        };
        let has_libjars = self.words.iter().any(|word| word == "-libjars");
        let brings_classes = has_libjars || !jvm::hadoop_class_path().is_empty();
        self.is_streaming() && (brings_classes || class.starts_with("org.apache.hadoop."))
    }
}
