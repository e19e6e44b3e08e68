//! Hadoop Streaming: child processes and Hadoop's library classes as mapper, combiner and reducer.
//!
//! `define` turns the command line into a job. `piped` runs a command for one task: `encode` lays
//! out its input, `decode` and `stderr` read its output, and `judge` decides whether it succeeded.

mod classes;
mod command;
mod debugged;
mod decode;
mod define;
mod encode;
mod environment;
mod interpreters;
mod judge;
mod launcher;
mod lint;
mod options;
mod outputs;
mod piped;
mod protocol;
mod script;
mod settings;
mod stderr;

pub use command::command_words;
pub use define::{NAME, paths_only, streaming};
pub use environment::variable_name;
pub use options::{OptionValue, Options};
pub use script::on_path;
