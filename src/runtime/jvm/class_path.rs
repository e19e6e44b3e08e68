//! The places in which a JVM looks for the user's classes.

use std::env;
use std::fs::{self, File};
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;
use zip::ZipArchive;

use super::classes::{JarContents, UserClasses};
use super::temporary_folder::temporary_folder;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::os_text::to_os;
use crate::base::text::show_path;

/// Jars and folders of classes, in the order in which they are searched.
#[derive(Clone, Default)]
pub struct ClassPath {
    pub entries: Vec<PathBuf>,
    /// Those of the entries that `HADOOP_CLASSPATH` gives. Hadoop's own classes can see them too.
    pub libraries: Vec<PathBuf>,
    /// The main class that the manifest of the job's jar names.
    pub manifest_class: Option<String>,
    /// The folders into which jars inside jars were unpacked.
    unpacked: Vec<Arc<TempDir>>,
}

impl ClassPath {
    /// Adds a job's jar. As under `hadoop jar`, its `classes/` and its `lib/*.jar` count too.
    pub fn add_job_jar(&mut self, jar: &Path) -> Result<()> {
        let jar = path::absolute(jar).at("read", jar)?;
        if jar.as_os_str().as_encoded_bytes().contains(&b':') {
            let message = format!(
                "Java cannot load {}, whose path holds a colon",
                show_path(&jar)
            );
            return Err(Error::new(Cause::BadInput, message).advise("move it to another folder"));
        }
        self.entries.push(jar.clone());
        let contents = JarContents::read(&jar)?;
        self.manifest_class = contents.main_class;
        if !contents.has_nested {
            return Ok(());
        }
        let folder = temporary_folder()?;
        unpack_nested(&jar, folder.path()).at("unpack", &jar)?;
        self.entries.push(folder.path().join("classes"));
        self.entries.extend(jars_in(&folder.path().join("lib")));
        self.unpacked.push(Arc::new(folder));
        Ok(())
    }
}

fn unpack_nested(jar: &Path, folder: &Path) -> io::Result<()> {
    let mut archive = ZipArchive::new(File::open(jar)?)?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        // A name that would lead out of the folder has no enclosed form.
        let Some(name) = entry.enclosed_name() else {
            continue;
        };
        if entry.is_file() && (name.starts_with("lib") || name.starts_with("classes")) {
            let target = folder.join(name);
            fs::create_dir_all(target.parent().unwrap_or(folder))?;
            io::copy(&mut entry, &mut File::create(target)?)?;
        }
    }
    Ok(())
}

/// The entries of `HADOOP_CLASSPATH`, in which `folder/*` stands for the jars in that folder.
pub fn from_environment() -> Vec<PathBuf> {
    let mut entries = Vec::new();
    for entry in env::split_paths(&env::var_os("HADOOP_CLASSPATH").unwrap_or_default()) {
        let Ok(entry) = path::absolute(entry) else {
            continue;
        };
        match entry.parent() {
            Some(folder) if entry.ends_with("*") => entries.extend(jars_in(folder)),
            _ => entries.push(entry),
        }
    }
    entries
}

/// The jars that `-libjars` ships in a command line.
pub fn shipped_by(words: &[String]) -> Vec<PathBuf> {
    let mut jars = Vec::new();
    for pair in words.windows(2) {
        if pair[0] == "-libjars" {
            jars.extend(pair[1].split(',').map(|jar| PathBuf::from(to_os(jar))));
        }
    }
    jars
}

/// Whether a streaming command line has one of the user's own classes where a command may stand.
pub fn names_own_class(words: &[String]) -> bool {
    for pair in words.windows(2) {
        let takes_code = ["-mapper", "-combiner", "-reducer"].contains(&pair[0].as_str());
        // Jars are slow to open, and a class with a package is known by its look alone.
        if takes_code && pair[1].starts_with(char::is_uppercase) && pair[1] != "NONE" {
            let mut jars = shipped_by(words);
            jars.extend(from_environment());
            if UserClasses::open(&jars).is_ok_and(|classes| classes.contains(&pair[1])) {
                return true;
            }
        }
    }
    false
}

fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let mut jars = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if path.extension().is_some_and(|ending| ending == "jar") {
            jars.push(path);
        }
    }
    jars.sort();
    jars
}
