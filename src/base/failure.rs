//! The facts about a failed task that code branches on. An error's message is only for people.

use super::rule::Rule;

/// A piece of the user's code that a task calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Mapper,
    Combiner,
    Reducer,
    Partitioner,
    /// The code that says how keys sort and group.
    KeyOrder,
}

impl Role {
    pub const ALL: [Self; 5] = [
        Self::Mapper,
        Self::Combiner,
        Self::Reducer,
        Self::Partitioner,
        Self::KeyOrder,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Mapper => "mapper",
            Self::Combiner => "combiner",
            Self::Reducer => "reducer",
            Self::Partitioner => "partitioner",
            Self::KeyOrder => "key order",
        }
    }

    /// Whether the shuffle calls it, on a whole batch of records and long after they were emitted.
    pub fn is_in_shuffle(self) -> bool {
        matches!(self, Self::Partitioner | Self::KeyOrder)
    }
}

/// How a task failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum How {
    /// A child process ended with this exit code.
    Exited(i32),
    /// A child process was killed by this signal.
    Signalled(i32),
    /// A child process was silent for too long.
    TimedOut,
    /// A child process left so much input unread that Hadoop's pipe would break.
    StoppedReading,
    CannotStart(StartFault),
    /// Rust code panicked, or called `Emit::fail`, at this file and line.
    GaveUp {
        at: String,
    },
    /// Java code threw an exception of this class, which is a sign of this rule.
    Threw {
        class: String,
        rule: Rule,
    },
    /// The job names this Java class, which `mr` itself does not have.
    LacksClass {
        class: String,
    },
    /// The JVM ended while it had tasks.
    JvmEnded,
    TooManyCounters,
    /// The records are not of the classes that the job declares.
    WrongClasses,
    /// A search has seen the task emit the record that it is looking for.
    Sighted,
    /// The partitioner gave a negative number.
    NegativePartition,
    /// The combiner emitted a key out of order, or a key of another partition.
    MisplacedKey,
}

/// Why a program could not be started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartFault {
    /// The `#!` line ends in a carriage return.
    WindowsLineEnds,
    /// The `#!` line names an interpreter that this machine lacks.
    MissingInterpreter,
    Other,
}
