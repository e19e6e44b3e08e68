//! Decides whether the text that a user typed names a key, or a part of it.

use bstr::ByteSlice;

use crate::hadoop::record::Grouping;

/// How a text names a key. The earlier variant is the likelier meaning.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    WholeKey,
    /// It is the key without the quotes of JSON.
    Unquoted,
    /// It is the fields that the partitioner looks at.
    GroupText,
    /// It is a field, or several, after so many others.
    Field(usize),
    /// It stands between any punctuation, as `u7` does in `u7#12`, after so many such marks.
    Word(usize),
}

/// The text that a user typed, and what the job takes for the fields of a key.
pub struct KeyName<'a> {
    wanted: &'a [u8],
    /// The same as JSON would write it between quotes, if that differs.
    escaped: Option<Vec<u8>>,
    separators: Vec<Vec<u8>>,
    /// Whether the job groups different keys. If not, only a key's first fields can name it.
    has_groups: bool,
}

impl<'a> KeyName<'a> {
    pub fn new(wanted: &'a [u8], separators: Vec<Vec<u8>>, has_groups: bool) -> Self {
        let escaped = json_escaped(wanted);
        Self {
            wanted,
            escaped: (escaped != wanted).then_some(escaped),
            separators,
            has_groups,
        }
    }

    /// The likeliest way in which this names a key with this `text`.
    pub fn naming_of(&self, text: &[u8]) -> Option<Naming> {
        if text == self.wanted {
            return Some(Naming::WholeKey);
        }
        if self.is_quoted_in(text) {
            return Some(Naming::Unquoted);
        }
        let plain = self.place_in(text, self.wanted);
        let naming = plain.or_else(|| self.place_in(text, self.escaped.as_ref()?))?;
        if self.has_groups || naming == Naming::Field(0) {
            return Some(naming);
        }
        None
    }

    /// Whether this is the text of the key's group, for a grouping that has one.
    pub fn is_group_of(&self, key: &[u8], grouping: &Grouping, scratch: &mut Vec<u8>) -> bool {
        if !grouping.is_text {
            return false;
        }
        scratch.clear();
        (grouping.encode)(key, scratch);
        scratch == self.wanted || self.is_quoted_in(scratch)
    }

    fn is_quoted_in(&self, text: &[u8]) -> bool {
        let [b'"', inside @ .., b'"'] = text else {
            return false;
        };
        inside == self.escaped.as_deref().unwrap_or(self.wanted)
    }

    fn place_in(&self, text: &[u8], spelling: &[u8]) -> Option<Naming> {
        if spelling.is_empty() {
            return None;
        }
        // JSON's lists and Java's objects are written as `["u7", 3]` and `(user=u7, time=3)`.
        let is_list = matches!(text, [b'[' | b'(' | b'{', ..]);
        let mut best = None;
        for start in 0..text.len() {
            if text[start] != spelling[0] || !text[start..].starts_with(spelling) {
                continue;
            }
            let before = &text[..start];
            let after = &text[start + spelling.len()..];
            let naming = self.naming_between(before, after, is_list);
            best = [best, naming].into_iter().flatten().min();
        }
        best
    }

    fn naming_between(&self, before: &[u8], after: &[u8], is_list: bool) -> Option<Naming> {
        if self.starts_field(before, is_list) && self.ends_field(after, is_list) {
            let mut earlier_fields = 0;
            for separator in &self.separators {
                earlier_fields += before.find_iter(separator).count();
            }
            if is_list {
                earlier_fields += before.find_iter(",").count();
            }
            return Some(Naming::Field(earlier_fields));
        }
        let is_mark = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
        if before.last().is_none_or(is_mark) && after.first().is_none_or(is_mark) {
            return Some(Naming::Word(before.iter().filter(|b| is_mark(b)).count()));
        }
        None
    }

    fn starts_field(&self, before: &[u8], is_list: bool) -> bool {
        let before = before.strip_suffix(b"\"").unwrap_or(before);
        if is_list
            && matches!(
                before.trim_ascii_end(),
                [.., b'[' | b'(' | b'{' | b',' | b'=']
            )
        {
            return true;
        }
        before.is_empty() || self.separators.iter().any(|mark| before.ends_with(mark))
    }

    fn ends_field(&self, after: &[u8], is_list: bool) -> bool {
        let after = after.strip_prefix(b"\"").unwrap_or(after);
        if is_list && matches!(after, [b']' | b')' | b'}' | b',', ..]) {
            return true;
        }
        after.is_empty() || self.separators.iter().any(|mark| after.starts_with(mark))
    }
}

/// A text as Python's `json` writes it, and so as it stands in a key of mrjob.
fn json_escaped(text: &[u8]) -> Vec<u8> {
    let mut escaped = String::new();
    for character in text.chars() {
        if character == '"' || character == '\\' {
            escaped.push('\\');
        }
        if character.is_ascii() {
            escaped.push(character);
            continue;
        }
        for unit in character.encode_utf16(&mut [0; 2]) {
            escaped += &format!("\\u{unit:04x}");
        }
    }
    escaped.into_bytes()
}
