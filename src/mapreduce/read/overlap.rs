//! Finds where a split may start when the delimiter overlaps itself.
//!
//! In `;;;;;`, which pairs are the delimiter `;;` depends on where the semicolons began. An offset
//! is *clear* if no delimiter that one pass over the file finds lies across it. A search from a
//! clear offset finds what that pass finds.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use memchr::memmem;
use parking_lot::Mutex;

use crate::base::units::KIB;

/// How far a split looks back for the start of a row of delimiters.
const MAX_LOOK_BACK: u64 = 4 * KIB as u64;

/// A pass through a longer row notes a clear offset this often.
const STEP_BYTES: u64 = 256 * KIB as u64;

/// The clear offsets that readers have found in each file. Sharing them keeps the work on a long
/// row of delimiters linear.
#[derive(Default)]
pub struct ClearOffsets {
    by_file: Mutex<HashMap<PathBuf, BTreeSet<u64>>>,
}

impl ClearOffsets {
    /// The first clear offset from `start` on.
    pub fn next(
        &self,
        path: &Path,
        file: &mut (impl Read + Seek),
        delimiter: &[u8],
        start: u64,
    ) -> io::Result<u64> {
        let mut clear = match clear_just_before(file, delimiter, start)? {
            Some(clear) => clear,
            None => self.last_known(path, start),
        };
        while clear < start {
            let border = start.min(clear + STEP_BYTES);
            let window = read_range(file, clear, border + delimiter.len() as u64 - 1)?;
            let last_end = memmem::find_iter(&window, delimiter)
                .last()
                .map_or(0, |at| at + delimiter.len());
            clear = border.max(clear + last_end as u64);
            self.by_file
                .lock()
                .entry(path.to_owned())
                .or_default()
                .insert(clear);
        }
        Ok(clear)
    }

    fn last_known(&self, path: &Path, start: u64) -> u64 {
        let files = self.by_file.lock();
        let known = files
            .get(path)
            .and_then(|offsets| offsets.range(..=start).next_back());
        known.copied().unwrap_or(0)
    }
}

/// A nearby offset, at or before `start`, that no occurrence of the delimiter lies across.
fn clear_just_before(
    file: &mut (impl Read + Seek),
    delimiter: &[u8],
    start: u64,
) -> io::Result<Option<u64>> {
    let reach = delimiter.len() - 1;
    let from = start.saturating_sub(MAX_LOOK_BACK);
    let window = read_range(file, from, start + reach as u64)?;
    let mut candidate = window.len().min((start - from) as usize);
    while candidate >= reach {
        let across =
            (candidate - reach..candidate).find(|begin| window[*begin..].starts_with(delimiter));
        match across {
            Some(begin) => candidate = begin,
            None => return Ok(Some(from + candidate as u64)),
        }
    }
    Ok(None)
}

fn read_range(file: &mut (impl Read + Seek), start: u64, end: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity((end - start) as usize);
    file.seek(SeekFrom::Start(start))?;
    file.take(end - start).read_to_end(&mut bytes)?;
    Ok(bytes)
}
