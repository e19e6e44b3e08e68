//! Hadoop's own spellings: under the names `hadoop`, `mapred`, `hdfs` and `yarn`, and as `mr fs`, `jar` and `streaming`.

mod job;
mod log;

use std::path::{Path, PathBuf};

use super::Cli;
use super::console::{Console, DataOut};
use crate::base::error::{At, Cause, Error, Result};
use crate::base::os_text::to_text;
use crate::base::shell_quote::posix_word;
use crate::base::text::show;
use crate::hadoop::config::Config;
use crate::hadoop::storage::Namespace;
use crate::hadoop::{config, storage};
use crate::runtime::streaming;
use crate::tools::fs_shell::{Terminal, VERSION};
use crate::tools::{cluster, fs_shell};

const USAGE: &str =
    "mr stands in for Hadoop here, with these commands: jar, streaming, fs, dfs, job, version";

/// Standard output and standard error, for `fs`.
struct Streams<'a> {
    out: &'a mut DataOut,
    console: &'a Console,
}

impl Terminal for Streams<'_> {
    fn out(&mut self, bytes: &[u8]) -> Result<()> {
        self.out.write(bytes).map_err(|error| {
            if self.out.is_closed {
                Error::interrupted()
            } else {
                error
            }
        })
    }

    fn out_now(&mut self, bytes: &[u8]) -> Result<()> {
        DataOut::with(|out| out.write(bytes))
    }

    fn err(&mut self, line: &str) {
        self.console.err(line);
    }
}

/// The job that `jar JAR WORDS…` means.
fn job_in_jar(words: &[String]) -> Result<Vec<String>> {
    let (jar, rest) = words
        .split_first()
        .ok_or_else(|| Error::usage("jar needs the path of a jar"))?;
    let name = jar.rsplit('/').next().unwrap_or(jar);
    if name.contains("streaming") {
        Ok([&[streaming::NAME.to_owned()], rest].concat())
    } else if name.contains("examples") && (name.contains("hadoop") || !Path::new(jar).exists()) {
        Ok(rest.to_vec())
    } else {
        Err(Error::new(
            Cause::Unsupported,
            format!(
                "mr does not run Java classes, so it cannot run {}",
                show(jar)
            ),
        )
        .advise("mr submit JAR ARGUMENTS hands it to your own Hadoop, which will"))
    }
}

