//! What the library's mappers and reducers share.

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

/// Text as a Java class sees it: through `toString`.
pub fn java_text<'a>(
    kind: Kind,
    payload: &'a [u8],
    out: &OutputBuffer,
) -> std::borrow::Cow<'a, str> {
    if kind != Kind::Text {
        return java::repair(&kind.text(payload)).into_owned().into();
    }
    let text = java::repair(payload);
    if let std::borrow::Cow::Owned(_) = text {
        out.context.reporter.warn(Rule::InvalidUtf8, || {
            format!(
                "{} is not valid UTF-8; as in Hadoop's Java classes, such bytes become U+FFFD",
                quote(payload)
            )
        });
    }
    text
}

/// A stateless mapper, from the kinds that it emits for the kinds that it reads, and its work on one record.
pub struct ClassMapper<F>(pub fn(RecordType) -> RecordType, pub F);

impl<F: Fn(RecordType, &[u8], &[u8], &mut OutputBuffer) -> Result<()> + Send + Sync + 'static>
    RawMapper for ClassMapper<F>
{
    fn map(
        &self,
        attempt: &mut Attempt,
        input: &mut dyn Source,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        let mut out = OutputBuffer::new(
            sink,
            RecordType::new(Kind::Text, Kind::Text),
            attempt.context,
        );
        input.read(&mut |chunk, tally| {
            let (record_type, mut done) = (chunk.record_type(), 0);
            out.set_record_type(self.0(record_type))?;
            let mapped = chunk.try_for_each(|key, value| {
                self.1(record_type, key, value, &mut out).map(|()| done += 1)
            });
            *tally += Tally {
                records_in: done as u64,
                ..out.take_tally()
            };
            mapped.map_err(|error| {
                if error.blames_current_record() {
                    error.detail(chunk.describe(done))
                } else {
                    error
                }
            })
        })?;
        out.finish()
    }
}

/// A stateless reducer, from the kinds that it emits for the kinds that it reads, and its work on one group.
pub struct ClassReducer<K, F>(pub K, pub F);

impl<K, F> RawReducer for ClassReducer<K, F>
where
    K: Fn(RecordType) -> Result<RecordType> + Send + Sync + 'static,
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
        let (mut out, mut key) = (
            OutputBuffer::new(sink, self.0(input.record_type())?, attempt.context),
            Vec::new(),
        );
        input.read(|groups| {
            while groups.next_group() {
                groups.record().0.clone_into(&mut key);
                self.1(&key, groups, &mut out)?;
            }
            Ok(())
        })?;
        out.finish()
    }
}

pub fn needs_values(class: &str, wanted: Kind, found: Kind) -> Result<()> {
    let message = || {
        format!(
            "{class} takes {} values, but gets {}",
            wanted.name(),
            found.name()
        )
    };
    if wanted == found {
        Ok(())
    } else {
        Err(Error::new(Cause::BadSetting, message())
            .advise("a command's output is always Text, for which -reducer aggregate sums"))
    }
}

pub fn checked_sum(total: i128, key: &[u8]) -> Result<i64> {
    total.try_into().map_err(|_| {
        Error::new(
            Cause::TaskFailed,
            format!(
                "the sum {total} for the key {} does not fit 64 bits; Hadoop would wrap it",
                quote(key)
            ),
        )
        .advise("sum with DoubleValueSum, or in a script")
    })
}

impl<F: Send + Sync> UserCode for ClassMapper<F> {
    fn parallelism(&self) -> Parallelism {
        Parallelism::Stateless
    }
}

impl<K: Send + Sync, F: Send + Sync> UserCode for ClassReducer<K, F> {
    fn parallelism(&self) -> Parallelism {
        Parallelism::Stateless
    }
}
