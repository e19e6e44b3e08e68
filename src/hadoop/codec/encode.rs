//! Encoding. A file is compressed in blocks of a fixed size, so it can use every core and still
//! give the same bytes on any number of them. The blocks make one stream, since older versions of
//! Hadoop stop after the first.

use std::io::{self, Write};

use flate2::{Compress, Compression, FlushCompress, Status};
use zstd::zstd_safe::CParameter;

use super::blocks;
use super::bzip2_bits::Joiner;
use super::table::Codec;
use crate::base::parallel::Pipeline;
use crate::base::units::MIB;

const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
const ZLIB_HEADER: [u8; 2] = [0x78, 0x9c];

const BLOCK_BYTES: usize = MIB;

/// bzip2's first step can grow data by a quarter, and this much still fits its block of 900,000
/// bytes.
const BZIP2_BLOCK_BYTES: usize = 719_000;

/// What makes one stream of separately encoded blocks.
enum Wrapping {
    Gzip(flate2::Crc),
    Zlib(simd_adler32::Adler32),
    Bzip2(Joiner),
    None,
}

impl Wrapping {
    fn start(codec: Codec, out: &mut Vec<u8>) -> Self {
        match codec {
            Codec::Gzip => {
                out.extend(GZIP_HEADER);
                Self::Gzip(flate2::Crc::new())
            }
            Codec::Deflate => {
                out.extend(ZLIB_HEADER);
                Self::Zlib(simd_adler32::Adler32::new())
            }
            Codec::Bzip2 => Self::Bzip2(Joiner::start(out)),
            Codec::Snappy | Codec::Lz4 | Codec::Zstd => Self::None,
        }
    }

    fn add_to_checksum(&mut self, data: &[u8]) {
        match self {
            Self::Gzip(crc) => crc.update(data),
            Self::Zlib(adler) => adler.write(data),
            Self::Bzip2(_) | Self::None => {}
        }
    }

    fn write_block(&mut self, encoded: &[u8], out: &mut impl Write) -> io::Result<()> {
        let Self::Bzip2(joiner) = self else {
            return out.write_all(encoded);
        };
        let mut shifted = Vec::new();
        joiner.add_stream(encoded, &mut shifted)?;
        out.write_all(&shifted)
    }

    fn end(self, out: &mut Vec<u8>) {
        match self {
            Self::Gzip(crc) => {
                out.extend(crc.sum().to_le_bytes());
                out.extend(crc.amount().to_le_bytes());
            }
            Self::Zlib(adler) => out.extend(adler.finish().to_be_bytes()),
            Self::Bzip2(joiner) => joiner.end(out),
            Self::None => {}
        }
    }
}

/// Encodes many small streams, keeping the state that is costly to set up.
pub struct ValueEncoder {
    codec: Codec,
    deflater: Option<Compress>,
    zstd: Option<zstd::bulk::Compressor<'static>>,
}

impl ValueEncoder {
    pub fn new(codec: Codec) -> Self {
        Self {
            codec,
            deflater: None,
            zstd: None,
        }
    }

    /// Appends `data` as one whole stream.
    pub fn encode(&mut self, data: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        if self.codec == Codec::Bzip2 {
            return put_bzip2_stream(data, out);
        }
        let mut wrapping = Wrapping::start(self.codec, out);
        wrapping.add_to_checksum(data);
        self.encode_block(data, true, out)?;
        wrapping.end(out);
        Ok(())
    }

    fn encode_block(&mut self, data: &[u8], is_last: bool, out: &mut Vec<u8>) -> io::Result<()> {
        match self.codec {
            Codec::Deflate | Codec::Gzip => self.deflate(data, is_last, out),
            Codec::Bzip2 => put_bzip2_stream(data, out),
            Codec::Snappy | Codec::Lz4 => blocks::encode(self.codec, data, out),
            Codec::Zstd => {
                let compressor = self.zstd.get_or_insert_default();
                compressor.include_checksum(true)?;
                out.extend(compressor.compress(data)?);
                Ok(())
            }
        }
    }

