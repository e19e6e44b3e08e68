//! A path as `fs` shows it, and the local file behind it.

use std::fs::{self, Metadata};
use std::path::PathBuf;

use super::fault;
use crate::error::{At, Cause, Error, Result};
use crate::storage::{self, Namespace};

pub const ABSENT: &str = "No such file or directory";

#[derive(Clone)]
pub struct Entry {
    /// In the form in which it was typed: relative, absolute or a URI.
    pub shown: String,
    pub path: PathBuf,
    /// `None` if nothing is there.
    pub metadata: Option<Metadata>,
}

impl Entry {
    fn new(shown: String, path: PathBuf, namespace: &Namespace) -> Result<Self> {
        namespace.confine(&path)?;
        Ok(Self { shown, metadata: fs::metadata(&path).ok(), path })
    }

    /// A path that is no pattern, and need not exist.
    pub fn named(text: &str, namespace: &Namespace) -> Result<Self> {
        let shown = Some(text.trim_end_matches('/')).filter(|_| Namespace::split_uri(text).1 != "/").unwrap_or(text);
        Self::new(shown.to_owned(), namespace.place(text)?.path(), namespace)
    }

    /// What exists under a path or pattern; at least one entry.
    pub fn matching(text: &str, namespace: &Namespace) -> Result<Vec<Self>> {
        let (place, (_, typed)) = (namespace.place(text)?, Namespace::split_uri(text));
        let start = namespace
            .place(if typed.starts_with('/') {
                &text[..=text.len().saturating_sub(typed.len()).min(text.len() - 1)]
            } else {
                "."
            })?
            .path();
        let prefix = if typed.starts_with('/') {
            format!("{}/", text.strip_suffix(typed).unwrap_or(text))
        } else {
            String::new()
        };
        let entry = |path: PathBuf| match path.strip_prefix(&start) {
            _ if path == place.path() => Self::named(text, namespace),
            Ok(inside) => Self::new(format!("{prefix}{}", inside.display()), path, namespace),
            Err(_) => {
                Self::new(namespace.hdfs_path(&path).unwrap_or(path.clone()).display().to_string(), path, namespace)
            }
        };
        let found = storage::expand(&place)?.into_iter().map(entry).collect::<Result<Vec<_>>>()?;
        if found.is_empty() { Err(Error::new(Cause::MissingInput, fault(text, ABSENT).message())) } else { Ok(found) }
    }

    pub fn child(&self, name: &std::ffi::OsStr, namespace: &Namespace) -> Result<Self> {
        let folder = if self.shown == "." {
            String::new()
        } else {
            format!("{}/", self.shown.strip_suffix('/').unwrap_or(&self.shown))
        };
        Self::new(folder + &name.to_string_lossy(), self.path.join(name), namespace)
    }

    /// By name.
    pub fn children(&self, namespace: &Namespace) -> Result<Vec<Self>> {
        let entries =
            fs::read_dir(&self.path).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut names: Vec<_> = entries.at("list", &self.shown)?;
        names.sort();
        names.iter().map(|name| self.child(name, namespace)).collect()
    }

    pub fn is_folder(&self) -> bool {
        self.metadata.as_ref().is_some_and(Metadata::is_dir)
    }

    pub fn size(&self) -> u64 {
        self.metadata.as_ref().filter(|metadata| metadata.is_file()).map_or(0, Metadata::len)
    }

    pub fn file(&self) -> Result<&Self> {
        if self.is_folder() { Err(self.fault("Is a directory")) } else { Ok(self) }
    }

    /// Fails unless the folder that would hold this entry exists.
    pub fn check_parent(&self) -> Result<()> {
        if self.path.parent().is_some_and(std::path::Path::is_dir) { Ok(()) } else { Err(self.fault(ABSENT)) }
    }

    pub fn fault(&self, problem: &str) -> Error {
        fault(&self.shown, problem)
    }
}
