//! Turns the paths and URIs of a command line into local paths.
//!
//! Under Hadoop's own spellings, HDFS is a private folder. No URI's host is ever contacted.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::layer::{ScratchLayer, WriteIntent};
use super::machine::user_name;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::os_text::to_os;
use crate::base::text::show;

/// Where the paths of a command line lead.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Namespace {
    #[serde(with = "crate::base::os_text::path")]
    pub working_folder: PathBuf,
    /// The folder that stands in for HDFS, if HDFS paths are allowed.
    #[serde(with = "crate::base::os_text::optional_path")]
    pub hdfs_root: Option<PathBuf>,
    /// Whether a path without a scheme means HDFS.
    pub bare_is_hdfs: bool,
    /// Whether the job is bound for a cluster, which may have files and classes that we lack.
    pub allows_remote: bool,
    /// The layer that takes all writes, if the real files must stay as they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layer: Option<ScratchLayer>,
}

/// A tidied path. Only `rest` came from the user, so only it can be a pattern.
#[derive(Clone, Debug)]
pub struct Place {
    pub base: PathBuf,
    pub rest: String,
    /// Whether it is a real file's path, and not one in HDFS.
    pub is_local: bool,
    pub layer: Option<ScratchLayer>,
}

impl Place {
    pub fn path(&self) -> PathBuf {
        if self.rest.is_empty() {
            self.base.clone()
        } else {
            self.base.join(to_os(&self.rest))
        }
    }
}

impl Namespace {
    /// Real files only.
    pub fn local() -> Result<Self> {
        let working_folder = std::env::current_dir().at("find", "the current folder")?;
        Ok(Self {
            working_folder,
            ..Self::default()
        })
    }

    /// The same places, with bare paths meaning real files.
    pub fn with_local_default(&self) -> Self {
        Self {
            bare_is_hdfs: false,
            ..self.clone()
        }
    }

    /// Splits `scheme://host/path` or `scheme:/path` into scheme and path.
    pub fn split_uri(text: &str) -> (Option<&str>, &str) {
        let Some((scheme, rest)) = text.split_once(':') else {
            return (None, text);
        };
        let is_scheme = scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if !is_scheme || !rest.starts_with('/') {
            return (None, text);
        }
        let Some(address) = rest.strip_prefix("//") else {
            return (Some(scheme), rest);
        };
        let path = address.find('/').map_or("/", |slash| &address[slash..]);
        (Some(scheme), path)
    }

    /// The `host` of `scheme://host/path`. It is empty in every other form.
    pub fn host(text: &str) -> &str {
        let (Some(scheme), _) = Self::split_uri(text) else {
            return "";
        };
        let Some(address) = text[scheme.len()..].strip_prefix("://") else {
            return "";
        };
        address.split('/').next().unwrap_or_default()
    }

    /// Refuses `file://data/x`, which names `/x` on the host `data`. Nearly always a slash is
    /// missing.
    pub fn refuse_file_host(text: &str) -> Result<()> {
        let host = Self::host(text);
        let (scheme, _) = Self::split_uri(text);
        if scheme != Some("file") || host.is_empty() {
            return Ok(());
        }
        let message = format!("Wrong FS: {}, expected: file:///", show(text));
        let advice = format!(
            "{} stands where a host would; an absolute path has three slashes after file:",
            show(host)
        );
        Err(Error::usage(message).advise(advice))
    }

    /// Finds where a path or a URI leads. It may be a pattern.
    pub fn place(&self, text: &str) -> Result<Place> {
        if text.is_empty() {
            return Err(Error::usage("a path is empty")
                .advise("check the shell variable that should hold it"));
        }
        Self::refuse_file_host(text)?;
        let (scheme, path) = Self::split_uri(text);
        let in_hdfs = scheme.map_or(self.bare_is_hdfs, |scheme| scheme != "file");
        if !in_hdfs {
            return Ok(self.local_place(path));
        }
        if let Some(root) = &self.hdfs_root
            && matches!(scheme, None | Some("hdfs"))
        {
            return Ok(hdfs_place(root, path, self.layer.clone()));
        }
        let message = format!("{} is not a local path", show(text));
        Err(Error::new(Cause::Unsupported, message)
            .advise("mr run never contacts a cluster: use mr submit, or copy a sample here"))
    }

    fn local_place(&self, path: &str) -> Place {
        let mut base = if path.starts_with('/') {
            PathBuf::from("/")
        } else {
            self.working_folder.clone()
        };
        let mut names = Vec::new();
        for name in path.split('/') {
            match name {
                "" | "." => {}
                ".." if names.is_empty() => {
                    base.pop();
                }
                ".." => {
                    names.pop();
                }
                _ => names.push(name),
            }
        }
        Place {
            base,
            rest: names.join("/"),
            is_local: true,
            layer: self.layer.clone(),
        }
    }

