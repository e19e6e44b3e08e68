//! Pairs off the lines that two outputs share, first exactly and then allowing for rounding.

use std::cmp::Ordering;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::numbers::UpToRounding;
use crate::tools::diff::{Closeness, NumberRows, find_partners};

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

    /// Only lines of one shape can be partners.
    fn shape(&self) -> (&[u8], usize) {
        (&self.text, self.numbers.len())
    }

    fn ranks(&self) -> impl Iterator<Item = u64> {
        self.numbers.iter().copied().map(UpToRounding::rank_of)
    }
}

/// The lines of two sorted outputs that have no partner, even if rounding is allowed for.
pub fn unpaired_lines<'a>(first: &'a [Vec<u8>], second: &'a [Vec<u8>]) -> Unpaired<&'a [u8]> {
    // Most lines have an exact partner, and so need not be parsed.
    let inexact = pair_off(
        first.iter().map(Vec::as_slice).collect(),
        second.iter().map(Vec::as_slice).collect(),
    );
    let first = parse_and_sort(inexact.first);
    let second = parse_and_sort(inexact.second);
    let mut unpaired = Unpaired {
        first: Vec::new(),
        second: Vec::new(),
    };
    let mut later = &second[..];
    for own in first.chunk_by(|line, next| line.shape() == next.shape()) {
        let shape = own[0].shape();
        let start = later.partition_point(|line| line.shape() < shape);
        let end = later.partition_point(|line| line.shape() <= shape);
        unpaired
            .second
            .extend(later[..start].iter().map(|parsed| parsed.line));
        pair_shape(own, &later[start..end], &mut unpaired);
        later = &later[end..];
    }
    unpaired
        .second
        .extend(later.iter().map(|parsed| parsed.line));
    unpaired
}

fn parse_and_sort(lines: Vec<&[u8]>) -> Vec<ParsedLine<'_>> {
    let mut parsed: Vec<_> = lines.into_iter().map(ParsedLine::new).collect();
    parsed.sort_unstable_by(|own, other| {
        let by_shape = own.shape().cmp(&other.shape());
        let by_numbers = by_shape.then_with(|| own.ranks().cmp(other.ranks()));
        by_numbers.then_with(|| own.line.cmp(other.line))
    });
    parsed
}

/// Pairs off lines of one shape as `mr diff` does, and adds the rest to `unpaired`.
fn pair_shape<'a>(
    first: &[ParsedLine<'a>],
    second: &[ParsedLine<'a>],
    unpaired: &mut Unpaired<&'a [u8]>,
) {
    let width = first[0].numbers.len();
    let numbers_of = |lines: &[ParsedLine<'a>]| -> Vec<&'a str> {
        lines
            .iter()
            .flat_map(|line| line.numbers.iter().copied())
            .collect()
    };
    let is_paired = find_partners(
        NumberRows {
            values: &numbers_of(first),
            width,
        },
        NumberRows {
            values: &numbers_of(second),
            width,
        },
        UpToRounding,
    );
    push_unpaired(first, &is_paired.first, &mut unpaired.first);
    push_unpaired(second, &is_paired.second, &mut unpaired.second);
}

/// Lines without numbers get no flags. They had no exact partner, and so have none.
fn push_unpaired<'a>(lines: &[ParsedLine<'a>], is_paired: &[bool], out: &mut Vec<&'a [u8]>) {
    for (index, parsed) in lines.iter().enumerate() {
        if is_paired.get(index) != Some(&true) {
            out.push(parsed.line);
        }
    }
}

/// Walks through two sorted lists, and removes each pair of equal items.
///
/// The lists are changed in place, because a copy would double the memory that a check needs.
fn pair_off<T: Ord>(mut first: Vec<T>, mut second: Vec<T>) -> Unpaired<T> {
    let mut first_is_paired = vec![false; first.len()];
    let mut second_is_paired = vec![false; second.len()];
    let mut in_first = 0;
    let mut in_second = 0;
    while in_first < first.len() && in_second < second.len() {
        match first[in_first].cmp(&second[in_second]) {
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
