//! Decoding. Every codec fails on a stream that is cut short, where some of Hadoop's would just
//! stop.

use std::borrow::BorrowMut;
use std::io::{self, BufRead, Read};

use flate2::{Decompress, FlushDecompress, Status};

use super::blocks::BlockReader;
use super::table::Codec;
use crate::hadoop::record::MAX_RECORD_BYTES;
use crate::hadoop::record::wire::damaged;

/// The decoded bytes of a stream.
pub type Decoder<'a> = Box<dyn Read + Send + 'a>;

impl Codec {
    /// Decodes joined streams to the end of `source`.
    pub(crate) fn decoder<'a>(self, source: impl BufRead + Send + 'a) -> io::Result<Decoder<'a>> {
        Ok(match self {
            Self::Deflate => Box::new(ZlibReader {
                source,
                inflater: Decompress::new(true),
                ended: false,
            }),
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(source)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(source)),
            Self::Snappy | Self::Lz4 => Box::new(BlockReader::new(self, source)),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(source)?),
        })
    }
}

/// Joined zlib streams, which flate2 has no reader for.
struct ZlibReader<R, D> {
    source: R,
    inflater: D,
    ended: bool,
}

impl<R: BufRead, D: BorrowMut<Decompress>> Read for ZlibReader<R, D> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let inflater = self.inflater.borrow_mut();
        loop {
            let input = self.source.fill_buf()?;
            let at_end = input.is_empty();
            if out.is_empty() || (self.ended && at_end) {
                return Ok(0);
            }
            if self.ended {
                inflater.reset(true);
            }
            let taken_before = inflater.total_in();
            let given_before = inflater.total_out();
            self.ended =
                inflater.decompress(input, out, FlushDecompress::None)? == Status::StreamEnd;
            self.source
                .consume((inflater.total_in() - taken_before) as usize);
            let decoded = inflater.total_out() - given_before;
            if decoded > 0 {
                return Ok(decoded as usize);
            }
            if at_end && !self.ended {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
    }
}

/// Decodes many small streams, keeping the state that is costly to set up.
pub struct ValueDecoder {
    codec: Codec,
    inflater: Option<Decompress>,
    zstd: Option<zstd::zstd_safe::DCtx<'static>>,
}

impl ValueDecoder {
    pub fn new(codec: Codec) -> Self {
        Self {
            codec,
            inflater: None,
            zstd: None,
        }
    }

    /// Replaces `out` with the decoded stream.
    pub fn decode(&mut self, source: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        let decoder: Decoder = match self.codec {
            Codec::Deflate => {
                let inflater = self.inflater.get_or_insert_with(|| Decompress::new(true));
                Box::new(ZlibReader {
                    source,
                    inflater,
                    ended: true,
                })
            }
            Codec::Zstd => Box::new(zstd::Decoder::with_context(
                source,
                self.zstd.get_or_insert_default(),
            )),
            codec => codec.decoder(source)?,
        };
        out.clear();
        if decoder.take(MAX_RECORD_BYTES as u64 + 1).read_to_end(out)? > MAX_RECORD_BYTES {
            return Err(damaged(format!(
                "a value decodes to more than the limit of {MAX_RECORD_BYTES} bytes"
            )));
        }
        Ok(())
    }
}
