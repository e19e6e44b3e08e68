//! Learns a job's secrets from its command line, settings and environment, and masks them wherever
//! they turn up.

mod find;
mod names;
mod needle;

use std::ops::Range;

use bstr::ByteSlice;

use super::settings::Config;
use crate::base::counters::Counters;
use crate::base::text::show;
use needle::{MIN_MASKED_ALONE, Needle};

const MASK: &str = "******";

/// A number up to this long, such as a count of tokens, is masked only beside its name.
const MAX_ORDINARY_DIGITS: usize = 5;

/// The secrets of one job.
#[derive(Clone, Debug, Default)]
pub struct Secrets {
    needles: Vec<Needle>,
}

impl Secrets {
    pub fn is_sensitive(name: &str) -> bool {
        names::is_sensitive(name)
    }

    /// The secrets in the words of a command line, and in the environment that its tasks would
    /// inherit.
    pub fn of_words<'a>(words: impl IntoIterator<Item = &'a String>) -> Self {
        let mut secrets = Self::default();
        let mut previous = "";
        for word in words {
            if follows_secret_flag(previous, word) {
                secrets.add(&format!("{previous} "), word);
            }
            if let Some((name, value)) = word.split_once('=')
                && name.chars().all(names::is_name_character)
            {
                secrets.add_named(name.strip_prefix("-D").unwrap_or(name), value);
            }
            secrets.add_inner(word);
            previous = word;
        }
        secrets.add_inherited();
        secrets
    }

    pub fn with_settings(mut self, config: &Config) -> Self {
        for (name, entry) in config.entries() {
            self.add_named(name, &entry.value);
            self.add_inner(&entry.value);
            if entry.value.contains("${")
                && let Ok(Some(expanded)) = config.get(name)
            {
                self.add_named(name, &expanded);
                self.add_inner(&expanded);
            }
        }
        self
    }

    fn add_inherited(&mut self) {
        for (name, value) in std::env::vars_os() {
            let name = name.to_string_lossy();
            let value = value.to_string_lossy();
            if names::is_secret_variable(&name, &value) {
                self.add_named(&name, &value);
            }
            self.add_from_urls(&value);
        }
    }

    fn add_named(&mut self, name: &str, value: &str) {
        if names::is_sensitive(name) {
            self.add(&format!("{name}="), value);
        }
    }

    /// Adds the secrets inside a command, a list of variables or a URL.
    fn add_inner(&mut self, text: &str) {
        for found in find::after_names(text)
            .into_iter()
            .chain(find::after_flags(text))
        {
            if !is_reference(found.value) {
                self.add(found.lead, found.value);
            }
        }
        self.add_from_urls(text);
    }

    fn add_from_urls(&mut self, text: &str) {
        for place in find::in_urls(text.as_bytes()) {
            let secret = text.as_bytes()[place].to_str_lossy();
            self.add_alone(&secret);
            self.add_alone(&find::percent_decoded(&secret));
        }
    }

    /// `lead` is the text before the value, such as `password=`.
    fn add(&mut self, lead: &str, value: &str) {
        if !value.is_empty() && is_ordinary(value.trim()) {
            self.add_needle(lead, value);
        }
        self.add_alone(value);
    }

    fn add_alone(&mut self, value: &str) {
        // A log is masked line by line.
        for line in value.split(['\n', '\r']).map(str::trim) {
            if is_ordinary(line) {
                continue;
            }
            self.add_needle("", line);
            // Messages escape what they show, and printed commands what they quote.
            self.add_needle("", &show(line));
            self.add_needle("", &line.replace('\'', r"'\''"));
        }
    }

    fn add_needle(&mut self, lead: &str, secret: &str) {
        let needle = Needle::new(lead, secret);
        if self.needles.iter().all(|known| known.text != needle.text) {
            self.needles.push(needle);
        }
    }

    /// Where the job's own secrets stand, in any order.
    fn known_places(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        for needle in &self.needles {
            needle.find_in(bytes, &mut places);
        }
        places
    }

    /// Where secrets stand, in order. The password in a URL is one even if the job was not given
    /// it.
    fn places(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let mut places = self.known_places(bytes);
        places.extend(find::in_urls(bytes));
        joined(places)
    }

    /// The same for a word of a command, all of which is secret if the word before it says so.
    pub fn places_in_word(&self, previous: &str, word: &str) -> Vec<Range<usize>> {
        if follows_secret_flag(previous, word) && !word.is_empty() {
            let whole = 0..word.len();
            return vec![whole];
        }
        self.places(word.as_bytes())
    }

    pub fn mask(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.mask_bytes(text.as_bytes())).into_owned()
    }

    pub fn mask_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        masked(bytes, &self.places(bytes))
    }

    pub fn mask_words(&self, words: &[String]) -> Vec<String> {
        let mut shown = Vec::new();
        let mut previous = "";
        for word in words {
            let bytes = masked(word.as_bytes(), &self.places_in_word(previous, word));
            shown.push(String::from_utf8_lossy(&bytes).into_owned());
            previous = word;
        }
        shown
    }

    pub fn mask_setting(&self, name: &str, value: &str) -> String {
        if names::is_sensitive(name) {
            MASK.to_owned()
        } else {
            self.mask(value)
        }
    }

    pub fn mask_counters(&self, counters: &Counters) -> Counters {
        let mut masked = Counters::default();
        for (group, name, value) in counters.iter() {
            if Counters::is_users(group) {
                masked.add(&self.mask(group), &self.mask(name), value);
            } else {
                masked.add(group, name, value);
            }
        }
        masked
    }

    /// Overwrites the job's own secrets in records with stars, and says whether there were any.
    /// Every length stays as it is, so binary records can still be read.
    pub fn blot_out(&self, records: &mut [u8]) -> bool {
        let places = self.known_places(records);
        let found_any = !places.is_empty();
        for place in places {
            records[place].fill(b'*');
        }
        found_any
    }

    /// How much of an unfinished line can be masked now, without cutting through a secret.
    pub fn complete_length(&self, unfinished: &[u8]) -> usize {
        // The second half waits, so a secret that is still arriving lies wholly within it.
        let middle = unfinished.len() / 2;
        let around = self
            .places(unfinished)
            .into_iter()
            .find(|place| place.contains(&middle));
        around.map_or(middle, |place| place.end)
    }
}

