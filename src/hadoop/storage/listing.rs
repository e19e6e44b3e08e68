//! Lists a job's input files as `FileInputFormat.listStatus` does, in HDFS's order.

use std::collections::HashSet;
use std::fs::{self, DirEntry, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::{Namespace, Stamp, expand};
use crate::base::cancel::Cancel;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::parallel;
use crate::base::rule::Rule;
use crate::base::text::{show, show_path};

/// Asking for fewer sizes than this is not worth a thread.
const ENTRIES_PER_WORKER: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Host {
    pub name: String,
    pub rack: String,
}

#[derive(Clone, Debug)]
pub struct BlockLocation {
    pub start: u64,
    pub length: u64,
    pub hosts: Vec<Host>,
}

#[derive(Debug, Default)]
pub struct InputFile {
    pub path: PathBuf,
    pub size: u64,
    /// Nanoseconds since 1970.
    pub modified: i128,
    /// The file as it was when the job first looked at it.
    pub stamp: OnceLock<Stamp>,
    /// Known only for a cluster's files.
    pub blocks: Option<Vec<BlockLocation>>,
    /// The first few decoded bytes, once a reader has looked.
    pub magic: OnceLock<Vec<u8>>,
}

impl InputFile {
    pub fn sized(path: impl Into<PathBuf>, size: u64) -> Self {
        Self {
            path: path.into(),
            size,
            ..Self::default()
        }
    }

    pub fn on_disk(path: PathBuf, metadata: &Metadata) -> Self {
        let stamp = Stamp::of(metadata);
        Self {
            modified: stamp.modified,
            stamp: stamp.into(),
            ..Self::sized(path, stamp.size)
        }
    }

    /// Fails if the file that now has this path is not the one that the job first saw, with the same content.
    pub fn check_unchanged(&self, metadata: &Metadata) -> Result<()> {
        let now = Stamp::of(metadata);
        let then = self.stamp.get_or_init(|| now);
        if now == *then {
            return Ok(());
        }
        if now.size != self.size {
            return Err(self.changed());
        }
        let change = if now.is_same_file(then) {
            "was changed"
        } else {
            "was replaced by another file"
        };
        Err(changed_under_job(format!(
            "{} {change} while the job ran",
            show_path(&self.path)
        )))
    }

    /// The error for a file that no longer has its size.
    pub fn changed(&self) -> Error {
        changed_under_job(format!(
            "{} changed size while the job ran; it had {} bytes",
            show_path(&self.path),
            self.size
        ))
    }
}

fn changed_under_job(message: String) -> Error {
    Error::new(Cause::InputChanged, message)
        .advise("run the job again when nothing writes to its input")
}

/// What becomes of a folder inside an input folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Descent {
    Enter,
    Skip,
    Refuse,
}

impl Descent {
    pub fn refusal(folder: &Path) -> Error {
        Error::new(Cause::BadInput, format!("{} is a folder among the input files", show_path(folder)))
            .advise("to read it too, add -D mapreduce.input.fileinputformat.input.dir.recursive=true")
            .advise("to skip it, add -D mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs=true")
    }
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub files: Vec<Arc<InputFile>>,
    pub hidden: Vec<PathBuf>,
    pub skipped_folders: Vec<PathBuf>,
}

impl Listing {
    /// Whether a cluster's listing gave any file its blocks.
    pub fn has_blocks(&self) -> bool {
        self.files.iter().any(|file| {
            file.blocks
                .as_ref()
                .is_some_and(|blocks| !blocks.is_empty())
        })
    }

    pub fn bytes(&self) -> u64 {
        self.files
            .iter()
            .fold(0, |total, file| total.saturating_add(file.size))
    }
}

pub fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| matches!(name.as_bytes(), [b'_' | b'.', ..]))
}

pub fn list(
    inputs: &[String],
    namespace: &Namespace,
    descent: Descent,
    threads: usize,
    reporter: &Reporter,
    cancel: &Cancel,
) -> Result<Listing> {
    let mut walk = Walk {
        listing: Listing::default(),
        namespace,
        descent,
        threads,
        reporter,
        cancel,
        entered: Vec::new(),
    };
    let mut matched = 0;
    for input in inputs {
        let (hidden, visible): (Vec<_>, Vec<_>) = expand(&namespace.place(input)?)?
            .into_iter()
            .partition(|path| is_hidden(path));
        if visible.is_empty() {
            return Err(no_match(
                input,
                !hidden.is_empty(),
                namespace.hdfs_path(&namespace.place(input)?.path()),
            ));
        }
        walk.listing.hidden.extend(hidden);
        matched += visible.len();
        for path in visible {
            let metadata = fs::metadata(&path).at("read", &path)?;
            walk.add(path, &metadata, true)?;
        }
    }
    let mut seen = HashSet::new();
    if let Some(twice) = walk
        .listing
        .files
        .iter()
        .find(|file| matched > 1 && !seen.insert(file.path.as_os_str()))
    {
        let path = show_path(&twice.path);
        reporter.warn(Rule::InputReadTwice, || {
            format!("{path} is among the inputs twice, so its records count twice")
        });
    }
    Ok(walk.listing)
}

