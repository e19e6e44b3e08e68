//! Everything that reaches the terminal. Text is masked and made harmless here, once, for every verb.

use std::io::{self, Write};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::args::Options;
use super::progress::Progress;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Event;
use crate::base::text::show;
use crate::hadoop::config::Secrets;

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const STRONG: Style = Style::new().bold();

/// Takes over the events, under the names of Hadoop's commands.
pub type Narrator = Box<dyn Fn(&Console, &Event) + Send + Sync>;

#[derive(Default)]
pub struct Console {
    options: Mutex<Options>,
    secrets: Mutex<Secrets>,
    progress: Progress,
    /// What the job printed, held for the JSON document.
    printed: Mutex<Vec<String>>,
    write_failure: Mutex<Option<io::Error>>,
    pub narrator: std::sync::OnceLock<Narrator>,
}

impl Console {
    pub fn new(secrets: Secrets) -> Self {
        Self {
            secrets: Mutex::new(secrets),
            ..Self::default()
        }
    }

    pub fn configure(&self, options: &Options) {
        *self.options.lock() = options.clone();
    }

    pub fn keep_secret(&self, secrets: &Secrets) {
        *self.secrets.lock() = secrets.clone();
    }

    /// Text without secrets, and without control characters other than line feeds and tabs.
    fn safe(&self, text: &str) -> String {
        let masked = self.secrets.lock().mask(text);
        let lines = masked
            .split('\n')
            .map(|line| line.split('\t').map(show).collect::<Vec<_>>().join("\t"));
        lines.collect::<Vec<_>>().join("\n")
    }

    fn line(&self, style: Style, label: &str, text: &str) -> String {
        format!("{style}{}{style:#}{}\n", self.safe(label), self.safe(text))
    }

    /// A line of the result, on standard output.
    pub fn out(&self, text: impl AsRef<str>) {
        self.out_labelled(Style::new(), "", text);
    }

    pub fn out_labelled(&self, style: Style, label: &str, text: impl AsRef<str>) {
        self.note_written(
            anstream::stdout().write_all(self.line(style, label, text.as_ref()).as_bytes()),
        );
    }

    fn note_written(&self, written: io::Result<()>) {
        if let Some(error) = written
            .err()
            .filter(|error| error.kind() != io::ErrorKind::BrokenPipe)
        {
            *self.write_failure.lock() = Some(error);
        }
    }

    /// Fails if some of the result could not be printed.
    pub fn check_written(&self) -> Result<()> {
        self.write_failure
            .lock()
            .take()
            .map_or(Ok(()), |error| Err(DataOut::failure(error)))
    }

    /// A line about the work, on standard error.
    pub fn err(&self, text: impl AsRef<str>) {
        self.err_labelled(Style::new(), "", text);
    }

    pub fn err_labelled(&self, style: Style, label: &str, text: impl AsRef<str>) {
        // One write for each line keeps the lines of jobs that share a log whole.
        let mut line = AutoStream::new(Vec::new(), AutoStream::choice(&io::stderr()));
        let _ = line.write_all(self.line(style, label, text.as_ref()).as_bytes());
        self.progress
            .around(|| drop(io::stderr().write_all(&line.into_inner())));
    }

    /// Prints the one JSON document.
    pub fn document(&self, mut document: Value) {
        fn mask(value: &mut Value, secrets: &Secrets) {
            match value {
                Value::String(text) => *text = secrets.mask(text),
                Value::Array(items) => items.iter_mut().for_each(|item| mask(item, secrets)),
                Value::Object(fields) => fields.values_mut().for_each(|field| mask(field, secrets)),
                _ => {}
            }
        }
        mask(&mut document, &self.secrets.lock());
        self.json(&document);
    }

    /// Prints a document that holds no secrets.
    pub fn json(&self, document: &impl serde::Serialize) {
        let mut out = io::BufWriter::new(io::stdout().lock());
        let written = serde_json::to_writer(&mut out, document).map_err(io::Error::from);
        self.note_written(
            written
                .and_then(|()| writeln!(out))
                .and_then(|()| out.flush()),
        );
    }

