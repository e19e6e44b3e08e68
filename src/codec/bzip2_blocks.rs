//! Reads bzip2 from any offset, and on every core.
//!
//! Blocks begin with a 48-bit mark at any *bit* offset. Each one found is wrapped as a stream of its own and
//! decoded by the library. A block belongs to the split that holds its mark's first bit, and the file's first block
//! to the split at 0.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use crate::parallel::Pipeline;
use crate::record::wire::damaged;
use crate::units::{KIB, MIB};

const BLOCK_MARK: u64 = 0x3141_5926_5359;
const END_MARK: u64 = 0x1772_4538_5090;
const MARK_BITS: u64 = 48;
const FIRST_MARK_BYTE: u64 = 4;

/// No block of 900,000 bytes compresses to more than this.
const MOST_BLOCK_BYTES: usize = 4 * MIB;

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

/// Up to 56 bits from a bit offset, padded with zeros.
fn bits_at(bytes: &[u8], bit: u64, count: u64) -> u64 {
    let word = crate::sys::padded_prefix(bytes.get(bit as usize / 8..).unwrap_or_default()) as u64;
    word.swap_bytes() << (bit % 8) >> (64 - count)
}

/// The bits from one block mark to the next mark.
#[derive(Clone)]
struct Segment {
    /// Bit offsets in the file.
    bits: Range<u64>,
    /// From the byte that holds the first bit.
    bytes: Arc<[u8]>,
}

impl Segment {
    fn joined(&self, next: &Self) -> Self {
        let kept = (next.bits.start / 8 - self.bits.start / 8) as usize;
        let bytes = self.bytes.iter().take(kept).chain(next.bytes.iter()).copied().collect();
        Self { bits: self.bits.start..next.bits.end, bytes }
    }

    fn decode(&self) -> io::Result<Vec<u8>> {
        let (skip, length) = (self.bits.start % 8, self.bits.end - self.bits.start);
        let mut stream = b"BZh9".to_vec();
        stream.extend((0..length / 8).map(|index| bits_at(&self.bytes, skip + 8 * index, 8) as u8));
        // The spare bits, the end mark, and the stream's checksum, which for one block is the block's.
        let spare = length % 8;
        let spare_bits = bits_at(&self.bytes, skip + length - spare, 8) >> (8 - spare);
        let checksum = bits_at(&self.bytes, skip + MARK_BITS, 32);
        let tail = u128::from(spare_bits) << 80 | u128::from(END_MARK) << 32 | u128::from(checksum);
        stream.extend_from_slice(&(tail << (48 - spare)).to_be_bytes()[..(80 + spare).div_ceil(8) as usize]);
        let mut decoded = Vec::with_capacity(MIB);
        bzip2::bufread::BzDecoder::new(&stream[..]).read_to_end(&mut decoded)?;
        Ok(decoded)
    }
}

/// Finds the segments, and checks what lies between streams.
struct Scanner<R> {
    source: R,
    window: Vec<u8>,
    /// The file offset of the window's first byte.
    base: u64,
    ended: bool,
    /// The bit offset of the next mark, once the first has been sought.
    next: Option<Option<u64>>,
    /// The running checksum of the stream, if it was read from its start.
    checksum: Option<u32>,
}

impl<R: Read> Scanner<R> {
    fn end(&self) -> u64 {
        self.base + self.window.len() as u64
    }

    /// Whether the file reaches `end`.
    fn reach(&mut self, end: u64) -> io::Result<bool> {
        while self.end() < end && !self.ended {
            self.ended = self.source.by_ref().take(128 * KIB as u64).read_to_end(&mut self.window)? == 0;
        }
        Ok(self.end() >= end)
    }

    fn bits(&self, bit: u64, count: u64) -> u64 {
        bits_at(&self.window, bit - 8 * self.base, count)
    }

