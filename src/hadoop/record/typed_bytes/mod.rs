//! Streaming's typed bytes: a code byte, then a body that the code describes.

mod code;
mod parse;
pub(super) mod print;
mod write;

pub use parse::take_value;
#[cfg(fuzzing)]
pub use print::put_text;
pub use write::put_value;
