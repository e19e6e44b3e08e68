//! The typed API, in which users write jobs in Rust.
//!
//! A job is built in steps, and each step is a type:
//!
//! ```text
//! Input ─ map ─▶ Mapped ─ reduce ─▶ Reduced ─ write(Output) ─▶ Chain
//! ```
//!
//! The engine knows only bytes. So [`mapping`] and [`reducing`] wrap the job's closures in the
//! engine's traits, and [`datum`] turns bytes into typed keys and values and back. The loops over
//! records are generic, so each closure gets a loop of its own, into which it is inlined.

// The steps of building a job.
mod input;
mod mapped;
mod next_job;
mod output;
mod reduced;

// What the job's code sees.
mod block;
mod datum;
mod emit;
mod input_format;
mod pair;
mod sample;
mod sort_key;
mod task;
mod values;

// How the engine calls the job's code.
mod fold;
mod mapping;
mod reducing;
mod several_inputs;

pub use block::Block;
pub use datum::{Bytes, Count, Datum, Fixed, Raw, Text, record_type};
pub use emit::Emit;
pub use input::Input;
pub use input_format::{InputFormat, Records};
pub use mapped::Mapped;
pub use mapping::Mapper;
pub use output::{Output, read_output};
pub use reduced::Reduced;
pub use reducing::Reducer;
pub use sort_key::SortKey;
pub use task::Task;
pub use values::Values;
