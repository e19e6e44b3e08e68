//! `-find`. Hadoop's only operator is "and", so an expression is a row of steps.

use super::entry::PathEntry;
use super::shell::{Shell, paths_or};
use crate::base::error::{Cause, Error, Result};
use crate::base::os_text::to_text;
use crate::hadoop::storage::NamePattern;

/// One part of an expression. A name that does not match ends the row for that file.
enum FindTerm {
    Name(NamePattern),
    /// The pattern is in lower case.
    NameInAnyCase(NamePattern),
    Print {
        end: char,
    },
}

pub fn find(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    let start = arguments
        .iter()
        .position(|word| word.starts_with('-'))
        .unwrap_or(arguments.len());
    let (patterns, expression) = arguments.split_at(start);
    let steps = parse(expression)?;
    shell.each(&paths_or(patterns, "."), |shell, entry| {
        shell.walk(entry, &mut |shell, entry| apply(shell, entry, &steps))
    })
}

fn parse(expression: &[String]) -> Result<Vec<FindTerm>> {
    let mut steps = Vec::new();
    let mut words = expression.iter();
    while let Some(word) = words.next() {
        let mut pattern = || {
            words
                .next()
                .ok_or_else(|| Error::usage(format!("{word} needs a pattern")))
        };
        match word.as_str() {
            "-name" => steps.push(FindTerm::Name(NamePattern::new(pattern()?)?)),
            "-iname" => steps.push(FindTerm::NameInAnyCase(NamePattern::new(
                &pattern()?.to_lowercase(),
            )?)),
            "-print" => steps.push(FindTerm::Print { end: '\n' }),
            "-print0" => steps.push(FindTerm::Print { end: '\0' }),
            "-a" | "-and" | "(" | ")" => {}
            _ => {
                return Err(Error::new(
                    Cause::Unsupported,
                    format!("Unexpected argument: {word}"),
                ));
            }
        }
    }
    if !steps
        .iter()
        .any(|step| matches!(step, FindTerm::Print { .. }))
    {
        steps.push(FindTerm::Print { end: '\n' });
    }
    Ok(steps)
}

fn apply(shell: &mut Shell, entry: &PathEntry, steps: &[FindTerm]) -> Result<()> {
    let name = to_text(entry.name());
    for step in steps {
        match step {
            FindTerm::Name(pattern) if !pattern.matches(&name) => break,
            FindTerm::NameInAnyCase(pattern) if !pattern.matches(&name.to_lowercase()) => break,
            FindTerm::Name(_) | FindTerm::NameInAnyCase(_) => {}
            FindTerm::Print { end } => shell
                .terminal
                .out(format!("{}{end}", entry.shown).as_bytes())?,
        }
    }
    Ok(())
}
