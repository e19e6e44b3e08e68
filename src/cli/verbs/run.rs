//! `mr run`: runs a job, a Java program or a script on this machine.

use std::io;

use super::java::{JavaCommand, Narration, print_driver_document, run_java, tell_program_end};
use crate::base::error::Result;
use crate::cli::checking::inner::{check_and_run, check_and_run_java, take_part};
use crate::cli::context::Cli;
use crate::cli::launch::{RanChain, conclude, print_job_help, stage_and_run};
use crate::cli::route::{JobRequest, Routed};
use crate::cli::script::{RunningScript, ScriptContext, command_with_stand_in, script_command};
use crate::tools::rerun::private_root;

pub fn run(cli: &Cli, words: Vec<String>) -> Result<u8> {
    match script_command(&words, cli.session.programs)? {
        Some(command) => run_script(cli, command),
        None => run_request(cli, JobRequest::local(cli, words)?),
    }
}

pub fn run_request(cli: &Cli, request: JobRequest) -> Result<u8> {
    if request.java.is_none() && print_job_help(cli, &request.words)? {
        return Ok(0);
    }
    match run_own_job(cli, request)? {
        Routed::Own(ran) => Ok(conclude(cli, &ran.records)),
        Routed::Java(command) => run_program(cli, *command, Narration::Own),
    }
}

/// Runs a job of `mr`'s own, and hands any other back. In a checked script, the check comes first.
pub fn run_own_job(cli: &Cli, request: JobRequest) -> Result<Routed<RanChain>> {
    if let Some(checker) = cli.checker()
        && request.java.is_none()
    {
        return take_part(cli, checker, || check_and_run(cli, checker, request));
    }
    request.route(cli, &cli.session.reporter, |loaded| {
        stage_and_run(cli, &loaded)
    })
}

/// Runs a Java program that submits jobs. In a checked script, each of them is checked first.
pub fn run_program(cli: &Cli, command: JavaCommand, narration: Narration) -> Result<u8> {
    let Some(checker) = cli.checker() else {
        return run_java(cli, command, narration);
    };
    let ending = take_part(cli, checker, || check_and_run_java(cli, checker, command))?;
    Ok(tell_program_end(cli, &ending))
}

/// Returns the script's own exit code.
fn run_script(cli: &Cli, words: &[String]) -> Result<u8> {
    let root = private_root(&cli.session)?;
    let own_context = ScriptContext::new(&root.folder, words, &cli.options)?;
    // The jobs of a script inside another are that one's jobs too.
    let context = match cli.script {
        Some(outer) => own_context.within(outer),
        None => own_context,
    };
    let mut command = command_with_stand_in(&context, words, &cli.session.name)?;
    if cli.options.json {
        command.stdout(io::stderr());
    }
    let exit_code = RunningScript::start(command)?.wait()?;
    if cli.options.json {
        let records = cli.session.home.jobs_of_driver(&context.driver.id);
        print_driver_document(cli, &records, exit_code, None);
    }
    Ok(exit_code)
}
