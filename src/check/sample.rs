//! Chooses the input that a check runs on: all of it, or the first records of some splits.

use std::ops::Range;

use crate::engine::Prepared;
use crate::error::Result;
use crate::split::Split;
use crate::units::{self, MIB, count};

pub const DEFAULT_SAMPLE: u64 = 4 * MIB as u64;

/// One map is run for every so many bytes of the sample's size, and at least 8.
const BYTES_PER_MAP: u64 = DEFAULT_SAMPLE / 16;

/// What one map is given: some records of a real split.
#[derive(Clone)]
pub struct MapInput {
    /// The real split's number.
    pub number: usize,
    pub records: Range<u64>,
    /// The split as the mapper is told of it.
    pub told: Split,
}

pub struct Sample {
    pub inputs: Vec<MapInput>,
    pub is_whole: bool,
    pub description: String,
}

impl Sample {
    pub fn take(job: &Prepared, splits: &[Split], bytes: u64) -> Result<Self> {
        // Evenly spaced, with the last one too: the smallest split is often a join's lookup table.
        let wanted = splits.len().min((bytes / BYTES_PER_MAP).max(8) as usize);
        let mut chosen: Vec<_> = (0..wanted).map(|index| index * (splits.len() - 1) / (wanted - 1).max(1)).collect();
        let (mut inputs, mut left, mut is_whole) = (Vec::new(), bytes, wanted == splits.len());
        // Small splits go first, so that what they leave of their share goes to the large ones.
        while let Some(number) = chosen.pop() {
            let (share, mut taken, mut records) = (left / (chosen.len() as u64 + 1), 0, 0);
            for part in &splits[number].parts {
                job.reading.read(part, |chunk| {
                    let wanted = chunk.try_for_each(|key, value| {
                        if taken >= share && records > 0 {
                            return Err(());
                        }
                        (taken, records) = (
                            taken
                                + (value.len() + if chunk.kinds().0.width().is_some() { 1 } else { key.len() + 1 })
                                    as u64,
                            records + 1,
                        );
                        Ok(())
                    });
                    is_whole &= wanted.is_ok();
                    Ok(wanted.is_ok())
                })?;
            }
            left = left.saturating_sub(taken);
            inputs.insert(0, MapInput { number, records: 0..records, told: splits[number].clone() });
        }
        let records = count(inputs.iter().map(|input| input.records.end).sum(), "record");
        let description = match is_whole {
            true => format!("the whole input, {records} in {}", count(splits.len() as u64, "split")),
            false => {
                let (all, size) =
                    (count(splits.len() as u64, "split"), units::size(splits.iter().map(Split::length).sum()));
                format!(
                    "a sample of {records} ({}), the first of {wanted} evenly spaced among {all} ({size}); --sample SIZE takes more",
                    units::size(bytes - left)
                )
            }
        };
        Ok(Self { inputs, is_whole, description })
    }
}
