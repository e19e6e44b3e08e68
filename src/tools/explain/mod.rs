//! Explains a plan of splits. Every number here comes from `split`, the code that plans real jobs.

mod cluster_listing;
mod lines;
mod page;
mod picture;
mod text;
mod want;

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

pub use cluster_listing::read_cluster_listing;
pub use lines::OwnedLines;
pub use page::splits_page;
pub use text::{TextOptions, compare_lines};
pub use want::{Wanted, want};

use crate::base::error::Result;
use crate::base::text::show_path;
use crate::base::units::{count, grouped, size};
use crate::hadoop::storage::{InputFile, Listing};
use crate::mapreduce::split::{Api, Method, Split, SplitRules, Why};
use picture::{Row, Spans};

/// How many files are drawn unless all are asked for.
const DRAWN_FILES: usize = 6;

pub struct Explanation<'a> {
    pub rules: SplitRules,
    pub listing: &'a Listing,
    pub maps: u64,
    /// In the order of the maps. Absent where there are too many to list.
    pub splits: Option<Vec<Split>>,
    total: u64,
}

/// One number of the formula.
#[derive(Serialize)]
pub struct Ingredient {
    pub name: &'static str,
    pub value: Option<u64>,
    pub shown: String,
    pub origin: String,
}

/// One file's picture, and the reason for its cuts.
#[derive(Serialize)]
pub struct FileView {
    pub heading: String,
    pub blocks: Row,
    pub splits: Row,
    pub reason: String,
}

pub fn api_name(api: Api) -> &'static str {
    if api == Api::Old {
        "old API"
    } else {
        "new API"
    }
}

/// The exact number, with a rounder form beside it where that helps.
fn exact(bytes: u64) -> String {
    if bytes < 10_000 {
        count(bytes, "byte")
    } else {
        format!("{} ({})", grouped(bytes), size(bytes))
    }
}

impl<'a> Explanation<'a> {
    /// Lists the splits if there are at most `most`.
    pub fn new(rules: SplitRules, listing: &'a Listing, most: u64) -> Result<Self> {
        let counted = matches!(rules.method, Method::Files { .. })
            .then(|| rules.count(listing))
            .transpose()?;
        let mut splits = counted
            .is_none_or(|maps| maps <= most)
            .then(|| rules.splits(listing))
            .transpose()?;
        splits.iter_mut().for_each(|splits| rules.sort(splits));
        let maps = counted
            .or(splits.as_ref().map(|splits| splits.len() as u64))
            .unwrap_or(0);
        Ok(Self {
            rules,
            listing,
            maps,
            splits,
            total: listing.bytes(),
        })
    }

    pub fn is_by_size(&self) -> bool {
        matches!(self.rules.method, Method::Files { .. })
    }

    pub fn headline(&self) -> String {
        let input = match self.rules.method {
            Method::Rows(rows) => count(rows, "row"),
            _ => format!(
                "{} of {}",
                count(self.listing.files.len() as u64, "file"),
                size(self.total)
            ),
        };
        let model = if self.rules.model.cluster {
            "as on a cluster"
        } else {
            "as in local mode"
        };
        format!(
            "{} for {input}: {}, {model}",
            count(self.maps, "map"),
            api_name(self.rules.api)
        )
    }

    /// The block size in the formula: the largest file's, where a cluster's files have their own.
    fn block(&self) -> u64 {
        let largest = self.listing.files.iter().max_by_key(|file| file.size);
        largest.map_or(self.rules.block.value, |file| self.rules.block_size(file))
    }

    pub fn sizing(&self) -> Option<crate::mapreduce::split::Sizing> {
        self.is_by_size()
            .then(|| self.rules.sizing(self.total, self.block()))
    }

    pub fn formula(&self) -> Vec<String> {
        let rules = &self.rules;
        let Some(sizing) = self.sizing() else {
            return vec![
                match rules.method {
                    Method::NLine => "Each file is cut after every so many lines. Sizes and blocks play no part.",
                    Method::Combine if rules.max.is_none() => "With no maximum, all files go into one split.",
                    Method::Combine => {
                        "Files are cut into pieces of at most max, then packed until a split reaches max."
                    }
                    Method::Rows(_) => "The rows are shared evenly among as many maps as the hint asks for.",
                    _ => "This job never cuts a file, so each has one map.",
                }
                .to_owned(),
            ];
        };
        let (name, cap) = match rules.api {
            Api::Old => ("goal", rules.goal(self.total).to_string()),
            Api::New => (
                "max",
                rules
                    .max
                    .as_ref()
                    .map_or("none".to_owned(), |max| max.value.to_string()),
            ),
        };
        vec![
            format!("split size = max(min, min({name}, block))"),
            format!(
                "           = max({}, min({cap}, {}))",
                rules.min.value,
                self.block()
            ),
            format!(
                "           = {}: {} wins",
                exact(sizing.size),
                sizing.winner.name()
            ),
        ]
    }

