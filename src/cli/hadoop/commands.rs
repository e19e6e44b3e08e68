//! `mr fs`, `mr jar`, `mr streaming` and `mr hadoop-home`.

use std::path::{self, Path, PathBuf};

use super::jar::{JarJob, job_in_jar, streaming_job};
use super::site::{private_hdfs, site_config};
use crate::base::error::{At, Error, Result};
use crate::base::os_text::to_text;
use crate::base::shell_quote::posix_word;
use crate::cli::console::Console;
use crate::cli::context::Cli;
use crate::cli::data_out::DataOut;
use crate::cli::route::JobRequest;
use crate::cli::verbs::run::run_request;
use crate::hadoop::config::{Config, parse_generic_options};
use crate::hadoop::storage::Namespace;
use crate::tools::fs_shell::{self, Terminal};

/// Standard output and standard error, for `fs`.
struct FsTerminal<'a> {
    out: &'a mut DataOut,
    console: &'a Console,
}

impl Terminal for FsTerminal<'_> {
    fn out(&mut self, bytes: &[u8]) -> Result<()> {
        match self.out.write(bytes) {
            Err(_) if self.out.is_closed => Err(Error::interrupted()),
            written => written,
        }
    }

    fn out_now(&mut self, bytes: &[u8]) -> Result<()> {
        DataOut::with(|out| out.write(bytes))
    }

    fn err(&mut self, line: &str) {
        self.console.err(line);
    }
}

/// The command line of a command about files, after its generic options have been read.
pub struct FileCommand<'a> {
    pub config: Config,
    pub namespace: Namespace,
    pub words: &'a [String],
}

impl<'a> FileCommand<'a> {
    pub fn read(cli: &Cli, words: &'a [String], site_folder: Option<PathBuf>) -> Result<Self> {
        let mut config = site_config(site_folder)?;
        let mut namespace = private_hdfs(cli)?;
        let (_, words) =
            parse_generic_options(words, &mut config, &namespace, &cli.session.reporter)?;
        if config.has_local_default_fs()? {
            namespace = namespace.with_local_default();
        }
        Ok(Self {
            config,
            namespace,
            words,
        })
    }
}

/// Runs a command that prints through a [`Terminal`], and returns its exit code.
pub fn with_terminal(cli: &Cli, run: impl FnOnce(&mut dyn Terminal) -> Result<u8>) -> Result<u8> {
    let mut code = 0;
    DataOut::with(|out| {
        let mut terminal = FsTerminal {
            out,
            console: cli.console,
        };
        code = run(&mut terminal)?;
        Ok(())
    })?;
    Ok(code)
}

pub fn fs(cli: &Cli, words: &[String], site_folder: Option<PathBuf>) -> Result<u8> {
    let command = FileCommand::read(cli, words, site_folder)?;
    with_terminal(cli, |terminal| {
        fs_shell::run(command.words, command.namespace, &command.config, terminal)
    })
}

pub fn jar(cli: &Cli, words: &[String]) -> Result<u8> {
    run_in_hdfs(cli, job_in_jar(words, cli.session.programs)?)
}

pub fn streaming(cli: &Cli, words: &[String]) -> Result<u8> {
    run_in_hdfs(cli, streaming_job(words))
}

pub fn hadoop_home(cli: &Cli, folder: &Path, standalone: bool) -> Result<u8> {
    let folder = path::absolute(folder).at("create", folder)?;
    fs_shell::lay_out_home(&folder)?;
    if standalone {
        fs_shell::make_standalone(&folder)?;
    } else if fs_shell::is_standalone(&folder).unwrap_or(false) {
        cli.console.err(
            "note: this folder stays in standalone mode, as its etc/hadoop/core-site.xml says",
        );
    }
    cli.console.out(format!(
        "export HADOOP_HOME={}",
        posix_word(&to_text(&folder))
    ));
    cli.console
        .out("export PATH=\"$HADOOP_HOME/bin:$HADOOP_HOME/sbin:$PATH\"");
    Ok(0)
}

fn run_in_hdfs(cli: &Cli, job: JarJob) -> Result<u8> {
    run_request(cli, request_in_hdfs(cli, job, None)?)
}

/// A job whose paths are in the private HDFS, and whose settings start from the site files.
pub fn request_in_hdfs(cli: &Cli, job: JarJob, site_folder: Option<PathBuf>) -> Result<JobRequest> {
    Ok(JobRequest {
        java: job.java,
        words: job.words,
        site: site_config(site_folder)?,
        namespace: private_hdfs(cli)?,
    })
}
