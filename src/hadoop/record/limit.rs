//! The limit on the size of a record.

use crate::base::error::{Cause, Error};
use crate::base::units::{self, MIB};

/// The largest line, key or value, and the largest length field that any parser believes.
pub const MAX_RECORD_BYTES: usize = 512 * MIB;

/// The error for something that is larger than [`MAX_RECORD_BYTES`].
pub fn too_large(what: &str) -> Error {
    let limit = units::size(MAX_RECORD_BYTES as u64);
    Error::new(
        Cause::Limit,
        format!("{what} is over the limit of {limit} for one record"),
    )
}
