//! Runs Hadoop MapReduce jobs on a laptop, with Hadoop's splits, part files and counters.
//!
//! A job is a few typed closures. One call in your `main` gives your binary every verb of `mr`:
//! `run`, `check`, `splits`, `replay` and the rest.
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
//! // A real `main` is just `mr::main!(programs)`.
//! mr::main_with(programs, ["count", "run", "count", "in.txt", "out"]);
//! assert_eq!(std::fs::read_to_string("out/part-r-00000")?, "be\t2\nnot\t1\nor\t1\nto\t2\n");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! To write a job, start at [`Input`], which leads to [`Mapped`], [`Reduced`] and [`Output`].
//!
//! # A tour of the source
//!
//! The command line (`cli`) asks a program, such as one of the `examples`, to describe its job.
//! The `engine` stages that job and shares its tasks among threads. The tasks are in `mapreduce`,
//! whose modules follow a record: split, read, map, shuffle, combine, reduce, write and commit.
//! They call the job's own code through `runtime`, and get Hadoop's formats and rules from
//! `hadoop`. The `tools`, such as `mr check`, run those same tasks to look into a job. Errors,
//! threads and memory are in `base`.
//!
//! Start with `src/mapreduce/mod.rs`. `docs/architecture.md` gives a reading order and follows one
//! word of a word count through the source, and `docs/glossary.md` explains the words.
#![deny(missing_docs, unsafe_code)]

// Each folder uses only those above it; `tests/layers/` holds that line.
mod base;

mod hadoop;

mod mapreduce;

mod engine;

mod runtime;

mod examples;

mod tools;

mod cli;

#[cfg(fuzzing)]
pub mod fuzzing;

pub use base::error::{Cause, Error, Result};
pub use cli::{Binary, main, main_with};
pub use engine::{Arguments, Chain, Program};
pub use examples::examples;
pub use hadoop::config::Config;
pub use hadoop::java::{float_text, utf16_length};
pub use hadoop::pattern::Pattern;
pub use hadoop::record::lines::words;
pub use hadoop::record::{Kind, Variant, fields, integer, put_integer};
pub use hadoop::storage::split_list;
pub use mapreduce::job::Planning;
/// Makes a struct or an enum a key or a value. It sorts by its fields, in their order.
///
/// A field is another [`Datum`](trait@Datum), and text is `&'a str` or `&'a [u8]`. A type that has
/// `#[datum(fixed)]` and `Default`, and borrows nothing, is [`Fixed`] too.
///
/// ```
/// #[derive(Clone, Copy, mr::Datum)]
/// struct Visit<'a> {
///     user: &'a str,
///     second: i64,
/// }
///
/// fn emit(out: &mut mr::Emit<Visit<'static>, ()>, user: &str) {
///     out.emit(Visit { user, second: 7 }, ());
/// }
/// ```
pub use mr_derive::Datum;
pub use runtime::rust::{
    Block, Bytes, Count, Datum, Emit, Fixed, Input, InputFormat, Mapped, Mapper, Output, Raw,
    Records, Reduced, Reducer, SortKey, Task, Text, Values, read_output,
};
pub use runtime::streaming::streaming;
pub use tools::job_test::{JobTest, TestFinding, TestOutput};
