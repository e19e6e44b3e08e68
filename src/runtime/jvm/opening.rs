//! The request that makes a job known to a JVM. `OpenJob.java` reads it.

use std::path::Path;

use super::submission::JavaSubmission;
use super::wire::{Message, Tag};
use crate::base::os_text::to_text;
use crate::hadoop::config::{Shipment, keys};
use crate::hadoop::record::Prepared;
use crate::mapreduce::task::Context;

/// The settings that staging adds and that tasks can see.
const STAGED_SETTINGS: [&str; 5] = [
    "mapreduce.job.id",
    "mapreduce.job.dir",
    "mapreduce.job.submithostname",
    "mapreduce.job.submithostaddress",
    keys::JOB_NAME,
];

/// Tells `RelativePaths.java` that the tasks' folder is not the user's.
const IS_APART: &str = "mr.task.folder.is-apart";

/// The settings, of both APIs, that give a job no output.
const WITHOUT_OUTPUT: [[&str; 2]; 3] = [
    [
        "mapreduce.job.outputformat.class",
        "org.apache.hadoop.mapreduce.lib.output.NullOutputFormat",
    ],
    [
        "mapred.output.format.class",
        "org.apache.hadoop.mapred.lib.NullOutputFormat",
    ],
    [
        "mapred.output.committer.class",
        "org.apache.hadoop.mapred.FileOutputCommitter",
    ],
];

/// A job whose tasks are about to run in this context.
pub struct Opening<'a> {
    pub submission: &'a JavaSubmission,
    pub context: &'a Context,
}

impl Opening<'_> {
    /// The JVM that has submitted the job knows its settings, and any other needs them all.
    pub fn for_run(&self, is_submitting_jvm: bool, fresh_packages: &[String]) -> Message {
        let submission = self.submission;
        let mut settings = Vec::new();
        if !is_submitting_jvm {
            settings = self.submitted_settings();
        }
        let mut hidden = Path::new("");
        if submission.is_output_new {
            hidden = &self.context.dirs.pending;
        }
        self.start(submission.token, settings)
            .flag(false)
            .texts(fresh_packages)
            .path(&submission.output)
            .path(hidden)
            .flag(submission.prepared() != Prepared::Sorted)
            .flag(submission.prepared() == Prepared::Nothing)
            .flag(submission.has_combiner())
    }

    pub fn for_study(&self, token: u64) -> Message {
        let mut settings = self.submitted_settings();
        if !self.submission.writes_files {
            settings.extend(
                WITHOUT_OUTPUT
                    .as_flattened()
                    .iter()
                    .map(|text| text.to_string()),
            );
        }
        self.start(token, settings).flag(true)
    }

    fn start(&self, token: u64, mut settings: Vec<String>) -> Message {
        settings.extend(self.added_settings());
        Message::new(Tag::OpenJob)
            .number(token)
            .bytes(self.context.id.to_string())
            .texts(&settings)
            .texts(&self.shipped_class_path())
    }

    fn submitted_settings(&self) -> Vec<String> {
        let mut fields = Vec::new();
        for setting in &self.submission.settings {
            fields.extend([setting.name.clone(), setting.value.clone()]);
        }
        fields
    }

    /// The names and values of the settings that a job gets after its submission.
    fn added_settings(&self) -> Vec<String> {
        let mut fields = Vec::new();
        for name in STAGED_SETTINGS {
            if let Some(entry) = self.context.config.entry(name) {
                fields.extend([name.to_owned(), entry.value.clone()]);
            }
        }
        if self.context.dirs.work.is_separate() {
            fields.extend([IS_APART.to_owned(), true.to_string()]);
        }
        let lists = [
            (Shipment::File, "mapreduce.job.cache.local.files"),
            (Shipment::Archive, "mapreduce.job.cache.local.archives"),
        ];
        for (how, name) in lists {
            let cached = self.submission.shipped.iter();
            let paths: Vec<String> = cached
                .filter(|cached| cached.item.how == how)
                .map(|cached| self.in_task_folder(&cached.item.name))
                .collect();
            if !paths.is_empty() {
                fields.extend([name.to_owned(), paths.join(",")]);
            }
        }
        fields
    }

    fn shipped_class_path(&self) -> Vec<String> {
        let mut entries = Vec::new();
        for cached in &self.submission.shipped {
            if cached.is_on_class_path {
                entries.push(self.in_task_folder(&cached.item.name));
            }
        }
        entries
    }

    fn in_task_folder(&self, name: &str) -> String {
        to_text(self.context.dirs.work.path.join(name))
    }
}
