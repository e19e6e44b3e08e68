//! The one error type: what failed, where, and what to do next.

use std::fmt;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

pub(crate) use crate::shell_quote::{posix_word, shell_words};

/// The result of anything in `mr` that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something failed. JSON carries these as stable, kebab-case names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// The command line is wrong.
    Usage,
    /// A setting or a settings file is wrong.
    BadSetting,
    /// An input or a shipped file does not exist.
    MissingInput,
    /// An input is damaged, or is not what the job reads.
    BadInput,
    /// An input changed while, or since, the job read it.
    InputChanged,
    /// The output folder is in the way.
    OutputExists,
    /// The operating system refused a read or a write.
    Io,
    /// A disk has no room left.
    DiskFull,
    /// A streaming program could not be started.
    CannotStart,
    /// A mapper, combiner or reducer failed.
    TaskFailed,
    /// A stated limit was passed.
    Limit,
    /// Hadoop can do this, and `mr` cannot.
    Unsupported,
    /// The job's state, its queue or the cluster does not allow this.
    Refused,
    /// A signal, or a failure elsewhere in the job, stopped the work.
    Interrupted,
}

/// A failure with its cause, its evidence and the next step.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Error(Box<Report>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Report {
    cause: Cause,
    message: String,
    details: Vec<String>,
    next_steps: Vec<String>,
    task: Option<String>,
}

impl Error {
    /// An error whose message says what failed and where.
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Report { cause, message, details: Vec::new(), next_steps: Vec::new(), task: None }))
    }

    /// A wrong command line, which exits with code 2.
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Cause::Usage, message)
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(Cause::Interrupted, "the job was stopped")
    }

    /// Describes a failed system call. An [`Error`] that travelled inside an [`io::Error`] comes out unchanged.
    pub(crate) fn io(action: &str, path: &Path, error: io::Error) -> Self {
        let error = match error.downcast::<Self>() {
            Ok(ours) => return ours,
            Err(error) => error,
        };
        let message = format!("cannot {action} {}: {}", show_path(path), os_reason(&error));
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
                Self::new(Cause::DiskFull, message)
                    .advise("free some space, or move the output or the spills (--scratch DIR) to a larger disk")
            }
            io::ErrorKind::PermissionDenied => {
                Self::new(Cause::Io, message).advise("check its owner and mode, and its folder's, with ls -ld")
            }
            _ => Self::new(Cause::Io, message),
        }
    }

    /// Adds a step that the user can take.
    #[must_use]
    pub fn advise(mut self, step: impl Into<String>) -> Self {
        self.0.next_steps.push(step.into());
        self
    }

    /// Adds a line of evidence.
    #[must_use]
    pub fn detail(mut self, line: impl Into<String>) -> Self {
        self.0.details.push(line.into());
        self
    }

    /// Names the task that failed, unless one is named already.
    pub(crate) fn in_task(mut self, task: impl fmt::Display) -> Self {
        if self.0.task.is_none() && self.0.cause != Cause::Interrupted {
            self.0.task = Some(task.to_string());
        }
        self
    }

    /// Passes every text through `edit`, as masking secrets needs.
    pub(crate) fn rewrite(mut self, edit: impl Fn(&str) -> String) -> Self {
        let Report { message, details, next_steps, .. } = &mut *self.0;
        for text in std::iter::once(message).chain(details).chain(next_steps) {
            *text = edit(text);
        }
        self
    }

    /// The kind of failure.
    pub fn cause(&self) -> Cause {
        self.0.cause
    }

    /// What failed and where.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Lines of evidence, such as the end of a program's stderr.
    pub fn details(&self) -> &[String] {
        &self.0.details
    }

    /// What the user can do about it.
    pub fn next_steps(&self) -> &[String] {
        &self.0.next_steps
    }

    /// The task that failed, such as `m_000002`.
    pub fn task(&self) -> Option<&str> {
        self.0.task.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.task() {
            Some(task) => write!(f, "task {task}: {}", self.message()),
            None => f.write_str(self.message()),
        }
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

/// Gives a system call's error its action and path.
pub(crate) trait At<T> {
    fn at(self, action: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, action: &str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|error| Error::io(action, path.as_ref(), error.into()))
    }
}

/// The system's words for an error, without Rust's `(os error N)`.
pub(crate) fn os_reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

/// Bytes as text that cannot steer a terminal: controls, direction marks and invalid UTF-8 become escapes.
pub(crate) fn show(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::new();
    for chunk in ByteSlice::utf8_chunks(bytes.as_ref()) {
        for character in chunk.valid().chars() {
            let invisible = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
            if let Some(byte) = crate::os_text::carried_byte(character) {
                text.extend(byte.escape_ascii().map(char::from));
            } else if character.is_control() || invisible {
                text.extend(character.escape_default());
            } else {
                text.push(character);
            }
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// A record in quotes, cut to fit a line.
pub(crate) fn quote(bytes: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 120;
    let bytes = bytes.as_ref();
    match bytes.get(..SHOWN).filter(|_| bytes.len() > SHOWN) {
        Some(start) => format!("\"{}\"... ({} bytes)", show(start), bytes.len()),
        None => format!("\"{}\"", show(bytes)),
    }
}

/// A path as the user would type it: relative where it lies under the current folder.
pub(crate) fn relative(path: &Path) -> &Path {
    static HERE: std::sync::OnceLock<Option<std::path::PathBuf>> = std::sync::OnceLock::new();
    let here = HERE.get_or_init(|| std::env::current_dir().ok().filter(|here| here.parent().is_some()));
    let inside = here.as_ref().and_then(|here| path.strip_prefix(here).ok());
    inside.filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path)
}

pub(crate) fn show_path(path: &Path) -> String {
    show(relative(path).as_os_str().as_bytes())
}
