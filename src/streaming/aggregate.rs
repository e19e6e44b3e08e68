//! `-reducer aggregate`: each key is `TYPE:id`, and its type says what becomes of the values.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::library::{ClassReducer, checked_sum, java_text, needs_values};
use crate::error::{Cause, Error, Result, quote};
use crate::java;
use crate::record::{Kind, Kinds};
use crate::shuffle::Groups;
use crate::task::{Outlet, Reducer};

#[derive(Clone)]
enum Aggregate {
    LongSum(i128),
    LongMax(i64),
    LongMin(i64),
    DoubleSum(f64),
    /// Whether the greatest is wanted, and the best so far.
    Extreme(bool, Option<String>),
    Distinct(BTreeMap<String, i128>),
    Histogram(BTreeMap<String, i128>),
}

const TYPES: [(&str, Aggregate); 8] = [
    ("LongValueSum", Aggregate::LongSum(0)),
    ("LongValueMax", Aggregate::LongMax(i64::MIN)),
    ("LongValueMin", Aggregate::LongMin(i64::MAX)),
    ("DoubleValueSum", Aggregate::DoubleSum(0.0)),
    ("StringValueMax", Aggregate::Extreme(true, None)),
    ("StringValueMin", Aggregate::Extreme(false, None)),
    ("UniqValueCount", Aggregate::Distinct(BTreeMap::new())),
    ("ValueHistogram", Aggregate::Histogram(BTreeMap::new())),
];

impl Aggregate {
    /// The error is what the value should have been.
    fn add(&mut self, value: &str) -> Result<(), &'static str> {
        let long = |text: &str| text.parse::<i64>().map_err(|_| "a whole number of 64 bits, without spaces");
        match self {
            Self::LongSum(total) => *total += i128::from(long(value)?),
            Self::LongMax(best) => *best = long(value)?.max(*best),
            Self::LongMin(best) => *best = long(value)?.min(*best),
            Self::DoubleSum(total) => *total += java::parse_double(value).ok_or("a number")?,
            Self::Extreme(greatest, best) => {
                if best.as_ref().is_none_or(|best| value.encode_utf16().gt(best.encode_utf16()) == *greatest) {
                    *best = Some(value.to_owned());
                }
            }
            Self::Distinct(seen) if seen.contains_key(value) => {}
            Self::Distinct(seen) => drop(seen.insert(value.to_owned(), 1)),
            Self::Histogram(totals) => {
                let (item, count) = value.rsplit_once('\t').unwrap_or((value, "1"));
                *totals.entry(item.to_owned()).or_default() += i128::from(long(count)?);
            }
        }
        Ok(())
    }

    /// The result or, if it is `partial`, values that give the same result when added again.
    fn values(self, key: &[u8], partial: bool) -> Result<Vec<String>> {
        Ok(vec![match self {
            Self::LongSum(total) => checked_sum(total, key)?.to_string(),
            Self::LongMax(best) | Self::LongMin(best) => best.to_string(),
            Self::DoubleSum(total) => java::float_text(total),
            Self::Extreme(_, best) => best.unwrap_or_default(),
            Self::Distinct(seen) if partial => return Ok(seen.into_keys().collect()),
            Self::Distinct(seen) => seen.len().to_string(),
            Self::Histogram(totals) if partial => {
                return totals
                    .into_iter()
                    .map(|(item, total)| Ok(format!("{item}\t{}", checked_sum(total, key)?)))
                    .collect();
            }
            Self::Histogram(totals) => {
                let mut totals =
                    totals.into_values().map(|total| checked_sum(total, key)).collect::<Result<Vec<_>>>()?;
                totals.sort_unstable();
                let count = totals.len();
                let mean = checked_sum(totals.iter().copied().map(i128::from).sum(), key)? as f64 / count as f64;
                let squares: f64 = totals.iter().map(|total| (*total as f64 - mean).powi(2)).sum();
                let [mean, deviation] = [mean, (squares / count as f64).sqrt()].map(java::float_text);
                format!("{count}\t{}\t{}\t{}\t{mean}\t{deviation}", totals[0], totals[count / 2], totals[count - 1])
            }
        }])
    }
}

fn reduce(key: &[u8], values: &mut Groups, out: &mut Outlet, partial: bool) -> Result<()> {
    let text = java_text(Kind::Text, key, out);
    let known = text
        .split_once(':')
        .and_then(|(name, id)| Some((TYPES.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?.1, id)));
    let (mut aggregate, id) = known.ok_or_else(|| {
        Error::new(Cause::TaskFailed, format!("the key {} does not start with an aggregate type", quote(key)))
            .advise(format!("write TYPE:id, where TYPE is one of {}", TYPES.map(|(name, _)| name).join(", ")))
    })?;
    while values.next_value() {
        let value = java_text(Kind::Text, values.record().1, out);
        aggregate.add(&value).map_err(|wanted| {
            Error::new(
                Cause::TaskFailed,
                format!("the value {} of the key {} is not {wanted}", quote(&*value), quote(key)),
            )
        })?;
    }
    let key = if partial { key } else { id.as_bytes() };
    aggregate.values(key, partial)?.iter().try_for_each(|value| out.push(key, value.as_bytes()))
}

pub fn combiner_and_reducer() -> (Option<Arc<dyn Reducer>>, Arc<dyn Reducer>) {
    let class = |partial: bool| -> Arc<dyn Reducer> {
        let kinds = |kinds: Kinds| {
            [kinds.0, kinds.1]
                .into_iter()
                .try_for_each(|kind| needs_values("aggregate", Kind::Text, kind))
                .map(|()| kinds)
        };
        Arc::new(ClassReducer(kinds, move |key: &[u8], values: &mut Groups, out: &mut Outlet| {
            reduce(key, values, out, partial)
        }))
    };
    (Some(class(true)), class(false))
}
