//! Finds the user's Hadoop client and runs it.

use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use crate::error::{At, Cause, Error, Result, shell_words};
use crate::event::Events;
use crate::streaming::Watchdog;

/// Set for the client, so that a stand-in which was taken for one refuses to play along.
pub const SUBMITTING: &str = "MR_SUBMITTING";

/// The second line of a stand-in's `version`.
pub const STAND_IN_LINE: &str = "This is mr, which stands in for Hadoop and runs no Java";

const MOST_LINE: u64 = 1 << 16;

pub struct Client {
    hadoop: PathBuf,
}

/// Hadoop's launcher is a script. A binary of that name is asked who it is.
fn is_stand_in(candidate: &Path) -> bool {
    let is_script = crate::storage::first_bytes(candidate, 2).is_ok_and(|start| start == b"#!");
    let version = || Command::new(candidate).arg("version").env_remove(SUBMITTING).stdin(Stdio::null()).output();
    !is_script && version().is_ok_and(|answer| String::from_utf8_lossy(&answer.stdout).contains(STAND_IN_LINE))
}

impl Client {
    /// Under `HADOOP_HOME`, or else on `PATH`.
    pub fn find() -> Result<Self> {
        let homes = ["HADOOP_HOME", "HADOOP_PREFIX", "HADOOP_INSTALL"]
            .into_iter()
            .filter_map(std::env::var_os)
            .map(|home| Path::new(&home).join("bin"));
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut candidates = homes.chain(std::env::split_paths(&path)).map(|folder| folder.join("hadoop"));
        candidates.find(|hadoop| hadoop.is_file() && !is_stand_in(hadoop)).map(|hadoop| Self { hadoop }).ok_or_else(
            || {
                Error::new(
                    Cause::Refused,
                    "there is no Hadoop client under HADOOP_HOME or on PATH, other than mr itself",
                )
                .advise("submit from a machine that has your cluster's client, or set HADOOP_HOME")
            },
        )
    }

    /// For showing commands where no client is installed.
    pub fn unknown() -> Self {
        Self { hadoop: "hadoop".into() }
    }

    /// The words that start a streaming job.
    pub(super) fn streaming(&self) -> Vec<String> {
        let installed = self.hadoop.canonicalize().unwrap_or(self.hadoop.clone());
        let homes = [&self.hadoop, &installed].map(|hadoop| hadoop.with_file_name("").with_file_name(""));
        let folders = homes
            .iter()
            .flat_map(|home| ["share/hadoop/tools/lib", "contrib/streaming"].map(|folder| home.join(folder)));
        let mut jars = folders
            .flat_map(|folder| std::fs::read_dir(folder).into_iter().flatten().flatten())
            .map(|entry| entry.path());
        let is_streaming = |jar: &PathBuf| {
            jar.file_name()
                .and_then(|name| name.to_str())
                .is_some_and(|name| name.starts_with("hadoop-streaming") && name.ends_with(".jar"))
        };
        match std::env::var_os("HADOOP_STREAMING_JAR").map(PathBuf::from).or_else(|| jars.find(is_streaming)) {
            Some(jar) => vec!["jar".to_owned(), jar.to_string_lossy().into_owned()],
            None => vec!["streaming".to_owned()],
        }
    }

    /// Puts the right one of Hadoop's launchers before the words.
    pub(super) fn command_line(&self, words: &[String]) -> Vec<String> {
        let launcher = match words.first().map(String::as_str) {
            Some("streaming") => self.hadoop.with_file_name("mapred"),
            Some("job") => Some(self.hadoop.with_file_name("mapred"))
                .filter(|mapred| mapred.exists())
                .unwrap_or(self.hadoop.clone()),
            Some("logs") => self.hadoop.with_file_name("yarn"),
            _ => self.hadoop.clone(),
        };
        [&[launcher.to_string_lossy().into_owned()], words].concat()
    }

    /// Gives `each` the lines of both its outputs. A signal in `events` ends it.
    pub(super) fn run(
        &self,
        words: &[String],
        events: Option<&Events>,
        mut each: impl FnMut(&str),
    ) -> Result<ExitStatus> {
        let line = self.command_line(words);
        let watchdog = Watchdog::start().at("run", "/bin/sh")?;
        let spawn = || {
            let (output, end) = io::pipe()?;
            let mut command = Command::new(&line[0]);
            command.args(&line[1..]).env(SUBMITTING, "1").stdin(Stdio::null()).stdout(end.try_clone()?).stderr(end);
            // In a group of its own, Ctrl-C does not end it before we have learnt the job's id.
            Ok::<_, io::Error>((command.process_group(0).spawn()?, output))
        };
        let (mut child, output) = spawn()
            .at("run", &line[0])
            .map_err(|error| error.advise("HADOOP_STREAMING_JAR names the streaming jar where there is no mapred"))?;
        watchdog.watch(child.id());
        let (sender, lines) = sync_channel(64);
        std::thread::spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), Vec::new());
            while output.by_ref().take(MOST_LINE).read_until(b'\n', &mut line).is_ok_and(|read| read > 0)
                && sender.send(std::mem::take(&mut line)).is_ok()
            {}
        });
        let mut stopped = Ok(());
        loop {
            if let Some(signalled) = events.filter(|_| stopped.is_ok()).map(Events::proceed).filter(Result::is_err) {
                stopped = signalled;
                let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
            }
            match lines.recv_timeout(Duration::from_millis(50)) {
                Ok(line) => each(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n'])),
                Err(RecvTimeoutError::Timeout) if matches!(child.try_wait(), Ok(None)) => {}
                Err(_) => break,
            }
        }
        let status = child.wait().at("wait for", &line[0]);
        watchdog.forget(child.id());
        stopped.and(status)
    }

    /// Ends a job on the cluster.
    pub fn kill(&self, id: &str) -> Result<()> {
        self.call(&["job", "-kill", id].map(str::to_owned), None).map(drop)
    }

    /// Runs a command that must succeed, and returns its lines.
    pub(super) fn call(&self, words: &[String], events: Option<&Events>) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        if self.run(words, events, |line| lines.push(line.to_owned()))?.success() {
            return Ok(lines);
        }
        let error = Error::new(Cause::Refused, format!("{} failed", shell_words(self.command_line(words))));
        Err(lines.drain(lines.len().saturating_sub(8)..).fold(error, Error::detail))
    }
}
