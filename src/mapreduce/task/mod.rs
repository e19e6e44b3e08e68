//! What a task gives to the job's code, and what it asks of it.
//!
//! Start with [`RawMapper`] and [`RawReducer`]. They see keys and values as plain bytes, and are
//! called once for a task, not once for a record. Rust closures and streaming commands both stand
//! on them; see `runtime`.

mod attempt;
mod child_changes;
mod child_command;
mod code;
mod context;
mod debugger;
mod identity;
mod log;
mod notice;
mod output_buffer;
mod reduce_input;
mod relay;
mod source;
mod tap;

pub use attempt::{Attempt, ChildUsage};
pub use child_changes::{ChildChanges, Respelling};
pub use child_command::ChildCommand;
pub use code::{Parallelism, RawMapper, RawReducer, UserCode, WriteBytes};
pub use context::{Context, JobDirs, Limits};
pub use debugger::{DebuggedChild, Debugger, Debugging};
pub use identity::Identity;
pub use log::{log_file, tail_lines};
pub use notice::Notice;
pub use output_buffer::OutputBuffer;
pub use reduce_input::ReduceInput;
pub use relay::relay;
pub use source::{OneChunk, Selection, Source, Visit};
pub use tap::{Tap, Tapped};
