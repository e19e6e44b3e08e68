//! The layout of a bzip2 stream, and the joining of blocks into one.
//!
//! A stream is a header of four bytes, blocks, an end mark and a checksum. A block starts with a
//! mark and its own checksum. Nothing after the header is aligned to a byte.

use std::io;

use crate::base::sys::padded_prefix;

pub const BLOCK_MARK: u64 = 0x3141_5926_5359;
pub const END_MARK: u64 = 0x1772_4538_5090;
pub const MARK_BITS: u64 = 48;
pub const CHECKSUM_BITS: u64 = 32;
pub const HEADER_BYTES: u64 = 4;

/// The 9 allows blocks of any size.
const HEADER: &[u8] = b"BZh9";

/// The most bits that one word holds at any shift.
const MAX_WORD_BITS: u64 = 56;

/// Up to 56 bits from a bit offset, padded with zeros.
pub fn bits_at(bytes: &[u8], bit: u64, count: u64) -> u64 {
    let word = padded_prefix(bytes.get(bit as usize / 8..).unwrap_or_default()) as u64;
    word.swap_bytes() << (bit % 8) >> (64 - count)
}

/// A stream's checksum after one more block.
pub fn add_checksum(stream: u32, block: u32) -> u32 {
    stream.rotate_left(1) ^ block
}

/// Builds one stream out of blocks that were compressed apart.
#[derive(Default)]
pub struct Joiner {
    /// Its lowest `spare_count` bits do not fill a byte yet.
    spare: u64,
    spare_count: u64,
    checksum: u32,
}

impl Joiner {
    pub fn start(out: &mut Vec<u8>) -> Self {
        out.extend_from_slice(HEADER);
        Self::default()
    }

    /// Adds the block that lies between two bit offsets of `bytes`.
    pub fn add_block(&mut self, bytes: &[u8], start: u64, end: u64, out: &mut Vec<u8>) {
        let block_checksum = bits_at(bytes, start + MARK_BITS, CHECKSUM_BITS) as u32;
        self.checksum = add_checksum(self.checksum, block_checksum);
        out.reserve(bytes.len());
        for bit in (start..end).step_by(MAX_WORD_BITS as usize) {
            let count = MAX_WORD_BITS.min(end - bit);
            self.put(bits_at(bytes, bit, count), count, out);
        }
    }

    /// Adds the block of a whole stream that has one block, or none.
    pub fn add_stream(&mut self, stream: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        let start = 8 * HEADER_BYTES;
        let latest_end = 8 * stream.len() as u64 - MARK_BITS - CHECKSUM_BITS;
        // Up to seven bits of padding follow the checksum.
        let found =
            (latest_end - 7..=latest_end).find(|bit| bits_at(stream, *bit, MARK_BITS) == END_MARK);
        let end = found.ok_or_else(|| io::Error::other("the compressor wrote no end mark"))?;
        if end > start {
            self.add_block(stream, start, end, out);
        }
        Ok(())
    }

    pub fn end(mut self, out: &mut Vec<u8>) {
        self.put(END_MARK, MARK_BITS, out);
        self.put(u64::from(self.checksum), CHECKSUM_BITS, out);
        // Fills the last byte, if one is begun.
        self.put(0, 7, out);
    }

    fn put(&mut self, bits: u64, count: u64, out: &mut Vec<u8>) {
        self.spare = self.spare << count | bits;
        self.spare_count += count;
        let at_top = self.spare << (64 - self.spare_count);
        out.extend_from_slice(&at_top.to_be_bytes()[..self.spare_count as usize / 8]);
        self.spare_count %= 8;
    }
}
