//! Runs any command with `mr` standing in for `hadoop`.
//!
//! The outer `mr` makes a temporary folder and names it in `MR_SCRIPT`. Each `mr` that the command
//! starts, under whatever name, reads there which options it inherits, which driver its jobs belong
//! to, and whether they are being checked.

mod context;
mod environment;
mod process;
mod words;

pub use context::ScriptContext;
pub use environment::command_with_stand_in;
pub use process::RunningScript;
pub use words::{SCRIPT, script_command};
