//! Measures what a job's key and value classes do with real records. `mr check` judges the results.
//!
//! `RoundTrips.java`, `CompareCall.java` and `HashCall.java` are the other side.

use std::cmp::Ordering;

use super::JavaStudy;
use super::labels::{stored_key, stored_value};
use crate::base::error::Result;
use crate::base::id::TaskId;
use crate::mapreduce::task::{Attempt, Context};
use crate::runtime::jvm::wire::{Message, MessageFields, Tag, out_of_step};

/// A setting that makes maps leave each partition's records as emitted, and compare no keys.
pub const UNSORTED: &str = "mr.study.unsorted";

/// A setting that makes tasks read back what they emit, for [`JavaStudy::take_mismatches`].
pub const ROUND_TRIPS: &str = "mr.study.round-trips";

/// A grouping comparator that joins exactly the keys that are stored alike.
pub const IDENTICAL_KEYS: &str = "mr.bridge.IdenticalKeys";

/// How writing an object and reading it back can go wrong.
#[derive(Clone, Copy)]
pub enum Mishap {
    Throws,
    LeavesBytes,
    ChangesFields,
    KeepsState,
}

const MISHAPS: [Mishap; 4] = [
    Mishap::Throws,
    Mishap::LeavesBytes,
    Mishap::ChangesFields,
    Mishap::KeepsState,
];

/// An object that did not come back as it was written.
pub struct ReadMismatch {
    pub class: String,
    pub mishap: Mishap,
    pub emitted: String,
    /// The exception, or how many of the bytes were left.
    pub detail: String,
    pub fields: Vec<ChangedField>,
}

/// A field that holds something else after `readFields`.
pub struct ChangedField {
    pub name: String,
    pub expected: String,
    pub found: String,
}

/// What a job uses a comparator for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ComparatorUse {
    Sorting,
    Grouping,
    CombinerGrouping,
}

impl ComparatorUse {
    /// The setting that names the comparator's class.
    pub fn setting(self) -> &'static str {
        match self {
            Self::Sorting => "mapreduce.job.output.key.comparator.class",
            Self::Grouping => "mapreduce.job.output.group.comparator.class",
            Self::CombinerGrouping => "mapreduce.job.combiner.group.comparator.class",
        }
    }
}

/// What a comparator says of some keys, in both of its forms.
pub struct Comparisons {
    pub class: String,
    /// Whether it has its own method for stored keys, and not the one of `WritableComparator`.
    pub overrides_raw: bool,
    pub overrides_objects: bool,
    pub raw: SignTable,
    pub objects: SignTable,
}

/// How each of some keys compares with a copy of each.
#[derive(Clone)]
pub struct SignTable {
    pub size: usize,
    /// Row by row. A comparison that has thrown is `None`.
    pub signs: Vec<Option<Ordering>>,
    /// The first exception, if there was one.
    pub exception: String,
}

impl SignTable {
    fn read(fields: &mut MessageFields, size: usize) -> Result<Self> {
        let sign = |byte: &u8| match byte.cast_signed() {
            sign @ -1..=1 => Some(sign.cmp(&0)),
            _ => None,
        };
        Ok(Self {
            size,
            signs: fields.bytes()?.iter().map(sign).collect(),
            exception: fields.text()?,
        })
    }

    pub fn sign(&self, first: usize, second: usize) -> Option<Ordering> {
        self.signs[first * self.size + second]
    }

    pub fn is_equal(&self, first: usize, second: usize) -> bool {
        self.sign(first, second) == Some(Ordering::Equal)
    }
}

/// Where one JVM's partitioner would send some keys, if there were very many reducers.
pub struct Placements {
    /// For each key, the partitions of two copies of it.
    pub partitions: Vec<[i64; 2]>,
    /// Whether one key object always gets one partition. It does not from a random partitioner.
    pub is_repeatable: bool,
    /// Whether the key class inherits `hashCode` from `Object`.
    pub lacks_hash_code: bool,
    /// The key's fields whose own hash is an identity, such as `Level level`.
    pub identity_fields: Vec<String>,
}

impl JavaStudy {
    /// The class that the job names for this use, if it names one.
    pub fn comparator_for(&self, purpose: ComparatorUse) -> Option<&str> {
        self.job.submission.value(purpose.setting())
    }

    /// Whether the keys have one of Hadoop's plain classes, and are sorted in its own order.
    pub fn has_plain_keys(&self) -> bool {
        self.job.submission.known_key.is_some()
    }

    pub fn has_old_api(&self) -> bool {
        self.job.submission.value("mapred.reducer.new-api") != Some("true")
    }

    /// What [`ROUND_TRIPS`] has shown in the JVM of this context, since the last call.
    pub fn take_mismatches(&self, context: &Context) -> Result<Vec<ReadMismatch>> {
        self.probe(context, &Message::new(Tag::Mismatches), |answer| {
            answer.list(read_mismatch)
        })
    }

    /// Compares each of these labelled keys with a copy of each.
    pub fn compare_keys(
        &self,
        context: &Context,
        purpose: ComparatorUse,
        keys: &[&[u8]],
    ) -> Result<Comparisons> {
        let mut request = Message::new(Tag::Compare)
            .number(purpose as u64)
            .number(keys.len() as u64);
        for key in keys {
            request = request.bytes(stored_key(key));
        }
        self.probe(context, &request, |answer| {
            Ok(Comparisons {
                class: answer.text()?,
                overrides_raw: answer.flag()?,
                overrides_objects: answer.flag()?,
                raw: SignTable::read(answer, keys.len())?,
                objects: SignTable::read(answer, keys.len())?,
            })
        })
    }

    /// Partitions copies of these labelled keys, each with its value.
    pub fn place_keys(&self, context: &Context, records: &[(&[u8], &[u8])]) -> Result<Placements> {
        let mut request = Message::new(Tag::Hash).number(records.len() as u64);
        for (key, value) in records {
            request = request.bytes(stored_key(key)).bytes(stored_value(value));
        }
        self.probe(context, &request, |answer| {
            Ok(Placements {
                partitions: answer.list(|pair| Ok([pair.signed()?, pair.signed()?]))?,
                is_repeatable: answer.flag()?,
                lacks_hash_code: answer.flag()?,
                identity_fields: answer.list(|field| field.text())?,
            })
        })
    }

    fn probe<T>(
        &self,
        context: &Context,
        request: &Message,
        read: impl FnOnce(&mut MessageFields) -> Result<T>,
    ) -> Result<T> {
        let mut attempt = Attempt::new(context, TaskId::map(0), None);
        let mut in_jvm = self.sites.begin(&mut attempt)?;
        let answer = read(&mut in_jvm.ask(request, &mut attempt)?)?;
        in_jvm.commit(&mut attempt)?;
        Ok(answer)
    }
}

fn read_mismatch(fields: &mut MessageFields) -> Result<ReadMismatch> {
    Ok(ReadMismatch {
        class: fields.text()?,
        mishap: *MISHAPS
            .get(fields.number()? as usize)
            .ok_or_else(out_of_step)?,
        emitted: fields.text()?,
        detail: fields.text()?,
        fields: fields.list(|field| {
            Ok(ChangedField {
                name: field.text()?,
                expected: field.text()?,
                found: field.text()?,
            })
        })?,
    })
}
