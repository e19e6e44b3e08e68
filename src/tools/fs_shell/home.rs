//! Lays out a `HADOOP_HOME` in which scripts find `mr` and the jars that they look for.

use std::path::Path;
use std::{fs, io};

use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;

pub const VERSION: &str = "3.5.0";
pub const NAMES: [&str; 4] = ["hadoop", "mapred", "hdfs", "yarn"];

/// Marks a folder as ours, so that laying it out again is safe and a real installation is never
/// touched.
const MARKER: &str = ".mr-hadoop-home";

pub fn lay_out_home(home: &Path) -> Result<()> {
    let has_content = fs::read_dir(home).is_ok_and(|mut entries| entries.next().is_some());
    if has_content && !home.join(MARKER).exists() {
        let message = format!("{} is not empty", show_path(home));
        return Err(Error::new(Cause::OutputExists, message).advise("name a new folder"));
    }
    let program = std::env::current_exe().at("find", "this program")?;
    create_files(home).at("lay out", home)?;
    link_programs(&home.join("bin"), &program).at("lay out", home)
}

/// The jars are empty: scripts only need their names.
fn create_files(home: &Path) -> io::Result<()> {
    fs::create_dir_all(home.join("etc/hadoop"))?;
    let names = [
        MARKER.to_owned(),
        format!("share/hadoop/tools/lib/hadoop-streaming-{VERSION}.jar"),
        format!("share/hadoop/mapreduce/hadoop-mapreduce-examples-{VERSION}.jar"),
        format!("contrib/streaming/hadoop-streaming-{VERSION}.jar"),
    ];
    for name in names {
        let file = home.join(name);
        fs::create_dir_all(file.with_file_name(""))?;
        fs::File::options().create(true).append(true).open(file)?;
    }
    Ok(())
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
