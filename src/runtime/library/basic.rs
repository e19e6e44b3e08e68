//! The mappers and reducers of `org.apache.hadoop.mapred.lib`.

use std::path::Path;
use std::sync::Arc;

use super::class_task::{ClassMapper, ClassReducer, checked_sum, java_text, needs_values};
use super::field_selection;
use super::names::{LIB, class, find};
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::hadoop::config::Config;
use crate::hadoop::pattern::Pattern;
use crate::hadoop::record::{Kind, RecordType, lines, number};
use crate::mapreduce::shuffle::Groups;
use crate::mapreduce::task::{Identity, OutputBuffer, RawMapper, RawReducer};

const REGEX: &str = "mapreduce.mapper.regex";
/// The two dots are in Hadoop's name too.
const REGEX_GROUP: &str = "mapreduce.mapper.regexmapper..group";

/// A shorter last word is more likely a file's ending, as in `map.R`.
const MIN_CLASS_NAME_BYTES: usize = 3;
const LONG_BYTES: usize = size_of::<i64>();

/// Whether a mapper or reducer is meant as a Java class, and not as a command.
pub fn is_class_name(text: &str) -> bool {
    let (package, name) = text.rsplit_once('.').unwrap_or_default();
    let looks_like_class = name.len() >= MIN_CLASS_NAME_BYTES
        && name.starts_with(char::is_uppercase)
        && package.starts_with(char::is_lowercase);
    looks_like_class && text.split('.').all(is_identifier) && !Path::new(text).exists()
}

fn is_identifier(word: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '$';
    !word.is_empty() && word.chars().all(is_allowed)
}

/// The mappers that the library has.
enum LibraryMapper {
    Identity,
    Inverse,
    TokenCount,
    Regex,
    FieldSelection,
}

/// The mapper of that class. `is_plain_text` says whether it reads lines under their offsets.
pub fn mapper(
    name: &str,
    is_plain_text: bool,
    config: &Config,
    reporter: &Reporter,
) -> Result<Arc<dyn RawMapper>> {
    let classes = [
        class(LIB, "IdentityMapper", LibraryMapper::Identity),
        class(LIB, "InverseMapper", LibraryMapper::Inverse),
        class(LIB, "TokenCountMapper", LibraryMapper::TokenCount),
        class(LIB, "RegexMapper", LibraryMapper::Regex),
        class(LIB, field_selection::CLASS, LibraryMapper::FieldSelection),
    ];
    match find("mapper", name, classes)? {
        LibraryMapper::Identity => Ok(Arc::new(Identity)),
        LibraryMapper::Inverse => Ok(inverse_mapper()),
        LibraryMapper::TokenCount => Ok(token_count_mapper()),
        LibraryMapper::Regex => regex_mapper(config),
        LibraryMapper::FieldSelection => field_selection::mapper(is_plain_text, config, reporter),
    }
}

/// Swaps each key with its value.
fn inverse_mapper() -> Arc<dyn RawMapper> {
    Arc::new(ClassMapper {
        output_type: |input| RecordType::new(input.value, input.key),
        map_record: |_, key: &[u8], value: &[u8], out: &mut OutputBuffer| out.push(value, key),
    })
}

/// Emits each word of a line with the count 1.
fn token_count_mapper() -> Arc<dyn RawMapper> {
    let map_record = |input: RecordType, _: &[u8], line: &[u8], out: &mut OutputBuffer| {
        let line = java_text(input.value, line, out);
        for word in lines::words(line.as_bytes()) {
            out.push(word, &number::encode::<LONG_BYTES>(1))?;
        }
        Ok(())
    };
    Arc::new(ClassMapper {
        output_type: |_| RecordType::new(Kind::Text, Kind::Long),
        map_record,
    })
}

/// Emits each match in a line with the count 1.
fn regex_mapper(config: &Config) -> Result<Arc<dyn RawMapper>> {
    let Some(regex) = config.get(REGEX)? else {
        let message = format!("RegexMapper needs -D {REGEX}=PATTERN");
        return Err(Error::new(Cause::BadSetting, message));
    };
    let pattern = Pattern::new(&regex)?;
    let group = config.number(REGEX_GROUP)?.unwrap_or(0);
    if group > pattern.groups() {
        return Err(config.wrong(REGEX_GROUP, "is not a group of the pattern"));
    }
    let map_record = move |input: RecordType, _: &[u8], line: &[u8], out: &mut OutputBuffer| {
        let line = java_text(input.value, line, out);
        // The search cannot be stopped, so the first error waits for its end.
        let mut pushed = Ok(());
        pattern.for_each_match(line.as_bytes(), group, |found| {
            if pushed.is_ok() {
                pushed = out.push(found, &number::encode::<LONG_BYTES>(1));
            }
        })?;
        pushed
    };
    Ok(Arc::new(ClassMapper {
        output_type: |_| RecordType::new(Kind::Text, Kind::Long),
        map_record,
    }))
}

/// The reducers that the library has.
enum LibraryReducer {
    Identity,
    LongSum,
    FieldSelection,
}

/// The reducer of that class.
pub fn reducer(name: &str, config: &Config, reporter: &Reporter) -> Result<Arc<dyn RawReducer>> {
    let classes = [
        class(LIB, "IdentityReducer", LibraryReducer::Identity),
        class(LIB, "LongSumReducer", LibraryReducer::LongSum),
        class(LIB, field_selection::CLASS, LibraryReducer::FieldSelection),
    ];
    match find("reducer", name, classes)? {
        LibraryReducer::Identity => Ok(Arc::new(Identity)),
        LibraryReducer::LongSum => Ok(Arc::new(ClassReducer {
            output_type: long_sum_type,
            reduce_group: long_sum,
        })),
        LibraryReducer::FieldSelection => field_selection::reducer(config, reporter),
    }
}

fn long_sum_type(input: RecordType) -> Result<RecordType> {
    needs_values("LongSumReducer", Kind::Long, input.value)?;
    Ok(input)
}

fn long_sum(key: &[u8], values: &mut Groups, out: &mut OutputBuffer) -> Result<()> {
    let mut total = 0;
    while values.next_value() {
        let (_, value) = values.record();
        total += i128::from(number::decode(value));
    }
    let total = checked_sum(total, key)?;
    out.push(key, &number::encode::<LONG_BYTES>(total))
}
