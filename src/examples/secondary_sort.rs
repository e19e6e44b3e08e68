//! `secondarysort`: pairs of integers, sorted by both and grouped by the first.

use crate::{Arguments, Chain, Emit, Input, Output, Result, Text, words};

const RULE: &[u8] = &[b'-'; 48];

fn integer(word: &[u8]) -> Result<i32, String> {
    let number = str::from_utf8(word).ok().and_then(|text| text.parse().ok());
    number.ok_or_else(|| {
        format!(
            "{:?} is not a 32-bit integer",
            String::from_utf8_lossy(word)
        )
    })
}

/// Java's `Math.abs` leaves the least integer negative, and so would the remainder.
fn partition(first: i32, reducers: usize) -> usize {
    let partition = first.wrapping_mul(127).wrapping_abs() % reducers as i32;
    assert!(
        partition >= 0,
        "Hadoop's partitioner gives {partition} for {first}, unless the reducers are a power of two"
    );
    partition as usize
}

pub fn secondary_sort(arguments: &mut Arguments) -> Result<Chain> {
    let [input, output] = arguments.exactly()?;
    let pairs = Input::lines([input]).map(|_, line, out: &mut Emit<(i32, i32), i32>| {
        let mut numbers = words(line).map(integer);
        match (numbers.next(), numbers.next().unwrap_or(Ok(0))) {
            (None, _) => {}
            (Some(Ok(first)), Ok(second)) => out.emit((first, second), second),
            (Some(Err(problem)), _) | (_, Err(problem)) => out.fail(problem),
        }
    });
    let grouped = pairs
        .partition_by(|(first, _), reducers| partition(first, reducers))
        .group_by(|(first, _), key| key.rising::<i32>(first));
    // The rule between groups has no value, so the reducer lays out whole lines.
    let separator = arguments
        .config
        .text("mapreduce.output.textoutputformat.separator", "\t")?;
    let lines = grouped
        .sort_by(|(_, second), key| key.rising::<i32>(second))
        .reduce(move |(first, _), seconds, out: &mut Emit<Text, ()>| {
            out.emit(RULE, ());
            let mut digits = itoa::Buffer::new();
            let mut line = String::with_capacity(32) + digits.format(first) + &separator;
            let start = line.len();
            for second in seconds {
                line.truncate(start);
                line.push_str(digits.format(second));
                out.emit(line.as_bytes(), ());
            }
        });
    Ok(lines.write(Output::text(output)))
}
