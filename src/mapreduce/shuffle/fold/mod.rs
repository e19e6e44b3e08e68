//! Folds values into a worker's own hash tables as they are emitted, so that only distinct keys
//! are sorted. In a word count, a million records `(the, 1)` become one `(the, 1000000)`.
//!
//! A large table does not fit in the processor's cache, so a lookup would mostly wait for memory.
//! An emit therefore only queues its record. The slots of a whole queue are prefetched, and it is
//! drained when they have arrived.
//!
//! There are two tables. Keys of up to 15 bytes lie in their slots. Longer ones lie in a batch,
//! which goes to the sorter as it is. Both tables try the next slot after a collision.

mod long;
mod operation;
mod short;
mod slots;
mod tables;

pub use operation::Fold;
pub use tables::Tables;
