//! The two outputs, in pieces that workers can read independently and more than once.

use std::fs::File;
use std::io;
use std::ops::{Index, IndexMut, Range};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use serde::Serialize;

use super::lines::BlockCutter;
use crate::base::error::{At, Result};
use crate::base::memory::Resources;
use crate::base::parallel::Claims;
use crate::base::units::{KIB, MIB};
use crate::hadoop::storage::InputFile;
use crate::mapreduce::read;

const PIECE_BYTES: u64 = 4 * MIB as u64;
/// So much stays in the processor's cache while its lines are hashed.
const READ_BYTES: usize = 64 * KIB;
/// A worker with less memory than this would spend it all on buffers.
const MIN_WORKER_BYTES: usize = 2 * MIB;

/// One of the two outputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    First,
    Second,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::First, Self::Second];
}

/// Something that each of the two outputs has.
#[derive(Clone, Copy, Default, Serialize)]
pub struct PerSide<T> {
    #[serde(rename = "a")]
    pub first: T,
    #[serde(rename = "b")]
    pub second: T,
}

impl<T> Index<Side> for PerSide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::First => &self.first,
            Side::Second => &self.second,
        }
    }
}

impl<T> IndexMut<Side> for PerSide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::First => &mut self.first,
            Side::Second => &mut self.second,
        }
    }
}

/// Whole lines of one file.
struct OutputPiece {
    side: Side,
    file: Arc<InputFile>,
    /// `None` for a file that has to be decoded from its start to its end.
    range: Option<Range<u64>>,
}

/// All the pieces of both outputs.
pub struct Outputs {
    pieces: Vec<OutputPiece>,
    /// The size of the files as they are stored.
    pub bytes: PerSide<u64>,
    pub workers: usize,
    /// The working memory of each worker.
    pub room: usize,
    decoding_threads: usize,
}

impl Outputs {
    pub fn plan(files: &PerSide<Vec<Arc<InputFile>>>, resources: &Resources) -> Result<Self> {
        let mut pieces = Vec::new();
        let mut bytes = PerSide::default();
        for side in Side::BOTH {
            for file in &files[side] {
                bytes[side] += file.size;
                for range in cut(file).at("read", &file.path)? {
                    let file = Arc::clone(file);
                    pieces.push(OutputPiece { side, file, range });
                }
            }
        }
        // Whole files take longest, so they start first.
        pieces.sort_by_key(|piece| piece.range.is_some());
        let affordable = resources.memory / MIN_WORKER_BYTES;
        let workers = resources.threads.min(affordable).min(pieces.len()).max(1);
        Ok(Self {
            pieces,
            bytes,
            workers,
            room: resources.room(workers),
            decoding_threads: (read::decoding_threads(resources) / workers).max(1),
        })
    }

    pub fn piece_count(&self) -> usize {
        self.pieces.len()
    }

    /// Claims pieces until none is left, and hands them to `each` in blocks of whole lines.
    pub fn read(
        &self,
        claims: &Claims,
        mut each: impl FnMut(Side, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut buffer = vec![0; READ_BYTES];
        for index in claims {
            let piece = &self.pieces[index];
            let file = &piece.file;
            let starts_file = piece.range.as_ref().is_none_or(|range| range.start == 0);
            let mut cutter = BlockCutter::new(file, starts_file, |block| each(piece.side, block));
            match &piece.range {
                Some(range) => read_range(file, range, &mut buffer, |bytes| cutter.push(bytes))?,
                None => read::print_file(file, self.decoding_threads, |bytes| cutter.push(bytes))?,
            }
            cutter.finish()?;
        }
        Ok(())
    }
}

/// The ranges of a file's pieces.
fn cut(file: &InputFile) -> io::Result<Vec<Option<Range<u64>>>> {
    if !read::is_plain_text(file)? {
        return Ok(vec![None]);
    }
    let handle = File::open(&file.path)?;
    let mut ranges = Vec::new();
    let mut start = 0;
    while start < file.size {
        let end = next_line_start(&handle, start + PIECE_BYTES, file.size)?;
        ranges.push(Some(start..end));
        start = end;
    }
    Ok(ranges)
}

/// The place after the first line feed from `offset` on, or else the end of the file.
fn next_line_start(handle: &File, mut offset: u64, size: u64) -> io::Result<u64> {
    let mut buffer = [0; 4 * KIB];
    while offset < size {
        let length = (size - offset).min(buffer.len() as u64) as usize;
        handle.read_exact_at(&mut buffer[..length], offset)?;
        if let Some(found) = memchr::memchr(b'\n', &buffer[..length]) {
            return Ok(offset + found as u64 + 1);
        }
        offset += length as u64;
    }
    Ok(size)
}

fn read_range(
    file: &InputFile,
    range: &Range<u64>,
    buffer: &mut [u8],
    mut each: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let handle = File::open(&file.path).at("read", &file.path)?;
    for offset in range.clone().step_by(buffer.len()) {
        let length = (range.end - offset).min(buffer.len() as u64) as usize;
        let bytes = &mut buffer[..length];
        handle.read_exact_at(bytes, offset).at("read", &file.path)?;
        each(bytes)?;
    }
    // Every pass must see the same lines.
    file.check_unchanged(&handle.metadata().at("read", &file.path)?)
}
