//! `wordcount`: counts how often each word occurs. Read this job first.

use crate::{Arguments, Chain, Count, Datum, Emit, Input, Output, Result, Text, Values};

pub fn word_count(arguments: &mut Arguments) -> Result<Chain> {
    let (inputs, output) = arguments.inputs_and_output()?;
    Ok(count_words(Input::lines(inputs), output))
}

/// Describes the job. Nothing runs until `mr` is asked to run it.
pub fn count_words(lines: Input<i64, Text>, output: String) -> Chain {
    lines
        // Map: the line `to be or not to be` becomes (to, 1), (be, 1), (or, 1) and so on.
        .map_words(|word, out: &mut Emit<Text, Count>| out.emit(word, 1))
        // Fold: (be, 1) and (be, 1) become (be, 2) as they are emitted, so there is less to sort.
        // This takes the place of Hadoop's combiner, which runs only after the sort.
        .fold(|a, b| a + b)
        // Reduce: the words arrive in sorted order, and each leaves with its total.
        .reduce(sum_counts::<Text>)
        // Write: (be, 2) becomes a line with `be`, a tab and `2`.
        .write(Output::text(output))
}

/// Emits a key with the sum of its counts. Hadoop's job keeps that sum in 32 bits and lets it wrap
/// in silence. This one fails instead of giving a wrong number.
///
/// In a job with a fold, `counts` holds just one value, as the fold has already added them all up.
pub fn sum_counts<K: Datum>(
    key: K::Ref<'_>,
    counts: &mut Values<K, Count>,
    out: &mut Emit<K, i32>,
) {
    let total: i64 = counts.sum();
    match i32::try_from(total) {
        Ok(total) => out.emit(key, total),
        Err(_) => out.fail(format!(
            "the count {total} does not fit Hadoop's IntWritable"
        )),
    }
}
