//! The jobs that count and measure words.

use std::collections::BTreeMap;
use std::path::Path;

use crate::{
    Arguments, Chain, Count, Datum, Emit, Input, Mapped, Output, Reduced, Result, Text, float_text,
    read_output, split_list, utf16_length,
};

const NO_WORDS: &str = "The input has no words.";

/// Hadoop sums in 32 bits and wraps in silence.
fn int_sums<K: Datum>(counts: Mapped<K, Count>) -> Reduced<K, i32> {
    counts.fold(|a, b| a + b).reduce(|key, counts, out| {
        let total: i64 = counts.sum();
        match i32::try_from(total) {
            Ok(total) => out.emit(key, total),
            Err(_) => out.fail(format!(
                "the count {total} does not fit Hadoop's IntWritable"
            )),
        }
    })
}

fn count_words(lines: Input<i64, Text>, output: String) -> Chain {
    int_sums(lines.map_words(|word, out: &mut Emit<Text, Count>| out.emit(word, 1)))
        .write(Output::text(output))
}

pub fn word_count(arguments: &mut Arguments) -> Result<Chain> {
    let (inputs, output) = arguments.inputs_and_output()?;
    Ok(count_words(Input::lines(inputs), output))
}

pub fn multi_file_count(arguments: &mut Arguments) -> Result<Chain> {
    let [inputs, output] = arguments.exactly()?;
    Ok(count_words(
        Input::bare_lines(split_list(&inputs)).combined(),
        output,
    ))
}

/// Prints what `conclude` makes of the totals in all the parts, where Hadoop reads back only the first.
fn concluding(
    job: Chain,
    arguments: &Arguments,
    conclude: fn(&BTreeMap<String, i64>) -> String,
) -> Result<Chain> {
    let separator = arguments
        .config
        .text("mapreduce.output.textoutputformat.separator", "\t")?;
    Ok(job.conclude(move |output: &Path| {
        let mut totals = BTreeMap::new();
        read_output(output, |line| {
            if let Some((key, Ok(total))) = String::from_utf8_lossy(line)
                .rsplit_once(&separator)
                .map(|(key, total)| (key, total.parse::<i64>()))
            {
                *totals.entry(key.to_owned()).or_default() += total;
            }
        })?;
        Ok(if totals.is_empty() {
            NO_WORDS.to_owned()
        } else {
            conclude(&totals)
        })
    }))
}

fn length_sums<const SQUARES: bool>(arguments: &Arguments) -> Result<Chain> {
    let [input, output] = arguments.exactly()?;
    let lengths = Input::lines([input]).map_words(|word, out: &mut Emit<Text, i64>| {
        let length = utf16_length(word) as i64;
        out.emit(b"length", length);
        if SQUARES {
            out.emit(b"square", length * length);
        }
        out.emit(b"count", 1);
    });
    Ok(lengths
        .fold(|a, b| a + b)
        .sorted()
        .write(Output::text(output)))
}

fn per_word(totals: &BTreeMap<String, i64>, name: &str) -> f64 {
    let [total, count] = [name, "count"].map(|name| totals.get(name).copied().unwrap_or(0) as f64);
    total / count
}

pub fn mean(arguments: &mut Arguments) -> Result<Chain> {
    concluding(length_sums::<false>(arguments)?, arguments, |totals| {
        format!("The mean is: {}", float_text(per_word(totals, "length")))
    })
}

pub fn deviation(arguments: &mut Arguments) -> Result<Chain> {
    concluding(length_sums::<true>(arguments)?, arguments, |totals| {
        let variance = per_word(totals, "square") - per_word(totals, "length").powi(2);
        format!(
            "The standard deviation is: {}",
            float_text(variance.max(0.0).sqrt())
        )
    })
}

pub fn median(arguments: &mut Arguments) -> Result<Chain> {
    let [input, output] = arguments.exactly()?;
    let lengths = Input::lines([input])
        .map_words(|word, out: &mut Emit<i32, Count>| out.emit(utf16_length(word) as i32, 1));
    concluding(
        int_sums(lengths).write(Output::text(output)),
        arguments,
        |totals| {
            let by_length: BTreeMap<u32, i64> = totals
                .iter()
                .filter_map(|(length, count)| Some((length.parse().ok()?, *count)))
                .collect();
            let mut short_of_half = (by_length.values().sum::<i64>() + 1) / 2;
            let middle = by_length.iter().find(|(_, count)| {
                short_of_half -= **count;
                short_of_half <= 0
            });
            middle.map_or(NO_WORDS.to_owned(), |(length, _)| {
                format!("The median is: {length}")
            })
        },
    )
}
