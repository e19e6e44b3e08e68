//! The job's own code, as a task sees it.

use std::path::Path;

use super::attempt::Attempt;
use super::child_command::ChildCommand;
use super::reduce_input::ReduceInput;
use super::source::Source;
use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::hadoop::cache::TaskFiles;
use crate::hadoop::config::Config;
use crate::hadoop::record::{Batch, Sink};
use crate::mapreduce::write::lines_of;

/// Turns input records into any number of output records.
pub trait RawMapper: UserCode {
    /// Maps all of `input` into `sink`. Returns whatever it has not added to a chunk's tally.
    fn map(
        &self,
        attempt: &mut Attempt,
        input: &mut dyn Source,
        sink: &mut dyn Sink,
    ) -> Result<Tally>;

    /// Writes `input` as this mapper would get it, for `mr replay --save`. By default as text.
    fn write_input(&self, input: &mut dyn Source, write: WriteBytes) -> Result<()> {
        input.read(&mut |chunk, _| write(&lines_of(&chunk.select(|_| true).batch)))
    }
}

/// Turns each key with all its values into any number of output records. A combiner is one too.
pub trait RawReducer: UserCode {
    /// Reduces all of `input` into `sink`. Returns the tally of its output; `input` counts itself.
    fn reduce(
        &self,
        attempt: &mut Attempt,
        input: &ReduceInput,
        sink: &mut dyn Sink,
    ) -> Result<Tally>;

    /// Writes `input` as this reducer would get it, for `mr replay --save`. By default as text.
    fn write_input(&self, input: &ReduceInput, write: WriteBytes) -> Result<()> {
        let mut batch = Batch::new(input.record_type(), Batch::SMALL);
        input.read(|groups| {
            groups.for_each(|key, value| {
                batch.push(key, value);
                if batch.is_full() {
                    write(&lines_of(&batch))?;
                    batch.clear();
                }
                Ok(())
            })
        })?;
        write(&lines_of(&batch))
    }
}

/// Takes the bytes of a stream, in order.
pub type WriteBytes<'a> = &'a mut (dyn FnMut(&[u8]) -> Result<()> + Send);

/// What the scheduler and the tools may ask of any mapper or reducer, whatever it is written in.
/// The defaults suit code inside this binary.
pub trait UserCode: Send + Sync {
    fn parallelism(&self) -> Parallelism;

    /// Its name in messages, such as "the mapper `map.py`".
    fn title(&self, role: Role) -> String {
        format!("the {}", role.name())
    }

    /// Whether everything that it prints is a record, so that a stray message becomes one too.
    fn prints_its_records(&self) -> bool {
        false
    }

    /// The files that it gives to an interpreter itself, so that they need no run bit.
    fn started_scripts(&self) -> Vec<&str> {
        Vec::new()
    }

    /// What would go wrong with it on a cluster, as far as that shows without running it.
    fn lint(&self, _files: TaskFiles, _config: &Config) -> Vec<Finding> {
        Vec::new()
    }

    /// The files of this machine that its text names. Only a run can tell whether it uses them.
    fn suspicions(&self, _files: TaskFiles) -> Vec<Finding> {
        Vec::new()
    }

    /// The words of its command and the values of its variables, if it is a command.
    fn given_texts(&self) -> Vec<&str> {
        Vec::new()
    }

    /// The command that runs it in `folder` without `mr`, if there is one.
    fn command_line(
        &self,
        _attempt: &Attempt,
        _folder: &Path,
        _side_folder: &Path,
    ) -> Result<Option<ChildCommand>> {
        Ok(None)
    }
}

/// How freely the scheduler may share out a mapper's or reducer's work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parallelism {
    /// It keeps no state, so a task can be cut into pieces that run at once.
    Stateless,
    /// It keeps no state and folds its output, so one call can take any pieces in any order.
    Folding,
    /// It must see each task whole and in order.
    Whole,
    /// It must see each task whole and in order, and each task is a process of its own.
    Process,
}
