//! A scratch layer takes the writes that are meant for the user's files, and is then thrown away.
//!
//! The layer's tree mirrors `/`. A real folder that is written in gets a *mirror*, which holds
//! the new files and, for each real entry that somebody has asked for, a *stand-in*: a symbolic
//! link to it. So renaming or removing a real folder of any size only moves or removes one link.
//!
//! Callers ask where a name lies and then use ordinary system calls. An answer holds for that one
//! name: a name inside it may be a stand-in, so a writer asks again for each.

mod lookup;
mod mirror;
mod reading;
mod stack;
#[cfg(test)]
mod tests;
mod writing;

pub use stack::{LAYER_VARIABLE, ScratchLayer};
pub use writing::WriteIntent;
