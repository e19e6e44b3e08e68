//! What each aggregate type makes of one key's values.

use std::cmp::Ordering;

use super::totals::ItemTotals;
use super::types::AggregateType;
use crate::base::error::{Cause, Error, Result};
use crate::base::text::quote;
use crate::hadoop::java;
use crate::hadoop::record::Kind;
use crate::mapreduce::shuffle::{Groups, Shuffle};
use crate::mapreduce::task::OutputBuffer;
use crate::runtime::library::class_task::{checked_sum, java_text};

const WHOLE_NUMBER: &str = "a whole number of 64 bits, without spaces";

/// One key's values, and the place for its result.
pub struct AggregateGroup<'a, 'g, 'o> {
    pub key: &'a [u8],
    pub values: &'a mut Groups<'g>,
    pub out: &'a mut OutputBuffer<'o>,
    /// Sorts the items that do not fit in memory.
    pub shuffle: &'a Shuffle,
}

impl<'a> AggregateGroup<'a, '_, '_> {
    fn for_each_value(&mut self, mut each: impl FnMut(&str) -> Result<()>) -> Result<()> {
        while self.values.next_value() {
            let (_, value) = self.values.record();
            each(&java_text(Kind::Text, value, self.out))?;
        }
        Ok(())
    }

    fn fold_longs<T: Copy>(&mut self, start: T, fold: impl Fn(T, i64) -> T) -> Result<T> {
        let key = self.key;
        let mut result = start;
        self.for_each_value(|value| {
            let number = value
                .parse()
                .map_err(|_| wrong_value(key, value, WHOLE_NUMBER))?;
            result = fold(result, number);
            Ok(())
        })?;
        Ok(result)
    }

    fn long_sum(&mut self) -> Result<i64> {
        let total = self.fold_longs(0, |total, number| total + i128::from(number))?;
        checked_sum(total, self.key)
    }

    fn double_sum(&mut self) -> Result<f64> {
        let key = self.key;
        let mut total = 0.0;
        self.for_each_value(|value| {
            total +=
                java::parse_double(value).ok_or_else(|| wrong_value(key, value, "a number"))?;
            Ok(())
        })?;
        Ok(total)
    }

    /// The value that `beats` all others in Java's order of strings.
    fn best_string(&mut self, beats: Ordering) -> Result<String> {
        let mut best: Option<String> = None;
        self.for_each_value(|value| {
            let is_better = match &best {
                Some(best) => value.encode_utf16().cmp(best.encode_utf16()) == beats,
                None => true,
            };
            if is_better {
                best = Some(value.to_owned());
            }
            Ok(())
        })?;
        Ok(best.unwrap_or_default())
    }

    fn distinct_values(&mut self) -> Result<ItemTotals<'a>> {
        let mut totals = ItemTotals::new(self.shuffle);
        self.for_each_value(|value| totals.add(value.as_bytes(), 1))?;
        Ok(totals)
    }

    fn unique_count(&mut self) -> Result<u64> {
        let mut count = 0;
        self.distinct_values()?.for_each(|_, _| {
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    /// Each value is an item, or an item, a tab and its count.
    fn item_totals(&mut self) -> Result<ItemTotals<'a>> {
        let key = self.key;
        let mut totals = ItemTotals::new(self.shuffle);
        self.for_each_value(|value| {
            let (item, count) = value.rsplit_once('\t').unwrap_or((value, "1"));
            let count = count
                .parse()
                .map_err(|_| wrong_value(key, value, WHOLE_NUMBER))?;
            totals.add(item.as_bytes(), count)
        })?;
        Ok(totals)
    }

    /// The number of items, and then the minimum, median, maximum, mean and standard deviation of
    /// their totals.
    fn histogram(&mut self) -> Result<String> {
        let key = self.key;
        let mut frequencies = ItemTotals::new(self.shuffle);
        let mut count = 0;
        let mut sum = 0;
        self.item_totals()?.for_each(|_, total| {
            count += 1;
            sum += total;
            frequencies.add(&sortable(checked_sum(total, key)?), 1)
        })?;
        let mean = checked_sum(sum, key)? as f64 / count as f64;

        let mut minimum = i64::MAX;
        let mut median = 0;
        let mut maximum = 0;
        let mut squares = 0.0;
        let mut passed = 0;
        frequencies.for_each(|total, frequency| {
            let total = from_sortable(total);
            minimum = minimum.min(total);
            maximum = total;
            if passed <= count / 2 {
                median = total;
            }
            passed += frequency;
            // Added one by one in rising order, so that the sum is rounded as Hadoop's is.
            for _ in 0..frequency {
                squares += (total as f64 - mean).powi(2);
            }
            Ok(())
        })?;
        let deviation = java::float_text((squares / count as f64).sqrt());
        Ok(format!(
            "{count}\t{minimum}\t{median}\t{maximum}\t{}\t{deviation}",
            java::float_text(mean)
        ))
    }

    fn result(&mut self, of_type: AggregateType) -> Result<String> {
        Ok(match of_type {
            AggregateType::LongSum => self.long_sum()?.to_string(),
            AggregateType::LongMax => self.fold_longs(i64::MIN, i64::max)?.to_string(),
            AggregateType::LongMin => self.fold_longs(i64::MAX, i64::min)?.to_string(),
            AggregateType::DoubleSum => java::float_text(self.double_sum()?),
            AggregateType::StringMax => self.best_string(Ordering::Greater)?,
            AggregateType::StringMin => self.best_string(Ordering::Less)?,
            AggregateType::UniqueCount => self.unique_count()?.to_string(),
            AggregateType::Histogram => self.histogram()?,
        })
    }

    /// Writes the result under the key's id.
    pub fn reduce(&mut self, of_type: AggregateType, id: &str) -> Result<()> {
        let result = self.result(of_type)?;
        self.out.push(id.as_bytes(), result.as_bytes())
    }

    /// Writes values that give the same result as those that were read.
    pub fn combine(&mut self, of_type: AggregateType) -> Result<()> {
        let key = self.key;
        match of_type {
            AggregateType::UniqueCount => self
                .distinct_values()?
                .for_each(|item, _| self.out.push(key, item)),
            AggregateType::Histogram => self.item_totals()?.for_each(|item, total| {
                let total = checked_sum(total, key)?.to_string();
                let value = [item, b"\t", total.as_bytes()].concat();
                self.out.push(key, &value)
            }),
            _ => {
                let result = self.result(of_type)?;
                self.out.push(key, result.as_bytes())
            }
        }
    }
}

/// Bytes that sort as the numbers do. Flipping the sign bit puts the negative ones first.
fn sortable(number: i64) -> [u8; 8] {
    (number ^ i64::MIN).to_be_bytes()
}

fn from_sortable(bytes: &[u8]) -> i64 {
    i64::from_be_bytes(bytes.try_into().unwrap_or_default()) ^ i64::MIN
}

fn wrong_value(key: &[u8], value: &str, wanted: &str) -> Error {
    let message = format!(
        "the value {} of the key {} is not {wanted}",
        quote(value),
        quote(key)
    );
    Error::new(Cause::TaskFailed, message)
}
