//! Where the files that a task writes end up.
