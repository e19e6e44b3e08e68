//! Puts lines through the shuffle, so that possible partners arrive together.
//!
//! ```text
//! key     hash of the shape │ rank of one decimal │ the line │ side
//! value   all the decimals
//! ```
//!
//! The line in the key settles ties, so the order does not depend on threads or memory. Shapes are
//! divided into *shares*, which workers pair off independently. A share has a partition for each
//! side, so that each side can be read at its own pace.

use std::path::Path;
use std::sync::Arc;

use super::input::{PerSide, Side};
use super::tolerance::rank;
use crate::base::cancel::Cancel;
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::memory::Resources;
use crate::hadoop::record::{Kind, Order, RecordType};
use crate::mapreduce::shuffle::{Collector, Groups, KeyRange, Shuffle, SortedRuns};

const SHAPE_BYTES: usize = size_of::<u128>();
const LINE_START: usize = SHAPE_BYTES + size_of::<u64>();

/// A shuffle for [`SortedLine`]s, with a share for each worker.
pub fn shuffle_by_shape(resources: &Resources, scratch: &Path, workers: usize) -> Shuffle {
    Shuffle {
        record_type: RecordType::new(Kind::Text, Kind::Text),
        order: Order::default(),
        partitioner: Some(Arc::new(|key, partitions| {
            Ok(partition_of(key, partitions))
        })),
        partitions: 2 * workers,
        budget: resources.run_budget.clone(),
        // A worker merges two sides and collects the lines without a partner, all at once.
        room: resources.room(workers) / 3,
        scratch: scratch.to_owned(),
        reporter: Reporter::muted(),
        cancel: Cancel::default(),
        spilled: Arc::default(),
    }
}

/// A shuffle that only sorts, and shares the budget of `other`.
pub fn single_partition(other: &Shuffle) -> Shuffle {
    other.with_partitions(1)
}

/// A shuffle for [`SortedLine`]s that has one share.
pub fn single_share(other: &Shuffle) -> Shuffle {
    other.with_partitions(2)
}

pub fn share_count(shuffle: &Shuffle) -> usize {
    shuffle.partitions / 2
}

fn partition_of(key: &[u8], partitions: usize) -> usize {
    let hash = usize::from(u16::from_le_bytes([
        key[SHAPE_BYTES - 1],
        key[SHAPE_BYTES - 2],
    ]));
    let share = (hash * (partitions / 2)) >> u16::BITS;
    2 * share + usize::from(key[key.len() - 1])
}

/// A line on its way into or out of the shuffle.
#[derive(Default)]
pub struct SortedLine {
    /// The hash of its shape.
    pub shape: u128,
    pub text: Vec<u8>,
    pub decimals: Vec<f64>,
    /// Room in which its record is built.
    record: Vec<u8>,
}

impl SortedLine {
    pub fn set(&mut self, shape: u128, text: &[u8], decimals: &[f64]) {
        self.shape = shape;
        text.clone_into(&mut self.text);
        decimals.clone_into(&mut self.decimals);
    }

    /// The rank of the decimal in a column, or 0 for a line without decimals.
    pub fn rank_in(&self, column: usize) -> u64 {
        self.decimals
            .get(column)
            .map_or(0, |decimal| rank(*decimal))
    }

    /// Sends the line to be sorted by its shape, and then by the decimal in `column`.
    pub fn push_to(&mut self, collector: &mut Collector, side: Side, column: usize) -> Result<()> {
        let rank = self.rank_in(column);
        let record = &mut self.record;
        record.clear();
        record.extend_from_slice(&self.shape.to_be_bytes());
        record.extend_from_slice(&rank.to_be_bytes());
        record.extend_from_slice(&self.text);
        record.push(side as u8);
        let key_length = record.len();
        for decimal in &self.decimals {
            record.extend_from_slice(&decimal.to_le_bytes());
        }
        let (key, value) = record.split_at(key_length);
        collector.push(key, value)
    }

    fn read(&mut self, key: &[u8], value: &[u8]) {
        self.shape = key
            .first_chunk()
            .map_or(0, |hash| u128::from_be_bytes(*hash));
        key[LINE_START..key.len() - 1].clone_into(&mut self.text);
        self.decimals.clear();
        for bytes in value.as_chunks().0 {
            self.decimals.push(f64::from_le_bytes(*bytes));
        }
    }
}

/// Reads one side's lines of a share in order.
pub struct SideCursor<'a> {
    groups: Groups<'a>,
    pub has_line: bool,
    /// The current line, if there is one.
    pub line: SortedLine,
}

impl<'a> SideCursor<'a> {
    pub fn both(runs: &'a SortedRuns, share: usize) -> Result<PerSide<Self>> {
        Ok(PerSide {
            first: Self::new(runs, 2 * share)?,
            second: Self::new(runs, 2 * share + 1)?,
        })
    }

    fn new(runs: &'a SortedRuns, partition: usize) -> Result<Self> {
        let mut cursor = Self {
            groups: runs.groups(&KeyRange::whole(partition))?,
            has_line: false,
            line: SortedLine::default(),
        };
        cursor.advance();
        Ok(cursor)
    }

    pub fn advance(&mut self) {
        let groups = &mut self.groups;
        self.has_line = groups.next_value() || (groups.next_group() && groups.next_value());
        if self.has_line {
            let (key, value) = groups.record();
            self.line.read(key, value);
        }
    }
}

impl PerSide<SideCursor<'_>> {
    /// The side whose current line sorts first, unless both have ended.
    pub fn lowest(&self, column: usize) -> Option<Side> {
        let place = |line: &SortedLine| (line.shape, line.rank_in(column));
        match (self.first.has_line, self.second.has_line) {
            (false, false) => None,
            (true, false) => Some(Side::First),
            (true, true) if place(&self.first.line) <= place(&self.second.line) => {
                Some(Side::First)
            }
            _ => Some(Side::Second),
        }
    }

    /// Reports a spill that could not be read.
    pub fn finish(self) -> Result<()> {
        self.first.groups.finish()?;
        self.second.groups.finish()?;
        Ok(())
    }
}
