//! The text that reaches the terminal. It is masked and made harmless here, for every verb.

use std::io::{self, Write};
use std::sync::OnceLock;

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};

use super::data_out::write_failure;
use super::progress::ProgressDisplay;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Event;
use crate::base::text::show;
use crate::hadoop::config::Secrets;

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const STRONG: Style = Style::new().bold();

const EXIT_FAILURE: u8 = 1;
const EXIT_USAGE: u8 = 2;

/// A function that tells the events in place of the console, as Hadoop's client log does.
type Narrator = Box<dyn Fn(&Console, &Event) + Send + Sync>;

/// The options that decide what the console does with events and errors.
#[derive(Clone, Copy, Default)]
pub struct OutputMode {
    pub quiet: bool,
    pub json: bool,
}

/// Standard output and standard error, for text. Any thread may write to it.
#[derive(Default)]
pub struct Console {
    mode: Mutex<OutputMode>,
    secrets: Mutex<Secrets>,
    progress: ProgressDisplay,
    /// What the job printed, held for the JSON document.
    printed: Mutex<Vec<String>>,
    /// Why a write to standard output failed, if one has.
    write_error: Mutex<Option<io::Error>>,
    narrator: OnceLock<Narrator>,
}

impl Console {
    pub fn new(secrets: Secrets) -> Self {
        Self {
            secrets: Mutex::new(secrets),
            ..Self::default()
        }
    }

    pub fn set_mode(&self, mode: OutputMode) {
        *self.mode.lock() = mode;
    }

    /// Masks these secrets from now on.
    pub fn keep_secret(&self, secrets: &Secrets) {
        *self.secrets.lock() = secrets.clone();
    }

    /// Hands all later events to `narrator`. Only the first call counts.
    pub fn narrate_with(&self, narrator: Narrator) {
        let _ = self.narrator.set(narrator);
    }

    /// Prints a line of the result on standard output.
    pub fn out(&self, text: impl AsRef<str>) {
        self.out_labelled(Style::new(), "", text);
    }

    pub fn out_labelled(&self, style: Style, label: &str, text: impl AsRef<str>) {
        let line = self.line(style, label, text.as_ref());
        self.note_written(anstream::stdout().write_all(line.as_bytes()));
    }

    /// Prints a line about the work on standard error.
    pub fn err(&self, text: impl AsRef<str>) {
        self.err_labelled(Style::new(), "", text);
    }

    pub fn err_labelled(&self, style: Style, label: &str, text: impl AsRef<str>) {
        // Each line is one write, so that it stays whole when several jobs share a log.
        let mut line = AutoStream::new(Vec::new(), AutoStream::choice(&io::stderr()));
        let _ = line.write_all(self.line(style, label, text.as_ref()).as_bytes());
        self.progress.around(|| {
            let _ = io::stderr().write_all(&line.into_inner());
        });
    }

    /// Prints the command's one JSON document, with its secrets masked.
    pub fn document(&self, mut document: Value) {
        mask_strings(&mut document, &self.secrets.lock());
        self.unmasked_document(&document);
    }

    /// Prints a document that holds no secrets.
    pub fn unmasked_document(&self, document: &impl Serialize) {
        self.note_written(write_json(document));
    }

    /// Fails if some of the result could not be printed.
    pub fn check_written(&self) -> Result<()> {
        match self.write_error.lock().take() {
            Some(error) => Err(write_failure(error)),
            None => Ok(()),
        }
    }

    /// The lines that the job printed under `--json`.
    pub fn take_printed(&self) -> Vec<String> {
        std::mem::take(&mut self.printed.lock())
    }

    pub fn show(&self, event: &Event) {
        if let Some(narrate) = self.narrator.get() {
            return narrate(self, event);
        }
        let mode = *self.mode.lock();
        if !mode.quiet {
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
            Event::Note(text) if !mode.quiet => self.err(text),
            Event::Printed(line) if mode.json => self.printed.lock().push(line.clone()),
            Event::Printed(line) if !mode.quiet => self.out(line),
            _ => {}
        }
    }

    /// Prints an error for people, and returns its exit code.
    pub fn explain(&self, error: &Error) -> u8 {
        self.progress.clear();
        self.err_labelled(BAD, "error: ", error.to_string());
        for detail in error.details() {
            self.err(format!("  {detail}"));
        }
        for step in error.next_steps() {
            self.err_labelled(STRONG, "next: ", step);
        }
        if error.cause() == Cause::Usage {
            EXIT_USAGE
        } else {
            EXIT_FAILURE
        }
    }

    /// Explains an error that ends the command. Under `--json` it is also the document.
    pub fn fail(&self, error: &Error) -> u8 {
        if self.mode.lock().json {
            self.document(json!({ "error": error }));
        }
        self.explain(error)
    }

    /// The text without secrets, and without control characters other than line feeds and tabs.
    fn safe(&self, text: &str) -> String {
        let masked = self.secrets.lock().mask(text);
        let mut lines = Vec::new();
        for line in masked.split('\n') {
            let fields: Vec<_> = line.split('\t').map(show).collect();
            lines.push(fields.join("\t"));
        }
        lines.join("\n")
    }

    fn line(&self, style: Style, label: &str, text: &str) -> String {
        format!("{style}{}{style:#}{}\n", self.safe(label), self.safe(text))
    }

    /// Remembers a failed write. A reader that has gone away is no failure.
    fn note_written(&self, written: io::Result<()>) {
        if let Err(error) = written
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            *self.write_error.lock() = Some(error);
        }
    }
}

fn write_json(document: &impl Serialize) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, document)?;
    writeln!(out)?;
    out.flush()
}

fn mask_strings(value: &mut Value, secrets: &Secrets) {
    match value {
        Value::String(text) => *text = secrets.mask(text),
        Value::Array(items) => {
            for item in items {
                mask_strings(item, secrets);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                mask_strings(field, secrets);
            }
        }
        _ => {}
    }
}
