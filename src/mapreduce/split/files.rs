//! `FileInputFormat.getSplits`, under both APIs.

use serde::Serialize;

use super::{Api, FileRange, Method, Split, SplitRules, check_count, hosts};
use crate::base::error::Result;
use crate::hadoop::codec::Codec;
use crate::hadoop::storage::{InputFile, Listing};

/// The last split may be this much larger than the rest.
const SLOP: f64 = 1.1;

/// The term of the formula that decides the split size.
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
        ["the minimum", "the goal", "the maximum", "the block size"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sizing {
    pub size: u64,
    pub winner: Term,
}

/// Why a file was cut as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    Empty,
    Unsplittable,
    /// No larger than one split.
    Small,
    /// The last split is over the size, by a tenth at most.
    Slop,
    Plain,
}

/// A file's splits in closed form, so that a petabyte costs no more than a byte.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub size: u64,
    /// How many splits of `size` come before the last.
    pub full: u64,
    pub last: u64,
    pub why: Why,
}

impl Cut {
    pub fn count(&self) -> u64 {
        self.full + 1
    }

    /// The start and length of a split.
    pub fn range(&self, index: u64) -> (u64, u64) {
        (
            index * self.size,
            if index < self.full {
                self.size
            } else {
                self.last
            },
        )
    }
}

impl SplitRules {
    /// The old API's goal size for this many bytes of input.
    pub fn goal(&self, total: u64) -> u64 {
        total / self.hint.value.max(1)
    }

    /// A cluster's file of several blocks has its own block size.
    pub fn block_size(&self, file: &InputFile) -> u64 {
        match file.blocks.as_deref() {
            Some([first, _, ..]) => first.length.max(1),
            Some([only]) => self.block.value.max(only.length),
            _ => self.block.value,
        }
    }

    pub fn sizing(&self, total: u64, block: u64) -> Sizing {
        let cap = match self.api {
            Api::Old => (self.goal(total), Term::Goal),
            Api::New => (
                self.max.as_ref().map_or(u64::MAX, |max| max.value),
                Term::Max,
            ),
        };
        let inner = if cap.0 < block {
            cap
        } else {
            (block, Term::Block)
        };
        let (size, winner) = if self.min.value > inner.0 {
            (self.min.value, Term::Min)
        } else {
            inner
        };
        Sizing { size, winner }
    }

    pub fn is_splittable(&self, file: &InputFile) -> bool {
        match self.method {
            Method::WholeFiles => false,
            Method::Files { codecs: false, .. } => true,
            _ => matches!(Codec::of_path(&file.path), None | Some(Codec::Bzip2)),
        }
    }

    pub fn cut(&self, file: &InputFile, total: u64) -> Cut {
        let size = self.sizing(total, self.block_size(file)).size;
        let whole = |why| Cut {
            size,
            full: 0,
            last: file.size,
            why,
        };
        match file.size {
            0 => whole(Why::Empty),
            _ if !self.is_splittable(file) => whole(Why::Unsplittable),
            length if length <= size => whole(Why::Small),
            length => {
                let mut full = (length / size).saturating_sub(1);
                while (length - full * size) as f64 / size as f64 > SLOP {
                    full += 1;
                }
                let last = length - full * size;
                Cut {
                    size,
                    full,
                    last,
                    why: if last > size { Why::Slop } else { Why::Plain },
                }
            }
        }
    }

    /// The number of splits, without making them where arithmetic can tell.
    pub fn count(&self, listing: &Listing) -> Result<u64> {
        let total = listing.bytes();
        match self.method {
            Method::Files { .. } => Ok(listing.files.iter().fold(0, |sum: u64, file| {
                sum.saturating_add(self.cut(file, total).count())
            })),
            _ => Ok(self.splits(listing)?.len() as u64),
        }
    }
}

pub fn splits(rules: &SplitRules, listing: &Listing) -> Result<Vec<Split>> {
    let total = listing.bytes();
    let mut splits = Vec::with_capacity(listing.files.len());
    for file in &listing.files {
        let cut = rules.cut(file, total);
        check_count(splits.len() as u64 + cut.count())?;
        splits.extend((0..cut.count()).map(|index| {
            let (start, length) = cut.range(index);
            let part = FileRange::new(file, start, length);
            let hosts = hosts::choose(rules.api, &part).hosts;
            Split::new(vec![part], hosts)
        }));
    }
    Ok(splits)
}
