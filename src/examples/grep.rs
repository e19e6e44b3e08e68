//! `grep`: a chain of two jobs. The first counts the matches, and the second sorts them by count.

use crate::{Arguments, Chain, Emit, Error, Input, Output, Pattern, Result, Text, split_list};

/// A chain puts a temporary folder between two jobs, whatever paths they name there.
const BETWEEN_JOBS: &str = "";

pub fn grep(arguments: &mut Arguments) -> Result<Chain> {
    let ([inputs, output, pattern] | [inputs, output, pattern, _]) = &arguments.words[..] else {
        return Err(arguments.wrong_count("3 or 4"));
    };
    let pattern = Pattern::new(pattern)?;
    let group = match arguments.words.get(3) {
        Some(word) => group_number(word, &pattern)?,
        // Group 0 is the whole match.
        None => 0,
    };
    Ok(count_matches(inputs, pattern, group).then(sort_by_count(output)))
}

fn count_matches(inputs: &str, pattern: Pattern, group: usize) -> Chain {
    Input::lines(split_list(inputs))
        .repaired()
        .map_blocks(move |lines, out: &mut Emit<Text, i64>| {
            let searched = lines.for_each_match(&pattern, group, |text| out.emit(text, 1));
            if let Err(error) = searched {
                out.stop(error);
            }
        })
        .fold(|a, b| a + b)
        .sorted()
        .write(Output::sequence_files(BETWEEN_JOBS))
}

/// MapReduce sorts only by key, so this job makes the count the key.
fn sort_by_count(output: &str) -> Chain {
    Input::<Text, i64>::sequence_files([BETWEEN_JOBS])
        .map(|text, count, out: &mut Emit<i64, Text>| out.emit(count, text))
        .sort_by(|count, key| key.falling::<i64>(count))
        .sorted()
        .reducers(1)
        .write(Output::text(output))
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
