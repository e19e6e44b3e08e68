//! Finds the classes of a Java program, and the one whose `main` is to run.

use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use super::class_path::{self, ClassPath};
use super::classes::{JarContents, UserClasses};
use super::setup::Toolchain;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::os_text::{to_os, to_text};
use crate::base::rule::Rule;
use crate::base::text::{nearest, show, show_path};
use crate::engine::JavaFacts;

/// How many main classes an error lists.
const MAX_LISTED: usize = 8;

/// Whether this word, standing for a job's name, means a Java program.
pub fn names_java_program(word: &str) -> bool {
    word.ends_with(".jar") || word.ends_with(".java")
}

/// Whether this is a jar with other classes than Hadoop's.
pub fn is_users_jar(word: &str) -> bool {
    let jar = PathBuf::from(to_os(word));
    jar.is_file() && JarContents::read(&jar).is_ok_and(|contents| contents.has_own_classes)
}

/// A Java program that is ready to start.
#[derive(Clone)]
pub struct JavaProgram {
    /// The user's jar, or the one into which the `sources` were compiled.
    pub(super) jar: Option<PathBuf>,
    sources: Vec<PathBuf>,
    pub(super) class_path: ClassPath,
    pub(super) classes: Arc<UserClasses>,
    pub(super) main_class: String,
    pub(super) arguments: Vec<String>,
}

impl JavaProgram {
    /// Fails if the jar or a source that the words start with is absent. This needs no JDK.
    pub fn check_files(words: &[String]) -> Result<()> {
        for word in &words[..source_count(words).max(1)] {
            if !Path::new(&to_os(word)).is_file() {
                let message = format!("there is no file {}", show(word));
                return Err(Error::new(Cause::MissingInput, message)
                    .advise("give the path of the program's jar, or of its .java files"));
            }
        }
        Ok(())
    }

    /// Reads `JAR [CLASS] ARGUMENTS...` or `SOURCE.java... [CLASS] ARGUMENTS...`.
    pub fn of_words(words: &[String], toolchain: &Toolchain, reporter: &Reporter) -> Result<Self> {
        let (sources, rest) = words.split_at(source_count(words));
        if sources.is_empty() {
            let jar = PathBuf::from(to_os(&words[0]));
            return Self::of_jar(&jar, &words[1..], toolchain, reporter);
        }
        let sources: Vec<PathBuf> = sources.iter().map(|word| to_os(word).into()).collect();
        let jar = toolchain.compile(&sources, &compile_libraries(rest, toolchain))?;
        let mut program = Self::with_classes(Some(&jar), toolchain)?;
        for source in &sources {
            program
                .sources
                .push(path::absolute(source).at("read", source)?);
        }
        let own_classes = UserClasses::open(&[jar])?;
        match rest.split_first() {
            Some((first, arguments)) if own_classes.has_main(first) => {
                program.main_class = first.clone();
                program.arguments = arguments.to_vec();
            }
            _ => {
                program.main_class = main_class_of_sources(&own_classes, &sources[0])?;
                program.arguments = rest.to_vec();
            }
        }
        Ok(program)
    }

    /// As under `hadoop jar`, the first word is the main class unless the manifest names one.
    pub fn of_jar(
        jar: &Path,
        words: &[String],
        toolchain: &Toolchain,
        reporter: &Reporter,
    ) -> Result<Self> {
        let mut program = Self::with_classes(Some(jar), toolchain)?;
        if let Some(class) = program.class_path.manifest_class.clone() {
            if let Some(first) = words.first()
                && program.classes.has_main(first)
            {
                let message = format!(
                    "the jar's manifest names the main class, so {} is the program's first \
                     argument, as in Hadoop; leave it out if that is not meant",
                    show(first)
                );
                reporter.warn_each(Rule::IgnoredOption, message);
            }
            program.main_class = class.replace('/', ".");
            program.arguments = words.to_vec();
        } else if let Some((class, arguments)) = words.split_first() {
            program.main_class = class.replace('/', ".");
            program.arguments = arguments.to_vec();
        }
        program.check_main_class(jar, toolchain)?;
        Ok(program)
    }