/// Lists an output folder, whose name is no pattern.
pub fn list_folder(folder: &Path, reporter: &Reporter) -> Result<Listing> {
    let namespace = &Namespace::default();
    let (listing, entered) = Default::default();
    let mut walk = Walk {
        listing,
        namespace,
        descent: Descent::Enter,
        threads: 1,
        reporter,
        cancel: &Cancel::default(),
        entered,
    };
    walk.add(
        folder.to_owned(),
        &fs::metadata(folder).at("read", folder)?,
        true,
    )?;
    Ok(walk.listing)
}

fn no_match(input: &str, hidden: bool, in_hdfs: Option<PathBuf>) -> Error {
    let put = in_hdfs.map(|path| {
        format!(
            "here it means {} in HDFS; mr fs -put copies files there, and mr run reads local ones",
            show(path.as_os_str().as_bytes())
        )
    });
    let (problem, advice) = match input {
        _ if hidden => (
            "is hidden",
            "Hadoop skips names that start with _ or .; rename it",
        ),
        _ if input.contains(['*', '?', '[', '{']) => (
            "matches no file",
            "check the pattern, or put a backslash before a character that is part of the name",
        ),
        _ if input.contains(',') => (
            "does not exist",
            "a comma is part of the name here; write {a,b} for a list",
        ),
        _ => (
            "does not exist",
            put.as_deref()
                .unwrap_or("check the spelling and the current folder"),
        ),
    };
    Error::new(
        Cause::MissingInput,
        format!("the input {} {problem}", show(input)),
    )
    .advise(advice)
}

struct Walk<'a> {
    listing: Listing,
    namespace: &'a Namespace,
    descent: Descent,
    threads: usize,
    reporter: &'a Reporter,
    cancel: &'a Cancel,
    /// Device and inode of the folders above, to notice a loop of links.
    entered: Vec<(u64, u64)>,
}

impl Walk<'_> {
    fn add(&mut self, path: PathBuf, metadata: &Metadata, named: bool) -> Result<()> {
        self.namespace.confine(&path)?;
        if metadata.is_file() {
            if path
                .file_name()
                .is_some_and(|name| name.as_bytes().contains(&b':'))
            {
                let message = || {
                    format!(
                        "{} has a : in its name, which Hadoop refuses",
                        show_path(&path)
                    )
                };
                self.reporter.warn(Rule::ColonInName, message);
            }
            self.listing
                .files
                .push(Arc::new(InputFile::on_disk(path, metadata)));
        } else if !metadata.is_dir() {
            return Err(Error::new(
                Cause::BadInput,
                format!("{} is not a regular file", show_path(&path)),
            )
            .advise("splits need a size, so save the data in a file first"));
        } else if named || self.descent == Descent::Enter {
            self.enter(&path, metadata)?;
        } else if self.descent == Descent::Skip {
            self.listing.skipped_folders.push(path);
        } else {
            return Err(Descent::refusal(&path));
        }
        Ok(())
    }

    fn enter(&mut self, folder: &Path, metadata: &Metadata) -> Result<()> {
        self.cancel.check()?;
        let identity = super::identity(metadata);
        if self.entered.contains(&identity) {
            let message = format!("{} links back to a folder above it", show_path(folder));
            return Err(Error::new(Cause::BadInput, message).advise("remove the link"));
        }
        self.entered.push(identity);
        let entries: Vec<DirEntry> = fs::read_dir(folder)
            .and_then(Iterator::collect)
            .at("list", folder)?;
        let examine = |entry: &DirEntry| {
            let (path, metadata) = (entry.path(), entry.metadata());
            let followed = metadata.and_then(|own| {
                if own.is_symlink() {
                    fs::metadata(&path)
                } else {
                    Ok(own)
                }
            });
            (path, followed.map(Box::new))
        };
        let batches = entries.chunks(ENTRIES_PER_WORKER);
        let examined = parallel::map(self.threads, batches, |batch| {
            Ok(batch.iter().map(examine).collect::<Vec<_>>())
        })?;
        let mut children: Vec<_> = examined.into_iter().flatten().collect();
        children.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        for (path, metadata) in children {
            match metadata {
                _ if is_hidden(&path) => self.listing.hidden.push(path),
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                    let message =
                        || format!("{} is a link to nothing, and is skipped", show_path(&path));
                    self.reporter.warn(Rule::DanglingLink, message);
                }
                metadata => {
                    let metadata = metadata.at("read", &path)?;
                    self.add(path, &metadata, false)?;
                }
            }
        }
        self.entered.pop();
        Ok(())
    }
}
