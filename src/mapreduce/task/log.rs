//! A task's log: what its code wrote to stderr.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::base::id::TaskId;
use crate::base::text::show;
use crate::base::units::KIB;
use crate::hadoop::storage;

/// A log keeps this much of its start, and as much of its end.
const HALF_LOG: usize = 512 * KIB;

/// How much of a log's end an error shows.
const SHOWN_LINES: usize = 12;
const SHOWN_WIDTH: usize = 200;

/// The file that holds a task's log. Its attempts share it.
pub fn log_file(logs: &Path, task: TaskId) -> PathBuf {
    logs.join(format!("{task}.stderr"))
}

/// One attempt's writer of its task's log. A log that cannot be written never fails the job.
pub struct TaskLog {
    folder: PathBuf,
    task: TaskId,
    /// Opened when the first bytes come, so that a silent task leaves no file.
    file: Option<File>,
    /// How many more bytes the log's start takes.
    room: usize,
    /// How many bytes came after the start was full.
    overflow: usize,
    /// The last [`HALF_LOG`] bytes.
    end: VecDeque<u8>,
    /// How many bytes have come in all.
    length: usize,
}

impl TaskLog {
    pub fn new(folder: &Path, task: TaskId) -> Self {
        Self {
            folder: folder.to_owned(),
            task,
            file: None,
            room: 0,
            overflow: 0,
            end: VecDeque::new(),
            length: 0,
        }
    }

    /// Takes bytes whose secrets are masked already.
    pub fn write(&mut self, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        if self.length == 0 {
            let _ = self.open();
        }
        if let Some(file) = &mut self.file {
            let kept = bytes.len().min(self.room);
            let _ = file.write_all(&bytes[..kept]);
            self.room -= kept;
            self.overflow += bytes.len() - kept;
        }
        self.length += bytes.len();
        self.end.extend(bytes);
        self.end.drain(..self.end.len().saturating_sub(HALF_LOG));
    }

    fn open(&mut self) -> io::Result<()> {
        storage::private_folder(&self.folder)?;
        let file = File::options()
            .create(true)
            .append(true)
            .open(log_file(&self.folder, self.task))?;
        self.room = HALF_LOG.saturating_sub(file.metadata()?.len() as usize);
        self.file = Some(file);
        Ok(())
    }

    /// How many bytes the attempt has logged.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The last lines that came after the log had this length, for an error to show.
    pub fn tail_since(&mut self, length: usize) -> Vec<String> {
        let end = self.end.make_contiguous();
        let start = end.len().saturating_sub(self.length - length);
        tail_lines(&end[start..])
    }

    /// Adds the log's end to the file, if the start did not take everything.
    pub fn close(&mut self) {
        if self.overflow > 0 {
            let _ = self.write_end();
        }
        self.file = None;
    }

    fn write_end(&mut self) -> io::Result<()> {
        let Some(file) = &mut self.file else {
            return Ok(());
        };
        // This end takes the place of an earlier attempt's.
        let start = file.metadata()?.len().min(HALF_LOG as u64);
        file.set_len(start)?;
        if self.overflow > HALF_LOG {
            write!(file, "\n[mr left out {} bytes]\n", self.overflow - HALF_LOG)?;
        }
        let end = self.end.make_contiguous();
        file.write_all(&end[end.len().saturating_sub(self.overflow)..])
    }
}

/// The last lines of a stderr, cut to fit a screen.
pub fn tail_lines(stderr: &[u8]) -> Vec<String> {
    let mut lines = Vec::new();
    for line in stderr.trim_ascii_end().lines().rev().take(SHOWN_LINES) {
        let start = &line[..line.len().min(SHOWN_WIDTH)];
        let mut shown = show(start.replace("\t", "    "));
        if line.len() > SHOWN_WIDTH {
            shown += "...";
        }
        lines.push(shown);
    }
    lines.reverse();
    lines
}
