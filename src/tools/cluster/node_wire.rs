//! How a Rust job's records travel through Hadoop Streaming.
//!
//! They travel as raw bytes, which Hadoop sorts bytewise and partitions by their hash. So the key
//! on the wire is the job's sort key, followed by four bytes that make that hash pick the job's own
//! partition. The value on the wire holds the record's real key and value.

use std::io::{self, BufRead, Write};

use crate::base::counters::Tally;
use crate::base::error::{At, Result};
use crate::engine::ChainStep;
use crate::hadoop::java::{self, fold_hash};
use crate::hadoop::record::wire::{self, DataInput};
use crate::hadoop::record::{Batch, Kind, escape_into, hash_partition};
use crate::mapreduce::read::{Chunk, FileFormat};
use crate::mapreduce::shuffle::{Collector, SortedRuns};
use crate::mapreduce::split::FileRange;
use crate::mapreduce::task::{Source, Visit};

const STDIN: &str = "standard input";
pub const STDOUT: &str = "standard output";

/// A key and a value as they are on the wire.
#[derive(Default)]
struct WirePair {
    key: Vec<u8>,
    value: Vec<u8>,
}

impl WirePair {
    /// Reads the next pair. False at the end.
    fn read(&mut self, input: &mut impl BufRead) -> io::Result<bool> {
        if input.fill_buf()?.is_empty() {
            return Ok(false);
        }
        for field in [&mut self.key, &mut self.value] {
            let length = wire::checked_length(input.int()?)?;
            field.clear();
            input.append(length, field)?;
        }
        Ok(true)
    }

    fn put(&self, out: &mut Vec<u8>) {
        wire::put_framed(out, &self.key);
        wire::put_framed(out, &self.value);
    }
}

/// A mapper's input, as Hadoop writes it to stdin.
pub struct InputRecords<'a, R> {
    input: R,
    step: &'a ChainStep<'a>,
    range: &'a FileRange,
    tally: Tally,
}

impl<'a, R: BufRead> InputRecords<'a, R> {
    pub fn new(input: R, step: &'a ChainStep<'a>, range: &'a FileRange) -> Self {
        Self {
            input,
            step,
            range,
            tally: Tally::default(),
        }
    }

    fn is_text(&self) -> bool {
        !matches!(self.step.job.spec.input_format, FileFormat::Sequence(_))
    }

    /// A field as `mr` holds it.
    fn payload<'f>(
        &self,
        kind: Kind,
        field: &'f [u8],
        scratch: &'f mut [u8; 8],
    ) -> Result<&'f [u8]> {
        // Between the jobs of a chain, and for `BytesWritable`, Hadoop sends the payload itself.
        let is_between_jobs = !self.is_text() && self.step.number > 0;
        if is_between_jobs || matches!(kind, Kind::Bytes | Kind::Typed) {
            return Ok(field);
        }
        kind.deserialise(field, scratch).at("read", STDIN)
    }

    /// Fills a batch. False if the input has ended.
    fn fill(&mut self, batch: &mut Batch) -> Result<bool> {
        let spec = &self.step.job.spec;
        let mut pair = WirePair::default();
        let mut key_scratch = [0; 8];
        let mut value_scratch = [0; 8];
        while !batch.is_full() {
            if !pair.read(&mut self.input).at("read", STDIN)? {
                return Ok(false);
            }
            let key = self.payload(spec.input_type.key, &pair.key, &mut key_scratch)?;
            let value = self.payload(spec.input_type.value, &pair.value, &mut value_scratch)?;
            if spec.repair_utf8 && self.is_text() {
                batch.push(key, java::repair(value).as_bytes());
            } else {
                batch.push(key, value);
            }
        }
        Ok(true)
    }
}

impl<R: BufRead> Source for InputRecords<'_, R> {
    fn read(&mut self, visit: &mut Visit) -> Result<()> {
        let mut chunk = Chunk::new(self.range);
        loop {
            let has_more = self.fill(chunk.start_records(self.step.job.spec.input_type))?;
            visit(&chunk, &mut self.tally)?;
            if !has_more {
                return Ok(());
            }
        }
    }

    fn take_tally(&mut self) -> Tally {
        std::mem::take(&mut self.tally)
    }
}

/// Hadoop drops what a reducer without keys writes. So each gets one pair without a value.
pub fn greet_reducers(partitions: usize, out: &mut impl Write) -> Result<()> {
    let mut bytes = Vec::new();
    for partition in 0..partitions {
        let mut greeting = WirePair::default();
        steer(&mut greeting.key, partition, partitions);
        greeting.put(&mut bytes);
    }
    out.write_all(&bytes).at("write", STDOUT)
}

/// Sends a map's output on to Hadoop's shuffle.
pub fn write_shuffled(sorted: &SortedRuns, out: &mut impl Write) -> Result<()> {
    let shuffle = sorted.shuffle;
    let mut sort_key = Vec::new();
    let mut pair = WirePair::default();
    let mut bytes = Vec::new();
    sorted.for_each(|partition, key, value| {
        shuffle
            .order
            .sort_key(shuffle.record_type.key, key, &mut sort_key);
        pair.key.clear();
        escape_into(&sort_key, &mut pair.key);
        steer(&mut pair.key, partition, shuffle.partitions);
        pair.value.clear();
        wire::put_text(&mut pair.value, key);
        pair.value.extend_from_slice(value);
        pair.put(&mut bytes);
        if bytes.len() >= Batch::SMALL {
            out.write_all(&bytes).at("write", STDOUT)?;
            bytes.clear();
        }
        Ok(())
    })?;
    out.write_all(&bytes).at("write", STDOUT)
}

/// Reads what [`write_shuffled`] wrote.
pub fn read_shuffled(mut input: impl BufRead, collector: &mut Collector) -> Result<()> {
    let mut pair = WirePair::default();
    while pair.read(&mut input).at("read", STDIN)? {
        let is_greeting = pair.value.is_empty();
        if is_greeting {
            continue;
        }
        let mut rest = &pair.value[..];
        let key_length = rest
            .vint()
            .and_then(wire::checked_length)
            .at("read", STDIN)?;
        let key = wire::take(&mut rest, key_length).at("read", STDIN)?;
        collector.push(key, rest)?;
    }
    Ok(())
}

/// Appends four digits in base 31, which can add any amount below 31⁴ to the key's hash.
fn steer(key: &mut Vec<u8>, partition: usize, partitions: usize) {
    let base = fold_hash(1, key).wrapping_mul(31 * 31 * 31 * 31);
    let direct = (partition + partitions - hash_partition(base, partitions)) % partitions;
    // Hadoop drops the hash's sign, so the partitions start again at 0 where it wraps.
    let until_wrap = (1 << 31) - (base & i32::MAX) as usize;
    let amount = if direct < until_wrap {
        direct
    } else {
        until_wrap + partition
    };
    for place in [31 * 31 * 31, 31 * 31, 31, 1] {
        key.push((amount / place % 31) as u8);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steered_key_hashes_to_its_partition() {
        let counts = [1, 2, 3, 7, 1000, 99_991, 100_000];
        for (seed, partitions) in (0..200_000u32).zip(counts.into_iter().cycle()) {
            let mut key = seed.wrapping_mul(2_654_435_761).to_le_bytes().to_vec();
            let partition = seed as usize % partitions;
            steer(&mut key, partition, partitions);
            assert_eq!(hash_partition(fold_hash(1, &key), partitions), partition);
        }
    }
}
