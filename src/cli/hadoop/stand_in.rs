//! Answers a whole command line of Hadoop's, with Hadoop's log lines and exit codes.

use std::env;
use std::path::PathBuf;

use super::commands::{fs, request_in_hdfs};
use super::jar::{JarJob, java_examples, job_in_jar, streaming_job};
use super::job::{HADOOP_FAILURE, hadoop_job};
use super::log::{self, ClientLogWriter};
use super::own_home::{own_site_folder, read_environment};
use super::{admin, class};
use crate::base::error::{Cause, Error, Result};
use crate::base::text::show;
use crate::cli::context::Cli;
use crate::cli::launch::{RanChain, print_job_help, stderr_note};
use crate::cli::route::Routed;
use crate::cli::verbs::java::{Narration, classpath};
use crate::cli::verbs::run::{run_own_job, run_program};
use crate::runtime::streaming;
use crate::tools::cluster;
use crate::tools::fs_shell::VERSION;

const USAGE: &str = "\
Usage: hadoop [--config DIR] COMMAND [ARGUMENTS]
 or    hadoop [--config DIR] CLASSNAME [ARGUMENTS]

mr stands in for Hadoop here. hadoop, hdfs, mapred and yarn all have these commands:

  jar         Run a jar's program, an example or a streaming job
  streaming   Run a streaming job, dumptb or loadtb
  job         List, show or kill jobs
  fs, dfs     Work with files
  fsck        Show the blocks of files
  getconf     Print a setting
  dfsadmin    Report the space that is used
  namenode    Say that no daemon and no formatting is needed
  classpath   Print the jars that a job is compiled against
  version     Print the version of Hadoop that mr follows";

const JOB_FAILED: u8 = 1;
/// An example exits with this code when its arguments are wrong.
const BAD_ARGUMENTS: u8 = 2;
/// Streaming exits with this code when its input or output is refused.
const LAUNCH_FAILED: u8 = 5;

/// How a job ended that could be launched.
enum JobEnding {
    Succeeded { output: String },
    Failed,
}

/// The words are those after the program's name.
pub fn stand_in(cli: &Cli, typed_name: &str, mut words: &[String]) -> Result<u8> {
    if env::var_os(cluster::SUBMITTING).is_some() {
        let error = Error::new(
            Cause::Refused,
            "the hadoop that mr submit found is mr itself",
        );
        return Err(error.advise("set HADOOP_HOME to a real Hadoop"));
    }
    let mut site_folder = None;
    if env::var_os(cluster::SITE_FOLDER_VARIABLE).is_none_or(|folder| folder.is_empty()) {
        site_folder = own_site_folder(typed_name);
    }
    if let Some(folder) = &site_folder {
        read_environment(folder, typed_name, words)?;
    }
    while let [option, value, rest @ ..] = words {
        match option.as_str() {
            "--config" => site_folder = Some(PathBuf::from(value)),
            "--loglevel" => {}
            _ => break,
        }
        words = rest;
    }
    run_command(cli, words, site_folder)
}

fn run_command(cli: &Cli, words: &[String], site_folder: Option<PathBuf>) -> Result<u8> {
    let command = words.first().map_or("", String::as_str);
    let arguments = words.get(1..).unwrap_or_default();
    match command {
        "fs" | "dfs" | class::FILE_SHELL => fs(cli, arguments, site_folder),
        "job" => hadoop_job(cli, arguments),
        "jar" => {
            let job = job_in_jar(arguments, cli.session.programs)?;
            run_as_hadoop(cli, job, site_folder)
        }
        "streaming" => run_as_hadoop(cli, streaming_job(arguments), site_folder),
        "fsck" => admin::fsck(cli, arguments, site_folder),
        "getconf" => admin::getconf(cli, arguments, site_folder),
        "dfsadmin" => admin::dfsadmin(cli, arguments, site_folder),
        name if name == "--daemon" || admin::DAEMONS.contains(&name) => {
            admin::daemon(cli, arguments)
        }
        class::COMPILER => class::compile(cli, arguments),
        "classpath" => classpath(cli),
        "version" => {
            cli.console
                .out(format!("Hadoop {VERSION}\n{}", cluster::STAND_IN_LINE));
            Ok(0)
        }
        "" | "-h" | "-help" | "--help" => {
            cli.console.out(USAGE);
            Ok(0)
        }
        other => {
            if let Some(program) = class::program_of_class(words)? {
                return run_as_hadoop(cli, program, site_folder);
            }
            let message = format!("there is no command {} here", show(other));
            Err(Error::new(Cause::Unsupported, message).advise(
                "mr stands in for Hadoop here, with these commands: jar, streaming, fs, dfs, job, \
                 fsck, getconf, dfsadmin, namenode, classpath, version",
            ))
        }
    }
}

