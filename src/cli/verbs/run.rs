//! `mr run`: runs a job on this machine.

use crate::base::error::Result;
use crate::cli::context::Cli;
use crate::cli::launch::{conclude, print_job_help, stage_and_run};
use crate::hadoop::config::Config;
use crate::hadoop::storage::Namespace;

pub fn run(cli: &Cli, words: Vec<String>) -> Result<u8> {
    run_in(cli, words, Namespace::local()?, Config::new())
}

/// Runs a job whose paths are in `namespace` and whose settings start from `config`.
pub fn run_in(cli: &Cli, words: Vec<String>, namespace: Namespace, config: Config) -> Result<u8> {
    if print_job_help(cli, &words)? {
        return Ok(0);
    }
    // This calls the program's function, such as `word_count`, which only describes the job.
    let loaded = cli.define_in(words, namespace, config, &cli.session.reporter)?;
    let records = stage_and_run(cli, &loaded)?;
    Ok(conclude(cli, &records))
}