    pub fn take_printed(&self) -> Vec<String> {
        std::mem::take(&mut self.printed.lock())
    }

    pub fn show(&self, event: &Event) {
        if let Some(narrate) = self.narrator.get() {
            return narrate(self, event);
        }
        let Options { quiet, json, .. } = *self.options.lock();
        if !quiet {
            self.progress.show(event, |text| self.safe(text));
        }
        match event {
            Event::Warning(warning) => self.err_labelled(DOUBTFUL, "warning: ", &warning.message),
            Event::Retry {
                task,
                attempt,
                error,
            } => {
                let text = format!(
                    "task {task} failed in attempt {}, and is tried again: {}",
                    attempt + 1,
                    error.message()
                );
                self.err_labelled(DOUBTFUL, "warning: ", text);
            }
            Event::Note(text) if !quiet => self.err(text),
            Event::Printed(line) if json => self.printed.lock().push(line.clone()),
            Event::Printed(line) if !quiet => self.out(line),
            _ => {}
        }
    }

    /// Prints an error for people, and returns its exit code.
    pub fn explain(&self, error: &Error) -> u8 {
        self.progress.clear();
        self.err_labelled(BAD, "error: ", error.to_string());
        error
            .details()
            .iter()
            .for_each(|detail| self.err(format!("  {detail}")));
        error
            .next_steps()
            .iter()
            .for_each(|step| self.err_labelled(STRONG, "next: ", step));
        if error.cause() == Cause::Usage { 2 } else { 1 }
    }

    /// The same, and as the JSON document if one is due.
    pub fn fail(&self, error: &Error) -> u8 {
        if self.options.lock().json {
            self.document(json!({ "error": error }));
        }
        self.explain(error)
    }
}

/// Standard output for a job's own bytes. On a terminal, control characters are shown instead of obeyed.
pub struct DataOut {
    out: io::BufWriter<std::fs::File>,
    is_terminal: bool,
    /// The start of a line that is not complete yet.
    pending: Vec<u8>,
    pub is_closed: bool,
}

impl DataOut {
    pub fn new() -> Result<Self> {
        use std::os::fd::AsFd;
        let file = std::fs::File::from(
            io::stdout()
                .as_fd()
                .try_clone_to_owned()
                .map_err(Self::failure)?,
        );
        let is_terminal = io::IsTerminal::is_terminal(&file);
        Ok(Self {
            out: io::BufWriter::new(file),
            is_terminal,
            pending: Vec::new(),
            is_closed: false,
        })
    }

    fn failure(error: io::Error) -> Error {
        Error::io("write to", "standard output".as_ref(), error)
    }

    fn checked(&mut self, written: io::Result<()>) -> Result<()> {
        self.is_closed |= written
            .as_ref()
            .is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
        written.map_err(Self::failure)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let written = if self.is_terminal {
            self.pending.extend_from_slice(bytes);
            self.write_pending(memchr::memrchr(b'\n', &self.pending).map_or(0, |end| end + 1))
        } else {
            self.out.write_all(bytes)
        };
        self.checked(written)
    }

    fn write_pending(&mut self, length: usize) -> io::Result<()> {
        for piece in self
            .pending
            .drain(..length)
            .as_slice()
            .split_inclusive(|byte| matches!(byte, b'\n' | b'\t'))
        {
            let (text, end) =
                piece.split_at(piece.len() - usize::from(matches!(piece, [.., b'\n' | b'\t'])));
            self.out.write_all(show(text).as_bytes())?;
            self.out.write_all(end)?;
        }
        Ok(())
    }

    /// Runs `print`, and takes a reader that has gone away for success.
    pub fn with(print: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut out = Self::new()?;
        let printed = print(&mut out);
        let flushed = out
            .write_pending(out.pending.len())
            .and_then(|()| out.out.flush());
        let outcome = printed.and(out.checked(flushed));
        if out.is_closed { Ok(()) } else { outcome }
    }
}
