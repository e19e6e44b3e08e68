//! A job that brings its own input format, output format and committer, as a Java job does.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use crate::base::error::Result;
use crate::mapreduce::read::SplitReader;
use crate::mapreduce::split::Split;
use crate::mapreduce::task::{Attempt, Context};

/// The formats of a job whose tasks read their splits and write their parts by themselves.
///
/// `mr` still stages the job, schedules its tasks, shuffles, and makes the output appear whole.
pub trait OwnFormats: Any + Send + Sync {
    /// The splits that its input format has made, in the order of the maps.
    fn splits(&self) -> Vec<Split>;

    /// What lets a tool see the records of its splits, if anything does.
    fn reader(&self, _context: &Context) -> Option<Arc<dyn SplitReader>> {
        None
    }

    /// Whether the output is a folder that the job makes. If not, the tasks write where they like.
    fn has_new_output(&self) -> bool;

    /// Whether the output goes to files or nowhere, and not to a database, say.
    fn writes_files(&self) -> bool;

    /// How many of its tasks may run side by side.
    fn max_tasks_at_once(&self) -> usize;

    /// Comes before the first task.
    fn set_up(&self, context: &Context) -> Result<()>;

    /// Comes at the end of an attempt that has succeeded, and adds the attempt's counters.
    fn commit_attempt(&self, attempt: &mut Attempt) -> Result<()>;

    /// Comes after the last task.
    fn commit(&self, context: &Context) -> Result<()>;

    /// Comes after any failure.
    fn abort(&self);

    /// Whether the job, having succeeded, means the `pending` folder to become its output.
    fn leaves_output(&self, pending: &Path) -> bool;
}