    pub fn ingredients(&self) -> Vec<Ingredient> {
        let rules = &self.rules;
        let bytes = |name, value, origin: &str| Ingredient {
            name,
            value: Some(value),
            shown: size(value),
            origin: origin.to_owned(),
        };
        let number = |name, bound: &crate::mapreduce::split::Bound| Ingredient {
            shown: grouped(bound.value),
            ..bytes(name, bound.value, &bound.origin)
        };
        let no_max = || Ingredient {
            name: "max",
            value: None,
            shown: "none".into(),
            origin: "the default".into(),
        };
        let max = rules
            .max
            .as_ref()
            .map_or_else(no_max, |max| bytes("max", max.value, &max.origin));
        let block_origin = if self.block() == rules.block.value {
            &rules.block.origin
        } else {
            "the largest file's own, from the listing"
        };
        let (min, block) = (
            bytes("min", rules.min.value, &rules.min.origin),
            bytes("block", self.block(), block_origin),
        );
        let goal = format!(
            "all the bytes / hint = {} / {}",
            self.total,
            rules.hint.value.max(1)
        );
        match (rules.method, rules.api) {
            (Method::Files { .. }, Api::Old) => {
                vec![
                    min,
                    bytes("goal", rules.goal(self.total), &goal),
                    number("hint", &rules.hint),
                    block,
                ]
            }
            (Method::Files { .. }, Api::New) => vec![min, max, block],
            (Method::NLine, _) => vec![number("lines", &rules.lines_per_map)],
            (Method::Combine, _) => vec![max],
            (Method::Rows(_), _) => vec![number("hint", &rules.hint)],
            (Method::WholeFiles, _) => Vec::new(),
        }
    }

    pub fn why(&self, file: &InputFile) -> Why {
        self.rules.cut(file, self.total).why
    }

    /// The indexes of the files to draw: the largest, and one for each reason, in listing order.
    pub fn drawn_files(&self, all: bool) -> Vec<usize> {
        let files = &self.listing.files;
        let mut by_size: Vec<_> = (0..files.len()).collect();
        if all || files.len() <= DRAWN_FILES {
            return by_size;
        }
        by_size.sort_by_cached_key(|index| std::cmp::Reverse(files[*index].size));
        let mut drawn: Vec<(usize, Why)> = Vec::new();
        for (rank, index) in by_size.into_iter().enumerate() {
            let why = self.why(&files[index]);
            if rank < 2 || drawn.iter().all(|(_, known)| *known != why) {
                drawn.push((index, why));
            }
        }
        drawn.sort_by_key(|(index, _)| *index);
        drawn.into_iter().map(|(index, _)| index).collect()
    }

    pub fn file_views(&self, drawn: &[usize]) -> Vec<FileView> {
        let files: Vec<_> = drawn
            .iter()
            .map(|index| &self.listing.files[*index])
            .collect();
        let mut parts: HashMap<_, Vec<_>> = files
            .iter()
            .map(|file| (Arc::as_ptr(file), Vec::new()))
            .collect();
        for (map, split) in self.splits.iter().flatten().enumerate() {
            for part in &split.ranges {
                parts
                    .entry(Arc::as_ptr(&part.file))
                    .and_modify(|parts| parts.push((part.start, part.length, map)));
            }
        }
        files
            .into_iter()
            .map(|file| self.file_view(file, parts.remove(&Arc::as_ptr(file)).unwrap_or_default()))
            .collect()
    }

    fn file_view(&self, file: &InputFile, mut parts: Vec<(u64, u64, usize)>) -> FileView {
        parts.sort_unstable();
        let (cut, block) = (
            self.rules.cut(file, self.total),
            self.rules.block_size(file),
        );
        let splits = match self.splits {
            Some(_) => Spans::new(parts.len() as u64, |n| {
                (parts[n as usize].0, format!("m{}", parts[n as usize].2))
            }),
            None => Spans::new(cut.count(), |n| (cut.start(n), String::new())),
        };
        let blocks = Spans::new(file.size.div_ceil(block), |n| (n * block, String::new()));
        let pieces = count(
            splits.count,
            if self.rules.method == Method::Combine {
                "piece"
            } else {
                "split"
            },
        );
        let reason = match cut.why {
            Why::Empty if self.rules.method == Method::NLine => {
                "It has no lines, so it gets no split.".to_owned()
            }
            Why::Empty => "It is empty, and still gets a split of length 0.".to_owned(),
            Why::Unsplittable if self.rules.method == Method::WholeFiles => {
                "This job reads each file whole.".to_owned()
            }
            Why::Unsplittable => {
                "Its codec cannot start in the middle, so one map reads all of it.".to_owned()
            }
            _ if !self.is_by_size() => String::new(),
            Why::Small => {
                "It is no larger than the split size, and no split spans files.".to_owned()
            }
            Why::Slop => format!(
                "The 1.1 slop keeps the tail: {} over is within 10% of {}.",
                size(cut.last - cut.size),
                size(cut.size)
            ),
            Why::Plain if cut.last == cut.size => {
                format!("It divides evenly into splits of {}.", size(cut.size))
            }
            Why::Plain => {
                format!(
                    "The last {} are over 10% of {}, so they get their own split.",
                    size(cut.last),
                    size(cut.size)
                )
            }
        };
        let heading = format!(
            "{}: {}, {}, {pieces}",
            show_path(&file.path),
            size(file.size),
            count(blocks.count, "block")
        );
        let [blocks, splits] = picture::draw(file.size, [&blocks, &splits]);
        FileView {
            heading,
            blocks,
            splits,
            reason,
        }
    }
}
