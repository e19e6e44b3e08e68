//! Reads the records of one split: those after each mark whose first byte lies in it.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use super::layout::{Header, Packing, RecordBlock};
use crate::base::units::KIB;
use crate::hadoop::codec::ValueDecoder;
use crate::hadoop::record::wire::{DataInput, checked_length, damaged};
use crate::hadoop::record::{Batch, RecordType, wire};

/// Reads the records of one split.
pub struct Reader<R> {
    input: BufReader<R>,
    header: Header,
    decoder: Option<ValueDecoder>,
    /// The offset of the next record or mark.
    position: u64,
    end: u64,
    ended: bool,
    stored: Vec<u8>,
    /// The last value or block that was decoded.
    value: Vec<u8>,
    block: RecordBlock,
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
        let mut reader = Self {
            input,
            header,
            decoder,
            position,
            end: split.end,
            ended: position >= split.end,
            stored: Vec::new(),
            value: Vec::new(),
            block: RecordBlock::default(),
        };
        // The end of the header counts as a mark.
        if !reader.ended && split.start > header_end {
            reader.ended = !reader.seek_mark()?;
        }
        Ok(reader)
    }

    pub fn record_type(&self) -> RecordType {
        self.header.record_type
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// Moves to the split's first mark, if it has one.
    fn seek_mark(&mut self) -> io::Result<bool> {
        let mut window = Vec::new();
        while self.position < self.end
            && self
                .input
                .by_ref()
                .take(64 * KIB as u64)
                .read_to_end(&mut window)?
                > 0
        {
            if let Some(at) = memchr::memmem::find(&window, &self.header.mark) {
                self.position += at as u64;
                self.input.seek_relative(at as i64 - window.len() as i64)?;
                return Ok(true);
            }
            // The last bytes may be the start of a mark.
            let passed = window.len().saturating_sub(self.header.mark.len() - 1);
            window.drain(..passed);
            self.position += passed as u64;
        }
        Ok(false)
    }

    /// Adds records until the batch is full or the split ends.
    pub fn fill(&mut self, batch: &mut Batch) -> io::Result<()> {
        batch.record_type = self.header.record_type;
        while !batch.is_full() && !self.ended && !self.input.fill_buf()?.is_empty() {
            let in_blocks = matches!(self.header.packing, Packing::Blocks(_));
            match self.input.int()? {
                // Even the next split's mark is checked: that split would not find a damaged one,
                // and skip its records.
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
        let record = if buffered {
            &self.input.buffer()[..length]
        } else {
            &self.stored
        };
        let (key, mut value) = record
            .split_at_checked(key_length)
            .ok_or_else(|| damaged("a key is longer than its record"))?;
        if let Some(decoder) = &mut self.decoder {
            decoder.decode(value, &mut self.value)?;
            value = &self.value;
        }
        push(batch, key, value)?;
        if buffered {
            self.input.consume(length);
        }
        self.position += 8 + length as u64;
        Ok(())
    }

    fn read_block(&mut self, batch: &mut Batch) -> io::Result<()> {
        let Some(decoder) = &mut self.decoder else {
            return Ok(());
        };
        self.block.records = checked_length(self.input.vint()?)?;
        for buffer in self.block.buffers() {
            self.stored.clear();
            let length = checked_length(self.input.vint()?)?;
            self.input.append(length, &mut self.stored)?;
            decoder.decode(&self.stored, buffer)?;
        }
        let mut key_lengths = &self.block.key_lengths[..];
        let mut keys = &self.block.keys[..];
        let mut value_lengths = &self.block.value_lengths[..];
        let mut values = &self.block.values[..];
        for _ in 0..self.block.records {
            let key = wire::take(&mut keys, checked_length(key_lengths.vint()?)?)?;
            let value = wire::take(&mut values, checked_length(value_lengths.vint()?)?)?;
            push(batch, key, value)?;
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
    let mut key_scratch = [0; 8];
    let mut value_scratch = [0; 8];
    let RecordType {
        key: key_kind,
        value: value_kind,
    } = batch.record_type;
    batch.push(
        key_kind.deserialise(key, &mut key_scratch)?,
        value_kind.deserialise(value, &mut value_scratch)?,
    );
    Ok(())
}
