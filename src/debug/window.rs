//! Some of a split's records, chosen by their numbers.

use std::ops::Range;

use crate::error::Result;
use crate::event::Tally;
use crate::read::{Chunk, Reading};
use crate::split::Split;
use crate::task::{Source, Visit};

pub struct Window<'a> {
    split: &'a Split,
    reading: &'a Reading,
    /// In rising order.
    ranges: Vec<Range<u64>>,
    pub tally: Tally,
    /// How many records have been offered to the mapper.
    pub offered: u64,
}

impl<'a> Window<'a> {
    pub const ALL: Range<u64> = 0..u64::MAX;

    pub fn new(split: &'a Split, reading: &'a Reading, ranges: impl IntoIterator<Item = Range<u64>>) -> Self {
        Self { split, reading, ranges: ranges.into_iter().collect(), tally: Tally::default(), offered: 0 }
    }

    /// Calls `look` with the chunk that holds a record, and the record's place in it.
    pub fn at<T>(
        split: &Split,
        reading: &Reading,
        record: u64,
        look: impl Fn(&Chunk, usize) -> T,
    ) -> Result<Option<T>> {
        let mut found = None;
        Window::new(split, reading, Some(record..record + 1)).read(&mut |chunk, _| {
            found = Some(look(chunk, 0));
            Ok(())
        })?;
        Ok(found)
    }
}

impl Source for Window<'_> {
    fn read(&mut self, each: &mut Visit) -> Result<()> {
        let (end, mut first) =
            (self.ranges.iter().filter(|range| !range.is_empty()).map(|range| range.end).max().unwrap_or(0), 0);
        for part in self.split.parts.iter() {
            if first >= end {
                break;
            }
            self.reading.read(part, |chunk| {
                let held = first..first + chunk.count();
                first = held.end;
                if self.ranges.iter().any(|range| range.start <= held.start && held.end <= range.end) {
                    self.offered += held.end - held.start;
                    each(chunk, &mut self.tally)?;
                } else if self.ranges.iter().any(|range| range.start.max(held.start) < range.end.min(held.end)) {
                    let some = chunk
                        .select(|index| self.ranges.iter().any(|range| range.contains(&(held.start + index as u64))));
                    self.offered += some.count();
                    each(&some, &mut self.tally)?;
                }
                Ok(first < end)
            })?;
        }
        Ok(())
    }
}