    /// Like [`Self::of_class`], with the examples jar or the streaming jar if it has the class.
    pub fn of_any_class(
        words: &[String],
        toolchain: &Toolchain,
        reporter: &Reporter,
    ) -> Result<Self> {
        let class = &words[0];
        let program = Self::of_class(class, words[1..].to_vec(), toolchain)?;
        let jar = if program.classes.contains(class) {
            return Ok(program);
        } else if class.starts_with("org.apache.hadoop.examples.") {
            toolchain.examples_jar(reporter)?
        } else if class.starts_with("org.apache.hadoop.streaming.") {
            toolchain.streaming_jar(reporter)?
        } else {
            return Ok(program);
        };
        Ok(Self {
            main_class: program.main_class,
            arguments: program.arguments,
            ..Self::with_classes(Some(&jar), toolchain)?
        })
    }

    /// A class of Hadoop's, of the bridge's or in `HADOOP_CLASSPATH`.
    pub fn of_class(class: &str, arguments: Vec<String>, toolchain: &Toolchain) -> Result<Self> {
        Ok(Self {
            main_class: class.to_owned(),
            arguments,
            ..Self::with_classes(None, toolchain)?
        })
    }

    /// The program's jar, its main class and its arguments, as `hadoop jar` takes them.
    pub fn jar_words(&self) -> Vec<String> {
        let mut words: Vec<String> = self.jar.iter().map(to_text).collect();
        words.push(self.main_class.clone());
        words.extend_from_slice(&self.arguments);
        words
    }

    /// Notes where the classes are, for [`Self::of_facts`].
    pub(super) fn describe(&self, facts: &mut JavaFacts) {
        facts.main_class = self.main_class.clone();
        facts.jar = self.jar.as_ref().map(to_text);
        facts.sources = self.sources.iter().map(to_text).collect();
        facts.libraries = self.class_path.libraries.iter().map(to_text).collect();
    }

    /// The classes of a stored job: those of its `staged_jar`, or else its own as they are now.
    pub(super) fn of_facts(
        facts: &JavaFacts,
        staged_jar: Option<PathBuf>,
        toolchain: &Toolchain,
    ) -> Result<Self> {
        let libraries = paths_of(&facts.libraries);
        let mut jar = staged_jar;
        if jar.is_none() {
            jar = current_jar(facts, toolchain)?;
        }
        Ok(Self {
            main_class: facts.main_class.clone(),
            ..Self::with_libraries(jar.as_deref(), libraries)?
        })
    }

    fn with_classes(jar: Option<&Path>, toolchain: &Toolchain) -> Result<Self> {
        Self::with_libraries(jar, users_libraries(toolchain))
    }

    fn with_libraries(jar: Option<&Path>, libraries: Vec<PathBuf>) -> Result<Self> {
        let mut class_path = ClassPath::default();
        if let Some(jar) = jar {
            class_path.add_job_jar(jar)?;
        }
        let jar = class_path.entries.first().cloned();
        class_path.libraries = libraries;
        class_path.entries.extend_from_slice(&class_path.libraries);
        Ok(Self {
            jar,
            sources: Vec::new(),
            classes: Arc::new(UserClasses::open(&class_path.entries)?),
            class_path,
            main_class: String::new(),
            arguments: Vec::new(),
        })
    }