    fn find_mark(&mut self, from: u64) -> io::Result<Option<u64>> {
        for byte in from / 8.. {
            if byte + 7 > self.end() && !self.reach(byte + 7)? && byte + 6 > self.end() {
                break;
            }
            let index = (byte - self.base) as usize;
            if index > MOST_BLOCK_BYTES {
                return Err(damaged(format!("no bzip2 block starts in the 4 MiB before byte {byte}")));
            }
            if THIRD_BYTES[usize::from(self.window[index + 2])] {
                let is_mark = |bit: &u64| matches!(self.bits(*bit, MARK_BITS), BLOCK_MARK | END_MARK);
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
        let mark = 8 * (byte + FIRST_MARK_BYTE);
        let whole = self.reach(byte + 10)?;
        let header = (self.bits(8 * byte, 32) as u32).to_be_bytes();
        match (header, self.bits(mark, MARK_BITS)) {
            ([b'B', b'Z', b'h', b'1'..=b'9'], BLOCK_MARK | END_MARK) => self.checksum = Some(0),
            ([b'B', b'Z', ..], _) if !whole => return Err(io::ErrorKind::UnexpectedEof.into()),
            _ => return Err(damaged(format!("no bzip2 header at byte {byte}"))),
        }
        Ok(Some(mark))
    }

    fn next_segment(&mut self) -> io::Result<Option<Segment>> {
        let mut mark = match self.next {
            Some(next) => next,
            None if self.base == 0 => self.start_stream(0)?,
            None => self.find_mark(8 * self.base.max(FIRST_MARK_BYTE + 1))?,
        };
        while let Some(start) = mark {
            self.window.drain(..(start / 8 - self.base) as usize);
            self.base = start / 8;
            let after_checksum = (start + MARK_BITS + 32).div_ceil(8);
            if !self.reach(after_checksum)? {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            let stored = self.bits(start + MARK_BITS, 32) as u32;
            if self.bits(start, MARK_BITS) == BLOCK_MARK {
                let end = self.find_mark(start + MARK_BITS)?.ok_or(io::ErrorKind::UnexpectedEof)?;
                self.checksum = self.checksum.map(|sum| sum.rotate_left(1) ^ stored);
                self.next = Some(Some(end));
                let bytes = self.window[..(end.div_ceil(8) - self.base) as usize].into();
                return Ok(Some(Segment { bits: start..end, bytes }));
            }
            if self.checksum.is_some_and(|sum| sum != stored) {
                return Err(damaged(format!("the stream that ends at byte {after_checksum} has a wrong checksum")));
            }
            mark = self.start_stream(after_checksum)?;
        }
        self.next = Some(None);
        Ok(None)
    }
}

/// The decoded bytes from a split's first block to the end of the file.
pub struct BlockStream<R> {
    scanner: Scanner<R>,
    /// Marks that start before this byte are the split's own.
    owned_end: u64,
    segments: VecDeque<Segment>,
    decoding: Pipeline<Vec<u8>>,
    block: io::Cursor<Vec<u8>>,
    decoded: u64,
    owned_length: Option<u64>,
}

impl<R: Read> BlockStream<R> {
    /// `source` stands at the start of `split`.
    pub fn new(source: R, split: Range<u64>, threads: usize) -> Self {
        Self {
            scanner: Scanner {
                source,
                window: Vec::new(),
                base: split.start,
                ended: false,
                next: None,
                checksum: None,
            },
            owned_end: if split.start == 0 { split.end.max(FIRST_MARK_BYTE + 1) } else { split.end },
            segments: VecDeque::new(),
            decoding: Pipeline::new(threads),
            block: io::Cursor::default(),
            decoded: 0,
            owned_length: None,
        }
    }

    /// The decoded length of the split's own blocks, known once reading has gone past them.
    pub fn owned_length(&self) -> Option<u64> {
        self.owned_length
    }

    fn is_foreign(&self, segment: &Segment) -> bool {
        segment.bits.start / 8 >= self.owned_end
    }

    /// Decodes ahead through the split's own blocks, but past them only on demand.
    fn take_segment(&mut self) -> io::Result<Option<(Segment, io::Result<Vec<u8>>)>> {
        while !self.decoding.is_full() && self.segments.back().is_none_or(|last| !self.is_foreign(last)) {
            let Some(segment) = self.scanner.next_segment()? else { break };
            self.segments.push_back(segment.clone());
            self.decoding.push(move || segment.decode());
        }
        Ok(self.segments.pop_front().zip(self.decoding.pop()))
    }

    fn next_block(&mut self) -> io::Result<bool> {
        let Some((segment, decoded)) = self.take_segment()? else { return Ok(false) };
        if self.is_foreign(&segment) {
            self.owned_length.get_or_insert(self.decoded);
        }
        let corrupt = || damaged(format!("the block at byte {} is corrupt", segment.bits.start / 8));
        let block = match decoded {
            Ok(block) => block,
            Err(_) => {
                // Once in 30,000 GB, a block's own bits look like a mark and cut it in two.
                self.scanner.checksum = None;
                let (rest, _) = self.take_segment().ok().flatten().ok_or_else(corrupt)?;
                (rest.bits.start == segment.bits.end)
                    .then(|| segment.joined(&rest).decode().ok())
                    .flatten()
                    .ok_or_else(corrupt)?
            }
        };
        self.decoded += block.len() as u64;
        self.block = io::Cursor::new(block);
        Ok(true)
    }
}

impl<R: Read> Read for BlockStream<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.block.position() == self.block.get_ref().len() as u64 && self.next_block()? {}
        self.block.read(out)
    }
}
