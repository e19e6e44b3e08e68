//! The variables through which a script, mrjob or luigi finds `mr` when it looks for Hadoop.

use std::env;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use super::context::{FOLDER_VARIABLE, ScriptContext};
use crate::base::error::{At, Result};
use crate::base::os_text::to_os;
use crate::tools::fs_shell::{self, VERSION};

/// The other names for Hadoop's folder. If one is set, it would lead a script to a real cluster.
const OTHER_HOMES: [&str; 7] = [
    "HADOOP_PREFIX",
    "HADOOP_INSTALL",
    "HADOOP_COMMON_HOME",
    "HADOOP_HDFS_HOME",
    "HADOOP_MAPRED_HOME",
    "HADOOP_YARN_HOME",
    "YARN_HOME",
];

/// Lays out a `HADOOP_HOME` in the context's folder, and returns the command that will use it.
/// `own_name` is what the user calls this program.
pub fn command_with_stand_in(
    context: &ScriptContext,
    words: &[String],
    own_name: &str,
) -> Result<Command> {
    context.save()?;
    let home = context.folder.join("hadoop");
    fs_shell::lay_out_home(&home)?;
    let programs = home.join("bin");
    if own_name == "mr" {
        symlink("hadoop", programs.join("mr")).at("lay out", &home)?;
    }
    let mut search_path = vec![programs, home.join("sbin")];
    search_path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let search_path = env::join_paths(search_path).map_err(std::io::Error::other);

    let mut command = Command::new(to_os(&words[0]));
    command
        .args(words[1..].iter().map(|word| to_os(word)))
        .env(FOLDER_VARIABLE, &context.folder)
        .env("HADOOP_HOME", &home)
        .env("PATH", search_path.at("add to PATH", &home)?);
    for name in OTHER_HOMES {
        if env::var_os(name).is_some() {
            command.env(name, &home);
        }
    }
    configure_luigi(&mut command, &home)?;
    Ok(command)
}

/// luigi does not look for the streaming jar. It reads this file after the user's `luigi.cfg`.
fn configure_luigi(command: &mut Command, home: &Path) -> Result<()> {
    if env::var_os("LUIGI_CONFIG_PATH").is_some() || env::var_os("LUIGI_CONFIG_PARSER").is_some() {
        return Ok(());
    }
    let path = home.join("etc/luigi.cfg");
    let text =
        format!("[hadoop]\ncommand = hadoop\nstreaming-jar = hadoop-streaming-{VERSION}.jar\n");
    fs::write(&path, text).at("write", &path)?;
    command.env("LUIGI_CONFIG_PATH", path);
    Ok(())
}
