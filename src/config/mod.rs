//! A job's settings, as Hadoop's `Configuration` keeps them, with the origin of each.

mod generic;
pub mod keys;
mod names;
mod review;
mod secrets;
pub mod xml;

use std::collections::BTreeMap;

pub use generic::{Shipment, Shipped, is_generic_option, late_generic_option, parse_generic_options};
pub use names::{current as current_name, old_name};
pub use review::{nearest, refuse_lacking, warn_of_slips};
pub use secrets::Secrets;

use crate::error::{Cause, Error, Result, quote, show};
use crate::event::Events;
use crate::java;

const MOST_EXPANSIONS: usize = 20;

/// The origin of a value that the job's own code or the submission set.
pub const BY_PROGRAM: &str = "programmatically";
pub const BY_COMMAND_LINE: &str = "from command line";
pub const BY_DEFAULT: &str = "default";

#[derive(Clone, Debug)]
pub struct Entry {
    /// Not expanded.
    pub value: String,
    pub origin: String,
    pub is_final: bool,
}

/// A job's settings. An old name and its new one are one setting, and an empty value counts as unset.
#[derive(Clone)]
pub struct Config {
    entries: BTreeMap<String, Entry>,
    events: Events,
}

impl Config {
    pub(crate) fn new(events: &Events) -> Self {
        let mut config = Self { entries: BTreeMap::new(), events: events.clone() };
        names::DEFAULTS.iter().for_each(|(name, value)| config.set_from(name, *value, BY_DEFAULT));
        config
    }

    pub(crate) fn events(&self) -> &Events {
        &self.events
    }

    /// The same settings, whose warnings and whose job's events go elsewhere.
    pub(crate) fn reporting_to(&self, events: &Events) -> Self {
        Self { entries: self.entries.clone(), events: events.clone() }
    }

