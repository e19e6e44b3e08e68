//! UTF-8 text, read as Java reads its UTF-16.
//!
//! Java can stop between the two halves of a character above U+FFFF. Here that position is the
//! middle of the character's four bytes.

use std::borrow::Cow;
use std::ops::Range;

/// What lies beside a position.
#[derive(Clone, Copy, PartialEq)]
pub enum Symbol {
    Character(char),
    /// Half of a surrogate pair.
    Half(u16),
    /// Bytes that are not UTF-8. Nothing matches them.
    Invalid,
}

/// A symbol, and the position on its other side.
#[derive(Clone, Copy)]
pub struct TextStep {
    pub symbol: Symbol,
    pub to: usize,
}

/// The surrogate pair that `at` cuts in two.
#[inline]
fn pair_around(text: &[u8], at: usize) -> Option<[u16; 2]> {
    let start = at.checked_sub(2)?;
    if *text.get(start)? < 0xf0 {
        return None;
    }
    let mut pair = [0; 2];
    let (character, _) = bstr::decode_utf8(&text[start..]);
    character?.encode_utf16(&mut pair);
    Some(pair)
}

pub fn is_between_halves(text: &[u8], at: usize) -> bool {
    pair_around(text, at).is_some()
}

#[inline]
pub fn next(text: &[u8], at: usize) -> Option<TextStep> {
    let first = *text.get(at)?;
    if first.is_ascii() {
        return Some(TextStep {
            symbol: Symbol::Character(first.into()),
            to: at + 1,
        });
    }
    if let Some([_, low]) = pair_around(text, at) {
        return Some(TextStep {
            symbol: Symbol::Half(low),
            to: at + 2,
        });
    }
    let (character, length) = bstr::decode_utf8(&text[at..]);
    Some(TextStep {
        symbol: character.map_or(Symbol::Invalid, Symbol::Character),
        to: at + length,
    })
}

#[inline]
pub fn previous(text: &[u8], at: usize) -> Option<TextStep> {
    if at == 0 {
        return None;
    }
    if let Some([high, _]) = pair_around(text, at) {
        return Some(TextStep {
            symbol: Symbol::Half(high),
            to: at - 2,
        });
    }
    let (character, length) = bstr::decode_last_utf8(&text[..at]);
    Some(TextStep {
        symbol: character.map_or(Symbol::Invalid, Symbol::Character),
        to: at - length,
    })
}

/// The position one character later, or else one UTF-16 unit later.
#[inline]
pub fn forward(text: &[u8], at: usize, whole_characters: bool) -> Option<usize> {
    let to = next(text, at)?.to;
    Some(if to - at == 4 && !whole_characters {
        at + 2
    } else {
        to
    })
}

/// The position one character earlier, or else one UTF-16 unit earlier.
pub fn back(text: &[u8], at: usize, whole_characters: bool) -> Option<usize> {
    let to = previous(text, at)?.to;
    Some(if at - to == 4 && !whole_characters {
        at - 2
    } else {
        to
    })
}

/// The number of UTF-16 units in a range.
pub fn units(text: &[u8], range: Range<usize>) -> usize {
    let positions = std::iter::successors(Some(range.start), |at| forward(text, *at, false));
    positions.take_while(|at| *at < range.end).count()
}

/// The text of a range as Hadoop writes it, with `?` for half a character.
#[inline]
pub fn piece(text: &[u8], range: Range<usize>) -> Cow<'_, [u8]> {
    let cut_start = is_between_halves(text, range.start);
    let cut_end = is_between_halves(text, range.end);
    if range.is_empty() || !(cut_start || cut_end) {
        return Cow::Borrowed(&text[range]);
    }
    if range.len() == 2 {
        return Cow::Borrowed(b"?");
    }
    let mut bytes = text[range].to_vec();
    if cut_start {
        bytes.splice(..2, *b"?");
    }
    if cut_end {
        bytes.splice(bytes.len() - 2.., *b"?");
    }
    Cow::Owned(bytes)
}
