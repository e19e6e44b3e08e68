//! The parser's state, and how it takes the characters of a pattern. Under `(?x)`, all but the
//! `raw` methods skip white space and comments.

use std::collections::HashMap;

use crate::hadoop::pattern::set::Set;
use crate::hadoop::pattern::syntax::{Flags, Parsed};
use crate::hadoop::pattern::tree::{MAX_COUNT, Node};

const MAX_DEPTH: usize = 60;

/// What may stand before a quantifier.
pub(super) enum Atom {
    Character(char),
    Node(Node),
    /// `(?i)`, which matches nothing and takes no quantifier.
    FlagChange,
}

/// A pattern that is partly read.
#[derive(Default)]
pub(super) struct PatternParser {
    pub input: Vec<char>,
    /// The position of the next character in `input`.
    pub at: usize,
    pub flags: Flags,
    /// How many groups and brackets are open.
    pub depth: usize,
    /// How many capturing groups have begun.
    pub groups: usize,
    /// The number of each named group.
    pub names: HashMap<String, usize>,
    /// Whether Java would step by whole characters, and not by UTF-16 units.
    pub whole_characters: bool,
}

/// The pattern with escapes in place of `\Q…\E`.
pub fn unquote(java: &str) -> Vec<char> {
    let mut plain = String::new();
    let mut rest = java.chars();
    while let Some(character) = rest.next() {
        if character == '\\'
            && let Some(after) = rest.as_str().strip_prefix('Q')
        {
            let (quoted, after) = after.split_once("\\E").unwrap_or((after, ""));
            push_escaped(&mut plain, quoted);
            rest = after.chars();
            continue;
        }
        plain.push(character);
        if character == '\\'
            && let Some(escaped) = rest.next()
        {
            plain.push(escaped);
        }
    }
    plain.chars().collect()
}

fn push_escaped(plain: &mut String, quoted: &str) {
    for (index, character) in quoted.char_indices() {
        if index == 0 && character.is_ascii_digit() {
            // A bare digit would become part of an escape just before it. The code of `7` is
            // hexadecimal 37.
            plain.push_str(r"\x3");
        } else if character.is_ascii() && !character.is_ascii_alphanumeric() {
            plain.push('\\');
        }
        plain.push(character);
    }
}

impl PatternParser {
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(format!("nests past the limit of {MAX_DEPTH}"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub(super) fn one_of(&mut self, set: Set) -> Node {
        self.whole_characters |= set.wide;
        Node::Set(set)
    }

    /// A name and its `>`.
    pub(super) fn group_name(&mut self) -> Parsed<String> {
        let mut name = String::new();
        while let Some(character) = self.next_if(|character| character.is_ascii_alphanumeric()) {
            name.push(character);
        }
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) || !self.eat('>') {
            return Err(
                "has a bad group name: write a letter, then letters or digits, then >".into(),
            );
        }
        Ok(name)
    }

    pub(super) fn peek_raw(&self, ahead: usize) -> Option<char> {
        self.input.get(self.at + ahead).copied()
    }

    pub(super) fn next_raw(&mut self) -> Option<char> {
        let character = self.peek_raw(0)?;
        self.at += 1;
        Some(character)
    }

    pub(super) fn eat_raw(&mut self, wanted: char) -> bool {
        self.peek_raw(0) == Some(wanted) && self.next_raw().is_some()
    }

    pub(super) fn peek(&mut self) -> Option<char> {
        while self.flags.comments {
            match self.peek_raw(0)? {
                ' ' | '\t'..='\r' => self.at += 1,
                '#' => self.skip_comment(),
                _ => break,
            }
        }
        self.peek_raw(0)
    }

    fn skip_comment(&mut self) {
        let ends = if self.flags.unix_lines {
            "\0\n"
        } else {
            "\0\n\r\u{85}\u{2028}\u{2029}"
        };
        while self
            .peek_raw(0)
            .is_some_and(|character| !ends.contains(character))
        {
            self.at += 1;
        }
    }

    pub(super) fn next_if(&mut self, wanted: impl FnOnce(char) -> bool) -> Option<char> {
        if wanted(self.peek()?) {
            self.next_raw()
        } else {
            None
        }
    }

    pub(super) fn next(&mut self) -> Option<char> {
        self.next_if(|_| true)
    }

    pub(super) fn eat(&mut self, wanted: char) -> bool {
        self.next_if(|character| character == wanted).is_some()
    }

    pub(super) fn digits(&mut self, radix: u32, max_digits: usize) -> String {
        std::iter::from_fn(|| self.next_if(|digit| digit.is_digit(radix)))
            .take(max_digits)
            .collect()
    }

    /// A number that fits a Java `int`.
    pub(super) fn number(&mut self, radix: u32, max_digits: usize) -> Option<u32> {
        u32::from_str_radix(&self.digits(radix, max_digits), radix)
            .ok()
            .filter(|number| *number <= MAX_COUNT)
    }

    /// Whether the rest of the pattern has a character above U+FFFF. Java then counts characters
    /// and not units.
    pub(super) fn has_wide_character_ahead(&self) -> bool {
        self.input[self.at..]
            .iter()
            .any(|character| *character > '\u{ffff}')
    }
}
