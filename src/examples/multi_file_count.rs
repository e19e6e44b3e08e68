//! `multifilewc`: a word count that packs many small files into each map.

use super::word_count::count_words;
use crate::{Arguments, Chain, Input, Result, split_list};

pub fn multi_file_count(arguments: &mut Arguments) -> Result<Chain> {
    let [inputs, output] = arguments.exactly()?;
    let lines = Input::bare_lines(split_list(&inputs)).combined();
    Ok(count_words(lines, output))
}
