//! A job with its own input format, a mapper with state, a shipped file and a reducer with state.
//!
//! `cargo run --example paragraphs -- run longest -files stop.txt IN OUT` ranks paragraphs by the words in them
//! that `stop.txt` does not list.

use std::collections::HashSet;
use std::io::{self, BufRead};
use std::ops::Range;

use mr::{
    Arguments, Cause, Chain, Emit, Error, Input, InputFormat, Mapper, Output, Program, Records,
    Reducer, Text, Values,
};

/// Text between blank lines, keyed by its number in the file.
struct Paragraphs;

impl InputFormat for Paragraphs {
    type Key = i64;
    type Value = Text;
    type State = i64;

    fn open(&self, _: &mut dyn BufRead, _: Range<u64>) -> io::Result<i64> {
        Ok(0)
    }

    fn read(
        &self,
        number: &mut i64,
        file: &mut dyn BufRead,
        out: &mut Records<i64, Text>,
    ) -> io::Result<bool> {
        let (mut paragraph, mut start) = (Vec::new(), 0);
        while file.read_until(b'\n', &mut paragraph)? > 0
            && !paragraph[start..].trim_ascii().is_empty()
        {
            start = paragraph.len();
        }
        if start > 0 {
            *number += 1;
            out.push(*number, &paragraph[..start]);
        }
        Ok(!paragraph.is_empty())
    }
}

struct Measure {
    stop_words: HashSet<Vec<u8>>,
}

impl Mapper<i64, Text> for Measure {
    type Key = i32;
    type Value = Text;

    fn map(&mut self, _: i64, paragraph: &[u8], out: &mut Emit<i32, Text>) {
        let length = mr::words(paragraph)
            .filter(|word| !self.stop_words.contains(*word))
            .count();
        out.emit(
            length as i32,
            mr::words(paragraph).next().unwrap_or_default(),
        );
    }
}

struct Rank(i64);

impl Reducer<i32, Text> for Rank {
    type Key = (i64, i32);
    type Value = Text;

    fn reduce(
        &mut self,
        length: i32,
        first_words: &mut Values<i32, Text>,
        out: &mut Emit<(i64, i32), Text>,
    ) {
        self.0 += 1;
        while let Some(first_word) = first_words.next_value() {
            out.emit((self.0, length), first_word);
        }
    }
}

fn longest(arguments: &mut Arguments) -> mr::Result<Chain> {
    let [input, output] = arguments.exactly()?;
    Ok(Input::custom([input], Paragraphs)
        .whole_files()
        .map_with(|task| {
            let list = std::fs::read(task.shipped("stop.txt")?)
                .map_err(|error| Error::new(Cause::Io, error.to_string()))?;
            Ok(Measure {
                stop_words: mr::words(&list).map(<[u8]>::to_vec).collect(),
            })
        })
        .sort_by(|length, key| key.falling::<i32>(length))
        .reduce_with(|_| Ok(Rank(0)))
        .reducers(1)
        .write(Output::text(output)))
}

fn main() -> std::process::ExitCode {
    mr::main!([Program::new(
        "longest",
        "IN OUT",
        "Ranks paragraphs by their length",
        longest,
    )])
}
