//! `-find`. Hadoop's only operator is "and", so an expression is a row of steps.

use super::{Entry, Shell, paths_or};
use crate::base::error::{Cause, Error, Result};
use crate::base::os_text::to_text;
use crate::hadoop::storage::NamePattern;

/// One part of an expression. A name that does not match ends the row for that file.
enum Step {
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

fn parse(expression: &[String]) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    let mut words = expression.iter();
    while let Some(word) = words.next() {
        let mut pattern = || {
            words
                .next()
                .ok_or_else(|| Error::usage(format!("{word} needs a pattern")))
        };
        match word.as_str() {
            "-name" => steps.push(Step::Name(NamePattern::new(pattern()?)?)),
            "-iname" => steps.push(Step::NameInAnyCase(NamePattern::new(
                &pattern()?.to_lowercase(),
            )?)),
            "-print" => steps.push(Step::Print { end: '\n' }),
            "-print0" => steps.push(Step::Print { end: '\0' }),
            "-a" | "-and" | "(" | ")" => {}
            _ => {
                return Err(Error::new(
                    Cause::Unsupported,
                    format!("Unexpected argument: {word}"),
                ));
            }
        }
    }
    if !steps.iter().any(|step| matches!(step, Step::Print { .. })) {
        steps.push(Step::Print { end: '\n' });
    }
    Ok(steps)
}

fn apply(shell: &mut Shell, entry: &Entry, steps: &[Step]) -> Result<()> {
    let name = to_text(entry.name());
    for step in steps {
        match step {
            Step::Name(pattern) if !pattern.matches(&name) => break,
            Step::NameInAnyCase(pattern) if !pattern.matches(&name.to_lowercase()) => break,
            Step::Name(_) | Step::NameInAnyCase(_) => {}
            Step::Print { end } => shell
                .terminal
                .out(format!("{}{end}", entry.shown).as_bytes())?,
        }
    }
    Ok(())
}
