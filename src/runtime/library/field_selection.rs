//! `FieldSelectionMapReduce`: `cut` as a mapper or reducer.
//!
//! For example, `2,0:3-` picks the fields 2 and 0 as the key, and those from 3 on as the value.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::class_task::{ClassMapper, ClassReducer, java_text};
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::id::Phase;
use crate::base::rule::Rule;
use crate::hadoop::config::Config;
use crate::hadoop::pattern::Pattern;
use crate::hadoop::record::{Kind, RecordType};
use crate::mapreduce::shuffle::Groups;
use crate::mapreduce::task::{OutputBuffer, RawMapper, RawReducer};

pub const CLASS: &str = "FieldSelectionMapReduce";

/// The fields that form a key or a value. They count from 0.
#[derive(Default)]
struct Picks {
    listed: Vec<RangeInclusive<u16>>,
    /// The `N` of `N-`. Those fields come after the listed ones.
    rest_from: Option<usize>,
}

impl Picks {
    /// Reads a comma list of `N`, `N-M`, `-M` and `N-`.
    fn parse(list: &str) -> Option<Self> {
        let mut picks = Self::default();
        for item in list.split(',').filter(|item| !item.is_empty()) {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let first: u16 = if first.is_empty() {
                0
            } else {
                first.parse().ok()?
            };
            if last.is_empty() {
                picks.rest_from = Some(usize::from(first));
                continue;
            }
            let last: u16 = last.parse().ok()?;
            if first <= last {
                picks.listed.push(first..=last);
            }
        }
        Some(picks)
    }

    fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.rest_from.is_none()
    }

    /// The class that a reducer emits for these fields.
    fn kind(&self) -> Kind {
        if self.is_empty() {
            Kind::Null
        } else {
            Kind::Text
        }
    }

    /// Joins the picked fields. A listed field that the record lacks is empty.
    fn join(&self, fields: &[&[u8]], separator: &str) -> Vec<u8> {
        let mut joined = Vec::new();
        let mut append = |field: &[u8]| {
            joined.extend_from_slice(field);
            joined.extend_from_slice(separator.as_bytes());
        };
        for range in &self.listed {
            for index in range.clone() {
                append(fields.get(usize::from(index)).copied().unwrap_or_default());
            }
        }
        if let Some(first) = self.rest_from {
            for field in fields.iter().skip(first) {
                append(field);
            }
        }
        // Hadoop cuts one character from the end, however long the separator is.
        let (_, last_character_bytes) = bstr::decode_last_utf8(&joined);
        joined.truncate(joined.len() - last_character_bytes);
        joined
    }
}

/// How one phase cuts a text into a key and a value.
struct FieldSelection {
    separator: String,
    /// The separator as a regular expression, which is how Hadoop splits with it.
    pattern: Pattern,
    keys: Picks,
    values: Picks,
}

impl FieldSelection {
    fn new(phase: Phase, config: &Config, reporter: &Reporter) -> Result<Self> {
        let separator = config.text("mapreduce.fieldsel.data.field.separator", "\t")?;
        let setting = format!(
            "mapreduce.fieldsel.{}.output.key.value.fields.spec",
            phase.name()
        );
        let spec = config.text(&setting, "0-:")?;
        let mut lists = spec.split(':');
        let mut next_picks = || {
            Picks::parse(lists.next().unwrap_or_default()).ok_or_else(|| {
                let error = config.wrong(&setting, "is not KEYS:VALUES");
                error.advise("each is a comma list of N, N-M or N-, up to 65535")
            })
        };
        let mut keys = next_picks()?;
        let values = next_picks()?;
        // Hadoop ignores an open range among the keys.
        keys.rest_from = None;
        if keys.is_empty() && values.is_empty() {
            let message = format!(
                "{setting} is {spec}, which picks no field, so every record comes out empty"
            );
            reporter.warn_each(Rule::EmptySelection, message);
        }
        Ok(Self {
            pattern: Pattern::new(&separator)?,
            separator,
            keys,
            values,
        })
    }

    /// The key and the value that are picked from a text.
    fn select(&self, text: &str) -> Result<(Vec<u8>, Vec<u8>)> {
        let fields = self.pattern.split(text.as_bytes())?;
        let key = self.keys.join(&fields, &self.separator);
        let value = self.values.join(&fields, &self.separator);
        Ok((key, value))
    }
}

pub fn mapper(
    is_plain_text: bool,
    config: &Config,
    reporter: &Reporter,
) -> Result<Arc<dyn RawMapper>> {
    let selection = FieldSelection::new(Phase::Map, config, reporter)?;
    let map_record = move |input: RecordType, key: &[u8], value: &[u8], out: &mut OutputBuffer| {
        // A line's offset is left out. Any other key is joined to the value with no separator.
        let text = if is_plain_text {
            java_text(input.value, value, out)
        } else {
            java_text(input.key, key, out) + java_text(input.value, value, out)
        };
        let (key, value) = selection.select(&text)?;
        if selection.keys.is_empty() {
            out.push(&value, &[])
        } else {
            out.push(&key, &value)
        }
    };
    Ok(Arc::new(ClassMapper {
        output_type: |_| RecordType::new(Kind::Text, Kind::Text),
        map_record,
    }))
}

pub fn reducer(config: &Config, reporter: &Reporter) -> Result<Arc<dyn RawReducer>> {
    let selection = FieldSelection::new(Phase::Reduce, config, reporter)?;
    let output_type = RecordType::new(selection.keys.kind(), selection.values.kind());
    let reduce_group = move |key: &[u8], values: &mut Groups, out: &mut OutputBuffer| {
        let input = values.record_type();
        let key_text = java_text(input.key, key, out);
        while values.next_value() {
            let (_, value) = values.record();
            let value_text = java_text(input.value, value, out);
            let text = format!("{key_text}{}{value_text}", selection.separator);
            let (key, value) = selection.select(&text)?;
            out.push(&key, &value)?;
        }
        Ok(())
    };
    Ok(Arc::new(ClassReducer {
        output_type: move |_| Ok(output_type),
        reduce_group,
    }))
}
