//! Runs parts of a job again, outside its normal course, through the engine's own mappers, shuffle and reducers.

mod bench;
mod bisect;
mod replay;
mod save;
mod script;
mod trace;
mod window;

pub use bench::{Bench, Folder};
pub use bisect::bisect_map;
pub use replay::{Replay, Replayed};
pub use trace::{Trace, Values, trace};
pub use window::Window;

use std::any::Any;

use crate::streaming::Piped;

/// The command behind a mapper or reducer, if it is one.
pub fn as_command(part: &dyn Any) -> Option<&Piped> {
    part.downcast_ref()
}
