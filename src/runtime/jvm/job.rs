//! A submitted job while it runs: its set-up, its attempts' connections, and its commit.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::exception::Exception;
use super::hosts::{DriverJvm, SeparateJvm, TaskHost};
use super::statics::StaticsPlan;
use super::submission::JavaSubmission;
use super::wire::{Connection, Message, Tag, out_of_step};
use crate::base::cancel::Cancel;
use crate::base::error::Result;
use crate::base::event::Event;
use crate::base::id::TaskId;
use crate::base::os_text::to_text;
use crate::base::units::MIB;
use crate::hadoop::config::{Shipment, keys};
use crate::hadoop::record::Prepared;
use crate::mapreduce::job::OwnFormats;
use crate::mapreduce::split::Split;
use crate::mapreduce::task::{Attempt, Context};

/// The heap that the bridge needs for each task. A combiner's records are counted in the JVM.
const HEAP_PER_TASK: usize = 48 * MIB;
const HEAP_PER_COMBINING_TASK: usize = 128 * MIB;

/// The settings that staging adds and that tasks can see.
const STAGED_SETTINGS: [&str; 5] = [
    "mapreduce.job.id",
    "mapreduce.job.dir",
    "mapreduce.job.submithostname",
    "mapreduce.job.submithostaddress",
    keys::JOB_NAME,
];

/// A Java job, as `mr`'s scheduler drives it.
pub struct JavaJob {
    pub submission: JavaSubmission,
    pub prepared: Prepared,
    /// The length of the splits that have been mapped.
    pub mapped_bytes: AtomicU64,
    statics: StaticsPlan,
    driver: Arc<DriverJvm>,
    /// Set if the tasks do not run in the driver's JVM.
    separate_host: OnceLock<Arc<TaskHost>>,
    separate_jvm: Mutex<Option<SeparateJvm>>,
    /// The connection of each attempt that is between two of its steps.
    waiting: Mutex<HashMap<TaskId, Connection>>,
    has_file_committer: AtomicBool,
}

impl JavaJob {
    pub fn new(submission: JavaSubmission, statics: StaticsPlan, driver: Arc<DriverJvm>) -> Self {
        Self {
            prepared: submission.prepared(),
            submission,
            mapped_bytes: AtomicU64::new(0),
            statics,
            driver,
            separate_host: OnceLock::new(),
            separate_jvm: Mutex::new(None),
            waiting: Mutex::default(),
            has_file_committer: AtomicBool::new(false),
        }
    }

    fn host(&self) -> &TaskHost {
        self.separate_host.get().unwrap_or(&self.driver.host)
    }

    /// A connection for a new attempt. Dropping it gives the attempt up.
    pub fn begin_attempt(&self) -> Result<Connection> {
        self.host().connection()
    }

    /// Keeps an attempt's connection for its next step: its combiner, or its commit.
    pub fn pause_attempt(&self, task: TaskId, connection: Connection) {
        self.waiting.lock().insert(task, connection);
    }

    pub fn resume_attempt(&self, task: TaskId) -> Result<Connection> {
        self.waiting.lock().remove(&task).ok_or_else(out_of_step)
    }

    /// Has the JVM do something for the whole job. Returns the connection, which shows the answer.
    fn ask(&self, request: &Message, cancel: &Cancel) -> Result<Connection> {
        let mut connection = self.host().connection()?;
        connection.send(request)?;
        match connection.receive(cancel)? {
            Tag::Done => Ok(connection),
            Tag::Failed => Err(Exception::read(connection.fields())?.into_task_error(None)),
            _ => Err(out_of_step()),
        }
    }

    /// The names and values of the settings that the tasks' JVM does not have yet.
    fn settings_for_tasks(&self, context: &Context) -> Vec<String> {
        let mut fields = Vec::new();
        let mut set = |name: &str, value: &str| fields.extend([name.to_owned(), value.to_owned()]);
        if self.separate_host.get().is_some() {
            for setting in &self.submission.settings {
                set(&setting.name, &setting.value);
            }
        }
        for name in STAGED_SETTINGS {
            if let Some(entry) = context.config.entry(name) {
                set(name, &entry.value);
            }
        }
        let lists = [
            (Shipment::File, "mapreduce.job.cache.local.files"),
            (Shipment::Archive, "mapreduce.job.cache.local.archives"),
        ];
        for (how, name) in lists {
            let cached = self.submission.shipped.iter();
            let paths: Vec<String> = cached
                .filter(|cached| cached.item.how == how)
                .map(|cached| to_text(context.dirs.work.path.join(&cached.item.name)))
                .collect();
            if !paths.is_empty() {
                set(name, &paths.join(","));
            }
        }
        fields
    }

