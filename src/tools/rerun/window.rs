//! Some of a split's records, chosen by their numbers.

use std::ops::Range;

use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::mapreduce::read::{Chunk, InputReader};
use crate::mapreduce::split::Split;
use crate::mapreduce::task::{Selection, Source, Visit};

/// A mapper's input that holds only the records with certain numbers. The first record is 0.
pub struct Window<'a> {
    split: &'a Split,
    reader: &'a InputReader,
    /// In rising order, and none of them empty.
    ranges: Vec<Range<u64>>,
    tally: Tally,
    /// How many records have been offered to the mapper.
    offered: u64,
}

impl<'a> Window<'a> {
    pub const ALL: Range<u64> = 0..u64::MAX;

    pub fn new(
        split: &'a Split,
        reader: &'a InputReader,
        ranges: impl IntoIterator<Item = Range<u64>>,
    ) -> Self {
        let ranges = ranges
            .into_iter()
            .filter(|range| !range.is_empty())
            .collect();
        Self {
            split,
            reader,
            ranges,
            tally: Tally::default(),
            offered: 0,
        }
    }

    /// Calls `look` with a chunk that holds one record of a split, and the record's place in it.
    pub fn at<T>(
        split: &Split,
        reader: &InputReader,
        record: u64,
        look: impl Fn(&Chunk, usize) -> T,
    ) -> Result<Option<T>> {
        let mut found = None;
        let only_that = record..record + 1;
        Window::new(split, reader, [only_that]).read(&mut |chunk, _| {
            found = Some(look(chunk, 0));
            Ok(())
        })?;
        Ok(found)
    }

    /// How many records the mapper may have seen. One that reads by itself may have seen all.
    pub fn into_offered(self) -> Result<u64> {
        if self.reader.own.is_some() {
            return self.count();
        }
        Ok(self.offered)
    }

    /// Reads an unused window, to count its records.
    pub fn count(mut self) -> Result<u64> {
        self.read(&mut |_, _| Ok(()))?;
        Ok(self.offered)
    }

    /// The first range that ends after this record.
    fn range_after(&self, record: u64) -> Option<Range<u64>> {
        let index = self.ranges.partition_point(|range| range.end <= record);
        self.ranges.get(index).cloned()
    }

    /// Visits the wanted records of a chunk, whose records have the numbers `held`.
    fn offer(&mut self, chunk: &Chunk, held: Range<u64>, visit: &mut Visit) -> Result<()> {
        let Some(first) = self.range_after(held.start) else {
            return Ok(());
        };
        if first.start <= held.start && held.end <= first.end {
            self.offered += held.end - held.start;
            visit(chunk, &mut self.tally)?;
        } else if first.start < held.end {
            let is_wanted = |index: usize| {
                let number = held.start + index as u64;
                self.range_after(number)
                    .is_some_and(|range| range.contains(&number))
            };
            let wanted = chunk.select(is_wanted);
            self.offered += wanted.count();
            visit(&wanted, &mut self.tally)?;
        }
        Ok(())
    }
}

impl Source for Window<'_> {
    fn read(&mut self, visit: &mut Visit) -> Result<()> {
        let end = self.ranges.last().map_or(0, |range| range.end);
        if end == 0 {
            return Ok(());
        }
        let mut next = 0;
        self.reader.read_split(self.split, |chunk| {
            let held = next..next + chunk.count();
            next = held.end;
            self.offer(chunk, held, visit)?;
            Ok(next < end)
        })
    }

    fn selection(&self) -> Option<Selection<'_>> {
        Some(Selection {
            split: self.split,
            records: &self.ranges,
        })
    }

    fn take_tally(&mut self) -> Tally {
        std::mem::take(&mut self.tally)
    }
}
