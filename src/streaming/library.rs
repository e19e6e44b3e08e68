//! The mappers and reducers of `org.apache.hadoop.mapred.lib`.

use std::sync::Arc;

use super::classes::{self, LIB};
use super::field_selection;
use crate::config::Config;
use crate::error::{Cause, Error, Result, quote};
use crate::event::Tally;
use crate::java;
use crate::pattern::Pattern;
use crate::record::{Kind, Kinds, Sink, lines, number};
use crate::shuffle::Groups;
use crate::task::{Feed, Identity, Manner, Mapper, Outlet, Reducer, Source, Task};

/// Whether a mapper or reducer is meant as a Java class, and not as a command.
fn is_class_name(text: &str) -> bool {
    let is_identifier =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '$');
    let (package, class) = text.rsplit_once('.').unwrap_or_default();
    let looks_like_class =
        class.len() > 2 && class.starts_with(char::is_uppercase) && package.starts_with(char::is_lowercase);
    looks_like_class && text.split('.').all(is_identifier) && !std::path::Path::new(text).exists()
}

/// Text as a Java class sees it: through `toString`.
pub fn java_text<'a>(kind: Kind, payload: &'a [u8], out: &Outlet) -> std::borrow::Cow<'a, str> {
    if kind != Kind::Text {
        return java::repair(&kind.text(payload)).into_owned().into();
    }
    let text = java::repair(payload);
    if let std::borrow::Cow::Owned(_) = text {
        out.events.warn("invalid-utf8", || {
            format!("{} is not valid UTF-8; as in Hadoop's Java classes, such bytes become U+FFFD", quote(payload))
        });
    }
    text
}

/// A stateless mapper, from the kinds that it emits for the kinds that it reads, and its work on one record.
pub struct ClassMapper<F>(pub fn(Kinds) -> Kinds, pub F);

impl<F: Fn(Kinds, &[u8], &[u8], &mut Outlet) -> Result<()> + Send + Sync + 'static> Mapper for ClassMapper<F> {
    fn manner(&self) -> Manner {
        Manner::Stateless
    }

    fn map(&self, task: &mut Task, input: &mut dyn Source, sink: &mut dyn Sink) -> Result<Tally> {
        let mut out = Outlet::new(sink, (Kind::Text, Kind::Text), &task.context.events);
        input.read(&mut |chunk, tally| {
            let (kinds, mut done) = (chunk.kinds(), 0);
            out.set_kinds(self.0(kinds))?;
            let mapped = chunk.try_for_each(|key, value| self.1(kinds, key, value, &mut out).map(|()| done += 1));
            *tally += Tally { records_in: done as u64, ..out.take_tally() };
            mapped.map_err(
                |error| if error.cause() == Cause::TaskFailed { error.detail(chunk.describe(done)) } else { error },
            )
        })?;
        out.finish()
    }
}

/// A stateless reducer, from the kinds that it emits for the kinds that it reads, and its work on one group.
pub struct ClassReducer<K, F>(pub K, pub F);

impl<K, F> Reducer for ClassReducer<K, F>
where
    K: Fn(Kinds) -> Result<Kinds> + Send + Sync + 'static,
    F: Fn(&[u8], &mut Groups, &mut Outlet) -> Result<()> + Send + Sync + 'static,
{
    fn manner(&self) -> Manner {
        Manner::Stateless
    }

    fn reduce(&self, task: &mut Task, input: &Feed, sink: &mut dyn Sink) -> Result<Tally> {
        if input.is_empty() {
            return Ok(Tally::default());
        }
        let (mut out, mut key) = (Outlet::new(sink, self.0(input.kinds())?, &task.context.events), Vec::new());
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
    let message = || format!("{class} takes {} values, but gets {}", wanted.name(), found.name());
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
            format!("the sum {total} for the key {} does not fit 64 bits; Hadoop would wrap it", quote(key)),
        )
        .advise("sum with DoubleValueSum, or in a script")
    })
}

type Make<T> = fn(bool, &Config) -> Result<Arc<T>>;

/// `None` if `text` is a command.
pub fn mapper(text: &str, is_plain_text: bool, config: &Config) -> Result<Option<Arc<dyn Mapper>>> {
    let classes: [(_, _, Make<dyn Mapper>); 5] = [
        (LIB, "IdentityMapper", |_, _| Ok(Arc::new(Identity))),
        (LIB, "InverseMapper", |_, _| {
            Ok(Arc::new(ClassMapper(
                |(key, value)| (value, key),
                |_, key: &[u8], value: &[u8], out: &mut Outlet| out.push(value, key),
            )))
        }),
        (LIB, "TokenCountMapper", |_, _| {
            Ok(counting(|line, count| {
                lines::words(line).for_each(count);
                Ok(())
            }))
        }),
        (LIB, "RegexMapper", regex_mapper),
        (LIB, field_selection::CLASS, field_selection::mapper),
    ];
    is_class_name(text).then(|| classes::find("mapper", text, classes)?(is_plain_text, config)).transpose()
}

/// Emits each piece that `find` finds in a line, with a long 1.
fn counting(find: impl Fn(&[u8], &mut dyn FnMut(&[u8])) -> Result<()> + Send + Sync + 'static) -> Arc<dyn Mapper> {
    Arc::new(ClassMapper(
        |_| (Kind::Text, Kind::Long),
        move |kinds: Kinds, _: &[u8], line: &[u8], out: &mut Outlet| {
            let (line, mut pushed) = (java_text(kinds.1, line, out), Ok(()));
            find(line.as_bytes(), &mut |piece| {
                if pushed.is_ok() {
                    pushed = out.push(piece, &number::encode::<8>(1));
                }
            })?;
            pushed
        },
    ))
}

fn regex_mapper(_: bool, config: &Config) -> Result<Arc<dyn Mapper>> {
    let (setting, group_setting) = ("mapreduce.mapper.regex", "mapreduce.mapper.regexmapper..group");
    let pattern = Pattern::new(
        &config
            .get(setting)?
            .ok_or_else(|| Error::new(Cause::BadSetting, format!("RegexMapper needs -D {setting}=PATTERN")))?,
    )?;
    let group = config.number(group_setting)?.unwrap_or(0);
    if group > pattern.groups() {
        return Err(config.wrong(group_setting, "is not a group of the pattern"));
    }
    Ok(counting(move |line, count| pattern.for_each_match(line, group, count)))
}

/// `None` if `text` is a command.
pub fn reducer(text: &str, config: &Config) -> Result<Option<Arc<dyn Reducer>>> {
    let classes: [(_, _, Make<dyn Reducer>); 3] = [
        (LIB, "IdentityReducer", |_, _| Ok(Arc::new(Identity))),
        (LIB, "LongSumReducer", |_, _| {
            Ok(Arc::new(ClassReducer(
                |kinds: Kinds| needs_values("LongSumReducer", Kind::Long, kinds.1).map(|()| kinds),
                long_sum,
            )))
        }),
        (LIB, field_selection::CLASS, |_, config| field_selection::reducer(config)),
    ];
    is_class_name(text).then(|| classes::find("reducer", text, classes)?(false, config)).transpose()
}

fn long_sum(key: &[u8], values: &mut Groups, out: &mut Outlet) -> Result<()> {
    let mut total = 0;
    while values.next_value() {
        total += i128::from(number::decode(values.record().1));
    }
    out.push(key, &number::encode::<8>(checked_sum(total, key)?))
}
