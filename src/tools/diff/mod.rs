//! `mr diff`: compares two outputs as multisets of lines, with a tolerance for decimals.
//!
//! Sorting both outputs would do, but most lines can be proved to have a partner without it:
//!
//! ```text
//! lines ─ hash ─▶ a sum for each bucket ─▶ all sums agree: the outputs are equal
//!                        │ some do not
//! lines of those buckets ─ sort ─▶ pair off ─▶ lines without a partner ─ sort by key ─▶ summary
//! ```
//!
//! Read the files in this order:
//!
//! 1. `input` reads both outputs in pieces, and `lines` cuts the pieces into lines.
//! 2. `decimals` finds a line's decimals. The rest of the line is its *shape*, and only lines of
//!    one shape can be partners. `tolerance` says when two decimals are equal.
//! 3. `digest` makes the sums.
//! 4. `sorting` puts the lines that are still in doubt through the shuffle, which keeps to the
//!    memory budget.
//! 5. `pairing` finds their partners. For lines with several decimals it needs `matching`.
//! 6. `summary` groups what is left by key.

mod decimals;
mod digest;
mod input;
mod lines;
mod matching;
mod pairing;
mod sorting;
mod summary;
mod tolerance;

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use self::decimals::LineParser;
use self::digest::{Digest, LineHasher};
use self::input::Outputs;
pub use self::input::{PerSide, Side};
pub(crate) use self::matching::{NumberRows, find_partners};
use self::pairing::Pairer;
use self::sorting::{SideCursor, SortedLine};
pub use self::summary::{DiffSummary, KeyChange, KeyDifference};
pub use self::tolerance::{Closeness, Tolerance, rank};
use crate::base::error::Result;
use crate::base::memory::Resources;
use crate::base::parallel;
use crate::hadoop::storage::InputFile;
use crate::mapreduce::shuffle::{Collector, Shuffle, SortedRuns};

/// What to compare, and with what means.
pub struct DiffRequest<'a> {
    pub files: PerSide<Vec<Arc<InputFile>>>,
    pub tolerance: Tolerance,
    /// How many of the keys that differ are kept, to be shown.
    pub shown_keys: usize,
    pub resources: &'a Resources,
    /// The folder for spills.
    pub scratch: PathBuf,
}

pub fn diff(request: &DiffRequest) -> Result<DiffSummary> {
    let outputs = Outputs::plan(&request.files, request.resources)?;
    let hasher = LineHasher::default();

    // Outputs of one size are most likely the same to the byte, which is quicker to prove.
    if outputs.bytes.first == outputs.bytes.second {
        let exact = Digest::of_bytes(&outputs, &hasher)?;
        if exact.is_balanced() {
            return Ok(DiffSummary::of_equal(exact.lines));
        }
    }
    let digest = Digest::of_values(&outputs, &hasher, request.tolerance)?;
    if digest.is_balanced() {
        return Ok(DiffSummary::of_equal(digest.lines));
    }

    let by_shape = sorting::shuffle_by_shape(request.resources, &request.scratch, outputs.workers);
    let by_key = sorting::single_partition(&by_shape);
    let in_doubt = collect_in_doubt(&outputs, &hasher, &digest, request.tolerance, &by_shape)?;
    let unpaired = find_unpaired(in_doubt, request.tolerance, &by_key, outputs.workers)?;
    let mut summary = summary::summarise(&unpaired, request.shown_keys, outputs.workers)?;
    summary.lines = digest.lines;
    Ok(summary)
}

/// Sorts the lines of the buckets whose sums do not agree.
fn collect_in_doubt<'a>(
    outputs: &Outputs,
    hasher: &LineHasher,
    digest: &Digest,
    tolerance: Tolerance,
    shuffle: &'a Shuffle,
) -> Result<SortedRuns<'a>> {
    let runs = Mutex::new(Vec::new());
    parallel::run_workers(outputs.workers, outputs.piece_count(), |claims| {
        let mut parser = LineParser::new(tolerance);
        let mut collector = Collector::new(shuffle);
        let mut record = SortedLine::default();
        outputs.read(claims, |side, block| {
            parser.for_each_line(block, |line| {
                let shape = hasher.hash(line.shape);
                if digest.is_in_doubt(shape) {
                    record.set(shape, line.text, line.decimals);
                    record.push_to(&mut collector, side, 0)?;
                }
                Ok(())
            })
        })?;
        let own_runs = collector.take_runs()?;
        runs.lock().extend(own_runs);
        Ok(())
    })?;
    SortedRuns::new(shuffle, runs.into_inner(), outputs.workers)
}

/// Pairs off the lines in doubt, and sorts those that are left by their keys.
fn find_unpaired<'a>(
    in_doubt: SortedRuns,
    tolerance: Tolerance,
    by_key: &'a Shuffle,
    workers: usize,
) -> Result<SortedRuns<'a>> {
    let runs = Mutex::new(Vec::new());
    parallel::run_workers(workers, sorting::share_count(in_doubt.shuffle), |claims| {
        let mut pairer = Pairer::new(tolerance, by_key);
        for share in claims {
            pairer.pair_all(SideCursor::both(&in_doubt, share)?)?;
        }
        let own_runs = pairer.unpaired.take_runs()?;
        runs.lock().extend(own_runs);
        Ok(())
    })?;
    drop(in_doubt);
    SortedRuns::new(by_key, runs.into_inner(), workers)
}
