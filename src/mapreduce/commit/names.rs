//! The names that Hadoop gives a meaning in an output folder.

/// The folder in which attempts keep their side files until they succeed.
pub const TEMPORARY: &str = "_temporary";

/// The empty file that marks a finished output.
pub const SUCCESS: &str = "_SUCCESS";
