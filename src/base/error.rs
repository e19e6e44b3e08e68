//! The one error type: what failed, where, and what to do next.

use std::fmt;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::failure::{How, Role};
use super::id::TaskId;
use super::text::{os_reason, show_path};
use super::way_in::OptionStep;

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
pub struct Error(Box<ErrorFields>);

/// The content of an [`Error`], boxed so that a `Result` stays small.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct ErrorFields {
    cause: Cause,
    message: String,
    details: Vec<String>,
    next_steps: Vec<String>,
    /// The name of `failure.task`.
    task: Option<String>,
    #[serde(skip)]
    failure: TaskFailure,
}

/// What is known about a failure in a task. The history stores only the texts.
#[derive(Clone, Debug, Default)]
struct TaskFailure {
    task: Option<TaskId>,
    role: Option<Role>,
    how: Option<How>,
    /// The last lines that the task wrote to stderr.
    stderr_tail: Vec<String>,
    /// The calls that were under way, from the innermost, as they stand among the details.
    frames: Vec<String>,
}

impl Error {
    /// An error whose message says what failed and where.
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self(Box::new(ErrorFields {
            cause,
            message: message.into(),
            details: Vec::new(),
            next_steps: Vec::new(),
            task: None,
            failure: TaskFailure::default(),
        }))
    }

    /// A wrong command line, which exits with code 2.
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Cause::Usage, message)
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(Cause::Interrupted, "the job was stopped")
    }

    /// Describes a failed system call. An [`Error`] that travelled inside an [`io::Error`] comes
    /// out unchanged.
    pub(crate) fn io(action: &str, path: &Path, error: io::Error) -> Self {
        let error = match error.downcast::<Self>() {
            Ok(ours) => return ours,
            Err(error) => error,
        };
        let message = format!("cannot {action} {}: {}", show_path(path), os_reason(&error));
        match error.kind() {
            io::ErrorKind::StorageFull
            | io::ErrorKind::QuotaExceeded
            | io::ErrorKind::FileTooLarge => {
                let step = OptionStep {
                    action: "add",
                    option: "scratch",
                    rest: " DIR to spill elsewhere",
                    otherwise: "free some space, or move the output",
                };
                Self::new(Cause::DiskFull, message).advise(step)
            }
            io::ErrorKind::PermissionDenied => Self::new(Cause::Io, message)
                .advise("check its owner and mode, and its folder's, with ls -ld"),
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

    /// Adds a call of the stack as a line of evidence.
    #[must_use]
    pub(crate) fn at_frame(mut self, frame: &str) -> Self {
        let line = format!("at {frame}");
        self.0.failure.frames.push(line.clone());
        self.detail(line)
    }

    pub(crate) fn frames(&self) -> &[String] {
        &self.0.failure.frames
    }

    /// Names the task that failed, unless one is named already.
    pub(crate) fn in_task(mut self, task: TaskId) -> Self {
        if self.0.task.is_none() && self.0.cause != Cause::Interrupted {
            self.0.task = Some(task.to_string());
            self.0.failure.task = Some(task);
        }
        self
    }

    /// Names the code that failed, unless some is named already.
    pub(crate) fn in_role(mut self, role: Role) -> Self {
        self.0.failure.role.get_or_insert(role);
        self
    }

    /// Says how the task failed.
    pub(crate) fn with_how(mut self, how: How) -> Self {
        self.0.failure.how = Some(how);
        self
    }

    /// Says that a setting's value is the cause, if that names a class which only the user has.
    pub(crate) fn for_lack_of(self, value: &str) -> Self {
        let class = value.trim().to_owned();
        if !class.starts_with(char::is_alphabetic) || class.starts_with("org.apache.hadoop.") {
            return self;
        }
        self.with_how(How::LacksClass { class })
    }

    /// Adds the last lines of the task's stderr, both as evidence and as a fact.
    pub(crate) fn with_stderr_tail(mut self, lines: Vec<String>) -> Self {
        if lines.is_empty() {
            return self.detail("stderr: empty");
        }
        self = self.detail("stderr ends with:");
        for line in &lines {
            self = self.detail(format!("| {line}"));
        }
        self.0.failure.stderr_tail = lines;
        self
    }

    /// Passes every text through `edit`, as masking secrets needs.
    pub(crate) fn rewrite(mut self, edit: impl Fn(&str) -> String) -> Self {
        let fields = &mut *self.0;
        fields.message = edit(&fields.message);
        for lines in [
            &mut fields.details,
            &mut fields.next_steps,
            &mut fields.failure.stderr_tail,
        ] {
            for line in lines {
                *line = edit(line);
            }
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

    pub(crate) fn task_id(&self) -> Option<TaskId> {
        self.0.failure.task
    }

    pub(crate) fn role(&self) -> Option<Role> {
        self.0.failure.role
    }

    pub(crate) fn how(&self) -> Option<&How> {
        self.0.failure.how.as_ref()
    }

    pub(crate) fn stderr_tail(&self) -> &[String] {
        &self.0.failure.stderr_tail
    }

    /// Whether the record or key that a mapper or reducer has at hand is to blame.
    pub(crate) fn blames_current_record(&self) -> bool {
        self.cause() == Cause::TaskFailed && !self.role().is_some_and(Role::is_in_shuffle)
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

/// Gives a system call's error its action and path, as in `File::open(path).at("open", path)`.
pub(crate) trait At<T> {
    fn at(self, action: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, action: &str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|error| Error::io(action, path.as_ref(), error.into()))
    }
}
