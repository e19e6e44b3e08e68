//! Hadoop's example jobs. They are written on the public API alone, as a user's jobs are.
//!
//! Start with [`word_count`]. After it, [`grep`] shows a chain of two jobs, [`secondary_sort`]
//! shows how to order a key's values, and [`tera`] shows how to sort across all parts.

mod grep;
mod multi_file_count;
mod secondary_sort;
mod sort;
mod tera;
mod word_count;
mod word_lengths;

use crate::Program;

/// The built-in jobs.
pub fn examples() -> Vec<Program> {
    let mut programs = word_programs();
    programs.extend(sorting_programs());
    programs.extend(tera_programs());
    programs
}

fn word_programs() -> Vec<Program> {
    vec![
        Program::new(
            "wordcount",
            "IN... OUT",
            "Counts each word",
            word_count::word_count,
        ),
        Program::new(
            "multifilewc",
            "LIST OUT",
            "Counts each word, with many files in each map",
            multi_file_count::multi_file_count,
        ),
        Program::new(
            "wordmean",
            "IN OUT",
            "Finds the mean length of the words",
            word_lengths::mean,
        ),
        Program::new(
            "wordmedian",
            "IN OUT",
            "Finds the median length of the words",
            word_lengths::median,
        ),
        Program::new(
            "wordstandarddeviation",
            "IN OUT",
            "Finds the standard deviation of their lengths",
            word_lengths::deviation,
        ),
    ]
}

fn sorting_programs() -> Vec<Program> {
    vec![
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
    ]
}

fn tera_programs() -> Vec<Program> {
    vec![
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
