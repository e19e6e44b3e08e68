//! Turns the paths and URIs of a command line into local paths.
//!
//! Under Hadoop's own spellings, HDFS is a private folder. No URI's host is ever contacted.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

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
}

/// A tidied path. Only `rest` came from the user, so only it can be a pattern.
#[derive(Clone, Debug)]
pub struct Place {
    pub base: PathBuf,
    pub rest: String,
    /// Whether it is a real file's path, and not one in HDFS.
    pub is_local: bool,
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
        let is_scheme =
            |word: &str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
        match text
            .split_once(':')
            .filter(|(scheme, rest)| is_scheme(scheme) && rest.starts_with('/'))
        {
            Some((scheme, rest)) => {
                let after_host = |address: &str| 2 + address.find('/').unwrap_or(address.len());
                let path = &rest[rest.strip_prefix("//").map_or(0, after_host)..];
                (Some(scheme), if path.is_empty() { "/" } else { path })
            }
            None => (None, text),
        }
    }

    /// The `host` of `scheme://host/path`. It is empty in every other form.
    pub fn host(text: &str) -> &str {
        let Some(scheme) = Self::split_uri(text).0 else {
            return "";
        };
        let Some(address) = text[scheme.len()..].strip_prefix("://") else {
            return "";
        };
        address.split('/').next().unwrap_or_default()
    }

    /// Refuses `file://data/x`, which names `/x` on the host `data`. Nearly always a slash is missing.
    pub fn refuse_file_host(text: &str) -> Result<()> {
        let host = Self::host(text);
        if Self::split_uri(text).0 != Some("file") || host.is_empty() {
            return Ok(());
        }
        Err(
            Error::usage(format!("Wrong FS: {}, expected: file:///", show(text))).advise(format!(
                "{} stands where a host would; an absolute path has three slashes after file:",
                show(host)
            )),
        )
    }

    pub fn place(&self, text: &str) -> Result<Place> {
        if text.is_empty() {
            return Err(Error::usage("a path is empty")
                .advise("check the shell variable that should hold it"));
        }
        Self::refuse_file_host(text)?;
        let (scheme, path) = Self::split_uri(text);
        let in_hdfs = scheme.map_or(self.bare_is_hdfs, |scheme| scheme != "file");
        let root = self
            .hdfs_root
            .as_ref()
            .filter(|_| in_hdfs && matches!(scheme, None | Some("hdfs")));
        if in_hdfs && root.is_none() {
            return Err(Error::new(
                Cause::Unsupported,
                format!("{} is not a local path", show(text)),
            )
            .advise("mr run never contacts a cluster: use mr submit, or copy a sample here"));
        }
        let absolute = path.starts_with('/');
        let user = super::user_name();
        let mut names = if in_hdfs && !absolute {
            vec!["user", &user]
        } else {
            Vec::new()
        };
        let mut base = root.cloned().unwrap_or_else(|| {
            if absolute {
                "/".into()
            } else {
                self.working_folder.clone()
            }
        });
        for name in path.split('/') {
            match name {
                "" | "." => {}
                ".." if names.is_empty() && !in_hdfs => drop(base.pop()),
                ".." => drop(names.pop()),
                _ => names.push(name),
            }
        }
        Ok(Place {
            base,
            rest: names.join("/"),
            is_local: !in_hdfs,
        })
    }

    /// The local path for a name that is not a pattern.
    pub fn path(&self, text: &str) -> Result<PathBuf> {
        let path = self.place(text)?.path();
        self.confine(&path)?;
        Ok(path)
    }

    /// Refuses a path in the private folder that a link or `..` would lead out of it.
    pub fn confine(&self, path: &Path) -> Result<()> {
        let Some(root) = self
            .hdfs_root
            .as_ref()
            .filter(|root| path.starts_with(root))
        else {
            return Ok(());
        };
        let mut inside = path.ancestors().take_while(|step| step != root);
        match inside.find(|step| step.is_symlink() || step.ends_with("..")) {
            Some(step) => {
                let message = format!(
                    "{} leads out of the folder that stands in for HDFS",
                    show(self.uri(step))
                );
                Err(Error::new(Cause::Refused, message).advise("copy the files in with fs -put"))
            }
            None => Ok(()),
        }
    }

    /// The absolute HDFS path of a local path in the private folder.
    pub fn hdfs_path(&self, path: &Path) -> Option<PathBuf> {
        Some(Path::new("/").join(path.strip_prefix(self.hdfs_root.as_ref()?).ok()?))
    }

    /// A local path as tasks and `job.split` see it: `file:/abs`, not escaped.
    pub fn uri(&self, path: &Path) -> Vec<u8> {
        match self.hdfs_path(path) {
            Some(inside) => [b"hdfs://", inside.as_os_str().as_bytes()].concat(),
            None => [b"file:", path.as_os_str().as_bytes()].concat(),
        }
    }

    /// The reverse of [`Self::uri`].
    pub fn path_of_uri(&self, uri: &[u8]) -> PathBuf {
        match (uri.strip_prefix(b"hdfs:///"), &self.hdfs_root) {
            (Some(inside), Some(root)) => root.join(OsStr::from_bytes(inside)),
            _ => OsStr::from_bytes(uri.strip_prefix(b"file:").unwrap_or(uri)).into(),
        }
    }
}
