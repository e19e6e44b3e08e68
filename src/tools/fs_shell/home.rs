//! Lays out a `HADOOP_HOME` in which scripts and tutorials find `mr`, and the files they look for.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::hadoop::config::{Config, xml};

pub const VERSION: &str = "3.5.0";
pub const NAMES: [&str; 4] = ["hadoop", "mapred", "hdfs", "yarn"];
pub const SITE_FOLDER: &str = "etc/hadoop";

/// Marks a folder as ours, so that laying it out again is safe and a real installation is never
/// touched.
const MARKER: &str = ".mr-hadoop-home";

const CORE_SITE: &str = "core-site.xml";

/// The files of settings, each with the comment that is all it holds at first.
const SETTINGS_FILES: [(&str, &str); 5] = [
    (
        CORE_SITE,
        "Paths lie in mr's private HDFS, unless fs.defaultFS is set to file:/// here.",
    ),
    (
        "hdfs-site.xml",
        "Settings for HDFS, such as the block size of new files.",
    ),
    ("mapred-site.xml", "Settings that every job starts from."),
    (
        "yarn-site.xml",
        "Settings for YARN. Jobs run on this machine, whatever they say.",
    ),
    (
        "hadoop-policy.xml",
        "A cluster says here who may use its services, such as the dfsadmin command. mr ignores it.",
    ),
];

const STANDALONE_SITE: &str = "<?xml version=\"1.0\"?>
<!-- Standalone mode: paths are this machine's. Without this setting they lie in mr's private HDFS. -->
<configuration>
  <property>
    <name>fs.defaultFS</name>
    <value>file:///</value>
  </property>
</configuration>
";

const ENVIRONMENT: &str =
    "# Bash reads this file before each command in bin/. Only Java programs need Java.
# export JAVA_HOME=
# export HADOOP_CLASSPATH=
";

const DAEMON_SCRIPTS: [&str; 9] = [
    "start-dfs.sh",
    "stop-dfs.sh",
    "start-yarn.sh",
    "stop-yarn.sh",
    "start-all.sh",
    "stop-all.sh",
    "hadoop-daemon.sh",
    "yarn-daemon.sh",
    "mr-jobhistory-daemon.sh",
];

/// The answer to every request to start or stop a daemon.
pub const NO_DAEMON: &str = "mr stands in for Hadoop here, and no daemon is needed, so there is \
    nothing to start or stop. Files and jobs work at any time. There are no web pages or daemon logs.";

pub fn is_laid_out(home: &Path) -> bool {
    home.join(MARKER).exists()
}

/// Adds what the folder lacks. Settings that the user has edited stay as they are.
pub fn lay_out_home(home: &Path) -> Result<()> {
    let has_content = fs::read_dir(home).is_ok_and(|mut entries| entries.next().is_some());
    if has_content && !is_laid_out(home) {
        let message = format!("{} is not empty", show_path(home));
        return Err(Error::new(Cause::OutputExists, message).advise("name a new folder"));
    }
    let program = std::env::current_exe().at("find", "this program")?;
    create_files(home).at("lay out", home)?;
    link_programs(&home.join("bin"), &program).at("lay out", home)
}

/// Whether a path without a scheme means a real file to this home's commands.
pub fn is_standalone(home: &Path) -> Result<bool> {
    let mut config = Config::new();
    xml::load_site(&mut config, &home.join(SITE_FOLDER).join(CORE_SITE))?;
    config.has_local_default_fs()
}

pub fn make_standalone(home: &Path) -> Result<()> {
    if is_standalone(home)? {
        return Ok(());
    }
    let path = home.join(SITE_FOLDER).join(CORE_SITE);
    let (_, comment) = SETTINGS_FILES[0];
    if fs::read(&path).at("read", &path)? != empty_settings(comment).as_bytes() {
        let message = format!("{} has been edited, so it is kept", show_path(&path));
        return Err(Error::new(Cause::OutputExists, message)
            .advise("set fs.defaultFS to file:/// in it, or remove it and run this again"));
    }
    fs::write(&path, STANDALONE_SITE).at("write", &path)
}

fn empty_settings(comment: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<!-- {comment} -->\n<configuration>\n</configuration>\n")
}

fn create_files(home: &Path) -> io::Result<()> {
    // The jars are empty: scripts only need their names.
    let empty_files = [
        MARKER.to_owned(),
        format!("share/hadoop/tools/lib/hadoop-streaming-{VERSION}.jar"),
        format!("share/hadoop/mapreduce/hadoop-mapreduce-examples-{VERSION}.jar"),
        format!("contrib/streaming/hadoop-streaming-{VERSION}.jar"),
    ];
    for name in empty_files {
        create_if_absent(&home.join(name), "", 0o666)?;
    }
    let site = home.join(SITE_FOLDER);
    for (name, comment) in SETTINGS_FILES {
        create_if_absent(&site.join(name), &empty_settings(comment), 0o666)?;
    }
    create_if_absent(&site.join("hadoop-env.sh"), ENVIRONMENT, 0o666)?;
    let script = format!("#!/bin/sh\necho '{NO_DAEMON}'\n");
    for name in DAEMON_SCRIPTS {
        create_if_absent(&home.join("sbin").join(name), &script, 0o777)?;
    }
    Ok(())
}

fn create_if_absent(path: &Path, text: &str, mode: u32) -> io::Result<()> {
    fs::create_dir_all(path.with_file_name(""))?;
    let created = File::options()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(path);
    match created {
        Ok(mut file) => file.write_all(text.as_bytes()),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
    }
}

fn link_programs(folder: &Path, program: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for name in NAMES {
        let link = folder.join(name);
        // An older link may lead to where mr used to be.
        let _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(program, link)?;
    }
    Ok(())
}
