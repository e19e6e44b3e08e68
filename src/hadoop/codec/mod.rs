//! Hadoop's compression codecs, as streams and on small values.

mod blocks;
mod bzip2_bits;
pub mod bzip2_blocks;
mod bzip2_scan;
mod content;
mod decode;
mod encode;
mod table;

pub use content::{TableFormat, announced_format};
pub use decode::{Decoder, ValueDecoder};
pub use encode::{Encoder, ValueEncoder};
pub use table::{Codec, workers_within};