    fn check_main_class(&self, jar: &Path, toolchain: &Toolchain) -> Result<()> {
        let class = &self.main_class;
        if let Some(needed) = self.classes.java_version(class)
            && needed > toolchain.java_version
        {
            let present = toolchain.java_version;
            let message = format!(
                "{} was compiled for Java {needed}, and the JDK here is Java {present}",
                show(class)
            );
            return Err(Error::new(Cause::CannotStart, message).advise(format!(
                "compile it with javac --release {present}, or set JAVA_HOME to a newer JDK"
            )));
        }
        // The JVM finds Hadoop's own classes, and tells best what is wrong with one that is there.
        if self.classes.contains(class) || class.starts_with("org.apache.hadoop.") {
            return Ok(());
        }
        let message = if class.is_empty() {
            format!("the manifest of {} names no main class", show_path(jar))
        } else {
            format!("{} has no class {}", show_path(jar), show(class))
        };
        let candidates = main_classes(&UserClasses::open(&[jar.to_owned()])?);
        Err(Error::usage(message).advise(advice_on_main_class(class, &candidates)))
    }
}

fn paths_of(texts: &[String]) -> Vec<PathBuf> {
    texts.iter().map(|text| to_os(text).into()).collect()
}

/// The jar of a stored job's program, compiled anew if its sources have changed.
fn current_jar(facts: &JavaFacts, toolchain: &Toolchain) -> Result<Option<PathBuf>> {
    let mut files = paths_of(&facts.sources);
    if files.is_empty() {
        files = paths_of(facts.jar.as_slice());
    }
    if let Some(gone) = files.iter().find(|file| !file.is_file()) {
        let message = format!("the job's program {} is gone", show_path(gone));
        return Err(Error::new(Cause::MissingInput, message)
            .advise("--staged uses the copy that the job ran with"));
    }
    if facts.sources.is_empty() {
        return Ok(files.pop());
    }
    let libraries = [paths_of(&facts.libraries), paths_of(&facts.shipped_jars)].concat();
    Ok(Some(toolchain.compile(&files, &libraries)?))
}

fn source_count(words: &[String]) -> usize {
    let sources = words.iter().take_while(|word| word.ends_with(".java"));
    sources.count()
}

/// What `HADOOP_CLASSPATH` adds to Hadoop's own jars.
fn users_libraries(toolchain: &Toolchain) -> Vec<PathBuf> {
    let is_hadoops = |entry: &Path| {
        let mut own_jars = toolchain.class_path.iter();
        own_jars.any(|jar| jar.file_name() == entry.file_name())
    };
    let mut libraries = class_path::from_environment();
    libraries.retain(|entry| !is_hadoops(entry));
    libraries
}

/// Sources are compiled against `HADOOP_CLASSPATH`, and against the jars that `-libjars` ships.
fn compile_libraries(arguments: &[String], toolchain: &Toolchain) -> Vec<PathBuf> {
    let mut libraries = users_libraries(toolchain);
    libraries.extend(class_path::shipped_by(arguments));
    libraries
}

fn main_classes(classes: &UserClasses) -> Vec<String> {
    let mut names = classes.names();
    names.retain(|name| !name.starts_with("org.apache.hadoop.util.") && classes.has_main(name));
    names.sort();
    names
}

fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

/// The class that the first source is named after, or else the only one with a `main`.
fn main_class_of_sources(classes: &UserClasses, first_source: &Path) -> Result<String> {
    let candidates = main_classes(classes);
    let stem = first_source.file_stem().unwrap_or_default();
    if let Some(class) = candidates.iter().find(|class| stem == simple_name(class)) {
        return Ok(class.clone());
    }
    if let [only] = &candidates[..] {
        return Ok(only.clone());
    }
    let message = format!("{} has no main method", show_path(first_source));
    Err(Error::usage(message).advise(advice_on_main_class("", &candidates)))
}

fn advice_on_main_class(given: &str, candidates: &[String]) -> String {
    if candidates.is_empty() {
        return "give one class a public static void main(String[]) that submits the job".into();
    }
    let with_package = candidates.iter().find(|class| simple_name(class) == given);
    let with_package = with_package.map(String::as_str);
    if let Some(meant) = with_package.or(nearest(given, candidates.iter().map(String::as_str))) {
        return format!("did you mean {}?", show(meant));
    }
    let listed = &candidates[..candidates.len().min(MAX_LISTED)];
    format!(
        "name the main class before the program's arguments: {}",
        show(listed.join(", "))
    )
}
