//! Keeps a job's settings, and reads them as text, numbers and flags.

use std::collections::BTreeMap;

use super::references::{find_reference, outside_value};
use super::{keys, names, verdicts};
use crate::base::error::{Cause, Error, Result};
use crate::base::text::{quote, show};
use crate::base::units::parse_size;
use crate::hadoop::java;

const MAX_EXPANSIONS: usize = 20;

/// The origin of a value that the job's own code or the submission set.
pub const BY_PROGRAM: &str = "programmatically";
pub const BY_COMMAND_LINE: &str = "from command line";
pub const BY_DEFAULT: &str = "default";

/// One setting's value, and where it came from.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Not expanded.
    pub value: String,
    pub origin: String,
    /// Whether later files cannot change it.
    pub is_final: bool,
    /// Whether a site file made it final. Hadoop's tasks read those files again, so there it
    /// outranks `-D` too.
    pub is_final_for_tasks: bool,
}

/// A job's settings. An old name and its new one are one setting, and an empty value counts as
/// unset.
#[derive(Clone)]
pub struct Config {
    pub(super) entries: BTreeMap<String, Entry>,
    /// The values that were not set, because the setting was final.
    pub(super) blocked: Vec<BlockedValue>,
}

/// An attempt to change a final setting.
#[derive(Clone)]
pub(super) struct BlockedValue {
    pub name: String,
    pub origin: String,
}

impl Config {
    pub(crate) fn new() -> Self {
        let mut config = Self {
            entries: BTreeMap::new(),
            blocked: Vec::new(),
        };
        for (name, value) in names::DEFAULTS {
            config.set_from(name, value, BY_DEFAULT);
        }
        config
    }

