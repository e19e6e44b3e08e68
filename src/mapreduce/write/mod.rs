//! Writes a task's output records into its part file.
//!
//! The work has two halves, so that several workers can share one part. Any worker lays out a
//! batch of records as bytes ([`PartSink`], with the job's [`PartFormat`]). The part's one writer
//! then takes those bytes in order and puts them in the file ([`PartWriter`]).

mod format;
mod part_file;
mod sink;
mod text;
mod writer;

pub use format::{OutputFormat, PartFormat};
pub use sink::PartSink;
pub use text::lines_of;
pub use writer::{PartWriter, side_file_is_part};
