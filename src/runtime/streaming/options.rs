//! The streaming command line (`StreamJob`).

use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::nearest;
use crate::base::text::{quote, show};
use crate::hadoop::config::{BY_COMMAND_LINE, Config, keys};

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

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    One,
    OneEachTime,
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

fn option(word: &str) -> Option<(&'static str, Takes)> {
    let name = word.strip_prefix("--").or(word.strip_prefix('-'))?;
    OPTIONS.into_iter().find(|(known, _)| *known == name)
}

fn unexpected(word: &str, previous: Option<&str>) -> Error {
    let Some(name) = word
        .strip_prefix('-')
        .map(|name| name.trim_start_matches('-'))
    else {
        let error = Error::usage(format!("the word {} belongs to no option", quote(word)));
        return match previous {
            Some(name @ ("mapper" | "combiner" | "reducer")) => {
                error.advise(format!("put the whole -{name} command in quotes"))
            }
            _ => error,
        };
    };
    let error = Error::usage(format!("streaming has no option {}", show(word)));
    match (
        name.split_once('='),
        nearest(name, OPTIONS.map(|(name, _)| name)),
    ) {
        (Some((name, _)), _) => error.advise(format!("write a space after -{name}, not =")),
        (_, Some(meant)) => error.advise(format!("did you mean -{meant}?")),
        _ => error.advise("if it belongs to a command, put the whole command in quotes"),
    }
}

/// Each option with one of its values, in order.
pub struct Options(pub Vec<(&'static str, String)>);

impl Options {
    pub fn parse(words: &[String], reporter: &Reporter) -> Result<Self> {
        let (mut options, mut words) = (Self(Vec::new()), words.iter().peekable());
        while let Some(word) = words.next() {
            let (name, takes) = option(word)
                .ok_or_else(|| unexpected(word, options.0.last().map(|last| last.0)))?;
            let mut values = std::iter::from_fn(|| {
                words.next_if(|next| {
                    option(next).is_none() && (takes != Takes::Several || !next.starts_with('-'))
                })
            });
            let first = if takes == Takes::Nothing {
                Some(word)
            } else {
                values.next()
            };
            let first = first.ok_or_else(|| Error::usage(format!("-{name} needs a value")))?;
            if takes == Takes::One && options.first(name).is_some() {
                reporter.warn_each(
                    Rule::IgnoredOption,
                    format!(
                        "Hadoop keeps only the first -{name}, so -{name} {} is ignored",
                        quote(first)
                    ),
                );
                continue;
            }
            let rest = values.take(if takes == Takes::Several {
                usize::MAX
            } else {
                0
            });
            options.0.extend(
                [first]
                    .into_iter()
                    .chain(rest)
                    .map(|value| (name, value.clone())),
            );
        }
        Ok(options)
    }

    pub fn takes_value(name: &str) -> bool {
        !OPTIONS.contains(&(name, Takes::Nothing))
    }

    pub fn all(&self, wanted: &str) -> Vec<&str> {
        self.0
            .iter()
            .filter(|(name, _)| *name == wanted)
            .map(|(_, value)| value.as_str())
            .collect()
    }

    pub fn first(&self, name: &str) -> Option<&str> {
        self.all(name).first().copied()
    }

    pub fn required(&self, name: &str) -> Result<Vec<&str>> {
        Some(self.all(name))
            .filter(|values| !values.is_empty())
            .ok_or_else(|| Error::usage(format!("streaming needs -{name}")))
    }

    /// Turns the options that stand for settings into settings.
    pub fn apply_to(&self, config: &mut Config, reporter: &Reporter) -> Result<()> {
        if let Some(uri) = self.first("dfs") {
            config.set_default_fs(uri, "-dfs");
        }
        for pair in self.all("jobconf") {
            let (name, value) = pair
                .split_once('=')
                .ok_or_else(|| Error::usage(format!("-jobconf {} has no =", quote(pair))))?;
            config.set_from(name, value, BY_COMMAND_LINE);
        }
        if let Some(id) = self.first("io") {
            for side in ["map.input", "map.output", "reduce.input", "reduce.output"] {
                config.set_from(&format!("stream.{side}"), id, "-io");
            }
        }
        for (option, setting) in [
            ("-cacheFile", keys::CACHE_FILES),
            ("-cacheArchive", keys::CACHE_ARCHIVES),
        ] {
            let uris = self.all(&option[1..]);
            if !uris.is_empty() {
                if config
                    .user_origin(setting)
                    .is_some_and(|origin| origin != option)
                {
                    reporter.warn_each(
                        Rule::IgnoredSetting,
                        format!("{option} replaces {setting}, as in Hadoop"),
                    );
                }
                config.set_from(setting, uris.join(","), option);
            }
        }
        if let Some(count) = self.first("numReduceTasks") {
            config.set_from(keys::REDUCES, count, "-numReduceTasks");
        }
        if self.first("reducer") == Some("NONE") {
            config.set_from(keys::REDUCES, 0, "-reducer NONE");
        }
        for (option, side) in [
            ("mapper", "map"),
            ("combiner", "combine"),
            ("reducer", "reduce"),
        ] {
            let setting = format!("stream.{side}.streamprocessor");
            if config.user_origin(&setting).is_some() {
                reporter.warn_each(
                    Rule::IgnoredSetting,
                    format!("{setting} is ignored; use -{option}"),
                );
            }
            config.set(
                &setting,
                self.first(option).unwrap_or_default().replace("${", "%24{"),
            );
        }
        for (setting, option) in [
            ("mapred.input.format.class", "inputformat"),
            ("mapred.output.format.class", "outputformat"),
        ] {
            if config.user_origin(setting).is_some() {
                reporter.warn_each(
                    Rule::IgnoredSetting,
                    format!("streaming overwrites {setting}; use -{option}"),
                );
            }
        }
        Ok(())
    }

    /// The `-cmdenv` variables. Hadoop joins them with spaces and splits them again.
    pub fn variables(&self, reporter: &Reporter) -> Vec<(String, String)> {
        let mut variables = Vec::new();
        for given in self.all("cmdenv") {
            if given.contains(' ') || !given.contains('=') {
                let name = show(given.split(['=', ' ']).next().unwrap_or_default());
                let problem = if given.contains(' ') {
                    "is cut at its first space, as in Hadoop; pass it with -D"
                } else {
                    "has no =, so it is ignored"
                };
                reporter.warn_each(Rule::IgnoredOption, format!("-cmdenv {name} {problem}"));
            }
            let pairs = given
                .split(' ')
                .filter_map(|word| word.split_once('='))
                .filter(|(name, _)| !name.is_empty());
            variables.extend(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())));
        }
        variables
    }
}
