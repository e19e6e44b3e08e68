//! The streaming command line. Hadoop's class for this is `StreamJob`.

use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::{nearest, quote, show};

pub const HELP: &str = "
  -input PATH...       files, folders, patterns or comma lists; repeatable
  -output DIR          must not exist
  -mapper, -combiner, -reducer CMD
                       a command, which no shell reads, or a library class; -reducer also takes NONE or aggregate
  -numReduceTasks N    with 0, each map writes a part
  -file PATH...        ships files
  -cacheFile, -cacheArchive URI#NAME...
                       ships files or archives from the default file system
  -cmdenv NAME=VALUE   sets a variable for the commands; repeatable
  -jobconf NAME=VALUE  like -D
  -partitioner, -inputformat, -outputformat CLASS
  -inputreader StreamXmlRecordReader,begin=B,end=E
  -io ID               text, keyonlytext, rawbytes or typedbytes
  -lazyOutput          makes no empty parts
";

/// How many values an option takes.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    /// One value. If the option is repeated, only the first counts.
    One,
    /// One value, and the option may be repeated.
    OneEachTime,
    /// All the words up to the next one that starts with a dash. The option may be repeated.
    Several,
}

const OPTIONS: [(&str, Takes); 23] = [
    ("input", Takes::Several),
    ("output", Takes::One),
    ("mapper", Takes::One),
    ("combiner", Takes::One),
    ("reducer", Takes::One),
    ("numReduceTasks", Takes::One),
    ("inputformat", Takes::One),
    ("outputformat", Takes::One),
    ("partitioner", Takes::One),
    ("inputreader", Takes::One),
    ("file", Takes::Several),
    ("cacheFile", Takes::Several),
    ("cacheArchive", Takes::Several),
    ("jobconf", Takes::OneEachTime),
    ("cmdenv", Takes::OneEachTime),
    ("io", Takes::One),
    ("lazyOutput", Takes::Nothing),
    ("verbose", Takes::Nothing),
    ("debug", Takes::Nothing),
    ("background", Takes::Nothing),
    ("mapdebug", Takes::One),
    ("reducedebug", Takes::One),
    ("dfs", Takes::One),
];

/// One value of an option. An option that takes nothing has its own word as the value.
pub struct OptionValue {
    /// The option's name, without a dash.
    pub name: &'static str,
    pub value: String,
}

/// The options of a streaming job.
pub struct Options {
    /// In the order of the command line.
    pub given: Vec<OptionValue>,
}

impl Options {
    pub fn parse(words: &[String], reporter: &Reporter) -> Result<Self> {
        let mut options = Self { given: Vec::new() };
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            let Some((name, takes)) = find_option(word) else {
                let previous = options.given.last().map(|last| last.name);
                return Err(unexpected(word, previous));
            };
            if takes == Takes::Nothing {
                options.push(name, word);
                continue;
            }
            let Some(value) = words.next_if(|next| is_value(next, takes)) else {
                return Err(Error::usage(format!("-{name} needs a value")));
            };
            if takes == Takes::One && options.first(name).is_some() {
                let value = quote(value);
                let message =
                    format!("Hadoop keeps only the first -{name}, so -{name} {value} is ignored");
                reporter.warn_each(Rule::IgnoredOption, message);
                continue;
            }
            options.push(name, value);
            if takes == Takes::Several {
                while let Some(value) = words.next_if(|next| is_value(next, takes)) {
                    options.push(name, value);
                }
            }
        }
        Ok(options)
    }

    fn push(&mut self, name: &'static str, value: &str) {
        let value = value.to_owned();
        self.given.push(OptionValue { name, value });
    }

    pub fn takes_value(name: &str) -> bool {
        !OPTIONS.contains(&(name, Takes::Nothing))
    }

    /// Every value of an option.
    pub fn all(&self, name: &str) -> Vec<&str> {
        self.given
            .iter()
            .filter(|option| option.name == name)
            .map(|option| option.value.as_str())
            .collect()
    }

    pub fn first(&self, name: &str) -> Option<&str> {
        self.all(name).first().copied()
    }

    /// Every value of an option that must have at least one.
    pub fn required(&self, name: &str) -> Result<Vec<&str>> {
        let values = self.all(name);
        if values.is_empty() {
            return Err(Error::usage(format!("streaming needs -{name}")));
        }
        Ok(values)
    }

    /// The `-cmdenv` variables. Hadoop joins them with spaces and splits them again.
    pub fn variables(&self, reporter: &Reporter) -> Vec<(String, String)> {
        let mut variables = Vec::new();
        for given in self.all("cmdenv") {
            warn_of_lost_text(given, reporter);
            for word in given.split(' ') {
                if let Some((name, value)) = word.split_once('=')
                    && !name.is_empty()
                {
                    variables.push((name.to_owned(), value.to_owned()));
                }
            }
        }
        variables
    }
}

/// Warns if some of a `-cmdenv` value does not reach the command.
fn warn_of_lost_text(given: &str, reporter: &Reporter) {
    let problem = if given.contains(' ') {
        "is cut at its first space, as in Hadoop; pass it with -D"
    } else if !given.contains('=') {
        "has no =, so it is ignored"
    } else {
        return;
    };
    let name = show(given.split(['=', ' ']).next().unwrap_or_default());
    reporter.warn_each(Rule::IgnoredOption, format!("-cmdenv {name} {problem}"));
}

/// The option that a word names with one dash or two.
fn find_option(word: &str) -> Option<(&'static str, Takes)> {
    let name = word.strip_prefix("--").or(word.strip_prefix('-'))?;
    OPTIONS.into_iter().find(|(known, _)| *known == name)
}

fn is_value(word: &str, takes: Takes) -> bool {
    if takes == Takes::Several {
        !word.starts_with('-')
    } else {
        find_option(word).is_none()
    }
}

/// The error for a word that stands where an option should. `previous` is the option before it.
fn unexpected(word: &str, previous: Option<&str>) -> Error {
    if !word.starts_with('-') {
        let error = Error::usage(format!("the word {} belongs to no option", quote(word)));
        if let Some(name @ ("mapper" | "combiner" | "reducer")) = previous {
            return error.advise(format!("put the whole -{name} command in quotes"));
        }
        return error;
    }
    let name = word.trim_start_matches('-');
    let error = Error::usage(format!("streaming has no option {}", show(word)));
    if let Some((name, _)) = name.split_once('=') {
        return error.advise(format!("write a space after -{name}, not ="));
    }
    match nearest(name, OPTIONS.map(|(known, _)| known)) {
        Some(meant) => error.advise(format!("did you mean -{meant}?")),
        None => error.advise("if it belongs to a command, put the whole command in quotes"),
    }
}