impl Cli<'_> {
    /// The site files' settings, and the paths in which HDFS is a private folder.
    fn hadoop_world(&self, site_folder: Option<PathBuf>) -> Result<(Config, Namespace)> {
        let mut config = Config::new();
        let folder = site_folder.or(std::env::var_os("HADOOP_CONF_DIR").map(PathBuf::from));
        let files = folder.iter().flat_map(|folder| {
            [
                "core-site.xml",
                "hdfs-site.xml",
                "mapred-site.xml",
                "yarn-site.xml",
            ]
            .map(|name| folder.join(name))
        });
        files
            .filter(|file| file.exists())
            .try_for_each(|file| config::xml::load_site(&mut config, &file))?;
        let namespace = Namespace {
            hdfs_root: Some(self.session.home.hdfs()),
            bare_is_hdfs: true,
            ..Namespace::local()?
        };
        // Scripts take the user's home folder for granted. If it cannot be made, using it will say why.
        if storage::private_folder(&self.session.home.hdfs()).is_ok()
            && let Ok(home) = namespace.path(".")
        {
            let _ = std::fs::create_dir_all(home);
        }
        Ok((config, namespace))
    }

    pub(super) fn fs(&self, words: &[String], site_folder: Option<PathBuf>) -> Result<u8> {
        let (mut config, namespace) = self.hadoop_world(site_folder)?;
        let (_, words) =
            config::parse_generic_options(words, &mut config, &namespace, &self.session.reporter)?;
        let namespace = if config.has_local_default_fs()? {
            namespace.with_local_default()
        } else {
            namespace
        };
        let mut code = 0;
        DataOut::with(|out| {
            code = fs_shell::run(
                words,
                namespace,
                &mut Streams {
                    out,
                    console: self.console,
                },
            )?;
            Ok(())
        })?;
        Ok(code)
    }

    pub(super) fn jar(&self, words: &[String]) -> Result<u8> {
        self.run_in_hdfs(job_in_jar(words)?)
    }

    pub(super) fn run_in_hdfs(&self, job: Vec<String>) -> Result<u8> {
        let (config, namespace) = self.hadoop_world(None)?;
        self.run_in(job, namespace, config)
    }

    pub(super) fn hadoop_home(&self, folder: &Path) -> Result<u8> {
        let folder = std::path::absolute(folder).at("create", folder)?;
        fs_shell::lay_out_home(&folder)?;
        self.console.out(format!(
            "export HADOOP_HOME={}\nexport PATH=\"$HADOOP_HOME/bin:$PATH\"",
            posix_word(&to_text(&folder))
        ));
        Ok(0)
    }

    /// Takes a whole command line of Hadoop's, without the program's name.
    pub(super) fn stand_in(&self, mut words: &[String]) -> Result<u8> {
        if std::env::var_os(cluster::SUBMITTING).is_some() {
            return Err(Error::new(
                Cause::Refused,
                "the hadoop that mr submit found is mr itself",
            )
            .advise("set HADOOP_HOME to a real Hadoop"));
        }
        let mut site_folder = None;
        while let [option, value, rest @ ..] = words
            && matches!(&**option, "--config" | "--loglevel")
        {
            (site_folder, words) = (
                (option == "--config").then(|| value.into()).or(site_folder),
                rest,
            );
        }
        let (command, rest) = words
            .split_first()
            .map_or(("", words), |(command, rest)| (command.as_str(), rest));
        match command {
            "version" => self
                .console
                .out(format!("Hadoop {VERSION}\n{}", cluster::STAND_IN_LINE)),
            "fs" | "dfs" => return self.fs(rest, site_folder),
            "job" => return self.hadoop_job(rest),
            "jar" => return self.run_as_hadoop(job_in_jar(rest)?, site_folder),
            "streaming" => return self.run_as_hadoop(words.to_vec(), site_folder),
            "" | "-h" | "-help" | "--help" => self.console.out(USAGE),
            other => {
                return Err(Error::new(
                    Cause::Unsupported,
                    format!("there is no command {} here", show(other)),
                )
                .advise(USAGE));
            }
        }
        Ok(0)
    }

    fn run_as_hadoop(&self, job: Vec<String>, site_folder: Option<PathBuf>) -> Result<u8> {
        let is_streaming = job.first().is_some_and(|name| name == streaming::NAME);
        if self.print_job_help(&job)? {
            return Ok(if job.is_empty() { 255 } else { 0 });
        }
        let is_known = self
            .session
            .programs
            .iter()
            .any(|program| program.name == job[0]);
        let narrator = std::sync::Arc::new(log::Log::default());
        let listener = std::sync::Arc::clone(&narrator);
        let _ = self.console.narrator.set(Box::new(move |console, event| {
            listener.narrate(console, event)
        }));
        let ran = self
            .hadoop_world(site_folder)
            .and_then(|(config, namespace)| {
                let loaded = self.define_in(job, namespace, config, &self.session.reporter)?;
                let records = self.stage_and_run(&loaded)?;
                Ok((records, loaded.chain.jobs[0].output.clone()))
            });
        let code = match ran {
            Ok((records, output)) if records.iter().all(|record| record.error.is_none()) => {
                is_streaming.then(|| {
                    log::line(
                        self.console,
                        "INFO streaming.StreamJob",
                        &format!("Output directory: {output}"),
                    )
                });
                return Ok(0);
            }
            Ok(_) => {
                is_streaming.then(|| {
                    log::line(
                        self.console,
                        "ERROR streaming.StreamJob",
                        "Job not successful!",
                    )
                });
                1
            }
            Err(error) => {
                let source = if is_streaming {
                    "ERROR streaming.StreamJob"
                } else {
                    "ERROR mapreduce.JobSubmitter"
                };
                log::line(
                    self.console,
                    source,
                    &format!("Error Launching job : {}", log::diagnosis(&error)),
                );
                match (error.cause(), is_streaming) {
                    (Cause::MissingInput | Cause::OutputExists | Cause::BadInput, true) => 5,
                    (_, true) => 1,
                    (Cause::Usage, false) if is_known => 2,
                    (_, false) => 255,
                }
            }
        };
        is_streaming.then(|| self.console.err("Streaming Command Failed!"));
        Ok(code)
    }
}
