//! `mr run`: runs a job on this machine.

use super::java::{JavaCommand, JavaOrigin, needs_java, run_java, streams_through_java};
use crate::base::error::Result;
use crate::cli::context::Cli;
use crate::cli::launch::{conclude, print_job_help, stage_and_run};
use crate::hadoop::config::Config;
use crate::hadoop::storage::Namespace;
use crate::runtime::jvm::names_java_program;

pub fn run(cli: &Cli, words: Vec<String>) -> Result<u8> {
    let namespace = cli.namespace()?;
    if words.first().is_some_and(|name| names_java_program(name)) {
        return run_java_in(cli, JavaOrigin::User, words, namespace, Config::new());
    }
    run_in(cli, words, namespace, Config::new())
}

/// Runs a job whose paths are in `namespace` and whose settings start from `config`.
pub fn run_in(cli: &Cli, words: Vec<String>, namespace: Namespace, config: Config) -> Result<u8> {
    if print_job_help(cli, &words)? {
        return Ok(0);
    }
    if streams_through_java(&words) {
        return run_java_in(cli, JavaOrigin::Streaming, words, namespace, config);
    }
    match run_own_job(cli, words.clone(), namespace.clone(), config.clone()) {
        Err(error) if needs_java(&words, &error) => {
            run_java_in(cli, JavaOrigin::Streaming, words, namespace, config)
        }
        outcome => outcome,
    }
}

fn run_own_job(cli: &Cli, words: Vec<String>, namespace: Namespace, config: Config) -> Result<u8> {
    // This calls the program's function, such as `word_count`, which only describes the job.
    let loaded = cli.define_in(words, namespace, config, &cli.session.reporter)?;
    let records = stage_and_run(cli, &loaded)?;
    Ok(conclude(cli, &records))
}

/// Runs a Java program whose paths are in `namespace`.
pub fn run_java_in(
    cli: &Cli,
    origin: JavaOrigin,
    words: Vec<String>,
    namespace: Namespace,
    site: Config,
) -> Result<u8> {
    let command = JavaCommand {
        origin,
        words,
        namespace,
        site,
        is_narrated: false,
    };
    run_java(cli, command)
}
