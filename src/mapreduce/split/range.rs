//! What a split is: one or more ranges of bytes.

use std::fmt;
use std::sync::Arc;

use crate::base::error::{Cause, Error, Result};
use crate::base::text::{show, show_path};
use crate::base::units::{count, grouped};
use crate::hadoop::storage::InputFile;

/// Hadoop's own limit on the size of its split index allows about a fifth of this.
pub const MAX_SPLITS: u64 = 1_000_000;

/// A byte range of one file.
#[derive(Clone, Debug)]
pub struct FileRange {
    pub file: Arc<InputFile>,
    pub start: u64,
    pub length: u64,
    /// Whether the line at `start` belongs to the range before. At offset 0 that is so only under
    /// `NLineInputFormat`.
    pub follows: bool,
}

impl FileRange {
    pub fn new(file: &Arc<InputFile>, start: u64, length: u64) -> Self {
        Self {
            file: Arc::clone(file),
            start,
            length,
            follows: start > 0,
        }
    }

    pub fn end(&self) -> u64 {
        self.start + self.length
    }

    /// Whether these are numbered rows, not bytes of a file.
    pub fn is_rows(&self) -> bool {
        self.file.path.as_os_str().is_empty()
    }
}

impl fmt::Display for FileRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = grouped(self.start);
        let end = grouped(self.end());
        if self.is_rows() {
            return write!(f, "rows {start} to {end}");
        }
        write!(f, "{}, bytes {start} to {end}", show_path(&self.file.path))
    }
}

/// The input of one map.
#[derive(Clone, Debug)]
pub struct Split {
    /// There are several ranges only under a combining format.
    pub ranges: Vec<FileRange>,
    /// The machines on which a cluster would like to run the map, because they hold its bytes.
    pub hosts: Vec<String>,
    /// Its place in listing order, before the splits were sorted.
    pub listed: usize,
    /// Set if the job's own input format made it. It may then have no ranges at all.
    pub own_form: Option<Arc<OwnSplit>>,
}

/// A split as the job's own input format describes it.
#[derive(Debug)]
pub struct OwnSplit {
    /// Its entry in `job.split`: the name of its class, and that class's fields.
    pub stored: Vec<u8>,
    pub length: u64,
    /// Its name in messages, if it has no ranges.
    pub label: String,
}

impl Split {
    pub fn new(ranges: Vec<FileRange>, hosts: Vec<String>) -> Self {
        Self {
            ranges,
            hosts,
            listed: 0,
            own_form: None,
        }
    }

    pub fn length(&self) -> u64 {
        match &self.own_form {
            Some(own) => own.length,
            None => self.ranges.iter().map(|range| range.length).sum(),
        }
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.ranges[..] {
            [] => match &self.own_form {
                // A split of a file that does not exist has neither ranges nor a label.
                Some(own) if !own.label.is_empty() => f.write_str(&show(&own.label)),
                _ => f.write_str("no input"),
            },
            [only] => only.fmt(f),
            [first, rest @ ..] => {
                write!(f, "{first}, and {}", count(rest.len() as u64, "more range"))
            }
        }
    }
}

/// The files that some splits read, each once.
pub fn input_files(splits: &[Split]) -> Vec<&InputFile> {
    let ranges = splits.iter().flat_map(|split| &split.ranges);
    let first_ranges = ranges.filter(|range| !range.is_rows() && range.start == 0);
    first_ranges.map(|range| &*range.file).collect()
}

/// Fails if a job may not have this many splits.
pub fn check_count(splits: u64) -> Result<()> {
    if splits <= MAX_SPLITS {
        return Ok(());
    }
    let limit = count(MAX_SPLITS, "split");
    let message = format!("these settings give more than the limit of {limit}");
    Err(Error::new(Cause::Limit, message)
        .advise("raise the block size, the maximum split size or the lines per map"))
}
