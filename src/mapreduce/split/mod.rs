//! Step 1: the input is cut into *splits*. A split is the input of one map task.
//!
//! A split holds no data. It only names a [`FileRange`]: a file, a start and a length. So splits
//! are planned from the files' sizes alone, and then all the maps can read at the same time.
//!
//! # An example
//!
//! A job reads two files, and its split size is 100 bytes.
//!
//! | File | Size | Its splits | Why |
//! | --- | --- | --- | --- |
//! | `a` | 250 | 0..100, 100..200, 200..250 | The file is cut after every 100 bytes. |
//! | `b` | 105 | 0..105 | A tail of up to a tenth stays with the split before it. |
//!
//! That makes four maps. They are numbered largest first, so that the slowest does not start last:
//! map 0 reads `b`, and map 3 reads the last 50 bytes of `a`.
//!
//! The cut at byte 100 probably falls in the middle of a line. The next step,
//! [`read`](super::read), mends that: a map finishes the line that crosses its end, and the next
//! map skips the rest of that line.
//!
//! # Reading order
//!
//! 1. `range.rs` says what a split is.
//! 2. `files.rs` has the usual way to cut files, with the formula for the split size.
//! 3. `nline.rs` cuts after every so many lines, and `combine.rs` packs small files together.
//! 4. `hosts.rs` chooses where a cluster would like to run each map.
//! 5. `rules.rs`, `settings.rs` and `ignored.rs` read the numbers from the job's settings.
//!
//! The functions return their reasons too, so `mr splits` explains the very code that plans a run.

mod combine;
mod files;
pub mod hosts;
mod ignored;
mod nline;
mod range;
mod rules;
mod settings;

use std::cmp::Reverse;
use std::sync::Arc;

pub use files::{Cut, Sizing, Why};
pub use range::{FileRange, MAX_SPLITS, OwnSplit, Split, input_files};
pub use rules::{Api, Bound, Method, Model, SplitRules};

use crate::base::error::Result;
use crate::hadoop::storage::{InputFile, Listing};
use range::check_count;

impl SplitRules {
    /// Cuts the listed files into splits, in listing order.
    pub fn splits(&self, listing: &Listing) -> Result<Vec<Split>> {
        match self.method {
            Method::Files { .. } | Method::WholeFiles => files::splits(self, listing),
            Method::NLine => nline::splits(self, listing),
            Method::Combine => combine::splits(self, listing),
            Method::Rows(rows) => share_rows(rows, self.hint.value.max(1)),
        }
    }

    /// Puts splits in the order of their maps: the largest first, and equals in listing order.
    pub fn sort(&self, splits: &mut [Split]) {
        for (place, split) in splits.iter_mut().enumerate() {
            split.listed = place;
        }
        // Rows keep their order, because Hadoop gives such splits no length.
        if !matches!(self.method, Method::Rows(_)) {
            splits.sort_by_cached_key(|split| Reverse(split.length()));
        }
    }

    /// Counts the splits. It does not make them where arithmetic can tell.
    pub fn count(&self, listing: &Listing) -> Result<u64> {
        if !matches!(self.method, Method::Files { .. }) {
            return Ok(self.splits(listing)?.len() as u64);
        }
        let total = listing.bytes();
        let mut count: u64 = 0;
        for file in &listing.files {
            count = count.saturating_add(self.cut(file, total).count());
        }
        Ok(count)
    }
}

/// Shares numbered rows evenly among the maps of a job that makes up its own input.
fn share_rows(rows: u64, maps: u64) -> Result<Vec<Split>> {
    check_count(maps)?;
    let nameless_file = Arc::new(InputFile::sized("", rows));
    let first_row = |map: u64| (rows as f64 * map as f64 / maps as f64).ceil() as u64;
    let mut splits = Vec::new();
    for map in 0..maps {
        let start = first_row(map);
        let range = FileRange::new(&nameless_file, start, first_row(map + 1) - start);
        splits.push(Split::new(vec![range], Vec::new()));
    }
    Ok(splits)
}
