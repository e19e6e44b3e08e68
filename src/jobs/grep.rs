//! `grep`: one job counts the matches, and a second sorts them by falling count.

use crate::{Arguments, Chain, Emit, Error, Input, Output, Pattern, Result, Text, split_list};

pub fn grep(arguments: &mut Arguments) -> Result<Chain> {
    let (inputs, output, pattern, group) = match &arguments.words[..] {
        [inputs, output, pattern] => (inputs, output, Pattern::new(pattern)?, "0"),
        [inputs, output, pattern, group] => (inputs, output, Pattern::new(pattern)?, group.as_str()),
        _ => return Err(arguments.wrong_count("3 or 4")),
    };
    let missing =
        || Error::usage(format!("{group:?} is not a group of the pattern, whose groups are 0 to {}", pattern.groups()));
    let group = group.parse().ok().filter(|group| *group <= pattern.groups()).ok_or_else(missing)?;
    let matches = Input::lines(split_list(inputs)).repaired().map_blocks(move |lines, out: &mut Emit<Text, i64>| {
        if let Err(error) = lines.for_each_match(&pattern, group, |text| out.emit(text, 1)) {
            out.stop(error);
        }
    });
    let count = matches.fold(|a, b| a + b).sorted().write(Output::sequence_files(""));
    let inverted =
        Input::<Text, i64>::sequence_files([""]).map(|text, count, out: &mut Emit<i64, Text>| out.emit(count, text));
    Ok(count.then(
        inverted.sort_by(|count, key| key.falling::<i64>(count)).sorted().reducers(1).write(Output::text(output)),
    ))
}
