//! The `TYPE` of a key `TYPE:id`.

use crate::base::error::{Cause, Error};
use crate::base::text::quote;

/// What becomes of a key's values.
#[derive(Clone, Copy)]
pub enum AggregateType {
    LongSum,
    LongMax,
    LongMin,
    DoubleSum,
    StringMax,
    StringMin,
    UniqueCount,
    Histogram,
}

const TYPES: [(&str, AggregateType); 8] = [
    ("LongValueSum", AggregateType::LongSum),
    ("LongValueMax", AggregateType::LongMax),
    ("LongValueMin", AggregateType::LongMin),
    ("DoubleValueSum", AggregateType::DoubleSum),
    ("StringValueMax", AggregateType::StringMax),
    ("StringValueMin", AggregateType::StringMin),
    ("UniqValueCount", AggregateType::UniqueCount),
    ("ValueHistogram", AggregateType::Histogram),
];

/// The type and the id of a key.
pub fn parse_key(text: &str) -> Option<(AggregateType, &str)> {
    let (name, id) = text.split_once(':')?;
    let (_, known) = TYPES
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some((*known, id))
}

pub fn unknown_type(key: &[u8]) -> Error {
    let message = format!(
        "the key {} does not start with an aggregate type",
        quote(key)
    );
    let names = TYPES.map(|(name, _)| name).join(", ");
    let advice = format!("write TYPE:id, where TYPE is one of {names}");
    Error::new(Cause::TaskFailed, message).advise(advice)
}
