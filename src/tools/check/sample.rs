//! Chooses the input that a check runs on: all of it, or the first records of some splits.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::units::{self, MIB, count};
use crate::hadoop::codec::Codec;
use crate::mapreduce::read::{Chunk, InputReader};
use crate::mapreduce::split::Split;

/// How many bytes of input a check takes without `--sample`.
pub const DEFAULT_SAMPLE: u64 = 4 * MIB as u64;

/// One map is run for every so many bytes of the sample's size.
const BYTES_PER_MAP: u64 = DEFAULT_SAMPLE / 16;

/// Even a tiny sample is spread over so many splits, if the input has them.
const MIN_MAPS: u64 = 8;

/// A sample has at most one record for every so many bytes of its size, because a record costs the
/// experiments far more than its bytes.
const BYTES_PER_RECORD: u64 = 16;

/// How much of the input a sample may take.
#[derive(Clone, Copy)]
pub struct SampleLimits {
    bytes: u64,
    records: u64,
    maps: u64,
    /// Whether the memory budget has cut the sample below the size that was asked for.
    is_cut_to_fit: bool,
}

impl SampleLimits {
    pub fn of_size(bytes: u64) -> Self {
        let records = bytes.max(DEFAULT_SAMPLE) / BYTES_PER_RECORD;
        Self {
            bytes,
            records,
            maps: (bytes / BYTES_PER_MAP).max(MIN_MAPS),
            is_cut_to_fit: false,
        }
    }
}

/// What one map is given: some records of a real split.
#[derive(Clone)]
pub struct MapInput {
    /// The real split's number.
    pub number: usize,
    pub records: Range<u64>,
    /// The split as the mapper is told of it.
    pub reported_split: Split,
}

/// The input of a check.
pub struct Sample {
    pub inputs: Vec<MapInput>,
    /// Whether the sample is all of the input.
    pub is_whole: bool,
    pub taken: Amount,
    limits: SampleLimits,
}

/// So much input.
#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub records: u64,
    pub bytes: u64,
}

impl Amount {
    /// Whether a split has given its share. Every split gives at least one record.
    fn fills(self, share: Self) -> bool {
        self.records > 0 && (self.bytes >= share.bytes || self.records >= share.records)
    }
}

/// The first records of one split.
struct SplitHead {
    amount: Amount,
    /// Whether the split has no more records.
    is_whole: bool,
}

impl SplitHead {
    /// Reads as much as `share` allows.
    fn measure(reader: &InputReader, split: &Split, share: Amount) -> Result<Self> {
        let mut head = Self {
            amount: Amount::default(),
            is_whole: true,
        };
        reader.read_split(split, |chunk| {
            head.take_from(chunk, share);
            Ok(head.is_whole)
        })?;
        Ok(head)
    }

    fn take_from(&mut self, chunk: &Chunk, share: Amount) {
        // A key such as a line's offset is not in the file, and so has no bytes there.
        let key_is_number = chunk.record_type().key.width().is_some();
        chunk.for_each(|key, value| {
            if self.amount.fills(share) {
                self.is_whole = false;
                return;
            }
            let key_bytes = if key_is_number { 0 } else { key.len() };
            self.amount.bytes += (key_bytes + value.len() + "\n".len()) as u64;
            self.amount.records += 1;
        });
    }
}

impl Sample {
    pub fn take(reader: &InputReader, splits: &[Split], limits: SampleLimits) -> Result<Self> {
        let wanted = splits.len().min(limits.maps.min(limits.records) as usize);
        let mut sample = Self {
            inputs: Vec::new(),
            is_whole: wanted == splits.len(),
            taken: Amount::default(),
            limits,
        };
        // Small splits go first, so that what they leave of their share goes to the large ones.
        for index in (0..wanted).rev() {
            // The splits are evenly spaced. The last one is always among them, because the smallest
            // split is often a join's lookup table.
            let number = index * (splits.len() - 1) / (wanted - 1).max(1);
            let sharers = index as u64 + 1;
            let share = Amount {
                records: limits.records.saturating_sub(sample.taken.records) / sharers,
                bytes: limits.bytes.saturating_sub(sample.taken.bytes) / sharers,
            };
            let head = SplitHead::measure(reader, &splits[number], share)?;
            sample.is_whole &= head.is_whole;
            sample.taken.records += head.amount.records;
            sample.taken.bytes += head.amount.bytes;
            sample.inputs.insert(
                0,
                MapInput {
                    number,
                    records: 0..head.amount.records,
                    reported_split: splits[number].clone(),
                },
            );
        }
        Ok(sample)
    }

    /// The limits of a sample of half the size, unless this one is a single record.
    pub fn halved(&self) -> Option<SampleLimits> {
        let Amount { records, bytes } = self.taken;
        if records < 2 {
            return None;
        }
        Some(SampleLimits {
            bytes: bytes / 2,
            records: records / 2,
            maps: self.limits.maps,
            is_cut_to_fit: true,
        })
    }

    /// The option that would make the sample larger.
    pub fn limiting_option(&self) -> &'static str {
        if self.limits.is_cut_to_fit {
            "--memory"
        } else {
            "--sample"
        }
    }

    /// What was taken of these splits, for the verdict.
    pub fn describe(&self, splits: &[Split]) -> String {
        let records = count(self.taken.records, "record");
        let all = count(splits.len() as u64, "split");
        if self.is_whole {
            return format!("the whole input, {records} in {all}");
        }
        let total: u64 = splits.iter().map(Split::length).sum();
        let mut share = units::size(self.taken.bytes);
        // The sample's bytes are counted after any codec, and a split's before it.
        let mut ranges = splits.iter().flat_map(|split| &split.ranges);
        if !ranges.any(|range| Codec::of_path(&range.file.path).is_some()) {
            share += &format!(", {} of the input", percent(self.taken.bytes, total));
        }
        let mut places = all.clone();
        if self.inputs.len() < splits.len() {
            places = format!("{} evenly spaced among {all}", self.inputs.len());
        }
        format!(
            "a sample of {records} ({share}), from the start of {places} ({}); {} SIZE takes more",
            units::size(total),
            self.limiting_option()
        )
    }
}

/// A share that is neither nothing nor all.
fn percent(part: u64, whole: u64) -> String {
    match 100 * u128::from(part) / u128::from(whole.max(1)) {
        0 => "under 1%".to_owned(),
        percent => format!("{}%", percent.min(99)),
    }
}
