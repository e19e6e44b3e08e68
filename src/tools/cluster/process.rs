//! Runs one command of the client, and reads what it prints.

use std::io::{self, BufRead, BufReader, PipeReader, Read};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use crate::base::cancel::Cancel;
use crate::base::error::{At, Cause, Error, Result};
use crate::runtime::process::watchdog::Watchdog;

const MAX_LINE_BYTES: u64 = 1 << 16;
const MAX_WAITING_LINES: usize = 64;
const MAX_LINES_IN_ERROR: usize = 8;

/// Starts the command with both its outputs in one pipe.
fn spawn(mut command: Command) -> io::Result<(Child, PipeReader)> {
    let (reader, writer) = io::pipe()?;
    command
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    // In a group of its own, Ctrl-C does not end it before we have learnt the job's id.
    let child = command.process_group(0).spawn()?;
    Ok((child, reader))
}

/// Reads on a thread of its own, so that the caller can look for a signal between lines.
fn lines_of(output: PipeReader) -> Receiver<String> {
    let (sender, lines) = sync_channel(MAX_WAITING_LINES);
    std::thread::spawn(move || {
        let mut output = BufReader::new(output);
        loop {
            let mut line = Vec::new();
            let Ok(1..) = output
                .by_ref()
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)
            else {
                break;
            };
            let text = String::from_utf8_lossy(&line)
                .trim_end_matches(['\r', '\n'])
                .to_owned();
            if sender.send(text).is_err() {
                break;
            }
        }
    });
    lines
}

/// Gives `each` the lines of both outputs. A signal in `cancel` ends the command, and makes this
/// fail.
pub fn run(
    command: Command,
    cancel: Option<&Cancel>,
    mut each: impl FnMut(&str),
) -> Result<ExitStatus> {
    let program = PathBuf::from(command.get_program());
    let watchdog = Watchdog::start().at("run", "/bin/sh")?;
    let (mut child, output) = spawn(command).at("run", &program).map_err(|error| {
        error.advise("HADOOP_STREAMING_JAR names the streaming jar where there is no mapred")
    })?;
    watchdog.watch(child.id());
    let lines = lines_of(output);
    let mut is_stopped = false;
    loop {
        if !is_stopped && cancel.is_some_and(|cancel| cancel.check().is_err()) {
            is_stopped = true;
            let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
        }
        match lines.recv_timeout(Duration::from_millis(50)) {
            Ok(line) => each(&line),
            Err(RecvTimeoutError::Timeout) if matches!(child.try_wait(), Ok(None)) => {}
            Err(_) => break,
        }
    }
    let status = child.wait().at("wait for", &program);
    watchdog.forget(child.id());
    if is_stopped {
        Err(Error::interrupted())
    } else {
        status
    }
}

/// Runs a command that must succeed, and returns its lines. `purpose` completes "Hadoop could not
/// ...".
pub fn call(command: Command, purpose: &str, cancel: Option<&Cancel>) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    let status = run(command, cancel, |line| lines.push(line.to_owned()))?;
    if status.success() {
        return Ok(lines);
    }
    // Java's stack frames would crowd out the reason.
    lines.retain(|line| !line.starts_with('\t'));
    let last_lines = &lines[lines.len().saturating_sub(MAX_LINES_IN_ERROR)..];
    let mut error = Error::new(Cause::Refused, format!("Hadoop could not {purpose}"));
    for line in last_lines {
        error = error.detail(line);
    }
    Err(error)
}
