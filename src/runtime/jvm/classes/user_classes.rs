//! The user's class path.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use walkdir::WalkDir;

use super::class_file::{self, ClassFile, Declaration, MAIN_DESCRIPTOR};
use super::jar::{OpenJar, class_in_entry};
use crate::base::error::Result;

/// The classes in some jars and folders. A class file is parsed when it is first asked for.
pub struct UserClasses {
    entries: Vec<ClassPathEntry>,
    parsed: Mutex<HashMap<String, Option<Arc<ClassFile>>>>,
}

/// One place that holds class files.
enum ClassPathEntry {
    Folder(PathBuf),
    Jar { path: PathBuf, jar: Mutex<OpenJar> },
}

impl UserClasses {
    /// Like Java, this skips entries that are absent or are not jars, such as a `-libjars` text.
    pub fn open(class_path: &[PathBuf]) -> Result<UserClasses> {
        let mut entries = Vec::new();
        for path in class_path {
            if path.is_dir() {
                entries.push(ClassPathEntry::Folder(path.clone()));
            } else if path.is_file()
                && let Ok(jar) = OpenJar::open(path)
            {
                entries.push(ClassPathEntry::Jar {
                    path: path.clone(),
                    jar: Mutex::new(jar),
                });
            }
        }
        Ok(UserClasses {
            entries,
            parsed: Mutex::default(),
        })
    }

    /// Whether there is a class of this binary name, such as `a.WordCount$Map`.
    pub fn contains(&self, name: &str) -> bool {
        self.home_of(name).is_some()
    }

    /// The first jar or folder that holds the class.
    pub(super) fn home_of(&self, name: &str) -> Option<&Path> {
        let file = file_of(name)?;
        for entry in &self.entries {
            match entry {
                ClassPathEntry::Folder(folder) if folder.join(&file).is_file() => {
                    return Some(folder);
                }
                ClassPathEntry::Jar { path, jar } if jar.lock().has(&file) => return Some(path),
                _ => {}
            }
        }
        None
    }

    /// Every class's name, sorted.
    pub fn names(&self) -> Vec<String> {
        let mut names = BTreeSet::new();
        for entry in &self.entries {
            let files = match entry {
                ClassPathEntry::Folder(folder) => files_under(folder),
                ClassPathEntry::Jar { jar, .. } => jar.lock().entry_names(),
            };
            names.extend(files.iter().filter_map(|file| class_in_entry(file)));
        }
        names.into_iter().collect()
    }

    /// Whether the class has or inherits `public static void main(String[])`.
    pub fn has_main(&self, name: &str) -> bool {
        let is_main = |main: &Declaration| main.is_public() && main.is_static();
        let lineage = self.lineage(name);
        lineage
            .iter()
            .any(|class| class.method("main", MAIN_DESCRIPTOR).is_some_and(is_main))
    }

    /// The oldest Java that can load the class.
    pub fn java_version(&self, name: &str) -> Option<u32> {
        class_file::java_version(&self.bytes(name)?)
    }

    /// The parsed class, unless it is absent or malformed.
    pub(super) fn class(&self, name: &str) -> Option<Arc<ClassFile>> {
        let mut parsed = self.parsed.lock();
        if let Some(class) = parsed.get(name) {
            return class.clone();
        }
        let class = self
            .bytes(name)
            .and_then(|bytes| ClassFile::parse(&bytes))
            .map(Arc::new);
        parsed.insert(name.to_string(), class.clone());
        class
    }

    /// The class and those of its supertypes that are here, superclasses before interfaces.
    pub(super) fn lineage(&self, name: &str) -> Vec<Arc<ClassFile>> {
        let mut lineage = Vec::new();
        let mut seen = BTreeSet::new();
        let mut waiting = vec![Arc::<str>::from(name)];
        while let Some(name) = waiting.pop() {
            if seen.insert(name.clone())
                && let Some(class) = self.class(&name)
            {
                waiting.extend(class.supertypes.iter().rev().cloned());
                lineage.push(class);
            }
        }
        lineage
    }

    pub(super) fn bytes(&self, name: &str) -> Option<Vec<u8>> {
        let file = file_of(name)?;
        self.entries.iter().find_map(|entry| match entry {
            ClassPathEntry::Folder(folder) => fs::read(folder.join(&file)).ok(),
            ClassPathEntry::Jar { jar, .. } => jar.lock().read(&file),
        })
    }
}

/// `a/B.class` for `a.B`. Text that would lead out of a folder names no class.
fn file_of(name: &str) -> Option<String> {
    if name.contains('/') || name.split('.').any(str::is_empty) {
        return None;
    }
    Some(format!("{}.class", name.replace('.', "/")))
}

fn files_under(folder: &Path) -> Vec<String> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).into_iter().flatten() {
        if let Ok(relative) = entry.path().strip_prefix(folder) {
            files.push(relative.to_string_lossy().into_owned());
        }
    }
    files
}
