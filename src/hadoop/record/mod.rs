//! Records as bytes: their types, batches, orders and lines.

mod batch;
mod digits;
mod escape;
mod fields;
mod hex;
mod kind;
mod limit;
pub mod lines;
pub mod number;
pub mod object;
mod order;
pub mod typed_bytes;
mod weigher;
pub mod wire;

pub use batch::{Batch, Layout, Sink, put_record};
pub use digits::{integer, put_integer};
pub use escape::escape_into;
pub use fields::fields;
pub use kind::{Kind, RecordType, Variant};
pub use limit::{MAX_RECORD_BYTES, too_large};
pub use order::{Grouping, KeyEncoder, Order, Partitioner, Prepared, hash_partition};
pub use weigher::{WeighedGroup, Weigher, Weight};