    /// Sets a value as the job's program, which outranks the command line.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.set_from(name, value, BY_PROGRAM);
    }

    pub(crate) fn set_from(&mut self, name: &str, value: impl ToString, origin: &str) {
        let is_final = self.entry(name).is_some_and(|entry| entry.is_final);
        let entry = Entry { value: value.to_string(), origin: origin.to_owned(), is_final };
        self.entries.insert(names::current(name).to_owned(), entry);
    }

    /// Sets a value from a file, which an earlier file's `final` blocks.
    fn load(&mut self, name: &str, entry: Entry) {
        match self.entry(name) {
            Some(fixed) if fixed.is_final && fixed.value != entry.value => {
                let [name, first, second] = [name, &fixed.origin, &entry.origin].map(show);
                self.events
                    .warn_each("final-setting", format!("{name} is final in {first}, so {second} cannot set it"));
            }
            Some(fixed) if fixed.is_final => {}
            _ if entry.value.is_empty() => {
                let kept = self.entries.entry(names::current(name).to_owned()).or_insert(entry.clone());
                kept.is_final |= entry.is_final;
            }
            _ => drop(self.entries.insert(names::current(name).to_owned(), entry)),
        }
    }

    pub(crate) fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.get(names::current(name))
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.entries.iter().map(|(name, entry)| (name.as_str(), entry)).filter(|(_, entry)| !entry.value.is_empty())
    }

    /// Where the user gave a value: the command line or a file.
    pub(crate) fn user_origin(&self, name: &str) -> Option<&str> {
        let origin = self.entry(name).filter(|entry| !entry.value.is_empty())?.origin.as_str();
        match origin {
            BY_DEFAULT | BY_PROGRAM => None,
            BY_COMMAND_LINE => Some("-D"),
            _ => Some(origin),
        }
    }

    /// Whether the user has made bare paths mean real files, as they do in Hadoop's local mode.
    pub(crate) fn has_local_default_fs(&self) -> Result<bool> {
        Ok(self.user_origin(keys::DEFAULT_FS).is_some() && self.text(keys::DEFAULT_FS, "")?.trim().starts_with("file:"))
    }

    /// A value with its `${}` references expanded.
    pub fn get(&self, name: &str) -> Result<Option<String>> {
        let Some(raw) = self.raw(name) else { return Ok(None) };
        let mut value = raw.to_owned();
        for _ in 0..MOST_EXPANSIONS {
            let Some((reference, replacement)) = find_reference(&value).and_then(|reference| {
                self.resolve(&value[reference.start + 2..reference.end - 1]).map(|v| (reference, v))
            }) else {
                return Ok(Some(value).filter(|value| !value.is_empty()));
            };
            if replacement.contains(&value[reference.clone()]) {
                return Ok(Some(raw.to_owned()));
            }
            value.replace_range(reference, &replacement);
        }
        Err(self
            .wrong(name, &format!("needs more than the limit of {MOST_EXPANSIONS} ${{}} expansions"))
            .advise("look for settings that refer to each other"))
    }

    fn raw(&self, name: &str) -> Option<&str> {
        self.entry(name).map(|entry| entry.value.as_str()).filter(|value| !value.is_empty())
    }

    fn resolve(&self, reference: &str) -> Option<String> {
        let variable = |name: &str| std::env::var(name).ok();
        let outside = match reference.strip_prefix("env.") {
            Some(rest) => match rest.split_once('-') {
                Some((name, fallback)) => {
                    let value = variable(name.trim_end_matches(':')).filter(|v| !(name.ends_with(':') && v.is_empty()));
                    value.or(Some(fallback.to_owned()))
                }
                None => variable(rest),
            },
            None => match reference {
                "user.name" => Some(crate::storage::user_name()),
                "user.home" => variable("HOME"),
                "user.dir" => std::env::current_dir().ok().map(|folder| folder.display().to_string()),
                "java.io.tmpdir" => Some(std::env::temp_dir().display().to_string()),
                "file.separator" => Some("/".to_owned()),
                "line.separator" => Some("\n".to_owned()),
                _ => None,
            },
        };
        outside.or_else(|| self.raw(reference).map(str::to_owned))
    }

    /// A value, or `default` if it is unset.
    pub fn text(&self, name: &str, default: &str) -> Result<String> {
        Ok(self.get(name)?.unwrap_or_else(|| default.to_owned()))
    }

    /// A whole number in decimal or `0x` hex, which must fit `N`.
    pub fn number<N: TryFrom<i64>>(&self, name: &str) -> Result<Option<N>> {
        let Some(value) = self.get(name)? else { return Ok(None) };
        let text = java::trim(&value).to_ascii_lowercase();
        let is_hex = text.trim_start_matches('-').starts_with("0x");
        let number = if is_hex { i64::from_str_radix(&text.replacen("0x", "", 1), 16) } else { text.parse() };
        let number = number.map_err(|_| {
            let advice = match crate::units::parse_size(&text) {
                Ok(bytes) => format!("Hadoop takes no suffix here; write {bytes}"),
                Err(_) => "write it in plain digits, within 64 bits".to_owned(),
            };
            self.wrong(name, "is not a whole number").advise(advice)
        })?;
        let out_of_range = || self.wrong(name, if number < 0 { "is negative" } else { "is too large" });
        N::try_from(number).map(Some).map_err(|_| out_of_range().advise("give it a value in range, or leave it out"))
    }

    pub(crate) fn most_counters(&self) -> Result<usize> {
        Ok(self.number(keys::MOST_COUNTERS)?.unwrap_or(crate::event::MOST_COUNTERS))
    }

    /// `true` or `false` in any case. Anything else means `default`, as in Hadoop, with a warning.
    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        let Some(value) = self.get(name)? else { return Ok(default) };
        Ok(java::trim(&value).to_ascii_lowercase().parse().unwrap_or_else(|_| {
            let message = format!("{name} is {}, neither true nor false, so it stays {default}", quote(&value));
            self.events.warn_each("ignored-setting", message);
            default
        }))
    }

    /// An error that shows a setting, its value and its origin.
    pub fn wrong(&self, name: &str, problem: &str) -> Error {
        let value = quote(self.raw(name).unwrap_or_default());
        let origin = self.user_origin(name).map(|origin| format!(" (from {})", show(origin))).unwrap_or_default();
        Error::new(Cause::BadSetting, format!("{}{origin} is {value}, which {problem}", show(name)))
    }
}

/// The leftmost `${name}` with no space or `$` inside.
fn find_reference(value: &str) -> Option<std::ops::Range<usize>> {
    value.match_indices("${").find_map(|(start, _)| {
        let length = value[start + 2..].find(['}', '$', ' '])?;
        (length > 0 && value[start + 2 + length..].starts_with('}')).then_some(start..start + length + 3)
    })
}
