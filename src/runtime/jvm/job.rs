//! A submitted job while it runs: its set-up, the start of its attempts, and its commit.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::attempt::JvmAttempt;
use super::classes::{Statics, UserClasses};
use super::hosts::{DriverJvm, SeparateJvm, TaskHost};
use super::opening::Opening;
use super::statics::{StaticsPlan, scan_job};
use super::submission::JavaSubmission;
use super::wire::{Message, Tag, out_of_step};
use crate::base::cancel::Cancel;
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::units::MIB;
use crate::mapreduce::job::OwnFormats;
use crate::mapreduce::split::Split;
use crate::mapreduce::task::{Attempt, Context};

/// The heap that the bridge needs for each task. A combiner's records are counted in the JVM.
const HEAP_PER_TASK: usize = 48 * MIB;
const HEAP_PER_COMBINING_TASK: usize = 128 * MIB;

/// A Java job, as `mr`'s scheduler drives it.
pub struct JavaJob {
    pub submission: JavaSubmission,
    pub driver: Arc<DriverJvm>,
    /// The program's classes, together with those that the job ships.
    pub classes: Arc<UserClasses>,
    pub statics: Statics,
    /// The length of the splits that have been mapped.
    pub mapped_bytes: AtomicU64,
    statics_plan: StaticsPlan,
    /// The JVM in which the tasks run, once the job is set up.
    host: OnceLock<Arc<TaskHost>>,
    separate_jvm: Mutex<Option<SeparateJvm>>,
    has_file_committer: AtomicBool,
}

impl JavaJob {
    pub fn new(submission: JavaSubmission, driver: Arc<DriverJvm>) -> Result<Self> {
        let classes = driver.classes_with(&submission.shipped_jars())?;
        let statics = scan_job(&submission, &classes, &driver.program.main_class);
        let is_apart = driver.is_isolated || driver.host.is_none();
        Ok(Self {
            statics_plan: StaticsPlan::of(&statics, &classes, is_apart),
            submission,
            driver,
            classes,
            statics,
            mapped_bytes: AtomicU64::new(0),
            host: OnceLock::new(),
            separate_jvm: Mutex::new(None),
            has_file_committer: AtomicBool::new(false),
        })
    }

    fn host(&self) -> Result<&Arc<TaskHost>> {
        self.host.get().ok_or_else(out_of_step)
    }

    pub fn begin_attempt(&self, attempt: &mut Attempt) -> Result<JvmAttempt> {
        let request = JvmAttempt::beginning(self.submission.token, attempt);
        JvmAttempt::begin(self.host()?, &request, attempt)
    }

    pub fn warn_of_statics(&self, reporter: &Reporter) {
        self.statics_plan
            .warn(&self.statics, &self.submission, reporter);
    }

    /// How many tasks fit in the JVM's heap at once.
    pub fn max_tasks_in_heap(&self) -> usize {
        let heap_per_task = if self.submission.has_combiner() {
            HEAP_PER_COMBINING_TASK
        } else {
            HEAP_PER_TASK
        };
        (self.driver.options.heap_bytes / heap_per_task).max(1)
    }

    fn end(&self, how: Tag, cancel: &Cancel) -> Result<()> {
        let request = Message::new(how).number(self.submission.token);
        self.host()?.ask_flag(&request, cancel)?;
        Ok(())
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
        if self.statics_plan.is_one_at_a_time {
            return 1;
        }
        self.max_tasks_in_heap()
    }

    fn set_up(&self, context: &Context) -> Result<()> {
        self.warn_of_statics(&context.reporter);
        let drivers_host = self.driver.host_in(context);
        let is_submitting_jvm = drivers_host.is_some();
        let host = match drivers_host {
            Some(host) => host,
            None => {
                let separate = SeparateJvm::start(&self.driver, context)?;
                self.separate_jvm.lock().insert(separate).host()
            }
        };
        let host = self.host.get_or_init(|| host);
        let opening = Opening {
            submission: &self.submission,
            context,
        };
        let request = opening.for_run(is_submitting_jvm, &self.statics_plan.fresh_packages);
        let has_file_committer = host.ask_flag(&request, &context.cancel)?;
        self.has_file_committer
            .store(has_file_committer, Ordering::Relaxed);
        Ok(())
    }

    fn commit_attempt(&self, attempt: &mut Attempt) -> Result<()> {
        let paused = JvmAttempt::resume(attempt).ok_or_else(out_of_step)?;
        paused.commit(attempt)
    }

    fn commit(&self, context: &Context) -> Result<()> {
        self.end(Tag::CommitJob, &context.cancel)?;
        *self.separate_jvm.lock() = None;
        Ok(())
    }

    fn abort(&self) {
        // The job has failed already, and that failure is the one to report.
        let _ = self.end(Tag::AbortJob, &Cancel::default());
        *self.separate_jvm.lock() = None;
    }

    fn leaves_output(&self, pending: &Path) -> bool {
        let has_files = fs::read_dir(pending).is_ok_and(|mut entries| entries.next().is_some());
        self.submission.is_output_new
            && (has_files || self.has_file_committer.load(Ordering::Relaxed))
    }
}