    /// Sets a value as the job's program, which outranks the command line.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.set_from(name, value, BY_PROGRAM);
    }

    pub(crate) fn set_from(&mut self, name: &str, value: impl ToString, origin: &str) {
        let name = names::current(name);
        let mut entry = Entry {
            value: value.to_string(),
            origin: origin.to_owned(),
            is_final: false,
            is_final_for_tasks: false,
        };
        if let Some(earlier) = self.entries.get(name) {
            if earlier.is_final_for_tasks && !verdicts::is_settled_by_client(name) {
                self.block(name, entry);
                return;
            }
            entry.is_final = earlier.is_final;
        }
        self.entries.insert(name.to_owned(), entry);
    }

    /// Sets a value from a file, which an earlier file's `final` blocks.
    pub(super) fn load(&mut self, name: &str, entry: Entry) {
        let name = names::current(name);
        if self
            .entries
            .get(name)
            .is_some_and(|earlier| earlier.is_final)
        {
            self.block(name, entry);
            return;
        }
        match self.entries.get_mut(name) {
            // An empty value changes nothing, but it can make the earlier one final.
            Some(earlier) if entry.value.is_empty() => {
                earlier.is_final = entry.is_final;
                earlier.is_final_for_tasks = entry.is_final_for_tasks;
            }
            _ => {
                self.entries.insert(name.to_owned(), entry);
            }
        }
    }

    fn block(&mut self, name: &str, entry: Entry) {
        if self.entries[name].value != entry.value {
            self.blocked.push(BlockedValue {
                name: name.to_owned(),
                origin: entry.origin,
            });
        }
    }

    pub(crate) fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.get(names::current(name))
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.entries
            .iter()
            .map(|(name, entry)| (name.as_str(), entry))
            .filter(|(_, entry)| !entry.value.is_empty())
    }

    /// These settings alone, with their references expanded. The others have their defaults.
    pub(crate) fn only(&self, names: &[&str]) -> Self {
        let mut chosen = Self::new();
        for name in names {
            if let Some(entry) = self.entry(name)
                && let Ok(Some(value)) = self.get(name)
            {
                chosen.set_from(name, value, &entry.origin);
            }
        }
        chosen
    }

    /// The same settings without those that still have their defaults.
    pub(crate) fn without_defaults(mut self) -> Self {
        self.entries.retain(|_, entry| entry.origin != BY_DEFAULT);
        self
    }

    /// Where the user gave a value: the command line or a file.
    pub(crate) fn user_origin(&self, name: &str) -> Option<&str> {
        let origin = self
            .entry(name)
            .filter(|entry| !entry.value.is_empty())?
            .origin
            .as_str();
        match origin {
            BY_DEFAULT | BY_PROGRAM => None,
            BY_COMMAND_LINE => Some("-D"),
            _ => Some(origin),
        }
    }

    /// Takes a URI, or Hadoop's short forms `local` and `host:port`.
    pub(crate) fn set_default_fs(&mut self, uri: &str, origin: &str) {
        match uri {
            "local" => self.set_from(keys::DEFAULT_FS, "file:///", origin),
            _ if !uri.contains('/') => {
                self.set_from(keys::DEFAULT_FS, format!("hdfs://{uri}"), origin)
            }
            _ => self.set_from(keys::DEFAULT_FS, uri, origin),
        }
    }

    /// Whether the user has made bare paths mean real files, as they do in Hadoop's local mode.
    pub(crate) fn has_local_default_fs(&self) -> Result<bool> {
        Ok(self.user_origin(keys::DEFAULT_FS).is_some()
            && self.text(keys::DEFAULT_FS, "")?.trim().starts_with("file:"))
    }

    /// The inputs that the user named by a setting, to which a job adds its own.
    pub(crate) fn given_inputs(&self) -> Result<Vec<String>> {
        if self.user_origin(keys::INPUT_DIR).is_none() {
            return Ok(Vec::new());
        }
        let list = self.text(keys::INPUT_DIR, "")?;
        let mut inputs = Vec::new();
        let mut input = String::new();
        let mut characters = list.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => {
                    if let Some(escaped) = characters.next() {
                        input.push(escaped);
                    }
                }
                ',' => inputs.push(std::mem::take(&mut input)),
                _ => input.push(character),
            }
        }
        inputs.push(input);
        if inputs.iter().any(String::is_empty) {
            return Err(self
                .wrong(keys::INPUT_DIR, "holds an empty path")
                .advise("remove the spare comma"));
        }
        Ok(inputs)
    }

    /// A value with its `${}` references expanded.
    pub fn get(&self, name: &str) -> Result<Option<String>> {
        let Some(raw) = self.raw(name) else {
            return Ok(None);
        };
        let mut value = raw.to_owned();
        for _ in 0..MAX_EXPANSIONS {
            let Some(reference) = find_reference(&value) else {
                return Ok(Some(value).filter(|value| !value.is_empty()));
            };
            // Hadoop stops at the first reference that it cannot resolve.
            let referred_name = &value[reference.start + "${".len()..reference.end - "}".len()];
            let Some(replacement) = self.resolve(referred_name) else {
                return Ok(Some(value));
            };
            if replacement.contains(&value[reference.clone()]) {
                return Ok(Some(raw.to_owned()));
            }
            value.replace_range(reference, &replacement);
        }
        Err(self
            .wrong(
                name,
                &format!("needs more than the limit of {MAX_EXPANSIONS} ${{}} expansions"),
            )
            .advise("look for settings that refer to each other"))
    }

    fn raw(&self, name: &str) -> Option<&str> {
        self.entry(name)
            .map(|entry| entry.value.as_str())
            .filter(|value| !value.is_empty())
    }

    fn resolve(&self, reference: &str) -> Option<String> {
        outside_value(reference).or_else(|| self.raw(reference).map(str::to_owned))
    }

    /// A value, or `default` if it is unset.
    pub fn text(&self, name: &str, default: &str) -> Result<String> {
        Ok(self.get(name)?.unwrap_or_else(|| default.to_owned()))
    }

    /// A whole number in decimal or `0x` hex, which must fit `N`.
    pub fn number<N: TryFrom<i64>>(&self, name: &str) -> Result<Option<N>> {
        let Some(value) = self.get(name)? else {
            return Ok(None);
        };
        let text = java::trim(&value).to_ascii_lowercase();
        let is_hex = text.trim_start_matches('-').starts_with("0x");
        let number = if is_hex {
            i64::from_str_radix(&text.replacen("0x", "", 1), 16)
        } else {
            text.parse()
        };
        let number = number.map_err(|_| {
            let advice = match parse_size(&text) {
                Ok(bytes) => format!("Hadoop takes no suffix here; write {bytes}"),
                Err(_) => "write it in plain digits, within 64 bits".to_owned(),
            };
            self.wrong(name, "is not a whole number").advise(advice)
        })?;
        if let Ok(fitting) = N::try_from(number) {
            return Ok(Some(fitting));
        }
        let problem = if number < 0 {
            "is negative"
        } else {
            "is too large"
        };
        Err(self
            .wrong(name, problem)
            .advise("give it a value in range, or leave it out"))
    }

    /// `true` or `false` in any case. Anything else means `default`, as in Hadoop.
    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        let Some(value) = self.get(name)? else {
            return Ok(default);
        };
        Ok(parse_flag(&value).unwrap_or(default))
    }

    /// An error that shows a setting, its value and its origin.
    pub fn wrong(&self, name: &str, problem: &str) -> Error {
        let value = quote(self.raw(name).unwrap_or_default());
        let origin = self
            .user_origin(name)
            .map(|origin| format!(" (from {})", show(origin)))
            .unwrap_or_default();
        Error::new(
            Cause::BadSetting,
            format!("{}{origin} is {value}, which {problem}", show(name)),
        )
    }
}

pub(super) fn parse_flag(value: &str) -> Option<bool> {
    java::trim(value).to_ascii_lowercase().parse().ok()
}
