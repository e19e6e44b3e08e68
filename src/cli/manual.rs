//! `mr completions` and `mr man`, which are both made from the grammar.

use std::fs;
use std::path::Path;

use clap::Command;
use clap_complete::Shell;

use super::data_out::DataOut;
use super::grammar;
use crate::base::error::{At, Result};
use crate::hadoop::storage::{IfExists, write_file};

pub fn print_completions(shell: Shell, program: &str) -> Result<u8> {
    let name = program.rsplit('/').next().unwrap_or(program);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut grammar::command(), name, &mut script);
    DataOut::with(|out| out.write(&script))?;
    Ok(0)
}

pub fn write_man_pages(folder: &Path) -> Result<u8> {
    fs::create_dir_all(folder).at("write to", folder)?;
    let mut command = grammar::command().disable_help_subcommand(true);
    command.build();
    write_pages_of(&command, folder)?;
    Ok(0)
}

/// Writes the page of a command, and those of the verbs under it.
fn write_pages_of(command: &Command, folder: &Path) -> Result<()> {
    for verb in command.get_subcommands() {
        if !verb.is_hide_set() {
            write_pages_of(verb, folder)?;
        }
    }
    let page = clap_mangen::Man::new(command.clone());
    let path = folder.join(page.get_filename());
    write_file(&path, IfExists::Overwrite, |file| page.render(file)).at("write", &path)
}
