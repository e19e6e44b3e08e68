//! SequenceFiles, version 6: Hadoop's binary files of keys and values.

mod layout;
mod reader;
mod writer;

pub use layout::{MAGIC, Packing, SYNC_INTERVAL};
pub use reader::Reader;
pub use writer::{Writer, put_records};
