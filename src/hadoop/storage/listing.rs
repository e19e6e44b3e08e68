//! Lists a job's input files as `FileInputFormat.listStatus` does, in HDFS's order.

use std::collections::HashSet;
use std::fs::{self, DirEntry, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::glob::expand;
use super::input_file::InputFile;
use super::namespace::Namespace;
use super::tree::{FileIdentity, identity};
use crate::base::cancel::Cancel;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::parallel;
use crate::base::rule::Rule;
use crate::base::text::{show, show_path};
use crate::base::way_in;

/// Asking for fewer sizes than this is not worth a thread.
const ENTRIES_PER_WORKER: usize = 2000;

/// What becomes of a folder inside an input folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Descent {
    Enter,
    Skip,
    Refuse,
}

impl Descent {
    pub fn refusal(folder: &Path) -> Error {
        const PREFIX: &str = "mapreduce.input.fileinputformat.input.dir";
        let message = format!("{} is a folder among the input files", show_path(folder));
        Error::new(Cause::BadInput, message)
            .advise(format!("to read it too, add -D {PREFIX}.recursive=true"))
            .advise(format!(
                "to skip it, add -D {PREFIX}.nonrecursive.ignore.subdirs=true"
            ))
    }
}

/// A job's input files, and the paths that were left out.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub files: Vec<Arc<InputFile>>,
    pub hidden: Vec<PathBuf>,
    pub skipped_folders: Vec<PathBuf>,
}

impl Listing {
    /// Whether any file has blocks of its own, from a cluster's listing or in the private HDFS.
    pub fn has_blocks(&self) -> bool {
        self.has_listed_blocks() || self.files.iter().any(|file| file.block_size.is_some())
    }

    /// Whether a cluster's listing gave any file its blocks.
    pub fn has_listed_blocks(&self) -> bool {
        let mut known = self.files.iter().filter_map(|file| file.blocks.as_ref());
        known.any(|blocks| !blocks.is_empty())
    }

    pub fn bytes(&self) -> u64 {
        let mut total: u64 = 0;
        for file in &self.files {
            total = total.saturating_add(file.size);
        }
        total
    }
}

/// Whether Hadoop skips this path, as it does `_SUCCESS`.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| matches!(name.as_bytes(), [b'_' | b'.', ..]))
}

/// Lists the files that `inputs` name. Each input is a file, a folder or a pattern.
pub fn list(
    inputs: &[String],
    namespace: &Namespace,
    descent: Descent,
    threads: usize,
    reporter: &Reporter,
    cancel: &Cancel,
) -> Result<Listing> {
    let mut walk = InputWalk {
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
        let place = namespace.place(input)?;
        let (hidden, visible): (Vec<_>, Vec<_>) = expand(&place)?
            .into_iter()
            .partition(|path| is_hidden(path));
        if visible.is_empty() {
            let in_hdfs = namespace.hdfs_path(&place.path());
            let mut error = no_match(input, !hidden.is_empty(), in_hdfs);
            if is_only_local(input, namespace) {
                error = error.advise(way_in::reach_local_path(input));
            }
            return Err(error);
        }
        walk.listing.hidden.extend(hidden);
        matched += visible.len();
        for path in visible {
            walk.add_named(path)?;
        }
    }
    if matched > 1 {
        warn_of_repeat(&walk.listing, reporter);
    }
    Ok(walk.listing)
}

/// Whether a path or pattern finds nothing in the private HDFS, and would in standalone mode.
pub fn is_only_local(text: &str, namespace: &Namespace) -> bool {
    let has_match = |namespace: &Namespace| {
        let found = namespace.place(text).and_then(|place| expand(&place));
        found.is_ok_and(|paths| !paths.is_empty())
    };
    !has_match(namespace) && has_match(&namespace.with_local_default())
}

fn warn_of_repeat(listing: &Listing, reporter: &Reporter) {
    let mut seen = HashSet::new();
    for file in &listing.files {
        if !seen.insert(file.path.as_os_str()) {
            let path = show_path(&file.path);
            reporter.warn(Rule::InputReadTwice, || {
                format!("{path} is among the inputs twice, so its records count twice")
            });
            return;
        }
    }
}

/// Lists an output folder, whose name is no pattern.
pub fn list_folder(folder: &Path, reporter: &Reporter) -> Result<Listing> {
    let mut walk = InputWalk {
        listing: Listing::default(),
        namespace: &Namespace::default(),
        descent: Descent::Enter,
        threads: 1,
        reporter,
        cancel: &Cancel::default(),
        entered: Vec::new(),
    };
    walk.add_named(folder.to_owned())?;
    Ok(walk.listing)
}

/// The error for an input that names no file that a job would read.
fn no_match(input: &str, is_hidden: bool, in_hdfs: Option<PathBuf>) -> Error {
    let error = |problem: &str| {
        Error::new(
            Cause::MissingInput,
            format!("the input {} {problem}", show(input)),
        )
    };
    if is_hidden {
        return error("is hidden").advise("Hadoop skips names that start with _ or .; rename it");
    }
    if input.contains(['*', '?', '[', '{']) {
        return error("matches no file").advise(
            "check the pattern, or put a backslash before a character that is part of the name",
        );
    }
    let missing = error("does not exist");
    if input.contains(',') {
        return missing.advise("a comma is part of the name here; write {a,b} for a list");
    }
    match in_hdfs {
        Some(path) => missing.advise(format!(
            "here it means {} in the private HDFS, which {} fills; {} reads local paths, and {} \
             sends the job to a cluster",
            show(path.as_os_str().as_bytes()),
            way_in::fs_command("-put"),
            way_in::command("run"),
            way_in::command("submit")
        )),
        None => missing.advise("check the spelling and the current folder"),
    }
}

