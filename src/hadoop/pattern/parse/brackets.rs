//! Sets in brackets, such as `[a-z&&[^aeiou]]`.

use super::escape::Escape;
use super::parser::PatternParser;
use crate::hadoop::pattern::set::Set;
use crate::hadoop::pattern::syntax::{Parsed, lacking};

const NEVER_CLOSED: &str = "has a [ that is never closed";

/// The letters below U+0100 that have another case above it.
const WIDELY_CASED: &str = "IiKkSsÅåÿµ";

fn joined(members: Option<Set>, more: Set) -> Set {
    match members {
        Some(members) => members.union(&more),
        None => more,
    }
}

impl PatternParser {
    /// What follows a `[`.
    pub(super) fn brackets(&mut self) -> Parsed<Set> {
        let negated = self.eat_raw('^');
        let set = self.members()?;
        self.eat(']');
        Ok(if negated { set.negated() } else { set })
    }

    /// Everything before the closing `]`. A `]` that comes first is a member.
    fn members(&mut self) -> Parsed<Set> {
        let mut members: Option<Set> = None;
        loop {
            if self.peek() == Some(']')
                && let Some(set) = members
            {
                return Ok(set);
            }
            members = Some(if self.eat('[') {
                joined(members, self.nested(Self::brackets)?)
            } else if self.eat_intersection_sign()? {
                let right = self.right_side()?;
                match members {
                    Some(left) => left.intersection(&right),
                    None => right,
                }
            } else {
                joined(members, self.member()?)
            });
        }
    }

    fn eat_intersection_sign(&mut self) -> Parsed<bool> {
        let start = self.at;
        if !self.eat('&') {
            return Ok(false);
        }
        if self.eat('&') {
            return Ok(true);
        }
        if self.at > start + 1 {
            return lacking("a single & before white space in brackets under (?x)");
        }
        self.at = start;
        Ok(false)
    }

    /// What follows `&&`.
    fn right_side(&mut self) -> Parsed<Set> {
        let mut right = None;
        loop {
            let more = match self.peek().ok_or(NEVER_CLOSED)? {
                '&' if self.peek_raw(1) != Some('&') => {
                    return lacking("a single & after && in brackets");
                }
                ']' | '&' => {
                    return right
                        .map_or_else(|| lacking("&& with nothing after it in brackets"), Ok);
                }
                '[' => {
                    self.next();
                    self.nested(Self::brackets)?
                }
                _ => self.nested(Self::members)?,
            };
            right = Some(joined(right, more));
        }
    }

    /// A character, a range or a named set.
    fn member(&mut self) -> Parsed<Set> {
        let low = match self.range_end(false)? {
            Escape::Character(character) => character,
            Escape::Set(set) => return Ok(set),
        };
        if self.peek() != Some('-') || matches!(self.peek_raw(1), Some('[' | ']')) {
            let mut set = Set::single(low, self.flags.folding());
            set.wide &= low > '\u{ff}' || WIDELY_CASED.contains(low);
            return Ok(set);
        }
        self.next();
        match self.range_end(true)? {
            Escape::Character(high) if low <= high => {
                Ok(Set::range(low, high, self.flags.folding()))
            }
            _ => Err(format!("has a bad range after {}-", low.escape_debug())),
        }
    }

    fn range_end(&mut self, after_dash: bool) -> Parsed<Escape> {
        let character = self.next().ok_or(NEVER_CLOSED)?;
        if character != '\\' {
            return Ok(Escape::Character(character));
        }
        match self.escaped_letter()? {
            // In a range, `\v` is the vertical tab alone.
            'v' if after_dash || self.peek_raw(0) == Some('-') => Ok(Escape::Character('\x0b')),
            letter => self.escape(letter),
        }
    }
}