    /// The local path for a name that is not a pattern.
    pub fn path(&self, text: &str) -> Result<PathBuf> {
        let path = self.place(text)?.path();
        self.confine(&path)?;
        Ok(path)
    }

    /// Where to read or list a local path. Only a layer makes that another place.
    pub fn for_reading(&self, path: &Path) -> Result<PathBuf> {
        match &self.layer {
            Some(layer) => layer.for_reading(path),
            None => Ok(path.to_owned()),
        }
    }

    /// Like [`Self::for_reading`], for a caller that will not list the folder.
    pub fn for_examining(&self, path: &Path) -> Result<PathBuf> {
        match &self.layer {
            Some(layer) => layer.for_examining(path),
            None => Ok(path.to_owned()),
        }
    }

    /// Where to write a local path.
    pub fn for_writing(&self, path: &Path, intent: WriteIntent) -> Result<PathBuf> {
        match &self.layer {
            Some(layer) => layer.for_writing(path, intent),
            None => Ok(path.to_owned()),
        }
    }

    /// The reverse of [`Self::for_reading`] and [`Self::for_writing`].
    pub fn real_name(&self, physical: &Path) -> PathBuf {
        match &self.layer {
            Some(layer) => layer.real_name(physical),
            None => physical.to_owned(),
        }
    }

    /// Refuses a path in the private folder that a link or `..` would lead out of it.
    pub fn confine(&self, path: &Path) -> Result<()> {
        let Some(root) = &self.hdfs_root else {
            return Ok(());
        };
        let real_name;
        let mut path = path;
        if let Some(layer) = &self.layer {
            real_name = layer.real_name(path);
            path = &real_name;
        }
        if !path.starts_with(root) {
            return Ok(());
        }
        for step in path.ancestors().take_while(|step| step != root) {
            if step.is_symlink() || step.ends_with("..") {
                let message = format!(
                    "{} leads out of the folder that stands in for HDFS",
                    show(self.uri(step))
                );
                return Err(
                    Error::new(Cause::Refused, message).advise("copy the files in with fs -put")
                );
            }
        }
        Ok(())
    }

    /// The absolute HDFS path of a local path in the private folder.
    pub fn hdfs_path(&self, path: &Path) -> Option<PathBuf> {
        let root = self.hdfs_root.as_ref()?;
        let inside = path.strip_prefix(root).ok()?;
        Some(Path::new("/").join(inside))
    }

    /// Whether a local path, or its place in a layer, belongs to the private HDFS.
    pub fn is_in_hdfs(&self, path: &Path) -> bool {
        let Some(root) = &self.hdfs_root else {
            return false;
        };
        match &self.layer {
            Some(layer) => layer.real_name(path).starts_with(root),
            None => path.starts_with(root),
        }
    }

    /// A local path as tasks and `job.split` see it: `file:/abs`, not escaped.
    pub fn uri(&self, path: &Path) -> Vec<u8> {
        let path = &self.real_name(path);
        match self.hdfs_path(path) {
            Some(inside) => [b"hdfs://", inside.as_os_str().as_bytes()].concat(),
            None => [b"file:", path.as_os_str().as_bytes()].concat(),
        }
    }

    /// Where to read the file that [`Self::uri`] has named.
    pub fn path_of_uri(&self, uri: &[u8]) -> PathBuf {
        let name = self.name_of_uri(uri);
        // Whoever opens the file reports what is wrong with it.
        self.for_examining(&name).unwrap_or(name)
    }

    fn name_of_uri(&self, uri: &[u8]) -> PathBuf {
        if let Some(root) = &self.hdfs_root
            && let Some(inside) = uri.strip_prefix(b"hdfs:///")
        {
            return root.join(OsStr::from_bytes(inside));
        }
        let path = uri.strip_prefix(b"file:").unwrap_or(uri);
        PathBuf::from(OsStr::from_bytes(path))
    }
}

/// A relative path in HDFS starts in the user's home folder, and `..` never leaves the root.
fn hdfs_place(root: &Path, path: &str, layer: Option<ScratchLayer>) -> Place {
    let user = user_name();
    let mut names = if path.starts_with('/') {
        Vec::new()
    } else {
        vec!["user", &user]
    };
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => {
                names.pop();
            }
            _ => names.push(name),
        }
    }
    Place {
        base: root.to_owned(),
        rest: names.join("/"),
        is_local: false,
        layer,
    }
}
