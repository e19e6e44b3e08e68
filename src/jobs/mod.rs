//! Hadoop's example jobs, written on the public API alone.

mod tera;
mod words;

use crate::Program;

/// The built-in jobs.
pub fn examples() -> Vec<Program> {
    vec![
        Program::new("wordcount", "IN... OUT", "Counts each word", words::word_count),
        Program::new("teragen", "ROWS OUT", "Makes rows of 100 bytes for terasort", tera::generate),
        Program::new("terasort", "IN OUT", "Sorts such rows across all parts", tera::sort),
        Program::new("teravalidate", "IN OUT", "Checks that rows are in order", tera::validate),
    ]
}
