//! The typed API. It wraps a job's closures in the engine's byte-level traits, with one inner loop compiled for each.

mod datum;
mod emit;
mod input;
mod mapped;
mod mapping;
mod output;
mod reducing;

pub use datum::{Bytes, Count, Datum, Fixed, Raw, Text};
pub use emit::Emit;
pub use input::{Input, InputFormat, Records};
pub use mapped::{Mapped, Reduced, SortKey};
pub use mapping::{Block, Mapper};
pub use output::{Output, read_output};
pub use reducing::{Reducer, Values};

use std::path::PathBuf;

use crate::base::error::{Cause, Error, Result};
use crate::hadoop::config::Config;
use crate::hadoop::record::RecordType;

fn record_type<K: Datum, V: Datum>() -> RecordType {
    RecordType::new(K::KIND, V::KIND)
}

/// What a task's set-up can see.
#[derive(Clone, Copy)]
pub struct Task<'a>(&'a crate::mapreduce::task::Attempt<'a>);

impl<'a> Task<'a> {
    /// The job's settings.
    pub fn config(self) -> &'a Config {
        &self.0.context.config
    }

    /// The task's number among the maps, or among the reduces.
    pub fn number(self) -> usize {
        self.0.task.number
    }

    /// The file that a map's split starts in.
    pub fn input_file(self) -> Option<&'a std::path::Path> {
        Some(&self.0.split?.ranges.first()?.file.path)
    }

    /// The path of a file or unpacked archive that was shipped under this name.
    pub fn shipped(self, name: &str) -> Result<PathBuf> {
        let path = self.0.context.dirs.work.path.join(name);
        let missing = || {
            Error::new(
                Cause::TaskFailed,
                format!("the task's folder has no {name}"),
            )
            .advise("ship it with -files")
        };
        path.exists().then_some(path).ok_or_else(missing)
    }
}
