//! Reads bzip2 from any offset, and on every core.
//!
//! Blocks begin with a 48-bit mark at any *bit* offset. Each one found is wrapped as a stream of
//! its own and decoded by the library. A block belongs to the split that holds its mark's first
//! bit, and the file's first block to the split at 0.

use std::collections::VecDeque;
use std::io::{self, BufRead, Cursor, Read};
use std::ops::Range;

use super::bzip2_bits::{HEADER_BYTES, Joiner};
use super::bzip2_scan::{Bzip2Span, Scanner};
use crate::base::parallel::Pipeline;
use crate::base::units::MIB;
use crate::hadoop::record::wire::damaged;

/// Holds all of an ordinary block.
const PIECE_BYTES: usize = MIB;

/// A decoded block.
///
/// Long runs of one byte can make a block 46 MB. So all but its first piece wait packed with lz4,
/// which shrinks runs about as well and costs next to nothing.
#[derive(Default)]
struct DecodedBlock {
    length: u64,
    piece: Cursor<Vec<u8>>,
    packed_pieces: VecDeque<Vec<u8>>,
}

impl DecodedBlock {
    fn decode(span: &Bzip2Span) -> io::Result<Self> {
        let start = span.bits.start % 8;
        let end = start + span.bits.end - span.bits.start;
        let mut stream = Vec::new();
        let mut joiner = Joiner::start(&mut stream);
        joiner.add_block(&span.bytes, start, end, &mut stream);
        joiner.end(&mut stream);

        let mut decoder = bzip2::bufread::BzDecoder::new(&stream[..]);
        let mut first = Vec::with_capacity(PIECE_BYTES);
        let mut length = decoder
            .by_ref()
            .take(PIECE_BYTES as u64)
            .read_to_end(&mut first)?;
        let mut packed_pieces = VecDeque::new();
        let mut later = Vec::new();
        while decoder
            .by_ref()
            .take(PIECE_BYTES as u64 / 4)
            .read_to_end(&mut later)?
            > 0
        {
            length += later.len();
            // The copy drops the room that the compressor set aside.
            packed_pieces.push_back(
                lz4_flex::block::compress_prepend_size(&later)
                    .as_slice()
                    .to_owned(),
            );
            later.clear();
        }
        Ok(Self {
            length: length as u64,
            piece: Cursor::new(first),
            packed_pieces,
        })
    }

    /// Makes `piece` hold unread bytes. False if the block has no more.
    fn has_more(&mut self) -> io::Result<bool> {
        if !self.piece.fill_buf()?.is_empty() {
            return Ok(true);
        }
        let Some(packed) = self.packed_pieces.pop_front() else {
            return Ok(false);
        };
        self.piece = Cursor::new(
            lz4_flex::block::decompress_size_prepended(&packed).map_err(io::Error::other)?,
        );
        Ok(true)
    }
}

/// A span, and what came of decoding it.
struct TriedSpan {
    span: Bzip2Span,
    block: io::Result<DecodedBlock>,
}

/// The decoded bytes from a split's first block to the end of the file.
pub struct BlockStream<R> {
    scanner: Scanner<R>,
    /// Marks that start before this byte are the split's own.
    owned_end: u64,
    /// Those that are being decoded.
    spans: VecDeque<Bzip2Span>,
    decoding: Pipeline<DecodedBlock>,
    block: DecodedBlock,
    decoded: u64,
    owned_length: Option<u64>,
}

impl<R: Read> BlockStream<R> {
    /// `source` stands at the start of `split`.
    pub fn new(source: R, split: Range<u64>, threads: usize) -> Self {
        Self {
            scanner: Scanner::new(source, split.start),
            owned_end: if split.start == 0 {
                split.end.max(HEADER_BYTES + 1)
            } else {
                split.end
            },
            spans: VecDeque::new(),
            decoding: Pipeline::new(threads),
            block: DecodedBlock::default(),
            decoded: 0,
            owned_length: None,
        }
    }

    /// The decoded length of the split's own blocks, known once reading has gone past them.
    pub fn owned_length(&self) -> Option<u64> {
        self.owned_length
    }

    fn is_foreign(&self, span: &Bzip2Span) -> bool {
        span.first_byte() >= self.owned_end
    }

    /// Decodes ahead through the split's own blocks, but past them only on demand.
    fn next_tried_span(&mut self) -> io::Result<Option<TriedSpan>> {
        while !self.decoding.is_full()
            && self.spans.back().is_none_or(|last| !self.is_foreign(last))
        {
            let Some(span) = self.scanner.next_span()? else {
                break;
            };
            self.spans.push_back(span.clone());
            self.decoding.push(move || DecodedBlock::decode(&span));
        }
        let Some(span) = self.spans.pop_front() else {
            return Ok(None);
        };
        Ok(self.decoding.pop().map(|block| TriedSpan { span, block }))
    }

    fn next_block(&mut self) -> io::Result<bool> {
        self.block = DecodedBlock::default();
        let Some(TriedSpan { span, block }) = self.next_tried_span()? else {
            return Ok(false);
        };
        if self.is_foreign(&span) {
            self.owned_length.get_or_insert(self.decoded);
        }
        let Some(block) = block.ok().or_else(|| self.decode_with_next(&span)) else {
            return Err(damaged(format!(
                "the block at byte {} is corrupt",
                span.first_byte()
            )));
        };
        self.decoded += block.length;
        self.block = block;
        Ok(true)
    }

    /// Once in 30,000 GB, a block's own bits look like a mark and cut it in two.
    fn decode_with_next(&mut self, span: &Bzip2Span) -> Option<DecodedBlock> {
        self.scanner.forget_checksum();
        let rest = self.next_tried_span().ok()??.span;
        if rest.bits.start != span.bits.end {
            return None;
        }
        DecodedBlock::decode(&span.joined(&rest)).ok()
    }
}

impl<R: Read> Read for BlockStream<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while !self.block.has_more()? {
            if !self.next_block()? {
                return Ok(0);
            }
        }
        self.block.piece.read(out)
    }
}
