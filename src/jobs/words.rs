//! The jobs that count and measure words.

use crate::{Arguments, Chain, Count, Datum, Emit, Input, Mapped, Output, Reduced, Result, Text};

/// Hadoop sums in 32 bits and wraps in silence.
fn int_sums<K: Datum>(counts: Mapped<K, Count>) -> Reduced<K, i32> {
    counts.fold(|a, b| a + b).reduce(|key, counts, out| {
        let total: i64 = counts.sum();
        match i32::try_from(total) {
            Ok(total) => out.emit(key, total),
            Err(_) => out.fail(format!("the count {total} does not fit Hadoop's IntWritable")),
        }
    })
}

fn count_words(lines: Input<i64, Text>, output: String) -> Chain {
    int_sums(lines.map_words(|word, out: &mut Emit<Text, Count>| out.emit(word, 1))).write(Output::text(output))
}

pub fn word_count(arguments: &mut Arguments) -> Result<Chain> {
    let (inputs, output) = arguments.inputs_and_output()?;
    Ok(count_words(Input::lines(inputs), output))
}
