//! Runs Hadoop MapReduce jobs on a laptop, with Hadoop's splits, part files and counters.
//!
//! A job is a few typed closures. One call in your `main` gives your binary every verb of `mr`: `run`, `check`,
//! `splits`, `replay` and the rest.
//!
//! ```
//! use mr::{Arguments, Chain, Emit, Input, Output, Program, Text};
//!
//! fn count(arguments: &mut Arguments) -> mr::Result<Chain> {
//!     let (inputs, output) = arguments.inputs_and_output()?;
//!     Ok(Input::lines(inputs)
//!         .map_words(|word, out: &mut Emit<Text, i64>| out.emit(word, 1))
//!         .fold(|a, b| a + b)
//!         .sorted()
//!         .write(Output::text(output)))
//! }
//!
//! let programs = [Program::new("count", "IN... OUT", "Counts each word", count)];
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # unsafe { std::env::set_var("MR_HOME", folder.path().join("home")) };
//! std::fs::write("in.txt", "to be or not to be\n")?;
//! // A real `main` is just `mr::main(programs)`.
//! mr::main_with(programs, ["count", "run", "count", "in.txt", "out"]);
//! assert_eq!(std::fs::read_to_string("out/part-r-00000")?, "be\t2\nnot\t1\nor\t1\nto\t2\n");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Start at [`Input`], which leads to [`Mapped`], [`Reduced`] and [`Output`].
#![deny(missing_docs, unsafe_code)]

// Each module uses only those above it; `tests/layers.rs` holds that line.
mod units;

mod os_text;

mod error;

mod sys;

mod java;

mod event;

mod memory;

mod parallel;

mod record;

mod pattern;

mod storage;

mod codec;

mod seqfile;

mod config;

mod split;

mod stage;

mod read;

mod shuffle;

mod write;

mod commit;

mod history;

mod task;

mod engine;

mod api;

mod streaming;

mod jobs;

mod debug;

mod check;

mod html;

mod explain;

mod report;

mod shell;
mod shell_quote;

mod submit;

mod cli;

#[cfg(fuzzing)]
pub mod fuzzing;

pub use api::{
    Block, Bytes, Count, Datum, Emit, Fixed, Input, InputFormat, Mapped, Mapper, Output, Raw, Records, Reduced,
    Reducer, SortKey, Task, Text, Values, read_output,
};
pub use cli::{main, main_with};
pub use config::Config;
pub use engine::{Arguments, Chain, Planning, Program};
pub use error::{Cause, Error, Result};
pub use java::{float_text, utf16_length};
pub use jobs::examples;
pub use pattern::Pattern;
pub use record::Kind;
pub use record::lines::words;
pub use storage::split_list;
pub use streaming::streaming;
