//! Turns the words of a command line into a verb and its options.
//!
//! A job's words follow Hadoop's rules, not clap's. So our own options are first lifted out from
//! among them, and the rest are handed to the verb as they are.

use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Command, CommandFactory, FromArgMatches, Parser};

use super::console::{Console, OutputMode};
use super::grammar::{CommandLine, Verb};
use super::hadoop::is_hadoops_jar;
use super::options::{SharedOptions, check_taken};
use super::script::SCRIPT;
use crate::base::error::{Error, Result};
use crate::base::way_in::OptionPlace;
use crate::runtime::jvm::names_java_program;

/// A command line that has been understood.
pub struct ParsedCommand {
    /// The verb as it was typed, such as `job start`.
    pub verb_name: String,
    pub option_place: OptionPlace,
    pub verb: Verb,
    pub options: SharedOptions,
}

/// The words of a command line, sorted by who reads them.
#[derive(Default)]
struct LiftedWords {
    /// What has ended our options, if a program of the user's has.
    options_end: Option<&'static str>,
    /// The shared options and their values, wherever they stood.
    shared: Vec<String>,
    /// The names of those options, without dashes.
    shared_names: Vec<String>,
    /// The verb, and what clap reads for it.
    verb: Vec<String>,
    /// The job's words, which clap must not read as options.
    job: Vec<String>,
}

/// Returns `None` if help or the version was asked for, and has been printed.
pub fn parse(
    command: Command,
    program: &str,
    words: &[String],
    console: &Console,
) -> Result<Option<ParsedCommand>> {
    let lifted = lift_options(&command, words);
    // A usage error is a JSON document too, so the console learns of `--json` first.
    console.set_mode(OutputMode {
        quiet: false,
        json: lifted.shared_names.iter().any(|name| name == "json"),
    });

    let mut verb_words = vec![program.to_owned()];
    verb_words.extend(lifted.verb);
    if !lifted.job.is_empty() {
        verb_words.push("--".to_owned());
        verb_words.extend(lifted.job);
    }
    let matches = match command.try_get_matches_from(verb_words) {
        Ok(matches) => matches,
        Err(error) if error.use_stderr() => return Err(usage_error(error)),
        Err(help) => {
            let _ = help.print();
            return Ok(None);
        }
    };
    let CommandLine { verb } = CommandLine::from_arg_matches(&matches).map_err(usage_error)?;

    for option in &lifted.shared_names {
        check_taken(&verb_name(&matches), option)?;
    }
    let mut option_words = vec![program.to_owned()];
    option_words.extend(lifted.shared);
    let options = SharedOptions::try_parse_from(option_words).map_err(usage_error)?;
    console.set_mode(OutputMode {
        quiet: options.quiet,
        json: options.json,
    });
    Ok(Some(ParsedCommand {
        verb_name: verb_name(&matches),
        option_place: lifted
            .options_end
            .map_or(OptionPlace::Anywhere, OptionPlace::Before),
        verb,
        options,
    }))
}

/// Sorts the words that follow the program's name. Our options may stand anywhere until `--`,
/// or until a Java program or a script's command.
fn lift_options(command: &Command, words: &[String]) -> LiftedWords {
    let shared = SharedOptions::command();
    let mut lifted = LiftedWords::default();
    // This is the verb, once it has been seen, if it takes a job's words.
    let mut job_verb: Option<&Command> = None;
    let mut rest = words.iter().cloned();
    while let Some(word) = rest.next() {
        if let Some(option) = find_option(&shared, &word) {
            let name = option.get_long().unwrap_or_default();
            lifted.shared_names.push(name.to_owned());
            move_option(option, word, &mut rest, &mut lifted.shared);
        } else if let Some(verb) = job_verb {
            let starts_script = takes_script(verb) && lifted.job == [SCRIPT];
            if let Some(option) = find_option(verb, &word) {
                move_option(option, word, &mut rest, &mut lifted.verb);
            } else if word == "--" {
                // After one of the commands of `fs`, the `--` belongs to that command.
                if verb.get_name() == "fs" && !lifted.job.is_empty() {
                    lifted.job.push(word);
                }
                lifted.job.extend(rest.by_ref());
            } else if (lifted.job.is_empty() || starts_script) && (word == "--help" || word == "-h")
            {
                lifted.verb.push(word);
            } else if starts_script || (lifted.job.is_empty() && starts_java_program(verb, &word)) {
                lifted.options_end = Some(if starts_script {
                    "the word script"
                } else {
                    "the Java program"
                });
                lifted.job.push(word);
                lifted.job.extend(rest.by_ref());
            } else {
                lifted.job.push(word);
            }
        } else if word == "--" {
            lifted.verb.push(word);
            lifted.verb.extend(rest.by_ref());
        } else {
            if lifted.verb.is_empty() {
                job_verb = command
                    .find_subcommand(&word)
                    .filter(|verb| takes_job(verb));
            }
            lifted.verb.push(word);
        }
    }
    lifted
}

/// Whether this first word of a job is a Java program, which gets all the later words.
fn starts_java_program(verb: &Command, word: &str) -> bool {
    match verb.get_name() {
        "run" | "check" => names_java_program(word),
        "jar" => !is_hadoops_jar(word),
        _ => false,
    }
}

fn takes_script(verb: &Command) -> bool {
    matches!(verb.get_name(), "run" | "check")
}

fn takes_job(verb: &Command) -> bool {
    verb.get_positionals().any(|words| words.get_id() == "job")
}

/// The option of `command` that a word such as `--maps` or `--maps=2` names.
fn find_option<'c>(command: &'c Command, word: &str) -> Option<&'c Arg> {
    let name = word.strip_prefix("--")?.split('=').next()?;
    command
        .get_arguments()
        .find(|option| option.get_long() == Some(name))
}

/// Adds an option's word to `target`, and the next word too if that is its value.
fn move_option(
    option: &Arg,
    word: String,
    rest: &mut impl Iterator<Item = String>,
    target: &mut Vec<String>,
) {
    let value_follows = option.get_action().takes_values() && !word.contains('=');
    target.push(word);
    if value_follows && let Some(value) = rest.next() {
        target.push(value);
    }
}

/// The verb's full name, such as `run` or `job start`.
fn verb_name(mut matches: &ArgMatches) -> String {
    let mut names = Vec::new();
    while let Some((name, inner)) = matches.subcommand() {
        names.push(name);
        matches = inner;
    }
    names.join(" ")
}

/// Puts clap's error into our own form: its first line is the message, and the rest are details.
fn usage_error(error: clap::Error) -> Error {
    let text = error.to_string();
    let text = text.trim_start_matches("error: ");
    let mut lines = text.lines().filter(|line| !line.is_empty());
    let message = if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        "no command is given"
    } else {
        lines.next().unwrap_or_default()
    };
    let mut usage = Error::usage(message);
    for line in lines {
        usage = usage.detail(line);
    }
    usage
}
