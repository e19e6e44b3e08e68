//! Makes a job's output appear whole or not at all.
//!
//! 1. Before the job starts, [`check`] makes sure that the output's place is free, or that
//!    [`Overwrite`] allows it to be replaced.
//! 2. The tasks write their parts into a [`PendingOutput`], a hidden folder beside that place.
//!    Files that an attempt writes by itself wait in its [`SideFolder`] until it succeeds.
//! 3. [`PendingOutput::commit`] checks the parts, syncs them, and gives the folder its real name
//!    in one rename.

mod hidden_folder;
mod manifest;
mod names;
mod overwrite;
mod pending;
mod rename;
mod side_files;
mod sync;

pub use manifest::FinishedPart;
pub use names::is_written_by_jobs;
pub use overwrite::Overwrite;
pub use pending::{Commit, PendingOutput, check};
pub use side_files::SideFolder;