    /// Appends deflate data that may follow that of any earlier block.
    fn deflate(&mut self, data: &[u8], is_last: bool, out: &mut Vec<u8>) -> io::Result<()> {
        let deflater = self
            .deflater
            .get_or_insert_with(|| Compress::new(Compression::default(), false));
        deflater.reset();
        // More than deflate's worst case, so that one call does it all.
        out.reserve(data.len() + data.len() / 7 + 64);
        let flush = if is_last {
            FlushCompress::Finish
        } else {
            FlushCompress::Sync
        };
        let has_ended = deflater.compress_vec(data, out, flush)? == Status::StreamEnd;
        if deflater.total_in() != data.len() as u64 || has_ended != is_last {
            return Err(io::Error::other("the compressor stopped early"));
        }
        Ok(())
    }
}

/// The stream has a single block if `data` is no longer than [`BZIP2_BLOCK_BYTES`].
fn put_bzip2_stream(data: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
    // The level is the block size in units of 100,000 bytes. The least that holds the data is the
    // quickest to set up.
    let grown = data.len() + data.len() / 4 + 100;
    let level = grown.div_ceil(100_000).min(9);
    let mut encoder = bzip2::write::BzEncoder::new(out, bzip2::Compression::new(level as u32));
    encoder.write_all(data)?;
    encoder.finish()?;
    Ok(())
}

/// Compresses a file on several threads.
pub struct Encoder<W> {
    codec: Codec,
    threads: usize,
    out: W,
    wrapping: Wrapping,
    /// The data of the next block.
    block: Vec<u8>,
    encoded: Pipeline<Vec<u8>>,
    /// Takes the place of `encoded` for a zstd file of more than one block, since only zstd itself
    /// can join them.
    zstd_frame: Option<Box<zstd::Encoder<'static, Vec<u8>>>>,
}

impl<W: Write> Encoder<W> {
    pub fn new(codec: Codec, mut out: W, threads: usize) -> io::Result<Self> {
        let mut header = Vec::new();
        let wrapping = Wrapping::start(codec, &mut header);
        out.write_all(&header)?;
        Ok(Self {
            codec,
            threads,
            out,
            wrapping,
            block: Vec::new(),
            encoded: Pipeline::new(threads),
            zstd_frame: None,
        })
    }

    pub fn write(&mut self, mut data: &[u8]) -> io::Result<()> {
        let block_bytes = if self.codec == Codec::Bzip2 {
            BZIP2_BLOCK_BYTES
        } else {
            BLOCK_BYTES
        };
        while !data.is_empty() {
            if self.block.len() == block_bytes {
                self.end_block(false)?;
                self.block.reserve(block_bytes);
            }
            let (taken, rest) = data.split_at(data.len().min(block_bytes - self.block.len()));
            self.block.extend_from_slice(taken);
            data = rest;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.end_block(true)?;
        let mut trailer = Vec::new();
        self.wrapping.end(&mut trailer);
        self.out.write_all(&trailer)?;
        Ok(self.out)
    }

    fn end_block(&mut self, is_last: bool) -> io::Result<()> {
        if self.codec == Codec::Zstd && !is_last && self.zstd_frame.is_none() {
            self.zstd_frame = Some(Box::new(start_zstd_frame(self.threads)?));
        }
        if let Some(frame) = &mut self.zstd_frame {
            frame.write_all(&self.block)?;
            self.block.clear();
            if is_last {
                // Without the flush, timing could decide whether the last block or an empty one
                // ends the frame.
                frame.flush()?;
                frame.do_finish()?;
            }
            self.out.write_all(frame.get_ref())?;
            frame.get_mut().clear();
            return Ok(());
        }
        let codec = self.codec;
        let block = std::mem::take(&mut self.block);
        self.wrapping.add_to_checksum(&block);
        self.encoded.push(move || {
            let mut encoded = Vec::new();
            ValueEncoder::new(codec).encode_block(&block, is_last, &mut encoded)?;
            Ok(encoded)
        });
        self.encoded.drain(is_last, |encoded| {
            self.wrapping.write_block(&encoded, &mut self.out)
        })
    }
}

/// zstd gives the same bytes with any number of workers from one up.
fn start_zstd_frame(threads: usize) -> io::Result<zstd::Encoder<'static, Vec<u8>>> {
    let mut frame = zstd::Encoder::new(Vec::new(), zstd::DEFAULT_COMPRESSION_LEVEL)?;
    frame.include_checksum(true)?;
    frame.multithread(threads.max(1) as u32)?;
    frame.set_parameter(CParameter::JobSize(BLOCK_BYTES as u32))?;
    Ok(frame)
}
