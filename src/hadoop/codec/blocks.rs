//! The framing that Hadoop puts around snappy and lz4 (`BlockCompressorStream`).
//!
//! A block is an i32 decoded length, then chunks until that much is decoded. A chunk is an i32
//! length and one raw snappy or lz4 block.

use std::io::{self, BufRead, Read};

use super::table::Codec;
use crate::base::units::{KIB, MIB};
use crate::hadoop::record::wire;
use crate::hadoop::record::wire::{DataInput, checked_length, damaged};

/// Even when it grows, a chunk of this much fits the 256 KiB buffer of Hadoop's reader.
const WRITTEN_CHUNK: usize = 128 * KIB;

/// The largest chunk read, packed or decoded. Hadoop writes 256 KiB unless its buffer size is
/// raised.
const MAX_CHUNK: usize = 64 * MIB;

pub fn encode(codec: Codec, data: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
    if data.is_empty() {
        out.extend([0; 4]);
    }
    for chunk in data.chunks(WRITTEN_CHUNK) {
        let packed = match codec {
            Codec::Snappy => snap::raw::Encoder::new().compress_vec(chunk)?,
            _ => lz4_flex::block::compress(chunk),
        };
        out.extend((chunk.len() as u32).to_be_bytes());
        wire::put_framed(out, &packed);
    }
    Ok(())
}

/// Decodes a stream of blocks, one chunk at a time.
pub struct BlockReader<R> {
    codec: Codec,
    source: R,
    packed: Vec<u8>,
    decoded: Vec<u8>,
    unread: std::ops::Range<usize>,
    left_in_block: usize,
}

impl<R: BufRead> BlockReader<R> {
    pub fn new(codec: Codec, source: R) -> Self {
        Self {
            codec,
            source,
            packed: Vec::new(),
            decoded: Vec::new(),
            unread: 0..0,
            left_in_block: 0,
        }
    }

    /// False at the end. An empty block is passed over, since Hadoop would drop whatever follows
    /// it.
    fn next_chunk(&mut self) -> io::Result<bool> {
        while self.left_in_block == 0 {
            if self.source.fill_buf()?.is_empty() {
                return Ok(false);
            }
            self.left_in_block = checked_length(self.source.int()?)?;
        }
        let length = self.source.int()?;
        if !(0..=MAX_CHUNK as i32).contains(&length) {
            return Err(damaged(format!(
                "a chunk's length field says {length}, past the limit of {MAX_CHUNK}"
            )));
        }
        let length = length as usize;
        self.packed.clear();
        self.source.append(length, &mut self.packed)?;
        // Neither format expands more than 255 times.
        let room = self.left_in_block.min(MAX_CHUNK).min(255 * length);
        if self.decoded.len() < room {
            self.decoded = vec![0; room];
        }
        let out = &mut self.decoded[..room];
        let decoded = match self.codec {
            Codec::Snappy => snap::raw::Decoder::new()
                .decompress(&self.packed, out)
                .map_err(|e| e.to_string()),
            _ => lz4_flex::block::decompress_into(&self.packed, out).map_err(|e| e.to_string()),
        };
        self.unread = 0..decoded.map_err(damaged)?;
        self.left_in_block -= self.unread.end;
        Ok(true)
    }
}

impl<R: BufRead> Read for BlockReader<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            if !self.next_chunk()? {
                return Ok(0);
            }
        }
        let read = (&self.decoded[self.unread.clone()]).read(out)?;
        self.unread.start += read;
        Ok(read)
    }
}
