//! `grep`: one job counts the matches, and a second sorts them by falling count.

use crate::{Arguments, Chain, Emit, Error, Input, Output, Pattern, Result, Text, split_list};

pub fn grep(arguments: &mut Arguments) -> Result<Chain> {
    let ([inputs, output, pattern] | [inputs, output, pattern, _]) = &arguments.words[..] else {
        return Err(arguments.wrong_count("3 or 4"));
    };
    let pattern = Pattern::new(pattern)?;
    let group = match arguments.words.get(3) {
        Some(word) => group_number(word, &pattern)?,
        None => 0,
    };
    let matches = Input::lines(split_list(inputs)).repaired().map_blocks(
        move |lines, out: &mut Emit<Text, i64>| {
            if let Err(error) = lines.for_each_match(&pattern, group, |text| out.emit(text, 1)) {
                out.stop(error);
            }
        },
    );
    let count = matches
        .fold(|a, b| a + b)
        .sorted()
        .write(Output::sequence_files(""));
    let inverted = Input::<Text, i64>::sequence_files([""])
        .map(|text, count, out: &mut Emit<i64, Text>| out.emit(count, text));
    let by_falling_count = inverted
        .sort_by(|count, key| key.falling::<i64>(count))
        .sorted();
    Ok(count.then(by_falling_count.reducers(1).write(Output::text(output))))
}

fn group_number(word: &str, pattern: &Pattern) -> Result<usize> {
    let last = pattern.groups();
    match word.parse() {
        Ok(group) if group <= last => Ok(group),
        _ => Err(Error::usage(format!(
            "{word:?} is not a group of the pattern, whose groups are 0 to {last}"
        ))),
    }
}
