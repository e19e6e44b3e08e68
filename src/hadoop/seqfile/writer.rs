//! Writes a SequenceFile in two steps: any worker lays out records, and the file's one writer adds
//! marks or blocks.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};

use super::layout::{Header, Packing, RecordBlock, SYNC_INTERVAL};
use crate::base::parallel::Pipeline;
use crate::hadoop::codec::{Codec, ValueEncoder};
use crate::hadoop::record::wire::DataInput;
use crate::hadoop::record::{Batch, RecordType, wire};

const BLOCK_BYTES: usize = 1_000_000;

/// Appends each record's two lengths, key and value, ready for [`Writer::write`].
pub fn put_records(
    batch: &Batch,
    classes: RecordType,
    packing: Packing,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let mut encoder = if let Packing::Records(codec) = packing {
        Some(ValueEncoder::new(codec))
    } else {
        None
    };
    let mut plain = Vec::new();
    for (key, value) in batch.iter() {
        let start = out.len();
        out.extend([0; 8]);
        classes.key.serialise(key, out);
        let key_length = out.len() - start - 8;
        if let Some(encoder) = &mut encoder {
            plain.clear();
            classes.value.serialise(value, &mut plain);
            encoder.encode(&plain, out)?;
        } else {
            classes.value.serialise(value, out);
        }
        let lengths = ((out.len() - start - 8) as u64) << 32 | key_length as u64;
        out[start..start + 8].copy_from_slice(&lengths.to_be_bytes());
    }
    Ok(())
}

/// Writes one file, and compresses its blocks on several threads.
pub struct Writer<W> {
    out: W,
    header: Header,
    since_mark: u64,
    block: RecordBlock,
    encoded: Pipeline<Vec<u8>>,
}

impl<W: Write> Writer<W> {
    pub fn new(
        mut out: W,
        record_type: RecordType,
        packing: Packing,
        threads: usize,
    ) -> io::Result<Self> {
        // The mark is random so that no stored value can hold it.
        let random = RandomState::new();
        let mark = std::array::from_fn(|index| {
            if index < 4 {
                0xff
            } else {
                random.hash_one(index) as u8
            }
        });
        let header = Header {
            record_type,
            packing,
            mark,
        };
        let bytes = header.bytes()?;
        out.write_all(&bytes)?;
        let since_mark = bytes.len() as u64;
        Ok(Self {
            out,
            header,
            since_mark,
            block: RecordBlock::default(),
            encoded: Pipeline::new(threads),
        })
    }

    /// Takes whole records from [`put_records`].
    pub fn write(&mut self, records: &[u8]) -> io::Result<()> {
        let mut unwritten = records;
        let mut rest = records;
        let in_blocks = matches!(self.header.packing, Packing::Blocks(_));
        while !rest.is_empty() {
            if self.since_mark >= SYNC_INTERVAL && !in_blocks {
                self.out
                    .write_all(&unwritten[..unwritten.len() - rest.len()])?;
                self.out.write_all(&self.header.mark)?;
                unwritten = rest;
                self.since_mark = 0;
            }
            let length = rest.int()? as usize;
            let key_length = rest.int()? as usize;
            let (key, value) = wire::take(&mut rest, length)?.split_at(key_length);
            self.since_mark += 8 + length as u64;
            if in_blocks {
                self.add_to_block(key, value)?;
            }
        }
        if in_blocks {
            Ok(())
        } else {
            self.out.write_all(unwritten)
        }
    }

    fn add_to_block(&mut self, key: &[u8], value: &[u8]) -> io::Result<()> {
        let block = &mut self.block;
        wire::put_vint(&mut block.key_lengths, key.len() as i64);
        block.keys.extend_from_slice(key);
        wire::put_vint(&mut block.value_lengths, value.len() as i64);
        block.values.extend_from_slice(value);
        block.records += 1;
        // Records of no bytes fill only the lengths.
        if block.keys.len() + block.values.len() >= BLOCK_BYTES
            || block.key_lengths.len() >= BLOCK_BYTES
        {
            self.end_block(false)?;
        }
        Ok(())
    }

    fn end_block(&mut self, is_last: bool) -> io::Result<()> {
        if let Packing::Blocks(codec) = self.header.packing
            && self.block.records > 0
        {
            let block = std::mem::take(&mut self.block);
            let mark = self.header.mark;
            self.encoded.push(move || encode_block(block, codec, &mark));
        }
        self.encoded
            .drain(is_last, |encoded| self.out.write_all(&encoded))
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.end_block(true)?;
        Ok(self.out)
    }
}

fn encode_block(mut block: RecordBlock, codec: Codec, mark: &[u8]) -> io::Result<Vec<u8>> {
    let mut out = mark.to_vec();
    wire::put_vint(&mut out, block.records as i64);
    let mut encoder = ValueEncoder::new(codec);
    let mut stream = Vec::new();
    for buffer in block.buffers() {
        stream.clear();
        encoder.encode(buffer, &mut stream)?;
        wire::put_text(&mut out, &stream);
    }
    Ok(out)
}
