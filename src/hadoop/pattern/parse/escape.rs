//! What follows a backslash.

use super::parser::{Atom, PatternParser};
use crate::hadoop::pattern::property::{property, shorthand};
use crate::hadoop::pattern::set::Set;
use crate::hadoop::pattern::syntax::{Parsed, lacking};
use crate::hadoop::pattern::tree::{Anchor, Node, Reference};

/// An escape that may also stand in brackets.
pub enum Escape {
    Character(char),
    Set(Set),
}

impl PatternParser {
    pub(super) fn escaped_atom(&mut self) -> Parsed<Atom> {
        let letter = self.escaped_letter()?;
        Ok(Atom::Node(match letter {
            'A' => Node::Anchor(Anchor::TextStart),
            'z' => Node::Anchor(Anchor::TextEnd),
            'Z' => Node::Anchor(Anchor::LastLineEnd {
                unix: self.flags.unix_lines,
            }),
            'b' if self.peek() == Some('{') && self.peek_raw(1) == Some('g') => {
                return lacking(r"\b{g}");
            }
            'b' | 'B' => Node::Anchor(Anchor::WordBorder {
                negated: letter == 'B',
                unicode: self.flags.unicode_classes,
            }),
            'R' => Node::LineBreak,
            'G' | 'X' => return lacking(&format!("\\{letter}")),
            'k' => Node::Reference(Reference {
                group: self.named_reference()?,
                folding: self.flags.folding(),
            }),
            '1'..='9' => Node::Reference(Reference {
                group: self.numbered_reference(letter),
                folding: self.flags.folding(),
            }),
            _ => match self.escape(letter)? {
                Escape::Character(character) => return Ok(Atom::Character(character)),
                Escape::Set(set) => self.one_of(set),
            },
        }))
    }

    pub(super) fn escaped_letter(&mut self) -> Parsed<char> {
        Ok(self.next_raw().ok_or("ends in a backslash")?)
    }

    fn named_reference(&mut self) -> Parsed<usize> {
        if !self.eat('<') {
            return Err(r"has a \k without <name>".into());
        }
        let name = self.group_name()?;
        self.names
            .get(&name)
            .copied()
            .ok_or_else(|| format!("refers to {name}, but no earlier group has that name"))
    }

    /// Further digits count only while they name a group that exists.
    fn numbered_reference(&mut self, first: char) -> usize {
        let mut number = first as usize - '0' as usize;
        while let Some(digit) = self.peek().and_then(|digit| digit.to_digit(10)) {
            let longer = 10 * number + digit as usize;
            if longer > self.groups {
                break;
            }
            number = longer;
            self.next();
        }
        number
    }

    pub(super) fn escape(&mut self, letter: char) -> Parsed<Escape> {
        if let Some(set) = shorthand(letter, self.flags) {
            return Ok(Escape::Set(set));
        }
        let code = match letter {
            'p' => return Ok(Escape::Set(self.property()?)),
            'P' => return Ok(Escape::Set(self.property()?.negated())),
            'N' => return lacking(r"\N{name}"),
            'a' => Some(0x07),
            't' => Some(0x09),
            'n' => Some(0x0a),
            'f' => Some(0x0c),
            'r' => Some(0x0d),
            'e' => Some(0x1b),
            'c' => self.next().map(|control| u32::from(control) ^ 64),
            '0' => self.octal(),
            'x' if self.eat('{') => self.braced_hex(),
            'x' => self.hex(2),
            'u' => self.utf16(),
            _ if letter.is_ascii_alphanumeric() => None,
            _ => Some(letter.into()),
        };
        if matches!(code, Some(0xd800..0xe000)) {
            return lacking("half of a surrogate pair");
        }
        code.and_then(char::from_u32)
            .map(Escape::Character)
            .ok_or_else(|| format!("has a bad escape at \\{letter}"))
    }

    fn octal(&mut self) -> Option<u32> {
        let max_digits = if self.peek()? <= '3' { 3 } else { 2 };
        self.number(8, max_digits)
    }

    fn braced_hex(&mut self) -> Option<u32> {
        let code = self.number(16, usize::MAX)?;
        if self.eat('}') { Some(code) } else { None }
    }

    fn hex(&mut self, length: usize) -> Option<u32> {
        let digits = self.digits(16, length);
        if digits.len() < length {
            return None;
        }
        u32::from_str_radix(&digits, 16).ok()
    }

    /// One UTF-16 unit, or the character of two that make a pair.
    fn utf16(&mut self) -> Option<u32> {
        let first = self.hex(4)?;
        if (0xd800..0xdc00).contains(&first) && self.eat('\\') && self.eat('u') {
            let second = self.hex(4)?;
            let pair = char::decode_utf16([first as u16, second as u16]).next()?;
            return Some(pair.map_or(first, u32::from));
        }
        Some(first)
    }

    fn property(&mut self) -> Parsed<Set> {
        let mut name = String::new();
        if self.eat('{') {
            self.peek();
            while !self.eat_raw('}') {
                name.push(self.next_raw().ok_or("lacks a closing }")?);
            }
        } else if let Some(letter) = self.next() {
            name.push(letter);
        }
        property(&name, self.flags)
    }
}
