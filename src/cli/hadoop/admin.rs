//! The commands that set up and inspect a cluster. There is none, and they say so.

use std::path::PathBuf;

use super::commands::{FileCommand, with_terminal};
use super::job::HADOOP_FAILURE;
use crate::base::error::{Cause, Error, Result};
use crate::base::text::{show, show_path};
use crate::base::way_in;
use crate::cli::context::Cli;
use crate::hadoop::config::{self, Config, current_name, keys};
use crate::hadoop::storage::block_size;
use crate::tools::fs_shell::{self, NO_DAEMON};

/// The commands that would run a daemon.
pub const DAEMONS: [&str; 6] = [
    "namenode",
    "secondarynamenode",
    "datanode",
    "resourcemanager",
    "nodemanager",
    "historyserver",
];

pub fn daemon(cli: &Cli, words: &[String]) -> Result<u8> {
    if words.iter().any(|word| word == "-format") {
        cli.console.out(format!(
            "mr stands in for Hadoop here, and no daemon is needed. Its HDFS is the folder {}, \
             which needs no formatting, so nothing was deleted. To empty it, run: {}",
            show_path(&cli.session.home.hdfs()),
            way_in::fs_command("-rm -r 'hdfs:///*'")
        ));
    } else {
        cli.console.out(NO_DAEMON);
    }
    Ok(0)
}

pub fn fsck(cli: &Cli, words: &[String], site_folder: Option<PathBuf>) -> Result<u8> {
    let command = FileCommand::read(cli, words, site_folder)?;
    with_terminal(cli, |terminal| {
        fs_shell::fsck(command.words, &command.namespace, terminal)
    })
}

pub fn dfsadmin(cli: &Cli, words: &[String], site_folder: Option<PathBuf>) -> Result<u8> {
    let command = FileCommand::read(cli, words, site_folder)?;
    let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
    match words[..] {
        ["-report", ..] => {
            let report = fs_shell::capacity_report(&command.namespace)?;
            cli.console.out(report);
        }
        ["-safemode", "get" | "leave" | "wait" | "forceExit"] => {
            cli.console.out("Safe mode is OFF");
            cli.console
                .err("It is never on here: mr has no namenode, and no daemon is needed.");
        }
        ["-safemode", "enter"] => {
            let message = "safe mode stays OFF: mr has no namenode, and no daemon is needed";
            return Err(Error::new(Cause::Unsupported, message)
                .advise("leave this step out; files can be written at any time"));
        }
        _ => {
            cli.console.err(
                "No daemon is needed here, so dfsadmin has only these commands:\n\
                 Usage: dfsadmin -report | -safemode <get | leave | wait>",
            );
            return Ok(HADOOP_FAILURE);
        }
    }
    Ok(0)
}

pub fn getconf(cli: &Cli, words: &[String], site_folder: Option<PathBuf>) -> Result<u8> {
    let command = FileCommand::read(cli, words, site_folder)?;
    let words = command.words;
    let option = words.first().map(|word| word.to_lowercase());
    match (option.as_deref(), words.get(1)) {
        (Some("-confkey"), Some(name)) => {
            let Some(value) = value_in_force(&command.config, name)? else {
                cli.console
                    .err(format!("Configuration {} is missing.", show(name)));
                return Ok(HADOOP_FAILURE);
            };
            cli.console.out(value);
        }
        (Some("-namenodes" | "-secondarynamenodes"), None) => {
            cli.console.out("localhost");
            cli.console
                .err("No daemon is needed here: mr keeps HDFS in a folder of this machine.");
        }
        _ => {
            cli.console
                .err("Usage: getconf -confKey <key> | -namenodes | -secondaryNameNodes");
            return Ok(HADOOP_FAILURE);
        }
    }
    Ok(0)
}

/// What the settings say, or else what the private HDFS goes by.
fn value_in_force(config: &Config, name: &str) -> Result<Option<String>> {
    if config.user_origin(name).is_some() {
        return config.get(name);
    }
    Ok(Some(match current_name(name) {
        keys::DEFAULT_FS => "hdfs:///".to_owned(),
        keys::DFS_BLOCK_SIZE => block_size::DEFAULT.to_string(),
        keys::MIN_BLOCK_SIZE => config::MIN_BLOCK_SIZE.to_string(),
        keys::BYTES_PER_CHECKSUM => config::BYTES_PER_CHECKSUM.to_string(),
        "dfs.replication" => "1".to_owned(),
        _ => return config.get(name),
    }))
}
