//! Starts a JVM with the bridge in it, and ends it.
//!
//! The JVM keeps one connection to `mr` open, its *lifeline*. When that closes the JVM halts, so it
//! cannot outlive `mr`, however `mr` ends.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io::{BufRead, BufReader, ErrorKind};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tempfile::TempDir;

use super::class_path::ClassPath;
use super::flags;
use super::loans::take_back_loans;
use super::locate::LayerServer;
use super::setup::Toolchain;
use super::temporary_folder::temporary_folder;
use super::wire::Connection;
use crate::base::cancel::Cancel;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::os_text::to_os;
use crate::base::sys;
use crate::hadoop::storage::{self, ScratchLayer};
use crate::mapreduce::task::Debugger;

/// How long a wait lasts before it looks whether the work should stop.
const PATIENCE: Duration = Duration::from_millis(50);

/// What every JVM of one command is started with.
#[derive(Clone)]
pub struct JvmOptions {
    pub toolchain: Toolchain,
    pub heap_bytes: usize,
    /// The folder that stands in for HDFS.
    pub hdfs_root: PathBuf,
    /// The layer that takes what the JVM writes through Hadoop's file systems.
    pub layer: Option<ScratchLayer>,
    /// The text of a site file with the settings that `mr`'s options stand for.
    pub site_xml: String,
    /// The maps hint that replaces a job's own.
    pub maps_hint: Option<u64>,
    pub overwrite: bool,
    /// Whether an output format that does not write files must be left alone.
    pub files_only: bool,
    /// Where the JVM is to write a class-data archive, instead of reading one.
    pub new_archive: Option<PathBuf>,
    /// The debugger for which the JVM waits before it runs anything.
    pub debugger: Option<Arc<dyn Debugger>>,
}

/// What one JVM is to run.
pub struct JvmWork<'a> {
    pub class_path: &'a ClassPath,
    /// The main class and its words. Without any, the JVM only runs tasks.
    pub words: &'a [String],
    pub folder: &'a Path,
    pub stdin: Stdio,
    pub stdout: Stdio,
}

/// A running JVM. Dropping it ends it.
pub struct Jvm {
    child: Child,
    _layer_server: Option<LayerServer>,
    /// Holds the sockets and the site file.
    folder: TempDir,
    listener: UnixListener,
}

/// What a wait for a JVM has brought.
pub enum JvmNews {
    /// The JVM has opened a connection.
    Connected(Connection),
    /// The lifeline has a frame, or has closed.
    Lifeline,
    Nothing,
}

impl Jvm {
    pub fn start(options: &JvmOptions, work: JvmWork) -> Result<Self> {
        let folder = temporary_folder()?;
        let site_file = folder.path().join("mr-site.xml");
        fs::write(&site_file, &options.site_xml).at("write", &site_file)?;
        let socket = folder.path().join("mr");
        let listener = UnixListener::bind(&socket).at("listen at", &socket)?;
        listener.set_nonblocking(true).at("listen at", &socket)?;

        let mut layer_server = None;
        if let Some(layer) = &options.layer {
            layer_server = Some(LayerServer::start(layer, folder.path().join("layer"))?);
        }

        let mut system_class_path = options.toolchain.class_path.clone();
        system_class_path.extend_from_slice(&work.class_path.libraries);
        let java = &options.toolchain.java;
        let mut command = Command::new(java);
        let mut stdout = work.stdout;
        if let Some(debugger) = &options.debugger {
            debugger.prepare_jvm(&mut command);
            stdout = Stdio::piped();
        }
        command
            .arg(archive_option(options))
            .args(flags::tuning(
                options.toolchain.java_version,
                options.heap_bytes,
            ))
            .args(flags::of_user())
            .args(bridge_properties(
                options,
                folder.path(),
                &work.class_path.entries,
            ))
            .arg("-cp")
            .arg(joined(&system_class_path))
            .arg("mr.bridge.Main")
            .args(work.words.iter().map(|word| to_os(word)))
            .current_dir(work.folder)
            .stdin(work.stdin)
            .stdout(stdout);
        if has_ascii_locale() {
            // Such a JVM could not name other files. Hadoop's own scripts choose UTF-8 too.
            command.env("LC_ALL", "C.UTF-8");
        }
        let _alone = sys::spawn_lock();
        let mut child = command.spawn().at("start", java)?;
        if let Some(debugger) = options.debugger.clone()
            && let Some(stdout) = child.stdout.take()
        {
            thread::spawn(move || relay(stdout, &*debugger));
        }
        Ok(Self {
            child,
            _layer_server: layer_server,
            folder,
            listener,
        })
    }

