//! Takes lines apart into their decimals and their shape.
//!
//! The line `v1.2 7 [0.5, 1e-05]` has the decimals 0.5 and 0.00001, and the shape `v1.2 7 [#, #]`.
//! A decimal has a point or an exponent, and is not part of a longer word. Integers stay in the
//! shape, so they must be equal.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::lines::for_each_line;
use super::tolerance::Tolerance;
use crate::base::error::Result;

/// Stands for a decimal in a shape. No line holds this byte.
const PLACEHOLDER: u8 = b'\n';
/// An `f64` needs no more significant digits than this.
const MAX_F64_DIGITS: usize = 17;

/// A line that has been taken apart.
pub struct ShapedLine<'a> {
    pub text: &'a [u8],
    pub shape: &'a [u8],
    pub decimals: &'a [f64],
}

/// A decimal and its place in a line.
struct FoundDecimal {
    place: Range<usize>,
    value: f64,
}

/// Takes lines apart, and keeps its buffers from one to the next.
pub struct LineParser {
    tolerance: Tolerance,
    /// For each byte of a block, 1 if a decimal may lie around it.
    hints: Vec<u8>,
    shape: Vec<u8>,
    decimals: Vec<f64>,
}

impl LineParser {
    pub fn new(tolerance: Tolerance) -> Self {
        Self {
            tolerance,
            hints: Vec::new(),
            shape: Vec::new(),
            decimals: Vec::new(),
        }
    }

    pub fn for_each_line(
        &mut self,
        block: &[u8],
        mut each: impl FnMut(ShapedLine) -> Result<()>,
    ) -> Result<()> {
        mark_hints(block, &mut self.hints);
        let mut hints = memchr_iter(1, &self.hints).peekable();
        for_each_line(block, |place| {
            let text = &block[place.clone()];
            self.shape.clear();
            self.decimals.clear();
            let mut copied = 0;
            while let Some(hint) = hints.next_if(|hint| *hint < place.end) {
                if hint >= place.start + copied
                    && let Some(found) = decimal_around(text, hint - place.start, self.tolerance)
                    && found.place.start >= copied
                {
                    self.shape
                        .extend_from_slice(&text[copied..found.place.start]);
                    self.shape.push(PLACEHOLDER);
                    self.decimals.push(found.value);
                    copied = found.place.end;
                }
            }
            let mut shape = text;
            if copied > 0 {
                self.shape.extend_from_slice(&text[copied..]);
                shape = &self.shape;
            }
            let decimals = &self.decimals;
            each(ShapedLine {
                text,
                shape,
                decimals,
            })
        })
    }
}

/// Marks the places that deserve a closer look. The loop has no branches, so that the compiler
/// makes it test many bytes at once.
fn mark_hints(block: &[u8], hints: &mut Vec<u8>) {
    // The first byte and the last two lack neighbours, and keep this mark.
    hints.clear();
    hints.resize(block.len(), 1);
    let Some(length) = block.len().checked_sub(3) else {
        return;
    };
    let marked = &mut hints[1..][..length];
    let previous = &block[..length];
    let current = &block[1..][..length];
    let next = &block[2..][..length];
    let after_next = &block[3..][..length];
    for at in 0..length {
        marked[at] = is_hint(previous[at], current[at], next[at], after_next[at]) as u8;
    }
}

/// Whether `current` is the point of `0.5`, or the start of `1e5`, `nan` or `inf`.
#[inline(always)]
fn is_hint(previous: u8, current: u8, next: u8, after_next: u8) -> bool {
    let is_digit = |byte: u8| byte.wrapping_sub(b'0') < 10;
    let is = |byte: u8, small_letter: u8| byte | 0x20 == small_letter;
    let is_letter = |byte: u8| (byte | 0x20).wrapping_sub(b'a') < 26;

    let is_point = (current == b'.') & is_digit(next);
    let is_power = is_digit(current) & is(next, b'e');
    let is_nan = is(current, b'n') & is(next, b'a') & is(after_next, b'n');
    let is_infinity = is(current, b'i') & is(next, b'n') & is(after_next, b'f');
    let starts_word = !is_digit(previous) & !is_letter(previous);
    is_point | (starts_word & (is_power | is_nan | is_infinity))
}

