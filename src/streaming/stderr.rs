//! A child's stderr: `reporter:` lines, the task's log, and the last lines for a failure's message.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;

use bstr::ByteSlice;

use crate::error::{Error, Result, quote, show};
use crate::event::{Counters, Event, TaskId};
use crate::history::log_file;
use crate::java;
use crate::task::Context;
use crate::units::KIB;

/// A task's log keeps this much of the start, and as much of the end.
const HALF_LOG: usize = 512 * KIB;
const MOST_LINE: usize = 64 * KIB;
const SHOWN_LINES: usize = 12;
const SHOWN_WIDTH: usize = 200;

pub struct Stderr<'a> {
    context: &'a Context,
    task: TaskId,
    prefix: String,
    most_counters: usize,
    pub counters: Counters,
    line: Vec<u8>,
    /// Lines of the latest read, not yet logged.
    fresh: Vec<u8>,
    /// The log file and how much more of the start it takes.
    log: Option<(File, usize)>,
    tail: VecDeque<u8>,
    /// How many bytes came after the log's start was full.
    overflow: usize,
}

impl<'a> Stderr<'a> {
    pub fn new(context: &'a Context, task: TaskId) -> Result<Self> {
        let prefix = context.config.text("stream.stderr.reporter.prefix", "reporter:")?;
        let most_counters = context.config.most_counters()?;
        let (counters, line, fresh, log, tail, overflow) = Default::default();
        Ok(Self { context, task, prefix, most_counters, counters, line, fresh, log, tail, overflow })
    }

    /// Takes more bytes, or none at the end. Returns whether a counter or a status was among them.
    pub fn take(&mut self, bytes: &[u8]) -> Result<bool> {
        let mut reported = false;
        for piece in
            bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')).chain(bytes.is_empty().then_some(bytes))
        {
            self.line.extend_from_slice(piece);
            let is_ended = matches!(piece, [] | [.., b'\n' | b'\r']);
            if is_ended || self.line.len() >= MOST_LINE {
                let mut line = std::mem::take(&mut self.line);
                let mut taken = line.len();
                match line.strip_prefix(self.prefix.as_bytes()) {
                    Some(report) if self.report(report)? => reported = true,
                    _ if is_ended => self.fresh.extend_from_slice(&line),
                    _ => {
                        taken = self.context.secrets.complete_length(&line);
                        self.fresh.extend_from_slice(&line[..taken]);
                    }
                }
                line.drain(..taken);
                self.line = line;
            }
        }
        self.keep_fresh();
        Ok(reported)
    }

    fn report(&mut self, report: &[u8]) -> Result<bool> {
        let (report, events) = (self.context.secrets.mask(&java::repair(report)), &self.context.events);
        if let Some(status) = report.strip_prefix("status:") {
            events.emit(Event::Status { task: self.task, text: java::trim(status).to_owned() });
            return Ok(true);
        }
        let mut fields =
            java::trim(report.strip_prefix("counter:").unwrap_or_default()).trim_end_matches(',').split(',');
        let (Some(group), Some(name), Some(Ok(amount)), None) =
            (fields.next(), fields.next(), fields.next().map(str::parse), fields.next())
        else {
            events.warn("bad-reporter-line", || {
                let line = quote(format!("{}{}", self.prefix, report.trim_end()));
                format!("{line} is skipped, as in Hadoop; the form is {}counter:GROUP,NAME,NUMBER", show(&self.prefix))
            });
            return Ok(false);
        };
        // Hadoop cuts long names, and so may join two counters.
        let cut = |text: &'_ str, most: usize| text.char_indices().nth(most).map_or(text.len(), |(at, _)| at);
        self.counters.add(&group[..cut(group, 128)], &name[..cut(name, 64)], amount);
        crate::event::check_counter_limit(&self.counters, self.most_counters).map(|()| true)
    }

    fn keep_fresh(&mut self) {
        if self.fresh.is_empty() {
            return;
        }
        let fresh = self.context.secrets.mask_bytes(&self.fresh);
        self.fresh.clear();
        // A log that cannot be written never fails the job.
        if self.log.is_none() && self.tail.is_empty() {
            let (logs, mut options) = (&self.context.log_folder, File::options());
            let file = crate::storage::private_folder(logs)
                .and_then(|()| options.create(true).append(true).open(log_file(logs, self.task)));
            self.log = file.ok().map(|file| {
                let room = HALF_LOG.saturating_sub(file.metadata().map_or(0, |metadata| metadata.len() as usize));
                (file, room)
            });
        }
        if let Some((file, room)) = &mut self.log {
            let kept = fresh.len().min(*room);
            let _ = file.write_all(&fresh[..kept]);
            (*room, self.overflow) = (*room - kept, self.overflow + fresh.len() - kept);
        }
        self.tail.extend(fresh);
        self.tail.drain(..self.tail.len().saturating_sub(HALF_LOG));
    }

    pub fn attach(&mut self, error: Error) -> Error {
        with_stderr(error, self.tail.make_contiguous())
    }
}

/// Adds the last lines of a stderr to an error.
pub fn with_stderr(error: Error, stderr: &[u8]) -> Error {
    let lines: Vec<_> = stderr.trim_ascii_end().lines().rev().take(SHOWN_LINES).collect();
    let heading = if lines.is_empty() { "stderr: empty" } else { "stderr ends with:" };
    lines.iter().rev().fold(error.detail(heading), |error, line| {
        let ellipsis = if line.len() > SHOWN_WIDTH { "..." } else { "" };
        error.detail(format!("| {}{ellipsis}", show(line[..line.len().min(SHOWN_WIDTH)].replace("\t", "    "))))
    })
}

impl Drop for Stderr<'_> {
    fn drop(&mut self) {
        let Some((file, _)) = self.log.as_mut().filter(|_| self.overflow > 0) else { return };
        // Earlier children of this task may have filled the log already.
        let start = file.metadata().map_or(0, |metadata| metadata.len()).min(HALF_LOG as u64);
        let (tail, lost) = (self.tail.make_contiguous(), self.overflow.saturating_sub(HALF_LOG));
        let gap = if lost > 0 { format!("\n[mr left out {lost} bytes]\n") } else { String::new() };
        let _ = file.set_len(start).and_then(|()| {
            file.write_all(&[gap.as_bytes(), &tail[tail.len().saturating_sub(self.overflow)..]].concat())
        });
    }
}