/// A walk through the input folders, which fills a listing.
struct InputWalk<'a> {
    listing: Listing,
    namespace: &'a Namespace,
    descent: Descent,
    threads: usize,
    reporter: &'a Reporter,
    cancel: &'a Cancel,
    /// The folders above the present one. A loop of links would enter one of them again.
    entered: Vec<FileIdentity>,
}

impl InputWalk<'_> {
    /// Adds a path that the user named. Such a folder is always entered.
    fn add_named(&mut self, path: PathBuf) -> Result<()> {
        self.namespace.confine(&path)?;
        let path = self.namespace.for_examining(&path)?;
        let metadata = fs::metadata(&path).at("read", &path)?;
        self.add(path, &metadata, Descent::Enter)
    }

    fn add(&mut self, path: PathBuf, metadata: &Metadata, descent: Descent) -> Result<()> {
        if metadata.is_file() {
            self.add_file(path, metadata);
            return Ok(());
        }
        if !metadata.is_dir() {
            let message = format!("{} is not a regular file", show_path(&path));
            return Err(Error::new(Cause::BadInput, message)
                .advise("splits need a size, so save the data in a file first"));
        }
        match descent {
            Descent::Enter => self.enter(&path, metadata)?,
            Descent::Skip => self.listing.skipped_folders.push(path),
            Descent::Refuse => return Err(Descent::refusal(&path)),
        }
        Ok(())
    }

    fn add_file(&mut self, path: PathBuf, metadata: &Metadata) {
        let name = path.file_name().unwrap_or_default();
        if name.as_bytes().contains(&b':') {
            self.reporter.warn(Rule::ColonInName, || {
                format!(
                    "{} has a : in its name, which Hadoop refuses",
                    show_path(&path)
                )
            });
        }
        let file = InputFile::in_namespace(path, metadata, self.namespace);
        self.listing.files.push(Arc::new(file));
    }

    fn enter(&mut self, folder: &Path, metadata: &Metadata) -> Result<()> {
        self.cancel.check()?;
        let identity = identity(metadata);
        if self.entered.contains(&identity) {
            let message = format!("{} links back to a folder above it", show_path(folder));
            return Err(Error::new(Cause::BadInput, message).advise("remove the link"));
        }
        self.entered.push(identity);
        for entry in sorted_entries(&self.namespace.for_reading(folder)?, self.threads)? {
            if is_hidden(&entry.path) {
                self.listing.hidden.push(entry.path);
                continue;
            }
            if entry.metadata.is_ok() {
                self.namespace.confine(&entry.path)?;
            }
            let ExaminedEntry { path, metadata } = self.through_layer(entry)?;
            match metadata {
                Ok(metadata) => self.add(path, &metadata, self.descent)?,
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    self.reporter.warn(Rule::DanglingLink, || {
                        format!("{} is a link to nothing, and is skipped", show_path(&path))
                    });
                }
                Err(error) => return Err(error).at("read", &path),
            }
        }
        self.entered.pop();
        Ok(())
    }

    /// Under a layer, a link must lead to the layer's version of its target.
    fn through_layer(&self, entry: ExaminedEntry) -> Result<ExaminedEntry> {
        if self.namespace.layer.is_none() || !entry.path.is_symlink() {
            return Ok(entry);
        }
        let path = self.namespace.for_examining(&entry.path)?;
        Ok(ExaminedEntry {
            metadata: fs::metadata(&path).map(Box::new),
            path,
        })
    }
}

/// An entry of a folder, with what the file system says about it.
struct ExaminedEntry {
    path: PathBuf,
    /// For a link, this describes its target. It is boxed so that sorting moves few bytes.
    metadata: io::Result<Box<Metadata>>,
}

/// The entries of a folder, by name. Each costs a system call, so threads share a large folder.
fn sorted_entries(folder: &Path, threads: usize) -> Result<Vec<ExaminedEntry>> {
    let entries: io::Result<Vec<DirEntry>> = fs::read_dir(folder).at("list", folder)?.collect();
    let entries = entries.at("list", folder)?;
    let shares = parallel::map(threads, entries.chunks(ENTRIES_PER_WORKER), |share| {
        Ok(share.iter().map(examine).collect::<Vec<_>>())
    })?;
    let mut examined: Vec<_> = shares.into_iter().flatten().collect();
    examined.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    Ok(examined)
}

fn examine(entry: &DirEntry) -> ExaminedEntry {
    let path = entry.path();
    let metadata = match entry.metadata() {
        Ok(own) if own.is_symlink() => fs::metadata(&path),
        own => own,
    };
    ExaminedEntry {
        path,
        metadata: metadata.map(Box::new),
    }
}
