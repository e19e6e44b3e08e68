//! `mr run`: runs a job on this machine.

use super::java::{Narration, run_java};
use crate::base::error::Result;
use crate::cli::context::Cli;
use crate::cli::launch::{conclude, print_job_help, stage_and_run};
use crate::cli::route::{JobRequest, Routed};

pub fn run(cli: &Cli, words: Vec<String>) -> Result<u8> {
    run_request(cli, JobRequest::local(cli, words)?)
}

pub fn run_request(cli: &Cli, request: JobRequest) -> Result<u8> {
    if request.java.is_none() && print_job_help(cli, &request.words)? {
        return Ok(0);
    }
    let reporter = &cli.session.reporter;
    match request.route(cli, reporter, |loaded| stage_and_run(cli, &loaded))? {
        Routed::Own(records) => Ok(conclude(cli, &records)),
        Routed::Java(command) => run_java(cli, *command, Narration::Own),
    }
}
