//! The names of jobs and tasks, as Hadoop spells them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// `job_yyyyMMddHHmm_NNNN`. Later jobs sort later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct JobId {
    pub minute: u64,
    pub number: u32,
}

impl JobId {
    pub fn parse(text: &str) -> Option<Self> {
        let (minute, number) = text.strip_prefix("job_")?.split_once('_')?;
        Some(Self { minute: minute.parse().ok()?, number: number.parse().ok()? })
    }

    pub fn task(self, task: TaskId) -> String {
        format!("task_{}_{:04}_{task}", self.minute, self.number)
    }

    pub fn attempt(self, task: TaskId, attempt: u32) -> String {
        format!("attempt_{}_{:04}_{task}_{attempt}", self.minute, self.number)
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "job_{}_{:04}", self.minute, self.number)
    }
}

impl From<JobId> for String {
    fn from(id: JobId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for JobId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or(text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    Map,
    Reduce,
}

impl Phase {
    pub fn name(self) -> &'static str {
        match self {
            Self::Map => "map",
            Self::Reduce => "reduce",
        }
    }

    pub fn letter(self) -> &'static str {
        &self.name()[..1]
    }
}

/// `m_000002` or `r_000000`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TaskId {
    pub phase: Phase,
    pub number: usize,
}

impl TaskId {
    pub fn map(number: usize) -> Self {
        Self { phase: Phase::Map, number }
    }

    pub fn reduce(number: usize) -> Self {
        Self { phase: Phase::Reduce, number }
    }

    /// Reads `m_000002`, `m2`, or a whole task or attempt id.
    pub fn parse(text: &str) -> Option<Self> {
        let short = match text.split('_').collect::<Vec<_>>()[..] {
            ["task" | "attempt", _, _, letter, number, ..] => format!("{letter}{number}"),
            _ => text.replacen('_', "", 1),
        };
        let (letter, number) = short.split_at_checked(1)?;
        let phase = [Phase::Map, Phase::Reduce].into_iter().find(|phase| phase.letter() == letter)?;
        Some(Self { phase, number: number.parse().ok()? })
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{:06}", self.phase.letter(), self.number)
    }
}

impl From<TaskId> for String {
    fn from(id: TaskId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for TaskId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or(text)
    }
}