fn run_as_hadoop(cli: &Cli, job: JarJob, site_folder: Option<PathBuf>) -> Result<u8> {
    if job.java.is_none() && print_job_help(cli, &job.words)? {
        if !job.words.is_empty() {
            return Ok(0);
        }
        let others = java_examples(cli.session.programs).join(", ");
        cli.console
            .out(format!("\nThese run through Java: {others}"));
        return Ok(HADOOP_FAILURE);
    }
    let log = ClientLogWriter::default();
    cli.console
        .narrate_with(Box::new(move |console, event| log.narrate(console, event)));
    let name = job.words[0].clone();
    let is_java = job.java.is_some();
    let request = request_in_hdfs(cli, job, site_folder);
    let routed = request.and_then(|request| run_own_job(cli, request));
    let ending = match routed {
        Ok(Routed::Java(command)) => return run_program(cli, *command, Narration::ClientLog),
        Ok(Routed::Own(ran)) => Ok(ending_of(cli, ran)),
        Err(error) if is_java => return Err(error),
        Err(error) => Err(error),
    };
    if name == streaming::NAME {
        Ok(end_as_streaming(cli, ending))
    } else {
        Ok(end_as_example(cli, &name, ending))
    }
}

fn ending_of(cli: &Cli, ran: RanChain) -> JobEnding {
    if ran.records.iter().any(|record| record.error.is_some()) {
        return JobEnding::Failed;
    }
    for record in &ran.records {
        // In the form of any other log line, which programs that read the log pass over.
        if let Some(note) = stderr_note(cli, record) {
            log::line(cli.console, "INFO mapreduce.Job", &note);
        }
    }
    JobEnding::Succeeded { output: ran.output }
}

/// Prints the last lines that the streaming jar would, and returns its exit code.
fn end_as_streaming(cli: &Cli, ending: Result<JobEnding>) -> u8 {
    let code = match ending {
        Ok(JobEnding::Succeeded { output }) => {
            let message = format!("Output directory: {output}");
            log::line(cli.console, "INFO streaming.StreamJob", &message);
            return 0;
        }
        Ok(JobEnding::Failed) => {
            log::line(
                cli.console,
                "ERROR streaming.StreamJob",
                "Job not successful!",
            );
            JOB_FAILED
        }
        Err(error) => {
            log::launch_failure(cli.console, "ERROR streaming.StreamJob", &error);
            match error.cause() {
                Cause::MissingInput | Cause::OutputExists | Cause::BadInput => LAUNCH_FAILED,
                _ => JOB_FAILED,
            }
        }
    };
    cli.console.err("Streaming Command Failed!");
    code
}

/// Prints the last lines that the examples jar would, and returns its exit code.
fn end_as_example(cli: &Cli, name: &str, ending: Result<JobEnding>) -> u8 {
    match ending {
        Ok(JobEnding::Succeeded { .. }) => 0,
        Ok(JobEnding::Failed) => JOB_FAILED,
        Err(error) => {
            log::launch_failure(cli.console, "ERROR mapreduce.JobSubmitter", &error);
            let is_known = cli.session.programs.iter().any(|job| job.name == name);
            if is_known && error.cause() == Cause::Usage {
                BAD_ARGUMENTS
            } else {
                HADOOP_FAILURE
            }
        }
    }
}
