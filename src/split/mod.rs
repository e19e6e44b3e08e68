//! Cuts input into splits by Hadoop's rules. The functions are pure, NLine apart, and return their reasons, so
//! `mr splits` explains the very code that plans a run.

mod combine;
mod files;
pub mod hosts;
mod nline;
mod rules;

use std::sync::Arc;

pub use files::{Sizing, Why};
pub use rules::{Api, Bound, Method, Model, Rules};

use crate::error::{Cause, Error, Result};
use crate::storage::{InputFile, Listing};
use crate::units;

/// Hadoop's own limit on the size of its split index allows about a fifth of this.
pub const MOST_SPLITS: u64 = 1_000_000;

/// A byte range of one file.
#[derive(Clone, Debug)]
pub struct Part {
    pub file: Arc<InputFile>,
    pub start: u64,
    pub length: u64,
    /// Whether the line at `start` belongs to the part before. Only NLine has such a part at offset 0.
    pub follows: bool,
}

impl Part {
    pub fn new(file: &Arc<InputFile>, start: u64, length: u64) -> Self {
        Self { file: Arc::clone(file), start, length, follows: start > 0 }
    }

    pub fn end(&self) -> u64 {
        self.start + self.length
    }

    /// Whether these are numbered rows, not bytes of a file.
    pub fn is_rows(&self) -> bool {
        self.file.path.as_os_str().is_empty()
    }
}

impl std::fmt::Display for Part {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [start, end] = [self.start, self.end()].map(units::grouped);
        if self.is_rows() {
            return write!(f, "rows {start} to {end}");
        }
        write!(f, "{}, bytes {start} to {end}", crate::error::show_path(&self.file.path))
    }
}

/// The input of one map. It has several parts only under a combining format.
#[derive(Clone, Debug)]
pub struct Split {
    pub parts: Vec<Part>,
    pub hosts: Vec<String>,
    /// Its place in listing order, before the splits were sorted.
    pub listed: usize,
}

impl Split {
    pub fn new(parts: Vec<Part>, hosts: Vec<String>) -> Self {
        Self { parts, hosts, listed: 0 }
    }

    pub fn length(&self) -> u64 {
        self.parts.iter().map(|part| part.length).sum()
    }
}

impl std::fmt::Display for Split {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.parts[..] {
            [] => f.write_str("no input"),
            [only] => only.fmt(f),
            [first, rest @ ..] => write!(f, "{first}, and {}", units::count(rest.len() as u64, "more part")),
        }
    }
}

impl Rules {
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
                let part = |map| Part::new(&file, border(map), border(map + 1) - border(map));
                Ok((0..maps).map(|map| Split::new(vec![part(map)], Vec::new())).collect())
            }
        }
    }

    /// Puts splits in the order of their maps: by falling length, stably. Hadoop sees no length in rows.
    pub fn sort(&self, splits: &mut [Split]) {
        splits.iter_mut().enumerate().for_each(|(listed, split)| split.listed = listed);
        if !matches!(self.method, Method::Rows(_)) {
            splits.sort_by_cached_key(|split| std::cmp::Reverse(split.length()));
        }
    }
}

fn check_count(splits: u64) -> Result<()> {
    if splits <= MOST_SPLITS {
        return Ok(());
    }
    let message = format!("these settings give more than the limit of {}", units::count(MOST_SPLITS, "split"));
    Err(Error::new(Cause::Limit, message).advise("raise the block size, the maximum split size or the lines per map"))
}
