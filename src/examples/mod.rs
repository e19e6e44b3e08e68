//! Hadoop's example jobs, written on the public API alone.

mod grep;
mod secondary_sort;
mod sort;
mod tera;
mod words;

use crate::Program;

/// The built-in jobs.
pub fn examples() -> Vec<Program> {
    vec![
        Program::new(
            "wordcount",
            "IN... OUT",
            "Counts each word",
            words::word_count,
        ),
        Program::new(
            "multifilewc",
            "LIST OUT",
            "Counts each word, with many files in each map",
            words::multi_file_count,
        ),
        Program::new(
            "wordmean",
            "IN OUT",
            "Finds the mean length of the words",
            words::mean,
        ),
        Program::new(
            "wordmedian",
            "IN OUT",
            "Finds the median length of the words",
            words::median,
        ),
        Program::new(
            "wordstandarddeviation",
            "IN OUT",
            "Finds the standard deviation of their lengths",
            words::deviation,
        ),
        Program::new(
            "grep",
            "LIST OUT REGEX [GROUP]",
            "Counts the matches of a Java regex",
            grep::grep,
        )
        .replacing_input_setting(),
        Program::new(
            "sort",
            sort::USAGE,
            "Sorts records within each part",
            sort::sort,
        )
        .replacing_input_setting(),
        Program::new(
            "secondarysort",
            "IN OUT",
            "Sorts pairs of integers, grouped by the first",
            secondary_sort::secondary_sort,
        ),
        Program::new(
            "teragen",
            "ROWS OUT",
            "Makes rows of 100 bytes for terasort",
            tera::generate,
        )
        .replacing_input_setting(),
        Program::new(
            "terasort",
            "IN OUT",
            "Sorts such rows across all parts",
            tera::sort,
        )
        .replacing_input_setting(),
        Program::new(
            "teravalidate",
            "IN OUT",
            "Checks that rows are in order",
            tera::validate,
        )
        .replacing_input_setting(),
    ]
}
