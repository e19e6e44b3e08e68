//! Hadoop's path patterns (`GlobPattern`), such as `logs/{2026,2027}/part-*`. No disk is read here.

use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use regex::bytes::Regex;

use crate::base::error::{Cause, Error, Result};
use crate::base::text::show;

/// Braces that hold a `/` multiply a pattern. This many results are allowed.
const MAX_PATTERNS: usize = 10_000;

/// Cuts a list at the commas outside `{}`.
pub fn split_list(list: &str) -> Vec<&str> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (at, character) in list.char_indices() {
        match character {
            '{' => depth += 1,
            '}' if depth > 0 => depth -= 1,
            ',' if depth == 0 => {
                items.push(&list[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    items.push(&list[start..]);
    items
}

/// A pattern for a whole path.
pub struct PathPattern {
    /// The ways to match. Each has a pattern for every name between the slashes.
    pub(super) choices: Vec<Vec<NamePattern>>,
}

impl PathPattern {
    pub fn new(pattern: &str) -> Result<Self> {
        let mut choices = Vec::new();
        for choice in flatten(pattern)? {
            let mut names = Vec::new();
            for name in choice.split('/').filter(|name| !name.is_empty()) {
                names.push(compile(name).map_err(|reason| malformed(pattern, reason))?);
            }
            choices.push(names);
        }
        Ok(Self { choices })
    }

    pub fn matches(&self, path: &Path) -> bool {
        let names: Vec<_> = path.iter().filter(|name| *name != "/").collect();
        self.choices.iter().any(|choice| {
            let mut pairs = choice.iter().zip(&names);
            choice.len() == names.len()
                && pairs.all(|(pattern, name)| pattern.matches_bytes(name.as_bytes()))
        })
    }
}

/// A pattern for one name, such as `part-*`.
pub enum NamePattern {
    Literal(String),
    Wild(Regex),
}

impl NamePattern {
    pub fn new(pattern: &str) -> Result<Self> {
        compile(pattern).map_err(|reason| malformed(pattern, reason))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.matches_bytes(name.as_bytes())
    }

    fn matches_bytes(&self, name: &[u8]) -> bool {
        match self {
            Self::Literal(literal) => literal.as_bytes() == name,
            Self::Wild(regex) => regex.is_match(name),
        }
    }
}

/// The path that a pattern without wildcards names, with its backslashes taken out.
pub fn literal(pattern: &str) -> Option<String> {
    match compile(pattern) {
        Ok(NamePattern::Literal(path)) => Some(path),
        _ => None,
    }
}

fn malformed(pattern: &str, reason: &str) -> Error {
    Error::usage(format!("the path pattern {} {reason}", show(pattern)))
        .advise("put a backslash before a character that is part of a name")
}

/// Writes out the choices of braces that hold a `/`, so that matching can go one name at a time.
/// For example, `{a/b,c}/d` becomes `a/b/d` and `c/d`.
fn flatten(pattern: &str) -> Result<Vec<String>> {
    let mut done = Vec::new();
    let mut waiting = vec![pattern.to_owned()];
    while let Some(next) = waiting.pop() {
        if let Some(inside) = braces_with_slash(&next) {
            let before = &next[..inside.start - 1];
            let after = &next[inside.end + 1..];
            for choice in split_list(&next[inside]) {
                waiting.push(format!("{before}{choice}{after}"));
            }
        } else {
            done.push(next);
        }
        if done.len() + waiting.len() > MAX_PATTERNS {
            let message = format!(
                "the braces in {} give more than the limit of {MAX_PATTERNS} paths",
                show(pattern)
            );
            return Err(Error::new(Cause::Limit, message).advise("use * for some of the choices"));
        }
    }
    Ok(done)
}

/// Finds the inside of the first outermost braces that hold a `/`.
fn braces_with_slash(pattern: &str) -> Option<Range<usize>> {
    let mut depth = 0;
    let mut start = 0;
    let mut characters = pattern.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => {
                characters.next();
            }
            '{' => {
                if depth == 0 {
                    start = at + 1;
                }
                depth += 1;
            }
            '}' if depth == 1 && pattern[start..at].contains('/') => return Some(start..at),
            '}' if depth > 0 => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Turns the pattern for one name into a regular expression, or says what is wrong with it.
fn compile(pattern: &str) -> Result<NamePattern, &'static str> {
    let mut translation = GlobTranslation::default();
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => translation.add_literal(characters.next().ok_or("ends in a backslash")?),
            '[' if translation.in_set => return Err("has a [ inside a set"),
            '[' => {
                let negation = characters.next_if(|next| matches!(next, '!' | '^'));
                translation.add_syntax(if negation.is_some() { "[^" } else { "[" });
                translation.in_set = true;
            }
            _ => translation.add(character),
        }
    }
    translation.finish()
}

/// A pattern that is on its way to becoming a regular expression.
#[derive(Default)]
struct GlobTranslation {
    regex: String,
    /// The plain characters so far. They are the result if no wildcard comes.
    literal: String,
    has_wildcard: bool,
    /// Whether a `[` is open.
    in_set: bool,
    open_braces: usize,
}

impl GlobTranslation {
    fn add(&mut self, character: char) {
        match character {
            ']' if self.in_set => {
                self.in_set = false;
                self.add_syntax("]");
            }
            '-' if self.in_set => self.add_syntax("-"),
            _ if self.in_set => self.add_literal(character),
            '*' => self.add_syntax(".*"),
            '?' => self.add_syntax("."),
            '{' => {
                self.open_braces += 1;
                self.add_syntax("(?:");
            }
            ',' if self.open_braces > 0 => self.add_syntax("|"),
            '}' if self.open_braces > 0 => {
                self.open_braces -= 1;
                self.add_syntax(")");
            }
            _ => self.add_literal(character),
        }
    }

    fn add_syntax(&mut self, syntax: &str) {
        self.has_wildcard = true;
        self.regex.push_str(syntax);
    }

    fn add_literal(&mut self, character: char) {
        self.literal.push(character);
        self.regex.push_str(&regex::escape(&character.to_string()));
    }

    fn finish(self) -> Result<NamePattern, &'static str> {
        if !self.has_wildcard {
            return Ok(NamePattern::Literal(self.literal));
        }
        if self.in_set {
            return Err("has a [ that is never closed");
        }
        if self.open_braces > 0 {
            return Err("has a { that is never closed");
        }
        match Regex::new(&format!("(?s)^(?:{})$", self.regex)) {
            Ok(regex) => Ok(NamePattern::Wild(regex)),
            Err(_) => Err("has a bad set, or is too intricate"),
        }
    }
}
