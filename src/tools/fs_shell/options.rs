//! Reads a command's options, which stand before its paths.

use std::collections::BTreeMap;

use super::commands::Command;
use crate::base::error::{Error, Result};

/// The options that were given, without their dashes. A flag has an empty value.
#[derive(Default)]
pub struct Options(BTreeMap<String, String>);

impl Options {
    /// Takes the leading options, and returns the words after them.
    pub fn parse<'a>(
        &mut self,
        command: &Command,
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
            } else if command.flags.contains(&name) {
                self.set(name, "");
                words = rest;
            } else if command.valued.contains(&name) {
                words = self.take_value(name, rest);
            } else if let Some(letters) = preserved_letters(command, name) {
                self.set("p", letters);
                words = rest;
            } else if matches!(command.name, "chmod" | "find") {
                // A mode such as -w, or a test such as -name, is an argument.
                break;
            } else {
                return Err(Error::usage(format!("Illegal option {word}")));
            }
        }
        check_count(command, words.len())?;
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
        self.0.insert(name.to_owned(), value.to_owned());
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn names(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }
}

/// The letters of `-cp -p[topax]`.
fn preserved_letters<'a>(command: &Command, name: &'a str) -> Option<&'a str> {
    let letters = name.strip_prefix('p')?;
    let are_known = letters.chars().all(|letter| "topax".contains(letter));
    if command.name == "cp" && are_known {
        Some(letters)
    } else {
        None
    }
}

fn check_count(command: &Command, count: usize) -> Result<()> {
    let least = *command.arguments.start();
    let most = *command.arguments.end();
    if count < least {
        Err(Error::usage(format!(
            "Not enough arguments: expected {least} but got {count}"
        )))
    } else if count > most {
        Err(Error::usage(format!(
            "Too many arguments: expected {most} but got {count}"
        )))
    } else {
        Ok(())
    }
}
