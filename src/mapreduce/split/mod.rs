//! Cuts input into splits by Hadoop's rules. The functions are pure, NLine apart, and return their reasons, so
//! `mr splits` explains the very code that plans a run.

mod combine;
mod files;
pub mod hosts;
mod nline;
mod rules;

use std::sync::Arc;

pub use files::{Sizing, Why};
pub use rules::{Api, Bound, Method, Model, SplitRules};

use crate::base::error::{Cause, Error, Result};
use crate::base::units;
use crate::hadoop::storage::{InputFile, Listing};

/// Hadoop's own limit on the size of its split index allows about a fifth of this.
pub const MAX_SPLITS: u64 = 1_000_000;

/// A byte range of one file.
#[derive(Clone, Debug)]
pub struct FileRange {
    pub file: Arc<InputFile>,
    pub start: u64,
    pub length: u64,
    /// Whether the line at `start` belongs to the part before. Only NLine has such a part at offset 0.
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

impl std::fmt::Display for FileRange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [start, end] = [self.start, self.end()].map(units::grouped);
        if self.is_rows() {
            return write!(f, "rows {start} to {end}");
        }
        write!(
            f,
            "{}, bytes {start} to {end}",
            crate::base::text::show_path(&self.file.path)
        )
    }
}

/// The input of one map. It has several parts only under a combining format.
#[derive(Clone, Debug)]
pub struct Split {
    pub ranges: Vec<FileRange>,
    pub hosts: Vec<String>,
    /// Its place in listing order, before the splits were sorted.
    pub listed: usize,
}

impl Split {
    pub fn new(ranges: Vec<FileRange>, hosts: Vec<String>) -> Self {
        Self {
            ranges,
            hosts,
            listed: 0,
        }
    }

    pub fn length(&self) -> u64 {
        self.ranges.iter().map(|part| part.length).sum()
    }
}

impl std::fmt::Display for Split {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.ranges[..] {
            [] => f.write_str("no input"),
            [only] => only.fmt(f),
            [first, rest @ ..] => write!(
                f,
                "{first}, and {}",
                units::count(rest.len() as u64, "more part")
            ),
        }
    }
}

/// The files that some splits read, each once.
pub fn input_files(splits: &[Split]) -> Vec<&InputFile> {
    let ranges = splits.iter().flat_map(|split| &split.ranges);
    let first_ranges = ranges.filter(|range| !range.is_rows() && range.start == 0);
    first_ranges.map(|range| &*range.file).collect()
}

impl SplitRules {
    /// The splits in listing order.
    pub fn splits(&self, listing: &Listing) -> Result<Vec<Split>> {
        match self.method {
            Method::Files { .. } | Method::WholeFiles => files::splits(self, listing),
            Method::NLine => nline::splits(self, listing),
            Method::Combine => combine::splits(self, listing),
            Method::Rows(rows) => {
                let (maps, file) = (self.hint.value.max(1), Arc::new(InputFile::sized("", rows)));
                check_count(maps)?;
                let border = |map: u64| (rows as f64 * map as f64 / maps as f64).ceil() as u64;
                let part = |map| FileRange::new(&file, border(map), border(map + 1) - border(map));
                Ok((0..maps)
                    .map(|map| Split::new(vec![part(map)], Vec::new()))
                    .collect())
            }
        }
    }

    /// Puts splits in the order of their maps: by falling length, stably. Hadoop sees no length in rows.
    pub fn sort(&self, splits: &mut [Split]) {
        splits
            .iter_mut()
            .enumerate()
            .for_each(|(listed, split)| split.listed = listed);
        if !matches!(self.method, Method::Rows(_)) {
            splits.sort_by_cached_key(|split| std::cmp::Reverse(split.length()));
        }
    }
}

fn check_count(splits: u64) -> Result<()> {
    if splits <= MAX_SPLITS {
        return Ok(());
    }
    let message = format!(
        "these settings give more than the limit of {}",
        units::count(MAX_SPLITS, "split")
    );
    Err(Error::new(Cause::Limit, message)
        .advise("raise the block size, the maximum split size or the lines per map"))
}
