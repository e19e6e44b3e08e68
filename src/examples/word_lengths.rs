//! `wordmean`, `wordstandarddeviation` and `wordmedian`: statistics of the lengths of words.
//!
//! Each job writes a few totals. It then reads them back, and prints the figure that they give.
//! Lengths are counted as Java counts them, in UTF-16 code units.

use std::collections::BTreeMap;
use std::path::Path;

use super::word_count::sum_counts;
use crate::{
    Arguments, Chain, Count, Emit, Input, Output, Result, Text, float_text, read_output,
    utf16_length,
};

const NO_WORDS: &str = "The input has no words.";

/// The lines of a job's output, as a number for each key.
type Totals = BTreeMap<String, i64>;

pub fn mean(arguments: &mut Arguments) -> Result<Chain> {
    let job = sum_lengths::<false>(arguments)?;
    with_conclusion(job, arguments, describe_mean)
}

pub fn deviation(arguments: &mut Arguments) -> Result<Chain> {
    let job = sum_lengths::<true>(arguments)?;
    with_conclusion(job, arguments, describe_deviation)
}

/// Counts the words of each length.
pub fn median(arguments: &mut Arguments) -> Result<Chain> {
    let [input, output] = arguments.exactly()?;
    let job = Input::lines([input])
        .map_words(|word, out: &mut Emit<i32, Count>| out.emit(utf16_length(word) as i32, 1))
        .fold(|a, b| a + b)
        .reduce(sum_counts::<i32>)
        .write(Output::text(output));
    with_conclusion(job, arguments, describe_median)
}

/// A job that counts the words and sums their lengths, and perhaps the squares of their lengths.
/// `SQUARES` is a constant so that the mapper does not test it for each word.
fn sum_lengths<const SQUARES: bool>(arguments: &Arguments) -> Result<Chain> {
    let [input, output] = arguments.exactly()?;
    let lengths = Input::lines([input]).map_words(|word, out: &mut Emit<Text, i64>| {
        let length = utf16_length(word) as i64;
        out.emit(b"length", length);
        if SQUARES {
            out.emit(b"square", length * length);
        }
        out.emit(b"count", 1);
    });
    let sums = lengths.fold(|a, b| a + b).sorted();
    Ok(sums.write(Output::text(output)))
}

/// Makes the job print what `describe` says of its totals.
fn with_conclusion(
    job: Chain,
    arguments: &Arguments,
    describe: fn(&Totals) -> String,
) -> Result<Chain> {
    let config = &arguments.config;
    let separator = config.text("mapreduce.output.textoutputformat.separator", "\t")?;
    Ok(job.conclude(move |output: &Path| {
        let totals = read_totals(output, &separator)?;
        if totals.is_empty() {
            return Ok(NO_WORDS.to_owned());
        }
        Ok(describe(&totals))
    }))
}

/// Reads every part. Hadoop's jobs read only the first, and so are wrong with several reducers.
fn read_totals(output: &Path, separator: &str) -> Result<Totals> {
    let mut totals = Totals::new();
    read_output(output, |line| {
        let line = String::from_utf8_lossy(line);
        if let Some((key, number)) = line.rsplit_once(separator)
            && let Ok(total) = number.parse::<i64>()
        {
            *totals.entry(key.to_owned()).or_default() += total;
        }
    })?;
    Ok(totals)
}

/// One of the totals, divided by the number of words.
fn per_word(totals: &Totals, name: &str) -> f64 {
    let total = totals.get(name).copied().unwrap_or(0);
    let words = totals.get("count").copied().unwrap_or(0);
    total as f64 / words as f64
}

fn describe_mean(totals: &Totals) -> String {
    format!("The mean is: {}", float_text(per_word(totals, "length")))
}

fn describe_deviation(totals: &Totals) -> String {
    let variance = per_word(totals, "square") - per_word(totals, "length").powi(2);
    // Rounding can leave the variance just below zero.
    let deviation = variance.max(0.0).sqrt();
    format!("The standard deviation is: {}", float_text(deviation))
}

fn describe_median(totals: &Totals) -> String {
    // As text, "10" sorts before "2", so the lengths are sorted again as numbers.
    let mut counts = BTreeMap::new();
    for (length, count) in totals {
        if let Ok(length) = length.parse::<u32>() {
            counts.insert(length, *count);
        }
    }
    let words: i64 = counts.values().sum();
    let middle = (words + 1) / 2;
    let mut seen = 0;
    for (length, count) in counts {
        seen += count;
        if seen >= middle {
            return format!("The median is: {length}");
        }
    }
    NO_WORDS.to_owned()
}