    fn shipped_class_path(&self, context: &Context) -> Vec<String> {
        let mut entries = Vec::new();
        for cached in &self.submission.shipped {
            if cached.is_on_class_path {
                entries.push(to_text(context.dirs.work.path.join(&cached.item.name)));
            }
        }
        entries
    }
}

impl OwnFormats for JavaJob {
    fn splits(&self) -> Vec<Split> {
        self.submission.splits.clone()
    }

    fn has_new_output(&self) -> bool {
        self.submission.is_output_new
    }

    fn writes_files(&self) -> bool {
        self.submission.writes_files
    }

    fn max_tasks_at_once(&self) -> usize {
        if self.statics.is_one_at_a_time {
            return 1;
        }
        let heap_per_task = if self.submission.has_combiner() {
            HEAP_PER_COMBINING_TASK
        } else {
            HEAP_PER_TASK
        };
        (self.driver.options.heap_bytes / heap_per_task).max(1)
    }

    fn set_up(&self, context: &Context) -> Result<()> {
        if context.dirs.work.path != context.namespace.working_folder {
            let separate = SeparateJvm::start(&self.driver, context)?;
            let _ = self.separate_host.set(separate.host());
            *self.separate_jvm.lock() = Some(separate);
        }
        let mut hidden = Path::new("");
        if self.submission.is_output_new {
            hidden = &context.dirs.pending;
        }
        let request = Message::new(Tag::OpenJob)
            .number(self.submission.token)
            .bytes(context.id.to_string())
            .texts(&self.settings_for_tasks(context))
            .texts(&self.shipped_class_path(context))
            .texts(&self.statics.fresh_packages)
            .path(&self.submission.output)
            .path(hidden)
            .flag(self.prepared != Prepared::Sorted)
            .flag(self.prepared == Prepared::Nothing)
            .flag(self.submission.has_combiner());
        let answer = self.ask(&request, &context.cancel)?;
        let has_file_committer = answer.fields().flag()?;
        self.has_file_committer
            .store(has_file_committer, Ordering::Relaxed);
        self.host().give_back(answer);
        Ok(())
    }

    fn commit_attempt(&self, attempt: &mut Attempt) -> Result<()> {
        let mut connection = self.resume_attempt(attempt.task)?;
        connection.send(&Message::new(Tag::CommitAttempt))?;
        if next_step(&mut connection, attempt)? != Tag::Done {
            return Err(out_of_step());
        }
        let mut fields = connection.fields();
        for _ in 0..fields.number()? / 3 {
            let group = fields.text()?;
            let name = fields.text()?;
            let value = fields.text()?.parse().map_err(|_| out_of_step())?;
            attempt.counters.add_by_any_name(&group, &name, value);
        }
        self.host().give_back(connection);
        Ok(())
    }

    fn commit(&self, context: &Context) -> Result<()> {
        let request = Message::new(Tag::CommitJob).number(self.submission.token);
        let answer = self.ask(&request, &context.cancel)?;
        self.host().give_back(answer);
        *self.separate_jvm.lock() = None;
        Ok(())
    }

    fn abort(&self) {
        self.waiting.lock().clear();
        let request = Message::new(Tag::AbortJob).number(self.submission.token);
        // The job has failed already, and that failure is the one to report.
        let _ = self.ask(&request, &Cancel::default());
        *self.separate_jvm.lock() = None;
    }

    fn leaves_output(&self, pending: &Path) -> bool {
        let has_files = fs::read_dir(pending).is_ok_and(|mut entries| entries.next().is_some());
        self.submission.is_output_new
            && (has_files || self.has_file_committer.load(Ordering::Relaxed))
    }
}

/// Waits for the next frame of an attempt that needs an answer or ends a step. It takes care of the
/// attempt's log and status on the way, and turns an exception into an error.
pub fn next_step(connection: &mut Connection, attempt: &mut Attempt) -> Result<Tag> {
    let context = attempt.context;
    loop {
        match connection.receive(&context.cancel)? {
            Tag::Log => {
                let masked = context.secrets.mask_bytes(connection.content());
                attempt.log.write(&masked);
            }
            Tag::Status => context.reporter.emit(Event::Status {
                task: attempt.task,
                text: connection.fields().text()?,
            }),
            Tag::Failed => {
                let exception = Exception::read(connection.fields())?;
                return Err(exception.into_task_error(attempt.split));
            }
            other => return Ok(other),
        }
    }
}
