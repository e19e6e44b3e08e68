//! Finds the blocks of a bzip2 file, from any offset, without decoding them.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use super::bzip2_bits::{
    BLOCK_MARK, CHECKSUM_BITS, END_MARK, HEADER_BYTES, MARK_BITS, add_checksum, bits_at,
};
use crate::base::units::{KIB, MIB};
use crate::hadoop::record::wire::damaged;

/// No block of 900,000 bytes compresses to more than this.
const MAX_BLOCK_BYTES: usize = 4 * MIB;

/// The values that a mark's third byte can have, under its eight shifts.
const THIRD_BYTES: [bool; 256] = {
    let mut possible = [false; 256];
    let mut shift = 0;
    while shift < 8 {
        possible[(BLOCK_MARK >> (24 + shift)) as u8 as usize] = true;
        possible[(END_MARK >> (24 + shift)) as u8 as usize] = true;
        shift += 1;
    }
    possible
};

/// The bits from one block mark to the next mark.
#[derive(Clone)]
pub struct Bzip2Span {
    /// Bit offsets in the file.
    pub bits: Range<u64>,
    /// From the byte that holds the first bit.
    pub bytes: Arc<[u8]>,
}

impl Bzip2Span {
    /// The file offset of the byte that holds the first bit.
    pub fn first_byte(&self) -> u64 {
        self.bits.start / 8
    }

    pub fn joined(&self, next: &Self) -> Self {
        let kept = (next.first_byte() - self.first_byte()) as usize;
        let bytes = self
            .bytes
            .iter()
            .take(kept)
            .chain(next.bytes.iter())
            .copied()
            .collect();
        Self {
            bits: self.bits.start..next.bits.end,
            bytes,
        }
    }
}

/// How far a scanner has come.
enum ScanProgress {
    NotStarted,
    /// The bit offset of the next mark.
    AtMark(u64),
    Finished,
}

/// Finds the spans, and checks what lies between streams.
pub struct Scanner<R> {
    source: R,
    window: Vec<u8>,
    /// The file offset of the window's first byte.
    base: u64,
    ended: bool,
    progress: ScanProgress,
    /// The running checksum of the stream, if it was read from its start.
    checksum: Option<u32>,
}

impl<R: Read> Scanner<R> {
    /// `source` stands at the file offset `start`.
    pub fn new(source: R, start: u64) -> Self {
        Self {
            source,
            window: Vec::new(),
            base: start,
            ended: false,
            progress: ScanProgress::NotStarted,
            checksum: None,
        }
    }

    /// For when a span turns out to be no block, and so has spoilt the running checksum.
    pub fn forget_checksum(&mut self) {
        self.checksum = None;
    }

    pub fn next_span(&mut self) -> io::Result<Option<Bzip2Span>> {
        let mut mark = match self.progress {
            ScanProgress::NotStarted if self.base == 0 => self.start_stream(0)?,
            ScanProgress::NotStarted => self.find_mark(8 * self.base.max(HEADER_BYTES + 1))?,
            ScanProgress::AtMark(bit) => Some(bit),
            ScanProgress::Finished => None,
        };
        while let Some(start) = mark {
            self.window.drain(..(start / 8 - self.base) as usize);
            self.base = start / 8;
            let after_checksum = (start + MARK_BITS + CHECKSUM_BITS).div_ceil(8);
            if !self.reach(after_checksum)? {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            let stored = self.bits(start + MARK_BITS, CHECKSUM_BITS) as u32;
            if self.bits(start, MARK_BITS) == BLOCK_MARK {
                let end = self
                    .find_mark(start + MARK_BITS)?
                    .ok_or(io::ErrorKind::UnexpectedEof)?;
                self.checksum = self.checksum.map(|sum| add_checksum(sum, stored));
                self.progress = ScanProgress::AtMark(end);
                let bytes = self.window[..(end.div_ceil(8) - self.base) as usize].into();
                return Ok(Some(Bzip2Span {
                    bits: start..end,
                    bytes,
                }));
            }
            if self.checksum.is_some_and(|sum| sum != stored) {
                return Err(damaged(format!(
                    "the stream that ends at byte {after_checksum} has a wrong checksum"
                )));
            }
            mark = self.start_stream(after_checksum)?;
        }
        self.progress = ScanProgress::Finished;
        Ok(None)
    }

    fn end(&self) -> u64 {
        self.base + self.window.len() as u64
    }

    /// Whether the file reaches `end`.
    fn reach(&mut self, end: u64) -> io::Result<bool> {
        while self.end() < end && !self.ended {
            self.ended = self
                .source
                .by_ref()
                .take(128 * KIB as u64)
                .read_to_end(&mut self.window)?
                == 0;
        }
        Ok(self.end() >= end)
    }

    fn bits(&self, bit: u64, count: u64) -> u64 {
        bits_at(&self.window, bit - 8 * self.base, count)
    }

    fn find_mark(&mut self, from: u64) -> io::Result<Option<u64>> {
        for byte in from / 8.. {
            // A mark spans seven bytes, or six if it is aligned.
            if byte + 7 > self.end() && !self.reach(byte + 7)? && byte + 6 > self.end() {
                break;
            }
            let index = (byte - self.base) as usize;
            if index > MAX_BLOCK_BYTES {
                return Err(damaged(format!(
                    "no bzip2 block starts in the 4 MiB before byte {byte}"
                )));
            }
            if THIRD_BYTES[usize::from(self.window[index + 2])] {
                let is_mark =
                    |bit: &u64| matches!(self.bits(*bit, MARK_BITS), BLOCK_MARK | END_MARK);
                if let Some(bit) = (from.max(8 * byte)..8 * byte + 8).find(is_mark) {
                    return Ok(Some(bit));
                }
            }
        }
        Ok(None)
    }

    /// The first mark of the stream that starts at `byte`; `None` at the end of the file.
    fn start_stream(&mut self, byte: u64) -> io::Result<Option<u64>> {
        if !self.reach(byte + 1)? {
            return Ok(None);
        }
        let mark = 8 * (byte + HEADER_BYTES);
        let is_whole = self.reach((mark + MARK_BITS) / 8)?;
        let header = (self.bits(8 * byte, 32) as u32).to_be_bytes();
        let has_mark = matches!(self.bits(mark, MARK_BITS), BLOCK_MARK | END_MARK);
        match header {
            [b'B', b'Z', b'h', b'1'..=b'9'] if has_mark => self.checksum = Some(0),
            [b'B', b'Z', ..] if !is_whole => return Err(io::ErrorKind::UnexpectedEof.into()),
            _ => return Err(damaged(format!("no bzip2 header at byte {byte}"))),
        }
        Ok(Some(mark))
    }
}
