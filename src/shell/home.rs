//! Lays out a `HADOOP_HOME` in which scripts find `mr` and the jars that they look for.

use std::fs;
use std::path::Path;

use crate::error::{At, Cause, Error, Result, show_path};

pub const VERSION: &str = "3.5.0";
pub const NAMES: [&str; 4] = ["hadoop", "mapred", "hdfs", "yarn"];

/// Marks a folder as ours, so that laying it out again is safe and a real installation is never touched.
const MARKER: &str = ".mr-hadoop-home";

pub fn lay_out_home(home: &Path) -> Result<()> {
    if !home.join(MARKER).exists() && fs::read_dir(home).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(
            Error::new(Cause::OutputExists, format!("{} is not empty", show_path(home))).advise("name a new folder")
        );
    }
    let program = std::env::current_exe().at("find", "this program")?;
    let jars = [
        format!("share/hadoop/tools/lib/hadoop-streaming-{VERSION}.jar"),
        format!("share/hadoop/mapreduce/hadoop-mapreduce-examples-{VERSION}.jar"),
        format!("contrib/streaming/hadoop-streaming-{VERSION}.jar"),
    ];
    let lay_out = || {
        ["bin", "etc/hadoop"].iter().try_for_each(|folder| fs::create_dir_all(home.join(folder)))?;
        for file in jars.iter().map(String::as_str).chain([MARKER]).map(|name| home.join(name)) {
            fs::create_dir_all(file.with_file_name(""))?;
            fs::write(file, "")?;
        }
        NAMES.iter().map(|name| home.join("bin").join(name)).try_for_each(|link| {
            let _ = fs::remove_file(&link);
            std::os::unix::fs::symlink(&program, link)
        })
    };
    lay_out().at("lay out", home)
}
