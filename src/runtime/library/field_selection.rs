//! `FieldSelectionMapReduce`: `cut` as a mapper or reducer.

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

#[derive(Default)]
struct Picks {
    listed: Vec<RangeInclusive<u16>>,
    /// `N-`, which comes after the listed fields.
    rest_from: Option<usize>,
}

impl Picks {
    fn parse(list: &str) -> Option<Self> {
        let mut picks = Self::default();
        for item in list.split(',').filter(|item| !item.is_empty()) {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let first = if first.is_empty() {
                0
            } else {
                first.parse().ok()?
            };
            match last {
                "" => picks.rest_from = Some(usize::from(first)),
                _ => picks
                    .listed
                    .extend(Some(first..=last.parse().ok()?).filter(|range| !range.is_empty())),
            }
        }
        Some(picks)
    }

    fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.rest_from.is_none()
    }

    /// Each pick is followed by the separator, and then one last character is cut.
    fn join(&self, fields: &[&[u8]], separator: &str) -> Vec<u8> {
        let listed = self
            .listed
            .iter()
            .cloned()
            .flatten()
            .map(|index| fields.get(usize::from(index)).copied().unwrap_or_default());
        let rest = fields
            .iter()
            .skip(self.rest_from.unwrap_or(usize::MAX))
            .copied();
        let mut joined: Vec<u8> = listed
            .chain(rest)
            .flat_map(|field| [field, separator.as_bytes()])
            .flatten()
            .copied()
            .collect();
        joined.truncate(joined.len() - bstr::decode_last_utf8(&joined).1);
        joined
    }
}

struct Selection {
    separator: String,
    pattern: Pattern,
    keys: Picks,
    values: Picks,
}

impl Selection {
    fn new(side: Phase, config: &Config, reporter: &Reporter) -> Result<Self> {
        let separator = config.text("mapreduce.fieldsel.data.field.separator", "\t")?;
        let setting = format!(
            "mapreduce.fieldsel.{}.output.key.value.fields.spec",
            side.name()
        );
        let spec = config.text(&setting, "0-:")?;
        let mut halves = spec.split(':').chain([""]).map(Picks::parse);
        let (Some(Some(keys)), Some(Some(values))) = (halves.next(), halves.next()) else {
            return Err(config
                .wrong(&setting, "is not KEYS:VALUES")
                .advise("each is a comma list of N, N-M or N-, up to 65535"));
        };
        let keys = Picks {
            rest_from: None,
            ..keys
        };
        if keys.is_empty() && values.is_empty() {
            reporter.warn_each(
                Rule::EmptySelection,
                format!(
                    "{setting} is {spec}, which picks no field, so every record comes out empty"
                ),
            );
        }
        Ok(Self {
            pattern: Pattern::new(&separator)?,
            separator,
            keys,
            values,
        })
    }

    fn select(&self, text: &str) -> Result<[Vec<u8>; 2]> {
        let fields = self.pattern.split(text.as_bytes())?;
        Ok([&self.keys, &self.values].map(|picks| picks.join(&fields, &self.separator)))
    }
}

pub fn mapper(
    is_plain_text: bool,
    config: &Config,
    reporter: &Reporter,
) -> Result<Arc<dyn RawMapper>> {
    let selection = Selection::new(Phase::Map, config, reporter)?;
    let map = move |record_type: RecordType, key: &[u8], value: &[u8], out: &mut OutputBuffer| {
        let key = if is_plain_text {
            "".into()
        } else {
            java_text(record_type.key, key, out)
        };
        let [key, value] = selection.select(&(key + java_text(record_type.value, value, out)))?;
        if selection.keys.is_empty() {
            out.push(&value, &[])
        } else {
            out.push(&key, &value)
        }
    };
    Ok(Arc::new(ClassMapper(
        |_| RecordType::new(Kind::Text, Kind::Text),
        map,
    )))
}

pub fn reducer(config: &Config, reporter: &Reporter) -> Result<Arc<dyn RawReducer>> {
    let selection = Selection::new(Phase::Reduce, config, reporter)?;
    let kind_of = |picks: &Picks| {
        if picks.is_empty() {
            Kind::Null
        } else {
            Kind::Text
        }
    };
    let record_type = RecordType::new(kind_of(&selection.keys), kind_of(&selection.values));
    let reduce = move |key: &[u8], values: &mut Groups, out: &mut OutputBuffer| {
        let start = format!(
            "{}{}",
            java_text(values.record_type().key, key, out),
            selection.separator
        );
        while values.next_value() {
            let [key, value] = selection.select(&format!(
                "{start}{}",
                java_text(values.record_type().value, values.record().1, out)
            ))?;
            out.push(&key, &value)?;
        }
        Ok(())
    };
    Ok(Arc::new(ClassReducer(move |_| Ok(record_type), reduce)))
}
