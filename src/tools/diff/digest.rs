//! Proves that lines have partners, without bringing the partners together.
//!
//! A line's shape picks its bucket. The first output adds the line's hash to that bucket's sum,
//! and the second subtracts it. If a sum ends at zero, the bucket's lines cancel, in whatever order
//! they came. The hashes have 128 bits and new random keys in each run, so no input is unlucky.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::RandomState;
use parking_lot::Mutex;

use super::decimals::LineParser;
use super::input::{Outputs, PerSide, Side};
use super::lines::for_each_line;
use super::tolerance::Tolerance;
use crate::base::error::Result;
use crate::base::parallel::{self, Claims};

/// With more buckets fewer lines stay in doubt, but the sums fall out of the processor's cache.
const MAX_BUCKETS: usize = 1 << 16;

/// Two hash functions with random keys, which together give 128 bits.
#[derive(Default)]
pub struct LineHasher {
    high: RandomState,
    low: RandomState,
}

impl LineHasher {
    #[inline(always)]
    pub fn hash(&self, item: impl Hash + Copy) -> u128 {
        u128::from(self.high.hash_one(item)) << 64 | u128::from(self.low.hash_one(item))
    }
}

/// The sums of all buckets.
pub struct Digest {
    /// Their number is a power of two.
    sums: Vec<u128>,
    pub lines: PerSide<u64>,
}

impl Digest {
    /// One sum, in which only lines with the same bytes cancel.
    pub fn of_bytes(outputs: &Outputs, hasher: &LineHasher) -> Result<Self> {
        Self::gather(outputs, 1, |claims, digest| {
            outputs.read(claims, |side, block| {
                for_each_line(block, |place| {
                    digest.add(side, 0, hasher.hash(&block[place]));
                    Ok(())
                })
            })
        })
    }

    /// Sums in which lines cancel if they have one shape, and their decimals are in the same cells.
    pub fn of_values(outputs: &Outputs, hasher: &LineHasher, tolerance: Tolerance) -> Result<Self> {
        let affordable = outputs.room / 4 / size_of::<u128>();
        let buckets = affordable.next_power_of_two().min(MAX_BUCKETS);
        Self::gather(outputs, buckets, |claims, digest| {
            let mut parser = LineParser::new(tolerance);
            outputs.read(claims, |side, block| {
                parser.for_each_line(block, |line| {
                    let shape = hasher.hash(line.shape);
                    let mut hash = shape;
                    for decimal in line.decimals {
                        hash = hasher.hash((hash, tolerance.cell(*decimal)));
                    }
                    digest.add(side, shape, hash);
                    Ok(())
                })
            })
        })
    }

    pub fn is_balanced(&self) -> bool {
        self.sums.iter().all(|sum| *sum == 0)
    }

    /// Whether a line whose shape has this hash may lack a partner.
    #[inline]
    pub fn is_in_doubt(&self, shape: u128) -> bool {
        self.sums[self.bucket_of(shape)] != 0
    }

    fn new(buckets: usize) -> Self {
        Self {
            sums: vec![0; buckets],
            lines: PerSide::default(),
        }
    }

    /// Lets each worker fill a digest of its own, and adds those up.
    fn gather(
        outputs: &Outputs,
        buckets: usize,
        fill: impl Fn(&Claims, &mut Self) -> Result<()> + Sync,
    ) -> Result<Self> {
        let total = Mutex::new(Self::new(buckets));
        parallel::run_workers(outputs.workers, outputs.piece_count(), |claims| {
            let mut own = Self::new(buckets);
            fill(claims, &mut own)?;
            let mut total = total.lock();
            for (sum, part) in total.sums.iter_mut().zip(own.sums) {
                *sum = sum.wrapping_add(part);
            }
            for side in Side::BOTH {
                total.lines[side] += own.lines[side];
            }
            Ok(())
        })?;
        Ok(total.into_inner())
    }

    #[inline(always)]
    fn bucket_of(&self, shape: u128) -> usize {
        shape as usize & (self.sums.len() - 1)
    }

    #[inline(always)]
    fn add(&mut self, side: Side, shape: u128, hash: u128) {
        let bucket = self.bucket_of(shape);
        let sum = &mut self.sums[bucket];
        *sum = match side {
            Side::First => sum.wrapping_add(hash),
            Side::Second => sum.wrapping_sub(hash),
        };
        self.lines[side] += 1;
    }
}
