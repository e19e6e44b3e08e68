//! A child's stderr, in which `reporter:` lines set counters and the status. The rest is its log.

use crate::base::counters::{Counters, check_counter_limit};
use crate::base::error::Result;
use crate::base::event::Event;
use crate::base::rule::Rule;
use crate::base::text::{quote, show};
use crate::base::units::KIB;
use crate::hadoop::java;
use crate::mapreduce::task::Attempt;

/// A longer line is handled in pieces of this size.
const MAX_LINE_BYTES: usize = 64 * KIB;

/// Hadoop cuts longer names, and so may join two counters.
const MAX_GROUP_LETTERS: usize = 128;
const MAX_NAME_LETTERS: usize = 64;

/// Reads one child's stderr into its attempt's log and into counters.
pub struct Stderr<'a, 'c> {
    attempt: &'a mut Attempt<'c>,
    /// What a report starts with, which is `reporter:` unless the job says otherwise.
    prefix: &'a str,
    pub counters: Counters,
    /// The start of a line whose end has not come yet.
    line: Vec<u8>,
    /// The lines of the latest read that belong in the log.
    to_log: Vec<u8>,
}

impl<'a, 'c> Stderr<'a, 'c> {
    pub fn new(attempt: &'a mut Attempt<'c>, prefix: &'a str) -> Self {
        Self {
            attempt,
            prefix,
            counters: Counters::default(),
            line: Vec::new(),
            to_log: Vec::new(),
        }
    }

    /// Takes more bytes. Returns whether a counter or a status was among them.
    pub fn take(&mut self, bytes: &[u8]) -> Result<bool> {
        let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let mut has_reported = false;
        for piece in bytes.split_inclusive(is_line_end) {
            self.line.extend_from_slice(piece);
            let is_whole = piece.last().is_some_and(is_line_end);
            if is_whole || self.line.len() >= MAX_LINE_BYTES {
                has_reported |= self.take_line(is_whole)?;
            }
        }
        self.write_log();
        Ok(has_reported)
    }

    /// Takes a last line that has no line end.
    pub fn finish(&mut self) -> Result<()> {
        self.take_line(true)?;
        self.write_log();
        Ok(())
    }

    /// Returns whether the line was a report.
    fn take_line(&mut self, is_whole: bool) -> Result<bool> {
        if let Some(report) = self.line.strip_prefix(self.prefix.as_bytes()) {
            let report = self.attempt.context.secrets.mask(&java::repair(report));
            if self.report(&report)? {
                self.line.clear();
                return Ok(true);
            }
        }
        let mut length = self.line.len();
        if !is_whole {
            // What may be the start of a secret waits for its rest.
            length = self.attempt.context.secrets.complete_length(&self.line);
        }
        self.to_log.extend(self.line.drain(..length));
        Ok(false)
    }

    /// Obeys `status:TEXT` or `counter:GROUP,NAME,NUMBER`. Returns false if it is neither.
    fn report(&mut self, report: &str) -> Result<bool> {
        let context = self.attempt.context;
        if let Some(status) = report.strip_prefix("status:") {
            let text = java::trim(status).to_owned();
            context.reporter.emit(Event::Status {
                task: self.attempt.task,
                text,
            });
            return Ok(true);
        }
        let counter = java::trim(report.strip_prefix("counter:").unwrap_or_default());
        let fields: Vec<&str> = counter.trim_end_matches(',').split(',').collect();
        if let [group, name, amount] = fields[..]
            && let Ok(amount) = amount.parse()
        {
            self.counters.add(
                first_letters(group, MAX_GROUP_LETTERS),
                first_letters(name, MAX_NAME_LETTERS),
                amount,
            );
            check_counter_limit(&self.counters, context.limits.max_counters)?;
            return Ok(true);
        }
        context.reporter.warn(Rule::BadReporterLine, || {
            let line = quote(format!("{}{}", self.prefix, report.trim_end()));
            format!(
                "{line} is skipped, as in Hadoop; the form is {}counter:GROUP,NAME,NUMBER",
                show(self.prefix)
            )
        });
        Ok(false)
    }

    fn write_log(&mut self) {
        if !self.to_log.is_empty() {
            let masked = self.attempt.context.secrets.mask_bytes(&self.to_log);
            self.attempt.log.write(&masked);
            self.to_log.clear();
        }
    }
}

fn first_letters(text: &str, count: usize) -> &str {
    match text.char_indices().nth(count) {
        Some((end, _)) => &text[..end],
        None => text,
    }
}
