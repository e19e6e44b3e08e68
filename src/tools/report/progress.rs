//! How far a job got, and so which of its figures are facts.

use crate::base::counters::{Counters, names};
use crate::base::error::Error;
use crate::base::id::{PerPhase, Phase, TaskId};
use crate::base::units::{count, grouped};
use crate::engine::history::{JobRecord, State, TaskReport};

/// How one task ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskEnding {
    NotRun,
    Finished,
    Failed,
    /// It was at work when the job failed or was killed.
    Stopped,
}

impl TaskEnding {
    pub fn name(self) -> &'static str {
        match self {
            Self::NotRun => "not run",
            Self::Finished => "finished",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
        }
    }
}

/// What a job's record tells of how far the job got.
pub struct JobProgress<'a> {
    record: &'a JobRecord,
    failed_task: Option<TaskId>,
    finished_tasks: PerPhase<u64>,
}

impl<'a> JobProgress<'a> {
    pub fn of(record: &'a JobRecord) -> Self {
        let named_task = record.error.as_ref().and_then(Error::task);
        let mut progress = Self {
            record,
            failed_task: named_task.and_then(TaskId::parse),
            finished_tasks: PerPhase::default(),
        };
        for task in &record.statistics.tasks {
            if progress.ending(task) == TaskEnding::Finished {
                progress.finished_tasks[task.id.phase] += 1;
            }
        }
        progress
    }

    pub fn ending(&self, task: &TaskReport) -> TaskEnding {
        if self.failed_task == Some(task.id) {
            TaskEnding::Failed
        } else if task.attempts == 0 {
            TaskEnding::NotRun
        } else if task.is_unfinished && !self.has_succeeded() {
            TaskEnding::Stopped
        } else {
            TaskEnding::Finished
        }
    }

    pub fn has_succeeded(&self) -> bool {
        self.record.state == State::Succeeded
    }

    fn tasks_in(&self, phase: Phase) -> u64 {
        match phase {
            Phase::Map => self.record.maps as u64,
            Phase::Reduce => self.record.reducers as u64,
        }
    }

    /// Whether every task of a phase has finished, so that the phase's figures are totals.
    pub fn is_complete(&self, phase: Phase) -> bool {
        let has_tasks = !self.record.statistics.tasks.is_empty();
        self.has_succeeded() || (has_tasks && self.finished_tasks[phase] == self.tasks_in(phase))
    }

    /// Whether the shuffle got far enough to measure each reducer's input.
    pub fn has_partitions(&self) -> bool {
        let mut tasks = self.record.statistics.tasks.iter();
        tasks.any(|task| task.id.phase == Phase::Reduce && (task.bytes_in > 0 || task.attempts > 0))
    }

    /// Says what the figures of a job that has not succeeded are worth.
    pub fn caveat(&self) -> Option<String> {
        let has_tasks = !self.record.statistics.tasks.is_empty();
        let sentence = match self.record.state {
            State::Succeeded => return None,
            State::Staged => "The job has not started, so no records have been counted.",
            State::Running => "The job is still running. Its figures are recorded when it ends.",
            State::Detached => {
                "The job is no longer followed, so only the cluster has its figures."
            }
            State::Failed | State::Killed if has_tasks => return Some(self.how_far()),
            State::Failed | State::Killed => {
                "The job ended before its tasks' figures were recorded."
            }
        };
        Some(sentence.to_owned())
    }

    fn how_far(&self) -> String {
        let share = |phase, noun| {
            let finished = grouped(self.finished_tasks[phase]);
            format!("{finished} of {}", count(self.tasks_in(phase), noun))
        };
        let mut tasks = share(Phase::Map, "map");
        if self.record.reducers > 0 {
            tasks += &format!(" and {}", share(Phase::Reduce, "reducer"));
        }
        format!("Only part of the job is counted: {tasks} finished.")
    }

    pub fn counters_title(&self) -> &'static str {
        if self.has_succeeded() {
            "Counters"
        } else {
            "Counters so far"
        }
    }

    /// The job's counters, without those that a job which did not finish never got to count.
    pub fn counters(&self) -> Counters {
        let mut known = Counters::default();
        for (group, name, value) in self.record.statistics.counters.iter() {
            let is_uncounted = value == 0 && !Counters::is_users(group);
            // The bytes read are those of the splits, whether or not the maps got through them.
            let is_planned = group == names::INPUT_GROUP && !self.is_complete(Phase::Map);
            if self.has_succeeded() || !(is_uncounted || is_planned) {
                known.add(group, name, value);
            }
        }
        known
    }
}