    /// Where the JVM listens for tasks.
    pub fn task_socket(&self) -> PathBuf {
        self.folder.path().join("tasks")
    }

    /// Waits until the bridge is ready, and returns the lifeline.
    pub fn await_lifeline(&mut self, cancel: &Cancel) -> Result<Connection> {
        loop {
            if let JvmNews::Connected(mut lifeline) = self.await_news(None)? {
                lifeline.receive(cancel)?;
                return Ok(lifeline);
            }
            cancel.check()?;
            if let Some(status) = self.child.try_wait().at("wait for", "java")? {
                let message = format!("the JVM did not start ({status})");
                return Err(Error::new(Cause::CannotStart, message).advise(
                    "read its message above, and check HADOOP_OPTS and JAVA_TOOL_OPTIONS",
                ));
            }
        }
    }

    /// Waits a short while for a new connection, or for something on the lifeline.
    pub fn await_news(&self, lifeline: Option<&Connection>) -> Result<JvmNews> {
        if lifeline.is_some_and(Connection::has_unread_bytes) {
            return Ok(JvmNews::Lifeline);
        }
        let mut watched = vec![PollFd::new(&self.listener, PollFlags::IN)];
        if let Some(lifeline) = lifeline {
            watched.push(PollFd::new(lifeline.socket(), PollFlags::IN));
        }
        // A signal may end the wait early, and the caller then looks at its `Cancel`.
        let _ = poll(&mut watched, Timespec::try_from(PATIENCE).ok().as_ref());
        match self.listener.accept() {
            Ok((stream, _)) => return Ok(JvmNews::Connected(Connection::new(stream)?)),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            Err(error) => return Err(Error::io("listen in", self.folder.path(), error)),
        }
        match watched.get(1) {
            Some(lifeline) if !lifeline.revents().is_empty() => Ok(JvmNews::Lifeline),
            _ => Ok(JvmNews::Nothing),
        }
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
    }

    pub fn wait(&mut self) -> Result<ExitStatus> {
        self.child.wait().at("wait for", "java")
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
        take_back_loans(self.folder.path());
    }
}

/// The JVM names the debugger's port on its standard output.
fn relay(stdout: ChildStdout, debugger: &dyn Debugger) {
    for line in BufReader::new(stdout).split(b'\n').map_while(Result::ok) {
        debugger.hear_jvm(&String::from_utf8_lossy(&line));
    }
}

fn archive_option(options: &JvmOptions) -> OsString {
    match &options.new_archive {
        Some(path) => with_path("-XX:ArchiveClassesAtExit=", path),
        None => with_path("-XX:SharedArchiveFile=", &options.toolchain.archive),
    }
}

fn has_ascii_locale() -> bool {
    for variable in ["LC_ALL", "LC_CTYPE", "LANG"] {
        let locale = env::var(variable).unwrap_or_default();
        if !locale.is_empty() {
            return locale == "C" || locale == "POSIX";
        }
    }
    true
}

/// The system properties that `Launch.java` reads.
fn bridge_properties(options: &JvmOptions, folder: &Path, class_path: &[PathBuf]) -> Vec<OsString> {
    let maps_hint = match options.maps_hint {
        Some(maps) => maps.min(i32::MAX as u64) as i32,
        None => -1,
    };
    vec![
        with_path("-Dmr.folder=", folder),
        with_path("-Dmr.classpath=", joined(class_path)),
        with_path("-Dmr.hdfs=", &options.hdfs_root),
        format!("-Dmr.layered={}", options.layer.is_some()).into(),
        format!("-Dmr.user={}", storage::user_name()).into(),
        format!("-Dmr.maps={maps_hint}").into(),
        format!("-Dmr.overwrite={}", options.overwrite).into(),
        format!("-Dmr.filesonly={}", options.files_only).into(),
    ]
}

fn with_path(option: &str, path: impl AsRef<Path>) -> OsString {
    let mut word = OsString::from(option);
    word.push(path.as_ref());
    word
}

fn joined(class_path: &[PathBuf]) -> OsString {
    let entries: Vec<_> = class_path.iter().map(|entry| entry.as_os_str()).collect();
    entries.join(":".as_ref())
}
