//! The mappers and reducers of `org.apache.hadoop.mapred.lib`.

use std::sync::Arc;

use super::class_task::{ClassMapper, ClassReducer, checked_sum, java_text, needs_values};
use super::field_selection;
use super::names;
use super::names::LIB;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::hadoop::config::Config;
use crate::hadoop::pattern::Pattern;
use crate::hadoop::record::{Kind, RecordType, lines, number};
use crate::mapreduce::shuffle::Groups;
use crate::mapreduce::task::{Identity, OutputBuffer, RawMapper, RawReducer};

/// Whether a mapper or reducer is meant as a Java class, and not as a command.
fn is_class_name(text: &str) -> bool {
    let is_identifier = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '$')
    };
    let (package, class) = text.rsplit_once('.').unwrap_or_default();
    let looks_like_class = class.len() > 2
        && class.starts_with(char::is_uppercase)
        && package.starts_with(char::is_lowercase);
    looks_like_class && text.split('.').all(is_identifier) && !std::path::Path::new(text).exists()
}

type Make<T> = fn(bool, &Config, &Reporter) -> Result<Arc<T>>;

/// `None` if `text` is a command.
pub fn mapper(
    text: &str,
    is_plain_text: bool,
    config: &Config,
    reporter: &Reporter,
) -> Result<Option<Arc<dyn RawMapper>>> {
    let classes: [(_, _, Make<dyn RawMapper>); 5] = [
        (LIB, "IdentityMapper", |_, _, _| Ok(Arc::new(Identity))),
        (LIB, "InverseMapper", |_, _, _| {
            Ok(Arc::new(ClassMapper(
                |read| RecordType::new(read.value, read.key),
                |_, key: &[u8], value: &[u8], out: &mut OutputBuffer| out.push(value, key),
            )))
        }),
        (LIB, "TokenCountMapper", |_, _, _| {
            Ok(counting(|line, count| {
                lines::words(line).for_each(count);
                Ok(())
            }))
        }),
        (LIB, "RegexMapper", regex_mapper),
        (LIB, field_selection::CLASS, field_selection::mapper),
    ];
    is_class_name(text)
        .then(|| names::find("mapper", text, classes)?(is_plain_text, config, reporter))
        .transpose()
}

/// Emits each piece that `find` finds in a line, with a long 1.
fn counting(
    find: impl Fn(&[u8], &mut dyn FnMut(&[u8])) -> Result<()> + Send + Sync + 'static,
) -> Arc<dyn RawMapper> {
    Arc::new(ClassMapper(
        |_| RecordType::new(Kind::Text, Kind::Long),
        move |record_type: RecordType, _: &[u8], line: &[u8], out: &mut OutputBuffer| {
            let (line, mut pushed) = (java_text(record_type.value, line, out), Ok(()));
            find(line.as_bytes(), &mut |piece| {
                if pushed.is_ok() {
                    pushed = out.push(piece, &number::encode::<8>(1));
                }
            })?;
            pushed
        },
    ))
}

fn regex_mapper(_: bool, config: &Config, _: &Reporter) -> Result<Arc<dyn RawMapper>> {
    let (setting, group_setting) = (
        "mapreduce.mapper.regex",
        "mapreduce.mapper.regexmapper..group",
    );
    let pattern = Pattern::new(&config.get(setting)?.ok_or_else(|| {
        Error::new(
            Cause::BadSetting,
            format!("RegexMapper needs -D {setting}=PATTERN"),
        )
    })?)?;
    let group = config.number(group_setting)?.unwrap_or(0);
    if group > pattern.groups() {
        return Err(config.wrong(group_setting, "is not a group of the pattern"));
    }
    Ok(counting(move |line, count| {
        pattern.for_each_match(line, group, count)
    }))
}

/// `None` if `text` is a command.
pub fn reducer(
    text: &str,
    config: &Config,
    reporter: &Reporter,
) -> Result<Option<Arc<dyn RawReducer>>> {
    let classes: [(_, _, Make<dyn RawReducer>); 3] = [
        (LIB, "IdentityReducer", |_, _, _| Ok(Arc::new(Identity))),
        (LIB, "LongSumReducer", |_, _, _| {
            Ok(Arc::new(ClassReducer(
                |record_type: RecordType| {
                    needs_values("LongSumReducer", Kind::Long, record_type.value)
                        .map(|()| record_type)
                },
                long_sum,
            )))
        }),
        (LIB, field_selection::CLASS, |_, config, reporter| {
            field_selection::reducer(config, reporter)
        }),
    ];
    is_class_name(text)
        .then(|| names::find("reducer", text, classes)?(false, config, reporter))
        .transpose()
}

fn long_sum(key: &[u8], values: &mut Groups, out: &mut OutputBuffer) -> Result<()> {
    let mut total = 0;
    while values.next_value() {
        total += i128::from(number::decode(values.record().1));
    }
    out.push(key, &number::encode::<8>(checked_sum(total, key)?))
}
