//! The step before the maps, in which a job such as `terasort` samples its input.

use crate::base::error::{At, Result};
use crate::base::event::Event;
use crate::hadoop::config::Config;
use crate::mapreduce::read::InputReader;
use crate::mapreduce::split::Split;
use crate::mapreduce::task::Context;

/// What a job's planning step sees: the splits, before any map has run.
pub struct Planning<'a> {
    /// In listing order.
    pub(crate) splits: Vec<&'a Split>,
    pub(crate) reader: InputReader,
    context: &'a Context,
    /// The job's settings.
    pub config: &'a Config,
    /// The number of reducers.
    pub reducers: usize,
}

impl<'a> Planning<'a> {
    pub(crate) fn new(
        splits: &'a [Split],
        reader: InputReader,
        context: &'a Context,
        reducers: usize,
    ) -> Self {
        let mut splits: Vec<&Split> = splits.iter().collect();
        splits.sort_by_key(|split| split.listed);
        Self {
            splits,
            reader,
            context,
            config: &context.config,
            reducers,
        }
    }

    /// The length of each split, in listing order.
    pub fn split_lengths(&self) -> Vec<u64> {
        self.splits.iter().map(|split| split.length()).collect()
    }

    /// Writes a file that will be committed with the output.
    pub fn write_side_file(&self, name: &str, bytes: &[u8]) -> Result<()> {
        std::fs::write(self.context.dirs.pending.join(name), bytes).at("write", name)
    }

    /// Prints a line on standard output.
    pub fn print(&self, line: impl Into<String>) {
        self.context.reporter.emit(Event::Printed(line.into()));
    }
}
