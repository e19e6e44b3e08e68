//! What an experiment can ask a study about its tasks' files.

use std::path::Path;
use std::time::SystemTime;

use super::JavaStudy;
use super::sites::{ALL_CLASSES_FRESH, vary};
use super::written::{SideTexts, side_texts};
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::id::{Phase, TaskId};
use crate::hadoop::config::Config;
use crate::hadoop::storage::ScratchLayer;
use crate::mapreduce::task::{Attempt, Context, Notice};
use crate::runtime::jvm::classes::inspect_default_files;
use crate::runtime::jvm::layers::{SHARED_LAYER, next_number};
use crate::runtime::jvm::wire::{Message, Tag};

/// The files of attempts that run one after another, each on top of what the last has left.
pub struct LastingFiles {
    layer: ScratchLayer,
}

impl LastingFiles {
    pub fn side_texts(&self) -> Result<SideTexts> {
        side_texts(&self.layer)
    }
}

impl JavaStudy {
    /// Makes the attempts in this context, which must be of one task, keep their files.
    pub fn keep_files(&self, context: &mut Context, phase: Phase) -> Result<LastingFiles> {
        let number = next_number();
        vary(context, SHARED_LAYER, number);
        let layer = self.sites.layers(context)?.numbered(number, phase);
        Ok(LastingFiles { layer })
    }

    /// Makes the tasks in this context run their classes' static initialisers again.
    pub fn load_classes_afresh(context: &mut Context) {
        vary(context, ALL_CLASSES_FRESH, true);
    }

    /// The files that the context's JVM reads during `work`, without Hadoop's file systems.
    pub fn watch_local_reads(
        &self,
        context: &Context,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<Notice>> {
        let mut attempt = Attempt::new(context, TaskId::map(0), None);
        let mut in_jvm = self.sites.begin(&mut attempt)?;
        in_jvm.ask(&Message::new(Tag::WatchReads).flag(true), &mut attempt)?;
        work()?;
        in_jvm.ask(&Message::new(Tag::WatchReads).flag(false), &mut attempt)?;
        in_jvm.commit(&mut attempt)?;
        Ok(attempt.notices)
    }

    /// The faults in how the program uses `FileSystem.get(conf)`, as its class files show them.
    pub fn inspect_default_files(&self, config: &Config) -> Vec<Finding> {
        let program = &self.job.driver.program;
        inspect_default_files(
            self.classes(),
            config,
            &program.main_class,
            &program.arguments,
        )
    }

    /// A file that is newer than this was written by a task.
    pub fn began(&self) -> SystemTime {
        self.sites.began
    }

    /// The job's output folder on this machine. It is empty if the job names none.
    pub fn output_folder(&self) -> &Path {
        &self.job.submission.output
    }
}
