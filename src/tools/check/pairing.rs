//! Pairs off the lines that two outputs share, first exactly and then allowing for rounding.

use std::cmp::Ordering;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::numbers::are_close;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?").expect("the pattern is valid")
});

/// The items of two lists that have no partner in the other list.
pub struct Unpaired<T> {
    pub first: Vec<T>,
    pub second: Vec<T>,
}

/// A line taken apart: `a 1.5 b 2` has the text `a # b #` and the numbers `1.5` and `2`.
struct ParsedLine<'a> {
    line: &'a [u8],
    text: Box<[u8]>,
    numbers: Box<[&'a str]>,
}

impl<'a> ParsedLine<'a> {
    fn new(line: &'a [u8]) -> Self {
        let numbers = NUMBER
            .find_iter(line)
            .filter_map(|found| found.as_bytes().to_str().ok());
        Self {
            line,
            text: NUMBER.replace_all(line, b"#").into(),
            numbers: numbers.collect(),
        }
    }

    /// Orders lines by their text, and then by the first numbers that are not the same.
    fn compare(&self, other: &Self, are_same: fn(&str, &str) -> bool) -> Ordering {
        if self.text != other.text {
            return self.text.cmp(&other.text);
        }
        let value = |number: &str| number.parse::<f64>().unwrap_or_default();
        for (own, others) in self.numbers.iter().zip(&other.numbers) {
            if !are_same(own, others) {
                return value(own).total_cmp(&value(others)).then(own.cmp(others));
            }
        }
        Ordering::Equal
    }
}

/// The lines of two sorted outputs that have no partner, even if rounding is allowed for.
pub fn unpaired_lines<'a>(first: &'a [Vec<u8>], second: &'a [Vec<u8>]) -> Unpaired<&'a [u8]> {
    // Most lines have an exact partner, and so need not be parsed.
    let inexact = pair_off(
        first.iter().map(Vec::as_slice).collect(),
        second.iter().map(Vec::as_slice).collect(),
        Ord::cmp,
    );
    let distinct = pair_off(
        parse_and_sort(inexact.first),
        parse_and_sort(inexact.second),
        |own, other| own.compare(other, are_close),
    );
    Unpaired {
        first: distinct.first.iter().map(|parsed| parsed.line).collect(),
        second: distinct.second.iter().map(|parsed| parsed.line).collect(),
    }
}

fn parse_and_sort(lines: Vec<&[u8]>) -> Vec<ParsedLine<'_>> {
    let mut parsed: Vec<_> = lines.into_iter().map(ParsedLine::new).collect();
    parsed.sort_unstable_by(|own, other| own.compare(other, str::eq));
    parsed
}

/// Walks through two sorted lists, and removes each pair of items that `order` finds equal.
///
/// The lists are changed in place, because a copy would double the memory that a check needs.
fn pair_off<T>(
    mut first: Vec<T>,
    mut second: Vec<T>,
    order: impl Fn(&T, &T) -> Ordering,
) -> Unpaired<T> {
    let mut first_is_paired = vec![false; first.len()];
    let mut second_is_paired = vec![false; second.len()];
    let mut in_first = 0;
    let mut in_second = 0;
    while in_first < first.len() && in_second < second.len() {
        match order(&first[in_first], &second[in_second]) {
            Ordering::Less => in_first += 1,
            Ordering::Greater => in_second += 1,
            Ordering::Equal => {
                first_is_paired[in_first] = true;
                second_is_paired[in_second] = true;
                in_first += 1;
                in_second += 1;
            }
        }
    }
    remove_paired(&mut first, first_is_paired);
    remove_paired(&mut second, second_is_paired);
    Unpaired { first, second }
}

fn remove_paired<T>(items: &mut Vec<T>, is_paired: Vec<bool>) {
    // `retain` visits each item once and in order, so the flags keep step with the items.
    let mut flags = is_paired.into_iter();
    items.retain(|_| flags.next() == Some(false));
}
