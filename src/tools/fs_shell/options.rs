//! Reads a command's options, which stand before its paths.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::base::error::{Error, Result};

/// The words that a command takes.
pub struct CommandSyntax {
    pub name: &'static str,
    /// What follows the name in the command's help.
    pub usage: &'static str,
    /// The options that stand alone, without their dash.
    pub flags: &'static [&'static str],
    /// The options that take a value.
    pub valued: &'static [&'static str],
    /// How many words may follow the options.
    pub arguments: RangeInclusive<usize>,
}

/// The options that were given, without their dashes. A flag has an empty value.
#[derive(Default)]
pub struct FsOptions {
    values: BTreeMap<String, String>,
}

impl FsOptions {
    /// Takes the leading options, and returns the words after them.
    pub fn parse<'a>(
        &mut self,
        syntax: &CommandSyntax,
        mut words: &'a [String],
    ) -> Result<&'a [String]> {
        while let Some((word, rest)) = words.split_first() {
            let Some(name) = word.strip_prefix('-') else {
                break;
            };
            if name.is_empty() {
                break;
            } else if word == "--" {
                words = rest;
                break;
            } else if syntax.flags.contains(&name) {
                self.set(name, "");
                words = rest;
            } else if syntax.valued.contains(&name) {
                words = self.take_value(name, rest);
            } else if let Some(letters) = preserved_letters(syntax, name) {
                self.set("p", letters);
                words = rest;
            } else if matches!(syntax.name, "chmod" | "find") {
                // A mode such as -w, or a test such as -name, is an argument.
                break;
            } else {
                return Err(Error::usage(format!("Illegal option {word}")));
            }
        }
        check_count(syntax, words.len())?;
        Ok(words)
    }

    fn take_value<'a>(&mut self, name: &str, words: &'a [String]) -> &'a [String] {
        match words {
            [value, rest @ ..] if !value.starts_with('-') => {
                self.set(name, value);
                rest
            }
            _ => {
                self.set(name, "");
                words
            }
        }
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.values.insert(name.to_owned(), value.to_owned());
    }

    pub fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub fn names(&self) -> Vec<String> {
        self.values.keys().cloned().collect()
    }
}

/// The letters of `-cp -p[topax]`.
fn preserved_letters<'a>(syntax: &CommandSyntax, name: &'a str) -> Option<&'a str> {
    let letters = name.strip_prefix('p')?;
    let are_known = letters.chars().all(|letter| "topax".contains(letter));
    if syntax.name == "cp" && are_known {
        Some(letters)
    } else {
        None
    }
}

fn check_count(syntax: &CommandSyntax, count: usize) -> Result<()> {
    let min = *syntax.arguments.start();
    let max = *syntax.arguments.end();
    if count < min {
        Err(Error::usage(format!(
            "Not enough arguments: expected {min} but got {count}"
        )))
    } else if count > max {
        Err(Error::usage(format!(
            "Too many arguments: expected {max} but got {count}"
        )))
    } else {
        Ok(())
    }
}
