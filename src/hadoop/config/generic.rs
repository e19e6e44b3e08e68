//! The options that every Hadoop job takes before its own (`GenericOptionsParser`).

use super::settings::{BY_COMMAND_LINE, Config};
use super::shipped::{Shipment, Shipped};
use super::{keys, xml};
use crate::base::error::{At, Error, Result};
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::hadoop::storage::Namespace;

const OPTIONS: [&str; 8] = [
    "D",
    "conf",
    "fs",
    "jt",
    "files",
    "archives",
    "libjars",
    "tokenCacheFile",
];

/// A word that starts an option.
struct OptionStart<'a> {
    name: &'static str,
    /// The value, if it is in the same word: `-files=x` or `-Dname=value`.
    attached: Option<&'a str>,
}

fn option_start(word: &str) -> Option<OptionStart<'_>> {
    let text = word.strip_prefix("--").or(word.strip_prefix('-'))?;
    for name in OPTIONS {
        let Some(rest) = text.strip_prefix(name) else {
            continue;
        };
        if rest.is_empty() || rest.starts_with('=') {
            return Some(OptionStart {
                name,
                attached: rest.strip_prefix('='),
            });
        }
    }
    word.strip_prefix("-D").map(|pair| OptionStart {
        name: "D",
        attached: Some(pair),
    })
}

pub fn is_generic_option(word: &str) -> bool {
    // A word such as `-Debug` may well be the job's own.
    option_start(word).is_some_and(|start| start.attached.is_none() || word.contains('='))
}

pub fn late_generic_option(word: &str) -> Error {
    Error::usage(format!(
        "{} is a generic option, and comes too late",
        show(word)
    ))
    .advise("put it right after the job's name, before the job's own arguments")
}

/// One option with its value.
struct Given<'a> {
    name: &'static str,
    value: &'a str,
}

/// A command line, parted where its generic options end.
struct PartedWords<'a> {
    given: Vec<Given<'a>>,
    rest: &'a [String],
}

impl<'a> PartedWords<'a> {
    fn parse(mut words: &'a [String]) -> Result<Self> {
        let mut given = Vec::new();
        while let [word, after @ ..] = words
            && let Some(OptionStart { name, attached }) = option_start(word)
        {
            words = after;
            let value = match attached {
                Some(value) => value,
                None => words
                    .split_off_first()
                    .ok_or_else(|| Error::usage(format!("{word} needs a value")))?,
            };
            given.push(Given { name, value });
        }
        Ok(Self { given, rest: words })
    }

    fn all(&self, name: &str) -> Vec<&'a str> {
        self.given
            .iter()
            .filter(|given| given.name == name)
            .map(|given| given.value)
            .collect()
    }

    fn first(&self, name: &str, reporter: &Reporter) -> Option<&'a str> {
        let values = self.all(name);
        if let Some(ignored) = values.get(1) {
            let message = format!(
                "Hadoop keeps only the first -{name}, so -{name} {} is ignored",
                show(ignored)
            );
            reporter.warn_each(Rule::IgnoredOption, message + "; join them with commas");
        }
        values.first().copied()
    }
}

/// Applies the leading generic options. Returns the shipped files and the job's own arguments.
///
/// Wherever they stand, they count in this order, and later wins: `-conf`, `-fs` and `-jt`, `-D`,
/// the lists of files.
pub fn parse_generic_options<'a>(
    words: &'a [String],
    config: &mut Config,
    namespace: &Namespace,
    reporter: &Reporter,
) -> Result<(Vec<Shipped>, &'a [String])> {
    let options = PartedWords::parse(words)?;
    let local = namespace.with_local_default();
    for file in options.all("conf") {
        xml::load(config, &local.for_examining(&local.path(file)?)?)?;
    }
    if let Some(uri) = options.first("fs", reporter) {
        config.set_default_fs(uri, "-fs");
    }
    if let Some(tracker) = options.first("jt", reporter) {
        set_tracker(config, tracker);
    }
    for pair in options.all("D") {
        match pair.split_once('=') {
            Some((name, value)) => config.set_from(name, value, BY_COMMAND_LINE),
            None => reporter.warn_each(
                Rule::IgnoredSetting,
                format!("-D {} has no =, so it is ignored", show(pair)),
            ),
        }
    }
    let mut shipped = Vec::new();
    for how in Shipment::ALL {
        if let Some(list) = options.first(how.word(), reporter) {
            clear_option_setting(config, how, reporter);
            shipped.extend(Shipped::parse_list(how, list, &local)?);
        }
    }
    if let Some(file) = options.first("tokenCacheFile", reporter) {
        // Only a cluster wants the tokens, so the file is never read.
        let path = local.path(file)?;
        path.metadata().at("find the token file", &path)?;
        config.set_from(
            "mapreduce.job.credentials.binary",
            format!("file:{}", path.display()),
            "-tokenCacheFile",
        );
    }
    Ok((shipped, options.rest))
}

fn set_tracker(config: &mut Config, tracker: &str) {
    config.set_from("yarn.resourcemanager.address", tracker, "-jt");
    if tracker.eq_ignore_ascii_case("local") {
        config.set_from(keys::FRAMEWORK, "local", "-jt");
        config.set_from(keys::TRACKER, "local", "-jt");
    } else {
        config.set_from(keys::TRACKER, tracker, "-jt");
    }
}

/// Hadoop keeps the list of `-files` in `tmpfiles`, so the option replaces what that setting held.
fn clear_option_setting(config: &mut Config, how: Shipment, reporter: &Reporter) {
    let setting = how.option_setting();
    if let Some(origin) = config.user_origin(setting) {
        let message = format!(
            "-{} replaces {setting} (from {}), as in Hadoop",
            how.word(),
            show(origin)
        );
        reporter.warn_each(Rule::IgnoredSetting, message);
        config.set(setting, "");
    }
}
