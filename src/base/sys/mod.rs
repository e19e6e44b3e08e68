//! The only `unsafe` and processor-specific code. Each fast path has a portable twin, which the
//! tests compare it with.
#![allow(unsafe_code)]

mod calls;
mod interrupts;
mod pages;
mod scan;

pub use calls::{is_ignored, reap, spawn_lock, start_write_back, widen_pipe};
pub use interrupts::IgnoredInterrupts;
pub use pages::{PageBlock, huge_vec, prefetch};
pub use scan::{
    Classes, append, as_str, classify, find_byte, is_short_ascii, padded_prefix, prefix_above,
};