fn follows_secret_flag(previous: &str, word: &str) -> bool {
    names::is_secret_flag(previous) && find::is_flag_value(word)
}

fn is_ordinary(value: &str) -> bool {
    let is_small_number = value.len() <= MAX_ORDINARY_DIGITS && value.parse::<u64>().is_ok();
    value.len() < MIN_MASKED_ALONE || is_small_number || matches!(value, "true" | "false")
}

/// Whether a value such as `$DB_PASSWORD` only tells a shell where the secret is.
fn is_reference(value: &str) -> bool {
    let Some(name) = value.strip_prefix('$') else {
        return false;
    };
    let name = name.trim_start_matches('{').trim_end_matches('}');
    !name.is_empty()
        && name
            .chars()
            .all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'))
}

/// The places in order, with those that overlap as one.
fn joined(mut places: Vec<Range<usize>>) -> Vec<Range<usize>> {
    places.sort_by_key(|place| place.start);
    let mut joined: Vec<Range<usize>> = Vec::new();
    for place in places {
        match joined.last_mut() {
            Some(last) if place.start < last.end => last.end = last.end.max(place.end),
            _ => joined.push(place),
        }
    }
    joined
}

fn masked(bytes: &[u8], places: &[Range<usize>]) -> Vec<u8> {
    let mut masked = Vec::with_capacity(bytes.len());
    let mut done = 0;
    for place in places {
        masked.extend_from_slice(&bytes[done..place.start]);
        masked.extend_from_slice(MASK.as_bytes());
        done = place.end;
    }
    masked.extend_from_slice(&bytes[done..]);
    masked
}
