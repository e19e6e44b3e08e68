//! `-getmerge` and `-appendToFile`, which write many sources into one file: all of them, or none.

use std::io::{self, Write};

use super::shell::Shell;
use super::{copy, transfer};
use crate::base::error::{Cause, Error, Result};
use crate::hadoop::storage::IfExists;

pub fn merge(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    let (patterns, target) = transfer::split_arguments(arguments);
    let target = transfer::local_entry(shell, target)?;
    target.refuse_folder()?;
    let mut sources = Vec::new();
    shell.each(patterns, |shell, entry| {
        if entry.is_folder() {
            sources.extend(entry.children(&shell.namespace)?);
        } else {
            sources.push(entry.clone());
        }
        Ok(())
    })?;
    if shell.failed {
        return Ok(());
    }
    sources.retain(|source| !source.is_folder());
    copy::create_parents(&target)?;
    copy::write(shell, &target, IfExists::Overwrite, |file| {
        for source in &sources {
            let length = copy::pour(source, file)?;
            let is_skipped = length == 0 && shell.has("skip-empty-file");
            if shell.has("nl") && !is_skipped {
                file.write_all(b"\n")?;
            }
        }
        Ok(())
    })
}

pub fn append(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    let (texts, target) = transfer::split_arguments(arguments);
    let target = transfer::matched_destination(shell, target)?;
    target.refuse_folder()?;
    if texts == ["-"] {
        copy::create_parents(&target)?;
        return copy::write(shell, &target, IfExists::Append, |file| {
            io::copy(&mut io::stdin(), file)?;
            Ok(())
        });
    }
    if texts.iter().any(|text| text == "-") {
        return Err(Error::new(
            Cause::Io,
            "stdin (-) must be the sole input argument when present",
        ));
    }
    let sources = transfer::local_sources(shell, texts)?;
    shell.visit(&sources, |_, source| {
        source.existing()?;
        source.refuse_folder()
    })?;
    if shell.failed {
        return Ok(());
    }
    copy::create_parents(&target)?;
    copy::write(shell, &target, IfExists::Append, |file| {
        for source in &sources {
            copy::pour(source, file)?;
        }
        Ok(())
    })
}
