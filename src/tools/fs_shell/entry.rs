//! A path as `fs` shows it, and the local file behind it.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::base::error::{At, Cause, Error, Result};
use crate::base::os_text::{to_os, to_text};
use crate::base::way_in;
use crate::hadoop::storage;
use crate::hadoop::storage::{Namespace, ScratchLayer, WriteIntent};

const ABSENT: &str = "No such file or directory";

/// A file, a folder, or a name under which nothing exists yet.
#[derive(Clone)]
pub struct PathEntry {
    /// In the form in which it was typed: relative, absolute or a URI.
    pub shown: String,
    /// Its name on this machine. System calls get [`Self::for_reading`] or [`Self::for_writing`].
    pub path: PathBuf,
    /// Its absolute path in the private HDFS, or `None` for a local file.
    pub hdfs_path: Option<PathBuf>,
    /// `None` if nothing is there.
    pub metadata: Option<Metadata>,
    /// The identities of the folders that were entered on the way here, so that a loop of links
    /// ends.
    above: Vec<(u64, u64)>,
    pub layer: Option<ScratchLayer>,
}

impl PathEntry {
    fn new(shown: String, path: PathBuf, namespace: &Namespace) -> Result<Self> {
        namespace.confine(&path)?;
        let metadata = match &namespace.layer {
            Some(layer) => fs::metadata(layer.for_examining(&path)?),
            None => fs::metadata(&path),
        };
        let metadata = match metadata {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                return Err(error).at("read", &shown);
            }
            other => other.ok(),
        };
        Ok(Self {
            shown,
            hdfs_path: namespace.hdfs_path(&path),
            metadata,
            path,
            above: Vec::new(),
            layer: namespace.layer.clone(),
        })
    }

    /// Where its content lies now.
    pub fn for_reading(&self) -> Result<PathBuf> {
        self.locate(&self.path)
    }

    pub fn for_writing(&self, intent: WriteIntent) -> Result<PathBuf> {
        self.locate_for_writing(&self.path, intent)
    }

    /// Where the content of a related path lies now, such as its folder or its checksums.
    pub fn locate(&self, path: &Path) -> Result<PathBuf> {
        match &self.layer {
            Some(layer) => layer.for_examining(path),
            None => Ok(path.to_owned()),
        }
    }

    pub fn locate_for_writing(&self, path: &Path, intent: WriteIntent) -> Result<PathBuf> {
        match &self.layer {
            Some(layer) => layer.for_writing(path, intent),
            None => Ok(path.to_owned()),
        }
    }

    pub fn is_link(&self) -> bool {
        match &self.layer {
            Some(layer) => layer.is_link(&self.path),
            None => self.path.is_symlink(),
        }
    }

    /// Its name without links, or that of the nearest folder above it that exists.
    pub fn without_links(&self) -> Option<PathBuf> {
        if let Some(layer) = &self.layer {
            return layer.without_links(&self.path).ok();
        }
        self.path
            .ancestors()
            .find_map(|path| path.canonicalize().ok())
    }

    /// A path that is no pattern, and need not exist.
    pub fn named(text: &str, namespace: &Namespace) -> Result<Self> {
        check_spelling(text)?;
        Self::new(text.to_owned(), namespace.place(text)?.path(), namespace)
    }

    /// The matches of a pattern: at least one. A plain path gives its one entry, whether or not
    /// that exists.
    pub fn matching(text: &str, namespace: &Namespace) -> Result<Vec<Self>> {
        check_spelling(text)?;
        let place = namespace.place(text)?;
        let paths = storage::expand(&place).map_err(as_bad_input)?;
        if paths.is_empty() {
            return match storage::literal(text) {
                Some(name) => Ok(vec![Self::named(&name, namespace)?]),
                None => Err(Error::new(
                    Cause::MissingInput,
                    format!("`{text}': {ABSENT}"),
                )),
            };
        }
        let mut entries = Vec::new();
        for path in paths {
            let shown = spell_like(text, &path, namespace)?;
            entries.push(Self::new(shown, path, namespace)?);
        }
        Ok(entries)
    }

    pub fn child(&self, name: &OsStr, namespace: &Namespace) -> Result<Self> {
        let name_text = to_text(name);
        let shown = match self.shown.as_str() {
            "." => name_text,
            folder if folder.ends_with('/') => format!("{folder}{name_text}"),
            folder => format!("{folder}/{name_text}"),
        };
        Self::new(shown, self.path.join(name), namespace)
    }

    /// What a folder holds, by name. As on Hadoop, local checksum files and links to nothing are
    /// left out.
    pub fn children(&self, namespace: &Namespace) -> Result<Vec<Self>> {
        let identity = storage::identity(self.existing()?);
        if self.above.contains(&identity) {
            return Err(self.fault("Is a link to a directory that holds it"));
        }
        let mut children = Vec::new();
        for found in fs::read_dir(namespace.for_reading(&self.path)?).at("list", &self.shown)? {
            let name = found.at("list", &self.shown)?.file_name();
            if self.is_local() && storage::is_checksum_name(&name) {
                continue;
            }
            let mut child = self.child(&name, namespace)?;
            child.above.clone_from(&self.above);
            child.above.push(identity);
            if child.exists() {
                children.push(child);
            }
        }
        children.sort_by_cached_key(|child| storage::sort_key(&child.path));
        Ok(children)
    }

    /// The last part of its path. A root has an empty name.
    pub fn name(&self) -> &OsStr {
        self.absolute().file_name().unwrap_or_default()
    }

    /// Its absolute path in its own file system.
    pub fn absolute(&self) -> &Path {
        self.hdfs_path.as_ref().unwrap_or(&self.path)
    }

    /// The URI of its file system.
    pub fn file_system(&self) -> &'static str {
        if self.is_local() {
            "file:///"
        } else {
            "hdfs:///"
        }
    }

    pub fn is_local(&self) -> bool {
        self.hdfs_path.is_none()
    }

    pub fn is_root(&self) -> bool {
        self.absolute().parent().is_none()
    }

    pub fn exists(&self) -> bool {
        self.metadata.is_some()
    }

    pub fn is_folder(&self) -> bool {
        self.metadata.as_ref().is_some_and(Metadata::is_dir)
    }

    /// Whether it is a pipe, a device or a socket.
    pub fn is_special(&self) -> bool {
        self.metadata
            .as_ref()
            .is_some_and(|metadata| !metadata.is_file() && !metadata.is_dir())
    }

    /// A folder has no size in HDFS, but it has one on a local disk.
    pub fn size(&self) -> u64 {
        match &self.metadata {
            Some(metadata) if self.is_local() || !metadata.is_dir() => metadata.len(),
            _ => 0,
        }
    }

    /// Its metadata, or Hadoop's error for a missing path.
    pub fn existing(&self) -> Result<&Metadata> {
        self.metadata.as_ref().ok_or_else(|| self.absence())
    }

    fn absence(&self) -> Error {
        let error = self.fault(ABSENT);
        if !self.is_local() && Path::new(&to_os(&self.shown)).exists() {
            return error.advise(way_in::reach_local_path(&self.shown));
        }
        error
    }

    pub fn refuse_folder(&self) -> Result<()> {
        if self.is_folder() {
            Err(self.fault("Is a directory"))
        } else {
            Ok(())
        }
    }

    /// Fails unless a file can be made under this name. A name such as `d/` or `d/.` asks for the
    /// folder `d` itself.
    pub fn check_parent(&self) -> Result<()> {
        let means_folder = matches!(self.shown.rsplit('/').next(), Some("" | "." | ".."));
        let folder = if means_folder {
            Some(self.path.as_path())
        } else {
            self.path.parent()
        };
        if let Some(folder) = folder
            && self.locate(folder)?.exists()
        {
            return Ok(());
        }
        let scheme = if self.is_local() { "file" } else { "hdfs" };
        let uri = format!("{scheme}://{}", self.absolute().display());
        if uri == self.shown {
            Err(self.fault(ABSENT))
        } else {
            Err(self.fault(&format!("{ABSENT}: `{uri}'")))
        }
    }

    pub fn fault(&self, problem: &str) -> Error {
        fault(&self.shown, problem)
    }
}

