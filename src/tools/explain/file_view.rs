//! Chooses the files to draw, and gives each a heading, a picture and the reason for its cuts.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use super::explanation::Explanation;
use super::picture::{self, PictureRow, Spans};
use crate::base::text::show_path;
use crate::base::units::{count, size};
use crate::hadoop::storage::InputFile;
use crate::mapreduce::split::{Method, Why};

/// Of more files than this, only some are drawn.
const MAX_DRAWN_FILES: usize = 6;
/// This many of the largest files are always drawn.
const LARGEST_FILES: usize = 2;

/// One file's picture, and the reason for its cuts.
pub struct FileView {
    pub heading: String,
    pub blocks: PictureRow,
    pub splits: PictureRow,
    pub reason: String,
    /// Its splits from left to right, unless the maps are too many to number.
    pub ranges: Vec<NumberedRange>,
}

/// A range of a file, and the map that reads it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct NumberedRange {
    pub start: u64,
    pub length: u64,
    pub map: usize,
    /// Whether the line at `start` belongs to the range before.
    pub follows: bool,
}

/// The indexes of the files to draw: the largest, and one for each reason, in listing order.
pub fn drawn_files(explanation: &Explanation, all: bool) -> Vec<usize> {
    let files = &explanation.listing.files;
    let mut indexes: Vec<_> = (0..files.len()).collect();
    if all || files.len() <= MAX_DRAWN_FILES {
        return indexes;
    }
    indexes.sort_by_cached_key(|index| Reverse(files[*index].size));
    let mut drawn = Vec::new();
    let mut reasons = Vec::new();
    for index in indexes {
        let why = explanation.why(&files[index]);
        if drawn.len() < LARGEST_FILES || !reasons.contains(&why) {
            drawn.push(index);
            reasons.push(why);
        }
    }
    drawn.sort_unstable();
    drawn
}

pub fn file_views(explanation: &Explanation, drawn: &[usize]) -> Vec<FileView> {
    let files = &explanation.listing.files;
    // Files are told apart by address, because a path can be listed twice.
    let mut ranges_of = HashMap::new();
    for &index in drawn {
        ranges_of.insert(Arc::as_ptr(&files[index]), Vec::new());
    }
    for (map, split) in explanation.splits.iter().flatten().enumerate() {
        for range in &split.ranges {
            if let Some(ranges) = ranges_of.get_mut(&Arc::as_ptr(&range.file)) {
                ranges.push(NumberedRange {
                    start: range.start,
                    length: range.length,
                    map,
                    follows: range.follows,
                });
            }
        }
    }
    let mut views = Vec::new();
    for &index in drawn {
        let file = &files[index];
        let mut ranges = ranges_of.remove(&Arc::as_ptr(file)).unwrap_or_default();
        ranges.sort_unstable();
        views.push(file_view(explanation, file, &ranges));
    }
    views
}

fn file_view(explanation: &Explanation, file: &InputFile, ranges: &[NumberedRange]) -> FileView {
    let cut = explanation.cut(file);
    let start_of = |index: u64| ranges[index as usize].start;
    let label_of = |index: u64| format!("m{}", ranges[index as usize].map);
    let splits = match explanation.splits {
        Some(_) => Spans::labelled(ranges.len() as u64, start_of, label_of),
        None => Spans::new(cut.count(), |index| cut.start(index)),
    };
    let block = explanation.rules.block_size(file);
    let blocks = Spans::new(file.size.div_ceil(block), |index| index * block);
    let noun = match explanation.rules.method {
        Method::Combine => "piece",
        _ => "split",
    };
    let heading = format!(
        "{}: {}, {}, {}",
        show_path(&file.path),
        size(file.size),
        count(blocks.count, "block"),
        count(splits.count, noun)
    );
    let panes = picture::panes(file.size, &splits);
    FileView {
        heading,
        blocks: picture::draw(&blocks, file.size, &panes),
        splits: picture::draw(&splits, file.size, &panes),
        reason: reason(explanation, file),
        ranges: ranges.to_vec(),
    }
}

fn reason(explanation: &Explanation, file: &InputFile) -> String {
    let method = explanation.rules.method;
    let cut = explanation.cut(file);
    let split_size = size(cut.size);
    match cut.why {
        Why::Empty if method == Method::NLine => "It has no lines, so it gets no split.".into(),
        Why::Empty => "It is empty, and still gets a split of length 0.".into(),
        Why::Unsplittable if method == Method::WholeFiles => {
            "This job reads each file whole.".into()
        }
        Why::Unsplittable => {
            "Its codec cannot start in the middle, so one map reads all of it.".into()
        }
        _ if !explanation.is_by_size() => String::new(),
        Why::Small => "It is no larger than the split size, and no split spans files.".into(),
        Why::Slop => {
            let over = size(cut.last - cut.size);
            format!("The 1.1 slop keeps the tail: {over} over is within 10% of {split_size}.")
        }
        Why::Plain if cut.last == cut.size => {
            format!("It divides evenly into splits of {split_size}.")
        }
        Why::Plain => {
            let last = size(cut.last);
            format!("The last {last} are over 10% of {split_size}, so they get their own split.")
        }
    }
}
