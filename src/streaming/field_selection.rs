//! `FieldSelectionMapReduce`: `cut` as a mapper or reducer.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::library::{ClassMapper, ClassReducer, java_text};
use crate::config::Config;
use crate::error::Result;
use crate::event::Phase;
use crate::pattern::Pattern;
use crate::record::{Kind, Kinds};
use crate::shuffle::Groups;
use crate::task::{Mapper, Outlet, Reducer};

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
            let first = if first.is_empty() { 0 } else { first.parse().ok()? };
            match last {
                "" => picks.rest_from = Some(usize::from(first)),
                _ => picks.listed.extend(Some(first..=last.parse().ok()?).filter(|range| !range.is_empty())),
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
        let rest = fields.iter().skip(self.rest_from.unwrap_or(usize::MAX)).copied();
        let mut joined: Vec<u8> =
            listed.chain(rest).flat_map(|field| [field, separator.as_bytes()]).flatten().copied().collect();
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
    fn new(side: Phase, config: &Config) -> Result<Self> {
        let separator = config.text("mapreduce.fieldsel.data.field.separator", "\t")?;
        let setting = format!("mapreduce.fieldsel.{}.output.key.value.fields.spec", side.name());
        let spec = config.text(&setting, "0-:")?;
        let mut halves = spec.split(':').chain([""]).map(Picks::parse);
        let (Some(Some(keys)), Some(Some(values))) = (halves.next(), halves.next()) else {
            return Err(config
                .wrong(&setting, "is not KEYS:VALUES")
                .advise("each is a comma list of N, N-M or N-, up to 65535"));
        };
        let keys = Picks { rest_from: None, ..keys };
        if keys.is_empty() && values.is_empty() {
            config.events().warn_each(
                "empty-selection",
                format!("{setting} is {spec}, which picks no field, so every record comes out empty"),
            );
        }
        Ok(Self { pattern: Pattern::new(&separator)?, separator, keys, values })
    }

    fn select(&self, text: &str) -> Result<[Vec<u8>; 2]> {
        let fields = self.pattern.split(text.as_bytes())?;
        Ok([&self.keys, &self.values].map(|picks| picks.join(&fields, &self.separator)))
    }
}

pub fn mapper(is_plain_text: bool, config: &Config) -> Result<Arc<dyn Mapper>> {
    let selection = Selection::new(Phase::Map, config)?;
    let map = move |kinds: Kinds, key: &[u8], value: &[u8], out: &mut Outlet| {
        let key = if is_plain_text { "".into() } else { java_text(kinds.0, key, out) };
        let [key, value] = selection.select(&(key + java_text(kinds.1, value, out)))?;
        if selection.keys.is_empty() { out.push(&value, &[]) } else { out.push(&key, &value) }
    };
    Ok(Arc::new(ClassMapper(|_| (Kind::Text, Kind::Text), map)))
}

pub fn reducer(config: &Config) -> Result<Arc<dyn Reducer>> {
    let selection = Selection::new(Phase::Reduce, config)?;
    let kinds =
        [&selection.keys, &selection.values].map(|picks| if picks.is_empty() { Kind::Null } else { Kind::Text });
    let reduce = move |key: &[u8], values: &mut Groups, out: &mut Outlet| {
        let start = format!("{}{}", java_text(values.kinds().0, key, out), selection.separator);
        while values.next_value() {
            let [key, value] =
                selection.select(&format!("{start}{}", java_text(values.kinds().1, values.record().1, out)))?;
            out.push(&key, &value)?;
        }
        Ok(())
    };
    Ok(Arc::new(ClassReducer(move |_| Ok(kinds.into()), reduce)))
}
