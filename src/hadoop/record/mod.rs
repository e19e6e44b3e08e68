//! Records as bytes: their types, batches, orders and lines.

mod batch;
mod kind;
pub mod lines;
mod order;
pub mod typed_bytes;
pub mod wire;

pub use batch::{Batch, Layout, Sink, put_record};
pub use kind::{Kind, RecordType, number};
pub use order::{KeyEncoder, Order, Partitioner, escape_into, hash_partition};

use crate::base::error::{Cause, Error};
use crate::base::units;
use crate::base::units::MIB;

/// The largest line, key or value, and the largest length field that any parser believes.
pub const MAX_RECORD_BYTES: usize = 512 * MIB;

pub fn too_large(what: &str) -> Error {
    let limit = units::size(MAX_RECORD_BYTES as u64);
    Error::new(
        Cause::Limit,
        format!("{what} is over the limit of {limit} for one record"),
    )
}
