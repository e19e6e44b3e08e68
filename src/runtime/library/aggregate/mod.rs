//! `-reducer aggregate`: each key is `TYPE:id`, and its type says what becomes of the values.

mod totals;

use std::sync::Arc;

use super::class_task::{checked_sum, java_text, needs_values};
use crate::base::counters::Tally;
use crate::base::error::{Cause, Error, Result};
use crate::base::text::quote;
use crate::hadoop::java;
use crate::hadoop::record::RecordType;
use crate::hadoop::record::{Kind, Sink};
use crate::mapreduce::shuffle::{Groups, Shuffle};
use crate::mapreduce::task::UserCode;
use crate::mapreduce::task::{Attempt, OutputBuffer, Parallelism, RawReducer, ReduceInput};
use totals::{Totals, item_shuffle};

/// What becomes of a key's values.
#[derive(Clone, Copy)]
enum Type {
    LongSum,
    LongMax,
    LongMin,
    DoubleSum,
    StringMax,
    StringMin,
    UniqueCount,
    Histogram,
}

const TYPES: [(&str, Type); 8] = [
    ("LongValueSum", Type::LongSum),
    ("LongValueMax", Type::LongMax),
    ("LongValueMin", Type::LongMin),
    ("DoubleValueSum", Type::DoubleSum),
    ("StringValueMax", Type::StringMax),
    ("StringValueMin", Type::StringMin),
    ("UniqValueCount", Type::UniqueCount),
    ("ValueHistogram", Type::Histogram),
];

/// The type and the id of a key.
fn parse_key(text: &str) -> Option<(Type, &str)> {
    let (name, id) = text.split_once(':')?;
    let (_, known) = TYPES
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some((*known, id))
}

fn unknown_type(key: &[u8]) -> Error {
    Error::new(
        Cause::TaskFailed,
        format!(
            "the key {} does not start with an aggregate type",
            quote(key)
        ),
    )
    .advise(format!(
        "write TYPE:id, where TYPE is one of {}",
        TYPES.map(|(name, _)| name).join(", ")
    ))
}

fn wrong_value(key: &[u8], value: &str, wanted: &str) -> Error {
    Error::new(
        Cause::TaskFailed,
        format!(
            "the value {} of the key {} is not {wanted}",
            quote(value),
            quote(key)
        ),
    )
}

const WHOLE_NUMBER: &str = "a whole number of 64 bits, without spaces";

/// One key's values, and the place for its result.
struct Group<'a, 'g, 'o> {
    key: &'a [u8],
    values: &'a mut Groups<'g>,
    out: &'a mut OutputBuffer<'o>,
    /// Sorts the items that do not fit in memory.
    shuffle: &'a Shuffle,
}

impl<'a> Group<'a, '_, '_> {
    fn for_each_value(&mut self, mut each: impl FnMut(&str) -> Result<()>) -> Result<()> {
        while self.values.next_value() {
            each(&java_text(Kind::Text, self.values.record().1, self.out))?;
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
    fn best_string(&mut self, beats: std::cmp::Ordering) -> Result<String> {
        let mut best: Option<String> = None;
        self.for_each_value(|value| {
            if best
                .as_ref()
                .is_none_or(|best| value.encode_utf16().cmp(best.encode_utf16()) == beats)
            {
                best = Some(value.to_owned());
            }
            Ok(())
        })?;
        Ok(best.unwrap_or_default())
    }

    fn distinct_values(&mut self) -> Result<Totals<'a>> {
        let mut totals = Totals::new(self.shuffle);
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
    fn item_totals(&mut self) -> Result<Totals<'a>> {
        let key = self.key;
        let mut totals = Totals::new(self.shuffle);
        self.for_each_value(|value| {
            let (item, count) = value.rsplit_once('\t').unwrap_or((value, "1"));
            let count = count
                .parse()
                .map_err(|_| wrong_value(key, value, WHOLE_NUMBER))?;
            totals.add(item.as_bytes(), count)
        })?;
        Ok(totals)
    }

    /// The number of items, and the minimum, median, maximum, mean and standard deviation of their totals.
    fn histogram(&mut self) -> Result<String> {
        let key = self.key;
        let mut frequencies = Totals::new(self.shuffle);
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

    fn result(&mut self, of_type: Type) -> Result<String> {
        Ok(match of_type {
            Type::LongSum => self.long_sum()?.to_string(),
            Type::LongMax => self.fold_longs(i64::MIN, i64::max)?.to_string(),
            Type::LongMin => self.fold_longs(i64::MAX, i64::min)?.to_string(),
            Type::DoubleSum => java::float_text(self.double_sum()?),
            Type::StringMax => self.best_string(std::cmp::Ordering::Greater)?,
            Type::StringMin => self.best_string(std::cmp::Ordering::Less)?,
            Type::UniqueCount => self.unique_count()?.to_string(),
            Type::Histogram => self.histogram()?,
        })
    }

    /// Writes the result under the key's id.
    fn reduce(&mut self, of_type: Type, id: &str) -> Result<()> {
        let result = self.result(of_type)?;
        self.out.push(id.as_bytes(), result.as_bytes())
    }

    /// Writes values that give the same result as those that were read.
    fn combine(&mut self, of_type: Type) -> Result<()> {
        let key = self.key;
        match of_type {
            Type::UniqueCount => self
                .distinct_values()?
                .for_each(|item, _| self.out.push(key, item)),
            Type::Histogram => self.item_totals()?.for_each(|item, total| {
                let total = checked_sum(total, key)?.to_string();
                self.out
                    .push(key, &[item, b"\t", total.as_bytes()].concat())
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

/// Hadoop's `ValueAggregatorCombiner` or `ValueAggregatorReducer`.
struct Aggregator {
    is_combiner: bool,
}

impl Aggregator {
    fn aggregate_all(&self, groups: &mut Groups, out: &mut OutputBuffer) -> Result<()> {
        let shuffle = item_shuffle(groups.shuffle());
        let mut key = Vec::new();
        while groups.next_group() {
            groups.record().0.clone_into(&mut key);
            let text = java_text(Kind::Text, &key, out);
            let (of_type, id) = parse_key(&text).ok_or_else(|| unknown_type(&key))?;
            let mut group = Group {
                key: &key,
                values: groups,
                out,
                shuffle: &shuffle,
            };
            if self.is_combiner {
                group.combine(of_type)?;
            } else {
                group.reduce(of_type, id)?;
            }
        }
        Ok(())
    }
}

impl UserCode for Aggregator {
    fn parallelism(&self) -> Parallelism {
        Parallelism::Stateless
    }
}

impl RawReducer for Aggregator {
    fn reduce(
        &self,
        attempt: &mut Attempt,
        input: &ReduceInput,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        if input.is_empty() {
            return Ok(Tally::default());
        }
        let RecordType {
            key: key_kind,
            value: value_kind,
        } = input.record_type();
        needs_values("aggregate", Kind::Text, key_kind)?;
        needs_values("aggregate", Kind::Text, value_kind)?;
        let mut out = OutputBuffer::new(sink, input.record_type(), attempt.context);
        input.read(|groups| self.aggregate_all(groups, &mut out))?;
        out.finish()
    }
}

pub fn combiner_and_reducer() -> (Option<Arc<dyn RawReducer>>, Arc<dyn RawReducer>) {
    (
        Some(Arc::new(Aggregator { is_combiner: true })),
        Arc::new(Aggregator { is_combiner: false }),
    )
}
