//! What the library's mappers and reducers share.

use std::borrow::Cow;

use crate::base::counters::Tally;
use crate::base::error::{Cause, Error, Result};
use crate::base::rule::Rule;
use crate::base::text::quote;
use crate::hadoop::java;
use crate::hadoop::record::{Kind, RecordType, Sink};
use crate::mapreduce::shuffle::Groups;
use crate::mapreduce::task::{
    Attempt, OutputBuffer, Parallelism, RawMapper, RawReducer, ReduceInput, Source, UserCode,
};

/// A mapper that keeps nothing from one record to the next.
pub struct ClassMapper<F> {
    /// Gives the type of the records that it emits, for the type of those that it reads.
    pub output_type: fn(RecordType) -> RecordType,
    /// Maps one record, given its type, its key and its value.
    pub map_record: F,
}

impl<F: Send + Sync> UserCode for ClassMapper<F> {
    fn parallelism(&self) -> Parallelism {
        Parallelism::Stateless
    }
}

impl<F> RawMapper for ClassMapper<F>
where
    F: Fn(RecordType, &[u8], &[u8], &mut OutputBuffer) -> Result<()> + Send + Sync + 'static,
{
    fn map(
        &self,
        attempt: &mut Attempt,
        input: &mut dyn Source,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        // Each chunk sets the real type, since the files of one split may differ.
        let first_type = RecordType::new(Kind::Text, Kind::Text);
        let mut out = OutputBuffer::new(sink, first_type, attempt.context);
        input.read(&mut |chunk, tally| {
            let input_type = chunk.record_type();
            out.set_record_type((self.output_type)(input_type))?;
            let mut records_done = 0;
            let mapped: Result<()> = chunk.try_for_each(|key, value| {
                (self.map_record)(input_type, key, value, &mut out)?;
                records_done += 1;
                Ok(())
            });
            *tally += Tally {
                records_in: records_done as u64,
                ..out.take_tally()
            };
            match mapped {
                Err(error) if error.blames_current_record() => {
                    Err(error.detail(chunk.describe(records_done)))
                }
                other => other,
            }
        })?;
        out.finish()
    }
}

/// A reducer that keeps nothing from one group to the next.
pub struct ClassReducer<T, F> {
    /// Gives the type of the records that it emits, or refuses the type of those that it reads.
    pub output_type: T,
    /// Reduces one group, given its key and its values.
    pub reduce_group: F,
}

impl<T: Send + Sync, F: Send + Sync> UserCode for ClassReducer<T, F> {
    fn parallelism(&self) -> Parallelism {
        Parallelism::Stateless
    }
}

impl<T, F> RawReducer for ClassReducer<T, F>
where
    T: Fn(RecordType) -> Result<RecordType> + Send + Sync + 'static,
    F: Fn(&[u8], &mut Groups, &mut OutputBuffer) -> Result<()> + Send + Sync + 'static,
{
    fn reduce(
        &self,
        attempt: &mut Attempt,
        input: &ReduceInput,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        if input.is_empty() {
            return Ok(Tally::default());
        }
        let output_type = (self.output_type)(input.record_type())?;
        let mut out = OutputBuffer::new(sink, output_type, attempt.context);
        let mut key = Vec::new();
        input.read(|groups| {
            while groups.next_group() {
                let (first_key, _) = groups.record();
                first_key.clone_into(&mut key);
                (self.reduce_group)(&key, groups, &mut out)?;
            }
            Ok(())
        })?;
        out.finish()
    }
}

/// A key or a value as a Java class sees it, which is through `toString`.
pub fn java_text<'a>(kind: Kind, payload: &'a [u8], out: &OutputBuffer) -> Cow<'a, str> {
    if kind != Kind::Text {
        return Cow::Owned(java::repair(&kind.text(payload)).into_owned());
    }
    let text = java::repair(payload);
    let was_repaired = matches!(text, Cow::Owned(_));
    if was_repaired {
        out.context.reporter.warn(Rule::InvalidUtf8, || {
            format!(
                "{} is not valid UTF-8; as in Hadoop's Java classes, such bytes become U+FFFD",
                quote(payload)
            )
        });
    }
    text
}

/// Fails unless a class gets the kind of values that it takes.
pub fn needs_values(class: &str, wanted: Kind, found: Kind) -> Result<()> {
    if wanted == found {
        return Ok(());
    }
    let message = format!(
        "{class} takes {} values, but gets {}",
        wanted.name(),
        found.name()
    );
    Err(Error::new(Cause::BadSetting, message)
        .advise("a command's output is always Text, for which -reducer aggregate sums"))
}

/// A key's total as a Java `long`. Fails where Hadoop would silently give a wrong sum.
pub fn checked_sum(total: i128, key: &[u8]) -> Result<i64> {
    i64::try_from(total).map_err(|_| {
        let message = format!(
            "the sum {total} for the key {} does not fit 64 bits; Hadoop would wrap it",
            quote(key)
        );
        Error::new(Cause::TaskFailed, message).advise("sum with DoubleValueSum, or in a script")
    })
}
