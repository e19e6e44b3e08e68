//! Word count as a binary of its own: `cargo run --example word_count -- run count testdata/text out`.

use mr::{Arguments, Chain, Emit, Input, Output, Program, Text};

fn count(arguments: &mut Arguments) -> mr::Result<Chain> {
    let (inputs, output) = arguments.inputs_and_output()?;
    Ok(Input::lines(inputs)
        .map_words(|word, out: &mut Emit<Text, i64>| out.emit(word, 1))
        .fold(|a, b| a + b)
        .sorted()
        .write(Output::text(output)))
}

fn main() -> std::process::ExitCode {
    mr::main!([Program::new(
        "count",
        "IN... OUT",
        "Counts each word",
        count,
    )])
}
