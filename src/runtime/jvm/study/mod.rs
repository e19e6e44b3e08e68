//! A Java job as `mr check`, `replay` and `trace` run it.
//!
//! Those tools take a job apart: they choose a mapper's records, read what it emits, and give a
//! reducer records in an order of their own. A *studied* job lets them, through the same map task
//! and reduce task as any other job.
//!
//! | File | What it gives the tools |
//! | --- | --- |
//! | `reader.rs` | The records of a split, as text. |
//! | `code.rs` | A mapper for any of those records, and final records as lines. |
//! | `labels.rs` | The text, the hash and the partition of each emitted record. |
//! | `probes.rs` | What the key and value classes do with real records. |
//! | `ranks.rs` | The job's own order, as one that `mr` can sort by. |
//! | `sites.rs` | A JVM like a cluster's node, or like Hadoop's local mode. |
//! | `watch.rs`, `written.rs` | The files that tasks read and write. |

mod code;
mod labels;
pub mod probes;
mod ranks;
mod reader;
mod sites;
mod watch;
mod written;

use std::any::Any;
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use code::StudiedCode;
pub use labels::{hash_of, stored_key};
use reader::JvmReader;
use sites::Sites;
pub use sites::{LIKE_LOCAL_MODE, vary};
pub use written::{LEFT_OPEN, SideTexts};

use super::attempt::JvmAttempt;
use super::classes::{Statics, UserClasses};
use super::job::JavaJob;
use super::records::LABELLED_TYPE;
pub use super::submission::MissedSetting;
use super::wire::{Message, Tag, out_of_step};
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::failure::Role;
use crate::base::id::TaskId;
use crate::hadoop::record::{Order, Prepared};
use crate::mapreduce::job::{Job, OwnFormats, PartitionHash};
use crate::mapreduce::read::SplitReader;
use crate::mapreduce::split::Split;
use crate::mapreduce::task::{Attempt, Context};

/// A Java job whose tasks run for a tool. They commit nothing.
pub struct JavaStudy {
    job: Arc<JavaJob>,
    sites: Arc<Sites>,
}

impl JavaStudy {
    /// Turns a Java job into its studied form. Any other job needs none, and stays as it is.
    pub fn prepare(job: &mut Job) {
        let Some(java_job) = own_formats_as::<JavaJob>(job) else {
            return;
        };
        let study = Arc::new(Self {
            sites: Arc::new(Sites::new(Arc::clone(&java_job))),
            job: java_job,
        });
        let code = Arc::new(StudiedCode {
            sites: Arc::clone(&study.sites),
        });
        let spec = &mut job.spec;
        spec.mapper = code.clone();
        if spec.combiner.is_some() {
            spec.combiner = Some(code.clone());
        }
        spec.reducer = code;
        spec.map_output_type = LABELLED_TYPE;
        spec.order.prepared = Prepared::Sorted;
        spec.partitioner = Some(labels::partitioner(job.reducers));
        if study.partitions_by_hash() {
            spec.partition_hash = Some(PartitionHash {
                name: "the key's hashCode".to_owned(),
                hash: Arc::new(labels::hash_of),
            });
        }
        spec.own_formats = Some(study);
    }

    /// The study that [`Self::prepare`] has made of this job, if it is a Java job.
    pub fn of(job: &Job) -> Option<Arc<Self>> {
        own_formats_as(job)
    }

    /// The user's classes, with those of the jars that the job ships.
    pub fn classes(&self) -> &UserClasses {
        &self.job.classes
    }

    pub fn statics(&self) -> &Statics {
        &self.job.statics
    }

    /// Says which static fields may not be as they were when the driver ran the job.
    pub fn warn_of_statics(&self, reporter: &Reporter) {
        if matches!(self.statics(), Statics::Shared { .. }) {
            self.job.warn_of_statics(reporter);
        }
    }

    pub fn missed_settings(&self) -> &[MissedSetting] {
        &self.job.submission.missed_settings
    }

    pub fn may_group_different_keys(&self) -> bool {
        self.job.submission.may_group_different_keys()
    }

    pub fn partitions_by_hash(&self) -> bool {
        self.job.submission.partitions_by_hash()
    }

    /// Whether the job has static fields for which [`LIKE_LOCAL_MODE`] could make a difference.
    pub fn carries_statics(&self) -> bool {
        self.sites.carries_statics()
    }

    /// What these static fields of the driver hold now.
    pub fn static_texts(&self, context: &Context, fields: &[String]) -> Result<Vec<String>> {
        let mut attempt = Attempt::new(context, TaskId::map(0), None);
        let mut in_jvm = self.sites.begin(&mut attempt)?;
        let request = Message::new(Tag::StaticFields).texts(fields);
        let texts = in_jvm
            .ask(&request, &mut attempt)?
            .list(|fields| fields.text())?;
        in_jvm.commit(&mut attempt)?;
        Ok(texts)
    }

    /// The class that the job names for a role, if it names one.
    pub fn class_of(&self, role: Role) -> Option<&str> {
        self.job.submission.class_of(role)
    }

    pub fn hadoop_jars(&self) -> &[PathBuf] {
        &self.job.driver.options.toolchain.class_path
    }

    /// The entry of `HADOOP_CLASSPATH` that has this class, if one has.
    pub fn library_with(&self, class: &str) -> Option<&PathBuf> {
        let has_class = |library: &&PathBuf| {
            UserClasses::open(slice::from_ref(library)).is_ok_and(|found| found.contains(class))
        };
        let libraries = &self.job.driver.program.class_path.libraries;
        libraries.iter().find(has_class)
    }

    /// Starts the JVM for tasks of this context, so that it is ready when they come.
    pub fn warm_up(&self, context: &Context) {
        // The first task meets the same error, and reports it.
        let _ = self.sites.site(context);
    }

    /// An order by which `mr` sorts and groups these keys as the job's comparators do.
    pub fn order_of(&self, context: &Context, keys: &[&[u8]]) -> Result<Order> {
        self.sites.order_of(context, keys)
    }
}

fn own_formats_as<T: OwnFormats>(job: &Job) -> Option<Arc<T>> {
    let formats: Arc<dyn Any + Send + Sync> = job.spec.own_formats.clone()?;
    formats.downcast().ok()
}

impl OwnFormats for JavaStudy {
    fn splits(&self) -> Vec<Split> {
        self.job.splits()
    }

    fn reader(&self, context: &Context) -> Option<Arc<dyn SplitReader>> {
        let mut context = context.for_experiment();
        // An input format that needs the driver's static fields must still give a sample.
        let shares_fields = matches!(self.statics(), Statics::Shared { .. });
        vary(&mut context, LIKE_LOCAL_MODE, shares_fields);
        Some(Arc::new(JvmReader {
            sites: Arc::clone(&self.sites),
            context,
        }))
    }

    fn has_new_output(&self) -> bool {
        self.job.has_new_output()
    }

    fn writes_files(&self) -> bool {
        self.job.writes_files()
    }

    fn max_tasks_at_once(&self) -> usize {
        self.job.max_tasks_in_heap()
    }

    fn set_up(&self, _context: &Context) -> Result<()> {
        Ok(())
    }

    fn commit_attempt(&self, attempt: &mut Attempt) -> Result<()> {
        let paused = JvmAttempt::resume(attempt).ok_or_else(out_of_step)?;
        paused.commit(attempt)
    }

    fn commit(&self, _context: &Context) -> Result<()> {
        Ok(())
    }

    fn abort(&self) {}

    fn leaves_output(&self, _pending: &Path) -> bool {
        false
    }
}
