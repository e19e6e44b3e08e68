//! The names of jobs and tasks, as Hadoop spells them.

use std::fmt;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// `job_yyyyMMddHHmm_NNNN`. Later jobs sort later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct JobId {
    pub minute: u64,
    pub number: u32,
}

impl JobId {
    /// The id that tasks see when their job was never staged, as under `mr check`.
    pub const UNSTAGED: Self = Self {
        minute: 0,
        number: 1,
    };

    pub fn parse(text: &str) -> Option<Self> {
        let (minute, number) = text.strip_prefix("job_")?.split_once('_')?;
        Some(Self {
            minute: minute.parse().ok()?,
            number: number.parse().ok()?,
        })
    }

    /// The full name of one of the job's tasks.
    pub fn task(self, task: TaskId) -> String {
        format!("task_{}_{:04}_{task}", self.minute, self.number)
    }

    /// The full name of one attempt at a task.
    pub fn attempt(self, task: TaskId, attempt: u32) -> String {
        format!(
            "attempt_{}_{:04}_{task}_{attempt}",
            self.minute, self.number
        )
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

/// The two halves of a job. Every map ends before the first reduce starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    Map,
    Reduce,
}

impl Phase {
    pub const BOTH: [Self; 2] = [Self::Map, Self::Reduce];

    pub fn name(self) -> &'static str {
        match self {
            Self::Map => "map",
            Self::Reduce => "reduce",
        }
    }

    pub fn letter(self) -> &'static str {
        match self {
            Self::Map => "m",
            Self::Reduce => "r",
        }
    }
}

/// One value for the maps and one for the reduces.
#[derive(Clone, Copy, Debug, Default)]
pub struct PerPhase<T> {
    pub map: T,
    pub reduce: T,
}

impl<T> Index<Phase> for PerPhase<T> {
    type Output = T;

    fn index(&self, phase: Phase) -> &T {
        match phase {
            Phase::Map => &self.map,
            Phase::Reduce => &self.reduce,
        }
    }
}

impl<T> IndexMut<Phase> for PerPhase<T> {
    fn index_mut(&mut self, phase: Phase) -> &mut T {
        match phase {
            Phase::Map => &mut self.map,
            Phase::Reduce => &mut self.reduce,
        }
    }
}

/// A task within its job: `m_000002` maps split 2, and `r_000000` reduces partition 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TaskId {
    pub phase: Phase,
    pub number: usize,
}

impl TaskId {
    pub fn map(number: usize) -> Self {
        Self {
            phase: Phase::Map,
            number,
        }
    }

    pub fn reduce(number: usize) -> Self {
        Self {
            phase: Phase::Reduce,
            number,
        }
    }

    /// Reads `m_000002`, `m2`, or a whole task or attempt id.
    pub fn parse(text: &str) -> Option<Self> {
        let words: Vec<&str> = text.split('_').collect();
        let (letter, number) = match words[..] {
            ["task" | "attempt", _, _, letter, number, ..] => (letter, number),
            [letter, number] => (letter, number),
            _ => text.split_at_checked(1)?,
        };
        let phase = Phase::BOTH
            .into_iter()
            .find(|phase| phase.letter() == letter)?;
        Some(Self {
            phase,
            number: number.parse().ok()?,
        })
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
