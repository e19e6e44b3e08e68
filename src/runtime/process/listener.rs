//! What the caller of a child provides to take its output.

use crate::base::error::Result;

/// Takes what a child writes.
pub trait Listener: Send {
    /// Returns how many bytes it used. The rest is offered again with more bytes after it. When
    /// `is_end` is true no more will come, so it must use them all.
    fn stdout(&mut self, bytes: &[u8], is_end: bool) -> Result<usize>;

    /// Returns whether the bytes count as a sign of life.
    fn stderr(&mut self, bytes: &[u8]) -> Result<bool>;
}