pub fn fault(shown: &str, problem: &str) -> Error {
    Error::new(Cause::Io, format!("`{shown}': {problem}"))
}

/// To Hadoop, a malformed pattern fails only its own argument, not the command line.
fn as_bad_input(error: Error) -> Error {
    let mut changed = Error::new(Cause::BadInput, error.message());
    for step in error.next_steps() {
        changed = changed.advise(step);
    }
    changed
}

/// Refuses the two spellings that an empty shell variable leaves behind.
fn check_spelling(text: &str) -> Result<()> {
    if text.is_empty() {
        return Err(Error::usage("Can not create a Path from an empty string")
            .advise("check the shell variable that should hold it"));
    }
    if text
        .strip_prefix("//")
        .is_some_and(|rest| !rest.is_empty() && !rest.starts_with('/'))
    {
        return Err(fault(text, "a path that starts with // names a host")
            .advise("start it with one slash"));
    }
    Ok(())
}

/// Writes a match the way its pattern was written: as a URI, an absolute path or a relative one.
fn spell_like(pattern: &str, path: &Path, namespace: &Namespace) -> Result<String> {
    let absolute = namespace.hdfs_path(path).unwrap_or_else(|| path.to_owned());
    let (scheme, typed_path) = Namespace::split_uri(pattern);
    if let Some(scheme) = scheme {
        return Ok(format!(
            "{scheme}://{}{}",
            Namespace::host(pattern),
            absolute.display()
        ));
    }
    if typed_path.starts_with('/') {
        return Ok(absolute.display().to_string());
    }
    let start = namespace.place(".")?.path();
    let mut relative = PathBuf::new();
    for folder in start.ancestors() {
        if let Ok(inside) = path.strip_prefix(folder) {
            relative.extend(inside);
            break;
        }
        relative.push("..");
    }
    Ok(if relative.as_os_str().is_empty() {
        ".".to_owned()
    } else {
        relative.display().to_string()
    })
}
