//! Brings back the stderr of a failed task through `yarn logs`.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use tempfile::TempDir;

use super::carry::local_uri;
use super::client::SITE_FOLDER_VARIABLE;
use super::process;
use super::target::Cluster;
use crate::base::cancel::Cancel;
use crate::hadoop::config::keys;

/// Logs are gathered some seconds after a job ends.
const MAX_TRIES: u32 = 6;
const PAUSE: Duration = Duration::from_secs(2);

const YARN_SITE: &str = "yarn-site.xml";

/// The starts of the lines that the task's JVM adds to stderr.
const NOISE: [&str; 3] = ["log4j:", "SLF4J", "WARNING: "];

/// What one container's files hold.
#[derive(Default)]
struct Container {
    stderr: String,
    syslog: String,
}

/// Sorts the lines by container and file, which come in any order.
fn containers(lines: &[String]) -> BTreeMap<&str, Container> {
    let mut containers = BTreeMap::<_, Container>::new();
    let mut name = "";
    let mut file = "";
    let mut is_in_contents = false;
    for line in lines {
        if line.starts_with("End of LogType") {
            is_in_contents = false;
        } else if is_in_contents {
            let container = containers.entry(name).or_default();
            if file == "syslog" {
                container.syslog += &format!("{line}\n");
            } else if file == "stderr" && !NOISE.iter().any(|start| line.starts_with(start)) {
                container.stderr += &format!("{line}\n");
            }
        } else if let Some(header) = line.strip_prefix("Container: ") {
            name = header.split(' ').next().unwrap_or_default();
        } else if let Some(kind) = line.strip_prefix("LogType:") {
            file = kind.trim();
        } else {
            is_in_contents = line == "LogContents:" || line == "Log Contents:";
        }
    }
    containers
}

/// The stderr of a container whose own log tells of a failed child: that of the attempt, or else
/// the newest.
fn pick(lines: &[String], attempt: &str) -> Option<String> {
    let all = containers(lines).into_values();
    let failed = all.filter(|container| container.syslog.contains("Exception running child"));
    let chosen = failed.max_by_key(|container| container.syslog.contains(attempt))?;
    Some(chosen.stderr)
}

fn include(path: &Path) -> io::Result<String> {
    Ok(format!(
        "<xi:include href=\"{}\"/>\n",
        local_uri(&std::path::absolute(path)?)
    ))
}

fn property(name: &str, value: &str) -> String {
    let escaped = |text: &str| {
        text.replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
    };
    format!(
        "<property><name>{}</name><value>{}</value></property>\n",
        escaped(name),
        escaped(value)
    )
}

/// The job's options as the entries of a site file, in which later ones outrank earlier ones.
fn site_entries(cluster: &Cluster) -> io::Result<String> {
    let values = |name| {
        cluster
            .options
            .iter()
            .filter(move |option| option.name == name)
            .map(|option| &option.value)
    };
    let mut entries = String::new();
    for file in values("conf") {
        entries += &include(Path::new(file))?;
    }
    if let Some(uri) = values("fs").next() {
        entries += &property(keys::DEFAULT_FS, uri);
    }
    if let Some(address) = values("jt").next() {
        entries += &property("yarn.resourcemanager.address", address);
    }
    for (name, value) in values("D").filter_map(|pair| pair.split_once('=')) {
        entries += &property(name, value);
    }
    Ok(entries)
}

/// `yarn logs` takes no generic options. So it gets links to its site files, with the job's options
/// added to one.
fn site_folder_for(cluster: &Cluster) -> io::Result<TempDir> {
    use std::os::unix::fs::{PermissionsExt, symlink};

    // A setting may be a secret.
    let folder = tempfile::Builder::new()
        .prefix("mr-")
        .permissions(fs::Permissions::from_mode(0o700))
        .tempdir()?;
    let mut entries = String::new();
    if let Some(original) = cluster.client.yarn_site_folder() {
        for file in fs::read_dir(original)? {
            let file = file?;
            if file.file_name() == YARN_SITE {
                entries += &include(&file.path())?;
            } else {
                symlink(file.path(), folder.path().join(file.file_name()))?;
            }
        }
    }
    entries += &site_entries(cluster)?;
    let site = format!(
        "<configuration xmlns:xi=\"http://www.w3.org/2001/XInclude\">\n{entries}</configuration>\n"
    );
    fs::write(folder.path().join(YARN_SITE), site)?;
    Ok(folder)
}

/// Nothing if the logs cannot be had.
pub fn failed_stderr(
    cluster: &Cluster,
    application: &str,
    attempt: &str,
    cancel: &Cancel,
) -> Option<String> {
    let words = [
        "logs",
        "-applicationId",
        application,
        "-log_files",
        "stderr",
        "syslog",
        "-size",
        "-16384",
    ]
    .map(str::to_owned);
    let site_folder = if cluster.options.is_empty() {
        None
    } else {
        Some(site_folder_for(cluster).ok()?)
    };
    for _ in 0..MAX_TRIES {
        let mut command = cluster.client.command(&words);
        if let Some(folder) = &site_folder {
            command
                .env(SITE_FOLDER_VARIABLE, folder.path())
                .env_remove("YARN_CONF_DIR");
        }
        let mut lines = Vec::new();
        process::run(command, Some(cancel), |line| lines.push(line.to_owned())).ok()?;
        if let Some(stderr) = pick(&lines, attempt) {
            return Some(stderr);
        }
        std::thread::sleep(PAUSE);
    }
    None
}
