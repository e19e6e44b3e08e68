//! The usual way to cut files: each one by itself, into splits of one size. This is Hadoop's
//! `FileInputFormat.getSplits`.
//!
//! ```text
//! old API: split size = max(min, min(goal, block))
//! new API: split size = max(min, min(max, block))
//! ```
//!
//! A split of a large file is one block by default, because one machine holds a whole block.

use serde::Serialize;

use super::hosts;
use super::range::{FileRange, Split, check_count};
use super::rules::{Api, Method, SplitRules};
use crate::base::error::Result;
use crate::hadoop::codec::Codec;
use crate::hadoop::storage::{InputFile, Listing};

/// A file's last split may be this many times the split size. That saves a map for a tiny tail.
const SLOP: f64 = 1.1;

pub fn splits(rules: &SplitRules, listing: &Listing) -> Result<Vec<Split>> {
    let total = listing.bytes();
    let mut splits = Vec::with_capacity(listing.files.len());
    for file in &listing.files {
        let cut = rules.cut(file, total);
        check_count(splits.len() as u64 + cut.count())?;
        for index in 0..cut.count() {
            let range = FileRange::new(file, cut.start(index), cut.length(index));
            let hosts = hosts::choose(rules.api, &range).hosts;
            splits.push(Split::new(vec![range], hosts));
        }
    }
    Ok(splits)
}

impl SplitRules {
    /// Decides where one file is cut. `total` is the size of all the job's input.
    pub fn cut(&self, file: &InputFile, total: u64) -> Cut {
        let size = self.sizing(total, self.block_size(file)).size;
        let uncut = |why| Cut {
            size,
            full: 0,
            last: file.size,
            why,
        };
        if file.size == 0 {
            return uncut(Why::Empty);
        }
        if !self.is_splittable(file) {
            return uncut(Why::Unsplittable);
        }
        if file.size <= size {
            return uncut(Why::Small);
        }
        // Hadoop's loop counts up from 0. Starting near the end gives the same answer at once.
        let mut full = file.size / size - 1;
        while (file.size - full * size) as f64 / size as f64 > SLOP {
            full += 1;
        }
        let last = file.size - full * size;
        let why = if last > size { Why::Slop } else { Why::Plain };
        Cut {
            size,
            full,
            last,
            why,
        }
    }

    /// Works out the formula for the split size.
    pub fn sizing(&self, total: u64, block: u64) -> Sizing {
        let mut sizing = match self.api {
            Api::Old => Sizing::new(self.goal(total), Term::Goal),
            Api::New => Sizing::new(self.max_size(), Term::Max),
        };
        if block <= sizing.size {
            sizing = Sizing::new(block, Term::Block);
        }
        if self.min.value > sizing.size {
            sizing = Sizing::new(self.min.value, Term::Min);
        }
        sizing
    }

    /// The old API's goal: the split size that would give as many maps as the hint asks for.
    pub fn goal(&self, total: u64) -> u64 {
        total / self.hint.value.max(1)
    }

    /// The block size of a file. A cluster's file of several blocks shows its own.
    pub fn block_size(&self, file: &InputFile) -> u64 {
        match file.blocks.as_deref() {
            Some([first, _, ..]) => first.length.max(1),
            Some([only]) => self.block.value.max(only.length),
            _ => self.stored_block_size(file).unwrap_or(self.block.value),
        }
    }

    /// The block size that a file has in the private HDFS, unless `--block-size` outranks it.
    pub(super) fn stored_block_size(&self, file: &InputFile) -> Option<u64> {
        match self.model.block_size {
            Some(_) => None,
            None => file.block_size,
        }
    }

    /// Whether a map can start in the middle of this file. Among the codecs, only bzip2 can.
    pub fn is_splittable(&self, file: &InputFile) -> bool {
        match self.method {
            Method::WholeFiles => false,
            Method::Files { codecs: false, .. } => true,
            _ => matches!(Codec::of_path(&file.path), None | Some(Codec::Bzip2)),
        }
    }
}

/// A term of the formula for the split size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Term {
    Min,
    Goal,
    Max,
    Block,
}

impl Term {
    pub fn name(self) -> &'static str {
        match self {
            Self::Min => "the minimum",
            Self::Goal => "the goal",
            Self::Max => "the maximum",
            Self::Block => "the block size",
        }
    }
}

/// The split size, and the term of the formula that decided it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sizing {
    pub size: u64,
    pub winner: Term,
}

impl Sizing {
    fn new(size: u64, winner: Term) -> Self {
        Self { size, winner }
    }
}

/// Why a file was cut as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    Empty,
    Unsplittable,
    /// The file is no larger than one split.
    Small,
    /// The last split is over the split size, by a tenth at most.
    Slop,
    /// The file is cut at every multiple of the split size.
    Plain,
}

/// A file's splits as three numbers, so that planning a petabyte costs no more than a byte.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    /// The split size.
    pub size: u64,
    /// How many splits of `size` come before the last.
    pub full: u64,
    /// The length of the last split.
    pub last: u64,
    pub why: Why,
}

impl Cut {
    pub fn count(&self) -> u64 {
        self.full + 1
    }

    pub fn start(&self, index: u64) -> u64 {
        index * self.size
    }

    fn length(&self, index: u64) -> u64 {
        if index < self.full {
            self.size
        } else {
            self.last
        }
    }
}
