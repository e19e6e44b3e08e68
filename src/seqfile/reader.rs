//! Reads the records of one split: those after each mark whose first byte lies in it.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use super::{Header, Packing};
use crate::codec::ValueDecoder;
use crate::record::wire::{self, Input, checked_length, damaged};
use crate::record::{Batch, Kinds};
use crate::units::KIB;

pub struct Reader<R> {
    input: BufReader<R>,
    header: Header,
    decoder: Option<ValueDecoder>,
    /// The offset of the next record or mark.
    position: u64,
    end: u64,
    ended: bool,
    stored: Vec<u8>,
    /// A block's key lengths, keys, value lengths and values.
    decoded: [Vec<u8>; 4],
}

impl<R: Read + Seek> Reader<R> {
    pub fn open(mut source: R, split: Range<u64>) -> io::Result<Self> {
        let mut start = BufReader::with_capacity(512, &mut source);
        let header = Header::read(&mut start)?;
        let header_end = start.stream_position()?;
        let position = source.seek(SeekFrom::Start(split.start.max(header_end)))?;
        let decoder = match header.packing {
            Packing::None => None,
            Packing::Records(codec) | Packing::Blocks(codec) => Some(ValueDecoder::new(codec)),
        };
        let input = BufReader::with_capacity(128 * KIB, source);
        let (stored, decoded) = Default::default();
        let mut reader = Self { input, header, decoder, position, end: split.end, ended: false, stored, decoded };
        // The end of the header counts as a mark.
        reader.ended = position >= split.end || split.start > header_end && !reader.seek_mark()?;
        Ok(reader)
    }

    pub fn kinds(&self) -> Kinds {
        self.header.kinds
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// Moves to the split's first mark, if it has one.
    fn seek_mark(&mut self) -> io::Result<bool> {
        let mut window = Vec::new();
        while self.position < self.end && self.input.by_ref().take(64 * KIB as u64).read_to_end(&mut window)? > 0 {
            if let Some(at) = memchr::memmem::find(&window, &self.header.mark) {
                self.position += at as u64;
                self.input.seek_relative(at as i64 - window.len() as i64)?;
                return Ok(true);
            }
            self.position += window.drain(..window.len().saturating_sub(self.header.mark.len() - 1)).len() as u64;
        }
        Ok(false)
    }

    /// Adds records until the batch is full or the split ends.
    pub fn fill(&mut self, batch: &mut Batch) -> io::Result<()> {
        batch.kinds = self.header.kinds;
        while !batch.is_full() && !self.ended && !self.input.fill_buf()?.is_empty() {
            let in_blocks = matches!(self.header.packing, Packing::Blocks(_));
            match self.input.int()? {
                // Even the next split's mark is checked: that split would not find a damaged one, and skip its records.
                -1 if self.input.array::<16>()? != self.header.mark[4..] => {
                    return Err(damaged("a sync mark is wrong"));
                }
                -1 if self.position >= self.end => self.ended = true,
                -1 if in_blocks => self.read_block(batch)?,
                -1 => self.position += self.header.mark.len() as u64,
                _ if in_blocks => return Err(damaged("a block does not start with a sync mark")),
                length => self.read_record(checked_length(length)?, batch)?,
            }
        }
        Ok(())
    }

    fn read_record(&mut self, length: usize, batch: &mut Batch) -> io::Result<()> {
        let key_length = checked_length(self.input.int()?)?;
        let buffered = self.input.buffer().len() >= length;
        if !buffered {
            self.stored.clear();
            self.input.append(length, &mut self.stored)?;
        }
        let record = if buffered { &self.input.buffer()[..length] } else { &self.stored };
        let (key, mut value) =
            record.split_at_checked(key_length).ok_or_else(|| damaged("a key is longer than its record"))?;
        if let Some(decoder) = &mut self.decoder {
            decoder.decode(value, &mut self.decoded[3])?;
            value = &self.decoded[3];
        }
        push(batch, key, value)?;
        self.input.consume(if buffered { length } else { 0 });
        self.position += 8 + length as u64;
        Ok(())
    }

    fn read_block(&mut self, batch: &mut Batch) -> io::Result<()> {
        let Some(decoder) = &mut self.decoder else { return Ok(()) };
        let records = checked_length(self.input.vint()?)?;
        for buffer in &mut self.decoded {
            self.stored.clear();
            let length = checked_length(self.input.vint()?)?;
            self.input.append(length, &mut self.stored)?;
            decoder.decode(&self.stored, buffer)?;
        }
        let [mut key_lengths, mut keys, mut value_lengths, mut values] = self.decoded.each_ref().map(Vec::as_slice);
        for _ in 0..records {
            let key = wire::take(&mut keys, checked_length(key_lengths.vint()?)?)?;
            push(batch, key, wire::take(&mut values, checked_length(value_lengths.vint()?)?)?)?;
        }
        if !key_lengths.is_empty() {
            return Err(damaged("a block holds more records than its count says"));
        }
        self.position = self.input.stream_position()?;
        Ok(())
    }
}

#[inline]
fn push(batch: &mut Batch, key: &[u8], value: &[u8]) -> io::Result<()> {
    let [key_scratch, value_scratch] = &mut [[0; 8]; 2];
    batch.push(batch.kinds.0.deserialise(key, key_scratch)?, batch.kinds.1.deserialise(value, value_scratch)?);
    Ok(())
}
