//! Encoding. A stream is compressed in blocks of a fixed size, so it can use every core and still give the same
//! bytes on any number of them.

use std::io::{self, Write};

use flate2::{Compress, Compression, FlushCompress, Status};

use super::{Codec, blocks};
use crate::parallel::Pipeline;
use crate::units::MIB;

const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
const ZLIB_HEADER: [u8; 2] = [0x78, 0x9c];

/// What gzip and zlib put around the deflate data of one stream.
enum Wrapping {
    Gzip(flate2::Crc),
    Zlib(simd_adler32::Adler32),
    None,
}

impl Wrapping {
    fn start(codec: Codec, out: &mut Vec<u8>) -> Self {
        let (header, wrapping): (&[u8], _) = match codec {
            Codec::Gzip => (&GZIP_HEADER, Self::Gzip(flate2::Crc::new())),
            Codec::Deflate => (&ZLIB_HEADER, Self::Zlib(simd_adler32::Adler32::new())),
            _ => (&[], Self::None),
        };
        out.extend_from_slice(header);
        wrapping
    }

    fn add(&mut self, data: &[u8]) {
        match self {
            Self::Gzip(crc) => crc.update(data),
            Self::Zlib(adler) => adler.write(data),
            Self::None => {}
        }
    }

    fn end(&self, out: &mut Vec<u8>) {
        match self {
            Self::Gzip(crc) => out.extend([crc.sum(), crc.amount()].map(u32::to_le_bytes).as_flattened()),
            Self::Zlib(adler) => out.extend(adler.finish().to_be_bytes()),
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
        Self { codec, deflater: None, zstd: None }
    }

    /// Appends `data` as one whole stream.
    pub fn encode(&mut self, data: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        let mut wrapping = Wrapping::start(self.codec, out);
        wrapping.add(data);
        self.encode_block(data, true, out)?;
        wrapping.end(out);
        Ok(())
    }

    /// Appends bytes that may follow those of any earlier block.
    fn encode_block(&mut self, data: &[u8], last: bool, out: &mut Vec<u8>) -> io::Result<()> {
        match self.codec {
            Codec::Deflate | Codec::Gzip => {
                let deflater = self.deflater.get_or_insert_with(|| Compress::new(Compression::default(), false));
                deflater.reset();
                // More than deflate's worst case, so that one call does it all.
                out.reserve(data.len() + data.len() / 7 + 64);
                let flush = if last { FlushCompress::Finish } else { FlushCompress::Sync };
                let status = deflater.compress_vec(data, out, flush)?;
                let whole = deflater.total_in() == data.len() as u64 && (status == Status::StreamEnd) == last;
                if whole { Ok(()) } else { Err(io::Error::other("the compressor stopped early")) }
            }
            Codec::Bzip2 => {
                // A smaller block size costs less to set up, and changes nothing for data that fits it.
                let level = bzip2::Compression::new((data.len() as u32 / 80_000 + 1).min(9));
                let mut encoder = bzip2::write::BzEncoder::new(out, level);
                encoder.write_all(data)?;
                encoder.finish().map(drop)
            }
            Codec::Snappy | Codec::Lz4 => blocks::encode(self.codec, data, out),
            Codec::Zstd => {
                let compressor = self.zstd.get_or_insert_default();
                compressor.include_checksum(true)?;
                out.extend(compressor.compress(data)?);
                Ok(())
            }
        }
    }
}

pub struct Encoder<W> {
    codec: Codec,
    out: W,
    wrapping: Wrapping,
    block: Vec<u8>,
    encoded: Pipeline<Vec<u8>>,
}

impl<W: Write> Encoder<W> {
    pub fn new(codec: Codec, mut out: W, threads: usize) -> io::Result<Self> {
        let mut header = Vec::new();
        let wrapping = Wrapping::start(codec, &mut header);
        out.write_all(&header)?;
        Ok(Self { codec, out, wrapping, block: Vec::new(), encoded: Pipeline::new(threads) })
    }

    pub fn write(&mut self, mut data: &[u8]) -> io::Result<()> {
        // Just under what one bzip2 block holds.
        let block_bytes = if self.codec == Codec::Bzip2 { 880_000 } else { MIB };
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

    fn end_block(&mut self, last: bool) -> io::Result<()> {
        let (codec, block) = (self.codec, std::mem::take(&mut self.block));
        self.wrapping.add(&block);
        self.encoded.push(move || {
            let mut out = Vec::new();
            ValueEncoder::new(codec).encode_block(&block, last, &mut out).map(|()| out)
        });
        self.encoded.drain(last, |encoded| self.out.write_all(&encoded))
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.end_block(true)?;
        let mut trailer = Vec::new();
        self.wrapping.end(&mut trailer);
        self.out.write_all(&trailer)?;
        Ok(self.out)
    }
}
