//! One attempt at a task. Nothing that it does counts unless it succeeds.

use std::any::Any;
use std::path::PathBuf;
use std::time::Duration;

use super::context::Context;
use super::log::TaskLog;
use super::notice::Notice;
use crate::base::counters::{Counters, Tally, check_counter_limit};
use crate::base::error::Result;
use crate::base::id::TaskId;
use crate::base::parallel::guarded;
use crate::mapreduce::commit::SideFolder;
use crate::mapreduce::split::Split;

/// One try at a map or reduce task, or at a piece of one.
///
/// It owns what the task produces beside its records: counters, a log, and side files. A mapper
/// and its combiner share them, as they share one attempt.
pub struct Attempt<'a> {
    pub context: &'a Context,
    pub task: TaskId,
    /// 0 for the first attempt at this task.
    pub number: u32,
    /// A map's input.
    pub split: Option<&'a Split>,
    /// How many records went in and came out.
    pub tally: Tally,
    /// The job's own counters, and the combiner's.
    pub counters: Counters,
    pub log: TaskLog,
    pub child_usage: ChildUsage,
    /// What a studied Java task was seen to do.
    pub notices: Vec<Notice>,
    /// What code in another process keeps from one step of the attempt to the next.
    pub paused: Option<Box<dyn Any + Send + Sync>>,
    /// Made when the job's code first asks for it.
    side_folder: Option<SideFolder>,
}

/// The extremes that an attempt's child processes reached, which a cluster puts limits on.
#[derive(Clone, Copy, Default)]
pub struct ChildUsage {
    /// The most bytes of memory that a child held.
    pub peak_memory: u64,
    /// The longest that a child went without reading, writing or reporting.
    pub longest_silence: Duration,
}

impl ChildUsage {
    pub fn include(&mut self, other: Self) {
        self.peak_memory = self.peak_memory.max(other.peak_memory);
        self.longest_silence = self.longest_silence.max(other.longest_silence);
    }
}

impl<'a> Attempt<'a> {
    /// The first attempt at a task.
    pub fn new(context: &'a Context, task: TaskId, split: Option<&'a Split>) -> Self {
        Self {
            context,
            task,
            number: 0,
            split,
            tally: Tally::default(),
            counters: Counters::default(),
            log: TaskLog::new(&context.dirs.logs, task),
            child_usage: ChildUsage::default(),
            notices: Vec::new(),
            paused: None,
            side_folder: None,
        }
    }

    /// Such as `attempt_202701020910_0001_m_000002_0`.
    pub fn name(&self) -> String {
        self.context.id.attempt(self.task, self.number)
    }

    /// The folder for the attempt's side files, which join the output if the attempt succeeds.
    pub fn side_folder(&mut self) -> Result<PathBuf> {
        let folder = match self.side_folder.take() {
            Some(folder) => folder,
            None => SideFolder::create(&self.context.dirs.pending, &self.name())?,
        };
        Ok(self.side_folder.insert(folder).path.clone())
    }

    /// Does the attempt's work, and commits its side files if that succeeds.
    ///
    /// A panic in the job's code becomes an error, and every error names the task.
    pub fn run<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outcome = guarded(|| {
            self.context.cancel.check()?;
            let result = work(self)?;
            self.commit()?;
            Ok(result)
        });
        self.paused = None;
        self.side_folder = None;
        self.log.close();
        outcome.map_err(|error| error.in_task(self.task))
    }

    fn commit(&self) -> Result<()> {
        let context = self.context;
        check_counter_limit(&self.counters, context.limits.max_counters)?;
        if let Some(side_folder) = &self.side_folder
            && context.dirs.keeps_side_files
        {
            side_folder.commit(&context.dirs.pending, &context.reporter)?;
        }
        Ok(())
    }
}
