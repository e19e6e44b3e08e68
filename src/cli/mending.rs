//! Applies a finding's changes to the words of a streaming job.

use crate::base::remedy::JobChange;
use crate::hadoop::config::current_name;

/// A streaming job's words, parted where Hadoop parts them.
pub struct StreamingWords {
    /// The job's name and the generic options, which must come first.
    generic: Vec<String>,
    own: Vec<String>,
}

impl StreamingWords {
    /// The last `own` of the words are streaming's own options.
    pub fn new(words: &[String], own: usize) -> Self {
        let (generic, own) = words.split_at(words.len().saturating_sub(own));
        Self {
            generic: generic.to_vec(),
            own: own.to_vec(),
        }
    }

    pub fn into_words(self) -> Vec<String> {
        [self.generic, self.own].concat()
    }

    pub fn apply(&mut self, change: &JobChange) {
        match change {
            JobChange::Set { name, value } => self.set(name, value),
            JobChange::Rename { from, to } => {
                if let Some(value) = self.take_setting(from) {
                    self.set(to, &value);
                }
            }
            JobChange::Use { option, value } => {
                take_option(&mut self.own, option);
                self.own.extend([option.clone(), value.clone()]);
            }
            JobChange::Drop { option } => {
                take_option(&mut self.own, option);
            }
            JobChange::Export { assignment } => {
                self.own.extend(["-cmdenv".to_owned(), assignment.clone()]);
            }
            JobChange::Ship { path } => {
                let list = match take_option(&mut self.generic, "-files") {
                    Some(list) => format!("{list},{path}"),
                    None => path.clone(),
                };
                self.generic.extend(["-files".to_owned(), list]);
            }
            JobChange::Run { .. } => {}
        }
    }

    fn set(&mut self, name: &str, value: &str) {
        self.take_setting(name);
        self.generic
            .extend(["-D".to_owned(), format!("{name}={value}")]);
    }

    /// Removes a setting, under its old name too, and returns the value that counted.
    fn take_setting(&mut self, name: &str) -> Option<String> {
        let generic = take_assignments(&mut self.generic, "-D", name);
        take_assignments(&mut self.own, "-jobconf", name).or(generic)
    }
}

/// Removes each `OPTION NAME=VALUE` and `OPTIONNAME=VALUE`, and returns the last value.
fn take_assignments(words: &mut Vec<String>, option: &str, name: &str) -> Option<String> {
    let mut last = None;
    let mut index = 0;
    while index < words.len() {
        let (length, assignment) = match words[index].strip_prefix(option) {
            Some("") => (2, words.get(index + 1).map_or("", String::as_str)),
            attached => (1, attached.unwrap_or_default()),
        };
        match assignment.split_once('=') {
            Some((given, value)) if current_name(given) == current_name(name) => {
                last = Some(value.to_owned());
                words.drain(index..index + length);
            }
            _ => index += length,
        }
    }
    last
}

/// Removes an option in each of its spellings. Returns its first value, which Hadoop would keep.
fn take_option(words: &mut Vec<String>, option: &str) -> Option<String> {
    let mut first = None;
    let mut rest = std::mem::take(words).into_iter();
    while let Some(word) = rest.next() {
        let name = word.split('=').next().unwrap_or_default();
        if name != option && name.strip_prefix('-') != Some(option) {
            words.push(word);
            continue;
        }
        let value = match word.split_once('=') {
            Some((_, attached)) => Some(attached.to_owned()),
            None => rest.next(),
        };
        first = first.or(value);
    }
    first
}
