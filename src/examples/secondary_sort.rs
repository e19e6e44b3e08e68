//! `secondarysort`: pairs of integers, sorted by both and grouped by the first.
//!
//! MapReduce sorts keys and not values. So the mapper puts both numbers in the key, while the
//! partitioner and the grouping look only at the first. Each group's values then arrive in order.

use crate::{
    Arguments, Chain, Emit, Input, Output, Result, Text, Values, integer, put_integer, words,
};

/// The line that comes before each group.
const DIVIDER: &[u8] = &[b'-'; 48];

/// Hadoop's partitioner multiplies the first number by this.
const HASH_FACTOR: i32 = 127;

/// Two integers and a usual separator fit in this many bytes.
const LINE_CAPACITY: usize = 32;

/// The two numbers of an input line.
type NumberPair = (i32, i32);

pub fn secondary_sort(arguments: &mut Arguments) -> Result<Chain> {
    let [input, output] = arguments.exactly()?;
    let config = &arguments.config;
    let separator = config.text("mapreduce.output.textoutputformat.separator", "\t")?;
    Ok(Input::lines([input])
        .map(
            |_, line, out: &mut Emit<NumberPair, i32>| match parse_pair(line) {
                Ok(Some((first, second))) => out.emit((first, second), second),
                Ok(None) => {}
                Err(problem) => out.fail(problem),
            },
        )
        .partition_by(|(first, _), reducers| partition(first, reducers))
        .group_by_first_field()
        .reduce(move |(first, _), seconds, out| write_group(first, seconds, &separator, out))
        .write(Output::text(output)))
}

/// Reads the first two words of a line. A blank line has no pair, and a missing second is 0.
#[inline]
fn parse_pair(line: &[u8]) -> Result<Option<NumberPair>, String> {
    let mut words = words(line);
    let first = match words.next() {
        Some(word) => parse_integer(word)?,
        None => return Ok(None),
    };
    let second = match words.next() {
        Some(word) => parse_integer(word)?,
        None => 0,
    };
    Ok(Some((first, second)))
}

#[inline(always)]
fn parse_integer(word: &[u8]) -> Result<i32, String> {
    integer(word).ok_or_else(|| {
        let text = String::from_utf8_lossy(word);
        format!("{text:?} is not a 32-bit integer")
    })
}

fn partition(first: i32, reducers: usize) -> usize {
    let partition = first.wrapping_mul(HASH_FACTOR).wrapping_abs() % reducers as i32;
    // Java's `Math.abs` leaves the least integer negative, and then Hadoop's job fails too.
    assert!(
        partition >= 0,
        "Hadoop's partitioner gives {partition} for {first}, unless the reducers are a power of two"
    );
    partition as usize
}

/// Emits whole lines as keys, because the divider has no value and so no separator.
#[inline]
fn write_group(
    first: i32,
    seconds: &mut Values<NumberPair, i32>,
    separator: &str,
    out: &mut Emit<Text, ()>,
) {
    out.emit(DIVIDER, ());
    let mut line = Vec::with_capacity(LINE_CAPACITY);
    put_integer(first.into(), &mut line);
    line.extend_from_slice(separator.as_bytes());
    let shared_length = line.len();
    for second in seconds {
        line.truncate(shared_length);
        put_integer(second.into(), &mut line);
        out.emit(&line, ());
    }
}