/// The decimal that a hint points at, if there is one.
#[inline]
fn decimal_around(line: &[u8], hint: usize, tolerance: Tolerance) -> Option<FoundDecimal> {
    let mut place = match line[hint] {
        b'.' => place_around_point(line, hint)?,
        b'0'..=b'9' => hint..exponent_end(line, hint + 1)?,
        _ => place_of_name(line, hint)?,
    };
    if !stands_alone(line, &place) {
        return None;
    }
    let unsigned = &line[place.clone()];
    let mut value: f64 = str::from_utf8(unsigned).ok()?.parse().ok()?;
    if (!value.is_normal() || tolerance.is_zero()) && loses_digits(unsigned, value, tolerance) {
        return None;
    }
    // In `a-1.5` and `1.0-2.0`, the dash is no sign.
    if let [before @ .., sign @ (b'-' | b'+')] = &line[..place.start]
        && !before.last().is_some_and(|byte| is_word_byte(*byte))
    {
        place.start -= 1;
        // Zero and NaN are the same with either sign.
        if *sign == b'-' && value > 0.0 {
            value = -value;
        }
    }
    Some(FoundDecimal { place, value })
}

#[inline]
fn place_around_point(line: &[u8], point: usize) -> Option<Range<usize>> {
    let before = line[..point].iter().rev();
    let start = point - before.take_while(|byte| byte.is_ascii_digit()).count();
    let end = digits_end(line, point + 1)?;
    Some(start..exponent_end(line, end).unwrap_or(end))
}

/// Where the digits end that start at `start`. There must be at least one.
#[inline]
fn digits_end(line: &[u8], start: usize) -> Option<usize> {
    let rest = line.get(start..)?.iter();
    match rest.take_while(|byte| byte.is_ascii_digit()).count() {
        0 => None,
        digits => Some(start + digits),
    }
}

#[inline]
fn exponent_end(line: &[u8], start: usize) -> Option<usize> {
    match line.get(start..)? {
        [b'e' | b'E', b'-' | b'+', ..] => digits_end(line, start + 2),
        [b'e' | b'E', ..] => digits_end(line, start + 1),
        _ => None,
    }
}

/// NaN and infinity as Java, Python, C and Go write them. In a key they are words like any other.
fn place_of_name(line: &[u8], start: usize) -> Option<Range<usize>> {
    let names = ["NaN", "nan", "Infinity", "inf", "Inf"];
    let rest = &line[start..];
    let name = names
        .iter()
        .find(|name| rest.starts_with(name.as_bytes()))?;
    memchr(b'\t', &line[..start])?;
    Some(start..start + name.len())
}

/// False for a part of `v1.2`, `1.2.3.4` or `1.5b`. A full stop may follow.
#[inline]
fn stands_alone(line: &[u8], place: &Range<usize>) -> bool {
    let is_joined_before = match line[..place.start].last() {
        Some(byte) => *byte == b'.' || is_word_byte(*byte),
        None => false,
    };
    let is_joined_after = match line[place.end..] {
        [b'.', byte, ..] | [byte, ..] => is_word_byte(byte),
        [] => false,
    };
    !is_joined_before && !is_joined_after
}

#[inline]
fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether an `f64` is too small for this number, which must then be compared as text.
fn loses_digits(unsigned: &[u8], value: f64, tolerance: Tolerance) -> bool {
    if unsigned[0].is_ascii_alphabetic() {
        return false;
    }
    let mantissa = unsigned.split(|byte| matches!(byte, b'e' | b'E')).next();
    let mantissa = mantissa.unwrap_or_default();
    let is_significant = |byte: &u8| matches!(byte, b'1'..=b'9');
    let Some(first) = mantissa.iter().position(is_significant) else {
        return false;
    };
    let last = mantissa.iter().rposition(is_significant).unwrap_or(first);
    let digits = mantissa[first..=last].iter().filter(|byte| **byte != b'.');
    let is_out_of_range = value == 0.0 || value.is_infinite();
    is_out_of_range || (tolerance.is_zero() && digits.count() > MAX_F64_DIGITS)
}
