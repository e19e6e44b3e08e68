//! Finds the fields that `-k` options name in a key, and makes a hash or a sort key of them.

use std::ops::Range;

use memchr::memmem::Finder;

use super::decimal::{LeadingDecimal, invert};
use super::spec::{KeySpec, TO_THE_END, parse_options};
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::hadoop::config::{Config, keys};
use crate::hadoop::java;
use crate::hadoop::record::escape_into;

/// The first byte of a field's sort key. A missing field sorts before any other.
const MISSING_FIELD: u8 = 0;
const TEXT_FIELD: u8 = 1;

/// The `-k` options of a partitioner or a comparator, and the separator of the key's fields.
pub struct KeyFields {
    specs: Vec<KeySpec>,
    separator: Finder<'static>,
}

/// Where Hadoop takes a field to lie in a key. It may reach beyond the key's end.
#[derive(Clone, Copy)]
struct FieldExtent {
    start: usize,
    length: usize,
}

impl KeyFields {
    /// `options` is the value of `setting`.
    pub fn new(setting: &str, options: &str, config: &Config, reporter: &Reporter) -> Result<Self> {
        let specs = parse_options(setting, options, config, reporter)?;
        let separator = config.text(keys::KEY_FIELD_SEPARATOR, "\t")?;
        let uses_later_field = specs
            .iter()
            .any(|spec| spec.start.field > 1 || spec.end.field > 1);
        if separator.len() > 1 && uses_later_field {
            let message = format!(
                "{} has several bytes; Hadoop then measures each field after the first too long, \
                 and mr does the same",
                keys::KEY_FIELD_SEPARATOR
            );
            reporter.warn_each(Rule::LongKeySeparator, message);
        }
        Ok(Self {
            specs,
            separator: Finder::new(&separator).into_owned(),
        })
    }

    /// Whether the options name no field at all.
    pub fn is_empty(&self) -> bool {
        self.specs.is_empty()
    }

    /// The hash that `KeyFieldBasedPartitioner` gives a key.
    pub fn hash(&self, key: &[u8]) -> i32 {
        let text = java::repair(key);
        if self.specs.is_empty() {
            return java::string_hash(&text);
        }
        let key = text.as_bytes();
        let mut hash = 0;
        for spec in &self.specs {
            if let Some(range) = self.range(key, spec) {
                hash = java::fold_hash(hash, &key[range]);
            }
        }
        hash
    }

    /// Appends the named parts of a key, with the separator between them.
    pub fn put_text(&self, key: &[u8], out: &mut Vec<u8>) {
        for (number, spec) in self.specs.iter().enumerate() {
            let Some(range) = self.range(key, spec) else {
                continue;
            };
            if number > 0 {
                out.extend_from_slice(self.separator.needle());
            }
            out.extend_from_slice(&key[range]);
        }
    }

    /// Appends bytes that sort as `KeyFieldBasedComparator` sorts the key. Calls `on_odd_number`
    /// with each numeric field on which Hadoop's order may differ.
    pub fn put_sort_key(&self, key: &[u8], out: &mut Vec<u8>, on_odd_number: impl Fn(&[u8])) {
        for spec in &self.specs {
            let start = out.len();
            match self.range(key, spec) {
                None => out.push(MISSING_FIELD),
                Some(range) if spec.is_numeric => {
                    let first_byte = key[range.start];
                    let field = &key[range];
                    let number = LeadingDecimal::parse(field);
                    number.put_sort_key(first_byte, out);
                    if !number.is_plain(self.separator.needle()) {
                        on_odd_number(field);
                    }
                }
                Some(range) => {
                    out.push(TEXT_FIELD);
                    escape_into(&key[range], out);
                }
            }
            if spec.is_reversed {
                invert(&mut out[start..]);
            }
        }
    }

    /// The bytes that one `-k` names, or `None` if the key ends before them.
    #[inline]
    fn range(&self, key: &[u8], spec: &KeySpec) -> Option<Range<usize>> {
        let first_field = self.field(key, spec.start.field)?;
        let start = first_field.start + spec.start.byte - 1;
        if start >= key.len() {
            return None;
        }
        let last_field = if spec.end.field == TO_THE_END {
            None
        } else if spec.end.field == spec.start.field {
            Some(first_field)
        } else {
            self.field(key, spec.end.field)
        };
        let end = match last_field {
            None => key.len(),
            Some(field) if spec.end.byte == TO_THE_END => field.start + field.length,
            Some(field) => field.start + spec.end.byte,
        };
        Some(start..end.clamp(start, key.len()))
    }

    /// Finds a field by its number.
    ///
    /// Hadoop looks for the next separator one byte after the start of the last one, and yet adds
    /// the whole separator's length. That shifts the fields when a separator has several bytes.
    #[inline]
    fn field(&self, key: &[u8], number: usize) -> Option<FieldExtent> {
        let mut rest = key;
        let mut start = 0;
        for _ in 1..number {
            let length = self.find_separator(rest)?;
            rest = &rest[length + 1..];
            start += length + self.separator.needle().len();
        }
        let length = self.find_separator(rest).unwrap_or(rest.len());
        Some(FieldExtent { start, length })
    }

    #[inline]
    fn find_separator(&self, bytes: &[u8]) -> Option<usize> {
        match self.separator.needle() {
            [separator] => bytes.iter().position(|byte| byte == separator),
            _ => self.separator.find(bytes),
        }
    }
}
